//go:build unix

package engine_test

import (
	"strings"
	"testing"

	"errand/core/ops"
	"errand/core/settings"
	"errand/core/task"
)

func TestEmptyingAFieldRemovesNothing(t *testing.T) {
	w := newWorld(t)
	w.set("agents.mine", "sh", "workspaces.shop", w.dir, "agents.codex.model", "big")
	for _, change := range [][]any{{"agents.mine.command", nil}, {"agents.mine.command", ""}, {"workspaces.shop.workdir", nil}} {
		if err := w.trySet(change...); err == nil || !strings.Contains(err.Error(), "cannot do without") {
			t.Errorf("%v gave %v", change, err)
		}
	}
	w.set("agents.codex.model", nil, "agents.mine", nil, "workspaces.shop", nil)
	if s := w.engine.Settings(); len(s.Agents)+len(s.Workspaces) != 0 {
		t.Errorf("%+v %+v", s.Agents, s.Workspaces)
	}
}

func TestTasksFollowARenamedPresetAndWorkspace(t *testing.T) {
	w := newWorld(t)
	preset := settings.Agent{Command: "sh", Args: task.JoinWords([]string{"-c", "cat >/dev/null; " + w.held("go")})}
	w.set("agents.mine", preset, "workspaces.shop", w.dir, "workspaces.other", w.dir, "workspaces.shop.agent", "mine", "workdir", "shop")
	add := func(name string, fields ...any) {
		w.add(name, append([]any{"command", nil, "prompt", "work"}, fields...)...)
	}
	add("ran", "agent", "mine", "workdir", "shop")
	refused(w, ops.SettingsRename, ops.NewName{From: "agents.mine", To: "ours"}, task.Conflict, "under way")
	w.release("go")
	w.rest()
	w.apply(ops.TaskArchive, "ran")
	w.set("dispatch", false)
	add("waits")
	for name, why := range map[ops.NewName]string{
		{From: "agents.mine", To: "codex"}: "is taken", {From: "workspaces.shop", To: "other"}: "is taken", {From: "workspaces.shop", To: "a.b"}: "plain name",
		{From: "agents.codex", To: "x"}: "only a preset", {From: "workspaces.none", To: "x"}: "no such setting", {From: "agents.mine", To: " "}: "missing",
	} {
		refused(w, ops.SettingsRename, name, task.Invalid, why)
	}

	do(w, ops.SettingsRename, ops.NewName{From: "agents.mine", To: "ours"})
	do(w, ops.SettingsRename, ops.NewName{From: "workspaces.shop", To: "store"})
	if ran := w.apply(ops.TaskRestore, "ran"); ran.Agent != "ours" || ran.Workdir != "store" || ran.LastRun.Agent != "ours" {
		t.Errorf("%+v %+v", ran.Spec, ran.LastRun)
	}
	w.set("dispatch", true)
	w.rest()
	w.expect("waits", "done")
	if agents := do(w, ops.RunCosts, ops.RunQuery{}).Agents; len(agents) != 1 || agents[0].Name != "ours" || agents[0].Runs != 2 || w.task("waits").Folder != w.dir {
		t.Errorf("%+v, in %s", agents, w.task("waits").Folder)
	}
}
