//go:build unix

package checkpoint

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	editTop    = "sed -i.bak 's/^1$/agent/' a.txt; rm a.txt.bak\n"
	editBottom = "sed -i.bak 's/^20$/user/' a.txt; rm a.txt.bak\n"
	stagedOnly = "echo staged >s.txt; git add s.txt; echo edited >s.txt\n"
)

// Each run is taken back to the byte, brought back, and taken back again, and no commit is lost on the way.
func TestUndoAndItsUndo(t *testing.T) {
	for name, c := range map[string]struct{ before, agent string }{
		"edits":            {project, editTop + "rm b.txt; mkdir -p new/deep; echo x >new/deep/x; mkdir hollow"},
		"wiped work":       {project + stagedOnly + "mkdir hollow build; echo o >build/o", "git reset -q --hard; git clean -qfdx"},
		"pruned staging":   {project + stagedOnly, "git reset -q --hard; git gc -q --prune=now"},
		"modes":            {project, "chmod 755 a.txt; chmod 644 .env; chmod 700 src; mkdir ro; echo x >ro/x; chmod 500 ro"},
		"links":            {project + "ln -s a.txt one; ln -s nowhere two", "rm one two b.txt; ln -s b.txt one; echo x >two; ln -s src b.txt"},
		"file and folder":  {project, "rm -r a.txt src; mkdir a.txt; echo x >a.txt/x; echo y >src; git add -A; git commit -qm swap"},
		"odd names":        {project + `echo 1 >'-n "q" \ *'; echo 2 >"$(printf 'a\nb\tc')"; echo 3 >':(top)中'`, `git add -A; git commit -qm odd; rm ./-n* a?b?c :*; echo 4 >' x '`},
		"converted files":  {`printf '* text=auto eol=crlf ident\n*.up filter=up\n' >.gitattributes; git config filter.up.clean 'tr a-z A-Z'; printf 'a\r\nb\n$Id: x $' >m.txt; echo low >f.up; git add -A; git commit -qm first`, "echo x >m.txt; echo y >f.up; git commit -qam x"},
		"assume-unchanged": {project + "git update-index --assume-unchanged a.txt; git update-index --skip-worktree b.txt", "echo x >a.txt; echo y >b.txt"},
		"no commit yet":    {"echo 1 >one; echo 2 >two; git add two", "echo 3 >one; git add -A; git commit -qm first"},
		"commits":          {project + stagedOnly, editTop + "git add -A; git commit -qm one; git rm -q b.txt; git commit -qm two; echo loose >>a.txt"},
		"force-added":      {project, "git add -f .env; git commit -qm env"},
		"un-ignored":       {project + "mkdir build; for i in $(seq 250); do echo >build/$i; done", "rm .gitignore; git add -A; git commit -qm all"},
		"newly ignored":    {project, "echo notes.txt >>.gitignore; echo src >>.gitignore; echo x >notes.txt"},
		"amend":            {project, editTop + "git commit -qa --amend -m other"},
		"reset":            {project + "git commit -qam second; echo loose >>a.txt", "git reset -q --hard HEAD~"},
		"stash":            {project + stagedOnly, "git stash -qu"},
		"new branch":       {project, editTop + "git checkout -qb fix; git commit -qam fix"},
		"both branches":    {project, editTop + "git commit -qam one; git checkout -qb fix; git rm -q b.txt; git commit -qm two"},
		"other branch":     {project + "git checkout -qb dev; echo d >d; git add d; git commit -qm dev; git checkout -q main", "git checkout -qf dev"},
		"renamed branch":   {project, "git branch -m trunk"},
		"detaching":        {project, "git checkout -q --detach; git commit -qam loose"},
		"detached":         {project + "git checkout -q --detach", editTop + "git commit -qam loose"},
		"attaching":        {project + "git checkout -q --detach", "git checkout -q main; git commit -qam onto"},
		"split index":      {project + "git config core.splitIndex true; git add b.txt", editTop + "git commit -qam one"},
		"sparse":           {project + "git sparse-checkout set --sparse-index other", editTop + "git commit -qam one"},
		"sha256":           {"rm -r .git; git init -q --object-format=sha256\n" + project, editTop + "git add -A; git commit -qm one"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := newCheckout(t, c.before)
			before := repo.state()
			repo.run(c.agent)
			after, tips := repo.state(), repo.sh("git for-each-ref --format='%(objectname) %(refname)' refs/heads")
			repo.changed()
			for i, want := range []string{before, after, before} {
				done := repo.undo()
				repo.equal("the checkout", repo.state(), want)
				repo.equal("redo, undone", []bool{done.Redo, repo.Describe(1).Undone}, []bool{i == 1, i != 1})
			}
			for tip := range strings.Lines(tips) {
				repo.sh("git merge-base --is-ancestor " + tip)
			}
			repo.sh("git fsck --no-dangling")
		})
	}
}

