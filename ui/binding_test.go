package ui

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"errand/assets"
	"errand/core/ops"
	"errand/core/task"
)

type pageMessage struct {
	ID      int64
	Reply   json.RawMessage
	Error   *task.Error
	Changed int64
	Place   *ops.Place
}

// A bench stands on both sides of a binding, as its window and as its scheduler.
type bench struct {
	ops.Backend
	*binding
	t        *testing.T
	messages chan pageMessage
	changes  chan int64
	waiting  chan struct{} // has an element while the operation "wait" blocks
}

func newBench(t *testing.T, place ops.Place) *bench {
	b := &bench{t: t, messages: make(chan pageMessage, 100), changes: make(chan int64), waiting: make(chan struct{}, 1)}
	b.binding = newBinding(b, b, place)
	t.Cleanup(b.end)
	return b
}

func (b *bench) Subscribe(context.Context) <-chan int64 { return b.changes }

func (b *bench) Invoke(ctx context.Context, name string, request []byte) (any, error) {
	switch name {
	case "wait":
		b.waiting <- struct{}{}
		<-ctx.Done()
		<-b.waiting
		return nil, ctx.Err()
	case "refuse":
		return nil, task.Blame("cron", errors.New("no"))
	case "panic":
		panic("a bug")
	case "unencodable":
		return func() {}, nil
	}
	return json.RawMessage(request), nil
}

func (b *bench) eval(ctx context.Context, script string) {
	var m pageMessage
	if err := json.Unmarshal([]byte(strings.TrimSuffix(strings.TrimPrefix(script, "window.errandReceive?.("), ")")), &m); err != nil {
		b.t.Errorf("%s is not one call with one JSON value: %v", script, err)
	}
	if ctx.Err() == nil {
		b.messages <- m
	}
}

func (*bench) copyText(string) {}
func (*bench) hasTray() bool   { return true }
func (*bench) pickFolder(context.Context, string) (string, error) {
	return "", errors.ErrUnsupported
}

func (b *bench) begin(id int64, name string, request any) {
	b.t.Helper()
	data, _ := json.Marshal(request)
	if err := b.call(b.key, id, name, string(data)); err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) ask(name string, request any) pageMessage {
	b.t.Helper()
	b.begin(7, name, request)
	m := <-b.messages
	if m.ID != 7 {
		b.t.Fatalf("%s was answered with %+v", name, m)
	}
	return m
}

func TestOnlyThePageWithTheKeyMayCall(t *testing.T) {
	b, other := newBench(t, ops.Place{}), newBench(t, ops.Place{})
	if html := page(b.key); !strings.Contains(html, b.key) || strings.Contains(html, "__ERRAND_KEY__") {
		t.Error("the page does not carry the key")
	}
	for _, key := range []string{"", "__ERRAND_KEY__", other.key} {
		if b.call(key, 1, "echo", "{}") == nil {
			t.Errorf("the key %q was let in", key)
		}
	}
}

func TestEveryCallIsAnswered(t *testing.T) {
	b := newBench(t, ops.Place{})
	const text = "\"); alert(1) </script>\u2028\x00 😀"
	var echoed string
	if err := json.Unmarshal(b.ask("echo", text).Reply, &echoed); err != nil || echoed != text {
		t.Errorf("the text came back as %q (%v)", echoed, err)
	}
	for name, want := range map[string]task.Code{
		"refuse": task.Invalid, "panic": task.Internal, "unencodable": task.Internal, "window.unknown": task.NotFound,
	} {
		if got := b.ask(name, nil).Error; got == nil || got.Code != want {
			t.Errorf("%s gave %+v, want %s", name, got, want)
		}
	}
}

func TestAWaitingCallEndsOnCancelAndOnClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, ops.Place{})
		for how, end := range []func(){func() { b.begin(2, "window.cancel", map[string]int{"id": 1}) }, b.end} {
			b.begin(1, "wait", nil)
			synctest.Wait()
			before := len(b.waiting)
			end()
			synctest.Wait()
			if before != 1 || len(b.waiting) != 0 || len(b.calls) != 0 {
				t.Fatalf("way %d: %d calls waited, and %d still do", how, before, len(b.waiting))
			}
		}
	})
}

