package supervisor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"errand/core/message"
	"errand/core/task"
)

// launchTries bounds how often a supervisor may die before it has started the job.
const launchTries = 3

// Run launches the round in dir, or adopts or ingests the one that is there, and blocks
// until its result. prepare is called only if the round must be launched, and gives its
// spec and environment; the environment is never written to disk. Ending ctx leaves the
// round running and returns ctx.Err(). Any other trouble is a Result, except a full disk:
// then prepare and the launch are tried again until there is room or the round is stopped.
func (l *Launcher) Run(ctx context.Context, dir string, prepare func() (Spec, []string, error)) (Result, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return unstarted(CauseSpawn, notRecorded(err)), nil
	}
	defer unwrittenStops.Delete(dir)
	defer l.waiting.Delete(dir)
	for pause := longestRoomPause / 8; ; pause = min(2*pause, longestRoomPause) {
		result, err := l.try(ctx, dir, prepare)
		if !result.NoRoom {
			return result, err
		}
		if cause := l.awaitRoom(ctx, dir, result.Says(), pause); cause != "" {
			return unstarted(cause, nil), nil
		} else if ctx.Err() != nil {
			return Result{}, ctx.Err()
		}
	}
}

// try is Run without the wait for room.
//
// Whoever holds the folder's lock decides the round's fate. A launcher hands the lock to
// its supervisor without ever letting go, so a successor cannot slip in between the two.
func (l *Launcher) try(ctx context.Context, dir string, prepare func() (Spec, []string, error)) (Result, error) {
	prepared := sync.OnceValues(func() (order, error) {
		spec, env, err := prepare()
		return order{spec, env}, err
	})
	var failure error
	for try := 0; ; try++ {
		lock, err := lockRound(ctx, dir)
		if err != nil {
			return withoutLock(ctx, dir, err)
		}
		result, over := recoverResult(dir)
		if !over && try < launchTries && !IsDiskFull(failure) {
			var supervisor *launched
			if supervisor, failure = l.launch(dir, lock, prepared); failure == nil {
				_ = lock.Close()
				if result, failure = l.wait(ctx, dir, supervisor); result.NoRoom {
					failure = message.Error("supervisor.disk-full", result.Says())
				} else if failure == nil {
					return result, nil
				}
				continue
			}
		}
		if !over {
			if result = unlaunched(failure); result.NoRoom {
				_ = os.Remove(filepath.Join(dir, specFile)) // after a reboot it would stand for a start
			} else {
				_ = saveResult(dir, result)
			}
		}
		_ = lock.Close()
		return result, nil
	}
}

// lockRound returns once no supervisor has the round.
func lockRound(ctx context.Context, dir string) (*os.File, error) {
	if _, err := os.Stat(filepath.Join(dir, startedFile)); err != nil {
		if err := awaitUnlocked(ctx, dir); err != nil {
			return nil, err
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return acquire(ctx, dir)
}

// withoutLock says what can be said of a round whose lock cannot be had.
func withoutLock(ctx context.Context, dir string, cause error) (Result, error) {
	var result Result
	if ctx.Err() != nil {
		return result, ctx.Err()
	}
	if readJSON(dir, resultFile, &result) == nil {
		return result, nil
	}
	if _, exists := readStarted(dir); exists {
		return unstarted(CauseInterrupted, message.Error("supervisor.folder-unusable", cause)), nil
	}
	return unlaunched(notRecorded(cause)), nil
}

func notRecorded(err error) error {
	return message.Error("supervisor.home-unwritable", err)
}

// recoverResult gives the result of a round that no supervisor holds, unless it is certain that
// the job never started and still should.
func recoverResult(dir string) (result Result, over bool) {
	err := readJSON(dir, resultFile, &result)
	if err == nil {
		return result, true
	}
	var spec storedSpec
	// The start marker is not flushed, so a power cut can lose it. The spec is flushed first, or recalled.
	marker, begun := readStarted(dir)
	rebooted := readJSON(dir, specFile, &spec) == nil && spec.Boot != BootID() || marker.ID != "" && marker.Boot != BootID()
	cause := stopCause(dir)
	switch {
	case rebooted:
		result = interrupted(dir, marker, message.New("supervisor.rebooted"))
	case begun || !errors.Is(err, os.ErrNotExist):
		sweep(cmp.Or(spec.ID, marker.ID), marker)
		result = interrupted(dir, marker, message.New("supervisor.killed"))
	case cause != "":
		result = unstarted(cause, nil)
	default:
		return Result{}, false
	}
	if cause != "" {
		result.Cause = cause
		result.explain(message.Phrase{})
	}
	_ = saveResult(dir, result)
	return result, true
}

// Recall makes up for a spec that a power cut may have lost, given the boot in which its round was recorded.
func Recall(dir, boot string) error {
	if boot == "" || boot == BootID() || readJSON(dir, specFile, new(storedSpec)) == nil {
		return nil
	}
	spec, _ := json.Marshal(storedSpec{Version: formatVersion, Boot: boot}) // it holds nothing that could fail
	return cmp.Or(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, specFile), spec, 0o600))
}

func interrupted(dir string, marker started, why message.Phrase) Result {
	result := Result{Cause: CauseInterrupted, StartedAt: marker.At, EndedAt: task.At(time.Now())}
	result.explain(why)
	if result.StartedAt == 0 {
		result.StartedAt = result.EndedAt
	}
	// The job is known to have run until its last output. The time since may have been downtime.
	if parts := segments(dir, Log); len(parts) > 0 {
		last := parts[len(parts)-1]
		result.Elapsed = max(0, last.modified.Sub(result.StartedAt.Std()))
		result.Tail = lastCharacters(readSpan(parts, max(last.end-tailBytes, unbrokenSince(parts, len(parts)-1)), last.end), tailCharacters)
	}
	return result
}

// Stop asks the round in dir to end with this cause, and returns at once. The first cause
// stands. If the round has not started, it never will.
func Stop(dir, cause string) error {
	_ = os.MkdirAll(dir, 0o700) // the next step fails too
	file, err := os.OpenFile(filepath.Join(dir, stopFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		defer func() { _ = file.Close() }()
		_, err = file.WriteString(cause + "\n")
	}
	if err != nil {
		unwrittenStops.LoadOrStore(dir, cause) // for a round that waits for room
	}
	// The supervisor listens, writes its marker and then looks for this file; this does the
	// reverse, so one always sees the other. On a full disk the wake-up alone stops the job.
	var spec storedSpec
	_ = readJSON(dir, specFile, &spec)
	marker, _ := readStarted(dir)
	if boot := cmp.Or(spec.Boot, marker.Boot); (boot == "" || boot == BootID()) && !marker.Over && wake(marker.Supervisor) && err != nil {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Sync()
}
