package ops

// Diff is one run's own work, committed or not.
type Diff struct {
	Files     []ChangedFile `json:"files"`
	Patch     string        `json:"patch"` // unified
	Raw       string        `json:"raw,omitempty" help:"the exact patch in base64, if it is not all UTF-8"`
	Truncated bool          `json:"truncated,omitempty"` // a file is omitted
}

// ChangedFile is what became of one file.
type ChangedFile struct {
	Path    string `json:"path"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Binary  bool   `json:"binary,omitempty"`

	Status string `json:"status,omitempty" enum:"added,deleted,modified,renamed"`
	From   string `json:"from,omitempty"` // its path before a rename
	// The modes are git's: 100644, 100755, 120000 for a link, 160000 for a submodule.
	OldMode  string `json:"oldMode,omitempty"`
	NewMode  string `json:"newMode,omitempty"`
	OldBytes int64  `json:"oldBytes,omitempty"` // of a binary file
	NewBytes int64  `json:"newBytes,omitempty"`
	Hunks    []Hunk `json:"hunks,omitempty"`
	// Omitted is set if the patch lacks its lines: they are over 8 MiB, or would take the patch past 16 MiB.
	Omitted bool `json:"omitted,omitempty"`
}

// Hunk is a stretch of a file's changes, as a place in the patch.
type Hunk struct {
	At    int `json:"at"`    // the patch's line that has its @@, from 0
	Lines int `json:"lines"` // how many follow that one
	Old   int `json:"old"`   // where it starts in the old file
	New   int `json:"new"`
}

// Copy describes the private copy in which a run with worktree works.
type Copy struct {
	Repository string `json:"repository"`
	// Way is mounted if the run saw its copy at the checkout's own path, and plain if at a path of its own.
	Way        string `json:"way" enum:"mounted,plain"`
	Base       string `json:"base"` // by name: main, origin/main
	BaseCommit string `json:"baseCommit"`
	// Stale is set if the base could not be fetched, so that the last fetched was used.
	Stale   bool          `json:"stale,omitempty"`
	LeftOut []string      `json:"leftOut,omitempty"` // what the checkout has and the copy lacks
	Ignored []IgnoredFile `json:"ignored,omitempty"` // what the run wrote and git ignores
	Kept    string        `json:"kept,omitempty"`    // the folder, if it holds work that the branch lacks
}

// IgnoredFile is a file that a run wrote and git ignores, or a folder of many.
type IgnoredFile struct {
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
	Kept  string `json:"kept,omitempty"` // where it lies, for as long as it is kept
}
