package checkpoint

import (
	"os"
	"path/filepath"

	"errand/core/workcopy/git"
)

// bench is a folder for git to work in, where no configuration or attribute applies.
type bench struct{ git.Git }

// newBench needs the lock on the run's folder.
func (s Store) newBench(dir string) (bench, error) {
	own := filepath.Join(dir, "bench")
	b := bench{git.In(own, s.Env).WithEnv(
		"GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "HOME="+own, "XDG_CONFIG_HOME="+own, "GIT_CEILING_DIRECTORIES="+dir,
	)}
	b.remove()
	return b, os.Mkdir(own, 0o700)
}

func (b bench) path(name string) string { return filepath.Join(b.Dir, name) }

func (b bench) remove() { discard(b.Dir, "") }
