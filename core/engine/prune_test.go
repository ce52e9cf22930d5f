//go:build unix

package engine_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"errand/core/ops"
)

func TestAFailureStaysUntilItIsSeen(t *testing.T) {
	w := newWorld(t)
	w.set("keep-runs", 5)
	w.add("a", "every", "1h", "command", "test -e mended", "workdir", w.dir, "notify", "failure")
	w.run("a")
	w.release("mended")
	for range 9 {
		w.run("a")
	}
	fine := slices.Repeat([]string{"done"}, 5)
	w.expect("a", append([]string{"failed:exit"}, fine...)...)
	do(w, ops.RunMarkRead, ops.ReadMark{All: true})
	w.run("a")
	w.expect("a", fine...)
}

func TestSkipsPushOutNeitherResultsNorAFollowersInput(t *testing.T) {
	w := newWorld(t)
	w.set("keep-runs", 2)
	w.addAgent("a", "echo the findings", "cron", "@yearly", "onlyIf", "test ! -e "+filepath.Join(w.dir, "closed"))
	w.addAgent("later", "true", "cron", "@yearly", "after", []string{"a"})
	for range 3 {
		w.run("a")
	}
	w.release("closed")
	for range 6 {
		w.run("a")
	}
	w.expect("a", "done", "done", "done", "skipped:gate", "skipped:gate")
	do(w, ops.RunMarkRead, ops.ReadMark{All: true})
	w.run("a")
	w.expect("a", "done", "done", "skipped:gate", "skipped:gate")
	w.run("later")
	if prompt, _ := os.ReadFile(filepath.Join(w.home.Work("later"), "prompt.txt")); !strings.Contains(string(prompt), "the findings") {
		t.Errorf("the follower was told %q", prompt)
	}
}
