//go:build !linux

package host

// ReleaseCode leaves it to the system.
func ReleaseCode() {}
