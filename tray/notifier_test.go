package tray

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode"
	"unicode/utf8"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

const english, chinese = message.English, message.Chinese

func ended(title string, state task.State, reason task.Reason) task.Notice {
	return task.Notice{Kind: "ended", Task: "name", Title: title, Run: 5, State: state, Reason: reason}
}

func shown(n task.Notice, l message.Language, system string) (title, body string) {
	var b batch
	b.add(n)
	return b.notifications(l)[0].forSystem(system)
}

// running gives a notifier whose service takes a message only when the test does.
func running(t *testing.T) (*notifier, chan notification) {
	service := make(chan notification)
	n := newNotifier(func() message.Language { return english }, func(m notification) error {
		service <- m
		return nil
	})
	go n.run()
	t.Cleanup(n.close)
	return n, service
}

func TestAFewNoticesGoOutSinglyAndABurstAsOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, service := running(t)
		for i := range burstSize {
			n.add(ended(fmt.Sprint("Job ", i), task.Done, ""))
		}
		for i := range burstSize {
			if m := <-service; m.title != fmt.Sprint("Job ", i, ": done") || m.place != (ops.Place{Task: "name", Run: 5}) {
				t.Errorf("notification %d is %+v", i, m)
			}
		}
		for i := range 5 {
			time.Sleep(burstQuiet / 2)
			n.add(ended(fmt.Sprint("Job ", i), task.Done, ""))
		}
		if m := <-service; m.title != "5 runs ended" || m.body != "Job 0: done\nJob 1: done\nJob 2: done\nand 2 more" {
			t.Errorf("the summary is %+v", m)
		}
	})
}

func TestAFloodGivesFewSummariesAndCountsEveryNotice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, service := running(t)
		go func() {
			for range 600 {
				n.add(ended("Job", task.Done, ""))
				time.Sleep(100 * time.Millisecond)
			}
		}()
		summaries := 0
		for counted := 0; counted < 600; summaries++ {
			var runs int
			if _, err := fmt.Sscanf((<-service).title, "%d runs ended", &runs); err != nil {
				t.Fatal(err)
			}
			counted += runs
		}
		if summaries < 3 || summaries > 5 {
			t.Errorf("a minute's flood gave %d summaries", summaries)
		}
	})
}

func TestAHangingServiceIsReportedAndLosesNoFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, service := running(t)
		n.add(ended("First", task.Done, ""))
		time.Sleep(time.Minute)
		for range 10_000 {
			n.add(ended("Job", task.Done, ""))
		}
		n.add(ended("Backup", task.Failed, task.ReasonExit))
		if !strings.Contains(n.trouble().String(), "stopped answering") {
			t.Errorf("the trouble is %q", n.trouble())
		}
		<-service
		if m := <-service; m.body != "Backup: failed\nand 10000 more" {
			t.Errorf("the summary is %+v", m)
		}
		if synctest.Wait(); !n.trouble().IsZero() {
			t.Errorf("the trouble is still %q", n.trouble())
		}
	})
}

func TestAFailureToShowIsReported(t *testing.T) {
	n := newNotifier(nil, func(notification) error { return errors.New("no service") })
	if n.send(notification{}) || !strings.HasSuffix(n.trouble().String(), "no service") {
		t.Errorf("the trouble is %q", n.trouble())
	}
}

func TestEveryEndAndKindHasWordsOfItsOwnInBothLanguages(t *testing.T) {
	notices := []task.Notice{ended("T", task.Done, task.ReasonDenied)}
	for state, reasons := range task.Reasons {
		for _, reason := range reasons {
			if !state.Live() {
				notices = append(notices, ended("T", state, reason))
			}
		}
	}
	for _, kind := range []string{"approval", "rejected", "paused", "slow", "budget", "storage", "lost"} {
		notices = append(notices, task.Notice{Kind: kind, Title: "T"})
	}
	isHan := func(r rune) bool { return unicode.Is(unicode.Han, r) }
	var seen []string
	for _, n := range notices {
		for _, l := range []message.Language{english, chinese} {
			title, body := shown(n, l, "linux")
			if body == "" || slices.Contains(seen, title+body) || strings.ContainsFunc(title, isHan) != (l == chinese) || strings.ContainsFunc(body, isHan) != (l == chinese) {
				t.Errorf("%+v reads %q, %q", n, title, body)
			}
			seen = append(seen, title+body)
		}
	}
}

func TestTextStaysTextOnEverySystem(t *testing.T) {
	n := ended("-u \"$(calc)\" `a` “b” ]]>\x00\xff\u202e\n@", task.Failed, task.ReasonExit)
	n.Message = "--help <b>a & b</b>\x1b\x00\xff " + strings.Repeat("x", 5000)
	for system, want := range map[string][2]string{
		"linux":   {"‐u \"$(calc)\" `a` “b” ]]> � @: failed", "‐-help &lt;b&gt;a &amp; b&lt;/b&gt; � xxx"},
		"darwin":  {"-u \"$(calc)\" `a` “b” ]]> � @: failed", "--help <b>a & b</b> � xxx"},
		"windows": {"-u '(calc)' 'a' 'b' ]]› � @: failed", "It exited with an error."},
	} {
		title, body := shown(n, english, system)
		if title != want[0] || !strings.HasPrefix(body, want[1]) || utf8.RuneCountInString(body) > 300 {
			t.Errorf("%s shows %q, %q", system, title, body)
		}
	}
	if _, body := shown(n, chinese, "windows"); body != "程序出错退出。" {
		t.Errorf("a job's words reached Windows: %q", body)
	}
}
