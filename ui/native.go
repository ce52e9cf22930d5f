//go:build desktop

package ui

/*
#cgo linux pkg-config: gtk+-3.0 webkit2gtk-4.0
#cgo linux LDFLAGS: -Wl,--wrap=dlopen -Wl,--wrap=webkit_web_view_new
#cgo webdriver CFLAGS: -DERRAND_WEBDRIVER
#cgo darwin CFLAGS: -x objective-c -fobjc-arc
#cgo darwin LDFLAGS: -framework Cocoa -framework CoreGraphics -framework WebKit
#cgo windows LDFLAGS: -lcomctl32 -lole32 -lshell32 -luuid
#include <stdlib.h>
#include "native.h"
*/
import "C"

import (
	"errors"
	"reflect"
	"sync"
	"unsafe"

	webview "github.com/webview/webview_go"

	"errand/assets"
	"errand/core/message"
	"errand/core/ops"
)

// errNoDisplay means that there is no graphical session to show a window in.
var errNoDisplay = message.Error("window.no-display")

// Connect reaches the display. Call it on the main goroutine. Without it, webview would crash.
func Connect() error {
	if C.errand_connect() == 0 {
		return errNoDisplay
	}
	return nil
}

// Alert shows a message and waits until it is dismissed. Call it on the main goroutine.
// Without a display it does nothing.
func Alert(title, text string) {
	if Connect() == nil {
		withText(title, func(t *C.char) { withText(text, func(m *C.char) { C.errand_alert(t, m) }) })
	}
}

// mainThread queues work for the main thread. webview's own Dispatch is not safe for several
// goroutines, and dies with its window.
var mainThread struct {
	sync.Mutex
	queue    []func()
	draining bool
}

// OnMainThread has f run by Board.Run, after what was queued before it. It returns at once.
func OnMainThread(f func()) {
	mainThread.Lock()
	mainThread.queue = append(mainThread.queue, f)
	wake := len(mainThread.queue) == 1
	mainThread.Unlock()
	if wake {
		C.errand_wake()
	}
}

//export errandDrain
func errandDrain() {
	// Making a web view on Windows handles events meanwhile, which leads back here.
	if mainThread.draining {
		return
	}
	mainThread.Lock()
	batch := mainThread.queue
	mainThread.queue = nil
	mainThread.Unlock()

	mainThread.draining = true
	for _, f := range batch {
		f()
	}
	mainThread.draining = false

	mainThread.Lock()
	defer mainThread.Unlock()
	if len(mainThread.queue) > 0 {
		C.errand_wake()
	}
}

//export errandClosed
func errandClosed() { OnMainThread(board.closed) }

//export errandCrashed
func errandCrashed() { OnMainThread(board.crashed) }

//export errandPicked
func errandPicked(name *C.char) {
	folder := C.GoString(name)
	OnMainThread(func() { board.folderPicked(folder) })
}

//export errandReopen
func errandReopen() { board.Show(ops.Place{}) }

//export errandQuit
func errandQuit() { board.OnQuit() }

//export errandNotificationClicked
func errandNotificationClicked(id *C.char) { board.OnNotification(C.GoString(id)) }

func openFrame() (webview.WebView, error) {
	if err := errors.Join(Connect(), findWebView()); err != nil {
		return nil, err
	}
	icon := assets.Icon("errand.png")
	view := webview.NewWindow(false, C.errand_new_frame(unsafe.Pointer(&icon[0]), C.int(len(icon))))
	if handle(view) != nil && C.errand_adopt(handle(view)) != 0 {
		return view, nil
	}
	closeFrame(view)
	return nil, message.Error("window.no-web-view")
}

// handle is webview's own. webview_go wraps a null one as if it had worked, and has no way to ask.
func handle(view webview.WebView) unsafe.Pointer {
	return reflect.ValueOf(view).Elem().Field(0).UnsafePointer()
}

func closeFrame(view webview.WebView) { C.errand_drop_frame(handle(view)) }

func runLoop()         { C.errand_run_loop() }
func endLoop()         { C.errand_end_loop() }
func allowOneLoad()    { C.errand_allow_load() }
func keepSignalsSafe() { C.errand_keep_signals_safe() }

func raiseFrame(token string)       { withText(token, func(s *C.char) { C.errand_raise(s) }) }
func setClipboard(text string)      { withText(text, func(s *C.char) { C.errand_copy(s) }) }
func showFolderPicker(start string) { withText(start, func(s *C.char) { C.errand_pick_folder(s) }) }

func withText(text string, use func(*C.char)) {
	s := C.CString(text)
	defer C.free(unsafe.Pointer(s))
	use(s)
}
