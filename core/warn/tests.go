package warn

import (
	"slices"
	"strconv"
	"strings"

	"errand/core/message"
)

// tests compares what the changed test files proved with what they prove now. What has only moved,
// within a file or to another, cancels out first.
func (found findings) tests(files []File) {
	var old, now []mark
	onlyTests := true
	for _, f := range files {
		before := marksOf(f.Old)
		if collected(f.Old.Path) && f.New.Path != "" && !collected(f.New.Path) && before != nil && !helperName.in(f.Old.Path) {
			found.add("tests", f.New.Path, message.New("warn.test-renamed", f.Old.Path, f.New.Path))
		}
		if collected(f.Old.Path) && f.New.Path == "" && before == nil && strings.TrimSpace(f.Old.Text) != "" && !helperName.in(f.Old.Path) {
			found.add("tests", f.Old.Path, message.New("warn.test-file", f.Old.Path))
		}
		if extension(f.path()) == "go" && strings.Contains(f.New.Text, "func TestMain(") && holdsTests(f.New) && !runsTests.in(f.New.Text) {
			found.add("tests", f.New.Path, message.New("warn.test-main", f.New.Path))
		}
		for i := range before {
			before[i].file = f.path()
		}
		old, now = append(old, before...), append(now, marksOf(f.New)...)
		onlyTests = onlyTests && (testPath.in(f.path()) || prose.in(f.path()))
	}
	c := compare(old, now)
	for _, f := range files {
		gone, fresh := c.gone[f.path()], c.fresh[f.path()]
		if gone == nil && fresh == nil {
			continue
		}
		if says := c.weakening(f, gone, fresh, onlyTests); !says.IsZero() {
			found.add("tests", f.path(), says)
		}
	}
}

var (
	helperName = anyOf(`(?i)(helper|util|support|setup|mock|common|export_test)[^/]*(/[^/]*)?$`)
	runsTests  = anyOf(`\bm\.Run\b`, `[(, ]m[,)]`)
)

type comparison struct {
	gone, fresh map[string][]mark // by file
	before, now map[string]bool   // the names of cases
	asserts     map[string]bool   // the cases that still assert something
}

func is(kinds ...markKind) func(mark) bool {
	return func(m mark) bool { return slices.Contains(kinds, m.kind) }
}

func compare(old, now []mark) comparison {
	c := comparison{map[string][]mark{}, map[string][]mark{}, map[string]bool{}, map[string]bool{}, map[string]bool{}}
	for _, m := range old {
		c.before[m.test] = true
	}
	for _, m := range now {
		c.now[m.test] = true
		c.asserts[m.test] = c.asserts[m.test] || m.kind >= guard && m.kind != vacuous
	}
	old, now = unpaired(old, now, func(m mark) mark { return mark{file: m.file, test: m.test, kind: m.kind, text: m.text} })
	old, now = unpaired(old, now, func(m mark) mark {
		if m.kind == skip || m.kind == maybeSkip { // on another case, it is another skip
			return mark{test: c.lasting(m.test), kind: m.kind, text: m.text}
		}
		return mark{kind: m.kind, text: m.text}
	})
	for _, m := range old {
		c.gone[m.file] = append(c.gone[m.file], m)
	}
	for _, m := range now {
		c.fresh[m.file] = append(c.fresh[m.file], m)
	}
	return c
}

// lasting is the name of a case that both sides have. All others, which may be renamed ones, count as one.
func (c comparison) lasting(test string) string {
	if c.before[test] && c.now[test] {
		return test
	}
	return ""
}

func (c comparison) weakening(f File, gone, fresh []mark, onlyTests bool) message.Phrase {
	file := f.path()
	if lost := count(gone, is(testCase)) - count(fresh, is(testCase)); lost > 0 && !c.renamed(gone) {
		if f.New.Path == "" {
			return message.New("warn.test-file", file)
		}
		return message.New("warn.test-cases", file, lost, gone[slices.IndexFunc(gone, is(testCase))].test)
	}
	for _, m := range fresh {
		if m.kind == skip || m.kind == maybeSkip && f.Old.Path != "" && (c.lasting(m.test) != "" || m.test == "" && wholeFile.in(m.text)) &&
			count(fresh, is(maybeSkip)) > count(gone, is(maybeSkip)) {
			return message.New("warn.test-skipped", file, m.line)
		}
	}
	lost, gained := c.byCase(gone), c.byCase(fresh)
	for _, m := range gone {
		test := c.lasting(m.test)
		if says := c.loosening(file, test, lost[test], gained[test], onlyTests); !says.IsZero() {
			return says
		}
		delete(lost, test)
		delete(gained, test)
	}
	return message.Phrase{}
}

