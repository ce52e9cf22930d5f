package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"errand/core/host"
)

// user is where one user's tools keep things.
type user struct {
	home  string
	env   []string
	agent string // AgentFiles.Home, while that agent's places are read
}

func homeIn(env []string) string { return cmp.Or(host.Getenv(env, "HOME"), host.ExpandUser("~")) }

// expand fills in ~, a variable, or one of the places named here. It gives nothing for a variable that is not set.
func (u user) expand(path string) string {
	missing := false
	if rest, ok := strings.CutPrefix(path, "~"); ok {
		path = "${home}" + rest
	}
	path = os.Expand(path, func(name string) string {
		value := u.place(name)
		missing = missing || value == ""
		return value
	})
	if missing {
		return ""
	}
	return path
}

func (u user) place(name string) string {
	switch name {
	case "home":
		return u.home
	case "uid":
		return fmt.Sprint(os.Getuid())
	case "config":
		return u.first("$XDG_CONFIG_HOME ~/.config")
	case "data":
		return u.first("$XDG_DATA_HOME ~/.local/share")
	case "cache":
		return u.first("$XDG_CACHE_HOME ~/.cache")
	case "oscache", "osdata":
		if runtime.GOOS == "darwin" {
			return filepath.Join(u.home, map[string]string{"oscache": "Library/Caches", "osdata": "Library"}[name])
		}
		return u.place(name[2:])
	case "support":
		return filepath.Join(u.home, "Library", "Application Support")
	case "run":
		return u.first("$XDG_RUNTIME_DIR /run/user/$uid")
	case "agent":
		return u.first(u.agent)
	case "cargo":
		return u.first("$CARGO_HOME ~/.cargo")
	case "gradle":
		return u.first("$GRADLE_USER_HOME ~/.gradle")
	case "npmrc":
		return u.first("$npm_config_userconfig $NPM_CONFIG_USERCONFIG ~/.npmrc")
	default:
		return strings.TrimPrefix(host.Getenv(u.env, name), "unix://")
	}
}

// first gives the first of several places that is set. FILE#KEY is a setting in a file.
func (u user) first(places string) string {
	for place := range strings.FieldsSeq(places) {
		file, key, inFile := strings.Cut(place, "#")
		path := u.expand(file)
		if inFile {
			key, below, _ := strings.Cut(key, "/")
			values := configValues(readSmall(path), key)
			if path = ""; len(values) > 0 {
				path = filepath.Join(u.expand(values[len(values)-1]), below)
			}
		}
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
	}
	return ""
}

// paths gives those of the places that exist. One may be a pattern with *.
func (u user) paths(places string) (found []string) {
	for place := range strings.FieldsSeq(places) {
		paths := filepath.SplitList(u.expand(place))
		if strings.Contains(place, "*") {
			paths, _ = filepath.Glob(u.expand(place))
		}
		found = append(found, slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })...)
	}
	return View(nil).Existing(found...)
}
