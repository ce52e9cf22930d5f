package warn

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// reach is what a check depends on, as far as its line and the scripts that it runs tell.
type reach struct {
	named map[string]bool // paths on the check's own line; one that starts with a slash is only known by its end
	run   map[string]bool // scripts that those run in turn
	words map[string]bool // every program and argument met, by its last part: make, eslint, test:unit
	read  func(path string) string
	seen  map[string]bool
}

// mostReads bounds the work that a maze of scripts can cause.
const mostReads = 40

var (
	interpreter = anyOf(`^(\.|source|exec|(ba|z|da|k)?sh|python[\d.]*|node|tsx|ts-node|bun|deno|ruby|perl|php|pwsh)$`)
	shell       = anyOf(`^(ba|z|da|k)?sh$`)
	packager    = anyOf(`^(npm|pnpm|yarn|bun|npm-run-all|run-[sp]|turbo|composer|deno)$`)
	folderFlag  = anyOf(`^(-C|--prefix|--cwd|--dir|--directory)$`)
	shellStart  = anyOf(`^#!.*\b(ba|z|da|k)?sh\b`)
	// A script also runs the program under test. These are the paths that are rather its tools.
	toolPath = anyOf(`(?i)(^|/)(scripts?|tools?|ci|hack|build)/`, `(?i)(test|check|verify|lint)[^/]*$`, `\.(ba)?sh$`)
)

func follow(task Task, read func(string) string) reach {
	r := reach{map[string]bool{}, map[string]bool{}, map[string]bool{}, read, map[string]bool{}}
	r.script(task.Check, path.Clean(task.Folder), true)
	return r
}

