package ops

// Diff is one run's own work, committed or not.
type Diff struct {
	Files     []ChangedFile `json:"files"`
	Patch     string        `json:"patch"` // unified; cut at 1 MiB
	Raw       string        `json:"raw,omitempty" help:"the exact patch in base64, if it is not all UTF-8"`
	Truncated bool          `json:"truncated,omitempty"`
}

// ChangedFile counts one file's changed lines.
type ChangedFile struct {
	Path    string `json:"path"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Binary  bool   `json:"binary,omitempty"`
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
