//go:build linux

package board

import (
	"path/filepath"
	"regexp"
	"strings"

	"errand/build/e2e/desk"
	"errand/core/task"
)

// shoot saves a picture of a flow, if the test was given -shots.
func (u *user) shoot(name string) {
	if *shotFolder != "" {
		if u.desktop.Notifier != nil {
			u.desktop.DismissNotifications() // they would cover the window
		}
		u.desktop.Run("import", "-silent", "-window", u.app.WaitWindow(), "-strip", filepath.Join(*shotFolder, "flow-"+name+".png"))
	}
}

// Names, paths and the keys of fields are the same in every language.
var (
	untranslated = regexp.MustCompile(`Errand|Claude Code|Codex|PATH|[\w.-]*/[\w./-]+|\b(token|timeout|only-if|max-rounds)\b`)
	latinWord    = regexp.MustCompile(`[A-Za-z]{2,}`)
)

func (u *user) readsChinese(id string) {
	u.t.Helper()
	var text string
	u.At(desk.ID(id)).Script(&text, `let text = arguments[0].innerText;
		for (const quoted of arguments[0].querySelectorAll("code")) text = text.replace(quoted.innerText, "");
		return text`)
	if words := latinWord.FindAllString(untranslated.ReplaceAllString(text, ""), -1); len(words) > 0 {
		u.t.Errorf("%s has the English words %s in:\n%s", id, strings.Join(words, " "), text)
	}
}

func failInChinese(u *user) {
	u.look("zh-CN", "light")
	defer u.app.Set("agents.codex.command", u.settings().Agents["codex"].Command)
	u.app.Set("agents.codex.command", "没有这个智能体")
	agent := func(name, script string, more ...any) task.Patch {
		return with(agentTask(u.app.App, name, name, script), more...)
	}
	gone := filepath.Dir(u.app.Write("gone/file", ""))
	failures := []struct {
		reason task.Reason
		fields task.Patch
	}{
		{task.ReasonExit, shellTask("退出", "echo 出错了; exit 3")},
		{task.ReasonTimeout, with(shellTask("超时", "sleep 60"), "timeout", "1s")},
		{task.ReasonSpawn, task.Patch{"name": "缺少程序", "command": "没有这个程序"}},
		{task.ReasonSpawn, task.Patch{"name": "缺少智能体", "prompt": "缺少智能体", "agent": "codex"}},
		{task.ReasonSpawn, with(shellTask("缺少文件夹", "true"), "workdir", gone)},
		{task.ReasonGate, with(shellTask("前提", "true"), "onlyIf", "exit 7")},
		{task.ReasonCheck, agent("检查", "say 已修复。\\nSTATUS: done\n", "check", "false", "maxRounds", 2)},
		{task.ReasonRounds, agent("轮数", "say 还在做。\\nSTATUS: continue\n", "maxRounds", 2)},
	}
	u.app.Set("dispatch", false)
	for _, failure := range failures {
		u.app.Add(failure.fields)
	}
	shell(u.app.App, u.app.User, "rm -r gone")
	u.app.Set("dispatch", true)
	for _, failure := range failures {
		name := failure.fields["name"].(string)
		u.app.WaitFor(name, task.Failed, failure.reason)
		u.open(name)
		u.Find(desk.ID("outcome") + " .message")
		u.sees("report")
		u.readsChinese("detail")
		u.shoot("failed-" + name)
	}
	u.click("tab-transcript")
	u.sees("step")
	u.readsChinese("transcript")
	u.click("nav-today")
	u.sees("needs-you", "轮数")
	u.readsChinese("item-检查")
	u.sees("item-缺少智能体", "设置智能体")

	u.click("new-task", "when-cron")
	u.fill("field-cron", "61 * * * *")
	u.sees("field-cron-error", "61")
	u.readsChinese("field-cron-error")
	u.click("discard", "nav-settings", "settings-health")
	u.sees("section", "图标已在托盘中")
	u.shoot("health")
}
