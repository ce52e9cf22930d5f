package api

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"errand/core/task"
)

// A call may rightly wait for hours, so it has no time limit. Instead the app is asked for
// a sign of life meanwhile. Misses are counted rather than timed, so that a machine that
// sleeps, or a caller that is itself suspended, costs only one.
const (
	pulse      = 2 * time.Second
	mostMisses = 4
)

// whileAlive gives a context that ends with a refusal when the app stops answering.
func (c *Client) whileAlive(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	first := time.AfterFunc(pulse, func() {
		for misses := 0; ctx.Err() == nil; {
			if !c.missesPulse(ctx) {
				misses = 0
			} else if misses++; misses == mostMisses {
				cancel(task.Refuse(task.Silent, "api.silent", (1+mostMisses)*pulse))
			}
		}
	})
	return ctx, func() { first.Stop(); cancel(nil) }
}

// missesPulse takes one pulse's time. An app that has gone is no miss: the call notices that.
func (c *Client) missesPulse(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, pulse)
	defer cancel()
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+loopback+"/health", nil) // the URL is valid
	response, err := c.transport.RoundTrip(request)
	if err == nil {
		_, _ = io.Copy(io.Discard, response.Body)
		_ = response.Body.Close()
	}
	<-ctx.Done()
	return errors.Is(err, context.DeadlineExceeded)
}
