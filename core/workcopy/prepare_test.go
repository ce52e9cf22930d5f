//go:build linux

package workcopy

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"errand/build/e2e/assert"
	"errand/core/message"
)

func TestTheCopyIsReadyAndPrivate(t *testing.T) {
	bothWays(t, func(_ *testing.T, s *shop) {
		s.sh(`git init -q --bare ../origin.git; git remote add origin ../origin.git; git push -q origin main; git tag v1; git branch dev
			git config commit.gpgsign true; git config user.email work@localhost; echo mine.txt >>.git/info/exclude; echo mine >mine.txt
			echo stashed >b; git stash -q; echo dirty >>b; echo untracked >notes`)
		before := s.state()
		c := s.start(Options{})
		assert.Equal(s.t, "what the run finds", s.in(c, `cat .env deps/lib dist/app mine.txt b; ls notes 2>/dev/null || true; git status --short --branch; git stash list; git describe --tags; git rev-parse -q --verify dev >/dev/null`),
			"secret\nlib\nold\nmine\nb\n## errand/fix-1\nv1")
		assert.Equal(s.t, "at the checkout's path", s.in(c, "pwd") == s.repo, s.mount)
		s.sh("echo later >later") // the user goes on working
		s.in(c, `test ! -e later; echo new >deps/lib; rm deps/1; echo x >>.env; rm -r dist; echo fixed >src/a; git commit -qam Mend; git push -q origin HEAD:pushed`)
		s.sh("rm later")
		c = s.whole(s.end(c, `git stash pop 2>/dev/null || true; git tag -d v1; git branch -D dev; git config user.name Other`))
		assert.Equal(s.t, "the branch", s.sh("git log --format='%s %ae' "+c.Branch+" ^main; git -C ../origin.git log -1 --format=%s pushed"), "Mend work@localhost\nMend")
		assert.Equal(s.t, "the user's repository", s.state(), before)
	})
}

func TestWreckingTheCopysGitFolderLosesNothing(t *testing.T) {
	bothWays(t, func(_ *testing.T, s *shop) {
		before := s.state()
		for _, wreck := range []string{"find .git/objects -type f -delete", "rm -rf .git", "rm -rf .git; git init -q", "echo junk >.git/index", "echo junk >.git/HEAD"} {
			c := s.work("echo one >one; git add one; git commit -qm one; echo two >two; " + wreck)
			assert.Equal(s.t, wreck, s.sh("git show "+c.Branch+":one "+c.Branch+":two"), "one\ntwo")
		}
		assert.Equal(s.t, "the user's repository", s.state(), before)
	})
}

func TestTheUserMayReinstallAndCollectGarbageMeanwhile(t *testing.T) {
	bothWays(t, func(_ *testing.T, s *shop) {
		s.sh("git checkout -qb topic; echo topic >topic; git add .; git commit -qm topic")
		c := s.start(Options{})
		s.in(c, "echo mine >deps/mine")
		s.sh("git checkout -q main; git branch -qD topic; git reflog expire --expire=now --all; git gc -q --prune=now; rm -r deps")
		c = s.whole(s.end(c, "cat deps/mine; git log -p >/dev/null; echo more >>topic"))
		assert.Equal(s.t, "the branch", s.sh("git show "+c.Branch+":topic; git fsck --no-dangling --no-progress; test ! -e deps"), "topic\nmore")
	})
}

