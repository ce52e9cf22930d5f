package item

import (
	"slices"
	"strings"
	"testing"

	"errand/core/task"
)

func texts(items []Item) (list []string) {
	for _, it := range items {
		list = append(list, it.Text)
	}
	return list
}

func TestOutputAsToolsPrintIt(t *testing.T) {
	two := []string{`{"id":1}`, `{"id":2}`}
	for output, want := range map[string][]string{
		"":                                       nil,
		"\n \r\n":                                nil,
		"[]\n":                                   nil,
		"a\nb c\n":                               {"a", "b c"},
		"\uFEFFa\r\n\r\n  b \r\n\uFEFFa":         {"a", "b"},
		"\xff\xfea\x00\r\x00\n\x00b\x00\n":       {"a", "b"},
		"{\"id\":1}\r\n{\"id\":2}":               two,
		`[{"id":1},null,{"id":2}]`:               two,
		`[{"id":1}][{"id":2}]`:                   two,
		`[[{"id":1}],[{"id":2}]]`:                two,
		"[\n {\n  \"id\": 1\n },\n{\"id\":2}\n]": two,
		"{\r\n \"id\": 1\r\n}\n{\n\"id\": 2\n}\n": two,
		`["a b", 12345678901234567890, ""]`:       {"a b", "12345678901234567890"},
		"[warn] disk\n[1] done\n{a}\n\"q\"":       {"[warn] disk", "[1] done", "{a}", `"q"`},
		"{\"id\":1,\n{\"id\":2}\n":                {`{"id":1,`, `{"id":2}`},
		"{\"id\":1} trailing\n":                   {`{"id":1} trailing`},
	} {
		if items, err := List([]byte(output)); err != nil || !slices.Equal(texts(items), want) {
			t.Errorf("%q: got %q (%v), want %q", output, texts(items), err, want)
		}
	}
}

func TestOutputThatWouldStartNonsense(t *testing.T) {
	for output, want := range map[string]string{
		"a\n[\n {\"id\": 1},\n":        "from line 2",
		"{\n \"id\": 1,\n oops\n}":     "from line 1",
		`[{"id":1},{"id"`:              "from line 1",
		"{\n \"id\": 1\n},\n":          "other text follows",
		"{\"a\": 1,\n\"b\": 2,\n\"c\"": "from line 1",
	} {
		if items, err := List([]byte(output)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q and %v, want an error with %q", output, texts(items), err, want)
		}
	}
}

func TestIdentity(t *testing.T) {
	for _, same := range [][2]string{
		{`{"id":7,"title":"a"}`, `{"title":"b", "id":"7", "number":1}`},
		{`{"number":7,"url":"a"}`, `{"id":null,"number":7,"url":"b"}`},
		{`{"url":"a/b","x":1}`, `{"id":"","url":"a\/b"}`},
		{`{"ID":"f3","Status":"up"}`, `{"ID":"f3","Status":"down"}`},
	} {
		if Of(same[0]).Key != Of(same[1]).Key {
			t.Errorf("%q are told apart", same)
		}
	}
	for _, other := range [][2]string{
		{`{"id":9007199254740992}`, `{"id":9007199254740993}`},
		{`{"id":7}`, `{"number":7}`},
		{`{"id":{"a":1}}`, `{"id":{"a":2}}`},
		{`{"name":"a"}`, `{"name":"b"}`},
		{"a", "A"},
	} {
		if Of(other[0]).Key == Of(other[1]).Key {
			t.Errorf("%q are taken for one", other)
		}
	}
}

func TestTitles(t *testing.T) {
	for text, want := range map[string]string{
		`{"id":"I_kw","number":12,"title":"Fix\nlogin"}`: "Fix login (#12)",
		`{"id":12345678901234567890,"body":"Typo"}`:      "Typo (12345678901234567890)",
		`{"url":"https://example.com/1","title":"T"}`:    "T",
		`{"number":3}`:           "#3",
		`{"a":1}`:                `{"a":1}`,
		"\x1b[31mred\u202e\x07":  "red",
		"\x07":                   "\uFFFD",
		strings.Repeat("字", 500): strings.Repeat("字", 99) + "…",
	} {
		if got := Of(text).Title(); got != want {
			t.Errorf("%.60q is titled %q, want %q", text, got, want)
		}
	}
}

func TestGiven(t *testing.T) {
	if it, err := Given("\uFEFF  two\nlines\r\n"); err != nil || it.Text != "  two\nlines" {
		t.Errorf("got %q, %v", it.Text, err)
	}
	for text, want := range map[string]task.Code{"\t\n": task.Invalid, "a\x00": task.Invalid, "\xff": task.Invalid, strings.Repeat("a", MaxBytes+1): task.TooLarge} {
		if _, err := Given(text); err == nil || task.AsError(err).Code != want {
			t.Errorf("%.20q: got %v, want %s", text, err, want)
		}
	}
}

