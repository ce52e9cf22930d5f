package ops

import "errand/core/task"

// Operations on what has ended.
var (
	RunRetry   = define[RunAgain, task.Run]("run.retry", "Try an ended run again, and mark it as read. A reply is sent again, with what it allowed.")
	RunFigures = define[RunQuery, Stats]("run.figures", "Count outcomes, time and cost for each day of what run.list would give, with the runs that were pruned.")
	RunCosts   = define[RunQuery, Costs]("run.costs", "Break the cost of the same runs down by task and by agent.")
)

// RunAgain picks the run to try again.
type RunAgain struct {
	Once
	RunRef
}

// Costs has the dearest first, in dollars or in tokens.
type Costs struct {
	Tasks  []Cost `json:"tasks"`
	Agents []Cost `json:"agents"`
}

// Cost is what a task's or an agent's runs have spent. One without a name stands for deleted
// tasks, and for those past the first 100.
type Cost struct {
	Name    string  `json:"name"`
	Title   string  `json:"title,omitempty"`
	Runs    int     `json:"runs"`
	CostUSD float64 `json:"costUsd"`
	Tokens  int64   `json:"tokens"`
}
