//go:build unix

package engine_test

import (
	"testing"

	"errand/core/ops"
	"errand/core/task"
)

func TestSpellingsOfOneName(t *testing.T) {
	w := newWorld(t)
	w.add("other", "cron", "@yearly")
	for name, spelling := range map[string]string{"Ärger": "äRGER", "café": "CAFE\u0301", "Straße": "STRASSE", "ΟΔΟΣ": "οδος", "한글": "\u1112\u1161\u11ab글"} {
		w.add(name, "cron", "@yearly")
		refused(w, ops.TaskCreate, ops.NewTask{Task: task.Patch{"name": spelling, "command": "true"}}, task.Exists, "exists")
		refused(w, ops.TaskUpdate, ops.TaskChange{Name: "other", Task: task.Patch{"name": spelling}}, task.Exists, "exists")
		refused(w, ops.TaskUpdate, ops.TaskChange{Name: name, Task: task.Patch{"after": []string{spelling}}}, task.Invalid, "cannot follow itself")
		replaced := do(w, ops.TaskCreate, ops.NewTask{Replace: true, Task: task.Patch{"name": spelling, "command": "true", "cron": "@monthly"}})
		named, found := do(w, ops.TaskRows, ops.TaskQuery{Name: spelling}), do(w, ops.TaskRows, ops.TaskQuery{Text: spelling})
		if replaced.Name != name || w.task(spelling).Cron != "@monthly" || named.Total != 1 || name != "Straße" && found.Total != 1 {
			t.Errorf("%s: replaced %q, named %+v, found %+v", spelling, replaced.Name, named, found)
		}
	}
	if made := do(w, ops.TaskCreate, ops.NewTask{Task: task.Patch{"title": "Ärger", "command": "true", "cron": "@yearly"}}); made.Name != "ärger-2" {
		t.Errorf("the name made from a title is %q", made.Name)
	}
	if got := do(w, ops.TaskUpdate, ops.TaskChange{Name: "café", Task: task.Patch{"name": "CAFÉ"}}); got.Name != "CAFÉ" {
		t.Errorf("respelled as %q", got.Name)
	}
}

func TestAFollowerTakesANewTaskOfTheSameName(t *testing.T) {
	w := newWorld(t)
	w.add("Ärger", "cron", "@yearly")
	w.add("later", "after", []string{"äRGER"}, "cron", "@yearly")
	do(w, ops.TaskDelete, ops.Name{Name: "Ärger"})
	w.add("ärger", "cron", "@yearly")
	do(w, ops.TaskUpdate, ops.TaskChange{Name: "later", Task: task.Patch{"cron": nil}})
	w.run("ärger")
	w.expect("later", "done")
}

func TestWhatANotificationCallsATask(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		fields task.Patch
		want   string
	}{
		{task.Patch{"name": "breaks"}, "breaks"},
		{task.Patch{"name": "breaks-2"}, "breaks-2"},
		{task.Patch{"name": "titled", "title": "Nightly build"}, "Nightly build"},
		{task.Patch{}, "sh -c 'exit 7'"},
		{task.Patch{}, "sh -c 'exit 7'"}, // its name has a number
	} {
		c.fields["command"] = []string{"sh", "-c", "exit 7"}
		do(w, ops.TaskCreate, ops.NewTask{Task: c.fields})
		w.rest()
		if got := w.query(`SELECT body ->> 'title' FROM outbox ORDER BY id DESC`); got != c.want {
			t.Errorf("%v is called %q, want %q", c.fields, got, c.want)
		}
	}
}
