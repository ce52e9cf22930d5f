package power

import (
	"maps"
	"slices"
	"time"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/settings"
	"errand/core/task"
)

// TonightEnds is how far the outlook looks: a short awake-ahead must not hide the work that it puts at risk.
func TonightEnds(now task.Time, s *settings.Settings) task.Time {
	return now.Add(max(settings.Night, s.AwakeAhead.Std()))
}

// DueTonight is true if an agent task is.
func (w Work) DueTonight() bool { return w.NextDue != 0 && w.NextDue <= TonightEnds(w.Now, w.Settings) }

// ahead sums up the prospects of the waiting runs and the due tasks.
type ahead struct {
	any, timed, overBudget, tooLate bool // timed: some of it waits for a time
	stuck                           map[message.Code]bool
	signedOut                       map[string]bool
	limitEnds                       map[string]task.Time // of those that outlast the night, by agent
}

func (w Work) ahead(dueSignedOut []string) ahead {
	due := w.DueTonight()
	a := ahead{
		any: due, timed: due, overBudget: due && w.OverBudget && w.NextDue < w.Tomorrow,
		stuck: map[message.Code]bool{}, signedOut: map[string]bool{}, limitEnds: map[string]task.Time{},
	}
	for _, agent := range dueSignedOut {
		a.signedOut[agent] = true
	}
	for p := range w.Prospects() {
		// The user has set the first aside. The second is a command that only waits for its turn.
		if p.Stuck == "queue.task-held" || p.Agent == "" && p.At == w.Now {
			continue
		}
		a.any, a.timed, a.overBudget = true, a.timed || p.At > w.Now, a.overBudget || p.OverBudget
		a.stuck[p.Stuck], a.tooLate = true, a.tooLate || p.At == 0 && p.Stuck == ""
		if p.Stuck == "queue.agent-signed-out" {
			a.signedOut[p.Agent] = true
		}
		if p.LimitEnds > TonightEnds(w.Now, w.Settings) {
			a.limitEnds[p.Agent] = max(a.limitEnds[p.Agent], p.LimitEnds)
		}
	}
	return a
}

// Outlook says whether the work will run. dueSignedOut has the agents of tonight's due tasks that are
// signed out, and refusal is the system's answer if it would not stay awake.
func (w Work) Outlook(dueSignedOut []string, refusal message.Phrase) ops.Outlook {
	o := ops.Outlook{Obstacles: []ops.Obstacle{}, Awake: w.Awake() && refusal.IsZero(), OnBattery: w.Supply.OnBattery, Charge: w.Supply.Charge}
	o.AwaitsNetwork = w.NetworkBy > w.Now
	a := w.ahead(dueSignedOut)
	if !a.any || w.Quitting {
		o.Verdict, o.Remark = "no-work", ops.Remarks(message.New("power.no-work"))
		return o
	}
	o.Obstacles = w.obstacles(a, refusal)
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

func (w Work) obstacles(a ahead, refusal message.Phrase) []ops.Obstacle {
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
	case !refusal.IsZero():
		add("will-sleep", "", message.New("power.refused", refusal), message.New("power.fix-system"))
	case w.DueTonight() && !w.dueInHorizon():
		add("will-sleep", "", message.New("power.too-far", moment(w.NextDue, w.Zone)), message.New("power.fix-ahead", task.Duration(settings.Night)))
	}
	for _, agent := range slices.Sorted(maps.Keys(a.signedOut)) {
		add("signed-out", agent, message.New("power.signed-out", agent), message.New("power.fix-sign-in", agent))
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
	return list
}

// moment needs no clock to stay true.
func moment(at task.Time, zone *time.Location) message.Phrase {
	return message.Weekday(at.Std().In(zone))
}
