package task

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzWords(f *testing.F) {
	for _, seed := range []string{`a "b c" 'd'\ e`, "a # b (c)\nd", `"\$(" '$(' a=b {a,b} ~/x`, "$((1+(2)))", "a\\\nb", "", `"it's"`, "\r\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) { // no field may hold these
			_, _ = SplitWords(line)
			return
		}
		split, _ := SplitWords(line)
		for _, words := range [][]string{split, {"program", line}} {
			if back, err := SplitWords(JoinWords(words)); err != nil || !slices.Equal(back, words) {
				t.Fatalf("%q is written as %q, and read as %q, %v", words, JoinWords(words), back, err)
			}
		}
	})
}

func TestDeepNestingIsNotFollowed(t *testing.T) {
	for _, unit := range []string{"$(", "${a:-", "$[", `"$(`, "<(", "`$(", "$\\\n("} {
		for _, size := range []int{maxLineBytes, 16 << 20} {
			if _, err := SplitWords("a " + strings.Repeat(unit, size/len(unit)-2)); err == nil {
				t.Errorf("%q was taken for words", unit)
			}
		}
	}
}

func FuzzDuration(f *testing.F) {
	for _, seed := range []string{"90s", "1d12h", "1.5d", "none", "", "3650d", "1e9d", "-0d", "0x1p2d", "1ns", "infd"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := ParseDuration(text)
		if err != nil {
			return
		}
		if back, err := ParseDuration(d.String()); d < 0 || d.Std() > 3650*day || err != nil || back != d {
			t.Fatalf("%q is %d, written %v and read back as %d, %v", text, d, d, back, err)
		}
		if number, _, _ := strings.Cut(strings.ToLower(text), "d"); strings.ContainsAny(number, "xp_") {
			t.Fatalf("%q is not how people write a number", text)
		}
	})
}

func FuzzBudget(f *testing.F) {
	for _, seed := range []string{"$2", "500k tokens", "1.5M tokens", "none", "$", "$0", "$nan", "$1e99", "0.1 tokens", "$1,000", "$2 50", "$0x10p0", "$1_0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		usd, tokens, err := Budget(text).Parse()
		switch plain := strings.ToLower(strings.ReplaceAll(text, " ", "")); {
		case err != nil, plain == "", plain == "none":
		case (usd > 0) == (tokens > 0), math.IsInf(usd, 0), !Budget(text).Reached(usd, tokens), Budget(text).Reached(0, 0):
			t.Fatalf("%q gives %v dollars and %d tokens", text, usd, tokens)
		}
	})
}

// FuzzPatch feeds a definition as JSON: whatever is accepted must survive being stored.
func FuzzPatch(f *testing.F) {
	f.Add(`{"prompt":"a","budget":"$2","timeout":"1h","env":{"A":""},"allow":["tool:x"],"cli":{"args":"-p"}}`)
	f.Add(`{"command":"ls 'a b'","every":"5m","check":" ","MAX-attempts":2,"after":[""]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var patch Patch
		var spec, back Spec
		if DecodeStrict([]byte(text), &patch) != nil || spec.Apply(patch) != nil || spec.Validate() != nil {
			return
		}
		stored, err := json.Marshal(spec)
		if err != nil || DecodeStrict(stored, &back) != nil || back.Validate() != nil {
			t.Fatalf("%s is stored as %s, %v", text, stored, err)
		}
	})
}

func TestFarTimesKeepTheirOrder(t *testing.T) {
	if ahead, behind := LastTime.Sub(1), Time(1).Sub(LastTime); ahead != math.MaxInt64 || behind != math.MinInt64 {
		t.Errorf("got %v and %v", ahead, behind)
	}
	if text, _ := json.Marshal(LastTime + 1); string(text) != `"9999-12-31T23:59:59.999Z"` {
		t.Errorf("got %s", text)
	}
}