func TestChangesGoOutAtOnceButNotInAFlood(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, began := newBench(t, ops.Place{}), time.Now()
		for i := range int64(2) {
			b.changes <- i + 1
			if m := <-b.messages; m.Changed != i+1 || time.Since(began) != time.Duration(i)*changeGap {
				t.Errorf("%+v came after %s", m, time.Since(began))
			}
		}
		time.Sleep(changeGap)
	})
}

func TestAPlaceWaitsForThePage(t *testing.T) {
	b := newBench(t, ops.Place{View: "queue"})
	b.goTo(ops.Place{Task: "first"})
	b.goTo(ops.Place{})
	if reply := string(b.ask("window.ready", nil).Reply); !strings.Contains(reply, `"place":{"task":"first"}`) {
		t.Errorf("the page was told %s", reply)
	}
	b.goTo(ops.Place{Task: "second"})
	if m := <-b.messages; m.Place == nil || m.Place.Task != "second" {
		t.Errorf("the open page was sent %+v", m)
	}
}

func TestOnlyWebLinksAndFoldersOpen(t *testing.T) {
	t.Setenv("PATH", t.TempDir()) // so that a broken guard starts nothing
	b := newBench(t, ops.Place{})
	file := filepath.Join(t.TempDir(), "run.sh")
	if err := os.WriteFile(file, nil, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, link := range []string{"file://" + file, "javascript:alert(1)", "errand-test://localhost/x", "http:", file, "--help", ""} {
		if got := b.ask("window.openLink", map[string]string{"url": link}).Error; got == nil || got.Code != task.Invalid {
			t.Errorf("the link %q gave %+v", link, got)
		}
	}
	for _, name := range []string{file, file + ".gone", ".", "", "http://127.0.0.1:9/"} {
		if got := b.ask("window.openFolder", map[string]string{"path": name}).Error; got == nil || got.Code != task.NotFound {
			t.Errorf("the folder %q gave %+v", name, got)
		}
	}
}

func TestFolderInfoFindsTheRepositoryAbove(t *testing.T) {
	b, dir := newBench(t, ops.Place{}), t.TempDir()
	for _, name := range []string{"repo/.git", "repo/deep/er"} {
		if err := os.MkdirAll(filepath.Join(dir, name), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for name, want := range map[string]string{
		".": `{"exists":true,"git":false}`, "repo/deep/er": `{"exists":true,"git":true}`, "repo/gone": `{"exists":false,"git":false}`,
	} {
		if got := string(b.ask("window.folderInfo", map[string]string{"path": filepath.Join(dir, name)}).Reply); got != want {
			t.Errorf("%s: %s, want %s", name, got, want)
		}
	}
}

func TestTheWholeManualAndAllTemplatesAreServed(t *testing.T) {
	b := newBench(t, ops.Place{})
	var served struct {
		Pages     []struct{ Name, Title, Markdown string }
		Templates []struct{ Task task.Patch }
	}
	for _, name := range []string{"window.help", "window.templates"} {
		if m := b.ask(name, nil); json.Unmarshal(m.Reply, &served) != nil {
			t.Fatalf("%s gave %+v", name, m.Error)
		}
	}
	files, _ := fs.Glob(assets.Files, "*/*.md")
	if len(served.Pages) == 0 || len(served.Templates) == 0 || len(served.Pages)+len(served.Templates) != len(files) {
		t.Fatalf("%d pages and %d templates from %q", len(served.Pages), len(served.Templates), files)
	}
	for _, p := range served.Pages {
		if p.Title == "" || !strings.HasPrefix(p.Markdown, "# "+p.Title+"\n") {
			t.Errorf("%s has the title %q", p.Name, p.Title)
		}
	}
}
