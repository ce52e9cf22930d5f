//go:build linux

package workcopy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"errand/build/e2e/assert"
	"errand/core/message"
	"errand/core/ops"
)

func TestAllWorkIsInTheDiff(t *testing.T) {
	bothWays(t, func(_ *testing.T, s *shop) {
		s.sh("git checkout -qb dev; echo dev >dev; git add .; git commit -qm dev; git checkout -q main")
		for line, want := range map[string]string{
			"git update-index --assume-unchanged b; echo new >b":                                            "b",
			"git update-index --skip-worktree b; echo new >b":                                               "b",
			"git sparse-checkout set other; mkdir -p src; echo new >src/new":                                "src/new",
			"echo new >new; echo new >>.git/info/exclude":                                                   "new",
			"touch -r b /tmp/$$; echo c >b; touch -r /tmp/$$ b; rm /tmp/$$; git config core.trustctime off": "b",
			"echo new >new.out; git add -f new.out":                                                         "new.out",
			"echo new >deps/new; git add -f deps/new deps/lib; git commit -qm forced; echo newer >deps/new": "deps/lib deps/new",
			"rm b; mkdir b; echo in >b/in; rm -r src; ln -s b src":                                          "b b/in src src/a",
			"mv src moved; chmod +x b; echo x >':(odd) *名'":                                                 ":(odd) *名 b moved/a",
			"git checkout -q --detach; echo new >b; git commit -qam new":                                    "b",
			"git checkout -q dev; echo new >b":                                                              "b",
			"echo new >b; git commit -qam new; git branch backup; git rebase -q dev":                        "b",
			"echo new >b; git commit -qam new; git merge -q --no-edit dev":                                  "b",
			"echo new >b; git commit -qam new; git merge -q --no-commit dev":                                "b",
			"echo new >b; git stash -q; git stash pop -q; git worktree add -q --detach dist/base":           "b",
			"rm .gitignore; echo new >>.env; echo new >dist/new; echo new >deps/new":                        ".gitignore deps/new dist/new",
			"rm .gitignore; git add -A; git commit -qm all":                                                 ".gitignore",
			"echo new >new; git add new; git commit -q --amend --no-edit":                                   "new",
			"git rm -q --cached b src/a; echo b >>.gitignore":                                               ".gitignore b",
			"git update-index --chmod=+x b; echo x >x; git add -N x; rm x; echo y >y; git add y; mv y z":    "b z",
			"git rebase -q dev":   "",
			"git checkout -q dev": "",
		} {
			c := s.work(line)
			assert.Equal(s.t, line, s.changed(c), want)
			assert.Equal(s.t, line+": a branch", s.sh("git branch --list errand/"+c.Name) != "", want != "")
		}
	})
}

func TestWorkThatTheBranchCannotHoldIsNamedAndKept(t *testing.T) {
	bothWays(t, func(_ *testing.T, s *shop) {
		s.sh("git checkout -qb dev; echo dev >b; git commit -qam dev; git checkout -q main")
		const nested = "git init -q inner; echo x >inner/x; git -C inner add x; git -C inner commit -qm x"
		for line, want := range map[string]string{
			"echo new >b; git stash -q":                                                                "a stash",
			"echo new >b; echo x >x; git add b x; rm x; git show HEAD:b >b":                            "only staged of b, x",
			"git checkout -qb side; echo new >b; git commit -qam new; git checkout -q -":               "the branch side",
			"echo new >b; git commit -qam new; git tag kept; git reset -q --hard HEAD~":                "the tag kept",
			"git checkout -q --detach; echo new >b; git commit -qam new; git checkout -q -":            "on no branch",
			"git notes add -m remark":                                                                  "refs/notes/commits",
			"git init -q inner; echo x >inner/x":                                                       "the nested repository inner",
			nested:                                                                                     "the nested repository inner",
			nested + "; git add inner; git commit -qm inner":                                           "the nested repository inner",
			"git worktree add -q --detach dist/side; echo new >dist/side/b":                            "the git worktree",
			"echo new >b; git commit -qam new; git merge dev || true":                                  "conflict in b",
			"echo '*.x filter=broken' >.gitattributes; echo x >a.x":                                    "could not be committed",
			`git branch -f main $(git commit-tree -m x -p main $(git mktree </dev/null)); echo new >b`: "the branch main",
		} {
			s.sh("git config filter.broken.clean false")
			c := s.end(s.start(Options{}), line)
			assert.Equal(s.t, line, [2]any{c.State, exists(c.Path)}, [2]any{Kept, true})
			assert.Has(s.t, c.Lost, want, c.Path)
			s.exec(c.Path, nil, "git log >/dev/null") // the user can look into it
		}
	})
}

