//go:build linux

package repo

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// shop is a checkout on main. Its branch next changes, adds and deletes files, and swaps a file and a folder.
type shop struct {
	Checkout
	t    *testing.T
	move Move
}

func newShop(t *testing.T) *shop {
	t.Parallel()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	s := &shop{t: t}
	s.must(err)
	s.Dir, s.Env = dir, []string{"PATH=/usr/bin:/bin", "HOME=" + t.TempDir()}
	s.sh(`git config --global user.name User; git config --global user.email user@localhost; git init -qb main
		mkdir folder; for name in changed deleted file folder/in other; do seq 3 >$name; done; ln -s file link; echo '*.env' >.gitignore
		git add .; git commit -qm Old; git switch -qc next
		rm -r deleted file folder link; mkdir -p file new/deep; for name in changed file/in folder new/deep/in 'a *.env'; do seq 4 9 >"$name"; done; ln -s other link
		git add -Af .; git commit -qm New; git switch -q main`)
	r, err := Open(t.Context(), dir, s.Env)
	s.must(err)
	checkouts, err := r.Checkouts(t.Context(), "main")
	s.must(err)
	s.Checkout, s.move = checkouts[0], Move{"main", s.sh("git rev-parse main"), s.sh("git rev-parse next"), time.Now()}
	return s
}

func (s *shop) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *shop) sh(line string) string {
	s.t.Helper()
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir, cmd.Env = s.Dir, s.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

func TestInTheWay(t *testing.T) {
	for line, want := range map[string]string{
		"echo mine >other; echo mine >loose; mkdir new; echo mine >new/beside; rm changed; touch deleted": "",
		"echo mine >changed; git add changed; echo mine >deleted; ln -sfn mine link":                      "changed, deleted, link",
		"echo mine >'a *.env'; echo mine >new; echo mine >folder/b.env; echo mine >file":                  "a *.env, file, folder/b.env, new",
		"git update-index --skip-worktree changed deleted; echo mine >changed; ln -s folder new":          "changed, new",
		"git rm -q --cached changed; rm deleted; mkdir deleted; echo mine >deleted/in":                    "changed, deleted",
		"rm -r folder; echo mine >folder": "folder, folder/in",
	} {
		t.Run(want, func(t *testing.T) {
			s := newShop(t)
			s.sh(line)
			work, err := s.Uncommitted(t.Context())
			s.must(err)
			changes, err := s.Changes(t.Context(), "main", "next")
			s.must(err)
			if got := strings.Join(work.InTheWay(changes), ", "); got != want {
				t.Errorf("after %s: got %q", line, got)
			}
		})
	}
}

func TestTakeBack(t *testing.T) {
	const written = "git read-tree -m -u main next"
	const filesOnly = "cp .git/index .git/before; " + written + "; mv .git/before .git/index"
	for name, c := range map[string]struct{ cutOff, status string }{
		"not begun":           {"true", ""},
		"all but the branch":  {written, ""},
		"all but the index":   {filesOnly, ""},
		"half a file":         {"rm -r deleted file folder link; seq 4 5 >changed; mkdir -p new/deep; : >new/deep/in", ""},
		"only its folders":    {"rm file; mkdir -p file new/deep", ""},
		"edited since":        {filesOnly + "; echo mine >changed; echo mine >new/deep/in", "M changed ?? new/"},
		"shortened long ago":  {"seq 4 5 >changed; touch -d yesterday changed", "M changed"},
		"a file for a folder": {"rm -r folder; echo mine >folder", "D folder/in ?? folder"},
		"the user's beside":   {written + "; echo mine >new/mine", "?? new/"},
		"the user's in place": {written + "; echo mine >file/mine", "D file"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			s.sh("echo staged >other; git add other; " + c.cutOff)
			const own = "grep -rl --exclude-dir=.git mine . | sort"
			before := s.sh(own)
			for range 2 { // it may itself be cut off
				s.must(s.TakeBack(t.Context(), s.move))
			}
			if got := s.sh("git status --porcelain -- ':!other'; find . -name .git -prune -o -type d -empty -print"); got != c.status || s.sh(own) != before || s.sh("git show :other") != "staged" {
				t.Errorf("the status is %q, and of the user's %q there are %q", got, before, s.sh(own))
			}
		})
	}
}
