package taskfile

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"

	"errand/core/task"
)

func expectRoundTrip(t *testing.T, spec task.Spec) {
	t.Helper()
	text := Format(spec)
	patch, err := Parse(text)
	var back task.Spec
	if err == nil {
		err = back.Apply(patch)
	}
	if got, want := asJSON(t, back), asJSON(t, spec); err != nil || got != want {
		t.Fatalf("%s\n got %s, %v\nwant %s", text, got, err, want)
	}
}

func TestFormatIsPlain(t *testing.T) {
	got := string(Format(task.Spec{
		Name: "日报", Prompt: "# Report\n\nWrite it.", Workdir: "~/code", Env: map[string]string{"B": "2", "A": "x: y"},
		Cron: "*/5 * * * *", After: []string{"build"}, Timeout: new(task.Duration(0)), Network: new(false),
	}))
	const want = `---
name: 日报
workdir: ~/code
env:
  A: 'x: y'
  B: 2
cron: '*/5 * * * *'
after:
  - build
timeout: none
network: false
---
# Report

Write it.
`
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

// awkward is what YAML, a shell or the header would take for their own.
var awkward = append(strings.Fields(`a 日报 é 😀 null true 4.10 007 ~ * & ! | > % @ # ' " \ \n , : - ? [ ] { } = $x --- ... <!-- --> <<`),
	" ", "  ", ": ", " # ", "\n", "\r\n", "\t", "\x1b", "\u00a0", "\ufeff", "\u2028", "```", "\n---\n", "<!-- cron: 0 8 * * * -->", "every: 1h")

func randomText(random *rand.Rand) (text string) {
	for range 1 + random.IntN(4) {
		text += awkward[random.IntN(len(awkward))]
	}
	return text
}

func fill(t *testing.T, random *rand.Rand, f task.Field, spec *task.Spec) {
	var value any
	switch kind := f.Type.Kind(); {
	case f.Enum != nil:
		value = f.Enum[random.IntN(len(f.Enum))]
	case kind == reflect.String:
		if value = randomText(random); f.RefuseBlank(value) != nil {
			return
		}
	case kind == reflect.Bool:
		value = random.IntN(2) == 0
	case kind == reflect.Int:
		value = f.Min + random.IntN(f.Max-f.Min+1)
	case kind == reflect.Int64:
		value = task.Duration(time.Duration(random.IntN(500)) * time.Minute / 2)
	case kind == reflect.Slice:
		value = []string{randomText(random), randomText(random)}[random.IntN(2):]
	case kind == reflect.Map:
		value = map[string]string{"A": randomText(random), "NO": "", randomText(random): "1"}
	default:
		value = task.CLI{Command: randomText(random), Args: randomText(random)}
	}
	if err := task.Assign(f.In(spec), value); err != nil {
		t.Fatal(err)
	}
}

func TestEveryFieldRoundTrips(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for range 500 {
		var spec task.Spec
		for _, f := range task.Fields() {
			if f.Name == "prompt" || random.IntN(3) > 0 {
				fill(t, random, f, &spec)
			}
		}
		if !spec.IsAgent() {
			spec.Prompt = ""
		}
		expectRoundTrip(t, spec)

		header, _, _ := strings.Cut(string(Format(spec))[4:], "\n---\n")
		if err := yaml.Unmarshal([]byte(header), new(map[string]any)); err != nil {
			t.Fatalf("the header is not YAML: %v", err)
		}
	}
}
