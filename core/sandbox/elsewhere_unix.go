//go:build unix

package sandbox

import (
	"path/filepath"
	"slices"
	"strings"
)

const (
	// This comes after the user's own preloads, which a child process would look for anew.
	nodePreload = `--import=data:text/javascript,process.execArgv.length=0;try{process.chdir(process.env.` + folderVariable + `)}catch{}`
	// Its arguments are -m and a module, or -- and a script.
	pythonStart = `import os, runpy, sys
how, sys.argv = sys.argv[1], sys.argv[2:]
sys.path[:] = [path for path in sys.path if path]
os.environ["PYTHONSAFEPATH"] = "1"
os.chdir(os.environ["` + folderVariable + `"])
if how == "-m":
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
else:
    sys.path.insert(0, os.path.dirname(os.path.realpath(sys.argv[0])))
    runpy.run_path(sys.argv[0], run_name="__main__")`
)

// withFullPaths spells out the arguments that are paths from the program's own folder.
func (s start) withFullPaths(argv []string) []string {
	argv = slices.Clone(argv)
	for i, word := range argv {
		at := strings.Index(word, "=") + 1
		if i > 0 && relativePath().MatchString(word[at:]) {
			path, mount, found := strings.Cut(word[at:], ":")
			if argv[i] = word[:at] + filepath.Join(s.here, path); found {
				argv[i] += ":" + mount
			}
		}
	}
	return argv
}

// fromElsewhere gives a server's command line for a start in another folder than its own.
func (s start) fromElsewhere(argv []string) []string {
	argv = s.withFullPaths(argv)
	if slices.ContainsFunc(strings.Fields(strings.Join(argv[1:], " ")), isLauncher) { // which would start in the folder
		return argv
	}
	switch programName(argv[0]) {
	case "npx":
		return slices.Insert(argv, 1, "--script-shell="+s.npxShell())
	case "node":
		if i := operand(argv, "-r --require --import --loader --experimental-loader -C --conditions --env-file -e -p --eval"); i > 0 && filepath.IsAbs(argv[i]) {
			return slices.Insert(argv, i, nodePreload)
		}
	case "python":
		if i := operand(argv, "-X -W -c"); i > 0 && argv[i-1] == "-m" {
			return slices.Insert(argv, i-1, "-c", pythonStart)
		} else if i > 0 && filepath.IsAbs(argv[i]) && !slices.Contains(argv[:i], "-c") {
			return slices.Insert(argv, i, "-c", pythonStart, "--")
		}
	}
	return argv
}

// operand gives the place of the first argument that is neither a flag nor the value of one of these, or 0.
func operand(argv []string, withValue string) int {
	for i := 1; i < len(argv); i++ {
		if !strings.HasPrefix(argv[i], "-") && !among(withValue, argv[i-1]) {
			return i
		}
	}
	return 0
}
