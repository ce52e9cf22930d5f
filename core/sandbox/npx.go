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

// npx looks for its program from the root folder, and npxShell then starts that where npx was called.
const (
	npxScript = `#!/bin/sh
export ERRAND_NPX_FOLDER="$PWD"
cd / && exec %s --script-shell=%s "$@"
`
	npxShell = `#!/bin/sh
[ "$npm_lifecycle_event" != npx ] || cd "$ERRAND_NPX_FOLDER" || exit
exec /bin/sh "$@"
`
)

// guardNpx gives the folder of an npx that heeds neither the modules nor the .npmrc of the run's
// folder. Most MCP servers start by it, there and beside the sandbox.
func (s *Sandbox) guardNpx(path []string) []string {
	npx, err := host.LookPath("npx", "", []string{"PATH=" + strings.Join(path, string(filepath.ListSeparator))})
	trusted := s.Trust || slices.ContainsFunc(s.Commands, func(prefix string) bool { return RunsCodeOf(prefix, s.Folder, s.user.env) })
	if err != nil || trusted || runtime.GOOS == "windows" || !Inside(s.Folder, s.Writable()...) {
		return nil
	}
	folder := private(s.Cache, "bin")
	shell := filepath.Join(folder, "npx-shell")
	// If they cannot be written, nor can git's hook beside them, which fails the round.
	_ = cmp.Or(os.MkdirAll(folder, 0o700), os.WriteFile(shell, []byte(npxShell), 0o700),
		os.WriteFile(filepath.Join(folder, "npx"), fmt.Appendf(nil, npxScript, Quote(npx), Quote(shell)), 0o700))
	return []string{folder}
}
