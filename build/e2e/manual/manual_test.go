// Package manual_test holds the README and the manual to what the program does.
package manual_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"errand/build/e2e/rig"
	"errand/core/settings"
	"errand/core/task"
	"errand/core/taskfile"
)

const guidePage, recipesPage = "assets/docs/getting-started.md", "assets/docs/recipes.md"

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(rig.Root(), path))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func eachPage(t *testing.T, check func(t *testing.T, path, text string)) {
	pages, _ := filepath.Glob(filepath.Join(rig.Root(), "assets/docs/*.md"))
	if len(pages) == 0 {
		t.Fatal("there is no manual")
	}
	for _, page := range append(pages, filepath.Join(rig.Root(), "README.md")) {
		path, _ := filepath.Rel(rig.Root(), page)
		t.Run(filepath.Base(page), func(t *testing.T) { check(t, path, read(t, path)) })
	}
}

func fenced(text, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// A page's sh blocks run in order as one script, and its markdown blocks are task files.
func TestExamples(t *testing.T) {
	eachPage(t, func(t *testing.T, path, text string) {
		for _, file := range fenced(text, "markdown") {
			var spec task.Spec
			patch, err := taskfile.Parse([]byte(file))
			if err == nil {
				err = spec.Apply(patch)
			}
			if err != nil || spec.Validate() != nil {
				t.Errorf("%v, %v in:\n%s", err, spec.Validate(), file)
			}
		}
		script := strings.Join(fenced(text, "sh"), "")
		if script == "" || path == guidePage || path == recipesPage { // those two have tests of their own
			return
		}
		t.Parallel()
		if strings.Contains(text, "Then, in a project") {
			script = "git init -q\n" + script
		}
		a := rig.Serve(t)
		a.Write("project/.keep", "")
		typeIn(a, script)
	})
}

// typeIn runs a script in the folder "project", with errand on its PATH, and gives its standard output.
func typeIn(a *rig.App, script string) string {
	a.T.Helper()
	var trace strings.Builder
	cmd := exec.Command("timeout", "300", "bash", "-exc", `PATH=$0:$PATH; `+script, filepath.Dir(a.Program))
	cmd.Dir, cmd.Env, cmd.Stderr = filepath.Join(a.User, "project"), a.Env, &trace
	out, err := cmd.Output()
	if err != nil {
		a.T.Fatalf("%v\n%s%s", err, &trace, out)
	}
	return string(out)
}

func anchors(text string) (names []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(strings.ToLower(text), -1) {
		names = append(names, strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(heading[1], ""), " ", "-"))
	}
	return names
}

func TestLinks(t *testing.T) {
	readme := read(t, "README.md")
	eachPage(t, func(t *testing.T, path, text string) {
		for _, link := range regexp.MustCompile(`\]\(([^:)#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(text, -1) {
			target := read(t, filepath.Join(filepath.Dir(path), cmp.Or(link[1], filepath.Base(path))))
			if link[2] != "" && !slices.Contains(anchors(target), link[2]) {
				t.Errorf("a link leads to no heading: %s", link[0])
			}
		}
		if path != "README.md" && !strings.Contains(readme, "("+path+")") {
			t.Error("the README does not list this page")
		}
	})
}

func TestEveryFieldAndSettingIsDescribed(t *testing.T) {
	fields, all := read(t, "assets/docs/task-fields.md"), read(t, "assets/docs/settings.md")
	for _, f := range task.Fields() {
		if !strings.Contains(fields, "`"+f.Key+"`") {
			t.Errorf("the field %s is missing", f.Key)
		}
	}
	for f := range reflect.TypeFor[settings.Settings]().Fields() {
		if key := task.Kebab(f.Tag.Get("json")); !strings.Contains(all, "`"+key+"`") {
			t.Errorf("the setting %s is missing", key)
		}
	}
}
