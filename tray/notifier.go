package tray

import (
	"log/slog"
	"strings"
	"sync"
	"time"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

const (
	burstSize   = 3                      // more notices than this at once become a summary
	burstQuiet  = 700 * time.Millisecond // a burst is over after this long without one
	burstLimit  = 5 * time.Second        // or this long after its first
	summaryRest = 15 * time.Second       // a flood makes no more than one summary in this time
	stuckAfter  = 10 * time.Second

	clickableKept = 200 // so many of the latest notifications still lead to their place
)

// A notification is what the desktop shows of one notice, or of a burst.
type notification struct {
	title, body   string
	quote         string // may hold a job's words, which not every system can be trusted with
	quoteSuffices bool   // it says all that body does
	place         ops.Place
}

// A batch sums up any number of notices in a fixed space.
type batch struct {
	first, firstUrgent []task.Notice // burstSize at most
	total, urgent      int
}

func (b *batch) add(n task.Notice) {
	if b.total++; b.total <= burstSize {
		b.first = append(b.first, n)
	}
	if n.NeedsUser() {
		if b.urgent++; b.urgent <= burstSize {
			b.firstUrgent = append(b.firstUrgent, n)
		}
	}
}

func (b *batch) notifications(l message.Language) []notification {
	if b.total > burstSize {
		return []notification{b.summary(l)}
	}
	all := make([]notification, len(b.first))
	for i, n := range b.first {
		// A message may be all a job's own words, which are mostly English, so other languages keep the cause above it.
		m := notification{quote: oneLine(n.Phrase.Or(n.Message).In(l), messageLength), quoteSuffices: l == message.English, place: ops.Place{Task: n.Task, Run: n.Run}}
		if n.Task == "" {
			m.place = ops.Place{View: "today"}
		}
		m.title, m.body = describe(l, n)
		all[i] = m
	}
	return all
}

// summary names the first few that need the user or, if none does, the first few of all.
func (b *batch) summary(l message.Language) notification {
	m := notification{title: l.Say("tray.runs-ended", b.total), place: ops.Place{View: "today"}}
	named := b.first
	if b.urgent > 0 {
		m.title = l.Say("tray.updates", b.total, b.urgent)
		named = b.firstUrgent
	}
	var lines []string
	for _, n := range named {
		title, _ := describe(l, n)
		lines = append(lines, title)
	}
	if more := b.total - len(named); more > 0 {
		lines = append(lines, l.Say("tray.more", more))
	}
	m.body = strings.Join(lines, "\n")
	return m
}

// A notifier stands between the scheduler and a notification service that may hang for good.
// While it hangs, notices only add to one batch.
type notifier struct {
	language func() message.Language
	show     func(notification) error

	arrived        chan struct{}
	closing, ended chan struct{}
	showing        sync.Mutex // one notification at a time

	mu      sync.Mutex
	waiting batch
	since   time.Time // of the notification on its way, if one is
	failure error     // of the last one
}

func newNotifier(l func() message.Language, show func(notification) error) *notifier {
	return &notifier{language: l, show: show, arrived: make(chan struct{}, 1), closing: make(chan struct{}), ended: make(chan struct{})}
}

// add never blocks.
func (n *notifier) add(notice task.Notice) {
	n.mu.Lock()
	n.waiting.add(notice)
	n.mu.Unlock()
	select {
	case n.arrived <- struct{}{}:
	default:
	}
}

func (n *notifier) run() {
	defer close(n.ended)
	for {
		select {
		case <-n.arrived:
			n.awaitQuiet()
		case <-n.closing:
			n.flush()
			return
		}
		if n.flush() > burstSize {
			select {
			case <-time.After(summaryRest):
			case <-n.closing:
			}
		}
	}
}

func (n *notifier) awaitQuiet() {
	for limit := time.After(burstLimit); ; {
		select {
		case <-n.arrived:
			continue
		case <-time.After(burstQuiet):
		case <-limit:
		case <-n.closing:
		}
		return
	}
}

// flush shows what has gathered, and says how many notices that was.
func (n *notifier) flush() int {
	n.mu.Lock()
	taken := n.waiting
	n.waiting = batch{}
	n.mu.Unlock()
	for _, m := range taken.notifications(n.language()) {
		n.send(m)
	}
	return taken.total
}

// send shows one notification now, and reports whether that worked. It may block for good.
func (n *notifier) send(m notification) bool {
	n.showing.Lock()
	defer n.showing.Unlock()
	n.record(time.Now(), nil)
	err := n.show(m)
	n.record(time.Time{}, err)
	if err != nil {
		slog.Warn("cannot show a notification", "title", m.title, "error", err)
	}
	return err == nil
}

func (n *notifier) record(since time.Time, failure error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.since, n.failure = since, failure
}

// trouble says what is wrong with notifications, if anything is.
func (n *notifier) trouble() message.Phrase {
	n.mu.Lock()
	defer n.mu.Unlock()
	switch {
	case !n.since.IsZero() && time.Since(n.since) > stuckAfter:
		return message.New("tray.notifier-stuck")
	case n.failure != nil:
		return message.New("tray.notifier-failed", n.failure)
	}
	return message.Phrase{}
}

// close gives the last notices a moment to go out.
func (n *notifier) close() {
	close(n.closing)
	select {
	case <-n.ended:
	case <-time.After(2 * time.Second):
	}
}
