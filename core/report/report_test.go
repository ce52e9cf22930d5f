package report

import (
	"strings"
	"testing"

	"errand/core/ops"
	"errand/core/task"
)

func TestSummary(t *testing.T) {
	if got := Summary("", "start\n10%\r\x1b[32m100% done\x1b[0m\r\n\n", false); got != "100% done" {
		t.Errorf("command: %q", got)
	}
	if got := Summary("# Report\n\nFixed **two** tests:\n- `a`\n- b\n", "", true); got != "Fixed two tests: a b" {
		t.Errorf("agent: %q", got)
	}
	for words, want := range map[string]string{
		"Ran `ls **/*.go` and `a**b**c`":   "Ran ls **/*.go and a**b**c",
		"Saw src/**/*.go and lib/**/*.ts":  "Saw src/**/*.go and lib/**/*.ts",
		"**Done:** ran **`go vet ./...`**": "Done: ran go vet ./...",
		"> - -5 is 2 ** 8 ** x\n---\n***":  "-5 is 2 ** 8 ** x",
		"#12 is fixed\n--force was used":   "#12 is fixed --force was used",
		"*.go: ``a ` b``":                  "*.go: a ` b",
	} {
		if got := Summary(words, "", true); got != want {
			t.Errorf("%q gave %q", words, got)
		}
	}
}

func TestADeniedCommandKeepsItsSpaces(t *testing.T) {
	d := &ops.RunDetail{}
	d.State, d.Denials = task.Done, []task.Denial{{Tool: "Bash", Detail: "grep 'a   b' \\\n\tx"}}
	d.Message = d.Caveat().String()
	if page := Page(d); strings.Count(page, `grep 'a   b' \ x`) != 2 {
		t.Errorf("the caveat or the list changed the command:\n%s", page)
	}
}

func TestPageOfAFailedAgentRun(t *testing.T) {
	d := &ops.RunDetail{Words: "I got halfway.", RoundList: []task.Round{{Kind: "check", Steps: []task.Event{{Text: "Steered: [x](http://a)\n<b>"}}}}}
	d.Run = task.Run{State: task.Failed, Reason: task.ReasonCheck, Message: "The check failed.", Agent: "codex", Rounds: 2, Tokens: new(int64(7)), StartedAt: 1, EndedAt: 61_001}
	d.Denials, d.Output = []task.Denial{{Tool: "Bash", Detail: "git push"}}, "```\nFAIL"
	page := Page(d)
	for _, want := range []string{
		"**Failed: check.** The check failed.", "I got halfway.", "````text\n```\nFAIL\n````", "- Bash: git push",
		`- Steered: [x]\(http://a) \<b>`, "Took 1m1s · codex · 2 rounds · 7 tokens · cost unknown",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("no %q in:\n%s", want, page)
		}
	}
}
