package sandbox

import (
	"maps"
	"path/filepath"
	"slices"

	"errand/core/host"
	"errand/core/task"
)

// Policy is what a run may touch. Every path is absolute, free of links, and as the run sees it.
type Policy struct {
	Level    string `json:"level"`
	Network  bool   `json:"network,omitempty"`
	Trust    bool   `json:"trust,omitempty"` // the folder's own hooks may run
	Folder   string `json:"folder"`
	Root     string `json:"root,omitempty"` // of the folder's git checkout
	UserHome string `json:"userHome,omitempty"`
	Cache    string `json:"cache"`

	Paths    []string `json:"paths,omitempty"` // from the allow field, as are the next three
	Hosts    []string `json:"hosts,omitempty"`
	Commands []string `json:"commands,omitempty"`
	Tools    []string `json:"tools,omitempty"`

	Open     []string `json:"open,omitempty"`      // writable too: a whole copy, git's folders, caches
	Frozen   []string `json:"frozen,omitempty"`    // read-only even inside a writable folder
	Hidden   []string `json:"protected,omitempty"` // neither read nor written, but for what is named inside
	Readable []string `json:"readable,omitempty"`  // even inside a hidden folder
	Stores   []string `json:"stores,omitempty"`    // those of Hidden that a path: entry would open
	Profiles []string `json:"profiles,omitempty"`  // stores that a shell tries to read unasked
	Withheld []string `json:"withheld,omitempty"`  // the names of the variables that commands do not get

	Landlock bool `json:"landlock,omitempty"` // enforces it, and refuses in the same words as a file's own mode
}

// Writable lists the folders that commands may write to, below full access.
func (p Policy) Writable() []string {
	paths := slices.Concat(p.Paths, p.Open)
	if p.Level == task.Workspace {
		paths = slices.Insert(paths, 0, p.Folder)
	}
	return paths
}

// Connects is true if a command may reach any host at all.
func (p Policy) Connects() bool { return p.Network || len(p.Hosts) > 0 }

// Ancestry runs from the root of the git checkout down to the working folder.
func (p Policy) Ancestry() []string {
	folders := []string{p.Folder}
	for Inside(filepath.Dir(folders[0]), p.Root) && folders[0] != p.Root {
		folders = slices.Insert(folders, 0, filepath.Dir(folders[0]))
	}
	return folders
}

// Mode is what may be done with a path.
type Mode int

// The modes.
const (
	Read Mode = iota
	Write
	Hide
)

// Rule holds for a path and all below it, until a later one says otherwise.
type Rule struct {
	Path string
	Mode Mode
}

// claims gives each path that the policy names. Of two for one path, the later holds.
func (p Policy) claims(yield func(string, Mode) bool) {
	for _, claim := range [...]struct {
		paths []string
		mode  Mode
	}{{p.Hidden, Hide}, {[]string{p.Folder}, Read}, {p.Readable, Read}, {p.Writable(), Write}, {p.Frozen, Read}} {
		for _, path := range claim.paths {
			if !yield(path, claim.mode) {
				return
			}
		}
	}
}

// Rules is the policy for files, a folder before what it holds. What no rule names can be read.
func (p Policy) Rules() (rules []Rule) {
	modes := maps.Collect(p.claims)
	for _, path := range slices.Sorted(maps.Keys(modes)) {
		// Each writable folder stays a mount of its own, which cannot be renamed.
		if mode := modes[path]; path != "" && (mode == Write || mode != modeOf(rules, path)) {
			rules = append(rules, Rule{path, mode})
		}
	}
	return rules
}

func modeOf(rules []Rule, path string) Mode {
	for _, rule := range slices.Backward(rules) {
		if Inside(path, rule.Path) {
			return rule.Mode
		}
	}
	return Read
}

// Mode says what a command may do with a path.
func (p Policy) Mode(path string) Mode {
	var nearest Rule
	for folder, mode := range p.claims {
		if len(folder) >= len(nearest.Path) && Inside(path, folder) {
			nearest = Rule{folder, mode}
		}
	}
	return nearest.Mode
}

// Having lists the paths whose rules give that mode.
func (p Policy) Having(mode Mode) []string {
	paths := []string{}
	for _, rule := range p.Rules() {
		if rule.Mode == mode {
			paths = append(paths, rule.Path)
		}
	}
	return paths
}

// Inside is true if path is one of the folders, or lies below one.
func Inside(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		return folder != "" && host.Inside(path, folder)
	})
}
