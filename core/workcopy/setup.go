package workcopy

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"errand/core/message"
	"errand/core/workcopy/git"
)

var errRemoved = message.Error("copy.removed")

// withFiles gathers the top of an open copy as it stands.
func (s Store) withFiles(ctx context.Context, c *Copy, use func(*look) error) error {
	defer lock(c.Path)()
	at, found := s.open(c)
	if !found || at.State == Closed || !exists(at.Path) {
		return errRemoved
	}
	at.makeBox(ctx)
	l, err := at.newLook(ctx, &at.Parts[0])
	if err != nil {
		return err
	}
	defer l.close()
	l.findHead(ctx, at.Start)
	if err := l.gather(ctx); err != nil {
		return err
	}
	return use(l)
}

// BeforeSetup notes how the copy stands, unless that is known from a setup that was cut off.
func (s Store) BeforeSetup(ctx context.Context, c *Copy) error {
	return s.withFiles(ctx, c, func(l *look) error {
		l.Before = cmp.Or(l.Before, l.tree)
		return l.save()
	})
}

// AfterSetup counts all that has changed since BeforeSetup as preparation, not as the run's work.
func (s Store) AfterSetup(ctx context.Context, c *Copy) error {
	return s.withFiles(ctx, c, func(l *look) error {
		if l.Before == "" {
			return nil
		}
		changes, err := l.Changes(ctx, l.Before, l.tree)
		if err != nil {
			return err
		}
		made, err := l.ListIgnored(ctx)
		if err != nil {
			return err
		}
		var created, altered []string
		if l.Setup == nil {
			l.Setup = map[string]git.Change{}
		}
		for name, c := range changes {
			if c.Adds() {
				created = append(created, name)
			} else {
				l.Setup[name], altered = c, append(altered, name)
			}
		}
		nested, err := l.untracked(ctx) // all else is in this look's index by now
		if err != nil {
			return err
		}
		created = append(created, nested...)
		for _, p := range l.Parts[1:] {
			names, _ := l.keeper(&p).List(ctx, "ls-files", "-z", "--others", "--exclude-standard") // setup may have removed it
			for _, name := range names {
				created = append(created, p.Dir+"/"+name)
			}
		}
		l.Brought, l.Before = append(append(l.Brought, made...), created...), ""
		return cmp.Or(l.exclude(created), l.hideFromRun(ctx, altered), l.setMark(), l.save())
	})
}

// hideFromRun keeps the run's own `git commit -a` from what setup changed. If the run changes
// such a file too, the closing commit takes that part.
func (l *look) hideFromRun(ctx context.Context, names []string) error {
	theirs := filepath.Join(l.gitDir, "index")
	index := readPlain(theirs)
	if len(names) == 0 || index == "" {
		return nil
	}
	if err := os.WriteFile(l.index, []byte(index), 0o600); err != nil {
		return err
	}
	if l.update(ctx, names, "--assume-unchanged") != nil || !reachable(l.Path, ".git/index") {
		return nil //nolint:nilerr // Setup has rearranged the index. The closing commit leaves the changes out all the same.
	}
	return os.Rename(l.index, theirs)
}

// undoSetup takes setup's changes to tracked files out of the tree.
func (l *look) undoSetup(ctx context.Context) error {
	if len(l.Setup) == 0 {
		return nil
	}
	uncommitted, err := l.Changes(ctx, l.head, l.tree)
	if err != nil {
		return err
	}
	entries := map[string]string{}
	for name, setup := range l.Setup {
		now, changed := uncommitted[name]
		if l.Merging != nil && l.head == l.Start { // what the merge changed is not committed yet
			now.Before = setup.Before
		}
		switch {
		case !changed:
		case now.After == setup.After && now.Before != setup.Before:
			entries[name] = now.Before
		case now.After == setup.After:
			entries[name] = setup.Before
		case now.Before == setup.Before:
			if merged := l.withoutChange(ctx, now.After, setup); merged != "" {
				entries[name] = merged
			}
		}
	}
	return l.set(ctx, entries)
}

// withoutChange gives a file's entry with one change taken back, or "" if the run built on that.
func (l *look) withoutChange(ctx context.Context, now string, c git.Change) string {
	args := []string{"merge-file", "--stdout", "--quiet"}
	for i, e := range []string{now, c.After, c.Before} {
		var content strings.Builder
		file := l.index + "-" + string(rune('a'+i))
		if _, err := l.Stream(ctx, nil, &content, "cat-file", "blob", strings.Fields(e)[1]); err != nil || os.WriteFile(file, []byte(content.String()), 0o600) != nil {
			return ""
		}
		defer os.Remove(file)
		args = append(args, file)
	}
	var merged strings.Builder
	if _, err := l.Stream(ctx, nil, &merged, args...); err != nil {
		return ""
	}
	id, err := l.Feed(ctx, merged.String(), "hash-object", "-w", "--stdin", "--no-filters")
	if err != nil {
		return ""
	}
	return strings.Fields(now)[0] + " " + id
}
