package wire

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"errand/core/ops"
)

func TestAListIsWholeOrFails(t *testing.T) {
	some := func() ([]ops.History, error) { return make([]ops.History, 2), nil }
	none := func() ([]ops.History, error) { return nil, nil }
	fails := func() ([]ops.History, error) { return nil, errors.New("no disk") }
	for want, pages := range map[string][]ops.HistoryPage{
		`{"a":1,"list":[]}` + "\n":            {none},
		`{"a":1,"list":[0,0,0,0,0,0]}` + "\n": {none, some, none, some, some},
		`{"error":"no disk"}` + "\n":          {none, fails, some},
		"cut":                                 {some, fails, some},
	} {
		server := httptest.NewServer(Handler(func(*http.Request) (Reply, error) {
			return OK(List{Beside: map[string]any{"a": 1}, Name: "list", Pages: pages, Show: func(*ops.History) any { return 0 }}), nil
		}))
		var got []byte
		response, err := server.Client().Get(server.URL)
		if err == nil {
			got, err = io.ReadAll(response.Body)
			_ = response.Body.Close()
		}
		if server.Close(); (err != nil) != (want == "cut") || err == nil && string(got) != want {
			t.Errorf("got %q (%v), want %q", got, err, want)
		}
	}
}
