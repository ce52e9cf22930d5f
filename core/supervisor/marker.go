package supervisor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"errand/core/host"
	"errand/core/task"
)

// A round's start marker is written twice: in its folder, and in this folder of the home.
// People empty runs/ to make room, and a round that has begun must not look new after that.
const markersFolder = "started"

// started is the content of the start marker: one JSON line before the job starts, and
// more that add to it.
type started struct {
	At         task.Time `json:"at,omitempty"`
	ID         string    `json:"id,omitempty"`   // as in the spec
	Boot       string    `json:"boot,omitempty"` // the same
	Supervisor process   `json:"supervisor,omitzero"`
	Job        process   `json:"job,omitzero"`
	Over       bool      `json:"over,omitempty"` // the supervisor lives on, for kept children or another round
}

// markerPaths gives the marker in the round's folder and, if that is in a home, the second one.
func markerPaths(dir string) []string {
	paths := []string{filepath.Join(dir, startedFile)}
	run := filepath.Dir(dir)
	if runs := filepath.Dir(run); filepath.Base(runs) == "runs" {
		paths = append(paths, filepath.Join(filepath.Dir(runs), markersFolder, filepath.Base(run)+"-"+filepath.Base(dir)))
	}
	return paths
}

// readStarted gives as much of the start marker as was written.
func readStarted(dir string) (s started, exists bool) {
	for _, path := range markerPaths(dir) {
		file, err := os.Open(path)
		if err != nil {
			exists = exists || !errors.Is(err, os.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
			continue
		}
		exists = true
		for lines := json.NewDecoder(file); err == nil; {
			err = lines.Decode(&s)
		}
		_ = file.Close()
	}
	return s, exists
}

// mark claims the round. It gives os.ErrExist if the round is another's, and after any
// other error leaves it as it was.
func (r *round) mark() (err error) {
	line := fmt.Sprintf(`{"at":"%s","id":"%s","boot":"%s","supervisor":%s}`+"\n", time.Now().UTC().Format(time.RFC3339Nano), r.spec.ID, r.spec.Boot, r.self.json())
	var made []string
	defer func() {
		for _, path := range made {
			if err != nil {
				_ = os.Remove(path)
			}
		}
	}()
	for _, path := range markerPaths(r.dir) {
		_ = os.Mkdir(filepath.Dir(path), 0o700) // it mostly exists, and else the next step says why not
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		made = append(made, path)
		if _, err = file.WriteString(line); err == nil && r.spec.Boot == "" {
			err = file.Sync() // with no name for this boot, only the marker can rule out a start
		}
		if err = cmp.Or(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// addToMarker appends a field, and is true if every copy has it. The marker's block has room for it even on a full disk.
func (r *round) addToMarker(name, value string) bool {
	added := true
	for _, path := range markerPaths(r.dir) {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err == nil {
			_, err = fmt.Fprintf(file, `{"%s":%s}`+"\n", name, value)
			_ = file.Close()
		}
		added = added && err == nil
	}
	return added
}

// json spares the start marker the cost of reflection in a process that has just begun.
func (p process) json() string { return fmt.Sprintf(`{"pid":%d,"start":%d}`, p.PID, p.Start) }

// awaitUnlocked waits for a supervisor whose lock was removed with the round's folder.
func awaitUnlocked(ctx context.Context, dir string) error {
	for {
		marker, _ := readStarted(dir)
		if _, err := os.Stat(filepath.Join(dir, resultFile)); err == nil || marker.ID == "" || marker.Over || marker.Boot != BootID() || !marker.Supervisor.alive() {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// Forget removes the second marker of a round whose result is in the database.
func Forget(dir string) {
	for _, path := range markerPaths(dir)[1:] {
		_ = os.Remove(path) // a round that never started has none
	}
}

// ForgetOthers removes the second markers that a crash has left of runs that are not live.
func ForgetOthers(home host.Home, isLive func(run int64) bool) {
	entries, _ := os.ReadDir(home.Path(markersFolder)) // no folder, no markers
	for _, entry := range entries {
		number, _, _ := strings.Cut(entry.Name(), "-")
		if run, _ := strconv.ParseInt(number, 10, 64); !isLive(run) {
			_ = os.Remove(home.Path(markersFolder, entry.Name()))
		}
	}
}

// HasStarted is true once a process has claimed the round.
func HasStarted(dir string) bool {
	_, exists := readStarted(dir)
	return exists
}
