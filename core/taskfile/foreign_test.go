package taskfile

import (
	"regexp"
	"strings"
	"testing"

	"errand/core/settings"
	"errand/core/task"
)

func fitted(text string, s *settings.Settings) (*File, error) {
	file, err := Read(strings.NewReader(text))
	if err == nil {
		err = file.Fit(s)
	}
	return file, err
}

func TestOtherToolsHeaders(t *testing.T) {
	const readOnly, sealed = `"access":"read-only"`, `"access":"read-only","network":false`
	for header, want := range map[string]string{
		// Restrictions are kept, and nothing is granted.
		"allowed-tools: Read":                                    sealed,
		"tags: [habit]\nfrequency: daily\nfolder: Home":          ``,
		"allowed-tools: Bash(git diff:*), Bash(git log:*), Grep": sealed,
		"allowed-tools: Bash(gh pr view:*) Read":                 readOnly,
		"allowed-tools: Bash(git add:*), Bash(git push:*)":       ``,
		"allowed-tools:\n  - Read\n  # - Write\n  - WebFetch":    readOnly,
		"allowed-tools: [Read, Edit]":                            `"network":false`,
		"tools: Read, Grep, TodoWrite\nmodel: sonnet":            `"access":"read-only","model":"sonnet","network":false`,
		"tools: []":                 sealed,
		"tools: ['*']\nmode: agent": ``,
		"tools:\n  [\n    'search/codebase',\n    'web/fetch',\n  ]":     readOnly,
		"tools: ['edit/editFiles', 'runCommands']\nmodel: GPT-4.1":       ``,
		"mode: subagent\ntools:\n  write: false\n  bash: true":           readOnly,
		"permission:\n  edit: deny\n  webfetch: deny":                    sealed,
		"permission:\n  bash:\n    \"*\": ask\n    \"ls\": allow":        ``,
		"permission:\n  \"*\": deny\n  read: allow":                      readOnly,
		"disallowedTools: Write, Edit":                                   readOnly,
		"permissionMode: plan":                                           readOnly,
		"permissionMode: bypassPermissions":                              ``,
		"mode: 'ask'":                                                    readOnly,
		"agent: ask":                                                     readOnly,
		"description: d\n  tools: Read":                                  `"access":"read-only","description":"d","network":false`,
		"context: fork\nagent: tester":                                   ``,
		"readonly: true":                                                 readOnly,
		"timeout-minutes: 10\non:\n  schedule:\n    - cron: '0 1 * * *'": `"timeout":"10m"`,
		// Keys that Errand has too.
		"agent: 'agent'\nmodel: Claude Sonnet 4":                                     ``,
		"agent: Codex\ntags: [a]":                                                    `"agent":"codex"`,
		"model: inherit\nname: x\ndescription: d":                                    `"description":"d"`,
		"mode: primary\nmodel: vendor/large\nmemory: project\nworktree: A":           ``,
		"argument-hint: [a] [b]\ncommand: /ship\nshell: bash\nafter: build":          ``,
		"license: MIT\nnetwork: true\nenv: A=1\nsetup: make\nwebhook: http://a.b":    ``,
		"id: T-1\npriority: high\neffort: 2d\ndeadline: 2027-03-01\ndue: 2027-03-01": `"priority":8`,
		"status: open\npriority: 1\ndifficulty: hard\naccess: public\nsession: 4":    ``,
		"tags:\n- a\nlang: en\nalt: x\nschedule: flexible\nscheduled: 2027-03-01":    ``,
		"name: Bug report\nabout: Tell us\ntitle: '[BUG] '\nlabels: ''":              `"title":"Bug report"`,
		"Date created: today\nms.topic: how\ncolour: red":                            ``,
		"description:\nglobs: *.ts,**/*.go\nalwaysApply: false":                      `"description":null`,
		"description: Use it. Say:\nuser: \"go\"\n<example>\ncolor: red":             `"description":"Use it. Say:"`,
		// Errand's own keys still count beside them.
		"tags: [inbox]\ncron: 0 8 * * *\nnetwork: true\npriority: 2": `"cron":"0 8 * * *","network":true,"priority":2`,
		"tags: [inbox]\nschedule: weekdays 9:00\ncheck: make":        `"check":"make","cron":"weekdays 9:00"`,
	} {
		file, err := fitted("---\n"+header+"\n---\nGo", settings.Default())
		if err != nil {
			t.Errorf("%q: %v", header, err)
			continue
		}
		prompt := file.Patch["prompt"]
		delete(file.Patch, "prompt")
		if got := asJSON(t, file.Patch); got != "{"+want+"}" || prompt != "Go" {
			t.Errorf("%q\n got %s, %q\nwant {%s}", header, got, prompt, want)
		}
	}
}

