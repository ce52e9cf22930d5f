package ops

import (
	"errand/core/message"
	"errand/core/task"
)

// Operations on results: the branches that runs in a private copy have left. They are the user's alone.
var (
	ReviewList     = define[None, Review]("review.list", "List the results that wait, and whether each still applies.")
	ReviewDiff     = define[ResultDiffQuery, Diff]("review.diff", "Show all that a result would land, or what its latest reply changed.")
	ReviewMerge    = define[Merge, Landings]("review.merge", "Check results together and land them. It returns when each has landed or not.")
	ReviewProgress = define[None, Progress]("review.progress", "Say what landing is at. Cheap enough to call often.")
	ReviewStop     = define[Choice, None]("review.stop", "Stop the merge of these results, or with none of all. Those that have not landed wait as before.")
	ReviewPR       = define[PullRequest, Landings]("review.pr", "Push a result as one commit, and open or update its pull request.")
	ReviewDiscard  = define[Choice, Landings]("review.discard", "Drop results and their branches. run.undo brings one back.")
)

// Review is what waits, by repository and then in the order in which it would land.
type Review struct {
	Results []Result `json:"results"`
}

// Result is the work of a run and of the replies to it, on one branch.
type Result struct {
	Run        int64       `json:"run"`     // the latest of those runs
	Version    string      `json:"version"` // changes with the run and with the branch
	Task       string      `json:"task"`
	Title      string      `json:"title"`
	Item       string      `json:"item,omitempty"` // the title of the run's item, if it had one
	EndedAt    task.Time   `json:"endedAt"`
	State      task.State  `json:"state"`
	Verdict    task.Reason `json:"verdict"`
	Check      string      `json:"check,omitempty"`      // empty if nothing will test it
	CheckIsNew bool        `json:"checkIsNew,omitempty"` // the task has got it since, so the verdict is not from it
	Repository string      `json:"repository"`
	Branch     string      `json:"branch"`
	Into       string      `json:"into"` // the branch that it lands on; empty if its base was no branch
	Files      int         `json:"files"`
	Added      int         `json:"added"`
	Removed    int         `json:"removed"`

	// Stage is replying while its session works on it again, and pr while its pull request is open.
	Stage string `json:"stage" enum:"waiting,landing,replying,pr"`
	// Note is how its landing is going, or why the last one left it here.
	Note     Remark    `json:"note,omitzero"`
	Ready    bool      `json:"ready"` // "merge all" can land it, or send its conflict back
	Warnings []Warning `json:"warnings"`

	Applies   bool        `json:"applies"`             // to the tip of Into
	Conflicts []string    `json:"conflicts,omitempty"` // the files in which it does not
	Collides  []Collision `json:"collides,omitempty"`
	Follows   int64       `json:"follows,omitempty"` // the result that it builds on, which lands first
	Revised   bool        `json:"revised,omitempty"` // a reply has changed it, so there is a diff since

	PullRequest string   `json:"pullRequest,omitempty"` // its address
	Actions     []string `json:"actions"`               // of merge, pr, discard, reply and stop
}

// Remark is one of Errand's own sentences.
type Remark struct {
	Message string         `json:"message"` // Phrase in English
	Phrase  message.Phrase `json:"phrase"`
}

// Remarks makes a Remark.
func Remarks(p message.Phrase) Remark { return Remark{p.String(), p} }

// Warning is a reason to read a result before it lands.
type Warning struct {
	Kind string `json:"kind" enum:"check,tests,automation,secret,large,dropped,leader"`
	Path string `json:"path,omitempty"`
	Remark
}

// Collision is another waiting result with which one conflicts.
type Collision struct {
	Run   int64    `json:"run"`
	Task  string   `json:"task"`
	Files []string `json:"files"`
}

// ResultDiffQuery picks a result. With Since, only what has changed since it was last replied to is shown.
type ResultDiffQuery struct {
	RunRef
	Since bool `json:"since,omitempty"`
}

// ResultRef picks a result by any of its runs, or by the task that has only that one.
type ResultRef struct {
	RunRef
	// Version is the one that the user was shown. If the result has another by now, it is left alone.
	Version string `json:"version,omitempty"`
}

// Choice picks results.
type Choice struct {
	Results []ResultRef `json:"results,omitempty"`
}

// Merge lands the chosen results or, with All, those that are ready.
type Merge struct {
	Choice
	All     bool   `json:"all,omitempty"`
	Into    string `json:"into,omitempty"`    // another branch than each one's base
	Message string `json:"message,omitempty"` // the commit's, for one result
}

// PullRequest proposes a result to its repository's remote.
type PullRequest struct {
	ResultRef
	Into    string `json:"into,omitempty"`
	Message string `json:"message,omitempty"`
}

// Progress has a step for each thing that is being done to results.
type Progress struct {
	Steps []Remark `json:"steps"`
}

// Fate is what has become of a run's result.
type Fate struct {
	// Stage is merged or dropped where the user did that by hand.
	Stage       string `json:"stage" enum:"waiting,landed,reverted,discarded,merged,dropped"`
	Note        Remark `json:"note,omitzero"`
	Into        string `json:"into,omitempty"`
	Commit      string `json:"commit,omitempty"`
	PullRequest string `json:"pullRequest,omitempty"`
	Undoable    bool   `json:"undoable,omitempty"`
}

// Landings says what became of each result.
type Landings struct {
	Results []Landing `json:"results"`
}

// Landing is what became of one result. Passed means that "merge all" did not take it.
type Landing struct {
	Run     int64  `json:"run"`
	Task    string `json:"task"`
	Outcome string `json:"outcome" enum:"landed,sent-back,waiting,passed,proposed,discarded"`
	Remark
	Into        string `json:"into,omitempty"`
	Commit      string `json:"commit,omitempty"`
	Unchecked   bool   `json:"unchecked,omitempty"` // its task has no check
	Output      string `json:"output,omitempty"`    // the end of what a failed check or hook printed
	PullRequest string `json:"pullRequest,omitempty"`
}
