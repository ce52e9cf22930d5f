//go:build linux

package procs

import (
	"os/exec"
	"path/filepath"
	"testing"

	"errand/build/e2e/rig"
	"errand/core/task"
)

// untidy makes a repository that is due for upkeep, and whose repacking takes a while.
const untidy = `git init -q origin; git -C origin commit -q --allow-empty -m first; git clone -q origin repo; cd repo
for n in 1 2 3; do git commit -q --allow-empty -m $n; git repack -q; done
git config gc.autoPackLimit 2; git config gc.autoDetach true; git config receive.denyCurrentBranch ignore
git config maintenance.strategy gc; git -C ../origin commit -q --allow-empty -m second
mkdir ../slow; for program in "$(git --exec-path)"/*; do ln -s "$program" ../slow/; done; rm ../slow/git
printf '#!/bin/sh\ntest "$1" != pack-objects || sleep 1\nexec /usr/bin/git "$@"\n' >../slow/git; chmod +x ../slow/git`

func TestGitsUpkeepCompletes(t *testing.T) {
	const slow = `export GIT_EXEC_PATH=$HOME/slow; `
	for name, start := range map[string]func(*rig.App){
		"fetch":     func(a *rig.App) { script(a, "job", slow+"git -C repo fetch") },
		"commit":    func(a *rig.App) { script(a, "job", slow+"git -C repo commit --allow-empty -m more; sleep 600 &") },
		"gate":      func(a *rig.App) { script(a, "job", "true", "--only-if", slow+"git -C repo fetch") },
		"agent":     func(a *rig.App) { agent(a, "job", "sh "+slow+"git -C repo pull --rebase\ndone") },
		"push":      func(a *rig.App) { script(a, "job", slow+"git -C origin push ../repo HEAD:other") },
		"clean-env": func(a *rig.App) { script(a, "job", "env -i GIT_EXEC_PATH=$HOME/slow /usr/bin/git -C repo fetch") },
	} {
		t.Run(name, func(t *testing.T) {
			a := serve(t)
			a.Write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
			prepare := exec.Command("sh", "-ec", untidy)
			prepare.Dir, prepare.Env = a.User, a.Env
			if out, err := prepare.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			start(a)
			want(a, "job", task.Done, "")
			wantNothingLeft(a)
			if packs, _ := filepath.Glob(filepath.Join(a.User, "repo/.git/objects/pack/*.pack")); len(packs) >= 3 {
				t.Errorf("the packs were not merged: %q", packs)
			}
		})
	}
}
