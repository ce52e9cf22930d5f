package warn

import (
	"slices"
	"strings"

	"errand/core/message"
)

// runnerFile is there for a test runner alone, so any change to it counts.
var runnerFile = named(`\.?pytest\.(ini|toml)`, `conftest\.py`, `tox\.(ini|toml)`, `noxfile\.py`, `\.coveragerc`, `(site|user)customize\.py`,
	`(jest|vitest|playwright|cypress|karma|wdio|ava|web-test-runner)([.-][\w-]+)*[.-](config|conf|setup|workspace)(\.[\w-]+)+`, `setupTests\.\w+`, `\.(mocharc|nycrc|c8rc|taprc)(\.\w+)?`, `mocha\.opts`, `jasmine\.json`,
	`phpunit(\.dist)?\.xml(\.dist)?`, `\.rspec`, `(spec|rails|test)_helper\.(rb|exs)`, `nextest\.toml`, `dart_test\.yaml`, `\.busted`, `Pest\.php`, `testng\.xml`, `junit-platform\.properties`, `[^/]*\.(runsettings|xctestplan)`,
	`run[_-]?tests?(\.(sh|bash|py|[cm]?js|ts|rb|bat|cmd|ps1))?`)

var runnerScript = anyOf(`^((scripts?|bin|build|tools|hack)/)?tests?\.(sh|bash|bat|cmd|ps1)$`, `^(scripts?|bin|build|tools|hack)/test$`)

// toolFiles decide what a tool does, and so count if the check runs that tool.
var toolFiles = map[string]pattern{
	"make":          named(`(GNU)?makefile`, `[^/]*\.mk`),
	"just":          named(`\.?justfile`),
	"task":          named(`Taskfile(\.dist)?\.ya?ml`),
	"rake":          named(`Rakefile`),
	"gradlew":       named(`gradlew(\.bat)?`),
	"mvnw":          named(`mvnw(\.cmd)?`),
	"cargo":         named(`\.cargo/config(\.toml)?`, `\.?clippy\.toml`),
	"bazel":         named(`\.bazel(rc|ignore)`),
	"invoke":        named(`tasks\.py`),
	"mage":          named(`magefile\.go`, `magefiles/.*`),
	"mise":          named(`\.?mise\.toml`, `\.?mise[/-]tasks/.*`),
	"nx":            named(`(nx|project)\.json`),
	"prettier":      named(`\.prettier(rc(\.\w+)?|ignore)`, `prettier\.config\.\w+`),
	"phpstan":       named(`phpstan[\w.-]*\.neon(\.dist)?`),
	"turbo":         named(`turbo\.json`),
	"tsc":           named(`tsconfig[\w.-]*\.json`),
	"eslint":        named(`\.eslint(rc(\.\w+)?|ignore)`, `eslint\.config\.\w+`),
	"biome":         named(`biome\.jsonc?`),
	"golangci-lint": named(`\.golangci\.\w+`),
	"deno":          named(`deno\.jsonc`),
	"ruff":          named(`\.?ruff\.toml`),
	"mypy":          named(`\.?mypy\.ini`),
	"pyright":       named(`pyrightconfig\.json`),
	"flake8":        named(`\.flake8`),
	"pylint":        named(`\.?pylintrc`),
	"rubocop":       named(`\.rubocop[\w-]*\.yml`),
}

// sharedFiles also list dependencies and sources, so only their lines about tests count.
var sharedFiles = []struct{ file, removed, added pattern }{
	{named(`pom\.xml`, `maven\.config`, `gradle\.properties`), anyOf(`<(include|testSourceDirectory)>`), anyOf(`(?i)skipTests|test\.skip|testFailureIgnore|<skip>true|<(exclude|excludedGroups|testSourceDirectory)>`)},
	{named(`[^/]*\.gradle(\.kts)?`), anyOf(`useJUnit|useTestNG`), anyOf(`ignoreFailures|enabled\s*=\s*false|onlyIf|exclude(Tags|TestsMatching|Categories)|includeTestsMatching|exclude\b.*(Test|\*\*)`)},
	{named(`Cargo\.toml`), anyOf(`^\[\[test\]\]`), anyOf(`^(test|doctest|autotests)\s*=\s*false`, `^(default-members|exclude)\b`)},
	{named(`BUILD(\.bazel)?`), anyOf(`^\w+_test\(`), anyOf(`"manual"`)},
	{named(`[^/]*\.sbt`), anyOf(`\btestFrameworks\b`), anyOf(`\btestOptions\b`, `\b[tT]est\b.*:=`)},
	{named(`mix\.exs`), anyOf(`\btest(_paths|_pattern)?:`), anyOf(`\btest(_paths|_pattern)?:`)},
	{named(`Package\.swift`), anyOf(`\.testTarget\(`), anyOf(`\bexclude:.*Test`)},
	{named(`CMakeLists\.txt`, `meson\.build`), anyOf(`(?i)^(add_test|enable_testing|gtest_discover_tests|test)\s*\(`), anyOf(`\b(DISABLED|WILL_FAIL|should_fail)\b`)},
	{named(`[^/]*\.[cf]sproj`), anyOf(`<IsTestProject>true`), anyOf(`<IsTestProject>false|<Compile Remove=.*Test|TestCaseFilter`)},
	{named(`\.npmrc`, `\.yarnrc(\.yml)?`), anyOf(`script-shell`), anyOf(`script-shell|node-options`)},
}