func TestSlipsAmongOtherToolsKeysAreRefused(t *testing.T) {
	for header, want := range map[string]string{
		"tags: [a]\ncorn: 0 8 * * *":            `line 3: .* did you mean cron`,
		"tags: [a]\ncorn: weekdays 9:00":        `line 3: .* did you mean cron`,
		"mode: agent\nbuget: $2":                `line 3: .* did you mean budget`,
		"max-budget: $2":                        `line 2: .* did you mean budget`,
		"folder: ~/shop":                        `line 2: .* did you mean workdir`,
		"frequency: daily":                      `line 2: .* did you mean every`,
		"tags: a\ntrigger: 0 8 * * *":           `line 3: .* did you mean cron`,
		"color: red\ntools = Read":              `line 3: .* key: value`,
		"tags: a\nevery: often":                 `line 3: every: .* not a duration`,
		"tags: a\nwhen: tomorrow 9am":           `line 3: .* did you mean at`,
		"tags: a\ncron 0 8 * * *":               `line 3: .* key: value`,
		"tools: Read\ntimeout: 300":             `line 3: timeout: .* not a duration`,
		"draft: true\nschedule: 2027-03-01":     `line 3: .* at or as cron`,
		"status: x\nschedule: weekly":           `line 3: .* at or as cron`,
		"schedule: monday 9am":                  `line 2: .* at or as cron`,
		"tags: [git]\ncommand: git clean -fdx":  `line 3: command .* may not be meant`,
		"allowed-tools: Read\naccess: full":     `line 3: access would allow what allowed-tools forbids`,
		"tools: Edit\nevery: 1h\nnetwork: true": `line 4: network would allow`,
	} {
		if _, err := fitted("---\n"+header+"\n---\nGo", settings.Default()); err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("%q: got %v; want an error like %s", header, err, want)
		}
	}
}

func TestRestrictionsOnlyNarrowTheDefaults(t *testing.T) {
	for usual, want := range map[string]any{task.Full: task.Workspace, task.Workspace: nil, task.ReadOnly: nil} {
		s := settings.Default()
		s.Defaults.Access = usual
		if file, err := fitted("---\ntools: Edit, Bash\n---\nGo", s); err != nil || file.Patch["access"] != want {
			t.Errorf("under %s: got %v, %v", usual, file.Patch, err)
		}
	}
}

func TestAPresetIsNotAnotherToolsAgent(t *testing.T) {
	s := settings.Default()
	s.Agents["plan"] = settings.Agent{Command: "planner"}
	if file, err := fitted("---\nagent: plan\n---\nGo", s); err != nil || asJSON(t, file.Patch) != `{"agent":"plan","prompt":"Go"}` {
		t.Errorf("got %v, %v", file.Patch, err)
	}
}

func TestAnotherToolsFileIsNamedAndExplained(t *testing.T) {
	file, err := fitted("---\nname: review\ntools: Read\nenabled: false\n---\n<!--\nModel: any\nCheck: twice\n-->\nGo", settings.Default())
	if err != nil {
		t.Fatal(err)
	}
	request, err := file.Addition("skills/a/SKILL.md")
	if err != nil || request.FileName != "review" || request.Task["name"] != nil || !request.Paused || !strings.Contains(request.Task["prompt"].(string), "Check: twice") {
		t.Errorf("got %+v, %v", request, err)
	}
	if notes := file.Notes(); len(notes) != 3 || !strings.Contains(notes[0].String(), "tools, enabled") || !strings.Contains(notes[1].String(), "access: read-only") {
		t.Errorf("notes: %v", notes)
	}
	expectPatch(t, "+++\ntitle = 'Plan'\ntags = [\n  \"a\",\n]\ncron = \"0 8 * * *\"\n[extra]\naccess = \"full\"\n+++\nGo", `{"cron":"0 8 * * *","prompt":"Go","title":"Plan"}`)
}
