package sandbox

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"errand/core/host"
	"errand/core/lazy"
)

// Programs, by what they make of the folder that they start in.
const (
	// runners read their orders from it.
	runners = `make gmake just task rake ninja cmake ctest meson bazel bazelisk npm npx pnpm pnpx yarn bun bunx deno corepack turbo nx tsx ts-node jest vitest mocha eslint prettier
		cargo go golangci-lint pytest py.test tox nox poetry uv pdm hatch pipenv mypy pylint flake8 pre-commit lefthook mvn gradle ant sbt lein bundle rails rspec rubocop composer
		phpunit dotnet mix swift xcodebuild zig dart flutter stack cabal nix nix-shell mise direnv terraform ansible-playbook vagrant docker-compose`
	// interpreters run the file that they are given, and without one, what they find or are fed.
	interpreters = `sh bash dash zsh ksh fish source . python node ruby perl php lua Rscript julia java pwsh powershell`
	// wrappers run a program that is among their arguments.
	wrappers = `env command exec builtin time timeout nice ionice nohup setsid stdbuf flock xargs find sudo doas watch chronic caffeinate`
	// queries only read a runner's files.
	queries = `npm:outdated npm:view npm:info npm:ls go:list go:version`
	// shallowGit are the git commands that guardGit keeps out of a nested repository. Others, such as
	// add, look into one whatever they are told, and so run the filters that its config names.
	shallowGit = `status diff log show shortlog blame rev-parse rev-list symbolic-ref show-ref for-each-ref merge-base name-rev
		branch tag remote config var version ls-files ls-tree ls-remote cat-file check-ignore push`
)

func among(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

// OwnCode tells whether a shell line runs code that lies in one of the folders, and gives those of
// its scripts that it names. What cannot be told counts as such.
func (s *Sandbox) OwnCode(line string, folders []string) (runs bool, scripts []string) {
	c := &codeSearch{Sandbox: s, folders: folders, here: s.Folder}
	c.line(line)
	return c.found && len(folders) > 0, c.scripts
}

// RunsCodeOf is OwnCode for one folder, before there is a sandbox.
func RunsCodeOf(line, folder string, env []string) bool {
	runs, _ := (&Sandbox{Policy: Policy{Folder: folder}, user: user{env: env}}).OwnCode(line, []string{folder})
	return runs
}

type codeSearch struct {
	*Sandbox
	folders []string
	here    string // where the line has changed to
	found   bool
	scripts []string
	// followed, if set, has the user's own scripts read too, and holds those that have been.
	followed map[string]bool
}

func (c *codeSearch) line(text string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		c.found = true
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			var words []string
			for _, arg := range call.Args {
				words = append(words, c.word(arg))
			}
			c.command(words)
		}
		return true
	})
}

// word gives an argument's value, or nothing if that is only known when the line runs.
func (c *codeSearch) word(arg *syntax.Word) string {
	text, err := expand.Literal(&expand.Config{Env: expand.ListEnviron(host.Setenv(c.user.env, "PWD="+c.here)...), NoUnset: true}, arg)
	if err != nil {
		return ""
	}
	return text
}

// programName has no folder and no version.
func programName(program string) string {
	name := strings.TrimSuffix(filepath.Base(program), ".exe")
	return cmp.Or(strings.TrimRight(name, "0123456789."), name)
}

