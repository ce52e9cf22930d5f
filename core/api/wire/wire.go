// Package wire is what all of Errand's HTTP routes share: reading a bounded body,
// writing JSON, and the status that goes with each refusal.
package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"unicode/utf8"

	fastjson "github.com/segmentio/encoding/json"

	"errand/core/task"
)

// MaxBody fits the longest prompt with every byte escaped as \uXXXX, and the other fields.
const MaxBody = 8 * task.MaxPromptBytes

// maxValues fits an imported task with thousands of runs.
const maxValues = 200_000

// TooLarge refuses a body over MaxBody.
func TooLarge() error {
	return task.Refuse(task.TooLarge, "api.too-large", MaxBody>>20)
}

// Body reads a request's JSON text.
func Body(r *http.Request) ([]byte, error) {
	if r.ContentLength > MaxBody {
		return nil, TooLarge()
	}
	data, err := io.ReadAll(io.LimitReader(r.Body, MaxBody+1))
	switch {
	case err != nil:
		return nil, task.Refuse(task.Invalid, "api.cut-body", err)
	case len(data) > MaxBody:
		return nil, TooLarge()
	case !utf8.Valid(data): // decoding would put U+FFFD into a prompt without a word
		return nil, task.Refuse(task.Invalid, "api.not-utf8")
	}
	return bytes.TrimPrefix(data, []byte("\ufeff")), task.CheckParts(data, maxValues)
}

// Reply is a status and the value to send as JSON.
type Reply struct {
	Status int
	Body   any
}

// OK is a 200 reply.
func OK(body any) Reply { return Reply{http.StatusOK, body} }

// Handler is a route. Its error is sent as a task.Error.
type Handler func(*http.Request) (Reply, error)

// ServeHTTP implements http.Handler.
func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply, err := h(r)
	if err != nil {
		reply = Refusal(r, err)
	}
	reply.Send(w)
}

// Explain words a call that its request's end cut short. Only a caller whom the app hangs up on is left to read it.
func Explain(ctx context.Context, err error) error {
	if cause := ctx.Err(); cause != nil && errors.Is(err, cause) {
		return task.ErrQuitting
	}
	return err
}

// Refusal is the reply for an error.
func Refusal(r *http.Request, err error) Reply {
	refusal := task.AsError(Explain(r.Context(), err))
	return Reply{status(refusal.Code), refusal}
}

func status(code task.Code) int {
	switch code {
	case task.Invalid:
		return http.StatusBadRequest
	case task.TooLarge:
		return http.StatusRequestEntityTooLarge
	case task.NotFound:
		return http.StatusNotFound
	case task.Exists, task.Conflict:
		return http.StatusConflict
	case task.Unavailable:
		return http.StatusServiceUnavailable
	default:
		return http.StatusInternalServerError
	}
}

// Long marks a body that may list every task, which a second library writes in half the time.
// That one does not know omitzero, so nothing inside may rely on it.
type Long struct{ Body any }

// Encode gives a body as JSON.
func Encode(body any) ([]byte, error) {
	if long, ok := body.(Long); ok {
		return fastjson.Marshal(long.Body)
	}
	return json.Marshal(body)
}

// Send writes the reply.
func (r Reply) Send(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	if list, ok := r.Body.(List); ok {
		if err := list.send(w); err != nil {
			refusal := task.AsError(err)
			Reply{status(refusal.Code), map[string]string{"error": refusal.Message}}.Send(w) // only the older APIs have lists
		}
		return
	}
	data, err := Encode(r.Body)
	if err != nil {
		Reply{http.StatusInternalServerError, task.AsError(err)}.Send(w)
		return
	}
	data = append(data, '\n')
	w.Header().Set("Content-Length", strconv.Itoa(len(data)))
	w.WriteHeader(r.Status)
	_, _ = w.Write(data) // a caller that has gone cannot be told
}
