// Package manual_test holds the README and the manual to what the program does.
package manual_test

import (
	"cmp"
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

const readmePage, guidePage, recipesPage = "README.md", "assets/docs/getting-started.md", "assets/docs/recipes.md"

func eachPage(t *testing.T, check func(t *testing.T, path, text string)) {
	pages, _ := filepath.Glob(filepath.Join(rig.Root(), "assets/docs/*.md"))
	if len(pages) == 0 {
		t.Fatal("there is no manual")
	}
	for _, page := range append(pages, filepath.Join(rig.Root(), readmePage)) {
		path, _ := filepath.Rel(rig.Root(), page)
		t.Run(filepath.Base(page), func(t *testing.T) { check(t, path, rig.Page(t, path)) })
	}
}

// A page's sh blocks run in order as one script, and its markdown blocks are task files.
func TestExamples(t *testing.T) {
	eachPage(t, func(t *testing.T, path, text string) {
		for _, file := range rig.Fenced(text, "markdown") {
			var spec task.Spec
			patch, err := taskfile.Parse([]byte(file))
			if err == nil {
				err = spec.Apply(patch)
			}
			if err != nil || spec.Validate() != nil {
				t.Errorf("%v, %v in:\n%s", err, spec.Validate(), file)
			}
		}
		script := strings.Join(rig.Fenced(text, "sh"), "")
		if script == "" || path == readmePage || path == guidePage || path == recipesPage { // those have tests of their own
			return
		}
		t.Parallel()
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
	readme := rig.Page(t, readmePage)
	eachPage(t, func(t *testing.T, path, text string) {
		for _, link := range regexp.MustCompile(`\]\(([^:)#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(text, -1) {
			target := rig.Page(t, filepath.Join(filepath.Dir(path), cmp.Or(link[1], filepath.Base(path))))
			if link[2] != "" && !slices.Contains(anchors(target), link[2]) {
				t.Errorf("a link leads to no heading: %s", link[0])
			}
		}
		if path != readmePage && !strings.Contains(readme, "("+path+")") {
			t.Error("the README does not list this page")
		}
	})
}

func TestEveryFieldAndSettingIsDescribed(t *testing.T) {
	fields, all := rig.Page(t, "assets/docs/task-fields.md"), rig.Page(t, "assets/docs/settings.md")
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