func TestBases(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.sh(`git branch -m trunk; git clone -q . ../origin; git remote add origin ../origin; git fetch -q; git remote set-head origin trunk; git tag v1
		git branch main; git checkout -qb topic; git commit -q --allow-empty -m topic; git -C ../origin commit -q --allow-empty -m upstream`)
	agents := s.work("echo x >x").Branch
	for _, c := range []struct {
		o             Options
		name, subject string
		own           bool
	}{
		{Options{}, "topic", "topic", true},
		{Options{Recurs: true}, "trunk", "first", true},
		{Options{Recurs: true, Base: "HEAD"}, "topic", "topic", true},
		{Options{Base: "v1"}, "v1", "first", true},
		{Options{Base: "origin/trunk"}, "origin/trunk", "upstream", true},
		{Options{Base: "origin/HEAD"}, "origin/trunk", "upstream", true},
		{Options{Base: agents}, agents, "Fix it", false},
		{Options{Base: agents + "~0"}, agents + "~0", "Fix it", false},
	} {
		made := s.start(c.o)
		assert.Equal(s.t, c.name, [4]any{made.Base, s.in(made, "git log -1 --format=%s"), made.OwnCode, made.Stale}, [4]any{c.name, c.subject, c.own, false})
	}
	s.sh("mv ../origin ../away")
	offline := s.start(Options{Base: "origin/trunk"})
	assert.Equal(s.t, "offline", [2]any{offline.Stale, s.in(offline, "git log -1 --format=%s")}, [2]any{true, "upstream"})
	assert.Has(s.t, message.List(offline.Notes...).String(), "could not be fetched")
	for base, want := range map[string]string{"nowhere": `"nowhere" is no branch or commit`, "origin/new": "never been fetched"} {
		c, err := s.try(s.plan(), Options{Base: base})
		if err == nil || !strings.Contains(err.Error(), want) || exists(c.Path) {
			t.Errorf("%s: %v", base, err)
		}
	}
}

func TestOtherShapesOfCheckout(t *testing.T) {
	shapes := map[string]string{
		"subfolder": "git clone -q . ../other",
		"linked":    "git worktree add -q ../other",
		"shallow":   `git commit -q --allow-empty -m second; git clone -q --depth 1 "file://$PWD" ../other`,
		"partial":   `git config uploadpack.allowFilter true; git clone -q --filter=blob:none --sparse "file://$PWD" ../other; git -C ../other sparse-checkout set src`,
		"borrowing": "git clone -q --shared . ../other",
		"apart":     "git clone -q --separate-git-dir ../other.git . ../other",
		"submodule": "git init -q ../outer; git -C ../outer submodule -q add ../shop inner; ln -s outer/inner ../other",
		"sha256":    "git init -q --object-format=sha256 ../other; cp -r src .gitignore ../other; git -C ../other add .; git -C ../other commit -qm first",
	}
	bothWays(t, func(_ *testing.T, s *shop) {
		s.sh("mkdir far; echo far >far/file; git add far; git commit -qm far")
		for shape, line := range shapes {
			s.sh("rm -rf ../other ../other.git; git worktree prune; " + line + "; echo theirs >../other/src/.env")
			c := s.start(Options{Folder: filepath.Join(s.user, "other", "src")})
			c = s.whole(s.end(c, "cp .env a; git commit -qam Mend; echo left >left; git log -p -1 >/dev/null"))
			assert.Equal(s.t, shape, s.changed(c), "src/a src/left")
			assert.Equal(s.t, shape, s.sh("cd ../other; git checkout -q "+c.Branch+"; cat src/a; git log -2 --format=%s"), "theirs\nFix it\nMend")
		}
	})
}

func TestAnIdentityThatDependsOnThePathHolds(t *testing.T) {
	bothWays(t, func(_ *testing.T, s *shop) {
		s.sh(`git config -f ../work.conf user.email work@localhost; git config --global "includeIf.gitdir:$PWD/.path" "$HOME/work.conf"`)
		assert.Equal(s.t, "author", s.sh("git log -1 --format=%ae "+s.work("echo x >b; git commit -qam x").Branch), "work@localhost")
	})
}

const addSubmodule = `git init -q ../inner; git -C ../inner commit -q --allow-empty -m empty; git init -q ../lib; cd ../lib; echo built >.gitignore; echo old >code; git add .; git commit -qm old
	git submodule -q add ../inner; echo code >code; git commit -qam code; cd ../shop; git submodule -q add ../lib vendor/lib; git commit -qm lib; git submodule -q update --init --recursive; echo built >vendor/lib/built`

