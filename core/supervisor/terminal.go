package supervisor

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"errand/core/host"
	"errand/core/message"
	"errand/core/task"
)

// Attend makes this process the supervisor of a round whose job has its terminal. The app adopts
// the round like any other, so it also clears up after this process if that is killed.
func Attend(ctx context.Context, dir string, spec Spec, env []string, watch func(json.RawMessage) (Watcher, error)) (Result, error) {
	lock, err := lockRound(ctx, dir)
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = lock.Close() }()
	if _, over := recoverResult(dir); over {
		return Result{}, message.Error("steering.too-late")
	}
	r := &round{dir: dir, self: identify(os.Getpid()), spec: storedSpec{formatVersion, rand.Text(), BootID(), spec}}
	r.requests = listen(r.self)
	stored, _ := json.Marshal(r.spec) // it holds nothing that could fail
	if err := cmp.Or(os.WriteFile(filepath.Join(dir, specFile), stored, 0o600), r.mark()); err != nil {
		return Result{}, notRecorded(err)
	}
	startedAt := task.At(time.Now())
	out, err := newOutput(dir, spec, watch)
	var result Result
	if err == nil {
		result, err = r.attend(ctx, host.Setenv(withGitInForeground(env), markerName+"="+r.spec.ID, "PWD="+spec.Dir))
		if follower, ok := out.watcher.(Follower); ok { // for its last words
			out.tick(follower)
		}
		_, result.Watch = out.finish(false)
	}
	if err != nil {
		result = unstarted(CauseSpawn, err)
	}
	result.StartedAt, result.EndedAt, result.Elapsed = startedAt, task.At(time.Now()), time.Since(startedAt.Std())
	return result, errors.Join(err, saveResult(dir, result))
}

// attend runs the job on this process's streams, until it and all that it started have ended.
func (r *round) attend(ctx context.Context, env []string) (result Result, err error) {
	argv := r.spec.Argv
	if isBatch(argv[0]) {
		if argv, err = batchCommand(argv[0], argv[1:], env); err != nil {
			return result, err
		}
	}
	hangUp := make(chan os.Signal, 1)
	signal.Notify(hangUp, syscall.SIGHUP)
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGQUIT) // those keys are for the job
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = r.spec.Dir, env, os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return result, message.Error("supervisor.cannot-start", argv[0], err)
	}
	job := identify(cmd.Process.Pid)
	r.addToMarker("job", job.json())
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	select {
	case <-exited:
	case <-hangUp:
		result.Cause = CauseInterrupted
	case req := <-r.requests:
		result.Cause = r.causeOf(req)
	}
	if result.Cause != "" && cmd.Process.Signal(syscall.SIGTERM) != nil {
		_ = cmd.Process.Kill() // Windows has no gentler way
	}
	sweep(r.spec.ID, started{Supervisor: r.self, Job: job})
	<-exited
	if result.Cause == "" && len(hangUp) > 0 { // the job's signal came first
		result.Cause = CauseInterrupted
	}
	result.ExitCode = new(cmd.ProcessState.ExitCode())
	return result, nil
}
