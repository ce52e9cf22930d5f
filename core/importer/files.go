package importer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"errand/core/api/wire"
	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/reach"
	"errand/core/task"
)

const (
	jobsFile   = "jobs.json"
	ledgerFile = "queue-ledger.json"
	// A jobs.json holds up to 200 outputs of 16,000 characters for each job.
	maxStoreBytes   = 256 << 20
	maxStoreValues  = 5_000_000
	maxRows         = 20_000
	maxCrontabBytes = 1 << 20
	// Each job gets a copy of the variables above it.
	maxCronVariables, maxCopiedBytes, bytesPerVariable = 200, 32 << 20, 64
)

func timerAgentHome() string {
	return host.ExpandUser(cmp.Or(os.Getenv("TIMER_AGENT_HOME"), "~/.cloudcli-timer-agent"))
}

func autoQueueHome() string {
	return filepath.Join(host.ExpandUser(cmp.Or(os.Getenv("DSH_HOME"), "~/.dsh")), "queue")
}

// recognise tells a source by its file's name, or by what its folder holds.
func recognise(path string) string {
	switch name := strings.ToLower(filepath.Base(path)); {
	case isFolder(path) && (exists(filepath.Join(path, ledgerFile)) || isFolder(filepath.Join(path, "tasks"))), name == ledgerFile:
		return autoQueue
	case isFolder(path), filepath.Ext(name) == ".json":
		return timerAgent
	default:
		return crontab
	}
}

func exists(path string) bool {
	_, err := reach.Stat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := reach.Stat(path)
	return err == nil && info.IsDir()
}

// locate takes a plugin's folder, or its main file, and gives both.
func locate(path, name string) (folder, file string) {
	if isFolder(path) {
		return path, filepath.Join(path, name)
	}
	return filepath.Dir(path), path
}

func readText(path string, limit int64) ([]byte, error) {
	info, err := reach.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, message.Error("importer.not-a-file", path)
	case info.Size() > limit:
		return nil, message.Error("importer.file-too-large", path, limit>>20)
	}
	file, err := reach.Look(path, func() (*os.File, error) { return os.Open(path) })
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
}

// readSideFile reads an object that a plugin may keep beside its tasks. If it is not
// there it is empty.
func readSideFile(path string) (wire.Fields, error) {
	data, err := readText(path, 1<<20)
	if errors.Is(err, os.ErrNotExist) {
		err = nil
	}
	return wire.ParseFields(data), err
}

// OldSchedulers reports a timer-agent that still runs, going by its lock file.
// autoqueue keeps no such file.
func OldSchedulers() []ops.Finding {
	return runningTimerAgent(timerAgentHome())
}

func runningTimerAgent(folder string) []ops.Finding {
	lock, _ := readSideFile(filepath.Join(folder, "server.lock"))
	pid := wire.Get[int](lock, "pid")
	if pid <= 0 || !alive(pid) {
		return nil
	}
	finding := ops.Finding{Topic: "other-scheduler", Level: "problem"}
	return []ops.Finding{finding.Saying(message.New("importer.still-running", pid), message.New("importer.turn-off"))}
}

func alive(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	// On Windows, finding it is the test. Signal 0 is delivered to nobody.
	return runtime.GOOS == "windows" || process.Signal(syscall.Signal(0)) == nil
}

// history reads the executions of a row, oldest first. One that cannot be read is counted
// in a note, and does not cost the task.
func (e *entry) history(row wire.Fields, readRun func(wire.Fields) ops.RunWithOutput) {
	lost := 0
	for _, raw := range wire.Get[[]json.RawMessage](row, "executions") {
		f := wire.ParseFields(raw)
		run := readRun(f)
		if f.Err() != nil || f.Text("id") == "" || run.StartedAt == 0 {
			lost++
			continue
		}
		if run.State == "" || run.EndedAt == 0 {
			interrupted(&run.Run)
		}
		run.QueuedAt, run.Attempts, run.Rounds, run.SessionID = run.StartedAt, max(run.Attempts, 1), 1, f.Text("sessionId")
		if text := f.Text("error"); run.State != task.Done && text != "" {
			run.SetMessage(message.Plain(text))
		}
		e.task.Runs = append(e.task.Runs, run)
	}
	if lost > 0 {
		e.notes = append(e.notes, message.New("importer.lost-runs", lost))
	}
}

// decode reads a plugin's main file, and says on which line its JSON breaks.
func decode(data []byte, into any) error {
	if !utf8.Valid(data) {
		return message.Error("importer.not-utf8")
	}
	if err := task.CheckParts(data, maxStoreValues); err != nil {
		return err
	}
	if broken, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		return message.Error("common.about", message.New("importer.line", 1+bytes.Count(data[:broken.Offset], []byte("\n"))), broken)
	}
	return task.DecodeStrict(data, into)
}

var errTooManyRows = message.Error("importer.too-many-tasks", maxRows)

// whereOf names a row by its own id, or else by its place.
func whereOf(id string, index int) message.Phrase {
	if id == "" {
		return message.New("importer.row", index+1)
	}
	return message.Plain(id)
}

// refuseRepeats keeps a second row with the same id from passing as already imported.
func refuseRepeats(entries []entry) []entry {
	seen := map[string]bool{}
	for i, e := range entries {
		if e.err == nil && seen[e.task.ID] {
			entries[i].err = message.Error("importer.repeated-id")
		}
		seen[e.task.ID] = seen[e.task.ID] || e.err == nil
	}
	return entries
}
