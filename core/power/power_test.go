package power

import (
	"strings"
	"testing"
	"time"

	"errand/core/message"
	"errand/core/queue"
	"errand/core/settings"
	"errand/core/task"
)

var evening = task.At(time.Date(2027, 3, 1, 18, 0, 0, 0, time.UTC))

func in(hours float64) task.Time { return evening.Add(time.Duration(hours * float64(time.Hour))) }

// scene is a laptop on mains at six in the evening, with nothing to do.
type scene struct {
	queue.Conditions
	runs   *queue.Runs
	supply Supply
	due    task.Time
	Beside
}

type step = func(*scene)

func play(steps ...step) (*scene, Work) {
	s := &scene{runs: queue.New(), supply: Supply{HasBattery: true}, Conditions: queue.Conditions{
		Settings: settings.Default(), Now: evening, Zone: time.UTC, DefaultAgent: "claude", Tomorrow: in(6),
	}}
	for _, step := range steps {
		step(s)
	}
	s.BatteryLow = s.supply.Below(s.Settings.BatteryFloor)
	return s, Work{Admission: s.runs.Under(s.Conditions), Supply: s.supply, Running: s.runs.Running() > 0, NextDue: s.due}
}

func run(change func(*queue.Run)) step {
	return func(s *scene) {
		id := int64(s.runs.Len() + 1)
		r := queue.Run{Ticket: queue.Ticket{IsAgent: true}, ID: id, Task: id, State: task.Pending, Reason: task.ReasonSlot, Trigger: task.ByQueue}
		change(&r)
		s.runs.Put(r)
	}
}

func waits(reason task.Reason, until task.Time) step {
	return run(func(r *queue.Run) { r.Round, r.Reason, r.WaitUntil = 1, reason, until })
}

func foreseen(at task.Time, p queue.Prospect) step {
	return func(s *scene) { s.Due = append(s.Due, Due{at, p}) }
}

// inFolder is a run that needs the one checkout. A started one has it.
func inFolder(round int, taskHeld bool) step {
	return run(func(r *queue.Run) { r.Folder, r.Round, r.TaskHeld = "/shop", round, taskHeld })
}

func due(at task.Time) step   { return func(s *scene) { s.due = at } }
func battery(charge int) step { return func(s *scene) { s.supply = SupplyOf(true, true, charge) } }

var (
	queued   = run(func(*queue.Run) {})
	command  = run(func(r *queue.Run) { r.IsAgent = false })
	held     = run(func(r *queue.Run) { r.TaskHeld = true })
	running  = run(func(r *queue.Run) { r.State, r.Reason, r.Round = task.Running, "", 1 })
	limited  = waits(task.ReasonLimit, in(3))
	hours    = func(s *scene) { s.Settings.QueueHours = "22:00-07:00" }
	paused   = func(s *scene) { s.Settings.Paused = true }
	off      = func(s *scene) { s.Settings.KeepAwake = false }
	spent    = func(s *scene) { s.OverBudget = true }
	shortSee = func(s *scene) { s.Settings.AwakeAhead = task.Duration(time.Hour) }
	out      = func(s *scene) {
		s.Agents = map[string]queue.Agent{"claude": {SignOuts: map[string]queue.SignOut{"mine": {}}}}
		s.Accounts = map[int64]string{1: "mine"}
	}
)