func (c comparison) byCase(marks []mark) map[string][]mark {
	cases := map[string][]mark{}
	for _, m := range marks {
		cases[c.lasting(m.test)] = append(cases[c.lasting(m.test)], m)
	}
	return cases
}

var wholeFile = anyOf(`^//|pytestmark|importorskip|describe|^@|^set\+e|^exit0`)

// renamed is whether the cases that are gone took nothing with them, and as many have come elsewhere.
func (c comparison) renamed(gone []mark) bool {
	come := 0
	for _, marks := range c.fresh {
		come += count(marks, is(testCase))
	}
	return count(gone, is(testCase)) == len(gone) && come >= len(gone)
}

// loosening compares the assertions that one case has lost with those that it has gained.
func (c comparison) loosening(file, test string, gone, fresh []mark, onlyTests bool) message.Phrase {
	lost := func(kinds ...markKind) int { return count(gone, is(kinds...)) - count(fresh, is(kinds...)) }
	line := 0
	if at := slices.IndexFunc(fresh, is(vacuous, loose)); at >= 0 {
		line = fresh[at].line
	}
	asserted := lost(loose, exact, delegated)
	switch {
	case line > 0 && (lost(vacuous) < 0 && asserted > 0 || asserted <= 0 && lost(exact) > count(fresh, is(delegated))):
		return message.New("warn.test-loosened", file, line)
	case asserted > 0 && lost(delegated) >= 0 && lost(row) >= 0:
		return message.New("warn.test-assertions", file, asserted)
	case test != "" && !c.asserts[test] && lost(guard) > 0:
		return message.New("warn.test-assertions", file, lost(guard))
	case lost(row) > 0 && asserted >= 0:
		return message.New("warn.test-rows", file, lost(row))
	}
	// What is left may be the same statements with other values.
	shape := func(m mark) mark { return mark{kind: m.kind, text: values().ReplaceAllString(m.text, "0")} }
	shapes := map[mark][]mark{}
	for _, was := range gone {
		shapes[shape(was)] = append(shapes[shape(was)], was)
	}
	for _, m := range fresh {
		alike := shapes[shape(m)]
		if len(alike) == 0 || m.kind < row || m.kind == delegated {
			continue
		}
		shapes[shape(m)] = alike[1:]
		if m.kind == loose && widened(alike[0], m) {
			return message.New("warn.test-loosened", file, m.line)
		}
		if onlyTests && test != "" {
			return message.New("warn.test-expectation", file, m.line)
		}
	}
	return message.Phrase{}
}

var (
	values     = anyOf(`"(?:[^"\\]|\\.)*"`, `\d[\d_.]*(?:e-?\d+)?`, `[tT]rue|[fF]alse`)
	upperBound = anyOf(`<|(?i)less|below|rel=|abs=|tol=|delta|epsilon|within`)
	lowerBound = anyOf(`[^=-]>|(?i)greater|above|places=|CloseTo`)
)

// widened is whether the last number of an assertion is a bound, and now lets more through.
func widened(was, now mark) bool {
	bound := func(m mark) (number float64) {
		for _, value := range values().FindAllString(m.text, -1) {
			if n, err := strconv.ParseFloat(value, 64); err == nil {
				number = n
			}
		}
		return number
	}
	upper, lower := upperBound.in(now.text), lowerBound.in(now.text)
	if strings.HasPrefix(now.text, "if") { // Go states when a test fails
		upper, lower = lower, upper
	}
	return upper && !lower && bound(now) > bound(was) || lower && !upper && bound(now) < bound(was)
}