func TestUndoKeepsWhatTheUserDidSince(t *testing.T) {
	const both = "head -1 a.txt; tail -1 a.txt; git status --short a.txt; git log --format=%s"
	for name, c := range map[string]struct{ agent, user, look, want string }{
		"the same file":        {editTop, editBottom, both, "1\nuser\n M a.txt\nfirst"},
		"over a commit":        {editTop + "git commit -qm run a.txt", editBottom, both, "1\nuser\n M a.txt\nUndo run 1 of tidy\nrun\nfirst"},
		"a later commit":       {editTop + "git commit -qm run a.txt", editBottom + "git commit -qm later a.txt", both, "1\nuser\nUndo run 1 of tidy\nlater\nrun\nfirst"},
		"a staged edit":        {editTop + "git commit -qm run a.txt", editBottom + "git add a.txt", both, "1\nuser\nM  a.txt\nUndo run 1 of tidy\nrun\nfirst"},
		"on the run's branch":  {editTop + "git checkout -qb fix; git commit -qm run a.txt", editBottom + "git commit -qm later a.txt", both, "1\nuser\nUndo run 1 of tidy\nlater\nrun\nfirst"},
		"merging its branch":   {editTop + "git checkout -qb fix; git commit -qm run a.txt", "git checkout -q main; git merge -q fix", both, "1\n20\nUndo run 1 of tidy\nrun\nfirst"},
		"branching off":        {editTop + "git commit -qm run a.txt", "git checkout -qb next", both, "1\n20\nUndo run 1 of tidy\nrun\nfirst"},
		"dropping its commit":  {editTop + "git commit -qm run a.txt", "git reset -q --keep HEAD~", both, "1\n20\nfirst"},
		"staging its work":     {editTop + "echo x >x", "git add a.txt x notes.txt", "git status --short", " M b.txt\nA  notes.txt"},
		"a file in its folder": {"mkdir new; echo x >new/x", "echo y >new/y", "ls new", "y"},
		"a removed folder":     {"rm src/main.c", "rmdir src", "cat src/main.c", "code"},
		"a new mode":           {editTop, "chmod +x a.txt", "test -x a.txt; head -1 a.txt", "1"},
		"an ignored log":       {editTop + "echo run >x.log", "echo since >x.log", "head -1 a.txt; cat x.log", "1\nsince"},
		"pruning an amend":     {"echo x >src/main.c; git commit -q --amend -m other src", "git reflog expire --expire=now --all; git gc -q --prune=now", "git show HEAD:src/main.c", "code"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := newCheckout(t, project)
			repo.run(c.agent)
			repo.sh(c.user)
			repo.undo()
			repo.equal(c.look, repo.sh(c.look), c.want)
		})
	}
}

func TestUndoRefusesAnOverlap(t *testing.T) {
	for name, c := range map[string]struct{ agent, user, naming string }{
		"the same line":       {editTop + "rm notes.txt", "sed -i.bak s/agent/user/ a.txt", "in: a.txt"},
		"its new file":        {"echo x >x; echo y >y", "echo more >>x; echo more >>y", "in: x, y"},
		"its removed file":    {"rm b.txt", "echo again >b.txt", "in: b.txt"},
		"a removed file":      {editTop, "rm a.txt", "in: a.txt"},
		"a binary file":       {`printf '\0' >>a.txt`, editTop, "in: a.txt"},
		"only in a commit":    {editTop + "git commit -qm run a.txt", "cp a.txt keep; echo x >a.txt; git commit -qm later a.txt; mv keep a.txt", "in: a.txt"},
		"a folder in the way": {"rm b.txt; mkdir b.txt", "echo y >b.txt/y", "in: b.txt/y"},
		"a link for a folder": {"rm src/main.c", "rmdir src; mkdir ../outside; ln -s ../outside src", "in: src/main.c"},
		"another branch":      {editTop + "git commit -qm run a.txt", "git checkout -qb old HEAD~", "switch to main"},
		"a taken branch":      {"git checkout -qb fix", "git worktree add -q ../other main", "main is checked out in"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := newCheckout(t, project)
			repo.run(c.agent)
			repo.sh(c.user)
			repo.refuses(c.naming)
		})
	}
}

