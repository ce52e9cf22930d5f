package host

import "os/exec"

// EndWithChildren has nothing to add here: what a helper started ends when its pipes close.
func EndWithChildren(*exec.Cmd) {}
