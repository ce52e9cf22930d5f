package supervisor

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"errand/core/host"
	"errand/core/message"
	"errand/core/task"
)

// resultPatience is how long a result that can be neither stored nor reported is held on to.
const resultPatience = time.Hour

// Main is the supervisor process for the round that it is handed. watch makes a Watcher from Spec.Watch.
func Main(watch func(json.RawMessage) (Watcher, error)) int {
	r := &round{self: identify(os.Getpid())}
	unlock := inheritLock(r.self)
	// Reflection is slow the first time, so it is done while a spare waits anyway.
	_ = json.Unmarshal([]byte("{}"), &r.spec)
	dir, env, stdin, err := readHandover(os.Stdin)
	if err == nil {
		err = readJSON(dir, specFile, &r.spec)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "errand:", err)
		return 2
	}
	r.dir, r.spec.Stdin = dir, stdin
	result, err := r.supervise(env, watch)
	if err != nil {
		fmt.Fprintln(os.Stderr, "errand:", err)
		return 1
	}
	if result.NoRoom { // not stored: the round is as good as new
		_ = json.NewEncoder(os.Stdout).Encode(result)
		return 0
	}
	deliver(dir, result, unlock)
	if r.kept {
		r.addToMarker("over", "true")
		// Kept children would die of a closed pipe at their next write.
		r.output.readers.Wait()
	}
	return 0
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
	// Listening takes a while to set up, so the job did not wait for it. A request from
	// before now is in the stop file.
	r.requests = listen(r.self)
	var cause string
	if _, err := os.Stat(filepath.Join(r.dir, stopFile)); err == nil && !j.hasExited() {
		cause = r.causeOf(stopRequest)
	} else {
		cause = r.await(j, began)
	}
	if cause == "" && j.endedByTerm() {
		// A shutdown signals every process, and the job's signal may have come first.
		select {
		case req := <-r.requests:
			cause = r.causeOf(req)
		case <-time.After(100 * time.Millisecond):
		}
	}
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
		r.awaitUpkeep(j, began)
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
func deliver(dir string, result Result, unlock func()) {
	defer unlock()
	if _, wanted := readStarted(dir); wanted {
		_ = os.MkdirAll(dir, 0o700) // someone may have emptied runs/
	}
	err := saveResult(dir, result)
	if err == nil {
		unlock()
	}
	if json.NewEncoder(os.Stdout).Encode(result) == nil {
		return // the app makes it durable, in the database
	}
	for since := time.Now(); err != nil && time.Since(since) < resultPatience; err = saveResult(dir, result) {
		if _, err := os.Stat(dir); err != nil {
			return
		}
		time.Sleep(time.Second)
	}
	if file, err := os.OpenFile(filepath.Join(dir, resultFile), os.O_WRONLY, 0); err == nil {
		_ = file.Sync()
		_ = file.Close()
	}
}
