package taskfile

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/settings"
	"errand/core/task"
)

// A file is first moved to .taking/BATCH/, and only then offered to the service, with a
// request id made from that path. After a crash it is offered again under the same id,
// which repeats nothing. The same file dropped anew joins another batch, and runs again.

// claim is a file that has left the inbox and is neither accepted nor rejected yet.
type claim struct {
	batch string
	path  string // as it was below the inbox
}

func (in *Inbox) place(c claim) string { return filepath.Join(in.dir, takingDir, c.batch, c.path) }

// take claims the given files, and decides on them and on any that were claimed earlier.
// An error means that some are left for another try.
func (in *Inbox) take(ctx context.Context, paths []string) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	claimErr := in.claim(paths)
	defer removeEmpty(filepath.Join(in.dir, takingDir))
	claims, err := in.claims()
	errs := []error{claimErr, err}
	// Files that follow one another may come in any order, so go round until none gets in.
	for patient := true; len(claims) > 0; {
		var early []claim
		waiting := map[string]bool{}
		for _, c := range claims {
			waiting[stem(c.path)] = patient
		}
		stuck := map[string]bool{} // a newer file of a name must not overtake an older one
		for _, c := range claims {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if stuck[c.path] {
				continue
			}
			delete(waiting, stem(c.path))
			if err := in.decide(ctx, c, patient, waiting); errors.Is(err, errEarly) {
				early, waiting[stem(c.path)] = append(early, c), patient
			} else if err != nil {
				stuck[c.path] = true
				errs = append(errs, message.Error("common.about", c.path, err))
			}
		}
		if !patient {
			break
		}
		patient, claims = len(early) < len(claims), early
	}
	const mostErrors = 5
	errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil })
	return errors.Join(errs[:min(len(errs), mostErrors)]...)
}

func (in *Inbox) claim(paths []string) (err error) {
	now, touched, namesakes := time.Now().UnixNano(), map[string]bool{}, map[string]int64{}
	for _, path := range paths {
		// Of files with one name, the first is offered first, and so keeps the plain name.
		batch := fmt.Sprintf("%020d", now+namesakes[NameOf(path)])
		namesakes[NameOf(path)]++
		from, to := filepath.Join(in.dir, path), in.place(claim{batch, path})
		if moveErr := move(from, to); moveErr != nil && !errors.Is(moveErr, fs.ErrNotExist) {
			err = moveErr
		}
		touched[filepath.Dir(from)], touched[filepath.Dir(to)] = true, true
	}
	// The moves must outlast a power cut, as the tasks will. Not every system can sync a folder.
	for dir := range touched {
		if file, err := os.Open(dir); err == nil {
			_, _ = file.Sync(), file.Close()
		}
	}
	return err
}

