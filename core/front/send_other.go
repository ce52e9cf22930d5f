//go:build !linux

package front

import "io"

// send declines: here the program runs every command itself.
func send([]string) io.ReadCloser { return nil }

// Identify matches no request.
func Identify(string, int) string { return "" }
