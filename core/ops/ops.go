// Package ops is the one table of operations, with their typed requests and replies.
// The board, HTTP, the command line, MCP and the inbox all call these and nothing else.
package ops

import (
	"context"
	"reflect"
)

// Caller performs operations: the service in-process, or the HTTP client. A refusal is
// a *task.Error. Use Op.Call, which keeps the types straight.
type Caller interface {
	Call(ctx context.Context, name string, request, reply any) error
}

// Backend is the running service, as the doors in its own process see it.
type Backend interface {
	Caller
	// Invoke is Call for a request that is still JSON. An empty request means {}.
	Invoke(ctx context.Context, name string, request []byte) (any, error)
	// Subscribe delivers the newest revision after each change to tasks, runs or settings,
	// until ctx ends. A slow reader misses revisions in between and never blocks anything.
	Subscribe(ctx context.Context) <-chan int64
	// Histories is task.list for a caller that wants all of it, but not in memory at once.
	Histories(ctx context.Context, q TaskQuery) ([]HistoryPage, error)
}

// Op is one operation.
type Op[Request, Reply any] struct{ Name string }

// Call performs the operation.
func (o Op[Request, Reply]) Call(ctx context.Context, c Caller, request Request) (Reply, error) {
	var reply Reply
	err := c.Call(ctx, o.Name, request, &reply)
	return reply, err
}

// Info describes an operation, for generating OpenAPI and TypeScript.
type Info struct {
	Name, Summary  string
	Request, Reply reflect.Type
}

// All lists every operation.
var All []Info

func define[Request, Reply any](name, summary string) Op[Request, Reply] {
	All = append(All, Info{name, summary, reflect.TypeFor[Request](), reflect.TypeFor[Reply]()})
	return Op[Request, Reply]{name}
}

// None is an empty request or reply.
type None struct{}

// Once makes a change safe to repeat. The same id with the same request gets the first
// reply again, for at least 24 hours; with another request it is refused as invalid. A
// refused request does not use up its id.
type Once struct {
	RequestID string `json:"requestId,omitempty"`
}

// Key gives the id.
func (o Once) Key() string { return o.RequestID }
