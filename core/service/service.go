// Package service performs the operations of package ops. Every door calls it, so each
// rule exists once.
package service

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"errand/core/engine"
	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

// Service is an ops.Backend over one engine.
type Service struct {
	engine   *engine.Engine
	store    *store.Store
	handlers map[string]handler
	output   outputWatch
	forecast forecast
	rest     *time.Timer
	closed   context.Context
	close    context.CancelFunc
	calls    sync.RWMutex // held for reading by each call, so that Close can wait for them
	sweeping sync.Mutex   // held by a change of settings that looks at every task
}

type handler struct {
	request reflect.Type
	perform func(ctx context.Context, request any) (any, error)
}

// New serves the operations on tasks, runs and settings. Those on the process itself are
// added with Handle before the first call.
func New(e *engine.Engine) *Service {
	s := &Service{engine: e, store: e.Store, handlers: map[string]handler{}}
	s.closed, s.close = context.WithCancel(context.Background())
	s.rest = time.AfterFunc(restAfter, s.shrink)
	s.serveTasks()
	s.serveRuns()
	s.serveItems()
	s.serveOutput()
	s.serveHistory()
	s.serveOverview()
	s.serveSettings()
	s.serveReview()
	s.serveFiles()
	Handle(s, ops.RunUndo, s.undoRun)
	return s
}

// Close ends the calls that wait, and lets the others finish.
func (s *Service) Close() {
	s.close()
	s.calls.Lock()
	defer s.calls.Unlock()
	s.output.close()
	s.rest.Stop()
}

// restAfter is how long after the last call its memory is given back. The app is idle for
// most of its life, and Go would otherwise keep what one long list needed for minutes.
const restAfter = 5 * time.Second

func (s *Service) shrink() {
	s.engine.GiveWay(shrinking)
	s.store.Shrink()
	runtime.GC() // empties the pools, which hold on to their buffers through one collection
	debug.FreeOSMemory()
	host.ReleaseCode()
}

// Handle says what an operation does.
func Handle[Request, Reply any](s *Service, op ops.Op[Request, Reply], perform func(context.Context, Request) (Reply, error)) {
	s.handlers[op.Name] = handler{reflect.TypeFor[Request](), func(ctx context.Context, request any) (any, error) {
		return perform(ctx, request.(Request))
	}}
}

// Call implements ops.Caller.
func (s *Service) Call(ctx context.Context, name string, request, reply any) error {
	result, err := s.perform(ctx, name, func(reflect.Type) (any, error) { return request, nil })
	if err == nil && reply != nil {
		reflect.ValueOf(reply).Elem().Set(reflect.ValueOf(result))
	}
	return err
}

// Invoke implements ops.Backend.
func (s *Service) Invoke(ctx context.Context, name string, request []byte) (any, error) {
	return s.perform(ctx, name, func(t reflect.Type) (_ any, err error) {
		value := reflect.New(t)
		if len(bytes.TrimSpace(request)) > 0 {
			err = task.DecodeStrict(request, value.Interface())
		}
		return value.Elem().Interface(), err
	})
}

func (s *Service) perform(ctx context.Context, name string, read func(reflect.Type) (any, error)) (any, error) {
	h, ok := s.handlers[name]
	if !ok {
		return nil, task.Refuse(task.NotFound, "request.unknown-operation", message.Quote(name, 60))
	}
	return guard(ctx, s, name, func(ctx context.Context) (any, error) {
		request, err := read(h.request)
		if err == nil {
			err = checkRequest(reflect.ValueOf(request))
		}
		if err != nil {
			return nil, err
		}
		return h.perform(ctx, request)
	})
}

// guard is what surrounds every call: Close waits for it, and its failure or panic becomes a refusal.
func guard[Reply any](ctx context.Context, s *Service, name string, call func(context.Context) (Reply, error)) (reply Reply, err error) {
	// Not RLock: an operation may call another, which must not queue up behind Close.
	if s.closed.Err() != nil || !s.calls.TryRLock() {
		return reply, task.ErrQuitting
	}
	defer s.calls.RUnlock()
	defer s.rest.Reset(restAfter)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.closed, cancel)()
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("an operation panicked", "operation", name, "cause", cause, "stack", string(debug.Stack()))
			err = task.Refuse(task.Internal, "request.bug", name, cause)
		} else if errors.Is(err, context.Canceled) && s.closed.Err() != nil {
			err = task.ErrQuitting
		} else if err != nil && ctx.Err() == nil {
			err = task.AsError(s.store.Explain(err))
		}
	}()
	return call(ctx)
}

const maxRequestID = 256

// checkRequest enforces what a request's tags and types promise.
func checkRequest(request reflect.Value) error {
	for f, v := range request.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch enum := f.Tag.Get("enum"); {
		case f.Anonymous:
			if err := checkRequest(v); err != nil {
				return err
			}
		case enum != "" && v.String() != "" && !slices.Contains(strings.Split(enum, ","), v.String()):
			return task.RefuseField(name, "task.not-a-choice", message.Quote(v.String(), 40), strings.ReplaceAll(enum, ",", ", "))
		case v.Kind() == reflect.Int && v.Int() < 0:
			return task.RefuseField(name, "request.negative")
		case name == "requestId" && len([]rune(v.String())) > maxRequestID:
			return task.RefuseField(name, "request.too-long", maxRequestID)
		}
	}
	return nil
}

// Subscribe implements ops.Backend. The channel is never closed.
func (s *Service) Subscribe(ctx context.Context) <-chan int64 {
	revisions := make(chan int64, 1)
	_, changed := s.engine.Changed.Watch()
	go func() {
		for s.await(ctx, changed, nil) == nil {
			var revision int64
			revision, changed = s.engine.Changed.Watch()
			select {
			case <-revisions: // not read yet, and now out of date
			default:
			}
			revisions <- revision
		}
	}()
	return revisions
}

// await blocks until either channel is closed, the caller gives up or the service closes.
func (s *Service) await(ctx context.Context, one, other <-chan struct{}) error {
	select {
	case <-one:
	case <-other:
	case <-ctx.Done():
		return ctx.Err()
	case <-s.closed.Done():
		return task.ErrQuitting
	}
	return nil
}

// until tries done after each change, until it is true.
func (s *Service) until(ctx context.Context, done func() (bool, error)) error {
	for {
		_, changed := s.engine.Changed.Watch()
		if ok, err := done(); ok || err != nil {
			return err
		}
		if err := s.await(ctx, changed, nil); err != nil {
			return err
		}
	}
}
