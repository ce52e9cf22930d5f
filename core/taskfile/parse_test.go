package taskfile

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"errand/core/task"
)

func asJSON(t testing.TB, value any) string {
	t.Helper()
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(out.String())
}

func expectPatch(t *testing.T, text, want string) {
	t.Helper()
	patch, err := Parse([]byte(text))
	if got := asJSON(t, patch); err != nil || got != want {
		t.Errorf("%q\n got %s, %v\nwant %s", text, got, err, want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "<!-- cron: 0 8 * * * -->\n# 日报\n\nWrite it.\n"
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{
		clean, little, big,
		"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		strings.ReplaceAll(clean, "\n", "\r"),
		"\n \n" + clean + "\n\n",
		"# 日报\n\n<!-- cron: 0 8 * * * -->\n\nWrite it.",
		"# 日报 <!-- cron: 0 8 * * * -->\n\nWrite it.",
		"# 日报\n<!--CRON:0 8 * * *-->\n\nWrite it.",
		"<!--- Cron：\u00a00 8 * * * ---> # 日报\n\nWrite it.",
		"    <!-- cron: 0 8 * * * -->\n# 日报\n\nWrite it.",
		"<!--\n  cron: '0 8 * * *'\n-->\n# 日报\n\nWrite it.",
		"<!-- schedule: 0 8 * * * -->\n# 日报\n\nWrite it.",
		"---\ncron: 0 8 * * *\n---\n# 日报\n\nWrite it.",
		"\n--- \n# when\n\n  Cron : \"0 8 * * *\" # mornings\n...\n\n# 日报\n\nWrite it.",
		"# 日报\n\n---\ncron: 0 8 * * * # mornings\n---\n\nWrite it.",
	} {
		expectPatch(t, text, `{"cron":"0 8 * * *","prompt":"# 日报\n\nWrite it."}`)
	}
}

func TestValuesStayAsWritten(t *testing.T) {
	for header, want := range map[string]string{
		"cron: */5 * * * *":                                    `"cron":"*/5 * * * *"`,
		"cron: @daily":                                         `"cron":"@daily"`,
		"cron: 0 9 * * 2#1":                                    `"cron":"0 9 * * 2#1"`,
		"schedule: 2027-03-01T09:00":                           `"at":"2027-03-01T09:00"`,
		"only-if: ! git diff --quiet":                          `"onlyIf":"! git diff --quiet"`,
		"check: [ -f out.txt ]":                                `"check":"[ -f out.txt ]"`,
		`check: "$A" = "b # c" # why`:                          `"check":"\"$A\" = \"b # c\""`,
		"check: |\n  make\n  # all\n  ls":                      `"check":"make\n# all\nls\n"`,
		"description: Fix #12: it's broken":                    `"description":"Fix #12: it's broken"`,
		"description: one\n  and two":                          `"description":"one and two"`,
		"model: opus #fast":                                    `"model":"opus"`,
		"cron: 0 9 * * 2#1 #monthly":                           `"cron":"0 9 * * 2#1"`,
		"allow: command:a, b, tool:X":                          `"allow":["command:a, b","tool:X"]`,
		"env: 'A=-j4 V=1'":                                     `"env":{"A":"-j4 V=1"}`,
		"env: A=-Db=1 -Dc=2":                                   `"env":{"A":"-Db=1 -Dc=2"}`,
		"model: 4.10":                                          `"model":"4.10"`,
		`model: C:\new\tools`:                                  `"model":"C:\\new\\tools"`,
		"MAX_ROUNDS: 7\nnetwork: Yes":                          `"maxRounds":7,"network":true`,
		"access: Read-Only\n  every: 10m":                      `"access":"read-only","every":"10m"`,
		"after: a, 日报":                                         `"after":["a","日报"]`,
		"after: [a, 007]":                                      `"after":["a","007"]`,
		"after:\n- a\n# and\n- b\nafter: c":                    `"after":["a","b","c"]`,
		"env:\n  A: 1.50\n  NAME: no\n  C:":                    `"env":{"A":"1.50","C":"","NAME":"no"}`,
		"env: [A=1, B=2]\nenv: C=3":                            `"env":{"A":"1","B":"2","C":"3"}`,
		"cli: my-agent -p {{prompt}}":                          `"cli":{"command":"my-agent","args":"-p {{prompt}}"}`,
		"cli: {command: x, args: '-a -b'}":                     `"cli":{"args":"-a -b","command":"x"}`,
		"model:\neffort: null\nname: # any\nenv:\ncheck: null": `"check":null,"effort":null,"env":null,"model":null,"name":null`,
	} {
		expectPatch(t, "---\n"+header+"\n---\nGo", "{"+want+`,"prompt":"Go"}`)
	}
	expectPatch(t, "---\ncommand: [ls, -l]\n---\nA note", `{"command":["ls","-l"],"description":"A note"}`)
	expectPatch(t, "<!-- command: ls -l --><!-- every: 1h -->", `{"command":"ls -l","every":"1h"}`)
	expectPatch(t, "<!-- priority: 9\n     every: 1h -->\nGo", `{"every":"1h","priority":9,"prompt":"Go"}`)
	expectPatch(t, "Daily\n=====\n<!-- every: 1d -->\nGo", `{"every":"1d","prompt":"Daily\n=====\nGo"}`)
}

func TestOrdinaryTextIsOnlyText(t *testing.T) {
	for _, text := range []string{
		"<!-- written on the train -->\nGo",
		"<!-- TODO: shorten this -->\n<!-- note: x -->\n<!-- author: me -->\n<!-- date: 2027-01-01 -->\nGo",
		"<!-- see https://example.com -->\nGo",
		"<!--\nSome thoughts.\n\nMore: of them\n-->\nGo",
		"<!-- every file counts --> Go",
		"# How\n```markdown\n<!-- cron: 0 8 * * * -->\n---\nevery: 1h\n---\n```\nGo",
		"````\n```\n<!-- cron: 0 8 * * * -->\n```\n````",
		"~~~\n<!-- cron: 0 8 * * * -->",
		"Explain this:\n\n    <!-- cron: 0 8 * * * -->",
		"> <!-- cron: 0 8 * * * -->",
		"`<!-- cron: 0 8 * * * -->`",
		"Add <!-- cron: 0 8 * * * --> to each file",
		"Add to the workflow:\n- cron: '0 8 * * *'",
		"# Cron: 5 things to know\nGo",
		"Schedule: 3 meetings for next week",
		"Every day\nGo", "Every 2 hours\nGo",
		"Title: a plan\n---\nGo",
		"One\nTwo\n<!-- title: Slide 2 -->",
		"Title\n---\nNote: this is prose\n\n---\nMore",
		"---\nJust a rule above",
		"Check: that it builds\n\n\nThen <!-- stop",
	} {
		expectPatch(t, text, asJSON(t, task.Patch{"prompt": text}))
	}
}

func TestRefusalsGiveLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"<!-- corn: 0 8 * * * -->\nGo":                       `line 1: "corn" .* did you mean cron`,
		"# T\n\n<!-- evrey: 10m -->\nGo":                     `line 3: .* did you mean every`,
		"<!-- shedule: 2027-03-01T09:00 -->\nGo":             `line 1: .* did you mean schedule`,
		"<!-- acess: read-only -->\nGo":                      `line 1: .* did you mean access`,
		"<!-- when: tomorrow 9am -->\nGo":                    `line 1: .* did you mean at`,
		"<!-- 定时: 0 8 * * * -->\nGo":                         `line 1: .* did you mean cron`,
		"<!-- interval: 10m -->\nGo":                         `line 1: .* did you mean every`,
		"<!-- cron 0 8 * * * -->\nGo":                        `line 1: .* key: value`,
		"<!-- corn 0 8 * * * -->\nGo":                        `line 1: .* key: value`,
		"<!-- 0 8 * * * -->\nGo":                             `line 1: .* key: value`,
		"<!-- cron: -->\nGo":                                 `line 1: cron: there is no value`,
		"<!-- cron: 0 8 * * *\nGo":                           `line 1: .* no closing -->`,
		"<!-- cron: 0 8 * * * ->\n<!-- priority: 2 -->\nGo":  `line 1: .* no closing -->`,
		"<!— cron: 0 8 * * * —>\nGo":                         `line 1: .* not in a header`,
		"workdir: /tmp\npriority: 2\ncron: 0 8 * * *\n\nGo":  `line 3: .* not in a header`,
		"+++\ncron = \"0 8 * * *\"\nGo":                      `line 1: .* no closing`,
		"One\nTwo\n\n<!-- cron: 0 8 * * * -->":               `line 4: .* belongs at the top`,
		"One\n\nTwo\n\n---\ncron: 0 8 * * *\n---":            `line 5: .* belongs at the top`,
		"cron: 0 25 * * *\n\nGo":                             `line 1: .* not in a header`,
		"# cron: 0 8 * * *\nGo":                              `line 1: .* not in a header`,
		"# T\n\n**Cron:** @daily\nGo":                        `line 3: .* not in a header`,
		"\\<!-- cron: 0 8 \\* \\* \\* --\\>\nGo":             `line 1: .* not in a header`,
		"&lt;!-- schedule: 2027-03-01T09:00 --&gt;\nGo":      `line 1: .* not in a header`,
		"[//]: # (cron: 0 8 * * *)\nGo":                      `line 1: .* not in a header`,
		"schedule: 03/01/2027 9:00\nGo":                      `line 1: .* not in a header`,
		"<!-- when: 03/01/2027 -->\nGo":                      `line 1: .* did you mean at`,
		"access: read-only\n---\nGo":                         `line 1: .* between two lines of ---`,
		"—\naccess: read-only\n—\nGo":                        `line 2: .* between two lines of ---`,
		"---\nenv: A=1 B=2\n---\nGo":                         `line 2: env: .* several variables`,
		"---\ncron: 0 8 * * *\nGo":                           `line 1: .* no closing ---`,
		"<!-- priority: 2\n\ncolour: red -->\nGo":            `line 3: "colour" is not a task field`,
		"---\nevery: 1h\njust words\n---\nGo":                `line 3: .* key: value`,
		"---\nevery: 1h\n---\n<!-- every: 2h -->\nGo":        `line 4: every: .* line 2`,
		"---\nevery: often\n---\nGo":                         `line 2: every: .* not a duration`,
		"---\n\npriority: soon\n---\nGo":                     `line 3: priority: .* whole number`,
		"---\nafter: [a, b\n---\nGo":                         `line 2: after: .* YAML`,
		"---\ncheck:\n  - a\n---\nGo":                        `line 2: check: .* not a list`,
		"---\nenv:\n  A: &x 1\n---\nGo":                      `line 2: env: .* quotes`,
		"---\nprompt: One\n---\nTwo":                         `line 2: prompt .* keep one`,
		"---\nevery: 1h\n---\n":                              `nothing to run`,
		"Go\nto the caf\xe9":                                 `line 2: .* UTF-8`,
		"G\x00o\x00":                                         `line 1: .* UTF-8`,
		"---\nafter: " + strings.Repeat("[", 9000) + "\n---": `line 2: .* too many`,
		strings.Repeat("a", MaxBytes+1):                      `larger than 5 MiB`,
	} {
		if patch, err := Parse([]byte(text)); err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("%.80q: got %.80v, %v; want an error like %s", text, patch, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"---\ncron: */5 * * * *\nenv:\n  A: \"1\"\nafter: [a, b]\ncheck: |\n  x\ncli: {command: x}\n---\n# Go",
		"\ufeff# T\r\n<!-- every: 1h --><!-- note -->\n```\n<!-- at: now -->\n```",
		"<!--\ncommand: ls 'a b'\nshell: yes\n-->",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		patch, err := Parse(data)
		var spec task.Spec
		if err == nil && spec.Apply(patch) == nil && (spec.Prompt == "") != spec.IsAgent() {
			expectRoundTrip(t, spec)
		}
	})
}

func BenchmarkParseLongest(b *testing.B) {
	for _, line := range []string{"Plain words in a line.\n", "<!-- note: x -->", "# Heading\n", "---\n", "<!--\n", "\n"} {
		data := []byte(strings.Repeat(line, task.MaxPromptBytes/len(line)) + "Go")
		b.Run(strings.TrimSpace(line), func(b *testing.B) {
			for b.Loop() {
				_, _ = Parse(data)
			}
		})
	}
}
