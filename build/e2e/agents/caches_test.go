//go:build linux

package agents

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"errand/build/e2e/assert"
	mock "errand/build/e2e/mockmodel"
	"errand/build/e2e/rig"
	"errand/core/host"
	"errand/core/task"
)

// eachKeeping runs a test with the user's caches under layers, and seeded, as a command: grant has them.
func eachKeeping(t *testing.T, test func(t *testing.T, r *realCLI, fields task.Patch)) {
	t.Parallel()
	for name, allow := range map[string][]string{"layered": nil, "seeded": {"command:true"}} {
		t.Run(name, func(t *testing.T) {
			names := sandboxed
			if !*toolchains { // each CLI, and each way, once
				names = sandboxed[len(allow):][:1]
			}
			with(t, names, func(t *testing.T, r *realCLI) { test(t, r, task.Patch{"allow": allow, "maxUnblocks": 0}) })
		})
	}
}

// fingerprint stands for all that lies in some folders of the user's home.
func (r *realCLI) fingerprint(folders string) string {
	return r.sh("cd; find " + folders + " -printf '%p %s %T@\\n' | sort | cksum")
}

// passes has the agent run a line and the check run another, with no denial and no trace in the user's folders.
func (r *realCLI) passes(fields task.Patch, folders, line, check string) {
	r.T.Helper()
	before := r.fingerprint(folders)
	fields["check"] = "test -e passed && " + check
	r.Write("job/work.sh", "set -e\n"+line+"\ntouch passed")
	r.start(fields, mock.Shell("sh work.sh"), finish)
	if run := r.Wait("job"); run.Reason != task.ReasonVerified || len(run.Denials) > 0 {
		r.T.Fatalf("%s %+v\n%s\n%.3000s", run.Message, run.Denials, r.transcript("job", "result"), run.Output)
	}
	assert.Equal(r.T, "the user's caches", r.fingerprint(folders), before)
}

// registry serves the packages one and two until it is closed, and makes itself the user's.
func (r *realCLI) registry() *httptest.Server {
	server := httptest.NewServer(http.FileServer(http.Dir(r.path("registry"))))
	r.T.Cleanup(server.Close)
	for _, name := range []string{"one", "two"} {
		r.Write("source/package/package.json", fmt.Sprintf(`{"name":%q,"version":"1.0.0"}`, name))
		r.Write("source/package/index.js", "")
		sum := r.sh("mkdir -p ../registry; tar -C ../source -czf ../registry/" + name + ".tgz package; sha1sum ../registry/" + name + ".tgz")[:40]
		r.Write("registry/"+name, fmt.Sprintf(`{"name":%q,"dist-tags":{"latest":"1.0.0"},"time":{"1.0.0":"2020-01-01T00:00:00Z"},"modified":"2020-01-01T00:00:00Z",
			"versions":{"1.0.0":{"name":%[1]q,"version":"1.0.0","dist":{"tarball":"%s/%[1]s.tgz","shasum":%[3]q}}}}`, name, server.URL, sum))
	}
	r.sh(fmt.Sprintf(`printf 'registry=%s\naudit=false\nupdate-notifier=false\n%s/:_authToken=s3cret\n' > ~/.npmrc; echo '{"name":"shop","version":"1.0.0"}' > package.json`, server.URL, strings.TrimPrefix(server.URL, "http:")))
	return server
}

// onPath adds programs to the user's PATH, without the folders that they lie in.
func (r *realCLI) onPath(programs ...string) {
	r.T.Helper()
	for _, program := range programs {
		path, err := exec.LookPath(program)
		if err != nil {
			r.T.Fatal(err)
		}
		r.sh("mkdir -p ../bin; ln -s " + path + " ../bin")
	}
	r.cli.Env = host.Setenv(r.cli.Env, "PATH="+r.path("bin")+":/usr/bin:/bin")
}

func TestRealNpmInstallsOffline(t *testing.T) {
	eachKeeping(t, func(_ *testing.T, r *realCLI, fields task.Patch) {
		r.onPath("node", "npm")
		server := r.registry()
		r.sh("npm install one; rm -r node_modules")
		server.Close()
		r.passes(fields, ".npm", "npm ci --offline; npm pack", `node -e 'require("one")'`)
	})
}