func TestAwakeAndOutlook(t *testing.T) {
	for name, c := range map[string]struct {
		steps   []step
		awake   bool
		outlook string // the verdict, or the kinds of obstacle
	}{
		"nothing":                    {nil, false, "no-work"},
		"running":                    {[]step{running}, true, "no-work"},
		"running on battery":         {[]step{running, battery(5)}, true, "no-work"},
		"running, switched off":      {[]step{running, off}, false, "no-work"},
		"a limit":                    {[]step{limited}, true, "will-run"},
		"a retry":                    {[]step{waits(task.ReasonRetry, in(0.1))}, true, "will-run"},
		"the queue hours":            {[]step{queued, hours}, true, "will-run"},
		"a command and the hours":    {[]step{command, hours}, true, "will-run"},
		"a command's turn":           {[]step{running, command, battery(80)}, true, "no-work"},
		"no battery":                 {[]step{limited, func(s *scene) { s.supply = Supply{} }}, true, "will-run"},
		"due at the horizon":         {[]step{due(in(16))}, true, "will-run"},
		"due after it":               {[]step{due(in(16.1))}, false, "no-work"},
		"due after a short one":      {[]step{due(in(8)), shortSee}, false, "will-sleep"},
		"a wait has no horizon":      {[]step{limited, shortSee}, true, "will-run"},
		"a limit on battery":         {[]step{limited, battery(90)}, false, "unplugged"},
		"due on battery":             {[]step{due(in(1)), battery(90)}, false, "unplugged"},
		"a queue on battery":         {[]step{running, queued, battery(90)}, true, "unplugged"},
		"a low battery":              {[]step{queued, battery(29)}, false, "unplugged"},
		"switched off":               {[]step{limited, off}, false, "keep-awake-off"},
		"refused":                    {[]step{limited, func(s *scene) { s.Refusal = message.Plain("no") }}, true, "will-sleep"},
		"a pause behind a limit":     {[]step{limited, paused}, false, "paused"},
		"due while paused":           {[]step{due(in(1)), paused}, false, "paused"},
		"dispatch off":               {[]step{queued, held, func(s *scene) { s.Settings.Dispatch = false }}, false, "dispatch-off"},
		"a paused task":              {[]step{held, hours}, false, "no-work"},
		"one of two paused":          {[]step{held, queued, hours}, true, "will-run"},
		"a follower":                 {[]step{run(func(r *queue.Run) { r.Reason = task.ReasonAfter }), hours}, false, "no-work"},
		"sign-out behind the hours":  {[]step{queued, hours, out}, false, "signed-out"},
		"another has its own key":    {[]step{queued, queued, hours, out}, true, "signed-out"},
		"due and signed out":         {[]step{due(in(8)), foreseen(in(8), queue.Prospect{Agent: "codex", Stuck: "queue.agent-signed-out"})}, true, "signed-out"},
		"over budget":                {[]step{queued, hours, spent}, true, "over-budget"},
		"due before the next budget": {[]step{due(in(5)), spent}, true, "over-budget"},
		"due with the next budget":   {[]step{due(in(8)), spent}, true, "will-run"},
		"waits past midnight anyway": {[]step{waits(task.ReasonLimit, in(7)), spent}, true, "will-run"},
		"a limit of days":            {[]step{waits(task.ReasonLimit, in(70))}, true, "limit"},
		"a full disk":                {[]step{limited, func(s *scene) { s.NoRoom = true }}, false, "no-room"},
		"quitting":                   {[]step{limited, due(in(1)), func(s *scene) { s.Quitting = true }}, false, "no-work"},
		"a deadline before the wait": {[]step{run(func(r *queue.Run) { r.Deadline = in(2) }), hours}, false, "deadline"},
		"a later one is too far":     {[]step{due(in(0.5)), shortSee, foreseen(in(8), queue.Prospect{At: in(8)})}, true, "will-sleep"},
		"an outage":                  {[]step{waits(task.ReasonOffline, in(0.1))}, true, "offline"},
		"just woken":                 {[]step{queued, func(s *scene) { s.NetworkBy = in(0.01) }}, true, "will-run"},
		"behind a paused task":       {[]step{inFolder(1, true), inFolder(0, false), queued}, false, "folder"},
		"behind it, with hours":      {[]step{inFolder(1, true), inFolder(0, false), hours}, false, "folder"},
		"behind one that waits":      {[]step{inFolder(1, false), inFolder(0, false), hours}, true, "will-run"},
		"unapproved":                 {[]step{held, func(s *scene) { s.Unapproved = "job" }}, false, "unapproved"},
		"all at once":                {[]step{queued, hours, spent, out, off, battery(50)}, false, "unplugged keep-awake-off signed-out over-budget"},
	} {
		s, work := play(c.steps...)
		o := work.Outlook(s.Beside)
		got := []string{o.Verdict}
		if o.Verdict == "at-risk" {
			got = nil
		}
		for _, obstacle := range o.Obstacles {
			if got = append(got, obstacle.Kind); obstacle.Message == "" || obstacle.Fix.Message == "" {
				t.Errorf("%s: %+v lacks its words or its fix", name, obstacle)
			}
		}
		if work.Awake() != c.awake || strings.Join(got, " ") != c.outlook {
			t.Errorf("%s: awake is %t and the outlook %q, want %t and %q", name, work.Awake(), got, c.awake, c.outlook)
		}
	}
}

