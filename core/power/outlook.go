package power

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/queue"
	"errand/core/settings"
	"errand/core/task"
)

// TonightEnds is how far the outlook looks: a short awake-ahead must not hide the work that it puts at risk.
func TonightEnds(now task.Time, s *settings.Settings) task.Time {
	return now.Add(max(settings.Night, s.AwakeAhead.Std()))
}

// DueTonight is true if an agent task is.
func (w Work) DueTonight() bool { return w.NextDue != 0 && w.NextDue <= TonightEnds(w.Now, w.Settings) }

// Beside is what the outlook takes in beside the waiting runs.
type Beside struct {
	Due        []Due          // tonight's agent tasks, which need be given only if something could hold them back
	Unapproved string         // a task that could run tonight, were it approved
	Refusal    message.Phrase // the system's answer, if it would not stay awake
}

// Due is an agent task's next time, and what will become of its run.
type Due struct {
	At       task.Time
	Prospect queue.Prospect
}

// ahead sums up the prospects of the waiting runs and the due tasks.
type ahead struct {
	any, timed, overBudget, tooLate bool      // timed: some of it waits for a time
	tooFar                          task.Time // the first due time that is beyond awake-ahead
	stuck                           map[message.Code]bool
	signedOut, offline              map[string]bool
	limitEnds                       map[string]task.Time // of those that outlast the night, by agent
}

func (w Work) ahead(b Beside) ahead {
	due := w.DueTonight()
	a := ahead{
		any: due || b.Unapproved != "", timed: due, overBudget: due && w.OverBudget && w.NextDue < w.Tomorrow,
		stuck: map[message.Code]bool{}, signedOut: map[string]bool{}, offline: map[string]bool{}, limitEnds: map[string]task.Time{},
	}
	if due && !w.inHorizon(w.NextDue) {
		a.tooFar = w.NextDue
	}
	for _, d := range b.Due {
		if a.add(w, d.Prospect); !w.inHorizon(d.At) {
			a.tooFar = min(cmp.Or(a.tooFar, d.At), d.At)
		}
	}
	for p := range w.Prospects() {
		// The first is set aside, or named as unapproved. The second is a command that only waits for its turn.
		if p.Stuck != "queue.task-held" && (p.Agent != "" || p.At != w.Now) {
			a.add(w, p)
		}
	}
	return a
}

func (a *ahead) add(w Work, p queue.Prospect) {
	a.any, a.timed, a.overBudget = true, a.timed || p.At > w.Now, a.overBudget || p.OverBudget
	a.stuck[p.Stuck], a.tooLate = true, a.tooLate || p.At == 0 && p.Stuck == ""
	if p.Stuck == "queue.agent-signed-out" {
		a.signedOut[p.Agent] = true
	}
	if p.Offline {
		a.offline[p.Agent] = true
	}
	if p.LimitEnds > TonightEnds(w.Now, w.Settings) {
		a.limitEnds[p.Agent] = max(a.limitEnds[p.Agent], p.LimitEnds)
	}
}

// Outlook says whether the work will run.
func (w Work) Outlook(b Beside) ops.Outlook {
	o := ops.Outlook{Obstacles: []ops.Obstacle{}, Awake: w.Awake() && b.Refusal.IsZero(), OnBattery: w.Supply.OnBattery, Charge: w.Supply.Charge}
	o.AwaitsNetwork = w.NetworkBy > w.Now
	a := w.ahead(b)
	if !a.any || w.Quitting {
		o.Verdict, o.Remark = "no-work", ops.Remarks(message.New("power.no-work"))
		return o
	}
	o.Obstacles = w.obstacles(a, b)
	switch {
	case len(o.Obstacles) > 0:
		o.Verdict, o.Remark = "at-risk", ops.Remarks(message.New("power.at-risk"))
	case w.Supply.HasBattery:
		o.Verdict, o.Remark = "will-run", ops.Remarks(message.New("power.will-run-lid"))
	default:
		o.Verdict, o.Remark = "will-run", ops.Remarks(message.New("power.will-run"))
	}
	return o
}

func (w Work) obstacles(a ahead, b Beside) []ops.Obstacle {
	list := []ops.Obstacle{}
	add := func(kind, agent string, says, fix message.Phrase) {
		list = append(list, ops.Obstacle{Kind: kind, Agent: agent, Remark: ops.Remarks(says), Fix: ops.Remarks(fix)})
	}
	s := w.Settings
	if s.Paused {
		add("paused", "", message.New("power.paused"), message.New("power.fix-paused"))
	}
	if a.stuck["queue.dispatch-off"] {
		add("dispatch-off", "", message.New("power.dispatch-off"), message.New("power.fix-dispatch"))
	}
	if w.NoRoom {
		add("no-room", "", message.New("power.no-room"), message.New("power.fix-room"))
	}
	switch {
	case a.stuck["queue.battery-low"]:
		add("unplugged", "", message.New("power.battery-low", w.Supply.Charge, s.BatteryFloor), message.New("power.fix-plug"))
	case w.Supply.OnBattery && a.timed:
		add("unplugged", "", message.New("power.unplugged"), message.New("power.fix-plug"))
	case w.Supply.OnBattery:
		add("unplugged", "", message.New("power.draining", s.BatteryFloor), message.New("power.fix-plug"))
	}
	switch {
	case !s.KeepAwake:
		add("keep-awake-off", "", message.New("power.keep-awake-off"), message.New("power.fix-keep-awake"))
	case !b.Refusal.IsZero():
		add("will-sleep", "", message.New("power.refused", b.Refusal), message.New("power.fix-system"))
	case a.tooFar != 0:
		add("will-sleep", "", message.New("power.too-far", moment(a.tooFar, w.Zone)), message.New("power.fix-ahead", task.Duration(settings.Night)))
	}
	for _, agent := range slices.Sorted(maps.Keys(a.signedOut)) {
		add("signed-out", agent, message.New("power.signed-out", agent), message.New("power.fix-sign-in", agent))
	}
	for _, agent := range slices.Sorted(maps.Keys(a.offline)) {
		add("offline", agent, message.New("power.offline", agent), message.New("power.fix-network"))
	}
	if a.overBudget {
		add("over-budget", "", message.New("power.over-budget", s.DailyBudget), message.New("power.fix-budget"))
	}
	for _, agent := range slices.Sorted(maps.Keys(a.limitEnds)) {
		add("limit", agent, message.New("power.limit", agent, moment(a.limitEnds[agent], w.Zone)), message.New("power.fix-limit"))
	}
	if a.tooLate {
		add("deadline", "", message.New("power.deadline"), message.New("power.fix-deadline"))
	}
	if a.stuck["queue.folder-taken"] {
		add("folder", "", message.New("power.folder"), message.New("power.fix-folder"))
	}
	if b.Unapproved != "" {
		add("unapproved", "", message.New("power.unapproved", b.Unapproved), message.New("power.fix-approve", b.Unapproved))
	}
	return list
}

// moment needs no clock to stay true.
func moment(at task.Time, zone *time.Location) message.Phrase {
	return message.Weekday(at.Std().In(zone))
}
