//go:build linux

package chaos

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

var landingKills = flag.Int("landing-kills", 8, "how often to kill something that merges, discards or undoes")

// shop is a repository whose results are merged, discarded and undone under fire.
type shop struct {
	*chaos
	stages map[int64]string // by run; each result changes a folder with its run's number
	took   map[string]time.Duration
	hits   map[string]int
}

// The user's own work: changed, staged, untracked and ignored.
const (
	ownWork   = `echo mine >>changed; echo mine >staged; git add staged; echo mine >untracked; echo mine >.env`
	ownStatus = "M changed\nA  staged\n?? untracked\nmine\nmine\nmine\nmine"
)

func TestLandingKilled(t *testing.T) {
	s := &shop{&chaos{App: rig.New(t), random: rand.New(rand.NewPCG(*seed, 0))}, map[int64]string{}, map[string]time.Duration{}, map[string]int{}}
	s.Env = append(s.Env, "TMPDIR="+filepath.Dir(s.Write("tmp/.keep", "")))
	s.Write("ledger/passed", "")
	// The filter holds git up between two files, but only while it moves the branch.
	s.Write("shop/.gitattributes", "slow filter=slow\n")
	s.sh(`git config --global user.name User; git config --global user.email user@localhost; git init -qb main
		git config filter.slow.smudge '[ -z "$GIT_REFLOG_ACTION" ] || sleep 0.02; cat'; git config filter.slow.clean cat
		echo .env >.gitignore; touch changed; git add .; git commit -qm Start; ` + ownWork)
	s.Start()
	s.Set("max-concurrent", 3, "keep-runs", 100000)
	for round := 0; s.hits["all"] < *landingKills && !t.Failed(); round++ {
		s.supply()
		verb := []string{"merge", "discard", "undo", "merge"}[round%4]
		runs := s.strike(verb)
		s.audit(runs)
	}
	s.audit(s.among("waiting", "discarded", "landed", "reverted"))
	if len(s.among("landed", "reverted")) == 0 {
		t.Error("nothing landed")
	}
	t.Logf("kills: %v; %d landed, %d reverted, %d discarded", s.hits, len(s.among("landed")), len(s.among("reverted")), len(s.among("discarded")))
}

