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

// frame is what a binding needs of the window round it. Any goroutine may call it.
type frame interface {
	eval(ctx context.Context, script string) // dropped once ctx has ended
	copyText(text string)
	pickFolder(ctx context.Context, start string) (string, error)
	hasTray() bool
}

// A binding joins one loaded page to the scheduler: its key, its calls in flight and its change feed.
type binding struct {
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

func newBinding(backend ops.Backend, f frame, place ops.Place) *binding {
	b := &binding{backend: backend, frame: f, key: rand.Text(), place: place, calls: map[int64]context.CancelFunc{}}
	b.ctx, b.end = context.WithCancel(context.Background())
	changes := backend.Subscribe(b.ctx)
	go func() {
		for {
			select {
			case revision := <-changes:
				b.send(map[string]any{"changed": revision})
				time.Sleep(changeGap)
			case <-b.ctx.Done():
				return
			}
		}
	}()
	return b
}

// call is what the page calls. It runs on the window's thread, so it only hands the work on.
func (b *binding) call(key string, id int64, name, request string) error {
	if subtle.ConstantTimeCompare([]byte(key), []byte(b.key)) != 1 {
		return task.Refuse(task.Invalid, "window.other-page")
	}
	ctx, cancel := context.WithCancel(b.ctx)
	b.mu.Lock()
	b.calls[id] = cancel
	b.mu.Unlock()

	go func() {
		reply, err := b.perform(ctx, name, []byte(request))
		b.cancel(id)
		if err != nil {
			b.send(map[string]any{"id": id, "error": task.AsError(err)})
		} else {
			b.send(map[string]any{"id": id, "reply": reply})
		}
	}()
	return nil
}

func (b *binding) perform(ctx context.Context, name string, request []byte) (reply any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a call from the board panicked", "call", name, "cause", cause, "stack", string(debug.Stack()))
			err = message.Error("window.bug", name, cause)
		}
	}()
	if service, ok := strings.CutPrefix(name, "window."); ok {
		return b.serve(ctx, service, request)
	}
	return b.backend.Invoke(ctx, name, request)
}

func (b *binding) cancel(id int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if cancel, ok := b.calls[id]; ok {
		cancel()
		delete(b.calls, id)
	}
}

// goTo moves the page, or sets where it will start if it is still loading.
func (b *binding) goTo(place ops.Place) {
	if place == (ops.Place{}) {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ready {
		b.send(map[string]any{"place": place})
	} else {
		b.place = place
	}
}

// send gives the page a message. JSON is a JavaScript expression, so no text in it can run.
func (b *binding) send(message map[string]any) {
	data, err := json.Marshal(message)
	if err != nil {
		b.send(map[string]any{"id": message["id"], "error": task.AsError(err)})
		return
	}
	b.frame.eval(b.ctx, "window.errandReceive?.("+string(data)+")")
}
