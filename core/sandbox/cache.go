package sandbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"errand/core/message"
)

// private is the folder in a task's cache that the run itself cannot reach.
func private(cache string, names ...string) string {
	return filepath.Join(cache, "private", filepath.Join(names...))
}

// openCache makes the task's cache, empty for what installs with the user's credentials.
func (s *Sandbox) openCache() error {
	Sweep(s.Cache)
	if s.grounds.Installs {
		if err := RemoveTree(s.Cache); err != nil {
			return err
		}
	}
	s.Open, s.Hidden = append(s.Open, s.Cache), append(s.Hidden, private(s.Cache))
	return cmp.Or(os.MkdirAll(s.Cache, 0o700), s.makeFolder(private(s.Cache)), s.makeFolder(filepath.Join(s.Cache, "tmp")))
}

// makeFolder makes a real folder in the cache, whatever an earlier round left in the way.
func (s *Sandbox) makeFolder(path string) error {
	if path == s.Cache {
		return nil
	}
	if err := s.makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		return os.Chmod(path, 0o700)
	}
	_ = os.Remove(path)
	return os.Mkdir(path, 0o700)
}

// AddCaches lets commands use the user's tool caches and environments, while what they write
// stays in the task's cache: through layers where those can be mounted, else as seeded folders.
func (s *Sandbox) AddCaches(ctx context.Context) error {
	c := &caches{Sandbox: s, files: s.projectFiles()}
	err := cmp.Or(c.beginRun(), s.coverGitCredentials(ctx))
	if err == nil && runtime.GOOS == "darwin" {
		var temp string
		if temp, err = darwinTemp(ctx); err == nil {
			err = c.addDarwinFolders(temp)
		}
	}
	if err == nil && s.grounds.Mountable && runtime.GOOS == "linux" {
		trial := *s
		trial.Inner, trial.Outer = maps.Clone(s.Inner), maps.Clone(s.Outer)
		layered := &caches{Sandbox: &trial, files: c.files, layered: true}
		if layered.add() == nil && (len(layered.mounts) == 0 || layered.mounts.Try(ctx, s.OuterEnv()) == nil) {
			*s = trial
			s.View = slices.Concat(layered.mounts, s.View)
			s.guardPath()
			return nil
		}
	}
	if err == nil {
		err = c.add()
	}
	if err != nil {
		return message.Error("sandbox.cache-not-ready", err)
	}
	return nil
}

// caches is one call of AddCaches.
type caches struct {
	*Sandbox
	files   map[string][]string
	fresh   bool // this is the run's first round
	layered bool
	mounts  View
}

// beginRun drops what only the last run was to see.
func (c *caches) beginRun() error {
	mark := private(c.Cache, "run", "name")
	if readSmall(mark) == c.grounds.Run {
		return nil
	}
	c.fresh = true
	for _, path := range []string{filepath.Dir(mark), filepath.Join(c.Cache, "envs"), filepath.Join(c.Cache, "tmp")} {
		if err := cmp.Or(RemoveTree(path), c.makeFolder(path)); err != nil {
			return err
		}
	}
	return os.WriteFile(mark, []byte(c.grounds.Run), 0o600)
}

func (c *caches) uses(markers string) bool {
	return slices.ContainsFunc(strings.Fields(markers), func(name string) bool { return len(c.files[name]) > 0 })
}

// downloads is true if any round of the run can fetch packages.
func (c *caches) downloads() bool { return c.Connects() || c.grounds.Spec.Setup != "" }

// set gives commands a variable, unless the task has chosen its value.
func (c *caches) set(variables, value string) {
	if !c.chosen(variables) {
		for name := range strings.FieldsSeq(variables) {
			c.Inner[name] = value
		}
	}
}

func (c *caches) chosen(variables string) bool {
	return slices.ContainsFunc(strings.Fields(variables), func(name string) bool { return c.grounds.Spec.Env[name] != "" })
}

func (c *caches) add() error {
	if own := c.grounds.Spec.Env["TMPDIR"]; !Inside(own, c.Writable()...) {
		c.Inner["TMPDIR"] = filepath.Join(c.Cache, "tmp")
	}
	c.set("XDG_RUNTIME_DIR", filepath.Join(c.Cache, "tmp")) // pnpm locks there
	for _, t := range tools {
		if err := c.addTool(t); err != nil {
			return err
		}
	}
	return cmp.Or(c.addEnvironments(), c.addSettings(), c.keepLoginPath())
}