func (c *codeSearch) command(words []string) {
	program, args := words[0], words[1:]
	name := programName(program)
	first := append(slices.Clip(args), "")[0]
	if path, err := host.LookPath(program, c.View.Real(c.here), c.user.env); err == nil && filepath.Base(program) == program {
		program = path
	}
	switch {
	case program == "":
		c.found = true
	case filepath.Base(program) != program && c.script(program):
	case name == "cd":
		if first != "" && (!c.inside(c.here) || c.inside(c.absolute(first))) { // the line may come back
			c.here = c.absolute(first)
		}
	case name == "eval":
		c.found = c.found || slices.Contains(args, "")
		c.line(strings.Join(args, " "))
	case among(runners, name) && !among(queries, name+":"+first), name == "docker" && among("compose build", first):
		c.found = c.found || c.inside(c.here) || slices.ContainsFunc(args, func(arg string) bool { return c.inside(c.absolute(arg)) })
	case name == "git" && c.followed != nil:
		c.git(args)
	case among(interpreters, name):
		c.interpreter(name, args)
	case among("awk gawk sed", name) && slices.Contains(args, "-f"):
		c.interpreter(name, args[slices.Index(args, "-f")+1:])
	case among(wrappers, name):
		for i, arg := range args {
			if name == "find" && (i == 0 || !strings.HasPrefix(args[i-1], "-exec")) || strings.HasPrefix(arg, "-") || strings.Contains(arg, "=") {
				continue
			}
			c.command(args[i:])
			if _, err := host.LookPath(arg, "", c.user.env); err == nil {
				break // the rest are its arguments
			}
		}
	case filepath.IsAbs(program):
		c.follow(program, "")
	}
}

func (c *codeSearch) git(args []string) {
	inside := c.inside(c.here)
	for len(args) > 1 && strings.HasPrefix(args[0], "-") {
		if args[0] == "-C" {
			inside = args[1] == "" || c.inside(c.absolute(args[1]))
		}
		if among("-C -c", args[0]) {
			args = args[1:]
		}
		args = args[1:]
	}
	c.found = c.found || inside && len(args) > 0 && !among(shallowGit, strings.TrimPrefix(args[0], "--"))
}

func (c *codeSearch) interpreter(name string, args []string) {
	for i, arg := range args {
		switch isFlag := strings.HasPrefix(arg, "-"); {
		case isFlag && strings.HasSuffix(name, "sh") && strings.HasSuffix(arg, "c") && i+1 < len(args) && args[i+1] != "":
			c.line(args[i+1])
			return
		case arg == "", among("-c -m -e -E -p -r -I --eval --require --import", arg) && !strings.HasSuffix(name, "sh"): // it loads modules from where it starts
			c.found = c.found || c.inside(c.here)
			return
		case !isFlag:
			if !c.script(arg) {
				c.follow(c.absolute(arg), name)
			}
			return
		}
	}
	c.found = c.found || c.inside(c.here)
}

var (
	shellScript = lazy.Regexp(`^#!.*\b(?:ba|da|z|k)?sh\b`)
	// startsRunner is the look of a command line in a script of another language.
	startsRunner = lazy.Regexp(`(?:run|call|output|Popen|system|exec|execFile|spawn)(?:Sync)?\(\s*\[?\s*f?["'` + "`" + `]([\w./-]+)["',\s\[]*([\w-]*)|sys\.(executable)`)
)

// follow reads a script of the user's own for what it starts.
func (c *codeSearch) follow(path, interpreter string) {
	if c.followed == nil || c.followed[path] {
		return
	}
	c.followed[path] = true
	switch text := readSmall(path); {
	case strings.HasSuffix(interpreter, "sh") || among("source .", interpreter) || interpreter == "" && shellScript().MatchString(text):
		c.line(text)
	case interpreter != "" || strings.HasPrefix(text, "#!"):
		for _, m := range startsRunner().FindAllStringSubmatch(text, -1) {
			c.found = c.found || c.inside(c.here) && (m[3] != "" || isLauncher(m[1]) || m[1] == "git" && !among(shallowGit, m[2]) || relativePath().MatchString(m[1]))
		}
	}
}

// script notes a file that is run, if it lies in the folders.
func (c *codeSearch) script(path string) bool {
	if path = c.absolute(path); !c.inside(path) {
		return false
	}
	c.found, c.scripts = true, append(c.scripts, readSmall(c.View.Real(path)))
	return true
}

func (c *codeSearch) absolute(path string) string { return Policy{Folder: c.here}.absolute(path) }

// inside counts a link in the folders, which could be changed, and a link into them.
func (c *codeSearch) inside(path string) bool {
	return Inside(path, c.folders...) || Inside(c.View.Resolve(path), c.folders...) || Inside(path, c.View.Real(c.Root)) && Inside(c.Root, c.folders...)
}
