package autoqueue

import (
	"bytes"
	"context"
	"errors"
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

func (s *stream) current(ctx context.Context, archived bool) ([]byte, error) {
	s.building.Lock()
	defer s.building.Unlock()
	status, err := ops.AppStatus.Call(ctx, s.backend, ops.None{})
	if err != nil {
		return nil, err
	}
	if known, ok := s.messages[archived]; ok && known.revision == status.Revision {
		return known.text, nil
	}
	state, err := door{s.backend}.state(ctx, status, archived)
	if err != nil {
		return nil, err
	}
	text := bytes.NewBufferString("data: ")
	if err := state.Encode(text); err != nil {
		return nil, err
	}
	if s.messages == nil {
		s.messages = map[bool]message{}
	}
	s.messages[archived] = message{status.Revision, append(text.Bytes(), "\n\n"...)}
	return s.messages[archived].text, nil
}

func (s *stream) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !s.join() {
		wire.Older(r, task.Refuse(task.Unavailable, "autoqueue.too-many-readers", maxReaders), nil).Send(w)
		return
	}
	defer s.leave()
	ctx, archived := r.Context(), wantsArchived(r)
	changes := s.backend.Subscribe(ctx)
	text, err := s.current(ctx, archived)
	if err != nil {
		wire.Older(r, err, nil).Send(w)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	repeat, beat := time.NewTicker(repeatEach), time.NewTicker(beatEach)
	defer repeat.Stop()
	defer beat.Stop()
	quiet := quietFor
	for err == nil && send(w, text) == nil {
		select {
		case <-time.After(quiet):
		case <-ctx.Done():
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-beat.C:
			text = []byte(": heartbeat\n\n")
		case <-repeat.C:
			text, err = s.current(ctx, archived)
		case <-changes:
			start := time.Now()
			text, err = s.current(ctx, archived)
			quiet = min(max(quietFor, 4*time.Since(start)), repeatEach)
		}
	}
}

func send(w http.ResponseWriter, text []byte) error {
	control := http.NewResponseController(w)
	for piece := range slices.Chunk(text, pieceSize) {
		if err := control.SetWriteDeadline(time.Now().Add(writeLimit)); err != nil {
			return err
		}
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	return errors.Join(control.Flush(), control.SetWriteDeadline(time.Time{}))
}