func TestAMergeThatTheRunLeftHalfDone(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, project+"git checkout -qb side; echo 1 >a.txt; git commit -qm side a.txt; git checkout -q main")
	before := c.state()
	c.run("echo 2 >a.txt; git commit -qm run a.txt; git merge -q side || true")
	c.refuses("git merge --abort")
	c.sh("git merge --abort")
	c.undo()
	c.equal("the checkout", c.state(), before)
}

func TestAConflictThatTheRunResolvedComesBack(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, project+"git checkout -qb side; echo 1 >a.txt; git commit -qm side a.txt; git checkout -q main; echo 2 >a.txt; git commit -qm main a.txt; git merge -q side || true")
	before := c.state()
	c.run("echo 3 >a.txt; git add a.txt")
	c.undo()
	c.equal("the checkout", c.state(), before)
}

func TestDroppedCommitsAndRefsComeBack(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, project+"git commit -qam second; git tag -am one v1; git branch side; for n in 1 2; do echo $n >a.txt; git stash push -qm work$n; done")
	const refs = "git for-each-ref; git stash list --format='%H %gs'; git status --short"
	before := c.sh(refs)
	c.run("git reset -q --hard HEAD~; git tag -d v1; git branch -D side; git stash pop -q; git stash clear")
	c.equal("listed", c.undo().Refs, "[side stash On main: work1 stash On main: work2 v1]")
	c.equal("refs", c.sh(refs), before)
}

func TestALinkedWorktree(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, project+"git worktree add -qb side ../linked")
	first, linked := c.state(), c
	linked.root = filepath.Join(c.root, "../linked")
	before := linked.state()
	linked.run(editTop + "git commit -qam run")
	c.equal("the branch", linked.undo().Branch, "side")
	c.equal("both checkouts", linked.state()+c.state(), before+first)
}

func TestFilesComeBackWithoutTheRepository(t *testing.T) {
	for _, harm := range []string{"find .git/objects -type f -exec rm -f {} +", "rm -rf .git", "echo junk >.git/index", "rm -rf .git; git init -q"} {
		t.Run(harm, func(t *testing.T) {
			t.Parallel()
			c := newCheckout(t, project)
			before := c.files(c.root)
			c.run("rm -r a.txt src .env; " + harm)
			c.equal("the diff", c.changed(), "a.txt+0-20 src/main.c+0-1")
			c.equal("not held", c.Describe(1).NotHeld, "[.git/]")
			c.equal("files only", c.undo().FilesOnly, true)
			c.equal("the files", c.files(c.root), before)
		})
	}
}

func TestNothingThatTheRunConfiguredIsRun(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, project)
	before := c.files(c.root)
	c.run(editTop + `git commit -qam run; git stash -qu; git stash apply -q
touch -t 203701010000 src/main.c; git add src # so that git cannot trust its time, and would read it again
trap="$HOME/trap"; printf '#!/bin/sh\necho "$0 $*" >>"$HOME/ran"; cat\n' >"$trap"; chmod +x "$trap"
mkdir -p .git/hooks .git/info; for hook in reference-transaction post-index-change post-commit; do cp "$trap" .git/hooks/$hook; done
echo '* filter=a=b diff=x merge=x' >.git/info/attributes
for key in filter.a=b.clean filter.a=b.smudge diff.x.textconv diff.external merge.x.driver core.fsmonitor gpg.program core.pager; do git config "$key" "$trap"; done
for key in filter.a=b.required commit.gpgsign log.showSignature; do git config "$key" true; done`)
	c.changed()
	c.equal("reverted", len(c.undo().Commits), 1)
	c.equal("the files", c.files(c.root), before)
	c.equal("what ran", c.sh(`cat "$HOME/ran" 2>/dev/null || true`), "")
}

func TestNoLinkThatTheRunPlantedIsFollowed(t *testing.T) {
	for name, agent := range map[string]string{
		"a folder":       "rm -r src; ln -s ../outside src",
		"a file":         "ln -sf ../outside/main.c a.txt",
		"a hard link":    "ln -f ../outside/main.c a.txt",
		"the spare name": "ln -s ../outside/main.c " + spare + "; echo x >a.txt",
		"git's log":      editTop + "git commit -qam run; ln -sf ../../../outside/main.c .git/logs/HEAD",
		"git's folder":   editTop + "git commit -qam run; mv .git ../moved; ln -s ../outside/.git .git",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCheckout(t, project+"git init -q ../outside; echo private >../outside/main.c")
			outside := filepath.Join(c.root, "../outside")
			before := c.files(c.root) + c.files(outside) + c.files(outside+"/.git")
			c.run(agent)
			c.undo()
			c.equal("both folders", c.files(c.root)+c.files(outside)+c.files(outside+"/.git"), before)
		})
	}
}