func TestSubmodules(t *testing.T) {
	bothWays(t, func(_ *testing.T, s *shop) {
		s.sh(addSubmodule)
		before := s.state()
		c := s.start(Options{})
		assert.Equal(s.t, "found", s.in(c, "cat vendor/lib/code vendor/lib/built; git status --short; git submodule status --recursive | cut -c1 | tr -d ' \n'; git submodule update --init --recursive"), "code\nbuilt")
		c = s.whole(s.end(c, "echo again >vendor/lib/built"))
		assert.Equal(s.t, "unchanged", [2]any{c.Result(), c.Ignored[0].Path}, [2]any{"", "vendor/lib/built"})
		assert.Has(s.t, s.diff(s.work("git -C vendor/lib submodule -q deinit inner; git -C vendor/lib checkout -q HEAD~; rmdir vendor/lib/inner 2>/dev/null || true")).Patch, "+Subproject commit "+s.sh("git -C ../lib rev-parse HEAD~"))
		assert.Equal(s.t, "added", s.changed(s.work(`git submodule -q add "$HOME/inner" more`)), ".gitmodules more")
		assert.Equal(s.t, "removed", s.changed(s.work(`git rm -q vendor/lib`)), ".gitmodules vendor/lib")
		for _, line := range []string{
			"echo new >vendor/lib/code", "echo new >vendor/lib/new", "echo new >vendor/lib/inner/new", "cd vendor/lib; echo new >code; git stash -q",
			"cd vendor/lib; echo new >code; git commit -qam new; cd ../..; git commit -qam bump", "git submodule -q deinit -f vendor/lib; echo new >vendor/lib/new",
		} {
			c := s.end(s.start(Options{}), line)
			assert.Equal(s.t, line, [2]any{c.State, exists(c.Path)}, [2]any{Kept, true})
			assert.Has(s.t, c.Lost, "vendor/lib", c.Path)
		}
		s.sh("git for-each-ref --format='delete %(refname)' refs/errand | git update-ref --stdin") // what the kept copies borrow
		assert.Equal(s.t, "the user's repository", s.state(), before)
	})
}

func TestLargeFiles(t *testing.T) {
	bothWays(t, func(_ *testing.T, s *shop) {
		s.sh("git lfs install --skip-repo >/dev/null; git lfs track '*.bin' >/dev/null; echo big >old.bin; git add .; git commit -qm large")
		c := s.start(Options{})
		assert.Equal(s.t, "found", s.in(c, "rm old.bin; git checkout -q old.bin; cat old.bin; git status --short"), "big")
		c = s.whole(s.end(c, "echo own >own.bin; git add own.bin; git commit -qm own; echo left >left.bin"))
		c = s.whole(s.end(s.reply(c), "cat old.bin own.bin left.bin >all.bin"))
		assert.Has(s.t, s.sh("git show "+c.Branch+":left.bin"), "oid sha256:")
		assert.Equal(s.t, "checked out", s.sh("git checkout -q "+c.Branch+"; cat all.bin own.bin left.bin"), "big\nown\nleft\nown\nleft")
	})
}

func TestAFailingFilterIsNamed(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.sh("echo 'b filter=vault' >.gitattributes; git add .; git commit -qm vault; git config filter.vault.clean cat; git config filter.vault.smudge 'vault-open || exit 1'")
	for required, want := range map[string]string{"true": "filter vault failed", "false": "filter vault-open || exit 1 failed"} {
		s.sh("git config filter.vault.required " + required)
		if c, err := s.try(s.plan(), Options{}); err == nil || !strings.Contains(err.Error(), want) || exists(c.Path) {
			t.Errorf("got %v", err)
		}
	}
	assert.Equal(s.t, "refs left", s.sh("git for-each-ref refs/errand"), "")
}

func TestPreparingCanBeCalledOff(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.sh("echo 'b filter=slow' >.gitattributes; git add .; git commit -qm slow; git config filter.slow.smudge 'sleep 600'")
	ctx, cancel := context.WithCancel(t.Context())
	c, err := s.Prepare(ctx, *s.plan(), Options{Folder: s.repo, Progress: func(message.Phrase) { go cancel() }})
	if !errors.Is(err, context.Canceled) || exists(c.Path) {
		t.Errorf("got %v", err)
	}
}