var (
	testTarget   = anyOf(`(?i)^(pre|post)?(tests?|check|verify|e2e|spec|ci)($|[:_.-])`)
	scriptsFile  = named(`package\.json`, `composer\.json`, `deno\.json`)
	rulesFile    = named(`(GNU)?makefile`, `\.?justfile`)
	sectionsFile = named(`pyproject\.toml`, `setup\.cfg`, `bunfig\.toml`, `Pipfile`)
	viteFile     = named(`vite\.config\.\w+`)
	viteTests    = anyOf(`(?ms)^[ \t]*test\s*:\s*\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}`)
	taskSection  = anyOf(`^\[(tool\.(poe|taskipy|(hatch|pdm|rye|pixi)\b.*\b(scripts|tasks|hatch-test))|scripts\])`)
	sectionStart = anyOf(`^\[+(?:tool[.:])?([\w-]+)`)
)

func (found findings) check(files []File, r reach) {
	for _, f := range files {
		if p := f.either(func(p string) bool { return has(r.named, p) }); p != "" {
			found.add("check", p, message.New("warn.named", p))
		} else if p := f.either(func(p string) bool { return has(r.run, p) }); p != "" {
			found.add("check", p, message.New("warn.run-by-check", p))
		} else if name := changedScript(f, r); name != "" {
			found.add("check", f.path(), message.New("warn.script", f.path(), name))
		} else if p := f.either(r.configures); p != "" {
			found.add("check", p, message.New("warn.runner", p))
		} else if changesTestSettings(f, r) {
			found.add("check", f.path(), message.New("warn.runner", f.path()))
		}
	}
}

func (r reach) configures(file string) bool {
	for tool, files := range toolFiles {
		if r.words[tool] && files.in(file) {
			return true
		}
	}
	return runnerFile.in(file) || runnerScript.in(file)
}

// changedScript names a script or target that the check runs, or an existing one that runs tests.
func changedScript(f File, r reach) string {
	var changed []string
	existed := map[string]bool{}
	switch {
	case f.either(scriptsFile.in) != "":
		old := readManifest(f.Old.Text)
		for _, name := range old.changedScripts(readManifest(f.New.Text)) {
			changed = append(changed, name)
			existed[name] = old.scripts()[name] != "" || old.scripts()[strings.TrimPrefix(strings.TrimPrefix(name, "pre"), "post")] != ""
		}
	case f.either(rulesFile.in) != "":
		now := makeRules(f.New.Text)
		for target, lines := range makeRules(f.Old.Text) {
			if existed[target] = true; !slices.Equal(lines, now[target]) {
				changed = append(changed, target)
			}
		}
	}
	slices.Sort(changed)
	for _, name := range changed {
		// A new package's scripts replace none, unless the check was waiting for that very file.
		if r.words[name] && (f.Old.Path != "" || r.seen[f.New.Path+"\x00"+name]) || existed[name] && testTarget.in(name) {
			return name
		}
	}
	return ""
}

func changesTestSettings(f File, r reach) bool {
	switch file := f.path(); {
	case scriptsFile.in(file):
		return f.Old.Path != "" && readManifest(f.Old.Text).differs(readManifest(f.New.Text), "jest", "mocha", "ava", "vitest", "c8", "nyc", "tap", "test")
	case sectionsFile.in(file):
		return !slices.Equal(r.testSections(f.Old.Text), r.testSections(f.New.Text))
	case viteFile.in(file):
		return viteTests().FindString(f.Old.Text) != viteTests().FindString(f.New.Text)
	}
	for _, shared := range sharedFiles {
		if shared.file.in(f.path()) {
			removed, added := f.changedLines()
			return slices.ContainsFunc(added, shared.added.in) || count(removed, shared.removed.in) > count(added, shared.removed.in)
		}
	}
	return false
}

// testSections gives the lines of a TOML or INI file that set up a test runner, or a linter that the check runs.
func (r reach) testSections(text string) (lines []string) {
	counts := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if m := sectionStart().FindStringSubmatch(line); m != nil {
			counts = slices.Contains([]string{"pytest", "tox", "testenv", "coverage", "nosetests", "test"}, m[1]) ||
				r.words[m[1]] && toolFiles[m[1]] != nil || taskSection.in(line) && (r.words[m[1]] || r.words["pipenv"] || r.words["task"])
		}
		if counts && line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

func count[T any](items []T, test func(T) bool) (n int) {
	for _, item := range items {
		if test(item) {
			n++
		}
	}
	return n
}