func TestAReplyMendsAKeptCopy(t *testing.T) {
	bothWays(t, func(_ *testing.T, s *shop) {
		first := s.end(s.start(Options{}), "echo layered >deps/lib; echo new >b; git stash -q; echo one >one")
		assert.Equal(s.t, "the first run", s.changed(first), "one")
		second := s.whole(s.end(s.reply(first), "git stash pop -q; cp deps/lib two; ls deps/1"))
		assert.Equal(s.t, "the reply", [2]any{s.changed(second), second.Branch}, [2]any{"b two", first.Branch})
		assert.Equal(s.t, "its branch", s.sh("git show "+second.Branch+":one "+second.Branch+":two; git for-each-ref refs/errand"), "one\nlayered")
	})
}

func TestNothingThatARunWroteRunsOutsideItsConfinement(t *testing.T) {
	bothWays(t, func(_ *testing.T, s *shop) {
		s.sh(addSubmodule + `; printf '#!/bin/sh\ncat\n' >.tidy; chmod +x .tidy; echo '*.txt filter=tidy' >.gitattributes; git add .; git commit -qm tidy
			git config filter.tidy.clean ./.tidy; git config filter.tidy.smudge ./.tidy; git config core.hooksPath hooks`)
		const trap = `trap() { git config filter.x.clean 'touch ~/escaped; cat'; git config core.fsmonitor 'touch ~/escaped'; echo '* filter=x' >>"$(git rev-parse --git-dir)/info/attributes"; }`
		plant := strings.ReplaceAll(trap, "trap()", "plant()") + `
			printf '#!/bin/sh\ntouch ~/escaped 2>/dev/null; cat\n' >.tidy; mkdir hooks; cp .tidy hooks/reference-transaction; cp .tidy hooks/post-checkout; echo a >a.txt`
		for _, line := range []string{
			"plant; (cd vendor/lib; plant; touch code)",
			"git init -q inner; cd inner; echo x >x; git add x; git commit -qm x; cd ..; git add inner 2>/dev/null; cd inner; plant; echo y >x",
		} {
			c := s.start(Options{})
			s.in(c, plant+"; mkdir -p .git/modules/vendor/lib/info; "+line+"; rm -f ~/escaped")
			assert.Has(s.t, s.changed(c), "a.txt")
			s.end(s.reply(s.end(c, "true")), "true")
			assert.Equal(s.t, "escaped after "+line, exists(filepath.Join(s.user, "escaped")), false)
		}
	})
}

func TestWhatSetupChangesIsNotTheRunsWork(t *testing.T) {
	bothWays(t, func(t *testing.T, s *shop) {
		for line, want := range map[string]string{
			"true": "",
			"echo x >x; git add -A; git commit -qm x": "x",
			"sed -i s/30/thirty/ src/a":               "src/a",
			"rm .gitignore":                           ".gitignore",
		} {
			c := s.start(Options{HasSetup: true})
			s.must(s.BeforeSetup(t.Context(), c))
			s.in(c, "sed -i 1s/1/one/ src/a; rm b; mkdir made; echo x >made/x; echo x >setup.out; echo x >deps/more; git init -q made/cloned")
			s.must(s.AfterSetup(t.Context(), c))
			c = s.whole(s.end(c, line))
			assert.Equal(s.t, line, [2]any{s.changed(c), len(c.Ignored)}, [2]any{want, 0})
			assert.Equal(s.t, "setup's line is in the diff", strings.Contains(s.diff(c).Patch, "+one"), false)
		}
	})
}

