//go:build linux

package channels

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"errand/build/e2e/assert"
	"errand/build/e2e/rig"
	"errand/core/ops"
)

func TestADeadChannelDelaysNoOtherAndLosesNothing(t *testing.T) {
	a := serve(t)
	var hungUp atomic.Bool
	hung, _ := webServer(t, func(_ http.ResponseWriter, r *http.Request) bool {
		<-r.Context().Done()
		hungUp.Store(true)
		return true
	})
	broken, _ := webServer(t, func(w http.ResponseWriter, _ *http.Request) bool { w.WriteHeader(http.StatusForbidden); return true })
	sound, got := webServer(t, nil)
	a.Set("channels.hung", hung+"/a", "channels.broken", broken+"/b", "channels.sound", sound+"/c", "channels.stuck.command", "sleep 600")
	run(a, "one", "true")
	run(a, "two", "true")
	if got.await(t, 2); hungUp.Load() {
		t.Error("the sound channel waited for the hung one")
	}
	rig.Until(t, "the failure to show", func() bool { return state(a, "broken").State == "fails" })
	doctor := a.CLI("doctor")
	assert.Has(t, doctor.String(), "exit 1", "broken: The last message was not delivered: 403 Forbidden. 2 messages wait", "errand channel test broken")

	a.Quit() // which must not wait for the calls, or leave the command behind
	rig.Until(t, "the command to end", func() bool { return len(a.Processes()) == 0 })
	a.Start()
	a.OK("channel", "rm", "stuck")
	a.Set("channels.broken.url", sound+"/mended")
	drained(a, "broken")
	if all := got.all(); len(all) != 4 || strings.Count(strings.Join(all, ""), "/mended") != 2 || state(a, "broken").State != "works" {
		t.Errorf("%q", all)
	}
	a.OK("channel", "rm", "hung")
	if a.OK("channel", "add", "hung", sound+"/new"); state(a, "hung").Waiting != 0 {
		t.Error("a new channel got the messages of a removed one")
	}
}

func TestAServiceThatAsksForAPauseGetsIt(t *testing.T) {
	a := serve(t)
	var calls atomic.Int32
	web, got := webServer(t, func(w http.ResponseWriter, _ *http.Request) bool {
		if calls.Add(1) > 1 {
			return false
		}
		w.Header().Set("Retry-After", "0.1")
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	})
	a.Set("channels.team", web+"/api/webhooks/1/"+secret)
	run(a, "one", "true")
	drained(a, "team")
	if d := a.Wait("one").Deliveries; len(got.all()) != 1 || len(d) != 1 || d[0].Attempts != 1 || d[0].State != "delivered" || d[0].Channel != "team" {
		t.Errorf("%+v", d)
	}
}

func TestNothingShowsAURL(t *testing.T) {
	a := serve(t)
	web, _ := webServer(t, func(w http.ResponseWriter, r *http.Request) bool {
		if strings.HasPrefix(r.URL.Path, "/services") {
			_, _ = w.Write([]byte("<html>Sign in</html>"))
		} else {
			http.Error(w, "no such place: "+r.RequestURI, http.StatusNotFound)
		}
		return true
	})
	smtp, _ := mailServer(t, nil, false)
	var shown strings.Builder
	show := func(args ...string) {
		shown.WriteString(a.CLI(args...).String() + a.CLI(append([]string{"--json"}, args...)...).String())
	}
	show("channel", "add", "bot", web+"/bot1:"+secret+"?chat_id=5")
	show("config", "set", "channels.page.url", web+"/services/T1/B1/"+secret)
	show("config", "set", "channels.tls", strings.Replace(web, "http", "https", 1)+"/"+secret)
	show("config", "set", "channels.mail", "smtp://me:x"+secret+"@"+smtp+"?from=a@x.test&to=b@x.test")
	show("channel", "add", web+"/"+secret, "swapped")
	show("channel", "test")
	run(a, "one", "true")
	rig.Until(t, "each to be tried", func() bool {
		tried := 0
		for _, d := range a.Wait("one").Deliveries {
			tried += min(d.Attempts, 1)
		}
		return tried == 4
	})
	for _, args := range []string{"channel", "config get", "config get channels.bot.url", "doctor", "report one", "show one"} {
		show(strings.Fields(args)...)
	}
	for range 2 { // the second reply is the stored one
		again := rig.Do(a, ops.SettingsSet, ops.SettingsChange{Once: ops.Once{RequestID: "r"}, Values: map[string]any{"theme": "dark"}})
		shown.WriteString(again.Channels["bot"].URL)
	}
	err := filepath.WalkDir(string(a.Home), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.Contains(entry.Name(), ".db") {
			data, _ := os.ReadFile(path)
			shown.Write(data)
		}
		return nil
	})
	assert.Has(t, shown.String(), "404 Not Found no such place: /***/***", "a web page answered", "535", "a channel fails", "telegram://127.0.0.1:")
	if err != nil || strings.Contains(shown.String()+a.Stderr(), secret) {
		t.Errorf("%v\n%s", err, shown.String())
	}
}

func TestARefusedMessageHoldsUpNoOtherAndKeepsItsCount(t *testing.T) {
	a := serve(t)
	a.Set("channels.picky.command", `test "$ERRAND_NOTICE_TASK" != bad`)
	run(a, "bad", "true")
	attempts := func() int { return a.Wait("bad").Deliveries[0].Attempts }
	rig.Until(t, "a second try", func() bool { return attempts() >= 2 })
	run(a, "good", "true")
	rig.Until(t, "the other message", func() bool { return a.Wait("good").Deliveries[0].State == "delivered" })
	if n := attempts(); n < 2 {
		t.Errorf("it is back at %d tries", n)
	}
}
