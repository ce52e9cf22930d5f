package autoqueue

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"errand/core/api/wire"
	"errand/core/ops"
	"errand/core/task"
)

const (
	maxReaders = 32
	repeatEach = 10 * time.Second
	beatEach   = 25 * time.Second
	// A burst of changes becomes one message for each quietFor, or longer for a state so
	// large that building it again and again would take most of a core.
	quietFor = 250 * time.Millisecond
	// A reader that takes longer over one piece has stopped reading, and is dropped.
	pieceSize, writeLimit = 256 << 10, 5 * time.Second
	// The readers share a message of up to so many pages. A larger one is written as it is read, for each.
	mostShared = 8
)

// stream sends the state to each reader: on connecting, on a change, and at intervals.
type stream struct {
	backend ops.Backend

	mu      sync.Mutex
	readers int

	building sync.Mutex
	messages map[bool]message // by whether the archive is in it; shared by the readers
}

type message struct {
	revision int64
	text     []byte
}

func (s *stream) join() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.readers == maxReaders {
		return false
	}
	s.readers++
	return true
}

func (s *stream) leave() {
	s.mu.Lock()
	s.readers--
	last := s.readers == 0
	s.mu.Unlock()
	if last {
		s.building.Lock()
		defer s.building.Unlock()
		s.messages = nil
	}
}

// payload writes itself to a reader.
type payload func(io.Writer) error

func fixed(text []byte) payload {
	return func(w io.Writer) error { _, err := w.Write(text); return err }
}

func (s *stream) current(ctx context.Context, archived bool) (payload, error) {
	s.building.Lock()
	defer s.building.Unlock()
	status, err := ops.AppStatus.Call(ctx, s.backend, ops.None{})
	if err != nil {
		return nil, err
	}
	if known, ok := s.messages[archived]; ok && known.revision == status.Revision {
		return fixed(known.text), nil
	}
	state, err := door{s.backend}.state(ctx, status, archived)
	if err != nil {
		return nil, err
	}
	write := func(w io.Writer) error {
		if err := cmp.Or(fixed([]byte("data: "))(w), state.Encode(w)); err != nil {
			return err
		}
		return fixed([]byte("\n\n"))(w)
	}
	if len(state.Pages) > mostShared {
		return write, nil
	}
	var text bytes.Buffer
	if err := write(&text); err != nil {
		return nil, err
	}
	if s.messages == nil {
		s.messages = map[bool]message{}
	}
	s.messages[archived] = message{status.Revision, text.Bytes()}
	return fixed(text.Bytes()), nil
}

func (s *stream) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !s.join() {
		wire.Older(r, task.Refuse(task.Unavailable, "autoqueue.too-many-readers", maxReaders), nil).Send(w)
		return
	}
	defer s.leave()
	ctx, archived := r.Context(), wantsArchived(r)
	changes := s.backend.Subscribe(ctx)
	began := time.Now()
	next, err := s.current(ctx, archived)
	if err != nil {
		wire.Older(r, err, nil).Send(w)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	repeat, beat := time.NewTicker(repeatEach), time.NewTicker(beatEach)
	defer repeat.Stop()
	defer beat.Stop()
	for out := (pieces{w}); err == nil && next(out) == nil && out.flush() == nil; {
		select {
		case <-time.After(min(max(quietFor, 4*time.Since(began)), repeatEach)):
		case <-ctx.Done():
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-beat.C:
			began, next = time.Now(), fixed([]byte(": heartbeat\n\n"))
			continue
		case <-repeat.C:
		case <-changes:
		}
		began = time.Now()
		next, err = s.current(ctx, archived)
	}
}

// pieces gives each piece of what is written its own time limit.
type pieces struct{ to http.ResponseWriter }

func (p pieces) Write(text []byte) (int, error) {
	for piece := range slices.Chunk(text, pieceSize) {
		if err := http.NewResponseController(p.to).SetWriteDeadline(time.Now().Add(writeLimit)); err != nil {
			return 0, err
		}
		if _, err := p.to.Write(piece); err != nil {
			return 0, err
		}
	}
	return len(text), nil
}

func (p pieces) flush() error {
	control := http.NewResponseController(p.to)
	return errors.Join(control.Flush(), control.SetWriteDeadline(time.Time{}))
}
