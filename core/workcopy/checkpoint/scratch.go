package checkpoint

import (
	"os"
	"path/filepath"

	"errand/core/workcopy/git"
)

// scratch is a folder for git to work in, where no configuration or attribute applies.
type scratch struct{ git.Git }

// newScratch needs the lock on the run's folder.
func (s Store) newScratch(dir string) (scratch, error) {
	own := filepath.Join(dir, "scratch")
	b := scratch{git.In(own, s.Env).WithEnv(
		"GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "HOME="+own, "XDG_CONFIG_HOME="+own, "GIT_CEILING_DIRECTORIES="+dir,
	)}
	b.remove()
	return b, os.Mkdir(own, 0o700)
}

func (s scratch) path(name string) string { return filepath.Join(s.Dir, name) }

func (s scratch) remove() { discard(s.Dir, "") }
