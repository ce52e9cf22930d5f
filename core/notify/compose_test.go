package notify

import (
	"fmt"
	"strings"
	"testing"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

func TestEveryKindOfNoticeIsWordedInBothLanguages(t *testing.T) {
	for _, kind := range []string{"ended", "approval", "rejected", "paused", "slow", "budget", "storage", "lost", "unlanded"} {
		n := task.Notice{Kind: kind, Task: "nightly", State: task.Failed, Reason: task.ReasonExit}.Saying(message.New("common.quitting"))
		english, chinese := word(n, &ops.RunDetail{}, message.English), word(n, &ops.RunDetail{}, message.Chinese)
		if english.Title == chinese.Title || english.Text == chinese.Text || strings.Contains(english.Title, "notice.") {
			t.Errorf("%s: %+v, %+v", kind, english, chinese)
		}
	}
}

func TestADigestPutsWhatNeedsTheUserFirstAndStaysShort(t *testing.T) {
	result := func(name string, state task.State, gist string) task.Notice {
		return task.Notice{Kind: "ended", Task: name, State: state}.Saying(message.Plain(gist))
	}
	results := []task.Notice{result("tests", task.Failed, "old"), result("tests", task.Failed, "new\nline")}
	for i := range 40 {
		results = append(results, result(fmt.Sprint("job", i), task.Done, strings.Repeat("x", 500)))
	}
	m := word(digest(results, 3, nil), &ops.RunDetail{}, message.English)
	if m.Title != "Errand digest: 42 results, 2 for you to look at" || len(m.Text) > 5000 ||
		!strings.HasPrefix(m.Text, "3 results wait for review.\n- tests: failed ×2 (new line)\n- job39: done (xxx") || !strings.HasSuffix(m.Text, "And 11 more: errand digest") {
		t.Errorf("%s\n%s", m.Title, m.Text)
	}
}
