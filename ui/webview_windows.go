//go:build desktop

package ui

import (
	"fmt"
	"path/filepath"

	"errand/core/message"

	"golang.org/x/sys/windows/registry"
)

// findWebView looks for WebView2 just where webview will. If webview finds none, it hangs while
// cleaning up, waiting for a message to a window that it never made.
func findWebView() error {
	const (
		stable      = `SOFTWARE\Microsoft\EdgeUpdate\ClientState\{F3017226-FE2A-4295-8BDF-00C3A9A7E4C5}`
		oldestBuild = 1150
	)
	for _, hive := range []registry.Key{registry.LOCAL_MACHINE, registry.CURRENT_USER} {
		key, err := registry.OpenKey(hive, stable, registry.QUERY_VALUE|registry.WOW64_32KEY)
		if err != nil {
			continue
		}
		folder, _, _ := key.GetStringValue("EBWebView") // named after its version; empty if it was removed
		key.Close()
		var major, minor, build int
		if _, err := fmt.Sscanf(filepath.Base(folder), "%d.%d.%d", &major, &minor, &build); err == nil && build >= oldestBuild {
			return nil
		}
	}
	return message.Error("window.no-webview2")
}
