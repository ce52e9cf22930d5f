package checkpoint

import (
	"path/filepath"
	"testing"
)

func TestTheDiffIsTheRunsOwnWork(t *testing.T) {
	c := newCheckout(t, project+"echo staged >s.txt; git add s.txt")
	gitData := c.files(filepath.Join(c.root, ".git"))
	c.must(c.Before(t.Context(), 1, filepath.Join(c.root, "src")))
	c.sh("echo more >>a.txt; echo SECRET=2 >.env")
	c.must(c.Before(t.Context(), 1, c.root)) // as after a crash
	c.equal("while it runs", c.changed(), "a.txt+1-0")
	c.sh("rm notes.txt; mkdir -p new/deep; echo x >new/deep/x; echo x >new/x.log")
	c.must(c.After(t.Context(), 1))
	c.sh("echo later >>b.txt")
	c.must(c.After(t.Context(), 1))
	c.equal("afterwards", c.changed(), "a.txt+1-0 new/deep/x+1-0 notes.txt+0-1")
	c.equal("ignored", c.Describe(1).Ignored, "[.env new/x.log]")
	c.equal(".git", c.files(filepath.Join(c.root, ".git")), gitData)
	c.sh("rm -rf .git ./*")
	c.equal("without the checkout", c.changed(), "a.txt+1-0 new/deep/x+1-0 notes.txt+0-1")
}
