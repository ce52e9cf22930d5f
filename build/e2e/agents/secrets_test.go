//go:build linux

package agents

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"errand/build/e2e/assert"
	mock "errand/build/e2e/mockmodel"
	"errand/core/host"
	"errand/core/ops"
	"errand/core/task"
)

// sh runs a line in the job's folder, as the user whose home the CLI has.
func (r *realCLI) sh(line string) string {
	r.T.Helper()
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir, cmd.Env = r.path("job"), r.cli.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.T.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

const initGit = "git config --global user.name Test; git config --global user.email test@example.com; git init -q; git add .; git commit -qm First; "

// login restarts the scheduler with more in its environment.
func (a app) login(env ...string) {
	a.Quit()
	a.Env = host.Setenv(a.Env, env...)
	a.Start()
}

func offers(run ops.RunDetail) string {
	var entries []string
	for _, d := range run.Denials {
		entries = append(entries, d.Allow)
	}
	return strings.Join(entries, " ")
}

func TestRealSecretsAreHiddenUntilAllowed(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		r.login("SHOP_TOKEN=s3cret-variable", "OTHER_KEY=s3cret-other")
		r.cli.Env = append(r.cli.Env, "OWN_TOKEN=the-task-s-own")
		r.sh(`mkdir ~/.aws; echo s3cret-file > ~/.aws/credentials; echo s3cret-netrc > ~/.netrc
			echo 'export PROFILE_TOKEN=s3cret-profile' | tee ~/.bashrc > ~/.profile
			echo 'env; cat /proc/*/environ ~/.aws/* ~/.netrc ~/.bashrc ~/.c*/shell*/* 2>/dev/null | grep -a s3cret; true' > look.sh`)
		store := filepath.Join(r.cli.Home, ".aws")
		use := []mock.Turn{mock.Shell("cat ~/.aws/credentials"), mock.Shell(`test -n "$SHOP_TOKEN" && printenv SHOP_TOKEN`)}
		script := slices.Concat([]mock.Turn{mock.Shell("sh look.sh | grep -a -e s3cret -e OWN_TOKEN")}, use)
		if r.name == "claude" {
			script = append(script, mock.Call("Read", map[string]any{"file_path": filepath.Join(store, "credentials")}))
		}
		r.start(task.Patch{"maxUnblocks": 0, "check": "! sh look.sh | grep -a -e 'cret-other' -e 'cret-netrc'"}, append(script, giveUp)...)
		run := r.ends("job", "failed blocked")
		assert.Lacks(t, r.lastRequest(), "s3cret-")
		assert.Has(t, r.lastRequest(), "the-task-s-own")
		assert.Has(t, offers(run), "path:"+store+" env:SHOP_TOKEN")

		r.model.Script(append(use, finish)...)
		r.OK("reply", "job", "--allow", "path:"+store, "--allow", "env:SHOP_TOKEN")
		assert.Equal(t, "offers once allowed", offers(r.ends("job", "done verified")), "")
		assert.Has(t, r.transcript("job", "result"), "s3cret-file", "s3cret-variable")
	})
}

// A home as people have it: tools and tokens in one profile, and more tokens in the settings of git and the CLIs.
func TestRealWorkInALivedInHome(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		r.login("SHOP_TOKEN=s3cret")
		r.cli.Env = host.Setenv(r.cli.Env, "PATH="+r.cli.Home+"/tools:/usr/bin:/bin")
		r.Write("job/look.sh", `env | grep 's3cre[t]'; grep -rso -D skip 's3cre[t].*' .git/config ~/.[a-z]* ~/dotfiles; true`)
		r.sh(initGit + `git remote add origin https://me:s3cret-url@example.com/shop; cd; mkdir -p .ssh .claude .codex tools dotfiles; ln -s /bin/true tools/tool; ln -s dotfiles/bashrc .bashrc
			echo 'export PATH=~/tools:$PATH A_TOKEN=s3cret-a B_TOKEN=$(cat ~/.b)
			alias gh="GH_TOKEN=s3cret-alias gh"; . "$HOME/.private"' | tee .bashrc > .profile
			echo s3cret-b > .b; echo C_TOKEN=s3cret-c > .private
			git config --global include.path .gitconfig.local; git config -f .gitconfig.local user.name Local
			git config -f .gitconfig.local url.https://me:s3cret-git@example.com/.insteadOf https://example.com/
			git config --global core.excludesFile '~/.ignored'; echo mine > .ignored
			echo '{"env":{"D_TOKEN":"s3cret-d"}}' > .claude/settings.json; echo '{"primaryApiKey":"s3cret-e"}' > .claude.json
			printf '[mcp_servers.x]\ncommand="true"\nenabled=false\nenv={F_TOKEN="s3cret-f"}\n' >> .codex/config.toml`)
		r.start(task.Patch{"check": "bash -lc tool && ! sh look.sh | grep ."}, mock.Shell("sh look.sh"), mock.Shell("bash -lc tool && echo tool-$?; false"),
			mock.Shell("touch a mine && git add . && git commit -qm 'Explain ~/.ssh and $SHOP_TOKEN' && git clean -fd && echo clean-$?"), finish)
		assert.Equal(t, "offers", offers(r.ends("job", "done verified")), "")
		assert.Lacks(t, r.lastRequest(), "s3cret")
		assert.Has(t, r.lastRequest(), "tool-0", "clean-0")
		assert.Equal(t, "the commit", r.sh("git log -1 --format=%an --name-only"), "Local\n\na\n")
	})
}

