//go:build desktop

package ui

import (
	"context"
	"log/slog"
	"runtime/debug"
	"time"

	webview "github.com/webview/webview_go"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

const (
	// A closed window is hidden at once and destroyed this much later, so that the page's last
	// save of its draft goes through.
	closeGrace = 300 * time.Millisecond
	// A page whose process dies again within this time is not loaded a third time.
	crashSpan = 3 * time.Second
)

// Board is the window. It exists only while it is open, because a web view holds some
// hundred megabytes. A process has one, and Run must be given the main goroutine.
type Board struct {
	Backend   ops.Backend
	HasTray   func() bool
	OnClose   func()      // the user has closed the window; must not block
	OnFailure func(error) // the window could not be opened; runs on the main thread
	OnQuit    func()      // macOS is about to end the program
	// OnNotification is given the identifier of a notification that was clicked on macOS. It must not block.
	OnNotification func(id string)

	// The rest belongs to the main thread.
	view      webview.WebView // nil while closed
	binding   *binding
	closing   *time.Timer
	lastCrash time.Time
	picked    chan<- string // set while the folder picker is open
}

// board is the Board that native callbacks go to.
var board *Board

// Run handles the desktop's events until Stop.
func (b *Board) Run() {
	board = b
	runLoop()
}

// Stop makes Run return. The window goes when the process does.
func (b *Board) Stop() {
	OnMainThread(func() {
		if b.binding != nil {
			b.binding.end()
		}
		endLoop()
	})
}

// Show opens or raises the window, at a place if one is given. It returns at once.
func (b *Board) Show(place ops.Place) {
	token := place.Activation
	place.Activation = ""
	OnMainThread(func() {
		if b.view == nil {
			if err := b.open(place); err != nil {
				b.OnFailure(err)
				return
			}
		} else {
			b.binding.goTo(place)
		}
		b.closing = nil
		raiseFrame(token)
	})
}

func (b *Board) open(place ops.Place) (err error) {
	if b.view, err = openFrame(); err != nil {
		return err
	}
	b.view.SetTitle("Errand")
	b.view.Init(editingMenuOnly)
	err = b.view.Bind("errandCall", func(key string, id int64, name, request string) error {
		keepSignalsSafe()
		if b.binding == nil {
			return message.Error("window.not-ready")
		}
		return b.binding.call(key, id, name, request)
	})
	if err != nil {
		b.destroy()
		return err
	}
	b.load(place)
	return nil
}

func (b *Board) load(place ops.Place) {
	if b.binding != nil {
		b.binding.end()
	}
	b.binding = newBinding(b.Backend, b, place)
	allowOneLoad()
	b.view.SetHtml(page(b.binding.key))
}

func (b *Board) closed() {
	if b.view == nil {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(closeGrace, func() {
		OnMainThread(func() {
			if b.closing == timer { // else it was shown again meanwhile
				b.destroy()
			}
		})
	})
	b.closing = timer
	b.OnClose()
}

func (b *Board) crashed() {
	if b.view == nil {
		return
	}
	slog.Warn("the board's web process ended")
	if time.Since(b.lastCrash) < crashSpan {
		b.destroy()
		b.OnFailure(message.Error("window.crashing"))
		return
	}
	b.lastCrash = time.Now()
	b.load(ops.Place{})
}

func (b *Board) destroy() {
	if b.binding != nil {
		b.binding.end()
	}
	closeFrame(b.view)
	b.view, b.binding, b.closing, b.picked = nil, nil, nil, nil
	go debug.FreeOSMemory()
}

func (b *Board) eval(ctx context.Context, script string) {
	OnMainThread(func() {
		// A binding ends on this thread before its view does, so the view is still there.
		if ctx.Err() == nil {
			b.view.Eval(script)
		}
	})
}

func (b *Board) hasTray() bool { return b.HasTray() }

func (b *Board) copyText(text string) { OnMainThread(func() { setClipboard(text) }) }

func (b *Board) pickFolder(ctx context.Context, start string) (string, error) {
	picked := make(chan string, 1)
	OnMainThread(func() {
		if ctx.Err() != nil || b.picked != nil {
			close(picked)
			return
		}
		b.picked = picked
		showFolderPicker(start)
	})
	select {
	case folder := <-picked:
		return folder, nil
	case <-ctx.Done():
		return "", task.Refuse(task.Unavailable, "window.closed")
	}
}

func (b *Board) folderPicked(folder string) {
	if b.picked != nil {
		b.picked <- folder
		b.picked = nil
	}
}
