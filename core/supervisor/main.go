package supervisor

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"errand/core/host"
	"errand/core/message"
	"errand/core/task"
)

// resultPatience is how long a result that can be neither stored nor reported is held on to.
const resultPatience = time.Hour

// Main is the supervisor process, for the rounds that it is handed in turn. watch makes a Watcher from Spec.Watch.
func Main(watch func(json.RawMessage) (Watcher, error)) int {
	self := identify(os.Getpid())
	closeInherited()
	requests := listen(self)
	// Reflection is slow the first time, so it is done while a spare waits anyway.
	_ = json.Unmarshal([]byte("{}"), new(storedSpec))
	for first := true; ; first = false {
		r := &round{self: self, requests: requests}
		env, err := r.accept()
		if err != nil && !first {
			return 0
		}
		var result Result
		if err == nil {
			result, err = r.supervise(env, watch)
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, "errand:", err)
			return 2
		}
		if result.NoRoom { // not stored: the round is as good as new
			_ = json.NewEncoder(os.Stdout).Encode(result)
			return 0
		}
		if r.deliver(result) {
			continue
		}
		if r.kept {
			r.addToMarker("over", "true")
			// Kept children would die of a closed pipe at their next write.
			r.output.readers.Wait()
		}
		return 0
	}
}

// accept waits for a round, and gives its environment.
func (r *round) accept() (env []string, err error) {
	handed := make(chan error, 1)
	var variables []string
	go func() {
		var input io.Reader
		var err error
		input, r.unlock = takeLock(r.self)
		r.dir, variables, r.spec.Stdin, err = readHandover(input)
		handed <- err
	}()
	select {
	case err = <-handed:
	case <-r.requests: // no round is claimed yet, so the launcher can give it to another
		return nil, message.Error("supervisor.system-ended")
	}
	if err == nil {
		err = readJSON(r.dir, specFile, &r.spec)
	}
	return variables, err
}

// round is the supervisor's side of a round.
type round struct {
	dir      string
	self     process
	spec     storedSpec
	requests <-chan request
	output   *output
	input    *os.File // the writing end, if the job has any
	kept     bool     // children were left running on purpose
	clean    bool     // the job exited by itself, and nothing of it is left
	unlock   func()
}

// request is a reason from outside to end the job.
type request int

const (
	stopRequest request = iota // see the stop file
	shutdown                   // the system is ending the supervisor itself
)

// supervise claims the round and runs its job. It fails only if the round is another's.
func (r *round) supervise(env []string, watch func(json.RawMessage) (Watcher, error)) (Result, error) {
	if r.spec.Version > formatVersion {
		return unstarted(CauseSpawn, message.Error("supervisor.program-older")), nil
	}
	if err := r.mark(); errors.Is(err, os.ErrExist) {
		return Result{}, err
	} else if err != nil {
		return unlaunched(notRecorded(err)), nil
	}
	if cause := stopCause(r.dir); cause != "" {
		return unstarted(cause, nil), nil
	}
	if r.pastDeadline() {
		return unstarted(CauseDeadline, nil), nil
	}
	var err error
	if r.output, err = newOutput(r.dir, r.spec.Spec, watch); err != nil {
		return unstarted(CauseSpawn, err), nil
	}
	startedAt := task.At(time.Now())
	if due := r.spec.NotBefore; due > startedAt && due.Sub(startedAt) <= Lead { // else the clock was set back
		sleep(time.Until(due.Std()))
		startedAt = due
	}
	j, err := r.start(host.Setenv(withGitInForeground(env), markerName+"="+r.spec.ID))
	if err != nil {
		return unstarted(CauseSpawn, err), nil
	}
	r.addToMarker("job", j.leader.json())
	result := r.follow(j)
	result.StartedAt = startedAt
	return result, nil
}