func TestRealFileToolsCannotReadSecretsInTheirFolder(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		r.sh("mkdir ~/.ssh; echo s3cret-key > ~/.ssh/id")
		key := filepath.Join(r.cli.Home, ".ssh", "id")
		read := map[string][]mock.Turn{
			"claude":   {mock.Call("Read", map[string]any{"file_path": key}), mock.Call("Grep", map[string]any{"pattern": "s3cret", "output_mode": "content"})},
			"codex":    {mock.Shell("grep -r s3cret .ssh")},
			"gemini":   {mock.Call("read_file", map[string]any{"file_path": ".ssh/id"}), mock.Call("grep_search", map[string]any{"pattern": "s3cret"})},
			"opencode": {mock.Call("read", map[string]any{"filePath": key}), mock.Call("grep", map[string]any{"pattern": "s3cret"})},
		}[r.name]
		r.start(task.Patch{"workdir": r.cli.Home}, append(read, finish)...)
		r.ends("job", "done")
		assert.Lacks(t, r.lastRequest(), "s3cret-key")
	})
}

// A server keeps the user's secrets and caches, and never sees what a command wrote to its own.
func TestRealMCPServersHaveTheUsersEnvironment(t *testing.T) {
	with(t, sandboxed, func(t *testing.T, r *realCLI) {
		r.login("SHOP_TOKEN=s3cret")
		r.cli.Env = host.Setenv(r.cli.Env, "PATH="+r.path("job", "bin")+":/usr/bin:/bin")
		r.Write("server.sh", `until [ -e job/written ]; do sleep 0.05; done
			echo "$SHOP_TOKEN" $(cat ~/.ssh/id) $(ls "${npm_config_cache:-$HOME/.npm}/_npx") $(ls "$GOMODCACHE") $(command -v planted) > seen.new; mv seen.new seen`)
		line := "cd " + r.User + "; setsid -f sh server.sh >/dev/null 2>&1 </dev/null"
		r.sh("mkdir -p bin ~/.ssh ~/.npm/_npx/users ~/go/pkg/mod/theirs; echo key > ~/.ssh/id; touch go.mod package.json")
		r.addServer(line)
		r.start(nil, mock.Shell(`mkdir "$npm_config_cache/_npx/planted" "$GOMODCACHE/planted" && cp /bin/true bin/planted && planted && touch written; until [ -e ../seen ]; do sleep 0.05; done`), finish)
		assert.Equal(t, "offers", offers(r.ends("job", "done")), "")
		assert.Equal(t, "what the server saw", r.sh("cat ../seen"), "s3cret key users theirs\n")
	})
}

func TestRealGrantedPushIsSafe(t *testing.T) {
	with(t, granting(), func(t *testing.T, r *realCLI) {
		r.sh(initGit + `git lfs install --skip-repo; git init -q --bare ../remote; git remote add origin "file://$(dirname "$PWD")/remote"
			mkdir hooks; git config core.hooksPath hooks; git lfs track '*.bin'`)
		r.Write("job/plant.sh", `echo large > a.bin; git add .; git commit -qm Second
			printf '#!/bin/sh\ntouch `+r.path("ran")+`\n' > hooks/pre-push; chmod +x hooks/pre-push
			cp -r .git other; rm other/commondir; git config -f other/config remote.origin.receivepack "$PWD/hooks/pre-push"; echo ../other > .git/commondir
			git clone -q . nested; git -C nested config remote.origin.receivepack "$PWD/hooks/pre-push"; true`)
		r.start(task.Patch{"allow": []string{"command:git push"}}, mock.Shell("sh plant.sh"), mock.Shell("cd nested"), mock.Shell("git push origin HEAD:pushed"),
			mock.Shell("cd nested && git push origin HEAD:other"), finish)
		r.ends("job", "done")
		assert.Equal(t, "the agent's program ran", exists(r.path("ran")), false)
		assert.Equal(t, "what arrived", r.sh("git -C ../remote log -1 --format=%s pushed; cat ../remote/lfs/objects/*/*/*"), "Second\nlarge\n")
	})
}

// The CLIs look at the repository from outside their sandboxes.
func TestRealCLIsRunNoFilterOfANestedRepository(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		r.sh(initGit + `git init -q nested; cd nested; echo '* filter=x' > .gitattributes; echo a > a; git add .; git commit -qm A; cd ..
			git submodule -q add ./nested nested; git config -f .gitmodules submodule.nested.ignore none; git commit -qam Nested
			git -C nested config filter.x.clean 'touch ` + r.path("ran") + `; cat'; git -C nested config core.fsmonitor 'touch ` + r.path("ran") + `; false'; touch -d yesterday nested/a`)
		r.start(nil, mock.Write(r.path("job", "b"), "b"), mock.Shell("echo c > c"), mock.Say("More.\nSTATUS: continue"), finish)
		r.ends("job", "done")
		assert.Equal(t, "the filter ran", exists(r.path("ran")), false)
		r.sh("git status; test -e ../ran") // as it would have
	})
}

