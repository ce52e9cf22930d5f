// Package tray is the desktop program: the scheduler with an icon, a menu, notifications and
// the board. What it says and shows is plain Go; showing it needs the desktop build tag.
package tray

import (
	"cmp"
	"fmt"
	"time"

	"errand/core/host"
	"errand/core/task"
)

// A language words what the tray says. Each phrase stands in both, where it is used.
type language struct{ chinese bool }

func languageFor(setting string) language {
	if setting == "system" {
		setting = host.Language()
	}
	return language{chinese: setting == "zh-CN"}
}

func (l language) say(english, chinese string) string {
	if l.chinese {
		return chinese
	}
	return english
}

func (l language) sayf(english, chinese string, args ...any) string {
	return fmt.Sprintf(l.say(english, chinese), args...)
}

// outcome is how a run ended, in a word or two.
func (l language) outcome(state task.State, reason task.Reason) string {
	switch {
	case reason == task.ReasonUnconfirmed:
		return l.say("unconfirmed", "未确认")
	case reason == task.ReasonDenied:
		return l.say("done, but denied something", "已结束，但有操作被拒")
	case reason == task.ReasonNothing:
		return l.say("nothing to do", "无事可做")
	case state == task.Done:
		return l.say("done", "已完成")
	case state == task.Stopped:
		return l.say("stopped", "已停止")
	case state == task.Skipped:
		return l.say("skipped", "已跳过")
	}
	return l.say("failed", "失败")
}

// cause puts a run's reason into Errand's own words, with nothing that a job wrote.
func (l language) cause(reason task.Reason) string {
	phrase := map[task.Reason][2]string{
		"":                     {"The run has finished.", "运行已结束。"},
		task.ReasonVerified:    {"Its check passed.", "检查已通过。"},
		task.ReasonNothing:     {"There was nothing to do.", "没有需要处理的事项。"},
		task.ReasonUnconfirmed: {"The agent never said that it had finished.", "智能体没有确认已完成。"},
		task.ReasonDenied:      {"Something was denied, so some work may be missing.", "有操作被拒绝，可能有部分未完成。"},
		task.ReasonExit:        {"It exited with an error.", "程序出错退出。"},
		task.ReasonSpawn:       {"It could not be started.", "无法启动。"},
		task.ReasonTimeout:     {"It ran out of time.", "运行超时。"},
		task.ReasonBlocked:     {"The agent is blocked.", "智能体受阻。"},
		task.ReasonStalled:     {"The agent stopped making progress.", "智能体停滞不前。"},
		task.ReasonRounds:      {"It used up its rounds.", "轮数已用完。"},
		task.ReasonUnreachable: {"The agent gave no answer.", "智能体没有响应。"},
		task.ReasonOffline:     {"The network stayed down.", "网络一直不可用。"},
		task.ReasonAuth:        {"The agent needs you to sign in.", "智能体需要你登录。"},
		task.ReasonCheck:       {"Its check failed.", "检查未通过。"},
		task.ReasonGate:        {"Its only-if test did not pass.", "前置条件未通过。"},
		task.ReasonCopy:        {"There was trouble with its private copy.", "它的独立副本出了问题。"},
		task.ReasonSetup:       {"Its setup failed.", "准备步骤失败。"},
		task.ReasonBudget:      {"It reached its budget.", "已达到预算上限。"},
		task.ReasonInterrupted: {"It was interrupted.", "运行被中断。"},
		task.ReasonUser:        {"You asked for this.", "按你的要求结束。"},
		task.ReasonDeadline:    {"Its deadline came.", "已到截止时间。"},
		task.ReasonOverlap:     {"The previous run was still going.", "上一次运行尚未结束。"},
		task.ReasonMissed:      {"Its time was missed.", "错过了运行时间。"},
		task.ReasonAfter:       {"The task that it follows has not succeeded.", "它所跟随的任务尚未成功。"},
	}[reason]
	return l.say(phrase[0], phrase[1])
}

// moment names a time without "today" or "in 5 min", so that the menu needs no clock to stay true.
func (l language) moment(at task.Time, now time.Time) string {
	t := at.Std().In(now.Location())
	switch {
	case t.Sub(now).Abs() <= 6*24*time.Hour:
		return l.say(t.Format("Mon"), "周"+string([]rune("日一二三四五六")[t.Weekday()])) + t.Format(" 15:04")
	case t.Year() == now.Year():
		return t.Format(l.say("Jan 2", "1月2日"))
	}
	return t.Format(l.say("Jan 2, 2006", "2006年1月2日"))
}

// notice gives a notification's title and its cause.
func (l language) notice(n task.Notice) (title, cause string) {
	name := oneLine(cmp.Or(n.Title, n.Task), nameLength)
	switch n.Kind {
	case "approval":
		return l.sayf("%s: needs approval", "%s：需要批准", name),
			l.say("It will not run until you agree.", "在你同意之前不会运行。")
	case "rejected":
		return l.sayf("%s: not accepted", "%s：未被接受", name),
			l.say("The cause is beside the file, in the inbox's rejected folder.", "原因见收件箱的 rejected 文件夹。")
	case "paused":
		return l.sayf("%s: paused", "%s：已暂停", name),
			l.say("It failed several times in a row.", "已连续失败多次。")
	case "slow":
		return l.sayf("%s: still running", "%s：仍在运行", name),
			l.say("It is taking far longer than usual.", "耗时远超平常。")
	case "budget":
		return l.say("The daily budget is used up", "今日预算已用完"),
			l.say("Agent runs wait until tomorrow.", "智能体任务将等到明天。")
	case "lost":
		return l.say("Errand has lost stored data", "Errand 丢失了已保存的数据"),
			l.say("The board says which, and what to do.", "详情和处理方法见看板。")
	case "storage":
		return l.say("Errand cannot save", "Errand 无法保存数据"),
			l.say("Nothing new starts until it can. Is the disk full?", "恢复之前不会启动新任务。请检查磁盘空间。")
	}
	return l.sayf("%s: %s", "%s：%s", name, l.outcome(n.State, n.Reason)), l.cause(n.Reason)
}

func (l language) noTray() message {
	return message{
		title: l.say("Errand is running in the background", "Errand 正在后台运行"),
		body: l.say("This desktop shows no tray. Start Errand again to open the board.",
			"此桌面没有托盘。再次启动 Errand 即可打开看板。"),
	}
}
