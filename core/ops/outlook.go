package ops

import (
	"time"

	"errand/core/task"
)

// Outlook answers "will tonight's work run?". That work is the runs that wait, and the agent tasks that are due soon.
type Outlook struct {
	Verdict string `json:"verdict" enum:"no-work,will-run,at-risk"`
	Remark
	Obstacles []Obstacle `json:"obstacles"`
	Awake     bool       `json:"awake"`            // Errand is holding off idle sleep
	OnBattery bool       `json:"onBattery"`        // the machine is unplugged
	Charge    int        `json:"charge,omitempty"` // in percent, while it is
	// AwaitsNetwork is true from the machine's waking until it has a network.
	AwaitsNetwork bool `json:"awaitsNetwork,omitempty"`
}

// Obstacle is one thing that may keep the work from running.
type Obstacle struct {
	Kind string `json:"kind" enum:"paused,dispatch-off,no-room,unplugged,keep-awake-off,will-sleep,signed-out,offline,over-budget,limit,deadline,folder,unapproved"`
	Remark
	Fix   Remark `json:"fix"`
	Agent string `json:"agent,omitempty"` // for signed-out, offline and limit
}

// Slept is the time that work had to wait because the machine slept.
type Slept struct {
	From    task.Time `json:"from"`
	To      task.Time `json:"to"`
	Seconds int       `json:"seconds"` // less than From to To if it woke in between
	Remark
	Fix Remark `json:"fix"`
}

// SleptShownFor is how long after waking the status names lost time.
const SleptShownFor = 12 * time.Hour
