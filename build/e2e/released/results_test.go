//go:build linux

package released

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

// In testdata/format-1-results.tar.gz eight tasks have run in linked worktrees of the repository shop.
// One changed nothing, and one has had two replies. The user has since merged one by hand, removed
// one's folder, edited a file in another's, and made a commit with which one conflicts.
func TestTheResultsOfAReleasedHomeCanBeReviewed(t *testing.T) {
	a := unpack(t, "format-1-results.tar.gz", oldReceiver)
	a.Start()
	shows := func(line, want string) {
		t.Helper()
		cmd := exec.Command("sh", "-ec", "{ "+line+"; } | xargs")
		cmd.Dir, cmd.Env = a.User+"/shop", a.Env
		if out, _ := cmd.CombinedOutput(); strings.TrimSpace(string(out)) != want {
			t.Errorf("%s:\n got %swant %s", line, out, want)
		}
	}
	waits := func(want string) {
		t.Helper()
		var got []string
		for _, r := range rig.Do(a, ops.ReviewList, ops.None{}).Results {
			got = append(got, fmt.Sprint(r.Task, ":", r.Run, "+", r.Added, map[bool]string{false: "!"}[r.Applies]))
		}
		if strings.Join(got, " ") != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	waits("plain:1+0 replied:4+3 conflicts:5+1! unwanted:6+0 edited:7+0 removed:8+0")

	a.OK("discard", "unwanted")
	shows("git branch --list 'errand/unwanted*'; ls ../.errand/worktrees/unwanted-*/ 2>/dev/null", "")
	a.OK("undo", "unwanted")
	if out := a.CLI("discard", "edited"); out.Code != 1 || !strings.Contains(out.Stdout, "worktrees/edited-7") {
		t.Error(out)
	}
	if out := a.CLI("merge", "--all"); out.Code != 1 || !strings.Contains(out.Stdout, "sent back") {
		t.Error(out)
	}
	if run := a.Wait("conflicts"); run.State != task.Done || !strings.Contains(a.Read("scripts/conflicts.calls"), `"resumed":true`) {
		t.Error(run.Report)
	}
	waits("conflicts:11+1")
	a.OK("merge", "conflicts")
	waits("")
	shows("ls; cat replied; sed -n 20,22p list; git status --porcelain; git rev-list --count main", "edited list merged plain removed replied unwanted one two two theirs ours 21 9")
	shows("git branch --format='%(refname:short)'; cd ../.errand/worktrees; ls -d */; cat edited-7/edited", "errand/edited-7 errand/merged-9 main edited-7/ merged-9/ mine")
}
