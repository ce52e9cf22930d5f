package cli

import (
	"path/filepath"
	"strings"

	"errand/core/ops"
	"errand/core/settings"
	"errand/core/task"
)

// anchor makes a patch's relative paths mean the same to the app, which has another
// current folder. A bare word that names a workspace stays.
func (c *cli) anchor(patch task.Patch) error {
	if allow, ok := patch["allow"].([]string); ok {
		c.anchorAllow(allow)
	}
	if program, ok := patch["cli"].(task.CLI); ok {
		patch["cli"] = task.CLI{Command: c.anchorProgram(program.Command), Args: program.Args}
	}
	workdir, _ := patch["workdir"].(string)
	if workdir == "" || settings.IsPath(workdir) {
		return nil
	}
	if mayBeWorkspace(workdir) {
		config, err := call(c, ops.SettingsGet, ops.None{})
		if _, isWorkspace := config.Workspaces[workdir]; err != nil || isWorkspace {
			return err
		}
	}
	patch["workdir"] = c.absolute(workdir)
	return nil
}

func mayBeWorkspace(workdir string) bool { return !strings.ContainsAny(workdir, `./\`) }

func (c *cli) anchorAllow(entries []string) {
	for i, entry := range entries {
		if folder, ok := strings.CutPrefix(entry, "path:"); ok {
			entries[i] = "path:" + c.absolute(folder)
		}
	}
}

// anchorProgram leaves a bare name to be found on the PATH.
func (c *cli) anchorProgram(program string) string {
	if filepath.Base(program) == program {
		return program
	}
	return c.absolute(program)
}

// absolute leaves a path that it cannot complete for the app to refuse.
func (c *cli) absolute(path string) string {
	if path == "" || settings.IsPath(path) {
		return path
	}
	full, err := filepath.Abs(filepath.Join(c.dir, path))
	if err != nil {
		return path
	}
	return full
}