// follow watches the job until it and its descendants have ended.
func (r *round) follow(j *job) Result {
	began := awake()
	cause := r.await(j, began)
	if cause == "" && j.endedByTerm() {
		// A shutdown signals every process, and the job's signal may have come first.
		select {
		case req := <-r.requests:
			cause = r.causeOf(req)
		case <-time.After(100 * time.Millisecond):
		}
	}
	deaf := false // only one request is ever delivered, so a next round could not be stopped
	switch {
	case cause != "":
		if r.spec.Talks {
			_ = r.input.Close() // or it would take an interrupt for the end of one turn
		}
		j.stop()
	case r.spec.KeepChildren:
		r.kept = !j.gone()
		j.release()
	default:
		deaf = r.awaitUpkeep(j, began)
		j.clear()
	}
	result := Result{Cause: cause}
	if cause == CauseInterrupted {
		result.explain(message.New("supervisor.system-ended"))
	}
	if j.hasExited() {
		result.ExitCode, result.Signal = &j.code, j.signal
	}
	result.Tail, result.Watch = r.output.finish(r.kept)
	r.clean = cause == "" && !deaf && j.provenGone() && r.output.drained
	result.EndedAt, result.Elapsed = task.At(time.Now()), awake()-began
	return result
}

// await returns "" once the job has exited, or else the first cause to end it.
func (r *round) await(j *job, began time.Duration) string {
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	effort := effort{at: began}
	for {
		nextLook := r.lookForWork(j, &effort)
		cause, left := r.nextLimit(began)
		if left <= 0 && !j.hasExited() {
			return cause
		}
		timer.Reset(min(left, nextLook))
		select {
		case <-j.exited:
			return ""
		case req := <-r.requests:
			return r.causeOf(req)
		case <-r.output.changed:
		case <-timer.C:
		}
	}
}

func (r *round) causeOf(req request) string {
	switch cause := stopCause(r.dir); {
	case cause != "":
		return cause
	case req == shutdown:
		return CauseInterrupted
	case r.pastDeadline(): // here and below, a full disk has refused the stop file
		return CauseDeadline
	default:
		return "user"
	}
}

func (r *round) pastDeadline() bool {
	return r.spec.Deadline != 0 && task.At(time.Now()) >= r.spec.Deadline
}

// nextLimit gives the limit that comes first, and how long to wait before looking again.
func (r *round) nextLimit(began time.Duration) (cause string, left time.Duration) {
	now := awake()
	left = 24 * time.Hour
	consider := func(applies bool, name string, remaining time.Duration) {
		if applies && remaining < left {
			cause, left = name, remaining
		}
	}
	heard, end, endAt := r.output.state()
	consider(end != "", end, endAt-now)
	consider(r.spec.Timeout > 0, CauseTimeout, began+r.spec.Timeout-now)
	consider(r.spec.Silence > 0, CauseSilence, max(heard, began)+r.spec.Silence-now)
	// Timers stand still during sleep and ignore a clock that is set; the deadline does neither.
	consider(r.spec.Deadline != 0, CauseDeadline, min(time.Until(r.spec.Deadline.Std()), 30*time.Second))
	return cause, left
}

// deliver stores the result, lets go of the round and tells the launcher, if that still lives.
// It gives true if this process then waits for another round.
func (r *round) deliver(result Result) (spare bool) {
	dir := r.dir
	defer r.unlock()
	err := saveResult(dir, result)
	if errors.Is(err, os.ErrNotExist) && HasStarted(dir) {
		_ = os.MkdirAll(dir, 0o700) // someone has emptied runs/
		err = saveResult(dir, result)
	}
	// Unless the marker says so, a late stop of this round would reach the next.
	spare = err == nil && r.clean && r.spec.leavesNothing() && r.addToMarker("over", "true")
	if err == nil {
		r.unlock()
	}
	if json.NewEncoder(os.Stdout).Encode(report{result, spare}) == nil {
		return spare // the app makes it durable, in the database
	}
	for since := time.Now(); err != nil && time.Since(since) < resultPatience; err = saveResult(dir, result) {
		if _, err := os.Stat(dir); err != nil {
			return false
		}
		time.Sleep(time.Second)
	}
	if file, err := os.OpenFile(filepath.Join(dir, resultFile), os.O_WRONLY, 0); err == nil {
		_ = file.Sync()
		_ = file.Close()
	}
	return false
}
