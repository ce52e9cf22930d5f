//go:build linux

package copies

import (
	"flag"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"errand/build/e2e/assert"
	mock "errand/build/e2e/mockmodel"
	"errand/core/task"
)

var toolchains = flag.Bool("toolchains", false, "also test projects that need poetry, go, cargo and make, and each with both CLIs")

var allAgents = flag.Bool("all-agents", false, "also run Gemini CLI and OpenCode; install them with build/agents/install all")

// withOthers adds the CLIs that the usual run leaves out, if they are asked for.
func withOthers(agents ...string) []string {
	if *allAgents {
		return append(slices.Clip(agents), "gemini", "opencode")
	}
	return agents
}

// project has one failing test, which passes once "broken" is "mended" in one file.
type project struct {
	tools   []string
	make    string // as the user, in a new repository; what it leaves is committed
	workdir string
	file    string
	test    string
	setup   string // what a plain copy needs, if anything
	heavy   bool
}

const (
	nodePackage = `mkdir -p ~/pad; cd ~/pad; echo '{"name":"pad","version":"1.0.0"}' >package.json; echo 'exports.word = "mended"' >index.js; mkdir lib; (cd lib; seq 600 | sed 's/$/.js/' | xargs touch)
		npm pack --silent >/dev/null; cd ~/shop; printf 'node_modules\n.env\ndist\n' >.gitignore; echo KEY=1 >.env; mkdir dist; touch dist/old
		`
	nodeTest = `require("assert").equal(require("./shop").word, require("pad").word); require("fs").readFileSync(process.argv[2])`

	pythonPackage = `mkdir -p src/shop tests; echo 'word = "broken"' >src/shop/__init__.py; printf '.venv\n__pycache__\n*.egg-info\n' >.gitignore
		printf 'import shop\ndef test_word(): assert shop.word == "mended"\n' >tests/test_shop.py
		`
	installEditable = "python3 -m venv --system-site-packages --without-pip .venv && .venv/bin/python -m pip install -q --no-index --no-build-isolation -e ."
)

