//go:build desktop && !windows

package ui

// findWebView has nothing to look for: WebKit is linked in.
func findWebView() error { return nil }
