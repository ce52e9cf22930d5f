//go:build linux

// Package board drives the real window as a user would.
package board

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"errand/build/e2e/desk"
	"errand/build/e2e/rig"
	"errand/core/task"
)

// A user sits at an open board, and names what is on it by test id.
type user struct {
	*desk.Page
	t       testing.TB
	app     *desk.App
	desktop *desk.Desk
}

// press clicks with the real pointer. A live update can move the target between aiming and
// pressing; the click that misses is swallowed, and made again.
func (u *user) press(selector string) {
	u.t.Helper()
	u.until("a click on "+selector, func() (landed bool) {
		u.Script(nil, `window.landed = false;
			window.guard = (event) => {
				window.landed ||= !!event.target.closest(arguments[0]);
				if (!window.landed) { event.preventDefault(); event.stopPropagation(); }
			};
			addEventListener("click", guard, true)`, selector)
		u.At(selector).Click()
		u.Script(&landed, `removeEventListener("click", guard, true); return landed`)
		return landed
	})
}

func (u *user) click(ids ...string) {
	u.t.Helper()
	for _, id := range ids {
		u.press(desk.ID(id))
	}
}

// clickIn clicks something inside a row or a pane.
func (u *user) clickIn(outer, id string) {
	u.t.Helper()
	u.press(desk.ID(outer) + " " + desk.ID(id))
}

func (u *user) fill(id, text string) {
	u.t.Helper()
	u.At(desk.ID(id)).Fill(text)
}

func (u *user) choose(id, value string) {
	u.t.Helper()
	u.At(desk.ID(id)).Script(nil, `const [select, value] = arguments;
		if (![...select.options].some((option) => option.value === value)) throw new Error("no such option");
		select.value = value;
		select.dispatchEvent(new Event("change", { bubbles: true }))`, value)
}

// sees waits until an element is there and shows each of the texts.
func (u *user) sees(id string, texts ...string) {
	u.t.Helper()
	if len(texts) == 0 {
		u.Find(desk.ID(id))
	}
	for _, text := range texts {
		u.FindText(desk.ID(id), text)
	}
}

func (u *user) gone(id string) {
	u.t.Helper()
	u.Gone(desk.ID(id))
}

// open shows a task in the detail pane.
func (u *user) open(name string) {
	u.t.Helper()
	u.click("nav-tasks")
	u.choose("filter", "all")
	u.fill("search", name)
	u.Until(`document.querySelector("[data-testid=view-tasks]")?.querySelector("[role=listbox]")?.ariaBusy === "false"`)
	u.click("task-" + name)
	u.Find(desk.ID("detail") + " [data-task='" + name + "']")
}

// agentTask is a task for the fake agent, which acts out the script.
func agentTask(app *rig.App, name, prompt, script string) task.Patch {
	app.T.Helper()
	return task.Patch{
		"name": name, "prompt": prompt, "agent": "claude", "maxAttempts": 1,
		"env": map[string]string{"FAKE_AGENT_SCRIPT": app.Write("scripts/"+name, script)},
	}
}

func shellTask(name, line string) task.Patch {
	return task.Patch{"name": name, "title": name, "command": line, "shell": true}
}

// with adds fields, given as names and values in turn.
func with(fields task.Patch, pairs ...any) task.Patch {
	for i := 0; i < len(pairs); i += 2 {
		fields[pairs[i].(string)] = pairs[i+1]
	}
	return fields
}

// repository makes a git repository with one committed file, and gives its path.
func repository(app *rig.App, name, file, content string) string {
	app.T.Helper()
	app.Write(filepath.Join(name, file), content)
	cmd := exec.Command("sh", "-c", "git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm Start")
	cmd.Dir, cmd.Env = filepath.Join(app.User, name), app.Env
	if out, err := cmd.CombinedOutput(); err != nil {
		app.T.Fatalf("git: %v\n%s", err, out)
	}
	return cmd.Dir
}

func read(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
