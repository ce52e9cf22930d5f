package workcopy

import (
	"cmp"
	"context"
	"path/filepath"

	"errand/core/message"
)

// takeOver has a reply go on in a folder that still holds the earlier run's work.
func (s *site) takeOver(ctx context.Context, earlier *Copy, o *Options) (taken bool, err error) {
	if earlier != nil && o.Origin.Merge != nil && earlier.isWorktree() {
		s.removeWorktree(ctx, earlier) // only a new copy gets the base merged in
	}
	if earlier == nil || !exists(s.Path) {
		return false, nil
	}
	old, found := s.readBooks(&s.Copy)
	switch {
	case !found && earlier.isWorktree():
		s.adviseMerge(o.Origin.Merge)
		return true, s.convert(ctx, earlier, true)
	case !found || old.State == Closed || old.TaskID != s.TaskID || old.Run != earlier.Run && old.Run != s.Run:
		return false, nil
	case old.Run == s.Run: // made just before a crash
		s.books = old
		return true, nil
	}
	old.Run, old.Name, old.Title, old.Confined, old.OwnCode = s.Run, s.Name, s.Title, s.Confined, false
	old.Start, old.Expect = cmp.Or(old.Tip, old.Start), cmp.Or(old.Tip, old.Expect)
	old.Notes, old.From, old.Tip, old.ClosedAt, old.Before = nil, "", "", 0, ""
	old.Lose(message.Phrase{})
	old.Parts[0].Start = old.Start
	old.Answers, old.Others = s.Answers, nil
	s.books = old
	s.adviseMerge(o.Origin.Merge)
	w := &writer{}
	w.file(filepath.Join(s.keeperDir(&s.Parts[0]), "HEAD"), s.Start+"\n")
	if err := cmp.Or(w.err, s.lowerLayers()); err != nil {
		return true, err
	}
	if layers := s.Layers; s.Mounted && !o.mounts(s.Repo) { // the reply has been given rights that a mount would spoil
		s.Mounted, s.Layers, s.Advice = false, nil, nil
		if err := s.bringPlainly(ctx, layers, o); err != nil {
			return true, err
		}
	}
	return true, s.finishOpening()
}

func (s *site) adviseMerge(m *Merge) {
	if m != nil && s.Merging == nil {
		s.Advice = append(s.Advice, "The new base has not been merged in for you, because this folder holds earlier work. Begin with: git merge "+m.Commit)
	}
}