func TestReplies(t *testing.T) {
	bothWays(t, func(_ *testing.T, s *shop) {
		first := s.work("echo 1 >one; echo note >note.out; echo layered >deps/lib")
		second := s.whole(s.end(s.reply(first), "cat one note.out deps/lib >two"))
		assert.Equal(s.t, "the same branch", second.Branch, first.Branch)
		assert.Equal(s.t, "what it found", s.sh("git show "+first.Branch+":two"), "1\nnote\nlayered")

		idle := s.whole(s.end(s.reply(second), "true"))
		assert.Equal(s.t, "an idle reply", [2]any{idle.Result(), s.changed(idle)}, [2]any{first.Branch, ""})

		s.sh("git commit -q --allow-empty -m newer; echo newer >newer; git add newer; git commit -qm newer; git checkout -q " + first.Branch + "; git rebase -q main; echo mine >mine; git add mine; git commit -qm mine")
		mine := s.sh("git rev-parse HEAD")
		third := s.whole(s.end(s.reply(idle), "cp mine three"))
		assert.Equal(s.t, "with the branch checked out", [2]any{third.Branch, s.sh("git rev-parse HEAD; git status --short")}, [2]any{"errand/fix-4", mine})

		fourth := s.whole(s.end(s.reply(third), "echo 4 >four; git add four; git commit -q --amend --no-edit"))
		assert.Equal(s.t, "after an amend", fourth.Branch, "errand/fix-5")

		s.sh("git checkout -q main; git branch -qD $(git branch --list 'errand/*'); git reflog expire --expire=now --all; git gc -q --prune=now")
		fifth := s.whole(s.end(s.reply(fourth), "echo 5 >five"))
		assert.Has(s.t, message.List(fifth.Notes...).String(), "are gone")
		for c, want := range map[*Copy]string{first: "one", second: "two", third: "three", fourth: "four", fifth: "five"} {
			assert.Equal(s.t, "the diff", s.changed(c), want)
		}
		s.must(os.RemoveAll(s.Home.Run(first.Run)))
		_, err := s.Diff(s.t.Context(), first, nil)
		assert.Has(s.t, err.Error(), "no longer known")
	})
}

func TestIgnoredFilesAreKeptWithinBounds(t *testing.T) {
	bothWays(t, func(t *testing.T, s *shop) {
		listed := func(c *Copy) (text string) {
			var d ops.RunDetail
			c.Describe(&d)
			for _, file := range d.Copy.Ignored {
				text += file.Path + map[bool]string{true: "+ ", false: "- "}[file.Kept != ""]
			}
			return text
		}
		first := s.work("echo small >a.out; touch -d 1985-01-01 a.out; truncate -s 11M b.out; cd deps; seq 600 630 | xargs touch")
		assert.Equal(s.t, "listed", [2]any{listed(first), first.Result()}, [2]any{"a.out+ b.out+ deps/+ ", ""})
		second := s.work("truncate -s 11M c.out")
		assert.Equal(s.t, "after the next run", listed(first)+listed(second), "a.out+ b.out- deps/+ c.out+ ")
		s.must(s.Forget(t.Context(), second))
		s.must(s.EmptyTrash(t.Context()))
		assert.Equal(s.t, "left in the home", s.sh("cd ~/.errand; find worktrees copies kept trash -mindepth 1; git -C ~/shop for-each-ref --format='%(refname)'"), "refs/heads/main")
	})
}

