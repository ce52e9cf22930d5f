package workcopy

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/host"
	"errand/core/message"
	"errand/core/sandbox"
)

// Much that is installed or built holds the checkout's full path. Left so in a plain copy, it
// would test the user's code in place of the run's, or install into the user's environment.

// fixedPathMarks are the files by which such folders are known.
var fixedPathMarks = []string{"pyvenv.cfg", "CMakeCache.txt", "build.ninja"}

// relink points a link into the checkout at the copy, and one out of it at where it led.
func (s *site) relink(from, target string) string {
	switch full := filepath.Join(filepath.Dir(from), target); {
	case filepath.IsAbs(target) && host.Inside(target, s.Repo):
		return s.Path + strings.TrimPrefix(filepath.Clean(target), s.Repo)
	case !filepath.IsAbs(target) && !host.Inside(full, s.Repo):
		return full
	}
	return target
}

// rehome ties the copied environments to the copy, and takes out what cannot be.
func (s *site) rehome(marks []string, o *Options) error {
	brought := setOf(s.Brought)
	for _, mark := range marks {
		dir := filepath.Dir(mark)
		name, _ := filepath.Rel(s.Path, dir)
		name = filepath.ToSlash(name)
		if filepath.Base(mark) == "pyvenv.cfg" {
			if err := s.rehomeVenv(name); err != nil {
				return err
			}
		} else if strings.Contains(readPlain(mark), filepath.ToSlash(s.Repo)) {
			s.Unmoved = append(s.Unmoved, message.New("copy.lacks-build", name))
			if !covers(brought, name) { // it holds tracked files too
				dir = mark
			}
			if err := sandbox.RemoveTree(dir); err != nil {
				return err
			}
		}
	}
	// These tools keep an environment for each project's path, outside the project.
	for _, dir := range slices.Compact([]string{".", filepath.ToSlash(s.Inside)}) {
		has := func(name string) bool { return exists(s.inTree(path.Join(dir, name))) }
		switch {
		case has(".venv"):
		case has("poetry.lock") || strings.Contains(readPlain(s.inTree(path.Join(dir, "pyproject.toml"))), "[tool.poetry"):
			s.Unmoved = append(s.Unmoved, message.New("copy.lacks-environment", "Poetry"))
		case has("Pipfile"):
			s.Unmoved = append(s.Unmoved, message.New("copy.lacks-environment", "Pipenv"))
		}
	}
	if s.Unmoved = distinct(s.Unmoved); len(s.Unmoved) > 0 && !o.HasSetup {
		s.Advice = append(s.Advice, "This copy is at another path than the user's checkout, so it lacks "+message.SomeOf(s.Unmoved).String()+". If you need that, report that the task needs a setup line.")
		s.note("copy.lacks", message.SomeOf(s.Unmoved))
	}
	return nil
}

func (s *site) rehomeVenv(name string) error {
	root, err := os.OpenRoot(s.inTree(name))
	if err != nil {
		return err
	}
	defer root.Close()
	isTied := func(file string) bool {
		text := readPlain(filepath.Join(root.Name(), file))
		return strings.Contains(text, s.Repo) && !strings.Contains(text, "\x00")
	}
	theirs := filepath.Join(s.Repo, name)
	unix, _ := fs.Glob(root.FS(), "bin/*")
	windows, _ := fs.Glob(root.FS(), "Scripts/*")
	for _, file := range append(unix, windows...) {
		if !isTied(file) {
			continue
		}
		text := readPlain(filepath.Join(root.Name(), file))
		if err := root.WriteFile(file, []byte(strings.ReplaceAll(text, theirs, root.Name())), 0o755); err != nil {
			return err
		}
	}
	for _, file := range editableLinks(root.FS()) {
		if !isTied(file) {
			continue
		}
		s.Unmoved = append(s.Unmoved, message.New("copy.lacks-editable", name))
		if strings.HasSuffix(file, ".py") { // a .pth file imports it
			err = root.WriteFile(file, []byte("def install(): pass\n"), 0o644)
		} else {
			err = root.Remove(file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Lacks says what may have made a round in a plain copy fail, given the end of its output.
func (c *Copy) Lacks(output string) []message.Phrase {
	lacks := slices.Clone(c.Unmoved)
	if len(c.LeftOut) > 0 {
		lacks = append(lacks, message.Some(c.LeftOut))
	}
	if !c.Mounted && c.Repo != "" && len(lacks) == 0 && strings.Contains(output, c.Repo+string(filepath.Separator)) {
		lacks = append(lacks, message.New("copy.lacks-sought", c.Repo))
	}
	return lacks
}