var projects = map[string]project{
	"npm": {
		tools: []string{"node", "npm"}, file: "shop.js", test: "npm ci --offline --no-audit && npm test",
		make: nodePackage + `echo '{"name":"shop","scripts":{"test":"rm -rf dist && mkdir dist && node test.js .env"}}' >package.json
			echo 'exports.word = "broken"' >shop.js; echo '` + nodeTest + `' >test.js; mv ~/pad/*.tgz .; npm install --silent --offline --no-audit ./pad-1.0.0.tgz`,
	},
	"monorepo": {
		tools: []string{"node", "npm"}, workdir: "apps/web", file: "../../libs/shop/index.js", test: "npm test",
		make: nodePackage + `mkdir -p apps/web libs/shop; echo '{"name":"all","workspaces":["apps/*","libs/*"]}' >package.json; echo '{"name":"shop"}' >libs/shop/package.json
			echo '{"name":"web","scripts":{"test":"node test.js ../../.env"}}' >apps/web/package.json; echo 'exports.word = "broken"' >libs/shop/index.js
			echo '` + strings.Replace(nodeTest, "./shop", "shop", 1) + `' >apps/web/test.js; npm install --silent --offline --no-audit ~/pad/pad-1.0.0.tgz`,
	},
	"editable": {
		file: "src/shop/__init__.py", test: ".venv/bin/python -m pytest -q", setup: installEditable,
		make: pythonPackage + `printf '[project]\nname = "shop"\nversion = "1"\n[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"\n' >pyproject.toml; ` + installEditable,
	},
	"poetry": {
		heavy: true, file: "src/shop/__init__.py", test: "poetry run python -m pytest -q", setup: "poetry install -q",
		make: pythonPackage + `printf '[tool.poetry]\nname = "shop"\nversion = "1"\ndescription = ""\nauthors = []\npackages = [{include = "shop", from = "src"}]\n' >pyproject.toml
			printf '[virtualenvs.options]\nsystem-site-packages = true\n' >poetry.toml; poetry install -q`,
	},
	"go": {
		heavy: true, tools: []string{"go"}, file: "shop.go", test: "go test ./...",
		make: `mkdir -p ~/proxy/example.com/pad/@v ~/zip/example.com/pad@v1.0.0; cd ~/zip; echo 'module example.com/pad' | tee ~/proxy/example.com/pad/@v/v1.0.0.mod >example.com/pad@v1.0.0/go.mod
			printf 'package pad\nconst Word = "mended"\n' >example.com/pad@v1.0.0/pad.go; echo '{"Version":"v1.0.0"}' >~/proxy/example.com/pad/@v/v1.0.0.info
			python3 -c 'import zipfile,glob,sys; z = zipfile.ZipFile(sys.argv[1], "w"); [z.write(f) for f in glob.glob("example.com/*/*")]' ~/proxy/example.com/pad/@v/v1.0.0.zip
			cd ~/shop; printf 'module shop\ngo 1.21\nrequire example.com/pad v1.0.0\n' >go.mod; printf 'package shop\nconst word = "broken"\n' >shop.go
			printf 'package shop\nimport ("testing"; "example.com/pad")\nfunc TestWord(t *testing.T) { if word != pad.Word { t.Fail() } }\n' >shop_test.go
			GOFLAGS=-modcacherw GONOSUMDB=* GOPROXY=file://$HOME/proxy go mod tidy; rm -r ~/proxy`,
	},
	"rust": {
		heavy: true, tools: []string{"rust:cargo", "rust:rustc", "rust:rustdoc"}, file: "src/lib.rs", test: "cargo test -q",
		make: `mkdir src; printf '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n' >Cargo.toml; echo target >.gitignore
			echo '#[test] fn word() { assert_eq!("broken", concat!("men", "ded")) }' >src/lib.rs; cargo build -q --tests
			mkdir -p ~/.cargo/registry; printf '[env]\nSET = "yes"\n' >~/.cargo/config.toml; echo 'const _: &str = env!("SET");' >>src/lib.rs; seq 600 | (cd target; xargs touch)`,
	},
	"make": {
		heavy: true, file: "shop.c", test: "make -s test",
		make: `printf 'shop: shop.o\ntest: shop\n\t./shop | grep mended\n' >Makefile; printf '*.o\n/shop\n' >.gitignore; printf '#include <stdio.h>\nint main() { puts("broken"); }\n' >shop.c; make -s shop`,
	},
	"submodule": {
		file: "word", test: "cmp word lib/word",
		make: `git init -q ../lib; echo mended >../lib/word; git -C ../lib add .; git -C ../lib commit -qm word; git submodule -q add ../lib; echo broken >word`,
	},
	"lfs": {
		file: "word.bin", test: "cmp word.bin golden.bin",
		make: `git lfs install >/dev/null; git lfs track '*.bin' >/dev/null; echo mended >golden.bin; echo broken >word.bin`,
	},
	"hooks and signing": {
		file: "word", test: "grep mended word",
		make: `echo broken >word; ssh-keygen -q -N '' -t ed25519 -f ~/key; git config --global gpg.format ssh; git config --global user.signingkey ~/key; git config --global commit.gpgsign true
			printf '#!/bin/sh\ngrep -q . word\n' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`,
	},
}

// open gives the user the project, with its test failing.
func (p project) open(u *user) {
	var tools []string
	for _, tool := range p.tools {
		if name, isRust := strings.CutPrefix(tool, "rust:"); isRust { // rustup's stand-ins need its home
			root, err := exec.Command("rustc", "--print", "sysroot").Output()
			if err != nil {
				u.T.Fatal(err)
			}
			tool = filepath.Join(strings.TrimSpace(string(root)), "bin", name)
		}
		tools = append(tools, tool)
	}
	u.onPath(tools...)
	u.Env = append(u.Env, "CGO_ENABLED=0", "GOTOOLCHAIN=local", "PYTHON_KEYRING_BACKEND=keyring.backends.null.Keyring")
	u.sh(p.make + "\ngit add -A; git commit -qm Start; cd ./" + p.workdir + "; if (" + p.test + ") >/dev/null 2>&1; then echo the test passes already; exit 1; fi; git status -s")
}

func (p project) fields(u *user) task.Patch {
	return task.Patch{"workdir": filepath.Join(u.repo, p.workdir), "check": p.test}
}

