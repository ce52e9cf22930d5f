package notify

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"errand/core/task"
)

func TestEachAddressFindsItsCarrier(t *testing.T) {
	var shown []string
	o := Outbox{carriers: carriers(Setup{Alert: func(n task.Notice) { shown = append(shown, n.Title) }, Secret: "whsec_AAAA"})}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.URL.Path[1:])
		w.WriteHeader(status)
	}))
	defer server.Close()
	send := func(address string) Receipt {
		return o.carrierFor(address).Send(t.Context(), address, []byte(`{"title":"hello"}`))
	}

	for address, want := range map[string]Status{"": Delivered, server.URL + "/204": Delivered, server.URL + "/500": Refused, server.URL + "/410": Gone} {
		if got := send(address); got.Status != want {
			t.Errorf("%q: %+v, want fate %d", address, got, want)
		}
	}
	if len(shown) != 1 || shown[0] != "hello" {
		t.Errorf("the desktop showed %q", shown)
	}
	server.Close()
	if got := send(server.URL + "/secret"); got.Status != Unanswered || got.Result.IsZero() || strings.Contains(got.Result.String(), "secret") {
		t.Errorf("a dead receiver: %+v", got)
	}
}
