package api

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"errand/core/api/wire"
	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

// scripted answers every operation with one function, so that a test controls its timing.
type scripted struct {
	ops.Backend
	invoke func(ctx context.Context, name string) (any, error)
}

func (s scripted) Invoke(ctx context.Context, name string, _ []byte) (any, error) {
	return s.invoke(ctx, name)
}

func echoName(_ context.Context, name string) (any, error) { return name, nil }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func serve(t *testing.T, home host.Home, port int, invoke func(context.Context, string) (any, error)) (*Server, func()) {
	t.Helper()
	release, err := home.Lock()
	must(t, err)
	server, err := Listen(home, port)
	must(t, err)
	must(t, server.Serve(Served{Backend: scripted{invoke: invoke}, Language: func() string { return "zh-CN" }}))
	stop := func() {
		must(t, server.Close())
		release()
	}
	t.Cleanup(stop)
	return server, stop
}

func wantCode(t *testing.T, err error, code task.Code) {
	t.Helper()
	if !task.HasCode(err, code) {
		t.Fatalf("got %v, want a refusal with code %s", err, code)
	}
}

func TestStaleAddressNeverGetsTheToken(t *testing.T) {
	var connections atomic.Int32
	other := httptest.NewUnstartedServer(http.NotFoundHandler())
	other.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	other.Start()
	defer other.Close()
	home := host.Home(t.TempDir())
	must(t, writePrivate(home.TokenFile(), "secret"))
	must(t, writePrivate(home.AddressFile(), other.Listener.Addr().String()))
	wantCode(t, NewClient(home).Call(t.Context(), "x", nil, nil), task.Unavailable)

	release, err := home.Lock() // the next scheduler is starting, and does not listen yet
	must(t, err)
	defer release()
	wantCode(t, NewClient(home).Call(t.Context(), "x", nil, nil), task.Unavailable)
	if connections.Load() != 0 {
		t.Error("the client connected to the program that now has the port")
	}
}

func TestClientFollowsRestartAndRotation(t *testing.T) {
	home := host.Home(t.TempDir())
	client := NewClient(home)
	defer client.Close()
	call := func() {
		t.Helper()
		var reply string
		if err := client.Call(t.Context(), "a/b c", nil, &reply); err != nil || reply != "a/b c" || client.Version() != host.Version {
			t.Fatalf("got %q, %v from version %q", reply, err, client.Version())
		}
	}
	first, stop := serve(t, home, 0, echoName)
	call()
	old := first.Token()
	must(t, first.Rotate())
	call()
	stop()
	wantCode(t, client.Call(t.Context(), "x", nil, nil), task.Unavailable)
	second, _ := serve(t, home, 0, echoName)
	call()
	if second.Token() == old || second.Token() != first.Token() {
		t.Error("the rotated token did not outlive the restart")
	}
}

func TestTakenPortFallsBack(t *testing.T) {
	first, _ := serve(t, host.Home(t.TempDir()), 0, echoName)
	home := host.Home(t.TempDir())
	if second, _ := serve(t, home, first.Port(), echoName); second.Port() == first.Port() {
		t.Fatal("two servers have one port")
	}
	must(t, NewClient(home).Call(t.Context(), "x", nil, nil))
}

func TestRefusalsCrossUnchanged(t *testing.T) {
	home := host.Home(t.TempDir())
	want := task.Blame("maxRounds", errors.New("too many"))
	serve(t, home, 0, func(context.Context, string) (any, error) { return nil, want })
	if got := task.AsError(NewClient(home).Call(t.Context(), "x", nil, nil)); !reflect.DeepEqual(got, task.AsError(want)) {
		t.Errorf("got %+v", got)
	}
	wantCode(t, NewClient(home).Call(t.Context(), "x", strings.Repeat("x", wire.MaxBody), nil), task.TooLarge)
}

func TestCloseAnswersCallsInFlight(t *testing.T) {
	home := host.Home(t.TempDir())
	arrived := make(chan struct{})
	_, stop := serve(t, home, 0, func(ctx context.Context, name string) (any, error) {
		arrived <- struct{}{}
		<-ctx.Done()
		if name == "finishes" {
			return name, nil
		}
		return nil, ctx.Err()
	})
	finishes, waits := make(chan error), make(chan error)
	for name, result := range map[string]chan error{"finishes": finishes, "waits": waits} {
		go func() { result <- NewClient(home).Call(t.Context(), name, nil, nil) }()
		<-arrived
	}
	stop()
	must(t, <-finishes)
	if err := <-waits; !task.HasCode(err, task.Unavailable) || !strings.Contains(err.Error(), "quitting") {
		t.Errorf("the waiting call got %v", err)
	}
}

func TestARefusalArrivesInAnyLanguage(t *testing.T) {
	home := host.Home(t.TempDir())
	serve(t, home, 0, func(context.Context, string) (any, error) {
		return nil, message.Error("common.aside", message.New("common.files", 2), "x")
	})
	client := NewClient(home)
	defer client.Close()
	err := client.Call(t.Context(), "any", ops.None{}, nil)
	if got := message.Of(err).In(message.Language(client.Language())); got != "2 个文件（x）" || err.Error() != "2 files (x)" {
		t.Errorf("got %q and %q", got, err)
	}
}
