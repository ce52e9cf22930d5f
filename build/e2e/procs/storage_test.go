//go:build linux

package procs

import (
	"bytes"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

// withOwnDisk runs the test again in a private mount namespace, where the home is a small
// file system of its own.
func withOwnDisk(t *testing.T, test func(*rig.App)) {
	t.Parallel()
	const inside = "ERRAND_TEST_OWN_DISK"
	if os.Getenv(inside) == "" {
		again := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v")
		again.Env = append(os.Environ(), inside+"=1", "ERRAND_TEST_BIN="+filepath.Dir(rig.Errand(t)))
		again.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		if out, err := again.CombinedOutput(); err != nil || !bytes.Contains(out, []byte("--- PASS: "+t.Name())) {
			t.Fatalf("in a user namespace: %v\n%s", err, out)
		}
		return
	}
	a := rig.New(t)
	must(t, a.Home.Prepare())
	must(t, syscall.Mount("tmpfs", string(a.Home), "tmpfs", 0, "size=16m,mode=700"))
	defer func() { _ = syscall.Unmount(string(a.Home), syscall.MNT_DETACH) }()
	test(a)
	a.Quit()
}

func fill(a *rig.App) (free func()) {
	if os.WriteFile(a.Home.Path("filler"), make([]byte, 17<<20), 0o600) == nil {
		a.T.Fatal("the disk did not fill")
	}
	return func() { must(a.T, os.Remove(a.Home.Path("filler"))) }
}

func wantRefusal(a *rig.App, out rig.Output, words ...string) {
	a.T.Helper()
	for _, word := range words {
		if out.Code != 1 || !strings.Contains(out.Stderr, word) {
			a.T.Fatalf("want a refusal with %q, got %s", word, out)
		}
	}
}

func TestFullDisk(t *testing.T) {
	withOwnDisk(t, func(a *rig.App) {
		a.Start()
		a.Set("max-concurrent", 1)
		script(a, "running", strings.Replace(gated, "echo after", "seq 100000", 1))
		script(a, "waiting", "echo ran >>waiting")
		awaitOutput(a, "running", "before")
		free := fill(a)

		wantRefusal(a, a.CLI("add", "--name", "refused", "--", "touch", "refused"), "full")
		a.Write("go", "")
		rig.Until(t, "the job to end although its output has no room", func() bool { return len(a.Processes()) == 0 })
		if status := rig.Do(a, ops.AppStatus, ops.None{}); !strings.Contains(status.Problem, "full") || a.Read("waiting") != "" {
			t.Errorf("problem %q; the waiting job wrote %q", status.Problem, a.Read("waiting"))
		}

		a.Kill() // so that the result is known only from the full disk
		free()
		a.Start()
		if run := want(a, "running", task.Failed, task.ReasonExit); task.Value(run.ExitCode) != 42 || !strings.HasSuffix(run.Output, "100000\n") {
			t.Errorf("%+v", run.RunWithOutput)
		}
		want(a, "waiting", task.Done, "")
		if a.CLI("show", "refused").Code != 1 || a.Read("waiting") != "ran\n" {
			t.Error("a refused task exists, or a run was repeated")
		}
	})
}

func TestAppRecoversWhenThereIsRoomAgain(t *testing.T) {
	withOwnDisk(t, func(a *rig.App) {
		a.Start()
		a.Set("channels.log.command", "cat >>told")
		script(a, "job", gated)
		awaitOutput(a, "job", "before")
		free := fill(a)
		a.Write("go", "")
		rig.Until(t, "the problem to show", func() bool { return rig.Do(a, ops.AppStatus, ops.None{}).Problem != "" })
		rig.Until(t, "the channel to be told", func() bool { return strings.Contains(a.Read("told"), "Errand cannot save") })
		free()
		want(a, "job", task.Failed, task.ReasonExit)
		rig.Until(t, "the problem to clear", func() bool { return rig.Do(a, ops.AppStatus, ops.None{}).Problem == "" })
	})
}

func TestAQueueWaitsOutAFullDisk(t *testing.T) {
	withOwnDisk(t, func(a *rig.App) {
		a.Start()
		a.Set("dispatch", false)
		const names = "a b c d e f g h i j"
		for name := range strings.FieldsSeq(names) {
			script(a, name, "echo "+name+" >>ledger")
		}
		// The database's log keeps its size, so from here on commits succeed on a full disk.
		rig.Do(a, ops.BoardSave, ops.BoardState{State: strings.Repeat("x", 2<<20)})
		rig.Do(a, ops.BoardSave, ops.BoardState{State: strings.Repeat("y", 2<<20)})
		rig.Do(a, ops.BoardSave, ops.BoardState{})
		free := fill(a)
		a.Set("dispatch", true)
		holds := func() {
			t.Helper()
			rig.Until(t, "the problem to show", func() bool { return strings.Contains(a.OK("status"), "is full") })
			if queue := a.OK("queue"); strings.Count(queue, "held: Errand's disk is full") != 10 || a.Read("ledger") != "" {
				t.Fatalf("%s\nran: %s", queue, a.Read("ledger"))
			}
		}
		holds()
		for _, end := range []func(){a.Quit, a.Kill, a.Quit} {
			end()
			fill(a) // with whatever the app has let go of
			a.Start()
			holds()
		}
		free()
		for name := range strings.FieldsSeq(names) {
			want(a, name, task.Done, "")
		}
		if ran := slices.Sorted(strings.FieldsSeq(a.Read("ledger"))); strings.Join(ran, " ") != names {
			t.Errorf("ran %q", ran)
		}
		if problem := rig.Do(a, ops.AppStatus, ops.None{}).Problem; problem != "" {
			t.Error(problem)
		}
		must(t, os.RemoveAll(a.Home.Backups()))
		a.Quit() // an app that started without room makes its backups all the same
		if backups, _ := os.ReadDir(a.Home.Backups()); len(backups) != 1 {
			t.Errorf("backups: %v", backups)
		}
		a.Start()
		want(a, "j", task.Done, "")
	})
}

// The gate is under way when the disk fills, so the command's round is past the queue.
func TestANextRoundWaitsForRoom(t *testing.T) {
	withOwnDisk(t, func(a *rig.App) {
		a.Start()
		for _, name := range []string{"goes-on", "stopped"} {
			script(a, name, "echo "+name+" >>ledger", "--only-if", "echo before; until test -e go; do sleep 0.02; done")
			awaitOutput(a, name, "before")
		}
		rig.Do(a, ops.BoardSave, ops.BoardState{State: strings.Repeat("x", 2<<20)})
		rig.Do(a, ops.BoardSave, ops.BoardState{State: strings.Repeat("y", 2<<20)})
		rig.Do(a, ops.BoardSave, ops.BoardState{})
		free := fill(a)
		a.Write("go", "")
		rig.Until(t, "both to wait", func() bool {
			return strings.Contains(rig.Do(a, ops.AppStatus, ops.None{}).Problem, "space") && a.Runs("stopped")[0].Rounds+a.Runs("goes-on")[0].Rounds == 2
		})
		a.OK("stop", "stopped")
		want(a, "stopped", task.Stopped, task.ReasonUser)
		free()
		if want(a, "goes-on", task.Done, ""); a.Read("ledger") != "goes-on\n" {
			t.Errorf("ran %q", a.Read("ledger"))
		}
	})
}

func TestStopOnAFullDisk(t *testing.T) {
	withOwnDisk(t, func(a *rig.App) {
		a.Start()
		script(a, "runaway", "sleep 600; :")
		awaitSleepers(a, 1)
		free := fill(a)
		wantRefusal(a, a.CLI("stop", "runaway"), "being stopped", "full") // the job that filled the disk is the one that must be stoppable
		rig.Until(t, "the job to end", func() bool { return len(a.Processes()) == 0 })
		free()
		want(a, "runaway", task.Stopped, task.ReasonUser)
	})
}

func TestReadOnlyHome(t *testing.T) {
	withOwnDisk(t, func(a *rig.App) {
		a.Start()
		script(a, "job", "true")
		a.Wait("job")
		a.Quit()
		wantNothingLeft(a)
		must(t, syscall.Mount("", string(a.Home), "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
		wantRefusal(a, a.CLI("serve", "--port", "0"), "read-only", string(a.Home))
		must(t, syscall.Mount("", string(a.Home), "", syscall.MS_REMOUNT, ""))
		a.Start()
		want(a, "job", task.Done, "")
	})
}

func TestUnusableDatabaseIsRefusedAndLeftAlone(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func([]byte) []byte
		word  string
	}{
		"newer":     {func(db []byte) []byte { binary.BigEndian.PutUint32(db[60:], 999); return db }, "newer Errand"}, // user_version
		"cut short": {func(db []byte) []byte { return db[:len(db)/2] }, "damaged"},
		"scribbled": {func(db []byte) []byte { copy(db[8192:], bytes.Repeat([]byte("x"), 8192)); return db }, "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			a := serve(t)
			a.Quit()
			sound, err := os.ReadFile(a.Home.Database())
			must(t, err)
			spoiled := c.spoil(sound)
			must(t, os.WriteFile(a.Home.Database(), spoiled, 0o600))
			wantRefusal(a, a.CLI("serve", "--port", "0"), c.word, a.Home.Database())
			if a.Read(".errand/errand.db") != string(spoiled) {
				t.Error("the database was changed")
			}
		})
	}
}

func TestRestoringTheDailyBackup(t *testing.T) {
	a := serve(t)
	script(a, "kept", "echo first")
	a.Wait("kept")
	a.Quit()
	a.Start()
	var backups []string
	rig.Until(t, "the backup", func() bool {
		backups, _ = filepath.Glob(filepath.Join(a.Home.Backups(), "errand-*.db"))
		return len(backups) > 0
	})
	script(a, "later", "exit 3")
	a.Wait("later")
	a.Quit()
	a.Write(".errand/errand.db", strings.Repeat("garbage", 1000))
	wantRefusal(a, a.CLI("serve", "--port", "0"), "damaged", a.Home.Backups())

	restore := exec.Command("sh", "-ec", `mkdir aside; mv errand.db* aside; cp "$0" errand.db`, backups[0])
	restore.Dir = string(a.Home)
	must(t, restore.Run())
	a.Start()
	if run := want(a, "kept", task.Done, ""); run.Output != "first\n" {
		t.Errorf("output %q", run.Output)
	}
	// The backup knows nothing of the later run, whose result must not be taken for this one's.
	script(a, "new", "echo new")
	if run := want(a, "new", task.Done, ""); run.Output != "new\n" {
		t.Errorf("output %q", run.Output)
	}
}