// script notes what some shell text refers to. own is true for the check's line itself.
func (r reach) script(text, folder string, own bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil { // cmd.exe, or make's own syntax
		r.command(strings.Fields(strings.ReplaceAll(text, `\`, "/")), folder, own)
		return
	}
	folders := []string{folder} // a cd may have been in a subshell, so each earlier folder stays possible
	syntax.Walk(file, func(node syntax.Node) bool {
		var words []string
		switch node := node.(type) {
		case *syntax.CallExpr:
			for _, word := range node.Args {
				words = append(words, literal(word.Parts))
			}
		case *syntax.Redirect:
			if node.Op == syntax.RdrIn {
				words = []string{"<", literal(node.Word.Parts)}
			}
		}
		if len(words) > 1 && (words[0] == "cd" || words[0] == "pushd") {
			folders = append(folders[max(0, len(folders)-4):], resolve(folders[len(folders)-1], words[1]))
			return true
		}
		for _, folder := range folders {
			r.command(words, folder, own)
		}
		return true
	})
}

// literal is a word's text. What comes before an expansion is unknown, so it becomes a leading slash.
func literal(parts []syntax.WordPart) (text string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text += strings.NewReplacer(`\ `, " ", `\`, "/").Replace(part.Value)
		case *syntax.SglQuoted:
			text += part.Value
		case *syntax.DblQuoted:
			text += literal(part.Parts)
		default:
			text = "/"
		}
	}
	return text
}

func resolve(folder, word string) string {
	if rest, atHome := strings.CutPrefix(word, "~/"); atHome || path.IsAbs(word) {
		return path.Join("/", rest)
	}
	return path.Join(folder, word)
}

func (r reach) command(words []string, folder string, own bool) {
	program := "" // the latest word that runs what follows it
	for i, word := range words {
		before := words[max(0, i-1)]
		if _, value, ok := strings.Cut(word, "="); ok && !strings.Contains(word, " ") {
			before, word = strings.TrimSuffix(word, "="+value), value
		}
		name := path.Base(word)
		r.words[name] = true
		switch {
		case strings.HasPrefix(word, "-"):
		case folderFlag.in(before):
			folder = resolve(folder, word)
		case shell.in(program) && strings.HasPrefix(before, "-") && strings.HasSuffix(before, "c"):
			r.script(word, folder, own)
		case interpreter.in(name) && (i == 0 || word != "."), packager.in(name):
			program = name
		case i == 0 && !strings.Contains(word, "/"): // found on the PATH
		default:
			r.file(word, folder, own, i == 0 || interpreter.in(program) || before == "run" && extension(word) != "")
			switch {
			case packager.in(program):
				r.packageScript(program, word, folder)
			case own && slices.Contains(words[:i], "-m"):
				r.module(word, folder)
			default:
				program = ""
			}
		}
	}
	for tool, names := range map[string][]string{"make": {"GNUmakefile", "makefile", "Makefile"}, "just": {"justfile", "Justfile", ".justfile"}} {
		if slices.Contains(words, tool) {
			for _, name := range names {
				r.recipes(folder, name)
			}
		}
	}
}

func (r reach) file(word, folder string, own, runs bool) {
	if at := strings.LastIndex(word, "/") + 1; strings.Contains(word[at:], ":") { // a_test.py::test_b, a_spec.rb:12
		word = word[:at+strings.Index(word[at:], ":")]
	}
	file := resolve(folder, word)
	switch {
	case own:
		r.named[file] = true
	case runs && toolPath.in(file):
		r.run[file] = true
	default:
		return
	}
	if kind := extension(file); runs && (kind == "" || kind == "sh" || kind == "bash") {
		if text := r.once(strings.TrimPrefix(file, "/"), ""); kind != "" || shellStart.in(text) {
			r.script(text, folder, false)
		}
	}
}

// module notes the files that python -m tests.test_shop.Till may mean.
func (r reach) module(word, folder string) {
	for name := strings.ReplaceAll(word, ".", "/"); name != "." && name != "/"; name = path.Dir(name) {
		r.named[path.Join(folder, name+".py")] = true
		r.named[path.Join(folder, name, "__main__.py")] = true
	}
}

func (r reach) packageScript(program, name, folder string) {
	if name == "run" || name == "run-script" || name == "task" {
		return
	}
	file := "package.json"
	if program == "composer" || program == "deno" {
		file = program + ".json"
	}
	scripts := readManifest(r.once(path.Join(folder, file), name)).scripts()
	for _, name := range []string{"pre" + name, name, "post" + name} {
		r.words[name] = true
		r.script(scripts[name], folder, false)
	}
}

// recipes follows those of the targets that have been named, and of those that they need.
func (r reach) recipes(folder, file string) {
	rules := makeRules(r.once(path.Join(folder, file), ""))
	for more := true; more; {
		more = false
		for target, lines := range rules {
			if r.words[target] {
				delete(rules, target)
				more = true
				for need := range strings.FieldsSeq(lines[0]) {
					r.words[need] = true
				}
				for _, line := range lines[1:] {
					r.script(strings.TrimLeft(line, "@-+"), folder, false)
				}
			}
		}
	}
}

var makeRule = anyOf(`^([\w./-]+)[^:=]*::?(?:$|([^=].*))`)

// makeRules gives, for each target of a Makefile or justfile, what it needs and then its recipe's lines.
func makeRules(text string) map[string][]string {
	rules, target := map[string][]string{}, ""
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \t\r\n")
		if m := makeRule().FindStringSubmatch(line); m != nil {
			target = m[1]
			rules[target] = append(rules[target], strings.SplitN(m[2], ";", 2)...)
		} else if step := strings.TrimSpace(line); step != line && target != "" {
			rules[target] = append(rules[target], step)
		}
	}
	return rules
}

// once reads a file, but only the first time for each purpose: scripts may run one another.
func (r reach) once(file, purpose string) string {
	key := file + "\x00" + purpose
	if r.seen[key] || len(r.seen) >= mostReads {
		return ""
	}
	r.seen[key] = true
	return r.read(file)
}

// has is whether paths holds a file, by its whole path or, where the start is unknown, by its end.
func has(paths map[string]bool, file string) bool {
	for p := range paths {
		if p == file || path.IsAbs(p) && (strings.HasSuffix(p, "/"+file) || strings.HasSuffix(file, p)) {
			return true
		}
	}
	return false
}
