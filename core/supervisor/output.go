package supervisor

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"time"
	"unicode/utf8"

	"errand/core/message"
	"errand/core/task"
)

const (
	tailCharacters = 16000
	tailBytes      = (tailCharacters + 1) * utf8.UTFMax
	chunkSize      = 64 << 10
	// watchMemory makes the collector keep up with a Watcher that decodes long lines.
	watchMemory = 28 << 20
)

// output takes what the job prints to the log, the tail and the Watcher.
type output struct {
	readers sync.WaitGroup
	changed chan struct{} // the Watcher has set or called off an end
	relays  bool          // see Follower
	stdout  os.FileInfo   // the pipe
	drained bool          // the pipes have closed

	mu          sync.Mutex
	log, events *streamWriter
	tail        []byte
	watcher     Watcher
	partial     [2][]byte // the unfinished line of standard output and error
	finished    bool      // whatever still comes is dropped

	// These have their own lock, so that a slow disk or Watcher cannot hold up a time limit.
	stateMu sync.Mutex
	heard   time.Duration // by the awake clock, as is endAt
	end     string
	endAt   time.Duration
}

func newOutput(dir string, spec Spec, watch func(json.RawMessage) (Watcher, error)) (o *output, err error) {
	limit := cmp.Or(spec.LogLimit, 64<<20)
	o = &output{
		changed: make(chan struct{}, 1),
		log:     &streamWriter{dir: dir, name: Log, limit: limit},
		events:  &streamWriter{dir: dir, name: Events, limit: limit},
	}
	if len(spec.Watch) == 0 {
		return o, nil
	}
	defer func() {
		if fault := recover(); fault != nil {
			err = message.Error("supervisor.no-watcher", fault)
		}
	}()
	debug.SetMemoryLimit(watchMemory)
	o.watcher, err = watch(spec.Watch)
	if follower, ok := o.watcher.(Follower); ok && err == nil {
		o.relays = follower.Relays()
		go func() {
			for range time.Tick(time.Second) {
				o.tick(follower)
			}
		}()
	}
	return o, err
}

func (o *output) tick(follower Follower) {
	o.mu.Lock()
	defer o.mu.Unlock()
	defer o.contain()
	if o.finished {
		return
	}
	verdict := follower.Tick()
	if len(verdict.Events) > 0 {
		o.hear()
	}
	o.carryOut(verdict)
}

// hear notes that the job is not silent.
func (o *output) hear() {
	o.stateMu.Lock()
	defer o.stateMu.Unlock()
	o.heard = awake()
}

// pipes gives the job's standard output and error. Unless a Watcher must tell them apart
// they are one pipe, which keeps their order exactly.
func (o *output) pipes() (stdout, stderr *os.File, err error) {
	stdout, err = o.pipe(0)
	if err != nil || o.watcher == nil {
		return stdout, stdout, err
	}
	o.stdout, _ = stdout.Stat()
	stderr, err = o.pipe(1)
	return stdout, stderr, err
}

func (o *output) pipe(source int) (*os.File, error) {
	read, write, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	o.readers.Go(func() {
		defer func() { _ = read.Close() }()
		for chunk := make([]byte, 512); ; {
			n, err := read.Read(chunk)
			if err != nil {
				return
			}
			if o.take(source, chunk[:n]); n == len(chunk) && n < chunkSize { // many jobs print next to nothing
				chunk = make([]byte, chunkSize)
			}
		}
	})
	return write, nil
}

func (o *output) take(source int, chunk []byte) {
	o.hear()
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.finished {
		return
	}
	o.log.writeBytes(chunk)
	if len(o.tail) > 4*tailBytes {
		o.tail = append(o.tail[:0], o.tail[len(o.tail)-tailBytes:]...)
	}
	o.tail = append(o.tail, chunk...)
	for o.watcher != nil && len(chunk) > 0 {
		piece, rest, whole := bytes.Cut(chunk, []byte("\n"))
		line := o.partial[source]
		if len(line) > 4*chunkSize && cap(line) < MaxLine {
			// One step to the full size: untouched pages cost nothing, and repeated growth would.
			line = append(make([]byte, 0, MaxLine), line...)
		}
		line = append(line, piece[:min(len(piece), MaxLine-len(line))]...)
		if whole {
			o.show(source, line)
			line = line[:0]
		}
		o.partial[source], chunk = line, rest
	}
}

// show gives the Watcher one line and carries out its verdict.
func (o *output) show(source int, line []byte) {
	defer o.contain()
	o.carryOut(o.watcher.Line(source == 1, bytes.TrimSuffix(line, []byte("\r"))))
}

func (o *output) carryOut(verdict Verdict) {
	for _, event := range verdict.Events {
		o.record(event)
	}
	if !verdict.Resume && verdict.End == "" {
		return
	}
	o.stateMu.Lock()
	defer o.stateMu.Unlock()
	if verdict.Resume {
		o.end = ""
	}
	if o.end == "" {
		o.end, o.endAt = verdict.End, awake()+verdict.Grace
	}
	select {
	case o.changed <- struct{}{}:
	default:
	}
}

// contain turns a Watcher's panic into a notice. The job must not suffer for it.
func (o *output) contain() {
	if fault := recover(); fault != nil {
		says := message.New("supervisor.unread-output", fmt.Sprintf("%.300v", fault))
		o.record(task.Event{Kind: "notice", Failed: true, Text: says.String(), Phrase: says})
	}
}

func (o *output) record(event task.Event) {
	event.At = cmp.Or(event.At, task.At(time.Now()))
	o.events.write(eventLine(event))
}

func eventLine(event task.Event) []byte {
	line, _ := json.Marshal(event) // it holds nothing that could fail
	return append(line, '\n')
}

func (o *output) state() (heard time.Duration, end string, endAt time.Duration) {
	o.stateMu.Lock()
	defer o.stateMu.Unlock()
	return o.heard, o.end, o.endAt
}

// finish takes what is still in the pipes and closes the streams.
func (o *output) finish(childrenKept bool) (tail string, watch json.RawMessage) {
	o.drain(childrenKept)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.finished = true
	if o.watcher != nil {
		for source, line := range o.partial {
			if len(line) > 0 {
				o.show(source, line)
			}
		}
		watch = o.conclude()
	}
	o.log.close()
	o.events.close()
	return lastCharacters(o.tail, tailCharacters), watch
}

// drain waits for the pipes to close, but not for long: a kept child holds them open, and
// so does a server that was passed them, such as ssh's connection sharing. Counting ticks
// rather than time gives the readers their turns even on a stalled machine.
func (o *output) drain(childrenKept bool) {
	closed := make(chan struct{})
	go func() {
		o.readers.Wait()
		close(closed)
	}()
	ticks := 100
	if childrenKept {
		ticks = 5
	}
	for ; ticks > 0; ticks-- {
		select {
		case <-closed:
			o.drained = true
			return
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (o *output) conclude() json.RawMessage {
	defer o.contain()
	if summary := o.watcher.Finish(); json.Valid(summary) {
		return summary
	}
	return nil
}

// lastCharacters gives the end of data as valid UTF-8.
func lastCharacters(data []byte, count int) string {
	start := len(data)
	for ; count > 0 && start > 0; count-- {
		_, size := utf8.DecodeLastRune(data[:start])
		start -= size
	}
	return string(bytes.ToValidUTF8(data[start:], []byte("\uFFFD")))
}
