package cli_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

// chinese runs a command, and fails if it says anything in English other than what is typed.
func chinese(s shell, typed string, args ...string) string {
	s.T.Helper()
	out := s.CLI(args...)
	said := out.Stdout + out.Stderr
	rest := regexp.MustCompile(`errand|Errand|`+typed).ReplaceAllString(said, "")
	if word := regexp.MustCompile(`[A-Za-z]{3,}`).FindString(rest); word != "" || said == "" {
		s.T.Errorf("errand %q says %q in:\n%s", args, word, said)
	}
	return said
}

func TestTheLanguageSettingWordsResultsAndErrors(t *testing.T) {
	s := serve(t)
	s.Set("language", "zh-CN")
	chinese(s, `logs`, "add", "--name", "日报", "--title", "整理", "--shell", "exit 3")
	for _, args := range [][]string{
		{"wait", "日报"}, {"runs"}, {"digest"}, {"queue"}, {"pause", "日报"}, {"show", "周报"}, {"edit", "日报", "--title", "整理日报"},
	} {
		chinese(s, `none`, args...)
	}
	chinese(s, `cron`, "add", "--cron", "61 * * * *", "写周报")
	chinese(s, `help`, "ls", "--没有") // refused before any call
	chinese(s, `UTC|every`, "next", "*/45 * * * *")

	chinese(s, `none`, "add", "--name", "b", "--title", "整理备份", "--every", "2h", "--", "true")
	var columns []int
	for line := range strings.Lines(chinese(s, `none`, "ls")) {
		columns = append(columns, ansi.StringWidth(line[:max(strings.Index(line, "标题"), strings.Index(line, "整理"))]))
	}
	same(t, columns, []int{columns[0], columns[0], columns[0]})

	for want, args := range map[string][]string{`"error":"cron: minute 61 is not`: {"next", "61 * * * *", "--json"}, "List tasks": {"ls", "--help"}} {
		if out := s.CLI(args...); !strings.Contains(out.Stdout+out.Stderr, want) {
			t.Errorf("errand %q is not in English: %s", args, out)
		}
	}
}

func TestTheLocaleCountsUnlessTheSettingNamesALanguage(t *testing.T) {
	s := stopped(t)
	s.Env = append(s.Env, "LANG=zh_CN.UTF-8")
	chinese(s, `cron`, "next", "61 * * * *")
	s.Start()
	chinese(s, `add|PROMPT`, "ls")
	s.Set("language", "en")
	if out := s.CLI("ls"); !strings.Contains(out.Stderr, "There are no tasks") {
		t.Errorf("with the setting en: %s", out)
	}
}
