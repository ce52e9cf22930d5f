//go:build linux

package git

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"errand/core/ops"
	"errand/core/patch"
)

// described has a line for each file, with the lines that its hunks point at.
func described(diff ops.Diff) (all []string) {
	lines := strings.Split(diff.Patch, "\n")
	for _, f := range diff.Files {
		says := fmt.Sprintf("%s %s>%s %s>%s +%d-%d", f.Status, f.From, f.Path, f.OldMode, f.NewMode, f.Added, f.Removed)
		if f.Binary {
			says += fmt.Sprintf(" binary %d>%d", f.OldBytes, f.NewBytes)
		}
		if f.Omitted {
			says += " omitted"
		}
		for _, h := range f.Hunks {
			says += fmt.Sprintf(" @%d,%d %s", h.Old, h.New, strings.Join(lines[h.At+1:h.At+1+h.Lines], "|"))
		}
		all = append(all, says)
	}
	return all
}

func diffOf(t *testing.T, g Git, want ...string) ops.Diff {
	t.Helper()
	diff, err := g.Diff(t.Context(), "HEAD~", "HEAD")
	if got := described(diff); err != nil || !slices.Equal(got, want) {
		t.Fatalf("got (%v)\n%.3000s", err, strings.Join(got, "\n"))
	}
	return diff
}

func TestEachFileHasItsOwnChangeAndThePatchApplies(t *testing.T) {
	g := twoCommits(t, `
git config diff.suppressBlankEmpty true; git config diff.noprefix true
echo one >link; seq 9 >'old name'; echo true >run; printf 'a\n\n-- b' >tail; mkdir 'x b'; echo same >'x b/y'; echo bye >gone`, `
ln -sf elsewhere link; mv 'old name' 'new "é"'; echo 10 >>'new "é"'; chmod +x run; printf 'a\n\n++ b\r\ndiff --git a/c b/c\n' >tail; chmod +x 'x b/y'; rm gone
: >'empty '; echo tab >"$(printf 't\tb')"; echo '[ht]* -diff' >.gitattributes; echo seen >'hidden*'`)
	diff := diffOf(t, g,
		"added >.gitattributes >100644 +1-0 @0,1 +[ht]* -diff",
		"added >empty  >100644 +0-0",
		"deleted >gone 100644> +0-1 @1,0 -bye",
		"added >hidden* >100644 +1-0 @0,1 +seen",
		`modified >link 100644>120000 +1-1 @1,0 -one @0,1 +elsewhere|\ No newline at end of file`,
		`renamed old name>new "é" 100644>100644 +1-0 @7,7  7| 8| 9|+10`,
		"modified >run 100644>100755 +0-0",
		"added >t\tb >100644 +1-0 @0,1 +tab",
		"modified >tail 100644>100644 +2-1 @1,1  a| |--- b|\\ No newline at end of file|+++ b\r|+diff --git a/c b/c",
		"modified >x b/y 100644>100755 +0-0")
	diffOf(t, g.With("--literal-pathspecs"), described(diff)...) // as landing runs it
	want, _ := g.Run(t.Context(), "rev-parse", "HEAD^{tree}")
	_, _ = g.Run(t.Context(), "checkout", "-q", "HEAD~")
	_, err := g.Stream(t.Context(), strings.NewReader(diff.Patch), io.Discard, "apply", "--index")
	if got, _ := g.Run(t.Context(), "write-tree"); err != nil || got != want {
		t.Errorf("the patch does not give the new tree: %v", err)
	}
}

func TestAHugeFileHidesNoOther(t *testing.T) {
	diff := diffOf(t, twoCommits(t, `printf '\0a' >b.png`, `yes "$(seq -s, 20000)" | head -90 >a.csv; printf '\0abc' >b.png; echo last >z`),
		"added >a.csv >100644 +90-0 omitted", "modified >b.png 100644>100644 +0-0 binary 2>4", "added >z >100644 +1-0 @0,1 +last")
	if !diff.Truncated {
		t.Error("it is not marked as truncated")
	}
}

func TestADiffStoredWithCountsAloneGetsItsHunks(t *testing.T) {
	whole := diffOf(t, twoCommits(t, "echo a >a", "ln -sf b a; seq 3 >b; echo c >c"),
		`modified >a 100644>120000 +1-1 @1,0 -a @0,1 +b|\ No newline at end of file`, "added >b >100644 +3-0 @0,1 +1|+2|+3", "added >c >100644 +1-0 @0,1 +c")
	for cut := range len(whole.Patch) + 1 {
		stored := ops.Diff{Patch: whole.Patch[:cut], Truncated: cut < len(whole.Patch)}
		_ = json.Unmarshal([]byte(`[{"path":"a","added":1,"removed":1},{"path":"b","added":3},{"path":"c","added":1}]`), &stored.Files)
		got, want := described(patch.Complete(stored)), described(whole)
		for i := range got {
			if got[i] != want[i] && (cut == len(whole.Patch) || !strings.Contains(got[i], "omitted")) {
				t.Errorf("cut at %d: %s", cut, got[i])
			}
		}
	}
}

func TestMarkersAreFoundAmongMoreFilesThanACommandLineHolds(t *testing.T) {
	g := twoCommits(t, "echo '<<<<<<< by right' >old", "echo '<<<<<<< ours' >new; echo more >>old")
	files := append(slices.Repeat([]string{strings.Repeat("folder/", 500) + "file"}, 2000), "old", "new")
	if got := g.AddedMarkers(t.Context(), files, OuterMarker, "HEAD", "HEAD~"); !slices.Equal(got, []string{"new"}) {
		t.Errorf("got %.100q", got)
	}
}
