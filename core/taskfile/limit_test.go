package taskfile

import (
	"runtime"
	"strings"
	"testing"

	"errand/core/task"
)

// All that is ever allocated is counted. It stands in for time too, which a busy machine would blur.
func TestAHugeHeaderIsRefusedInLittleMemory(t *testing.T) {
	fill := func(unit string) string { return strings.Repeat(unit, (MaxBytes-200)/len(unit)) }
	header := func(text string) string { return "---\n" + text + "\n---\nGo" }
	for name, text := range map[string]string{
		"brackets":         header("allow: " + fill("[")),
		"braces":           header("env: " + fill("{a: ")),
		"in a comment":     "<!-- after: " + fill("[") + " -->\nGo",
		"on the next line": header("check:\n  " + fill("[")),
		"just under":       header("allow: " + strings.Repeat("[", maxYAML-1)),
		"dashes":           header("allow:\n  " + fill("- ")),
		"a long list":      header("allow:\n" + fill("  - tool:x\n")),
		"many lists":       header(fill("allow: [" + strings.Repeat("a,", 1500) + "a]\n")),
		"many entries":     header(fill("env: A=1\n")),
		"out of a block":   header("prompt: |\n    a\n  " + fill("[")),
		"after a quote":    header("prompt: 'a'\n  " + fill("[")),
		"aliases":          header("env: {a: &a [x, x], b: &b [*a, *a], c: [*b, *b]}"),
		"a program":        header("cli: " + fill("$(")),
		"long comment":     "<!--\n" + fill("note: x\n") + "-->\nGo",
		"only line ends":   fill("\n") + "Go",
	} {
		var before, after runtime.MemStats
		data := []byte(text)
		runtime.ReadMemStats(&before)
		_, err := Parse(data)
		runtime.ReadMemStats(&after)
		most := uint64(100)
		if strings.HasPrefix(name, "many") { // entries are read up to the limit, each leaving a little to collect
			most = 500
		}
		if used := (after.TotalAlloc - before.TotalAlloc) >> 20; err == nil || len(err.Error()) > 300 || used > most {
			t.Errorf("%s: %d MiB were taken, for the answer %.400v", name, used, err)
		}
	}
}

func TestTheLongestPromptMayStandInTheHeader(t *testing.T) {
	line := strings.Repeat("[", 63)
	prompt := strings.Repeat(line+"\n", task.MaxPromptBytes/64)
	for _, value := range []string{"|\n" + strings.ReplaceAll(prompt, line, "  "+line), quote(prompt) + "\n"} {
		if patch, err := Parse([]byte("---\nprompt: " + value + "---\n")); err != nil || patch["prompt"] != prompt {
			t.Errorf("%.10q: %v", value, err)
		}
	}
}

// FuzzValue reaches the YAML library sooner than whole files do. A panic there would
// come back at each start, as the file stays in the inbox.
func FuzzValue(f *testing.F) {
	for _, seed := range []string{"[a, 'b', \"c\\n\"]", "{A: &x 1, B: *x, <<: {}}", "|2-\n   a\n  b", "\n  - ? a\n  - !!str b", ">\n a\n\n b", "\"\\x41\\u00e9\""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		for _, key := range []string{"env", "allow", "check"} {
			if _, err := Parse([]byte("---\n" + key + ": " + value + "\n---\nGo")); err != nil && !strings.HasPrefix(err.Error(), "line ") {
				t.Fatalf("the refusal names no line: %v", err)
			}
		}
	})
}
