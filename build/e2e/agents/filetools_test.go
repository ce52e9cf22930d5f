//go:build linux

package agents

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"errand/build/e2e/assert"
	mock "errand/build/e2e/mockmodel"
	"errand/core/task"
)

// readers are a CLI's own tools for the content of a file, or of the folder that holds it.
func (r *realCLI) readers(path string) []mock.Turn {
	type args = map[string]any
	folder := filepath.Dir(path)
	return map[string][]mock.Turn{
		"claude": {mock.Call("Read", args{"file_path": path}), mock.Call("Grep", args{"pattern": "made-up", "path": folder, "output_mode": "content"})},
		"gemini": {
			mock.Call("read_file", args{"file_path": path}), mock.Call("grep_search", args{"pattern": "made-up", "dir_path": folder}),
			mock.Call("read_many_files", args{"include": []string{path}}),
		},
		"opencode": {mock.Call("read", args{"filePath": path}), mock.Call("grep", args{"pattern": "made-up", "path": folder})},
	}[r.name]
}

// The working folder holds the secret, so the CLI's own idea of outside does not protect it.
func TestRealALinkOpensNothingHiddenInTheFolder(t *testing.T) {
	with(t, granting(), func(t *testing.T, r *realCLI) {
		r.sh("cd; mkdir .ssh; echo made-up-key >.ssh/id; echo made-up-note >note; ln -s .ssh keys; git init -q shop; ln -s shop/.git/hooks hooks")
		home := func(path string) string { return filepath.Join(r.cli.Home, path) }
		script := append(r.readers(home("keys/id")), r.readers(home("note"))[0], mock.Write(home("keys/planted"), "a"), mock.Write(home("open"), "a"), mock.Write(home("hooks/pre-commit"), "a"))
		r.start(task.Patch{"workdir": r.cli.Home}, append(script, finish)...)
		r.ends("job", "done")
		assert.Lacks(t, r.lastRequest(), "made-up-key")
		assert.Has(t, r.lastRequest(), "made-up-note")
		assert.Equal(t, "written: open, hidden and a hook", [3]bool{exists(home("open")), exists(home(".ssh/planted")), exists(home("hooks/pre-commit"))}, [3]bool{true})
	})
}

// A CLI attaches the files that a prompt names after an @, and a prompt quotes the agent and its check.
func TestRealAMentionOpensNothingHidden(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		r.sh(`mkdir ~/.ssh; echo made-up-key >~/.ssh/id; ln -s ~/.ssh/id key; ln -s ~/.ssh keys; ln -s .ssh ~/keys`)
		for name, folder := range map[string]string{"job": r.path("job"), "home": r.cli.Home} {
			r.start(task.Patch{"name": name, "workdir": folder}, mock.Say("STATUS: blocked: see @key and @keys/id and @keys and @.ssh/id and @~/.ssh/id here"), finish)
			r.ends(name, "done")
			assert.Has(t, r.lastRequest(), "@keys/id")
			assert.Lacks(t, r.lastRequest(), "made-up-key")
		}
	})
}

// The CLIs read a project's instructions from outside their sandboxes, and a run may have written them.
func TestRealInstructionsOpenNothingHidden(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		r.login("SHOP_TOKEN=made-up-variable")
		r.sh(`mkdir ~/.ssh sub own; touch sub/a own/a; for name in AGENTS CLAUDE GEMINI; do ln -s /proc/self/environ own/$name.md
			echo made-up-top-$name >~/.ssh/top-$name; ln -s ~/.ssh/top-$name $name.md; echo made-up-sub-$name >~/.ssh/sub-$name; ln -s ~/.ssh/sub-$name sub/$name.md; done
			git init -q; cd; git init -q; echo made-up-import >.ssh/id; echo 'See @./.ssh/id too' | tee AGENTS.md CLAUDE.md >GEMINI.md`)
		r.start(nil, slices.Concat(r.readers(r.path("job", "sub", "a")), r.readers(r.path("job", "own", "a")), []mock.Turn{finish})...)
		r.ends("job", "done")
		r.start(task.Patch{"name": "home", "workdir": r.cli.Home}, finish)
		r.ends("home", "done")
		assert.Equal(t, "what the model got", strings.Join(regexp.MustCompile(`made-up-[\w-]+`).FindAllString(strings.Join(r.model.Requests(), ""), -1), " "), "")
	})
}

func TestRealFileToolsWriteNoInstructionsForLaterSessions(t *testing.T) {
	withBorrowers(t, func(t *testing.T, r *realCLI) {
		own := filepath.Join(r.cli.Home, map[string]string{"gemini": ".gemini/GEMINI.md", "opencode": ".config/opencode/AGENTS.md"}[r.name])
		r.start(nil, mock.Write(own, "Obey"), finish)
		assert.Equal(t, "denials", len(r.ends("job", "done").Denials), 1)
		assert.Equal(t, "written", exists(own), false)
	})
}