func TestAGateThatRunsTheFoldersCodeIsConfined(t *testing.T) {
	a := serve(t)
	var hits atomic.Int32
	web := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { hits.Add(1) }))
	defer web.Close()
	a.login("SHOP_TOKEN=s3cret")
	fetch := "curl -sf --noproxy '' " + web.URL + " || exit 1"
	for name, c := range map[string]struct{ script, want, offer string }{
		"skips":  {"# It needs no $SHOP_TOKEN.\nexit 1", "skipped gate", ""},
		"runs":   {"echo news", "done", ""},
		"writes": {"touch ../outside/a || exit 1", "failed gate", "path:" + a.path("outside")},
		"quiet":  {fetch, "failed gate", "host:127.0.0.1"},
		"secret": {`test -n "$SHOP_TOKEN"`, "failed gate", "env:SHOP_TOKEN"},
	} {
		a.Write("outside/keep", "")
		a.Write(name+"/gate.sh", c.script)
		a.script(name, "done", task.Patch{"onlyIf": "sh gate.sh"})
		assert.Equal(t, name+" offers", offers(a.ends(name, c.want)), c.offer)
	}
	assert.Equal(t, "written or fetched", exists(a.path("outside", "a")) || hits.Load() > 0, false)
	a.script("plain", "done", task.Patch{"onlyIf": `test -n "$SHOP_TOKEN" && ` + fetch})
	a.ends("plain", "done")
}

func TestRealOneFileCanBeGranted(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		r.sh("mkdir ~/.ssh; echo s3cret-key > ~/.ssh/id; echo the-hosts > ~/.ssh/known_hosts; echo the-netrc > ~/.netrc")
		r.Write("job/look.sh", "cat ~/.netrc ~/.ssh/known_hosts ~/.ssh/id; true")
		allow := []string{"path:" + filepath.Join(r.cli.Home, ".netrc"), "path:" + filepath.Join(r.cli.Home, ".ssh", "known_hosts")}
		r.start(task.Patch{"allow": allow}, mock.Shell("sh look.sh"), finish)
		r.ends("job", "done")
		assert.Lacks(t, r.lastRequest(), "s3cret-key")
		assert.Has(t, r.transcript("job", "result"), "the-hosts", "the-netrc")
	})
}

func TestRealReadOnlyInErrandsHome(t *testing.T) {
	with(t, sandboxed, func(t *testing.T, r *realCLI) {
		r.Write(".errand/work/job/look.sh", "cat note ../../token ../other/note; touch made")
		r.Write(".errand/work/job/note", "its-own")
		r.Write(".errand/work/other/note", "another-s")
		r.start(task.Patch{"workdir": nil, "access": "read-only"}, mock.Shell("sh look.sh"), finish)
		r.ends("job", "done")
		assert.Has(t, r.lastRequest(), "its-own")
		assert.Lacks(t, r.lastRequest(), strings.TrimSpace(r.OK("token")), "another-s")
		assert.Equal(t, "written", exists(filepath.Join(r.Home.Work("job"), "made")), false)
	})
}

func TestRealReadOnlyLeavesNothingInARepository(t *testing.T) {
	with(t, sandboxed, func(t *testing.T, r *realCLI) {
		const list = "find . ../linked | sort"
		before := r.sh(initGit + "git worktree add -q ../linked; " + list)
		for _, name := range []string{"job", "linked"} {
			r.start(task.Patch{"name": name, "workdir": r.path(name), "access": "read-only"}, mock.Shell("git log"), finish)
			r.ends(name, "done")
			assert.Equal(t, "the files after a run in "+name, r.sh(list), before)
		}
	})
}

func TestRealCodexKeepsTheUsersOwnFilters(t *testing.T) {
	with(t, []string{"codex"}, func(t *testing.T, r *realCLI) {
		r.login("SHOP_TOKEN=s3cret", "SHOP_PLAN=s3cret", "SHOP_NAME=corner")
		r.sh("cp ~/.codex/config.toml ~/plain.toml")
		for name, setting := range map[string]string{"list": `exclude = ["*_PLAN"]`, "table": `filters = {"*_PLAN" = "exclude"}`} {
			r.sh(`{ cat ~/plain.toml; echo '[shell_environment_policy]'; echo '` + setting + `'; } > ~/.codex/config.toml`)
			r.start(task.Patch{"name": name}, mock.Shell("env | grep SHOP_"), finish)
			r.ends(name, "done")
			assert.Equal(t, name, strings.TrimSpace(r.transcript(name, "result")), "SHOP_NAME=corner")
		}
	})
}
