//go:build linux

package procs

import (
	"encoding/json"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

const sleepLock = "sleep Errand block"

func laptop(t *testing.T) (*rig.App, rig.Laptop) {
	t.Parallel()
	a := rig.New(t)
	return a, a.OnLaptop()
}

func start(a *rig.App) {
	a.Start()
	a.UseFakeAgent()
}

func awaitLocks(a *rig.App, l rig.Laptop, want string) {
	a.T.Helper()
	rig.Until(a.T, "logind's locks to be: "+want, func() bool { return l.Locks() == want })
}

// awaitOutlook waits for a verdict followed by the kinds of obstacle, as a script would read them.
func awaitOutlook(a *rig.App, want string) {
	a.T.Helper()
	rig.Until(a.T, "the outlook "+want, func() bool {
		var status ops.Status
		must(a.T, json.Unmarshal([]byte(a.OK("status", "--json")), &status))
		got := []string{status.Tonight.Verdict}
		for _, obstacle := range status.Tonight.Obstacles {
			got = append(got, obstacle.Kind)
		}
		return strings.Join(got, " ") == want
	})
}

func statusSays(a *rig.App, parts ...string) {
	a.T.Helper()
	status := a.OK("status")
	for _, part := range parts {
		if !strings.Contains(status, part) {
			a.T.Errorf("%q is not in:\n%s", part, status)
		}
	}
}

func TestAWaitKeepsThePluggedInMachineAwake(t *testing.T) {
	a, l := laptop(t)
	start(a)
	awaitOutlook(a, "no-work")
	agent(a, "limited", "limit 3h\n")
	a.WaitFor("limited", task.Pending, task.ReasonLimit)
	awaitLocks(a, l, sleepLock)
	statusSays(a, "Planned work will run if the lid stays open.")

	l.Power(true, 80)
	awaitLocks(a, l, "")
	statusSays(a, "Planned work may not run.", "On battery, the machine may sleep while work waits. Plug it in.")
	a.Set("language", "zh-CN")
	statusSays(a, "今晚", "请接上电源。")
	script(a, "job", gated)
	awaitLocks(a, l, sleepLock)

	l.Power(false, 80)
	a.Write("go", "")
	a.OK("stop", "limited")
	awaitLocks(a, l, "")
	a.Add(task.Patch{"name": "nightly", "prompt": "work", "every": "8h"})
	awaitLocks(a, l, sleepLock)
	a.Kill()
	awaitLocks(a, l, "")
}

func TestALowBatteryHoldsQueuedAgents(t *testing.T) {
	a, l := laptop(t)
	l.Power(true, 80)
	start(a)
	a.Set("dispatch", false)
	agent(a, "queued", "done\n")
	l.Power(true, 29.5)
	rig.Until(t, "the charge", func() bool { return rig.Do(a, ops.AppStatus, ops.None{}).Tonight.Charge == 29 })
	a.Set("dispatch", true)
	a.Quit()
	a.Start() // nor may it slip through before the battery is known
	script(a, "command", "true")
	want(a, "command", task.Done, "")
	awaitOutlook(a, "at-risk unplugged")
	statusSays(a, "The battery is at 29%, and no queued agent starts below 30%. Plug it in.")
	if run := a.Runs("queued")[0]; run.StartedAt != 0 || !strings.Contains(run.Message, "battery is low") {
		t.Fatalf("%+v", run)
	}
	l.Power(false, 29.5)
	want(a, "queued", task.Done, "")
}

func TestUPowerAndLogindMayComeAndGo(t *testing.T) {
	a, l := laptop(t)
	for file, text := range map[string]string{"type": "Battery", "status": "Discharging", "capacity": "12"} {
		a.Write("sys/class/power_supply/BAT0/"+file, text+"\n")
	}
	l.End("upower")
	l.End("logind")
	start(a)
	a.Add(task.Patch{"name": "nightly", "prompt": "work", "every": "8h"})
	agent(a, "queued", "done\n")
	awaitOutlook(a, "at-risk unplugged")
	rig.Until(t, "the kernel's charge to hold the run", func() bool { return strings.Contains(a.OK("status"), "The battery is at 12%") })

	l.Run("upower")
	l.Power(true, 31)
	want(a, "queued", task.Done, "")
	l.Power(false, 31)
	for range 2 {
		l.Run("logind")
		awaitLocks(a, l, sleepLock)
		l.End("logind")
	}
	l.End("upower")
	rig.Until(t, "the kernel's charge", func() bool { return rig.Do(a, ops.AppStatus, ops.None{}).Tonight.Charge == 12 })
}

func TestADesktopWithAUPSHasNoLid(t *testing.T) {
	a, l := laptop(t)
	const upower, ups = "org.freedesktop.UPower", uint32(3)
	must(t, l.Object(upower, rig.PathOf(upower)+"/devices/DisplayDevice").SetProperty(upower+".Device.Type", dbus.MakeVariant(ups)))
	l.Power(true, 90)
	start(a)
	a.Add(task.Patch{"name": "nightly", "prompt": "work", "every": "8h"})
	awaitOutlook(a, "at-risk unplugged")
	l.Power(false, 90)
	awaitLocks(a, l, sleepLock)
	statusSays(a, "Planned work will run.")
}

func TestAfterWakingAgentsWaitForTheNetwork(t *testing.T) {
	a, l := laptop(t)
	start(a)
	a.Set("retry-delay", "5m", "offline-limit", "1ms") // an outage would end the run, or outlast the test
	agent(a, "cut", "await "+a.User+"/go\nerror 0 Connection error.\n---\ndone\n")
	a.WaitFor("cut", task.Running, "")
	l.Connect(false)
	l.Wake()
	rig.Until(t, "the wait", func() bool { return rig.Do(a, ops.AppStatus, ops.None{}).Tonight.AwaitsNetwork })
	a.Write("go", "")
	a.OK("add", "--name", "new", "--agent", "claude", "Do more")
	a.WaitFor("cut", task.Pending, task.ReasonOffline)
	time.Sleep(4 * time.Second) // time enough to have taken the machine for connected
	for _, name := range []string{"cut", "new"} {
		if run := a.Runs(name)[0]; run.State != task.Pending || !strings.Contains(run.Message, "just woken") {
			t.Fatalf("%+v", run)
		}
	}
	l.Connect(true)
	want(a, "cut", task.Done, "")
	want(a, "new", task.Done, "")
}

func TestTheOutlookNamesASignOutAndASpentBudget(t *testing.T) {
	a := serve(t)
	agent(a, "costly", "usage 2 1000\ndone\n")
	a.Wait("costly")
	agent(a, "refused", "error 401 Not logged in\n")
	want(a, "refused", task.Failed, task.ReasonAuth)
	awaitOutlook(a, "no-work")
	a.Add(task.Patch{"name": "nightly", "prompt": "work", "every": "8h"})
	awaitOutlook(a, "at-risk signed-out")
	statusSays(a, "claude is signed out or has no credit. Mend that, then run `errand signed-in claude`.")
	a.Set("daily-budget", "$1", "keep-awake", false)
	a.OK("signed-in")
	awaitOutlook(a, "at-risk keep-awake-off over-budget")
}

// Each desktop reports who asks it to hold off suspending.
type (
	gnome chan dbus.Sender
	kde   chan dbus.Sender
)

func (g gnome) Inhibit(sender dbus.Sender, _ string, _ uint32, _ string, flags uint32) (uint32, *dbus.Error) {
	if flags == 4 { // suspending, and not the screen's going idle
		g <- sender
	}
	return 1, nil
}

func (k kde) Inhibit(sender dbus.Sender, _, _ string) (uint32, *dbus.Error) {
	k <- sender
	return 1, nil
}

func TestADesktopThatStartsLaterTakesOverFromLogind(t *testing.T) {
	a, l := laptop(t)
	session, asked := rig.NewBus(t), make(chan dbus.Sender, 4)
	a.Env = append(a.Env, "DBUS_SESSION_BUS_ADDRESS="+session.Address)
	start(a)
	script(a, "job", gated)
	must(t, session.Export(gnome(asked), "/org/gnome/SessionManager", "org.gnome.SessionManager"))
	must(t, session.Export(kde(asked), "/org/freedesktop/PowerManagement/Inhibit", "org.freedesktop.PowerManagement.Inhibit"))
	takeOver := func(desktop string) string {
		awaitLocks(a, l, sleepLock)
		_, err := session.RequestName(desktop, 0)
		must(t, err)
		rig.Until(t, desktop+" to be asked", func() bool { return len(asked) == 1 })
		awaitLocks(a, l, "")
		sender := string(<-asked)
		if !session.Has(sender) {
			t.Fatal("the request did not last")
		}
		return sender
	}
	takeOver("org.gnome.SessionManager")
	_, err := session.ReleaseName("org.gnome.SessionManager")
	must(t, err)
	sender := takeOver("org.freedesktop.PowerManagement")
	a.Write("go", "")
	rig.Until(t, "the request to be withdrawn", func() bool { return !session.Has(sender) })
}

// xfconf gives the idle minutes after which Xfce suspends.
type xfconf struct{ minutes atomic.Uint32 }

func (x *xfconf) GetProperty(_, _ string) (dbus.Variant, *dbus.Error) {
	return dbus.MakeVariant(x.minutes.Load()), nil
}

func TestXfceIsNotAskedAsItWouldKeepTheScreenUnlocked(t *testing.T) {
	a, l := laptop(t)
	session, asked, conf := rig.NewBus(t), make(kde, 4), &xfconf{}
	must(t, session.Export(asked, "/org/freedesktop/PowerManagement/Inhibit", "org.freedesktop.PowerManagement.Inhibit"))
	must(t, session.Export(conf, "/org/xfce/Xfconf", "org.xfce.Xfconf"))
	for _, name := range []string{"org.xfce.Xfconf", "org.xfce.PowerManager", "org.freedesktop.PowerManagement"} {
		_, err := session.RequestName(name, 0)
		must(t, err)
	}
	a.Env = append(a.Env, "DBUS_SESSION_BUS_ADDRESS="+session.Address)
	start(a)
	a.Add(task.Patch{"name": "nightly", "prompt": "work", "every": "8h"})
	awaitLocks(a, l, "idle Errand block")
	awaitOutlook(a, "will-run")
	conf.minutes.Store(30)
	l.End("logind") // which has it ask anew
	l.Run("logind")
	awaitOutlook(a, "at-risk will-sleep")
	statusSays(a, "Xfce can hold off", "Switch automatic sleep off")
	if len(asked) > 0 {
		t.Error("Xfce was asked")
	}
}

// strictLogind refuses every lock, and reports which were asked for.
type strictLogind chan string

func (l strictLogind) Inhibit(what, _, _, _ string) (dbus.UnixFD, *dbus.Error) {
	l <- what
	return 0, dbus.NewError("org.freedesktop.DBus.Error.AccessDenied", []any{"Access denied"})
}

func TestARefusalToStayAwakeIsShown(t *testing.T) {
	t.Parallel()
	a, system, asked := rig.New(t), rig.NewBus(t), make(strictLogind, 4)
	must(t, system.Export(asked, "/org/freedesktop/login1", "org.freedesktop.login1.Manager"))
	_, err := system.RequestName("org.freedesktop.login1", 0)
	must(t, err)
	a.Env = append(a.Env, "DBUS_SYSTEM_BUS_ADDRESS="+system.Address)
	start(a)
	a.Add(task.Patch{"name": "nightly", "prompt": "work", "every": "8h"})
	awaitOutlook(a, "at-risk will-sleep")
	statusSays(a, "refused to stay awake: Access denied.", "power settings")
	if first, second := <-asked, <-asked; first != "sleep" || second != "idle" {
		t.Errorf("asked for %s, then %s", first, second)
	}
}