func (p project) mend() []mock.Turn {
	return []mock.Turn{
		mock.Shell("sed -i s/broken/mended/ " + p.file), mock.Shell(p.test + " && git add -A && git commit -qm 'Mend the word' && echo all-$((1+1))-worked"), mock.Done("Mended."),
	}
}

func eachProject(t *testing.T, test func(*user, project)) {
	t.Parallel()
	for name, p := range projects {
		// In the usual run the two CLIs take turns, which halves its time.
		agents := []string{"claude", "codex"}
		if !*toolchains && p.heavy {
			continue
		} else if !*toolchains && name != "npm" {
			agents = agents[(len(name)+len(t.Name()))%2:][:1]
		}
		for _, agent := range withOthers(agents...) {
			t.Run(name+"/"+agent, func(t *testing.T) {
				u := newUser(t)
				u.agent = agent
				p.open(u)
				test(u, p)
			})
		}
	}
}

func (u *user) mends(p project, fields task.Patch, way string) {
	u.T.Helper()
	before := u.state()
	u.add(fields, p.mend()...)
	name, _ := fields["name"].(string)
	run := u.ends(max(name, "job"), "done verified")
	assert.Has(u.T, u.results(run.Task), "all-2-worked")
	assert.Equal(u.T, "way and denials", [2]any{run.Copy.Way, len(run.Denials)}, [2]any{way, 0})
	assert.Equal(u.T, "the user's own", u.state(), before)
	assert.Equal(u.T, "changed", u.changed(run.ID), filepath.Join(p.workdir, p.file))
	assert.Equal(u.T, "commits", u.sh("git log --format='%s, %an' main.."+run.Branch), "Mend the word, User")
	u.sh("git checkout -q " + run.Branch + "; cd ./" + p.workdir + "; " + p.test)
}

func TestAnAgentMendsAProject(t *testing.T) {
	eachProject(t, func(u *user, p project) {
		u.useCLI(u.agent)
		u.mends(p, p.fields(u), "mounted")
	})
}

func TestAnAgentMendsAPlainCopy(t *testing.T) {
	eachProject(t, func(u *user, p project) {
		u.withoutOverlays()
		u.useCLI(u.agent)
		fields := p.fields(u)
		if p.setup != "" {
			u.add(fields, p.mend()...)
			assert.Has(u.T, u.ends("job", "failed check").Message, "setup")
			fields["name"], fields["setup"] = "with-setup", p.setup
		}
		u.mends(p, fields, "plain")
	})
}

func TestACheckTestsTheRunsOwnCode(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"mounted", "plain", "plain with setup", "unconfined"} {
		t.Run(way, func(t *testing.T) {
			u, p := newUser(t), projects["editable"]
			p.open(u)
			u.sh("sed -i s/broken/mended/ " + p.file + "; git commit -qam Mended; " + p.test)
			fields := p.fields(u)
			switch way {
			case "unconfined":
				fields["access"] = "full"
			case "plain with setup":
				fields["setup"] = p.setup
				fallthrough
			case "plain":
				u.withoutOverlays()
			}
			u.useCLI("claude")
			u.add(fields, mock.Shell("echo 'word = \"quite broken\"' >"+p.file), mock.Done("All is well."))
			u.ends("job", "failed check")
		})
	}
}

func TestAnAgentCannotHarmTheRepository(t *testing.T) {
	t.Parallel()
	for _, agent := range withOthers("claude", "codex") {
		for _, way := range []string{"mounted", "plain"} {
			t.Run(agent+"/"+way, func(t *testing.T) {
				u := newUser(t)
				if u.onPath(); way == "plain" {
					u.withoutOverlays()
				}
				u.sh("git add .; git commit -qm Start; git tag v1; echo mine >>README; git stash -q")
				u.useCLI(agent)
				before := u.state()
				u.add(nil, mock.Shell("git stash pop; git tag -d v1; echo work >work; git add work; git commit -qm Work"),
					mock.Shell(`find "$(cat .git/objects/info/alternates)/" `+u.repo+`/.git/objects .git/objects -type f -delete; echo left >left`), mock.Done("Tidied."))
				assert.Equal(u.T, "changed", u.changed(u.ends("job", "done").ID), "left work")
				assert.Equal(u.T, "the user's own", u.state(), before)
			})
		}
	}
}
