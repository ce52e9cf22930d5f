//go:build unix

package checkpoint

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"errand/core/host"
	"errand/core/ops"
	"errand/core/task"
)

// checkout is a real repository with a home beside it.
type checkout struct {
	testing.TB
	Store
	root string
}

// project is a repository with one commit, and some uncommitted work of each kind.
const project = `seq 1 20 >a.txt; echo b >b.txt; mkdir src; echo code >src/main.c; printf '.env\nbuild/\n*.log\n' >.gitignore
git add -A; git commit -qm first
echo mine >>b.txt; echo notes >notes.txt; echo SECRET=1 >.env; chmod 600 .env
`

func newCheckout(t testing.TB, script string) checkout {
	t.Helper()
	dir := resolved(t.TempDir())
	c := checkout{t, Store{Home: host.Home(filepath.Join(dir, "home")), Env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
	}}, filepath.Join(dir, "repo")}
	c.must(os.Mkdir(c.root, 0o755))
	c.sh("git init -q -b main --template=\n" + script)
	return c
}

func (c checkout) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c checkout) sh(script string) string {
	c.Helper()
	cmd := exec.CommandContext(c.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = c.root, c.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		c.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// run has a script play the agent of run 1.
func (c checkout) run(script string) {
	c.Helper()
	c.must(c.Before(c.Context(), 1, c.root))
	c.sh(script)
	c.must(c.After(c.Context(), 1))
	if problem := c.Describe(1).Problem; problem != "" {
		c.Fatal(problem)
	}
}

func (c checkout) changed() string {
	c.Helper()
	diff, err := c.Diff(c.Context(), 1)
	c.must(err)
	var names []string
	for _, f := range diff.Files {
		names = append(names, fmt.Sprintf("%s+%d-%d", f.Path, f.Added, f.Removed))
	}
	return strings.Join(names, " ")
}

// files describes every byte and mode under a folder, apart from the .git at its top.
func (c checkout) files(top string) string {
	c.Helper()
	var all strings.Builder
	c.must(filepath.Walk(top, func(name string, info fs.FileInfo, err error) error {
		if err != nil || name == filepath.Join(top, ".git") && !info.IsDir() {
			return err
		} else if name == filepath.Join(top, ".git") {
			return filepath.SkipDir
		}
		content, _ := os.Readlink(name)
		if info.Mode().IsRegular() {
			data, err := os.ReadFile(name)
			c.must(err)
			content = string(data)
		}
		fmt.Fprintf(&all, "%q %v %q\n", name[len(top):], info.Mode(), content)
		return nil
	}))
	return all.String()
}

func (c checkout) equal(what string, got, want any) {
	c.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		c.Fatalf("%s:\n%v\nwant:\n%v", what, got, want)
	}
}

func (c checkout) try(u Undoing) (ops.Undo, error) {
	u.Run, u.Task, u.Idle = 1, "tidy", func(string) error { return nil }
	return c.Undo(c.Context(), u)
}

func (c checkout) undo() ops.Undo {
	c.Helper()
	done, err := c.try(Undoing{})
	c.must(err)
	return done
}

// state is all that an undo should bring back. A commit counts by its files.
func (c checkout) state() string {
	c.Helper()
	return c.files(c.root) + c.sh(`git symbolic-ref -q HEAD || echo detached; git ls-files -sv; echo committed; git ls-tree -r HEAD 2>/dev/null || true`)
}

// refuses checks that an undo names its reason, and touches nothing.
func (c checkout) refuses(naming string) {
	c.Helper()
	whole := filepath.Join(c.root, ".git")
	before := c.files(c.root) + c.files(whole)
	if _, err := c.try(Undoing{}); err == nil || !strings.Contains(err.Error(), naming) || task.AsError(err).Code != task.Conflict {
		c.Fatalf("the undo gave %v, and not a refusal with %q", err, naming)
	}
	c.equal("after the refusal", c.files(c.root)+c.files(whole), before)
}

// lower changes the limits for one test, which must not be parallel.
func lower(t *testing.T) {
	usual := limits
	t.Cleanup(func() { limits = usual })
}
