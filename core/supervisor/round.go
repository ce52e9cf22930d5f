// Package supervisor runs each round under a small process of its own, which outlives the
// app, enforces the time limits and ends every descendant. The app and that process meet
// only in the round's folder; assets/docs/architecture.md describes its files.
package supervisor

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"errand/core/message"
	"errand/core/task"
)

// Spec says what a round runs and within which limits.
type Spec struct {
	Argv         []string        `json:"argv"`
	Dir          string          `json:"dir"`
	Stdin        string          `json:"-"`                   // handed over with the environment, not stored
	Talks        bool            `json:"talks,omitempty"`     // the Watcher, a Talker, writes the job's input
	Timeout      time.Duration   `json:"timeout,omitempty"`   // 0 is none; machine sleep does not count
	Silence      time.Duration   `json:"silence,omitempty"`   // the same, since the last output or sign of work
	NotBefore    task.Time       `json:"notBefore,omitempty"` // waited for if it is within Lead
	Deadline     task.Time       `json:"deadline,omitempty"`
	KeepChildren bool            `json:"keepChildren,omitempty"`
	Interrupt    bool            `json:"interrupt,omitempty"` // ask the job to end as Ctrl+C does, not with SIGTERM
	LogLimit     int64           `json:"logLimit,omitempty"`  // bytes kept of each stream; 0 is 64 MiB
	Watch        json.RawMessage `json:"watch,omitempty"`     // if set, a Watcher made from it reads the output
	// Recorded saves a flush: the caller has BootID on disk with the round, and calls Recall before it adopts that.
	Recorded bool `json:"-"`
}

// Lead is time enough to record a round and hand it over.
const Lead = 5 * time.Millisecond

// leavesNothing is true if the round leaves nothing behind in its supervisor, which can then take another.
func (s Spec) leavesNothing() bool { return len(s.Watch) == 0 && !s.KeepChildren }

// The causes that the supervisor itself gives.
const (
	CauseSpawn       = "spawn"
	CauseTimeout     = "timeout"
	CauseSilence     = "silence"
	CauseDeadline    = "deadline"
	CauseInterrupted = "interrupted"
)

// Result is how a round ended.
type Result struct {
	// Cause is empty if the job exited by itself. Otherwise it is one of the constants, or
	// what was given to Stop or by the Watcher.
	Cause     string          `json:"cause,omitempty"`
	Error     string          `json:"error,omitempty"` // for spawn and interrupted: why, in English
	Phrase    message.Phrase  `json:"phrase,omitzero"`
	ExitCode  *int            `json:"exitCode,omitempty"` // 128+n after a signal; nil if it never ran or is unknown
	Signal    string          `json:"signal,omitempty"`   // such as SIGKILL
	StartedAt task.Time       `json:"startedAt"`
	EndedAt   task.Time       `json:"endedAt"`
	Elapsed   time.Duration   `json:"elapsed"`         // without machine sleep
	Tail      string          `json:"tail,omitempty"`  // the last 16,000 characters of output, valid UTF-8
	Watch     json.RawMessage `json:"watch,omitempty"` // from Watcher.Finish; empty if there was none, or it failed
	// NoRoom passes from a supervisor to Run alone: a full disk kept the job from starting.
	NoRoom bool `json:"noRoom,omitempty"`
}

// Says is Error in any language.
func (r Result) Says() message.Phrase { return r.Phrase.Or(r.Error) }

func (r *Result) explain(why message.Phrase) { r.Error, r.Phrase = why.String(), why }

// Watcher reads a job's output inside the supervisor. Its methods are never called at the
// same time.
type Watcher interface {
	// Line gets each line without its ending, cut to MaxLine bytes. It must not keep the slice.
	Line(stderr bool, line []byte) Verdict
	Finish() json.RawMessage
}

// Follower is the Watcher of a job that starts commands for someone else, as an agent does, and
// says only later what they did.
type Follower interface {
	// Relays is true if the job passes its commands' output on. Whatever writes straight to the
	// round's output is then the job itself, whose idling is no work.
	Relays() bool
	// Tick is called every second, for what the job records elsewhere. Events count as output.
	Tick() Verdict
}

// Talker is the Watcher of a job that takes more input while it runs.
type Talker interface {
	// Talk is given Spec.Stdin, and runs beside the other methods. The input ends when it returns.
	Talk(input io.Writer, first string)
}

// MaxLine is the most that a Watcher sees of one line.
const MaxLine = 8 << 20

// Verdict is a Watcher's answer to one line.
type Verdict struct {
	Events []task.Event  // appended to the round's event log; a zero At becomes now
	End    string        // end the round with this cause; the first End stands
	Grace  time.Duration // how long the job may still take to exit by itself
	Resume bool          // calls off an End whose Grace has not run out
}

const (
	specFile    = "spec.json"
	lockFile    = "lock"
	startedFile = "started"
	stopFile    = "stop"
	resultFile  = "result.json"

	// formatVersion rises when an older supervisor would misread the spec. An upgrade can
	// pair any app with any later supervisor, so old versions stay readable.
	formatVersion = 1

	// markerName is the variable by which a round's processes are known without their supervisor.
	markerName = "ERRAND_ROUND"
)

// storedSpec is the content of spec.json.
type storedSpec struct {
	Version int    `json:"version"`
	ID      string `json:"id"`   // the marker's value
	Boot    string `json:"boot"` // the boot during which it was written
	Spec
}

// process names one process for good: an id alone is reused.
type process struct {
	PID   int    `json:"pid"`
	Start uint64 `json:"start"` // in the system's own unit
}

func readJSON(dir, name string, into any) error {
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// stopCause is the cause of the stop request, or "" if there is none.
func stopCause(dir string) string {
	data, _ := os.ReadFile(filepath.Join(dir, stopFile))
	cause, _, _ := strings.Cut(string(data), "\n")
	if unwritten, ok := unwrittenStops.Load(dir); ok && cause == "" {
		return unwritten.(string)
	}
	return cause
}

// saveResult puts the result in place, whole or not at all.
func saveResult(dir string, result Result) error {
	data, err := json.Marshal(result)
	if err != nil {
		return err
	}
	temp := filepath.Join(dir, resultFile+".tmp")
	if err = os.WriteFile(temp, data, 0o600); err != nil {
		_ = os.Remove(temp)
		// On a full disk the spec's block is still ours, and enough for a short result.
		result.Tail = lastCharacters([]byte(result.Tail), 400)
		data, _ = json.Marshal(result)
		temp = filepath.Join(dir, specFile)
		err = Overwrite(temp, data)
	}
	if err != nil {
		return err
	}
	return os.Rename(temp, filepath.Join(dir, resultFile))
}

// Overwrite gives a file new content in the blocks that it has, which works on a full disk.
func Overwrite(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil {
		err = file.Truncate(int64(len(data)))
	}
	return errors.Join(err, file.Close())
}

// unstarted is the result of a round whose job never ran.
func unstarted(cause string, err error) Result {
	now := task.At(time.Now())
	result := Result{Cause: cause, StartedAt: now, EndedAt: now}
	result.explain(message.Of(err))
	return result
}
