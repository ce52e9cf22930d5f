package checkpoint

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// comparison is a checkout now, against its first checkpoint.
type comparison struct {
	start
	mirror  *vault
	back    []change // from now to then, with all content in the vault that compare was given
	left    []string // changed, and not for undo to touch
	notHeld []string
}

// compare lists what has changed since a run began. The caller closes its mirror.
func (s Store) compare(ctx context.Context, dir string, v *vault) (*comparison, error) {
	c := &comparison{}
	var before manifest
	began, err := os.Stat(filepath.Join(dir, startFile)) // by the clock that files go by
	if err = errors.Join(err, load(filepath.Join(dir, startFile), &c.start), load(filepath.Join(dir, manifestFile), &before)); err != nil {
		return nil, err
	}
	top, err := openCheckout(c.Repository.Root)
	if err != nil {
		return nil, err
	}
	defer top.Close()
	ignored, err := c.Repository.open(s.Env).ignored(ctx)
	if err != nil {
		ignored = c.Ignored // the run broke the repository, and the files matter all the more
	}
	var now manifest
	if now.Entries, err = s.list(ctx, top, ignored, before.Entries, len(before.Entries)); err != nil {
		return nil, err
	} else if err := hold(ctx, top, now.Entries, before, v, false); err != nil {
		return nil, err
	}
	c.notHeld = append(before.missed(), now.missed()...)
	c.pair(before, now, began.ModTime())
	if c.mirror, err = openVault(filepath.Join(dir, mirrorFile)); err != nil {
		return nil, err
	}
	for i := range c.back {
		ch := &c.back[i]
		if ch.To, err = v.take(ch.To, c.mirror); err != nil {
			c.mirror.close()
			discard(s.mirror(c.Repository.Root), manifestFile)
			return nil, err
		} else if ch.From.Sum == ch.To.Sum {
			ch.From.At = ch.To.At
		}
	}
	return c, nil
}

// pair finds the differences, and sets aside those that undo could not reverse without loss.
func (c *comparison) pair(before, now manifest, began time.Time) {
	for name, was := range before.Entries {
		is := now.Entries[name]
		if unseen := is.Kind == absent && now.hides(name) || was.Kind == folder && is.Kind == closed; !unseen && !was.same(is) {
			c.back = append(c.back, change{name, is, was})
		}
	}
	wasHeld := before.knower()
	for name, is := range now.Entries {
		if _, known := before.Entries[name]; known {
			continue
		}
		c.back = append(c.back, change{Path: name, From: is})
		// A file that is older than the run was moved here, and may be the only one of its kind.
		if is.held() && born(filepath.Join(c.Repository.Root, name), is).Before(began) && !wasHeld(is) {
			c.left = append(c.left, name)
		}
	}
	for _, ch := range c.back {
		if ch.To.missed() || ch.From.missed() && ch.To.Kind == absent {
			c.left = append(c.left, ch.Path)
		}
	}
	slices.Sort(c.left)
	slices.SortFunc(c.back, byPath)
}

// end works out how to take the run back, and keeps all that this will need.
func (s Store) end(ctx context.Context, dir string, sum *summary) error {
	discard(dir, keptFile) // of an attempt that was cut short
	v, err := openVault(filepath.Join(dir, keptFile))
	if err != nil {
		return err
	}
	defer v.close()
	c, err := s.compare(ctx, dir, v)
	if err != nil {
		return err
	}
	defer c.mirror.close()
	back, err := c.Repository.open(s.Env).wayBack(ctx, c.History, c.mirror, v)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		back, c.notHeld = step{Broken: true}, append(c.notHeld, ".git/")
	}
	back.Files, back.Left = c.back, c.left
	var ignored []string
	for _, ch := range c.back {
		if ch.ignored() && ch.hasContent() {
			ignored = append(ignored, label(ch.Path, entry{}))
		}
	}
	sum.NotHeld, sum.MoreNotHeld = shortList(c.notHeld)
	sum.Ignored, sum.MoreIgnored = shortList(ignored)
	sum.Undoable = !back.empty()
	if err := v.sync(); err != nil {
		return err
	}
	return save(filepath.Join(dir, stepFile), record{Repository: c.Repository, Busy: c.Busy, Next: back, Run: back.Files})
}
