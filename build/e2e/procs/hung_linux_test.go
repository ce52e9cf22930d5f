package procs_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

// inOwnMounts repeats the test in a process with mounts of its own, so that a dead one can
// trap no other program. It is true in that process.
func inOwnMounts(t *testing.T) bool {
	const mark = "ERRAND_TEST_OWN_MOUNTS"
	if os.Getenv(mark) != "" {
		return true
	}
	t.Parallel()
	device, err := os.OpenFile("/dev/fuse", os.O_RDWR, 0)
	if err != nil {
		t.Skipf("a mount that hangs needs FUSE: %v", err)
	}
	device.Close()
	cmd := exec.Command(os.Args[0], "-test.timeout=2m", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), mark+"=1", "ERRAND_TEST_BIN="+filepath.Dir(rig.Errand(t)))
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	if os.Getuid() != 0 {
		cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	if out, err := cmd.CombinedOutput(); cmd.Process == nil {
		t.Skipf("a mount that hangs needs a namespace: %v", err)
	} else if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return false
}

// hang covers a folder with a file system whose server never answers.
func hang(t *testing.T, folder string) {
	device, err := syscall.Open("/dev/fuse", syscall.O_RDWR|syscall.O_CLOEXEC, 0)
	if err == nil {
		err = syscall.Mount("dead", folder, "fuse", 0, fmt.Sprintf("fd=%d,rootmode=40000,user_id=0,group_id=0", device))
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = syscall.Close(device)
		if err := syscall.Unmount(folder, syscall.MNT_DETACH); err != nil {
			t.Error(err)
		}
	})
}

func TestAHungMountHoldsUpNothingElse(t *testing.T) {
	if !inOwnMounts(t) {
		return
	}
	a := rig.Serve(t)
	nas := filepath.Dir(a.Write("nas/x", ""))
	shop := filepath.Dir(a.Write("nas/shop/x", ""))
	a.Set("inbox", filepath.Join(nas, "inbox"), "max-attempts", 1)
	a.Add(task.Patch{"name": "agent", "prompt": "Go", "workdir": shop, "cron": "@yearly"})
	a.Add(task.Patch{"name": "command", "command": "true", "workdir": shop, "cron": "@yearly"})
	a.Quit()
	hang(t, nas)
	a.Start()

	var asked sync.WaitGroup
	for _, args := range [][]string{
		{"add", "--workdir", nas + "/blog", "Go"},
		{"add", "--paused", "--", nas + "/program"},
		{"add", "--paused", "--env", "PATH=" + nas, "--", "program"},
		{"edit", "agent", "--worktree"},
		{"config", "set", "worktree", "true"},
		{"config", "set", "inbox", nas + "/other"},
		{"scan"},
		{"doctor"},
		{"import", "crontab", a.Write("crontab", "HOME="+nas+"\n@yearly true\n@yearly false\n")},
		{"run", "agent", "--wait"},
		{"run", "command", "--wait"},
	} {
		asked.Go(func() {
			if out := a.CLI(args...); !strings.Contains(out.Stdout+out.Stderr, "does not answer within 5s") {
				t.Errorf("errand %q: %s", args, out)
			}
		})
	}
	if _, err := rig.Try(a, ops.Import, ops.ImportRequest{Source: "autoqueue", Path: nas + "/queue"}); err == nil || !strings.Contains(err.Error(), "does not answer") {
		t.Errorf("an import from it: %v", err)
	}
	// The mount never answers, so whatever waited for it would never get here.
	a.OK("add", "--name", "elsewhere", "--", "true")
	a.OK("wait", "elsewhere")
	asked.Wait()
	a.OK("edit", "agent", "--priority", "9")
	a.OK("config", "unset", "inbox")
	a.Write(".errand/inbox/later.md", "Go")
	a.OK("scan")
	a.OK("wait", "later")
	a.OK("rm", "agent", "command")
	a.OK("quit") // the kernel may keep its process until the mount is gone
}

func TestAHungFolderOnThePathIsPassedOver(t *testing.T) {
	if !inOwnMounts(t) {
		return
	}
	a := rig.New(t)
	nas := filepath.Dir(a.Write("nas/x", ""))
	a.Write(".profile", "PATH=/usr/bin:/bin:"+nas+"\n")
	hang(t, nas)
	a.Start()
	a.Set("agents.codex.command", "codex")
	if out := a.CLI("doctor"); !strings.Contains(out.Stdout, "does not answer within 5s") {
		t.Errorf("errand doctor: %s", out)
	}
	a.OK("add", "--name", "plain", "--", "true")
	a.OK("wait", "plain")
	a.OK("quit")
}
