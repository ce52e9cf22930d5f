package ui

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

// changeGap is the least time between two change messages, so that a busy scheduler cannot
// flood the page. The first change after a quiet spell goes out at once.
const changeGap = 40 * time.Millisecond

// frame is what a session needs of the window round it. Any goroutine may call it.
type frame interface {
	eval(ctx context.Context, script string) // dropped once ctx has ended
	copyText(text string)
	pickFolder(ctx context.Context, start string) (string, error)
	hasTray() bool
}

// A session is the life of one loaded page: its key, its calls in flight and its change feed.
type session struct {
	backend ops.Backend
	frame   frame
	key     string
	ctx     context.Context
	end     context.CancelFunc // also ends every waiting call

	mu    sync.Mutex
	calls map[int64]context.CancelFunc
	ready bool      // the page has asked where to start
	place ops.Place // where it will start, until then
}

func newSession(backend ops.Backend, f frame, place ops.Place) *session {
	s := &session{backend: backend, frame: f, key: rand.Text(), place: place, calls: map[int64]context.CancelFunc{}}
	s.ctx, s.end = context.WithCancel(context.Background())
	changes := backend.Subscribe(s.ctx)
	go func() {
		for {
			select {
			case revision := <-changes:
				s.send(map[string]any{"changed": revision})
				time.Sleep(changeGap)
			case <-s.ctx.Done():
				return
			}
		}
	}()
	return s
}

// call is the binding. It runs on the window's thread, so it only hands the work on.
func (s *session) call(key string, id int64, name, request string) error {
	if subtle.ConstantTimeCompare([]byte(key), []byte(s.key)) != 1 {
		return task.Refuse(task.Invalid, "window.other-page")
	}
	ctx, cancel := context.WithCancel(s.ctx)
	s.mu.Lock()
	s.calls[id] = cancel
	s.mu.Unlock()

	go func() {
		reply, err := s.perform(ctx, name, []byte(request))
		s.cancel(id)
		if err != nil {
			s.send(map[string]any{"id": id, "error": task.AsError(err)})
		} else {
			s.send(map[string]any{"id": id, "reply": reply})
		}
	}()
	return nil
}

func (s *session) perform(ctx context.Context, name string, request []byte) (reply any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a call from the board panicked", "call", name, "cause", cause, "stack", string(debug.Stack()))
			err = message.Error("window.bug", name, cause)
		}
	}()
	if service, ok := strings.CutPrefix(name, "window."); ok {
		return s.serve(ctx, service, request)
	}
	return s.backend.Invoke(ctx, name, request)
}

func (s *session) cancel(id int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cancel, ok := s.calls[id]; ok {
		cancel()
		delete(s.calls, id)
	}
}

// goTo moves the page, or sets where it will start if it is still loading.
func (s *session) goTo(place ops.Place) {
	if place == (ops.Place{}) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ready {
		s.send(map[string]any{"place": place})
	} else {
		s.place = place
	}
}

// send gives the page a message. JSON is a JavaScript expression, so no text in it can run.
func (s *session) send(message map[string]any) {
	data, err := json.Marshal(message)
	if err != nil {
		s.send(map[string]any{"id": message["id"], "error": task.AsError(err)})
		return
	}
	s.frame.eval(s.ctx, "window.errandReceive?.("+string(data)+")")
}
