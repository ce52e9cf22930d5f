//go:build linux

package desktop

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"errand/build/e2e/desk"
	"errand/core/task"
)

func TestNotificationsReadWhollyInChinese(t *testing.T) {
	d, app := start(t, desk.Options{})
	app.Launch("--hidden")
	app.Set("language", "zh-CN")
	english := regexp.MustCompile(`[A-Za-z]{2,}`)
	reads := func(title, cause, detail string) {
		t.Helper()
		body := d.WaitNotification(title).Body
		first, rest, _ := strings.Cut(body, "\n")
		if first != cause || !strings.Contains(rest, detail) || english.MatchString(strings.ReplaceAll(body, "timeout", "")) { // a field keeps its name
			t.Errorf("%s reads %q", title, body)
		}
	}

	app.Add(shell("exit", "整理日报", "exit 37"))
	reads("整理日报：失败", "程序出错退出。", "37")
	app.Add(task.Patch{"name": "slow", "title": "备份照片", "command": []string{"sleep", "600"}, "timeout": "1s"})
	reads("备份照片：失败", "运行超时。", "1")

	app.Write(filepath.Join("drafts", "周报.md"), "---\n优先级: 5\n")
	must(t, os.Rename(filepath.Join(app.User, "drafts", "周报.md"), filepath.Join(app.Home.Inbox(""), "周报.md")))
	const fault = "第 1 行：从这里开始的文件头缺少结尾的 --- 行"
	mustContain(t, d.WaitNotification("周报.md：未被接受").Body, fault)
	note, err := os.ReadFile(filepath.Join(app.Home.Inbox(""), "rejected", "周报.error.txt"))
	must(t, err)
	mustContain(t, string(note), fault)
}
