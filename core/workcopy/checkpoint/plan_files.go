package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"slices"

	"errand/core/message"
)

// spare is the name under which a file is written before it takes its place.
const spare = ".errand-undo"

// listings looks paths up in their folders' listings, so it follows no link, and tells
// README from readme where the file system does not.
type listings struct {
	top     *os.Root
	folders map[string]map[string]entry
	err     error
}

func (l *listings) in(dir string) map[string]entry {
	entries, listed := l.folders[dir]
	if !listed && (dir == "." || l.at(dir).Kind == folder) {
		infos, err := readFolder(l.top, dir)
		if err != nil {
			l.err = message.Error("undo.folder-unreadable", dir, err)
		}
		entries = map[string]entry{}
		for _, info := range infos {
			if info.Name() != spare {
				entries[path.Join(dir, info.Name())] = entryOf(info)
			}
		}
		l.folders[dir] = entries
	}
	return entries
}

func (l *listings) at(name string) entry { return l.in(path.Dir(name))[name] }

func (p *plan) planFiles(ctx context.Context, want step) error {
	disk := &listings{top: p.top, folders: map[string]map[string]entry{}}
	planned := map[string]change{}
	for _, c := range want.Files {
		now := disk.at(c.Path)
		if _, left := slices.BinarySearch(want.Left, c.Path); left {
			p.Left = append(p.Left, label(c.Path, cmp.Or(now, c.To)))
			continue
		}
		now = p.read(c, now)
		result, ok, err := p.carry(ctx, p.asCommitted(c, now), now)
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		} else if now.Kind == absent && (c.From.missed() || p.resumed && c.From.Kind != c.To.Kind) {
			result, ok = c.To, true // moved out of the way, by the user or by the undo that was cut short
		}
		switch {
		case ok && result.same(now):
		case !ok || now.missed():
			p.overlap(c)
		default:
			planned[c.Path], p.merged[c.Path] = change{c.Path, now, result}, !result.sameContent(c.To)
		}
	}
	p.keepFullFolders(disk, planned)
	p.addFolders(disk, planned)
	p.Files = slices.SortedFunc(maps.Values(planned), byPath)
	return disk.err
}

// overlap refuses the undo, unless git ignores the file: logs and caches change all the time.
func (p *plan) overlap(c change) {
	if c.ignored() {
		p.Left = append(p.Left, label(c.Path, entry{}))
	} else {
		p.overlaps = append(p.overlaps, label(c.Path, entry{}))
	}
}

// read holds what a file has now, so that the undo can be undone.
func (p *plan) read(c change, now entry) entry {
	now.Ignored = c.ignored()
	var content bytes.Buffer
	if !now.hasContent() || readContent(p.top, c.Path, now, &content) != nil {
		return now
	} else if digest(content.Bytes()) != c.From.Sum {
		return p.vault.put(now, content.Bytes())
	}
	now.Sum, now.At, now.Size = c.From.Sum, c.From.At, c.From.Size
	return now
}

// keepFullFolders spares each folder that holds something which is to stay.
func (p *plan) keepFullFolders(disk *listings, planned map[string]change) {
	for _, c := range slices.Backward(slices.SortedFunc(maps.Values(planned), byPath)) {
		if c.From.Kind != folder || c.To.Kind == folder {
			continue
		}
		for name, e := range disk.in(c.Path) {
			if inner, changes := planned[name]; !changes || inner.To.Kind != absent {
				if delete(planned, c.Path); c.To.Kind != absent {
					p.overlaps = append(p.overlaps, label(name, e))
				}
			}
		}
	}
}

// addFolders sees that all that is restored has a real folder to go into.
func (p *plan) addFolders(disk *listings, planned map[string]change) {
	for _, c := range slices.Collect(maps.Values(planned)) {
		for dir := path.Dir(c.Path); dir != "." && c.To.Kind != absent; dir = path.Dir(dir) {
			now := disk.at(dir)
			if other, changes := planned[dir]; other.To.Kind == folder || !changes && now.Kind == folder {
				break
			} else if changes || now.Kind != absent {
				delete(planned, c.Path)
				p.overlap(c)
				break
			}
			planned[dir] = change{Path: dir, To: entry{Kind: folder, Perm: 0o755}}
		}
	}
}
