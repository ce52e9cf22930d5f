package checkpoint

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/host"
	"errand/core/ops"
	"errand/core/task"
)

// Diff is what a run changed in the checkout's files, or has changed so far.
// Files that git ignores are left out, since they hold secrets and build output.
func (s Store) Diff(ctx context.Context, run int64) (ops.Diff, error) {
	dir := s.folder(run)
	unlock, err := host.Reserve(ctx, dir)
	if err != nil {
		return ops.Diff{}, err
	}
	defer unlock()
	sum, err := usable(run, dir)
	if err != nil {
		return ops.Diff{}, err
	}
	limited, cancel := withTimeLimit(ctx)
	defer cancel()
	diff, err := s.diff(limited, dir, sum.Ended.IsZero())
	if err != nil && ctx.Err() == nil {
		err = task.Refuse(task.Conflict, "undo.cannot-show", run, err)
	}
	return diff, err
}

func (s Store) diff(ctx context.Context, dir string, live bool) (diff ops.Diff, err error) {
	scratch, err := s.newScratch(dir)
	if err != nil {
		return diff, err
	}
	defer scratch.remove()
	kept := filepath.Join(dir, keptFile)
	if live {
		kept = scratch.path(keptFile)
	}
	v, err := openVault(kept)
	if err != nil {
		return diff, err
	}
	defer v.close()
	var r record
	if live {
		c, err := s.compare(ctx, dir, v)
		if err != nil {
			return diff, err
		}
		c.mirror.close()
		r.Run = c.back
	} else if err := load(filepath.Join(dir, stepFile), &r); err != nil {
		return diff, err
	}
	var shown []change
	diff.Files = []ops.ChangedFile{}
	for _, c := range r.Run {
		switch {
		case c.ignored() || !c.hasContent():
		case c.From.missed() || c.To.missed():
			diff.Files = append(diff.Files, ops.ChangedFile{Path: c.Path, Binary: true})
		default:
			shown = append(shown, c)
		}
	}
	if len(shown) == 0 {
		return diff, nil
	}
	notHeld := diff.Files
	diff, err = scratch.diff(ctx, shown, v)
	diff.Files = append(diff.Files, notHeld...)
	slices.SortStableFunc(diff.Files, func(a, b ops.ChangedFile) int { return cmp.Compare(a.Path, b.Path) })
	return diff, err
}

// diff compares the ends of changes that lead back over a run.
func (s scratch) diff(ctx context.Context, back []change, v *vault) (ops.Diff, error) {
	if _, err := s.Run(ctx, "init", "-q", "--bare", "--template="); err != nil {
		return ops.Diff{}, err
	}
	g := s.With("--git-dir=.", "-c", "core.compression=0", "-c", "core.ignoreCase=false", "-c", "core.protectNTFS=false", "-c", "fastimport.unpackLimit=0")
	in, out := io.Pipe()
	written := make(chan error, 1)
	go func() {
		w := bufio.NewWriter(out)
		err := cmp.Or(writeCommit(w, "before", back, v, func(c change) entry { return c.To }), writeCommit(w, "after", back, v, func(c change) entry { return c.From }), w.Flush())
		out.Close()
		written <- err
	}()
	_, err := g.Stream(ctx, in, io.Discard, "fast-import", "--quiet", "--depth=0")
	in.Close()
	if err = cmp.Or(err, <-written); err != nil {
		return ops.Diff{}, err
	}
	return g.Diff(ctx, "refs/heads/before", "refs/heads/after")
}

var quoteForGit = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// writeCommit writes one side of the changes for git fast-import.
func writeCommit(w io.Writer, branch string, changes []change, v *vault, side func(change) entry) error {
	fmt.Fprintf(w, "commit refs/heads/%s\ncommitter Errand <> 0 +0000\ndata 0\n", branch)
	for _, c := range changes {
		if e := side(c); e.held() {
			data, err := v.get(e)
			if err != nil {
				return err
			}
			fmt.Fprintf(w, "M %s inline \"%s\"\ndata %d\n%s\n", e.gitMode(), quoteForGit.Replace(c.Path), len(data), data)
		}
	}
	return nil
}
