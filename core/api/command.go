package api

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"reflect"

	"errand/core/api/wire"
	"errand/core/front"
	"errand/core/host"
	"errand/core/ops"
)

// App is a running app, as the command line sees it.
type App interface {
	ops.Caller
	// Version is the app's, or "" if it has not answered yet.
	Version() string
	// Language is its setting, which may be "system", or likewise "".
	Language() string
}

// Commands runs a command line inside the app. If the caller must run it instead, it gives
// false, and has done and written nothing.
type Commands func(ctx context.Context, app App, request front.Request, reply io.Writer) bool

// commandRoute serves package front.
func commandRoute(served Served) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, front.MaxRequest))
		request, ok := front.Decode(string(body))
		w.Header().Set("Content-Type", "application/octet-stream")
		if err != nil || !ok || served.Program == "" || request.Program != served.Program || !served.Commands(r.Context(), inProcess{served}, request, w) {
			w.WriteHeader(http.StatusConflict)
		}
	}
}

// inProcess is an App without the trip. A request still goes by way of JSON, so that it is read as over HTTP.
type inProcess struct{ served Served }

func (inProcess) Version() string    { return host.Version }
func (p inProcess) Language() string { return p.served.Language() }

func (p inProcess) Call(ctx context.Context, name string, request, reply any) error {
	body, err := encodeRequest(name, request)
	if err != nil {
		return err
	}
	result, err := p.served.Backend.Invoke(ctx, name, body)
	if err != nil || reply == nil {
		return wire.Explain(ctx, err)
	}
	reflect.ValueOf(reply).Elem().Set(reflect.ValueOf(result))
	return nil
}

// Await sees out a call that package front began, and gives its exit status.
func (c *Client) Await(ctx context.Context, call *front.Call) (int, error) {
	ctx, done := c.whileAlive(ctx)
	defer done()
	for {
		status, err := call.Print()
		if _, isOutput := errors.AsType[*os.PathError](err); err == nil || isOutput || errors.Is(err, front.ErrDeclined) {
			return status, err
		} else if !errors.Is(err, front.ErrSlow) || ctx.Err() != nil {
			return 0, explain(ctx, cmp.Or(ctx.Err(), err))
		}
	}
}