func TestRealPnpmAddsOffline(t *testing.T) {
	eachKeeping(t, func(_ *testing.T, r *realCLI, fields task.Patch) {
		r.onPath("node", mock.Tool(r.T, "pnpm"))
		server := r.registry()
		r.sh("pnpm add one two; pnpm remove two")
		server.Close()
		r.passes(fields, ".local/share/pnpm .cache/pnpm", "pnpm add --offline two", `node -e 'require("one"); require("two")'`)
		r.sh("pnpm remove two") // the project still goes with the user's store
	})
}

func TestRealYarnInstallsOffline(t *testing.T) {
	eachKeeping(t, func(_ *testing.T, r *realCLI, fields task.Patch) {
		r.onPath("node", mock.Tool(r.T, "yarn"))
		server := r.registry()
		r.sh("yarn config set disable-self-update-check true; yarn --registry " + server.URL + " --cache-folder ~/.cache/yarn add one; rm -r node_modules")
		server.Close()
		r.passes(fields, ".cache/yarn", "yarn --offline", `yarn node -e 'require("one")'`)
	})
}

func TestRealPoetryFindsItsEnvironment(t *testing.T) {
	eachKeeping(t, func(t *testing.T, r *realCLI, fields task.Patch) {
		r.Write("job/pyproject.toml", "[tool.poetry]\nname='shop'\nversion='1'\ndescription=''\nauthors=[]\n")
		site := strings.TrimSpace(r.sh(`poetry config virtualenvs.options.no-setuptools true; poetry config virtualenvs.options.no-pip true
			poetry run python -c 'import site; print(site.getsitepackages()[0])' 2>/dev/null | tail -1`))
		r.sh("touch " + site + "/theirs.py")
		if fields["allow"].([]string) != nil {
			r.passes(fields, ".cache/pypoetry", "poetry run python -B -c 'import theirs'", "true")
			return
		}
		r.passes(fields, ".cache/pypoetry", "touch "+site+"/added.py", "poetry run python -c 'import theirs, added'")
		r.rerun("job", "failed check")
		assert.Has(t, r.Wait("job").Output, "No module named 'added'")
	})
}

func TestRealCachesAreKeptBetweenRuns(t *testing.T) {
	eachKeeping(t, func(_ *testing.T, r *realCLI, fields task.Patch) {
		r.sh("mkdir -p ~/.cache/ms-playwright/browser-1 ~/.cache/huggingface; echo s3cret > ~/.cache/huggingface/token; touch package.json ~/.cache/ms-playwright/browser-1/run")
		r.passes(fields, ".cache/ms-playwright", `cd "$XDG_CACHE_HOME"; test -e ms-playwright/browser-1/run; mkdir ms-playwright/browser-2; test -z "$(cat huggingface/token 2>/dev/null)"; cd -`,
			`test -d "$XDG_CACHE_HOME/ms-playwright/browser-2" && ! grep s3cret "$XDG_CACHE_HOME/huggingface/token"`)
		r.rerun("job", "done verified")
	})
}

func TestRealPytestAndCommitsLeaveNoStrays(t *testing.T) {
	with(t, sandboxed, func(t *testing.T, r *realCLI) {
		r.Write("job/a b/sub/test_a.py", "def test_a(): pass\n")
		r.sh("echo '__pycache__' > .gitignore;" + initGit + "git config --global commit.gpgsign true")
		listing := func() string {
			return r.sh("find . -name objects -prune -o -name '*_cache*' -prune -o -name __pycache__ -prune -o -print | sort")
		}
		before := listing()
		r.start(task.Patch{"workdir": r.path("job", "a b", "sub")}, mock.Shell("pytest && echo >> test_a.py && git add -A && git commit -qm Second && echo committed && git clean -fd && echo cleaned"),
			mock.Shell("echo > ../../README; mkdir -p __pycache__; touch __pycache__/started; sleep 600"))
		rig.Until(t, "the tool", func() bool { return exists(r.path("job", "a b", "sub", "__pycache__", "started")) })
		r.OK("stop", "job")
		r.ends("job", "stopped user")
		assert.Has(t, r.transcript("job", "result"), "1 passed", "committed")
		if r.name == "claude" { // whose stand-ins Errand makes
			assert.Has(t, r.transcript("job", "result"), "cleaned")
		}
		assert.Equal(t, "the checkout", listing(), before)
		assert.Equal(t, "the commit", r.sh("git show --name-only --format=%s; git status --short"), "Second\n\na b/sub/test_a.py\n")
	})
}
