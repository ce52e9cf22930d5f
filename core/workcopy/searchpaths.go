package workcopy

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"errand/core/host"
)

// searchPaths are the variables by which programs find code.
var searchPaths = []string{
	"PATH", "VIRTUAL_ENV", "PYTHONPATH", "NODE_PATH", "GOWORK", "CLASSPATH", "RUBYLIB", "BUNDLE_GEMFILE", "PERL5LIB", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH",
}

// SearchPaths gives the variables that a plain copy needs changed, so that they find the
// run's code where they would find the checkout's.
func (c *Copy) SearchPaths(env []string) map[string]string {
	if c.Mounted || host.Inside(host.Getenv(env, "HOME"), c.Repo) { // a home holds the user's tools too
		return nil
	}
	changed := map[string]string{}
	for _, name := range searchPaths {
		value := host.Getenv(env, name)
		folders := filepath.SplitList(value)
		if name == "PYTHONPATH" { // which goes before any install
			folders = append(folders, c.editableOutside(env)...)
		}
		for i, folder := range folders {
			if folder = host.ExpandUser(folder); filepath.IsAbs(folder) && host.Inside(folder, c.Repo) {
				folders[i] = c.Path + strings.TrimPrefix(filepath.Clean(folder), c.Repo)
			}
		}
		if moved := strings.Join(folders, string(filepath.ListSeparator)); moved != value {
			changed[name] = moved
		}
	}
	return changed
}

// editableOutside lists the checkout's folders that a Python outside it imports from: conda's,
// pyenv's, or one that was activated.
func (c *Copy) editableOutside(env []string) (folders []string) {
	prefixes := []string{filepath.Join(host.Getenv(env, "HOME"), ".local")}
	for _, bin := range filepath.SplitList(host.Getenv(env, "PATH")) {
		if prefixes = append(prefixes, filepath.Dir(bin)); filepath.Base(bin) == "shims" {
			versions, _ := filepath.Glob(filepath.Join(filepath.Dir(bin), "versions", "*"))
			prefixes = append(prefixes, versions...)
		}
	}
	mapped := regexp.MustCompile(`'(` + regexp.QuoteMeta(c.Repo) + `[/\\][^']*)'`)
	for _, prefix := range slices.Compact(slices.Sorted(slices.Values(prefixes))) {
		if host.Inside(prefix, c.Repo) {
			continue
		}
		for _, file := range editableLinks(os.DirFS(prefix)) {
			for line := range strings.Lines(readPlain(filepath.Join(prefix, file))) {
				if line = strings.TrimSpace(line); filepath.IsAbs(line) && host.Inside(line, c.Repo) {
					folders = append(folders, line)
				} else if strings.HasPrefix(line, "MAPPING") { // setuptools names each package's own folder
					for _, found := range mapped.FindAllStringSubmatch(line, -1) {
						folders = append(folders, filepath.Dir(found[1]))
					}
				}
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(folders)))
}

// editableLinks lists the files by which a Python environment imports from elsewhere.
func editableLinks(environment fs.FS) (files []string) {
	for _, packages := range []string{"lib/*/site-packages/", "Lib/site-packages/"} {
		for _, pattern := range []string{"*.pth", "*.egg-link", "_*editable*.py"} {
			found, _ := fs.Glob(environment, packages+pattern)
			files = append(files, found...)
		}
	}
	return files
}
