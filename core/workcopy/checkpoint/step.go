package checkpoint

// step is a way from one state of a checkout to another: back over a run, or over an undo.
type step struct {
	Files []change
	Left  []string // those of Files that must not be touched, sorted

	Index  []change
	Staged []change // what was staged before the run, from the commit to the index
	Tree   []change // to be committed, on Branch
	Branch string
	// From is where HEAD stood when the step was made, and To is the branch that it leads to,
	// with that branch's commit at the same time.
	From, To head
	Origin   string   // To's commit before the run
	Forked   bool     // From is a branch that the run started at Origin
	Commits  []string // the run's on Branch, each as its short name and subject
	Lost     []ref    // branches, tags and stashes that the run removed
	Broken   bool     // the repository could not be read, so the step has only files
}

func (s step) empty() bool {
	return len(s.Files)+len(s.Index)+len(s.Tree)+len(s.Lost) == 0 && s.From.Ref == s.To.Ref
}

func reversed(changes []change) []change {
	back := make([]change, len(changes))
	for i, c := range changes {
		back[i] = change{c.Path, c.To, c.From}
	}
	return back
}

// record is a run's changes, and how far they have been taken back.
type record struct {
	Repository repository
	Busy       string   // what git was in the middle of before the run
	Run        []change // back over the run's files
	Next       step     // back over the run, or over the latest undo
	Begun      bool     // Next has been worked out against the checkout, and may be half done
	Undos      int
}