// claims lists the claimed files, oldest batch first.
func (in *Inbox) claims() ([]claim, error) {
	var claims []claim
	err := fs.WalkDir(os.DirFS(filepath.Join(in.dir, takingDir)), ".", func(path string, entry fs.DirEntry, err error) error {
		if batch, below, ok := strings.Cut(path, "/"); err == nil && ok && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			claims = append(claims, claim{batch, filepath.FromSlash(below)})
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	return claims, err
}

var errEarly = errors.New("it follows a task that may be about to arrive")

// decide accepts or rejects a file. An error means that it stays claimed.
func (in *Inbox) decide(ctx context.Context, c claim, patient bool, waiting map[string]bool) error {
	file, err := readFile(in.place(c))
	if err != nil {
		return in.reject(ctx, c, err)
	}
	// The file beside it is the one that is meant, even if another folder's task has that name.
	if in.followsNeighbour(c, file, waiting) {
		return errEarly
	}
	notes, err := in.submit(ctx, c, file)
	if err == nil {
		return in.accept(ctx, c, notes)
	}
	switch refusal := task.AsError(err); {
	case refusal.Code == task.Internal || refusal.Code == task.Unavailable:
		return err
	case refusal.Field == "after" && (patient || in.awaits(file)):
		return errEarly
	}
	return in.reject(ctx, c, file.Explain(err))
}

// followsNeighbour is true while a file of its own folder that this one follows has yet to get in.
func (in *Inbox) followsNeighbour(c claim, file *File, waiting map[string]bool) bool {
	names, _ := file.Patch["after"].([]string)
	return slices.ContainsFunc(names, func(name string) bool {
		path := filepath.Join(filepath.Dir(c.path), name)
		_, arriving := in.arriving[path+extension(c.path)]
		return arriving || waiting[path]
	})
}

// awaits is true while a file that this one follows is still arriving.
func (in *Inbox) awaits(file *File) bool {
	names, _ := file.Patch["after"].([]string)
	for path := range in.arriving {
		if slices.Contains(names, NameOf(path)) {
			return true
		}
	}
	return false
}

func readFile(path string) (*File, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	return Read(strings.NewReader(text))
}

// submit offers the file's task, and gives what there is to say of how it was read.
func (in *Inbox) submit(ctx context.Context, c claim, file *File) (notes []message.Phrase, err error) {
	var config settings.Settings
	workspace := filepath.Dir(c.path)
	if workspace != "." || file.NeedsSettings() {
		if config, err = ops.SettingsGet.Call(ctx, in.caller, ops.None{}); err != nil {
			return nil, err
		}
	}
	if workspace != "." {
		if _, known := config.Workspaces[workspace]; !known {
			return nil, task.Refuse(task.Invalid, "taskfile.unknown-workspace", strconv.Quote(workspace), workspace)
		}
		if given := file.Patch["workdir"]; given != nil && given != workspace {
			return nil, task.RefuseField("workdir", "taskfile.other-workdir", strconv.Quote(workspace))
		}
		file.Patch["workdir"] = workspace
	}
	if err := file.Fit(&config); err != nil {
		return nil, err
	}
	request, err := file.Addition(filepath.Base(c.path))
	if err != nil {
		return nil, err
	}
	request.RequestID = fmt.Sprintf("inbox:%s:%.12x", c.batch, sha256.Sum256([]byte(c.path)))
	t, err := ops.TaskCreate.Call(ctx, in.caller, request)
	return append(file.Notes(), t.NotePhrases...), err
}

func (in *Inbox) accept(ctx context.Context, c claim, notes []message.Phrase) error {
	slog.Info("accepted a task file", "file", c.path)
	place, err := in.shelve(c, acceptedDir)
	if err != nil || notes == nil {
		return err
	}
	return in.remark(ctx, noteFile(place), c, message.Sentences(notes...))
}

// remark writes what there is to say of a file beside it.
func (in *Inbox) remark(ctx context.Context, path string, c claim, phrase message.Phrase) error {
	config, _ := ops.SettingsGet.Call(ctx, in.caller, ops.None{}) // without them, the system's language will do
	return os.WriteFile(path, []byte(host.LanguageFor(config.Language).Say("common.about", filepath.Base(c.path), phrase)+"\n"), 0o600)
}

func (in *Inbox) reject(ctx context.Context, c claim, cause error) error {
	place, err := in.shelve(c, rejectedDir)
	if err != nil {
		return err
	}
	name := filepath.Base(c.path)
	slog.Warn("rejected a task file", "file", c.path, "cause", cause)
	err = in.remark(ctx, errorFile(place), c, message.Of(cause))
	in.notify(task.Notice{Kind: "rejected", Title: name}.Saying(message.Of(cause)))
	return err
}

func errorFile(path string) string { return stem(path) + ".error.txt" }

func noteFile(path string) string { return stem(path) + ".note.txt" }

// shelve moves a file to accepted or rejected. The newest always has the plain name; an
// earlier one moves aside, with its error file, to a name that says when it was written.
func (in *Inbox) shelve(c claim, folder string) (string, error) {
	place := filepath.Join(in.dir, folder, filepath.Base(c.path))
	if earlier, err := os.Lstat(place); err == nil {
		// The name is cut so that it still fits a file system's 255 bytes.
		base := fmt.Sprintf("%.50s.%s", stem(earlier.Name()), earlier.ModTime().Format("20060102-150405"))
		aside := filepath.Join(in.dir, folder, base+extension(place))
		for n := 2; exists(aside); n++ {
			aside = filepath.Join(in.dir, folder, fmt.Sprintf("%s-%d%s", base, n, extension(place)))
		}
		if err := os.Rename(place, aside); err != nil {
			return "", err
		}
		_ = os.Rename(errorFile(place), errorFile(aside)) // it has one of the two at most
		_ = os.Rename(noteFile(place), noteFile(aside))
	}
	return place, move(in.place(c), place)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// removeEmpty removes a tree as far as it holds no files.
func removeEmpty(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			removeEmpty(filepath.Join(dir, entry.Name()))
		}
	}
	_ = os.Remove(dir)
}