func TestDifferentLockFilesAreTold(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.sh("echo 1 >src/package-lock.json; git add .; git commit -qm lock")
	assert.Equal(s.t, "notes", len(s.start(Options{}).Notes), 0)
	s.sh("git checkout -qb newer; echo 2 >src/package-lock.json; git commit -qam newer")
	c := s.start(Options{Base: "main"})
	place, _ := s.Place(c)
	assert.Has(s.t, message.List(c.Notes...).String(), "src/package-lock.json", "setup")
	assert.Has(s.t, strings.Join(place.Notes, ""), "src/package-lock.json")
	assert.Equal(s.t, "notes with a setup", len(s.start(Options{Base: "main", HasSetup: true}).Notes), 0)
}

func TestPastTheLimitTheProjectSaysWhatComes(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.sh("truncate -s 3G deps/huge; truncate -s 20M dist/large")
	c := s.start(Options{})
	assert.Equal(s.t, "without a list", s.in(c, "ls -d .env dist/large deps 2>/dev/null || true")+" "+strings.Join(c.LeftOut, ","), ".env\ndist/large deps")
	assert.Has(s.t, message.List(c.Notes...).String(), "deps", ".worktreeinclude")
	s.sh(`printf '\357\273\277deps/lib\r\n' >.worktreeinclude`)
	assert.Equal(s.t, "with one", s.in(s.start(Options{}), "ls -d .env deps/* dist 2>/dev/null || true"), ".env\ndeps/lib")
}

func TestAPlainCopyNeverLeadsBackIntoTheCheckout(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.sh(`printf '.venv\nbuild\n' >>.gitignore; git commit -qam ignore; mkdir -p build .venv/bin .venv/lib/python3/site-packages; touch .venv/pyvenv.cfg
		echo "VIRTUAL_ENV=$PWD/.venv" >.venv/bin/activate; echo "$PWD/src" >.venv/lib/python3/site-packages/shop.pth; echo "DIR=$PWD" >build/CMakeCache.txt
		ln -s "$PWD/src" deps/inward; echo beside >../beside; ln -s ../../beside deps/outward; mkfifo deps/pipe`)
	c := s.start(Options{})
	assert.Equal(s.t, "found", s.in(c, `cat .venv/bin/activate deps/outward; readlink deps/inward; ls .venv/lib/python3/site-packages; test ! -e build`), "VIRTUAL_ENV="+c.Path+"/.venv\nbeside\n"+c.Path+"/src")
	assert.Has(s.t, message.List(c.Lacks("")...).String(), "the editable install in .venv", "the build folder build")
}

func TestNothingIsBroughtThroughALinkThatARunCommitted(t *testing.T) {
	bothWays(t, func(_ *testing.T, s *shop) {
		s.sh("mkdir ../outside; echo theirs >src/.env")
		c := s.reply(s.work(`echo mine >src/log.out; mv src moved; ln -s "$HOME/outside" src`))
		s.whole(s.end(c, "true"))
		assert.Equal(s.t, "written outside", s.sh("ls -A ../outside"), "")
	})
}

func TestTheUsersOtherWorktreesStayBehind(t *testing.T) {
	bothWays(t, func(_ *testing.T, s *shop) {
		s.sh("git worktree add -q dist/trees/side; git worktree add -q top.out")
		assert.Equal(s.t, "what came", s.in(s.start(Options{}), "ls -d dist/* top.out 2>/dev/null || true"), "dist/app")
	})
}

func TestARepositoryOfDotfilesDoesNotBringTheHome(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.sh("cd; git init -q; echo '*' >.gitignore; git add -f .gitignore; git commit -qm dots; mkdir -p .ssh notes/own; touch .ssh/key notes/other notes/own/file")
	for folder, want := range map[string]string{".": "./.gitignore", "notes/own": "./.gitignore\n./notes/own/file"} {
		c := s.start(Options{Folder: filepath.Join(s.user, folder)})
		assert.Equal(s.t, folder, s.exec(c.Path, nil, "find . -name .git -prune -o -type f -print | sort"), want)
	}
}

func TestAWorkingFolderThatTheBaseLacksIsTold(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.sh("mkdir fresh; touch fresh/file")
	assert.Has(s.t, message.List(s.start(Options{Folder: filepath.Join(s.repo, "fresh")}).Notes...).String(), "fresh is not in main")
}
