package timeragent

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"time"

	"errand/core/api/wire"
	"errand/core/ops"
	"errand/core/settings"
	"errand/core/task"
)

type profile struct {
	Command   string `json:"command"`
	Args      string `json:"args"`
	TimeoutMs int64  `json:"timeoutMs,omitempty"`
	Model     string `json:"model"`
	Effort    string `json:"effort"`
}

func showProfile(s settings.Settings) wire.Reply {
	cli := task.Value(s.Defaults.CLI)
	agent := cmp.Or(s.Defaults.Agent, settings.BuiltInAgents[0])
	return wire.OK(map[string]profile{"profile": {
		Command: cmp.Or(cli.Command, s.Agents[agent].Command, agent), Args: cli.Args,
		TimeoutMs: profileTimeout(s).Std().Milliseconds(), Model: s.Defaults.Model, Effort: s.Defaults.Effort,
	}})
}

func (d door) getProfile(r *http.Request) (wire.Reply, error) {
	current, err := ops.SettingsGet.Call(r.Context(), d, ops.None{})
	return showProfile(current), err
}

func (d door) putProfile(r *http.Request) (wire.Reply, error) {
	f := wire.ReadFields(r)
	cli := ReadCLI(f)
	if cli.Command == "" {
		f.Refuse("command", "timeragent.profile-needs-command")
	}
	values := map[string]any{
		"defaults.agent": nil, "defaults.cli": cli, "defaults.timeout": nil,
		"defaults.model": f.Text("model"), "defaults.effort": f.Text("effort"),
	}
	if timeout := f.Duration("timeoutMs", time.Millisecond); timeout != 0 {
		values["defaults.timeout"] = timeout
	}
	if err := f.Err(); err != nil {
		return wire.Reply{}, err
	}
	changed, err := ops.SettingsSet.Call(r.Context(), d, ops.SettingsChange{Values: values})
	return showProfile(changed), err
}

func showPolicy(s settings.Settings) map[string]any {
	bias := "easyFirst"
	if s.DifficultyBias == "hard-first" {
		bias = "hardFirst"
	}
	return map[string]any{
		"enabled": s.Dispatch, "priorityWeight": s.PriorityWeight, "difficultyWeight": s.DifficultyWeight, "difficultyBias": bias,
		"ageWeight": s.AgeWeight, "ageCapHours": s.AgeCapHours, "maxConcurrent": s.MaxConcurrent,
	}
}

// ReadPolicy gives the settings that a dispatch policy stands for; nil for one left out.
func ReadPolicy(f wire.Fields) map[string]any {
	values := map[string]any{"dispatch": nil, "difficultyBias": nil}
	if enabled := wire.Get[*bool](f, "enabled"); enabled != nil {
		values["dispatch"] = *enabled
	}
	if bias := f.Text("difficultyBias"); bias == "easyFirst" || bias == "hardFirst" {
		values["difficultyBias"] = task.Kebab(bias)
	} else if bias != "" {
		f.Refuse("difficultyBias", "timeragent.unknown-bias", fmt.Sprintf("%.40q", bias))
	}
	for _, name := range []string{"priorityWeight", "difficultyWeight", "ageWeight", "ageCapHours", "maxConcurrent"} {
		values[name] = nil
		if n := wire.Get[*float64](f, name); n != nil {
			values[name] = *n
		}
	}
	return values
}

func (d door) putDispatch(r *http.Request) (wire.Reply, error) {
	f := wire.ReadFields(r)
	values := ReadPolicy(f)
	if err := f.Err(); err != nil {
		return wire.Reply{}, err
	}
	changed, err := ops.SettingsSet.Call(r.Context(), d, ops.SettingsChange{Values: values})
	return wire.OK(map[string]any{"policy": showPolicy(changed)}), err
}

type nextJob struct {
	ID            string  `json:"id"`
	Title         string  `json:"title"`
	Priority      int     `json:"priority"`
	Difficulty    int     `json:"difficulty"`
	Score         float64 `json:"score"`
	TargetProject string  `json:"targetProject,omitempty"`
}

func (d door) getDispatch(r *http.Request) (wire.Reply, error) {
	ctx := r.Context()
	current, settingsErr := ops.SettingsGet.Call(ctx, d, ops.None{})
	status, statusErr := ops.AppStatus.Call(ctx, d, ops.None{})
	queue, err := ops.QueueList.Call(ctx, d, ops.Page{Limit: 1})
	if err := cmp.Or(settingsErr, statusErr, err); err != nil {
		return wire.Reply{}, err
	}
	var next *nextJob
	for _, first := range queue.Waiting {
		t, err := ops.TaskGet.Call(ctx, d, ops.Name{Name: first.Run.Task})
		if task.HasCode(err, task.NotFound) {
			break // deleted since
		} else if err != nil {
			return wire.Reply{}, err
		}
		next = &nextJob{t.ID, t.Heading(), olderPriority(first.Priority), first.Difficulty, math.Round(first.Score.Total), t.Workdir}
	}
	return wire.OK(map[string]any{
		"policy": showPolicy(current),
		"status": map[string]any{"running": status.Running, "queued": queue.Total, "next": next},
	}), nil
}