func TestWhatWasNotHeldIsNamedAndNeverDeleted(t *testing.T) {
	lower(t)
	limits.file, limits.ignoredEntries = 1000, 2
	c := newCheckout(t, project+`seq 999 >huge; seq 998 >gone; mkdir build; echo 1 >build/1; echo 2 >build/2; echo only >build/3
git init -q nested; echo n >nested/n; mkdir plain; echo p >plain/p; echo outer >../outer`)
	c.equal("no checkpoint yet", c.Describe(1), "<nil>")
	c.run("echo x >huge; rm gone; seq 997 >made; mv build/3 moved; mv ../outer .; echo m >nested/n; git init -q fresh; git init -q plain; echo q >plain/p; echo r >plain/r; mv notes.txt n2; echo more >>n2")
	c.equal("not held", c.Describe(1).NotHeld, "[build/ fresh/ gone huge made nested/ plain/]")
	c.equal("the diff", c.changed(), "gone+0-0 huge+0-0 made+0-0 moved+1-0 n2+1-0 outer+1-0 plain/p+1-1")
	done := c.undo()
	c.equal("left", done.Left, "[fresh/ gone huge made moved outer]")
	c.equal("files", done.Files, "[{n2 delete} {notes.txt restore} {plain/p restore}]")
	c.equal("what stays", c.sh("cat huge moved outer nested/n plain/r"), "x\nonly\nouter\nm\nr")
}

func TestAFileThatGrewPastTheLimitMustBeMovedAside(t *testing.T) {
	lower(t)
	limits.file = 1000
	c := newCheckout(t, project)
	c.run("seq 999 >notes.txt")
	c.refuses("notes.txt")
	c.sh("mv notes.txt ..")
	c.undo()
	c.equal("the file", c.sh("cat notes.txt"), "notes")
}

func TestAPreviewChangesNothingAndBindsTheUndo(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, project)
	c.run(editTop + "git commit -qm run a.txt; echo x >x; git add notes.txt; rm -r src")
	c.sh(editBottom)
	all := func() string { return c.files(c.root) + c.files(c.root+"/.git") + c.files(string(c.Home)) }
	before := all()
	listed, err := c.try(Undoing{Preview: true})
	c.must(err)
	c.equal("everything", all(), before)
	c.equal("listed", listed.Files, "[{a.txt merge} {notes.txt index} {src/main.c restore} {x delete}]")
	_, err = c.try(Undoing{Plan: listed.Plan})
	c.must(err)
	_, err = c.try(Undoing{Plan: listed.Plan})
	c.equal("a repeat", err, "nothing was changed: the checkout is no longer as it was listed; look again")
}

// The undo is stopped where git's locks stop it, and then left as a kill among the files would leave it.
func TestAnUndoThatWasCutShortIsFinished(t *testing.T) {
	for name, c := range map[string]struct{ lock, killed string }{
		"at the index":    {"index.lock", ""},
		"at the branch":   {"refs/heads/main.lock", ""},
		"at the switch":   {"HEAD.lock", ""},
		"among the files": {"HEAD.lock", "rm -r b.txt; echo half >" + spare + "; mkdir src; echo half >src/" + spare},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := newCheckout(t, project)
			before := repo.state()
			repo.run(editTop + "git commit -qam one; git checkout -qb fix; rm -r src b.txt; mkdir b.txt; echo x >b.txt/x; git add -A; git commit -qm two")
			after := repo.state()
			repo.sh("touch .git/" + c.lock)
			if _, err := repo.try(Undoing{}); err == nil || !strings.Contains(err.Error(), "undo again to finish") {
				t.Fatal(err)
			}
			repo.must(os.Remove(filepath.Join(repo.root, ".git", c.lock)))
			repo.sh(c.killed)
			repo.equal("resumed", repo.undo().Resumed, true)
			repo.equal("finished", repo.state(), before)
			repo.equal("commits", repo.sh("git log --format=%s"), "Undo run 1 of tidy\none\nfirst")
			repo.undo()
			repo.equal("taken back", repo.state(), after)
		})
	}
}
