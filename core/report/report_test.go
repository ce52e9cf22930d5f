package report

import (
	"strings"
	"testing"

	"errand/core/message"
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
	if page := Page(d).String(); strings.Count(page, `grep 'a   b' \ x`) != 2 {
		t.Errorf("the caveat or the list changed the command:\n%s", page)
	}
}

func TestPageOfAFailedAgentRun(t *testing.T) {
	d := &ops.RunDetail{Words: "I got halfway.", RoundList: []task.Round{{Kind: "check", Steps: []task.Event{{Text: "Steered: [x](http://a)\n<b>"}}}}}
	d.Run = task.Run{State: task.Failed, Reason: task.ReasonCheck, Message: "The check failed.", Agent: "codex", Rounds: 2, Tokens: new(int64(7)), StartedAt: 1, EndedAt: 61_001}
	d.Denials, d.Output = []task.Denial{{Tool: "Bash", Detail: "git push"}}, "```\nFAIL"
	page := Page(d).String()
	for _, want := range []string{
		"**Failed: check.** The check failed.", "I got halfway.", "````text\n```\nFAIL\n````", "- Bash: git push",
		`- Steered: [x]\(http://a) \<b>`, "Took 1m1s · codex · 2 rounds · 7 tokens · cost unknown",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("no %q in:\n%s", want, page)
		}
	}
}

func TestAFailedRunsPageReadsInEachLanguage(t *testing.T) {
	failure := message.New("outcome.command-failed", message.New("outcome.ended-unstarted", "<b>\n[x](y)"))
	d := &ops.RunDetail{Copy: &ops.Copy{Base: "B", BaseCommit: "0123456789", Repository: "/R"}}
	d.Run = task.Run{State: task.Failed, Reason: task.ReasonExit, Attempts: 2, ExitCode: new(3), StartedAt: 1, EndedAt: 1001}
	d.SetMessage(failure)
	d.Output, d.RoundList = "OUT", []task.Round{{Steps: []task.Event{{Phrase: message.New("outcome.verified")}}}}
	for language, want := range map[message.Language]string{
		message.English: "**Failed: exit.** The command could not start (\\<b> [x]\\(y)); see its output.\n\n## End of the output\n\n```text\nOUT\n```\n\n" +
			"## What Errand did\n\n- The check passed.\n\n## Its copy\n\n- Started from B at 0123456.\n- A plain copy of /R, at a path of its own.\n\n---\n\nTook 1s · 2 attempts · exit code 3\n",
		message.Chinese: "**失败：出错退出。** 命令无法启动（\\<b> [x]\\(y)）；请查看它的输出。\n\n## 输出的末尾\n\n```text\nOUT\n```\n\n" +
			"## Errand 做了什么\n\n- 检查已通过。\n\n## 独立副本\n\n- 起点是 B 的提交 0123456。\n- /R 的普通副本，位于自己的路径。\n\n---\n\n耗时 1s · 2 次尝试 · 退出码 3\n",
	} {
		if got := Page(d).In(language); got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	}
}

func TestEveryEndingHasAHeadline(t *testing.T) {
	for state, reasons := range task.Reasons {
		for _, reason := range reasons {
			if p := headline(&task.Run{State: state, Reason: reason}); strings.Contains(p.In(message.Chinese), p.Code) {
				t.Errorf("%s is in no table", p.Code)
			}
		}
	}
}

func TestOutputLosesOnlyItsEscapes(t *testing.T) {
	for output, want := range map[string]string{
		"\x1b]8;;http://a\x1b\\link\x1b]8;;\a\ttab\a": "link\ttab",
		"\x1b(B\x1b[m完成 ✓ Ü\x7f":                      "完成 ✓ Ü",
		"\x1b]0;never ended\nnext line":               "\nnext line",
	} {
		if got := plain(output); got != want {
			t.Errorf("%q gave %q", output, got)
		}
	}
}
