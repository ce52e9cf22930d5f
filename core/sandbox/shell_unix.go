//go:build unix

package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"syscall"

	"errand/core/host"
)

// shell becomes one of an agent's commands.
func shell(file, line string) error {
	var sh Shell
	data, err := os.ReadFile(file)
	if err = cmp.Or(err, json.Unmarshal(data, &sh)); err != nil {
		return err
	}
	// In a folder of the agent's choosing, a granted git would heed a nested repository's settings.
	if here, _ := syscall.Getwd(); here == sh.Folder && sh.granted(line) != nil {
		return become(sh.granted(line), host.Setenv(os.Environ(), "PATH="+sh.Path))
	}
	if len(sh.Confine) == 0 {
		return errors.New("nothing here can confine a command")
	}
	program, err := host.LookPath("bash", "", []string{"PATH=" + sh.Path})
	if err != nil {
		program = "/bin/sh"
	}
	// A first bash with a socket for its input reads ~/.bashrc, which may be hidden.
	env := host.Setenv(Policy{Withheld: sh.Withheld}.withhold(setAll(os.Environ(), sh.Inner)), "SHLVL=2")
	return become(slices.Concat(sh.Confine, []string{program, "-c", line}), env)
}
