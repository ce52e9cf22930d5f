package checkpoint

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"errand/core/host"
)

// start is what the second checkpoint needs of the first, beside its files.
type start struct {
	Repository repository
	History    history
	Ignored    map[string]bool
	Busy       string
}

func (s Store) mirrors() string { return s.Home.Path("checkpoints", "mirrors") }

func (s Store) mirror(root string) string {
	return filepath.Join(s.mirrors(), hex.EncodeToString([]byte(digest([]byte(root))[:12])))
}

// begin brings the checkout's mirror up to date, and links the run to it as it then is.
func (s Store) begin(ctx context.Context, dir string, sum *summary) error {
	discardContent(dir) // of an attempt that was cut short
	top, err := openCheckout(sum.Checkout)
	if err != nil {
		return err
	}
	defer top.Close()
	var first start
	if first.Repository, err = findRepository(ctx, sum.Checkout, s.Env); err != nil {
		return err
	}
	mirror := s.mirror(sum.Checkout)
	unlock, err := host.Reserve(ctx, mirror)
	if err != nil {
		return err
	}
	defer unlock()
	earlier, v, err := openMirror(mirror)
	if err != nil {
		return err
	}
	defer v.close()
	repo := first.Repository.open(s.Env)
	now := manifest{Taken: time.Now()}
	var reading errgroup.Group
	reading.Go(func() (err error) {
		first.History, err = repo.history(ctx, v)
		return err
	})
	if first.Ignored, err = repo.ignored(ctx); err == nil {
		now.Entries, err = s.list(ctx, top, first.Ignored, nil, len(earlier.Entries))
	}
	if err = cmp.Or(err, reading.Wait()); err != nil {
		return err
	}
	first.Busy, sum.Commit = first.Repository.busy(), first.History.Head.Commit
	if err := errors.Join(hold(ctx, top, now.Entries, earlier, v, true), v.sync()); err != nil {
		return err
	}
	if err := save(filepath.Join(mirror, manifestFile), now); err != nil {
		return err
	}
	sum.NotHeld, sum.MoreNotHeld = shortList(now.missed())
	return errors.Join(
		os.Link(filepath.Join(mirror, manifestFile), filepath.Join(dir, manifestFile)),
		os.Link(filepath.Join(mirror, mirrorFile), filepath.Join(dir, mirrorFile)),
		save(filepath.Join(dir, startFile), first),
	)
}

// openMirror starts afresh if the mirror is damaged, or mostly holds what the checkout no longer has.
func openMirror(dir string) (m manifest, v *vault, err error) {
	err = load(filepath.Join(dir, manifestFile), &m)
	var inUse, end int64
	for _, e := range m.Entries {
		if e.held() {
			inUse, end = inUse+e.Size, max(end, e.At+e.Size)
		}
	}
	if info, missing := os.Stat(filepath.Join(dir, mirrorFile)); err != nil || missing != nil || info.Size() < end || info.Size() > inUse+inUse/2+limits.file {
		m = manifest{}
		if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o700)); err != nil {
			return m, nil, err
		}
	}
	v, err = openVault(filepath.Join(dir, mirrorFile))
	return m, v, err
}

// missed names what the manifest could not hold.
func (m manifest) missed() (names []string) {
	for name, e := range m.Entries {
		if e.missed() || e.Partial {
			names = append(names, label(name, e))
		}
	}
	return names
}

func label(name string, e entry) string {
	if e.Kind == closed || e.Kind == folder {
		name += "/"
	}
	return strings.ToValidUTF8(name, "\uFFFD")
}

func shortList(names []string) (first []string, more int) {
	slices.Sort(names)
	names = slices.Compact(names)
	shown := min(len(names), 100)
	return names[:shown], len(names) - shown
}
