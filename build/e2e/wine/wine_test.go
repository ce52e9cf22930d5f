//go:build linux && wine

package wine

import (
	"encoding/json"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"errand/core/task"
)

// The cases share one prefix, which is slow to make.
func TestWindows(t *testing.T) {
	w := boot(t)
	w.openShop()
	for _, c := range []struct {
		name string
		test func(windows)
	}{
		{"schedules in a named zone", schedules},
		{"runs a shell line", shellLine},
		{"stops a tree", stopsATree},
		{"clears or keeps leftovers", leftovers},
		{"adopts a run", adopts},
		{"loses no process with a supervisor", killedSupervisor},
		{"passes over an npm shim", npmShim},
		{"quotes for a batch file", batchFile},
		{"starts at login", autostart},
		{"keeps its home to itself", privateHome},
		{"undoes a run in the checkout", checkpoint},
		{"works in copies and lands them", copyAndLanding},
		{"fits the agents' rules", agentsRules},
	} {
		t.Run(c.name, func(sub *testing.T) {
			w.T = sub
			defer func() { w.T = t }()
			c.test(w)
		})
	}
	w.OK("quit")
	w.WaitExit()
}

func schedules(w windows) {
	if out := w.OK("next", "0 8 * * *", "--timezone", "Asia/Shanghai", "--from", "2027-03-01T01:00:00Z", "-n", "1"); !strings.Contains(out, "08:00") {
		w.T.Error(out)
	}
	w.add("timed", "--at", time.Now().Add(4*time.Second).Format(time.RFC3339), "--", probe, "args", "on time")
	if run := w.want("timed", task.Done, ""); run.ScheduledFor == 0 || run.StartedAt < run.ScheduledFor || run.Summary != `["on time"]` {
		w.T.Errorf("%+v", run)
	}
}

func shellLine(w windows) {
	w.add("line", "--shell", "--", `"`+probe+`" args "two words" && exit 3`)
	if run := w.want("line", task.Failed, task.ReasonExit); *run.ExitCode != 3 || run.Summary != `["two words"]` {
		w.T.Errorf("%+v", run)
	}
}

func stopsATree(w windows) {
	w.add("tall", "--", probe, "tree", "2")
	w.awaitCount("tree", 3)
	w.OK("stop", "tall")
	w.want("tall", task.Stopped, task.ReasonUser)
	w.awaitCount("tree", 0)
}

func leftovers(w windows) {
	w.add("untidy", "--", probe, "leave")
	w.want("untidy", task.Done, "")
	w.awaitCount("tree", 0)

	w.add("server", "--keep-children", "--", probe, "leave")
	w.want("server", task.Done, "")
	w.awaitCount("tree", 1)
	w.kill("tree")
	w.awaitCount("__supervise", 0)
}

func (w windows) kill(arg string) {
	for _, p := range w.running(arg) {
		if err := syscall.Kill(p.PID, syscall.SIGKILL); err != nil {
			w.T.Error(err)
		}
	}
}

func adopts(w windows) {
	w.add("long", "--", probe, "gate", tools+"go")
	w.awaitOutput("long", "before")
	w.Kill()
	w.Start()
	w.Write(toolsHere+"go", "")
	if run := w.want("long", task.Failed, task.ReasonExit); *run.ExitCode != 42 || w.OK("logs", "long") != "before\nafter\n" {
		w.T.Errorf("%+v", run)
	}
}

func killedSupervisor(w windows) {
	w.add("orphan", "--", probe, "tree", "1")
	w.awaitCount("tree", 2)
	w.kill("__supervise")
	w.want("orphan", task.Failed, task.ReasonInterrupted)
	w.awaitCount("tree", 0)
}

func (w windows) wantArgs(name, program string, args ...string) {
	w.T.Helper()
	w.add(name, append([]string{"--", program}, args...)...)
	w.want(name, task.Done, "")
	var got []string
	if log := w.OK("logs", name); json.Unmarshal([]byte(log), &got) != nil || !slices.Equal(got[max(0, len(got)-len(args)+1):], args[1:]) {
		w.T.Errorf("arrived as %.300s", log)
	}
}

func npmShim(w windows) {
	const head = "@ECHO off\r\nSETLOCAL\r\nCALL :find_dp0\r\n"
	w.tool(nil, "cp", toolsHere+"fakeagent.exe", toolsHere+"node.exe")
	w.Write(toolsHere+"claude.cmd", head+`SET "_prog=node"`+"\r\n"+`endLocal & "%_prog%"  "%dp0%\node_modules\cli.js" %*`+"\r\n")
	w.Write(toolsHere+"claude", "#!/bin/sh\n")
	w.OK("config", "set", "agents.claude.command", tools+"claude")
	w.OK("config", "set", "battery-floor", "0") // Wine shows the real battery
	prompt := "First \"line\" & 100%PATH%\n" + strings.Repeat("日报 ^| ", 4000) + "\nlast line"
	w.Write(toolsHere+"fake-agent.script", "done\n")
	w.Write("prompt.md", "---\nagent: claude\nworkdir: "+tools+"\n---\n"+prompt)
	w.add("prompt", "-f", "prompt.md")
	w.want("prompt", task.Done, "")
	var call struct {
		Args   []string
		Prompt string
	}
	if err := json.Unmarshal([]byte(w.Read(toolsHere+"fake-agent.script.calls")), &call); err != nil || !strings.Contains(call.Prompt, prompt) ||
		call.Args[0] != tools+`node_modules\cli.js` || !slices.Contains(call.Args, "stream-json") {
		w.T.Errorf("%d bytes of prompt, arguments %.300q, %v", len(call.Prompt), call.Args, err)
	}

	w.Write(toolsHere+"native.cmd", head+`"%dp0%\probe.exe"   %*`+"\r\n")
	w.wantArgs("native", tools+"native", "args", "one\n\"two\" & %PATH%\n"+strings.Repeat("three ", 3000), "--flag")
}

func batchFile(w windows) {
	w.Write(toolsHere+"own.cmd", "@echo off\r\n"+`"`+probe+`" %*`+"\r\n")
	w.wantArgs("own", tools+"own.cmd", "args", "two words", `a&b|c<d>e^f`, `C:\folder name\`, "it's !x!", `say "&echo`)
	w.add("broken", "--", tools+"own.cmd", "args", "two\nlines")
	if run := w.want("broken", task.Failed, task.ReasonSpawn); !strings.Contains(run.Message, "line break") {
		w.T.Error(run.Message)
	}
}

func autostart(w windows) {
	w.Write(toolsHere+"errand-desktop.exe", "")
	entries := func() string {
		w.tool(nil, "wine", "cmd", "/c", `reg query HKCU\Software\Microsoft\Windows\CurrentVersion\Run & exit 0`)
		return w.Read("tool.log")
	}
	if w.OK("autostart", "on"); !strings.Contains(entries(), `"`+tools+`errand-desktop.exe" --hidden --home "C:\data\errand home"`) {
		w.T.Error(entries())
	}
	if w.OK("autostart", "off"); strings.Contains(entries(), "errand-desktop") {
		w.T.Error(entries())
	}
}

// Wine turns an access list into permission bits.
func privateHome(w windows) {
	if w.tool(nil, "stat", "-c", "%a", homeHere); !strings.HasSuffix(w.Read("tool.log"), "0\n") {
		w.T.Error("others have access:", w.Read("tool.log"))
	}
	if out := w.CLI("serve", "--port", "0"); out.Code != 1 || !strings.Contains(out.Stderr, "already running") {
		w.T.Error(out)
	}
}
