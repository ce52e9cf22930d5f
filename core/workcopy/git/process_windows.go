package git

import "os/exec"

// endWithChildren has nothing to add here: filters and transports end when their pipes close.
func endWithChildren(*exec.Cmd) {}