func TestTheFloorHoldsOnlyQueuedAgents(t *testing.T) {
	by := func(trigger task.Trigger) step { return run(func(r *queue.Run) { r.Trigger = trigger }) }
	for name, c := range map[string]struct {
		steps  []step
		starts bool
	}{
		"below":     {[]step{queued, battery(29)}, false},
		"an item":   {[]step{by(task.ByItem), battery(29)}, false},
		"at it":     {[]step{queued, battery(30)}, true},
		"unknown":   {[]step{queued, battery(0)}, true},
		"charging":  {[]step{queued, func(s *scene) { s.supply = SupplyOf(true, false, 3) }}, true},
		"no floor":  {[]step{queued, battery(1), func(s *scene) { s.Settings.BatteryFloor = 0 }}, true},
		"a command": {[]step{command, battery(1)}, true},
		"scheduled": {[]step{by(task.BySchedule), battery(1)}, true},
		"by hand":   {[]step{by(task.ByHand), battery(1)}, true},
		"under way": {[]step{waits(task.ReasonRetry, evening), battery(1)}, true},
	} {
		if _, work := play(c.steps...); len(work.Ready()) == 1 != c.starts {
			t.Errorf("%s: that it starts should be %t", name, c.starts)
		}
	}
}

func TestOnlySleepThatDelaysWorkIsLost(t *testing.T) {
	woke := in(14)
	for name, c := range map[string]struct {
		steps []step
		want  Loss
	}{
		"nothing":           {nil, Loss{}},
		"running":           {[]step{running}, Loss{evening, woke, ""}},
		"the first of all":  {[]step{due(in(8)), queued, hours, limited}, Loss{in(3), woke, ""}},
		"unplugged":         {[]step{queued, hours, battery(90)}, Loss{in(4), woke, "unplugged"}},
		"switched off":      {[]step{due(in(8)), off}, Loss{in(8), woke, "keep-awake-off"}},
		"too far":           {[]step{due(in(8)), shortSee}, Loss{in(8), woke, "too-far"}},
		"due later":         {[]step{due(in(15))}, Loss{}},
		"only seconds late": {[]step{due(in(13.99))}, Loss{}},
		"paused anyway":     {[]step{due(in(8)), limited, paused}, Loss{}},
		"signed out anyway": {[]step{queued, hours, out}, Loss{}},
	} {
		_, work := play(c.steps...)
		if loss, lost := work.Lost(woke); lost != (c.want != Loss{}) || lost && loss != c.want {
			t.Errorf("%s: %+v, %t", name, loss, lost)
		}
	}
}

func TestLossesAddUp(t *testing.T) {
	losses := Losses{{in(-20), in(-10), ""}, {in(1), in(1.5), ""}, {in(2), in(8), "unplugged"}}
	slept := losses.Between(evening, in(9), time.UTC)
	if slept.Seconds != 23400 || slept.Message != "Work lost 6 h 30 min to sleep, between Mon 19:00 and Tue 02:00." || !strings.Contains(slept.Fix.Message, "battery") {
		t.Errorf("%+v", slept)
	}
	if slept := losses.Between(in(8), in(9), time.UTC); slept != nil {
		t.Errorf("afterwards: %+v", slept)
	}
	for range 2 * mostLosses {
		losses = losses.With(Loss{})
	}
	if len(losses) != mostLosses {
		t.Errorf("%d are kept", len(losses))
	}
}