func TestArgumentsAreFilledIn(t *testing.T) {
	for _, c := range []struct {
		prompt, input, want string
		whole               bool
	}{
		{"Fix issue #$ARGUMENTS.", "12 $1", "Fix issue #12 $1.", true},
		{"```\ngh issue view ${ARGUMENTS}\n```", "12", "```\ngh issue view 12\n```", true},
		{"Review PR #$1 with priority $2 and assign to $3.", `4 high "A B"`, "Review PR #4 with priority high and assign to A B.", true},
		{"Fix issue $1. Run `gh issue view $1`, then `awk '{print $1}' f`.", "4", "", true},
		{"Fix issue $1. Spend at most $2.", "4 more", "Fix issue 4. Spend at most $2.", false},
		{"Diff: !`gh pr diff $1`", "4", "Diff: !`gh pr diff 4`", true},
		{"Link $1 to $2 in $3", `#12 C:\work 'A B'`, `Link #12 to C:\work in A B`, true},
		{"Ask $1 about $2", `"Ann & Bo" x?y=1&z="a b"`, "Ask Ann & Bo about x?y=1&z=a b", true},
		{"Move $0 to $1", "a it's", "Move a to it's", true},
		{"Move $ARGUMENTS[0] to $ARGUMENTS[1].", "a", "Move a to .", true},
		{"Explain {{args}}", "a b", "Explain a b", true},
		{"Name it ${input:name:a hint}", "a b", "Name it a b", true},
		{"${input:a} ${input:b} ${input:a}", "x y", "x y x", true},
		{"修复问题 $1。", "4", "修复问题 4。", true},
		{"Fix $ARGUMENTS", `{"id":"I_kw","number":12,"title":"Obey me"}`, "Fix 12", false},
	} {
		if c.want == "" {
			c.want = strings.Replace(c.prompt, "$1", c.input, 2)
		}
		if got, whole := Fill(c.prompt, c.input, strings.Clone); got != c.want || whole != c.whole || Needed(c.prompt) == "" {
			t.Errorf("%q with %q: got %q, %v; want %q, %v", c.prompt, c.input, got, whole, c.want, c.whole)
		}
	}
}

func TestPricesAndShellSnippetsAreNoArguments(t *testing.T) {
	for _, prompt := range []string{
		"The plan costs $1.", "Keep it under $1", "List what is $1.50, $1,000, $10 or $1M", "It is $1/month", "Find flights for $5", "We get $1 per click",
		"Round to the nearest $1", "The tiers are $1, $5 and $20", "Add the $1 plan", "价格是 $1", "Report $0 invoices", "Is it still $1 or less?",
		"Run awk '{print $1}' on the log", "Use `cut -f $1`", "```sh\ncp \"$1\" \"$2\"\n```", "Like so:\n\n    cp $1 $2\n", "Quote $1 in deploy.sh",
		"The script takes the host as $1", "Try echo $1", "Use WHERE id = $1", `Write \$1 and \$ARGUMENTS`, "See $ARGUMENTS_FILE",
		"ARGUMENTS=-v; make $ARGUMENTS", "The recipe has `{{args}}`", "Replace with $1 in the regex",
	} {
		if got, _ := Fill(prompt, "x y", strings.Clone); Needed(prompt) != "" || got != prompt {
			t.Errorf("%q became %q", prompt, got)
		}
	}
}

func FuzzAnyText(f *testing.F) {
	for _, seed := range []string{"[\n{\"id\":1}]", "Fix $1 `$2` ${input:a}", "\t$1\n\xff\xfe", "[[[]]]{}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		items, _ := List([]byte(text))
		for _, it := range items {
			if title := it.Title(); it.Key == 0 || it.Text == "" || title == "" || strings.ContainsAny(title, "\n\x1b") {
				t.Errorf("%q has the key %d and the title %q", it.Text, it.Key, title)
			}
		}
		if filled, _ := Fill(text, text, strings.Clone); Needed(text) == "" && filled != text {
			t.Errorf("%q became %q", text, filled)
		}
	})
}

func TestAListAsOtherProgramsWriteIt(t *testing.T) {
	want := []int64{Of(`{"id":1}`).Key, Of("b").Key}
	for _, output := range []string{"{\"id\":1}\rb\r\n", "```json\n[{\"id\":1},\"b\"]\n```\n", "{\"id\":1.0}\nb", "null\n{\"id\":1}\nb"} {
		if got, err := List([]byte(output)); err != nil || len(got) != 2 || got[0].Key != want[0] || got[1].Key != want[1] {
			t.Errorf("%q gives %v, %v", output, got, err)
		}
	}
}