func (c *caches) addTool(t tool) error {
	from, to, used := c.user.first(t.user), filepath.Join(c.Cache, t.folder), c.uses(t.markers)
	from = c.View.Resolve(from)
	parts := strings.Fields(cmp.Or(t.parts, "."))
	switch {
	case c.chosen(t.variables), t.rooted && !used && (!t.inPlace || !c.downloads()):
		return nil
	case t.rooted && used && c.layered && c.layerable(filepath.Join(from, parts[0])):
		return c.addRooted(t, from, parts)
	case t.inPlace && !c.downloads() && c.layerable(filepath.Join(from, parts[0])):
		return nil
	}
	for _, m := range c.mounts {
		if m.Layer != "" && Inside(m.At, c.Cache) && Inside(from, m.From) {
			c.set(t.variables, filepath.Join(m.At, from[len(m.From):]))
			return nil
		}
	}
	c.set(t.variables, to)
	if err := c.makeFolder(filepath.Join(c.Cache, strings.Split(t.folder, "/")[0])); err != nil {
		return err
	}
	for _, part := range parts {
		from, to := c.View.Resolve(filepath.Join(from, part)), filepath.Join(to, part)
		var err error
		switch {
		case !c.layerable(from):
		case c.layered:
			err = cmp.Or(c.makeFolder(to), c.layer(from, to, "layers"))
		case used:
			err = c.seed(t, from, to)
		}
		if err != nil {
			return err
		}
	}
	if t.folder == "pnpm" {
		c.moveStore(from, to)
	}
	return nil
}

// layerable is true of a folder that exists, and has nothing to do with what the run may write or must not see.
func (c *caches) layerable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() && filepath.IsAbs(path) && c.Mode(path) == Read && !Inside(path, c.Root) &&
		!slices.ContainsFunc(append(c.Writable(), c.Folder), func(folder string) bool { return Inside(folder, path) })
}

// addRooted lays a layer over the user's own path, and sends what runs beside the sandbox round it.
func (c *caches) addRooted(t tool, from string, parts []string) error {
	pristine := private(c.Cache, "pristine", t.folder)
	c.mounts = append(c.mounts, Mount{From: from, At: pristine})
	for name := range strings.FieldsSeq(t.variables) {
		c.Outer[name], c.Inner[name] = pristine, from
	}
	err := c.makeFolder(pristine)
	for _, part := range parts {
		path := filepath.Join(from, part)
		if c.downloads() {
			_ = os.Mkdir(path, 0o750) // or the first download of its kind has nowhere to go
		}
		if path = c.View.Resolve(path); err == nil && c.layerable(path) {
			err = c.layer(path, path, "layers")
		}
	}
	return err
}

// layer shows from at a path, copy-on-write. Its changes are kept in a private folder.
func (c *caches) layer(from, at, keptIn string) error {
	layer := private(c.Cache, keptIn, fmt.Sprintf("%s-%.4x", filepath.Base(from), sha256.Sum256([]byte(from+at))))
	c.mounts = append(c.mounts, Mount{From: from, At: at, Layer: layer})
	if from == at {
		c.Open = append(slices.Clip(c.Open), at)
	}
	for _, path := range c.Hidden {
		if from != at && Inside(path, from) {
			c.Hidden = append(slices.Clip(c.Hidden), filepath.Join(at, path[len(from):]))
		}
	}
	return cmp.Or(os.MkdirAll(Upper(layer), 0o700), os.MkdirAll(Work(layer), 0o700))
}

// moveStore has the project's modules name the task's store for this round, since pnpm refuses to add from another.
func (c *caches) moveStore(from, to string) {
	for _, lock := range c.files["pnpm-lock.yaml"] {
		if file := filepath.Join(filepath.Dir(lock), "node_modules", ".modules.yaml"); c.Mode(c.View.Resolve(file)) == Write {
			c.Traces.Edits = append(slices.Clip(c.Traces.Edits), Edit{View(nil).Resolve(c.View.Real(c.View.Resolve(file))), from, to})
		}
	}
}
