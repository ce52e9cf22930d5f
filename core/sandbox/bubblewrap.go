package sandbox

import (
	"os"
	"slices"
)

// isolation is a read-only machine with processes of its own and, without the network, a localhost of its own.
func isolation(network bool) []string {
	flags := []string{"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL"}
	if !network {
		flags = append(flags, "--unshare-net")
	}
	return flags
}

// bubblewrapFlags mounts in order, each over what came before. The view is the one that bwrap starts in.
func bubblewrapFlags(p Policy, v View) []string {
	var mounts, seals []string
	for _, rule := range p.Rules() {
		switch info, err := v.stat(rule.Path); {
		case rule.Mode == Write:
			mounts = append(mounts, "--bind-try", rule.Path, rule.Path)
		case rule.Mode == Read:
			mounts = append(mounts, "--ro-bind-try", rule.Path, rule.Path)
		case err != nil:
		case info.IsDir():
			mounts, seals = append(mounts, "--tmpfs", rule.Path), append(seals, "--remount-ro", rule.Path)
		default:
			mounts = append(mounts, "--ro-bind", os.DevNull, rule.Path)
		}
	}
	return slices.Concat(isolation(p.Network), mounts, seals)
}