func (s *shop) sh(line string) string {
	s.T.Helper()
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir, cmd.Env = filepath.Join(s.User, "shop"), s.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.T.Fatalf("%s: %v\n%s", line, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (s *shop) among(stages ...string) (runs []int64) {
	for run := range int64(len(s.stages) + 1) {
		if slices.Contains(stages, s.stages[run]) {
			runs = append(runs, run)
		}
	}
	return runs
}

// supply keeps three results waiting. Every fifth fails the check, though only when it is to land.
func (s *shop) supply() {
	ledger := filepath.Join(s.User, "ledger")
	for len(s.among("waiting")) < 3 {
		run := int64(len(s.stages) + 1)
		work := fmt.Sprintf("mkdir %d; cd %[1]d; for name in a slow z; do seq %[1]d 999 >$name; done", run)
		if run%5 == 0 {
			work += "; touch broken"
		}
		s.Add(task.Patch{"name": fmt.Sprint("job-", run), "shell": true, "command": []string{work}, "workdir": filepath.Join(s.User, "shop"), "worktree": true,
			"allow": []string{"path:" + ledger},
			"check": fmt.Sprintf(`git log -1 --format=%%s | grep -q ^Results || exit 0; (setsid sleep 600 &); ! ls */broken && git rev-parse 'HEAD^{tree}' >>'%s/passed'`, ledger)})
		s.Wait(fmt.Sprint("job-", run))
		s.stages[run] = "waiting"
	}
}

// strike begins a verb, and kills something meanwhile. Its first use is left alone, to time it.
func (s *shop) strike(verb string) (runs []int64) {
	if runs = s.among("waiting"); verb == "undo" {
		runs = s.among([][]string{{"discarded"}, {"landed", "reverted"}}[s.random.IntN(2)]...)
	}
	if len(runs) == 0 {
		return nil
	} else if verb != "merge" {
		runs = []int64{runs[s.random.IntN(len(runs))]}
	}
	var choice ops.Choice
	for _, run := range runs {
		choice.Results = append(choice.Results, ops.ResultRef{RunRef: ops.RunRef{Run: run}})
	}
	var told ops.Landings
	began, ended := time.Now(), make(chan struct{})
	go func() {
		defer close(ended)
		switch verb { // it may be cut off
		case "merge":
			told, _ = rig.Try(s.App, ops.ReviewMerge, ops.Merge{Choice: choice})
		case "discard":
			told, _ = rig.Try(s.App, ops.ReviewDiscard, choice)
		default:
			_, _ = rig.Try(s.App, ops.RunUndo, ops.UndoRequest{RunRef: choice.Results[0].RunRef})
		}
	}()
	if s.took[verb] == 0 {
		<-ended
		s.took[verb] = time.Since(began)
		return runs
	}
	s.kill(verb, verb == "merge" || verb == "undo" && s.stages[runs[0]] != "discarded", ended)
	<-ended
	if !s.Running() {
		if s.random.IntN(3) == 0 { // and again while it recovers
			s.Start()
			s.pause(100 * time.Millisecond)
			s.Kill()
		}
		s.Start()
	}
	for _, l := range told.Results {
		if stage := s.stage(l.Run); stage != l.Outcome {
			s.T.Errorf("the user was told %+v, and it is %s", l, stage)
		}
	}
	return runs
}

// kill ends the app, the supervisors, the git that moves the branch, or several of them.
func (s *shop) kill(verb string, moves bool, ended chan struct{}) {
	const app, supervisors, git = 1, 2, 4
	victims, within := app, s.took[verb]
	if moves {
		victims = 1 + s.random.IntN(7)
	}
	if moves && (victims&git != 0 || s.random.IntN(2) == 0) {
		for within = 80 * time.Millisecond; ; time.Sleep(200 * time.Microsecond) {
			select {
			case <-ended:
				return
			default:
			}
			if _, err := os.Stat(filepath.Join(s.User, "shop/.git/index.lock")); err == nil {
				break
			}
		}
	}
	s.pause(within)
	struck := map[string]bool{}
	if victims&app != 0 {
		s.Kill()
		struck["app"] = true
	}
	for _, p := range s.Processes() {
		if victims&supervisors != 0 && p.Round() != "" && syscall.Kill(p.PID, syscall.SIGKILL) == nil {
			struck["supervisor"] = true
		} else if victims&git != 0 && slices.Contains(p.Args, "--ff-only") && syscall.Kill(p.PID, syscall.SIGKILL) == nil {
			struck["git"] = true
		}
	}
	for name := range struck {
		s.hits[name+" in "+verb]++
	}
	s.hits["all"] += min(len(struck), 1)
}

func (s *shop) stage(run int64) string {
	rig.Do(s.App, ops.ReviewList, ops.None{}) // which waits for the recovery
	return rig.Do(s.App, ops.RunGet, ops.RunRef{Run: run}).Fate.Stage
}

// audit holds the records of these runs against the repository, and looks for what is left over.
func (s *shop) audit(runs []int64) {
	expect := func(what string, got, want any) {
		if got != want {
			s.T.Errorf("%s:\n got %v\nwant %v", what, got, want)
		}
	}
	for _, run := range runs {
		s.stages[run] = s.stage(run)
		// Its commits on main, its files, its branch and its parked commit.
		want := map[string]string{"waiting": "0 0 1 0", "discarded": "0 0 0 1", "landed": "1 3 0 0", "reverted": "1 0 0 0"}[s.stages[run]]
		expect(fmt.Sprint("run ", run, ", ", s.stages[run]), s.sh(fmt.Sprintf(`echo $(git rev-list --count --grep='^Errand-Run: job-%d ' main) $(ls %[1]d 2>/dev/null | wc -l) \
			$(git for-each-ref refs/heads/errand/job-%[1]d-%[1]d | wc -l) $(git for-each-ref refs/errand/discarded/job-%[1]d-%[1]d | wc -l)`, run)), want)
	}
	expect("the list", len(rig.Do(s.App, ops.ReviewList, ops.None{}).Results), len(s.among("waiting")))
	expect("the checkout", s.sh("git --no-optional-locks status --porcelain; cat changed staged untracked .env"), ownStatus)
	expect("trees that were not checked", s.sh(`git log -g --format='%T %s' main | grep -v ' Revert \| Start$' | grep -vFf ../ledger/passed || true`), "")

	var left string
	for until := time.Now().Add(rig.Patience); time.Now().Before(until); time.Sleep(10 * time.Millisecond) {
		left = s.sh(`find .git -name '*.lock'; git for-each-ref refs/errand/bases; cd "$ERRAND_HOME"; find trials landing worktrees copies trash ../tmp -mindepth 1 -maxdepth 1 ! -name .keep 2>/dev/null || true`)
		for _, p := range s.Processes() {
			left += fmt.Sprint("\n", p)
		}
		if left == "" {
			break
		}
	}
	expect("left over", left, "")
}
