//go:build !linux

package sandbox

func landlockWorks() bool { return false }

func device(string) uint64 { return 0 }
