package warn

import (
	"regexp"
	"slices"
	"strings"

	"errand/core/agent/builtin"
	"errand/core/message"
)

// A folder is matched by its own name too, since a link can take its place.
var (
	ciFile = named(`\.(github|gitea|forgejo)(/(workflows|actions|scripts)(/.*)?)?`, `\.github/(dependabot|settings)\.ya?ml`, `CODEOWNERS`, `action\.ya?ml`,
		`[^/]*\.gitlab-ci\.ya?ml`, `\.gitlab/(ci/.*|[^/]*\.ya?ml)`, `\.(circleci|buildkite|woodpecker|teamcity|tekton|semaphore|azure-pipelines|pipelines|ci|builds)(/.*)?`,
		`Jenkinsfile[^/]*`, `\.?(travis|drone|cirrus|woodpecker|appveyor|mergify|codecov|azure-pipelines[^/]*|bitbucket-pipelines|cloudbuild|buildspec|codemagic|bitrise)\.ya?ml`)
	ciFolder = anyOf(`^ci/.*\.(sh|ya?ml|ps1)$`)
	hookFile = named(`\.(husky|githooks|git-hooks|hooks|lefthook|devcontainer)(/.*)?`, `git-?hooks/.*`, `\.pre-commit-(config|hooks)\.ya?ml`, `prek\.toml`, `captainhook\.json`, `grumphp\.yml`, `\.?lefthook(-local)?\.(ya?ml|toml|json)`,
		`\.(huskyrc|lintstagedrc|simple-git-hooks|overcommit|commitlintrc|pnpmfile|devcontainer)(\.\w+)?`, `(lint-staged|commitlint|husky)\.config\.\w+`,
		`(pre-(commit|push|rebase|receive|merge-commit)|post-(commit|checkout|merge|rewrite|receive)|(prepare-)?commit-msg)(\.sh)?`, `\.envrc`, `\.vscode/tasks\.json`, `\.(git|lfs)config`)
	// Those of tools that have no adapter are listed here.
	agentFile = named(`(`+oneOf(builtin.Config())+`)(/.*)?`, `\.(cursor|windsurf|continue|roo|kiro|junie|amazonq|agents|clinerules)(/.*)?`,
		`\.mcp\.json`, `\.vscode/mcp\.json`, `\.(cursor|windsurf)rules`, `\.goosehints`, `\.(cursor|aider)ignore`, `\.aider\.[\w.]+`,
		`\.github/(copilot-instructions\.md|(instructions|prompts|agents|hooks|skills)/.*)`)
	instructions = oneOf(builtin.Instructions())
	// Below the top, in capitals only: docs/agents.md is a page of a manual.
	agentInstructions = anyOf(`(^|/)(AGENT|`+instructions+`)(\.local|\.override)?\.md$`, `(?i)^(`+instructions+`)\.md$`)

	editorSettings = named(`\.(vscode|zed)/settings\.json`)
	agentSetting   = anyOf(`"(chat|github\.copilot|claude-?[cC]ode|agent|context_servers|mcp)\b`)

	manifest   = named(`package\.json`, `composer\.json`)
	hookScript = anyOf(`^((pre|post)?(install|prepare)|(pre|post)-(install|update)-cmd)$`)
	attributes = named(`\.gitattributes`)
	gitDriver  = anyOf(`^[^#].*\s(filter|merge)=`)
	lfsDriver  = anyOf(`\sfilter=lfs\b`)
)

// oneOf is an expression for any of the names, to the letter.
func oneOf(names []string) string {
	for i, name := range names {
		names[i] = regexp.QuoteMeta(name)
	}
	return strings.Join(names, "|")
}

func (found findings) automation(f File) {
	if p := f.either(func(p string) bool { return agentFile.in(p) || agentInstructions.in(p) }); p != "" {
		found.add("automation", p, message.New("warn.agent", p))
	} else if p := f.either(func(p string) bool { return ciFile.in(p) || ciFolder.in(p) }); p != "" {
		found.add("automation", p, message.New("warn.ci", p))
	} else if p := f.either(hookFile.in); p != "" {
		found.add("automation", p, message.New("warn.hook", p))
	} else if p := f.path(); editorSettings.in(p) && changesAgentSettings(f) {
		found.add("automation", p, message.New("warn.agent", p))
	} else if manifest.in(p) && changesHooks(f) || attributes.in(p) && addsDriver(f) {
		found.add("automation", p, message.New("warn.hook", p))
	}
}

func changesHooks(f File) bool {
	old, now := readManifest(f.Old.Text), readManifest(f.New.Text)
	return f.New.Path != "" && slices.ContainsFunc(old.changedScripts(now), hookScript.in) || old.differs(now, "husky", "lint-staged", "simple-git-hooks", "pre-commit", "gitHooks")
}

func changesAgentSettings(f File) bool {
	removed, added := f.changedLines()
	return slices.ContainsFunc(append(removed, added...), agentSetting.in)
}

func addsDriver(f File) bool {
	_, added := f.changedLines()
	return slices.ContainsFunc(added, func(line string) bool { return gitDriver.in(line) && !lfsDriver.in(line) })
}
