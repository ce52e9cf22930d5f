package schema

import (
	"encoding/json"
	"regexp"
	"testing"

	"errand/core/ops"
	"errand/core/settings"
	"errand/core/task"
)

func accepts(t *testing.T, s *Schema, text string) bool {
	t.Helper()
	resolved, err := s.Resolve(nil)
	var value any
	if err == nil {
		err = json.Unmarshal([]byte(text), &value)
	}
	if err != nil {
		t.Fatal(err)
	}
	return resolved.Validate(value) == nil
}

func encode(t *testing.T, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestPatch(t *testing.T) {
	for text, want := range map[string]bool{
		`{"command":"ls -l","cron":null}`: true, `{"command":["ls"],"every":"10m"}`: true, `{"maxUnblocks":0,"access":"full"}`: true,
		`{"command":1}`: false, `{"every":600}`: false, `{"priority":11}`: false, `{"access":"root"}`: false,
	} {
		if got := accepts(t, Inline[task.Patch](), text); got != want {
			t.Errorf("%s: accepted is %v", text, got)
		}
	}
}

func TestSchemasFitWhatGoWrites(t *testing.T) {
	run := task.Run{State: task.Failed, Reason: task.ReasonExit, Trigger: task.ByHand, StartedAt: 1, ExitCode: new(1)}
	for _, lastRun := range []*task.Run{nil, &run} {
		if text := encode(t, task.Task{
			Spec: settings.Default().Defaults, CreatedAt: 1, LastRun: lastRun, Trigger: task.OnQueue, Actions: []task.Action{task.ActRun},
		}); !accepts(t, Inline[task.Task](), text) {
			t.Error("refused", text)
		}
	}
	if !accepts(t, Inline[settings.Settings](), encode(t, settings.Default())) {
		t.Error("the default settings were refused")
	}
	run.State = "asleep"
	if accepts(t, Inline[task.Run](), encode(t, run)) || accepts(t, Inline[ops.Name](), `{}`) {
		t.Error("an unknown state or a missing name was accepted")
	}
}

func TestOpenAPIReferencesResolve(t *testing.T) {
	definitions := Definitions()
	references := regexp.MustCompile(RefPrefix+`([^"]*)`).FindAllStringSubmatch(encode(t, OpenAPI("1", "http://127.0.0.1")), -1)
	if len(references) < 3*len(ops.All) {
		t.Fatalf("only %d references", len(references))
	}
	for _, reference := range references {
		if definitions[reference[1]] == nil {
			t.Errorf("%s is not defined", reference[0])
		}
	}
}
