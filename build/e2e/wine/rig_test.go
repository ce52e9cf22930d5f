//go:build linux && wine

// Package wine runs the headless Windows program under Wine: build/test wine
package wine

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"errand/build/e2e/rig"
	"errand/core/task"
)

// The folder of the programs, with a space in its name, as Wine and as Linux know it.
const (
	tools     = `C:\my tools\`
	toolsHere = "wine/drive_c/my tools/"
	homeHere  = "wine/drive_c/data/errand home"
	probe     = tools + "probe.exe"
)

// windows is a fresh Wine prefix. Only the rig's command line reaches its scheduler.
type windows struct{ *rig.App }

func boot(t *testing.T) windows {
	w := windows{rig.New(t)}
	w.Env = append(w.Env, "WINEPREFIX="+filepath.Join(w.User, "wine"), "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml=", `ERRAND_HOME=C:\data\errand home`,
		"WINEPATH="+tools)
	w.Program = w.Write("errand", `#!/bin/sh`+"\n"+`exec wine '`+tools+`errand.exe' "$@"`)
	w.tool(nil, "chmod", "+x", w.Program)
	w.tool(nil, "mkdir", "wine")
	w.tool(nil, "wineserver", "-p")
	t.Cleanup(func() { // this prefix's server, and with it all that runs there
		w.tool(nil, "wineserver", "-k")
		w.tool(nil, "wineserver", "-w")
	})
	w.tool(nil, "wineboot", "-i")
	w.tool(nil, "x86_64-w64-mingw32-gcc", "-shared", "-o", "wine/drive_c/windows/system32/bcryptprimitives.dll",
		filepath.Join(rig.Root(), "build/e2e/wine/testdata/prng.c"), "-ladvapi32")
	overlay := w.Write("overlay.json", fmt.Sprintf(`{"Replace": {"wine.go": %q}}`, filepath.Join(rig.Root(), "build/e2e/wine/testdata/delete.go.txt")))
	w.tool(append(os.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0"),
		"go", "build", "-C", rig.Root(), "-overlay", overlay, "-ldflags=-checklinkname=0", "-o", filepath.Join(w.User, toolsHere)+"/", ".", "./build/e2e/wine/probe", "./build/e2e/fakeagent")
	for _, name := range []string{"git", "git-upload-pack", "git-receive-pack"} {
		w.tool(nil, "cp", os.Getenv("WINDOWS_GIT"), toolsHere+name+".exe")
	}
	w.tool(nil, "cp", toolsHere+"probe.exe", toolsHere+"sh.exe")
	// Wine always merges in the parent's access list, so that must grant nothing.
	w.tool(nil, "mkdir", "-m", "700", filepath.Dir(homeHere))
	w.tool(nil, "mkdir", "-m", "777", homeHere)
	w.Start()
	return w
}

// tool writes to a file, because Wine's services would hold a pipe open.
func (w windows) tool(env []string, name string, args ...string) {
	w.T.Helper()
	log, err := os.Create(filepath.Join(w.User, "tool.log"))
	if err != nil {
		w.T.Fatal(err)
	}
	defer log.Close()
	cmd := exec.Command(name, args...)
	if cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = env, w.User, log, log; env == nil {
		cmd.Env = w.Env
	}
	if err := cmd.Run(); err != nil {
		w.T.Fatalf("%s: %v\n%s", name, err, w.Read("tool.log"))
	}
}

func (w windows) add(name string, args ...string) {
	w.T.Helper()
	w.OK(append([]string{"add", "--name", name}, args...)...)
}

func (w windows) want(name string, state task.State, reason task.Reason) task.Run {
	w.T.Helper()
	w.CLI("wait", name)
	var runs []task.Run
	if err := json.Unmarshal([]byte(w.OK("runs", "--json", name)), &runs); err != nil || len(runs) != 1 || runs[0].State != state || runs[0].Reason != reason {
		w.T.Fatalf("want one run, %s %s: %+v, %v\n%.500s", state, reason, runs, err, w.CLI("logs", name).Stdout)
	}
	return runs[0]
}

// running lists the processes that have this argument.
func (w windows) running(arg string) []rig.Process {
	return slices.DeleteFunc(w.Processes(), func(p rig.Process) bool { return !slices.Contains(p.Args, arg) })
}

func (w windows) awaitCount(arg string, count int) {
	w.T.Helper()
	rig.Until(w.T, "the processes of "+arg, func() bool { return len(w.running(arg)) == count })
}

func (w windows) awaitOutput(name, text string) {
	w.T.Helper()
	rig.Until(w.T, "the output "+text, func() bool { return strings.Contains(w.CLI("logs", name).Stdout, text) })
}
