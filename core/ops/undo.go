package ops

// RunUndo is for the user alone: assistants are not offered it.
var RunUndo = define[UndoRequest, Undo]("run.undo", "Take back what an agent's run changed in the checkout itself, or its result's merge or discard. Calling it again takes the undo back.")

// UndoRequest picks the run to take back.
type UndoRequest struct {
	RunRef
	Preview bool `json:"preview,omitempty"` // only say what would be done
	// Plan is a preview's. With it, the undo is refused if it would now do anything else, so it is also safe to repeat.
	Plan string `json:"plan,omitempty"`
}

// Undo is what taking a run back does.
type Undo struct {
	Run      int64  `json:"run"`
	Checkout string `json:"checkout"`
	Plan     string `json:"plan"`
	Takes    string `json:"takes,omitempty" enum:"merge,discard"` // back, for a run that had a copy
	Nothing  bool   `json:"nothing,omitempty"`                    // is left to take back
	Redo     bool   `json:"redo,omitempty"`                       // it takes an undo back, so that the run's changes return
	Resumed  bool   `json:"resumed,omitempty"`                    // it finishes one that was cut short

	Files []UndoFile `json:"files"`
	// Branch gets a commit that reverts Commits or, if there are none, brings back what the branch had.
	Branch   string   `json:"branch,omitempty"`
	Commits  []string `json:"commits,omitempty"`
	SwitchTo string   `json:"switchTo,omitempty"` // the branch or commit that is checked out again
	Refs     []string `json:"refs,omitempty"`     // branches, tags and stashes that are brought back

	Left      []string `json:"left,omitempty"`      // changed during the run, and left as it is
	NotHeld   []string `json:"notHeld,omitempty"`   // as in Checkpoint
	FilesOnly bool     `json:"filesOnly,omitempty"` // .git is damaged or was replaced, so commits and the index are left
}

// UndoFile is one path that an undo changes.
type UndoFile struct {
	Path string `json:"path"`
	// Action is merge where later edits are kept, and index where only git's record of the file changes.
	Action string `json:"action" enum:"restore,delete,merge,index"`
}
