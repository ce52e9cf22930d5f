package workcopy

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/message"
	"errand/core/workcopy/git"
)

// deliver brings the commits into the user's repository as data, which git checks as it would
// a stranger's, and puts the branch on them.
func (l *look) deliver(ctx context.Context, tip string) error {
	theirs := git.In(l.Repo, l.Store.Env).With("-c", "core.fsync=committed,reference")
	whole := func() error {
		_, err := theirs.Run(ctx, "rev-list", "--objects", "--quiet", "--missing=allow-promisor", tip, "--not", "--all")
		return err
	}
	if whole() != nil {
		if err := l.sendObjects(ctx, theirs, tip); err != nil {
			return err
		}
		if err := whole(); err != nil {
			return err
		}
	}
	top := &l.Parts[0]
	for _, dir := range []string{l.keeperDir(top), l.gitDir} {
		if err := sendLargeFiles(dir, top.LFS); err != nil {
			return err
		}
	}
	return l.putBranch(ctx, theirs, tip)
}

func (l *look) sendObjects(ctx context.Context, theirs git.Git, tip string) error {
	objects, err := l.revList(ctx, "", "--objects", "--no-object-names", "--missing=allow-promisor", tip)
	if err != nil {
		return err
	}
	pack, err := os.Create(l.path("pack"))
	if err != nil {
		return err
	}
	defer os.Remove(pack.Name())
	defer pack.Close()
	if _, err := l.Stream(ctx, strings.NewReader(objects+"\n"), pack, "pack-objects", "--quiet", "--stdout"); err != nil {
		return err
	}
	if _, err := pack.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return l.receive(ctx, theirs, pack)
}

// receive checks a pack in a folder of its own, as git does a push: a try that fails, on a
// full disk say, then leaves nothing in the user's repository.
func (l *look) receive(ctx context.Context, theirs git.Git, pack io.Reader) error {
	objects := l.Parts[0].Objects
	apart := filepath.Join(objects, "tmp_objdir-errand-"+filepath.Base(l.Path))
	defer os.RemoveAll(apart)
	w := &writer{err: os.RemoveAll(apart)}
	w.file(filepath.Join(apart, "info", "alternates"), objects+"\n")
	if !w.folder(filepath.Join(apart, "pack")) {
		return w.err
	}
	if _, err := theirs.WithEnv("GIT_OBJECT_DIRECTORY="+apart).Stream(ctx, pack, nil, "index-pack", "--stdin", "--fsck-objects"); err != nil {
		return err
	}
	files, err := os.ReadDir(filepath.Join(apart, "pack"))
	for _, file := range slices.Backward(files) { // the .idx last, since git goes by that
		w.move(filepath.Join(apart, "pack", file.Name()), filepath.Join(objects, "pack", file.Name()))
	}
	return cmp.Or(err, w.err)
}

// putBranch never moves a branch that the user has checked out, or takes a commit off one.
func (l *look) putBranch(ctx context.Context, theirs git.Git, tip string) (err error) {
	defer lock(l.Parts[0].Objects)()
	first := l.Branch
	for n := range 100 {
		name := first
		if n > 0 {
			name = git.BranchPrefix + l.Name
		}
		if n > 1 {
			name = fmt.Sprintf("%s-%d", name, n)
		}
		switch now := theirs.Commit(ctx, "refs/heads/"+name); {
		case now == tip:
		case now == "":
			if _, err := theirs.Run(ctx, "branch", "--no-track", name, tip); err != nil {
				return err
			}
		case n == 0 && now == l.Expect && theirs.IsAncestor(ctx, now, tip):
			if _, err = theirs.Run(ctx, "branch", "--force", "--no-track", name, tip); err != nil { // git refuses this wherever it is in use
				continue
			}
		default:
			continue
		}
		if l.Branch = name; name != first {
			l.note("copy.other-branch", first, name)
		}
		return nil
	}
	return cmp.Or(err, message.Error("copy.branch-exists", first))
}

// sendLargeFiles copies to the user's LFS store those files that are what their names say.
func sendLargeFiles(gitDir, store string) error {
	root, err := os.OpenRoot(gitDir)
	if err != nil {
		return nil //nolint:nilerr // The run has removed its git folder, and the keeper has all.
	}
	defer root.Close()
	names, _ := fs.Glob(root.FS(), "lfs/objects/??/??/*")
	for _, name := range names {
		id := path.Base(name)
		if info, err := root.Lstat(name); err != nil || !info.Mode().IsRegular() || len(id) != 2*sha256.Size || !isID(id) {
			continue
		}
		if to := filepath.Join(store, "objects", id[:2], id[2:4], id); !exists(to) {
			if err := sendLargeFile(root, name, to); err != nil {
				return err
			}
		}
	}
	return nil
}

func sendLargeFile(root *os.Root, name, to string) error {
	in, err := root.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	out, err := os.CreateTemp(filepath.Dir(to), "errand")
	if err != nil {
		return err
	}
	defer os.Remove(out.Name())
	sum := sha256.New()
	_, err = io.Copy(io.MultiWriter(out, sum), in)
	if err := cmp.Or(err, out.Sync(), out.Close()); err != nil || hex.EncodeToString(sum.Sum(nil)) != filepath.Base(to) {
		return err
	}
	return os.Rename(out.Name(), to)
}
