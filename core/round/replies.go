package round

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"errand/core/agent"
	"errand/core/message"
	"errand/core/task"
)

// The app and a round's watcher pass the user's replies through the round's folder, so that either
// may be gone when the other writes. Each is a file named by its id: ID.json until it is taken, and ID.taken too after.
const (
	repliesFolder = "replies"
	postedSuffix  = ".json"
	takenSuffix   = ".taken"

	// replyPause lies between two looks for a new reply.
	replyPause = 200 * time.Millisecond
	// mutePatience is how long a CLI may keep silent at its start. A wrapper that reads all of its
	// input first gets the end of it then, and replies wait for the next round.
	mutePatience = 15 * time.Second
)

func replyFile(roundDir string, id int64, suffix string) string {
	return filepath.Join(roundDir, repliesFolder, strconv.FormatInt(id, 10)+suffix)
}

// Post offers a round those of its run's replies that wait. It may be repeated.
func Post(roundDir string, replies []task.Reply) (err error) {
	for _, reply := range replies {
		if path := replyFile(roundDir, reply.ID, postedSuffix); reply.Waits() {
			err = cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, encode(reply), 0o600))
		}
	}
	return err
}

// Taken says when a round's agent took each reply, by id. It knows that even if the round left no result.
func Taken(roundDir string) map[int64]task.Time {
	taken := map[int64]task.Time{}
	for id, entry := range replyFiles(roundDir, takenSuffix) {
		if info, err := entry.Info(); err == nil {
			taken[id] = task.At(info.ModTime())
		}
	}
	return taken
}

func replyFiles(roundDir, suffix string) map[int64]os.DirEntry {
	files := map[int64]os.DirEntry{}
	entries, _ := os.ReadDir(filepath.Join(roundDir, repliesFolder)) // no folder, no replies
	for _, entry := range entries {
		if id, err := strconv.ParseInt(strings.TrimSuffix(entry.Name(), suffix), 10, 64); err == nil {
			files[id] = entry
		}
	}
	return files
}

// mailbox is the watcher's side.
type mailbox struct {
	Dir string `json:"dir"` // the round's
	// Prompted has the start of each reply that is in the prompt, by id.
	Prompted map[int64]string `json:"prompted,omitempty"`

	mu       sync.Mutex
	sent     map[int64]string // likewise, of those that came later
	answered bool             // the model has, to the prompt
	spoke    atomic.Bool
	closed   chan struct{}
	close    func()
}

func newMailbox(roundDir string, replies []task.Reply) *mailbox {
	m := &mailbox{Dir: roundDir, Prompted: map[int64]string{}}
	for _, reply := range replies {
		if reply.Waits() {
			m.Prompted[reply.ID] = gist(reply)
		}
	}
	return m
}

func gist(reply task.Reply) string {
	return task.Shorten(strings.Join(strings.Fields(reply.Text), " "), 80)
}

func (m *mailbox) open() {
	m.sent, m.closed = map[int64]string{}, make(chan struct{})
	m.close = sync.OnceFunc(func() { close(m.closed) })
}

// pass writes each new reply to a CLI that listens, until the mailbox is closed.
func (m *mailbox) pass(to io.Writer, cli agent.Listener) {
	for began := time.Now(); m.spoke.Load() || time.Since(began) < mutePatience; {
		select {
		case <-m.closed:
			return
		case <-time.After(replyPause):
		}
		for _, id := range slices.Sorted(maps.Keys(replyFiles(m.Dir, postedSuffix))) {
			if _, known := m.Prompted[id]; known || m.wasSent(id) {
				continue
			}
			var reply task.Reply
			if data, _ := os.ReadFile(replyFile(m.Dir, id, postedSuffix)); json.Unmarshal(data, &reply) != nil {
				break // it is still being written
			}
			m.mu.Lock()
			m.sent[id] = gist(reply)
			m.mu.Unlock()
			if _, err := io.WriteString(to, cli.Input(id, render("replies", told{New: []task.Reply{reply}}))); err != nil {
				return
			}
		}
	}
}

func (m *mailbox) wasSent(id int64) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, sent := m.sent[id]
	return sent
}

// note records the replies that the output so far shows to be taken.
func (m *mailbox) note(r *agent.Reader) (events []task.Event) {
	if m.spoke.Store(true); r.Active && !m.answered {
		m.answered, events = true, m.takePrompted()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, id := range r.Heard {
		if gist, sent := m.sent[id]; sent {
			events = append(events, m.take(id, gist))
		}
	}
	r.Heard = nil
	return events
}

func (m *mailbox) takePrompted() (events []task.Event) {
	for _, id := range slices.Sorted(maps.Keys(m.Prompted)) {
		events = append(events, m.take(id, m.Prompted[id]))
	}
	return events
}

func (m *mailbox) take(id int64, gist string) task.Event {
	path := replyFile(m.Dir, id, takenSuffix)
	_ = cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)) // on a full disk the agent hears it again
	says := message.New("steering.taken", gist)
	return task.Event{Kind: "step", Step: "reply", Text: says.String(), Phrase: says}
}

// told is the replies to a live run, as a prompt gives them.
type told struct{ Earlier, New []task.Reply }

// replies words those that wait and, for a session that has not heard them, those that were taken.
func (r *builder) replies(newSession bool) string {
	t := r.toldReplies()
	if !newSession {
		t.Earlier = nil
	}
	return render("replies", t)
}

func (r *builder) toldReplies() (t told) {
	for _, reply := range r.job.Replies {
		if reply.Waits() {
			t.New = append(t.New, reply)
		} else if !reply.Opens {
			t.Earlier = append(t.Earlier, reply)
		}
	}
	return t
}

// Talk implements supervisor.Talker.
func (w *watcher) Talk(input io.Writer, prompt string) {
	cli := w.adapter.(agent.Listener)
	if _, err := io.WriteString(input, cli.Input(0, prompt)); err == nil {
		w.Mailbox.pass(input, cli)
	}
}