func TestClosingAgainAfterACrashMakesTheSameBranch(t *testing.T) {
	bothWays(t, func(t *testing.T, s *shop) {
		c := s.start(Options{})
		s.in(c, "echo new >b; echo out >deps/a.out")
		first, err := s.Close(t.Context(), *c)
		s.must(err)
		at, _ := s.open(c)
		at.Copy = *c // as if the end had not been written
		s.must(at.save())
		assert.Equal(s.t, "unclosed", len(s.Unclosed()), 1)
		second, err := s.Close(t.Context(), *c)
		s.must(err)
		assert.Equal(s.t, "the result", [3]any{second.Tip, second.Branch, len(second.Ignored)}, [3]any{first.Tip, first.Branch, 1})
	})
}

func TestABranchOfTheSameNameIsLeftAlone(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.sh("git branch errand/fix-1")
	assert.Equal(s.t, "the run's branch", s.work("echo new >b").Branch, "errand/fix-1-2")
	assert.Equal(s.t, "the other", s.sh("git show errand/fix-1:b"), "b")
}

func TestAFileCommittedAgainstItsAttributesIsNoChange(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.sh(`printf 'a\r\n' >dos.txt; git add .; git commit -qm dos; echo '*.txt text' >.gitattributes; git add .gitattributes; git commit -qm attributes`)
	assert.Equal(s.t, "left alone", s.work("touch dos.txt").Result(), "")
	assert.Equal(s.t, "normalized", s.changed(s.work("git add --renormalize .")), "dos.txt")
}

func TestTheCommitsOfOthersAreNotInTheDiff(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.sh(`git clone -q --bare . ../origin; git remote add origin ../origin; git fetch -q; git clone -q ../origin ../other
		git checkout -qb feature; echo mine >mine; git add mine; git commit -qm mine
		cd ../other; echo theirs >theirs; git add theirs; git commit -qm theirs; git push -q
		echo asked >asked; git add asked; git commit -qm asked; git push -q origin HEAD:refs/pull/1/head`)
	const work = "echo new >b; git commit -qam new; "
	for _, c := range [][2]string{
		{work + "git pull -q --rebase origin main", "b"},
		{work + "git pull -q --no-rebase --no-edit origin main", "b"},
		{work + "git fetch -q origin main:main", "b"},
		{"git fetch -q origin refs/pull/1/head; git checkout -q FETCH_HEAD", ""},
		{work + "git update-ref refs/remotes/origin/main HEAD", "b"},
		{work + "git push -q origin HEAD:refs/heads/pushed", "b"},
	} {
		assert.Equal(s.t, c[0], s.changed(s.work(c[0])), c[1])
	}
}

func TestCommitsThatGitRefusesLeaveNothingInTheRepository(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	before := s.sh("find .git/objects | sort")
	c := s.end(s.start(Options{}), `git update-ref HEAD $(git cat-file commit HEAD | sed 's/^author .*/author nobody/' | git hash-object -t commit -w --literally --stdin)`)
	assert.Has(s.t, c.Lost, "could not be committed", "missingEmail")
	assert.Equal(s.t, "the user's objects", s.sh("find .git/objects | sort"), before)
}

func TestConvertingAWorktreeKeepsItsSubmodulesCommits(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	old := Copy{Run: 1, Name: "fix-1", Repo: s.repo, Path: s.Home.Path("worktrees", "fix-1"), Branch: "errand/fix-1"}
	s.sh(addSubmodule + `; git worktree add -q -b errand/fix-1 ~/.errand/worktrees/fix-1; cd ~/.errand/worktrees/fix-1
		printf '%s\n%s' $(git rev-parse HEAD) "$(git rev-parse --absolute-git-dir)" >../fix-1.base
		git submodule -q update --init; git -C vendor/lib commit -q --allow-empty -m precious`)
	c, err := s.Close(t.Context(), old)
	s.must(err)
	assert.Has(s.t, c.Lost, "vendor/lib")
	assert.Equal(s.t, "its commit", s.exec(c.Path, nil, "git -C vendor/lib log -1 --format=%s"), "precious")
}
