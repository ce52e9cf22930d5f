package checkpoint

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"

	"errand/core/message"
)

// writeFiles removes from the inside out, then restores from the outside in.
// Each file is replaced whole, so nothing is written through a link of either kind.
func (p *plan) writeFiles() error {
	for _, c := range p.Files {
		_ = p.top.Remove(path.Join(path.Dir(c.Path), spare)) // only an undo that was killed leaves one
		if c.From.Kind == folder && c.From.Perm&0o700 != 0o700 {
			if err := p.top.Chmod(c.Path, c.From.Perm|0o700); err != nil {
				return err
			}
		}
	}
	for _, c := range slices.Backward(p.Files) {
		if c.From.Kind != absent && c.From.Kind != c.To.Kind {
			if err := p.unchanged(c.Path, c.From); err != nil {
				return err
			} else if err := p.top.Remove(c.Path); err != nil {
				return err
			}
		}
	}
	for _, c := range p.Files {
		if err := p.restore(c); err != nil {
			return err
		}
	}
	for _, c := range slices.Backward(p.Files) {
		if c.To.Kind == folder {
			if err := p.setMode(c.Path, c.To.Perm); err != nil {
				return err
			}
		}
	}
	return nil
}

// setMode keeps a folder's other bits, such as the one that passes its group on.
func (p *plan) setMode(name string, perm fs.FileMode) error {
	info, err := p.top.Lstat(name)
	if err != nil || info.Mode().Perm() == perm {
		return err
	}
	return p.top.Chmod(name, info.Mode()&^fs.ModePerm|perm)
}

func (p *plan) restore(c change) error {
	if c.From.Kind != c.To.Kind {
		c.From = entry{}
	}
	if c.To.Kind == folder && c.From.Kind == absent {
		return p.top.Mkdir(c.Path, c.To.Perm|0o700)
	} else if !c.To.hasContent() {
		return nil
	}
	data, err := p.vault.get(c.To)
	if err != nil {
		return err
	}
	temporary := path.Join(path.Dir(c.Path), spare)
	if err = p.create(temporary, c.To, data); err == nil {
		err = p.unchanged(c.Path, c.From)
	}
	if err == nil {
		err = p.top.Rename(temporary, c.Path)
	}
	if err != nil {
		_ = p.top.Remove(temporary) // it may not have been made
	}
	return err
}

func (p *plan) create(name string, e entry, data []byte) error {
	if e.Kind == link {
		return p.top.Symlink(string(data), name)
	}
	f, err := p.top.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Chmod(e.Perm), f.Close())
}

// unchanged guards against an editor that has saved since the plan was made.
func (p *plan) unchanged(name string, planned entry) error {
	var now entry
	if info, err := p.top.Lstat(name); err == nil {
		now = entryOf(info)
	}
	if now.Kind != planned.Kind || now.Modified != planned.Modified {
		return message.Error("undo.just-changed", name)
	}
	return nil
}
