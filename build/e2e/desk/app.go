//go:build linux

package desk

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"errand/build/e2e/rig"
	"errand/core/ops"
)

// The two builds of the desktop program. They differ only in that one lets WebDriver in.
const (
	Release   = "errand-desktop"
	WebDriver = "errand-desktop-webdriver"
)

var builds = map[string]func() error{Release: builder(Release), WebDriver: builder(WebDriver)}

// builder makes a program, with the present board, beside the errand that rig builds.
func builder(name string) func() error {
	return sync.OnceValue(func() error {
		out := filepath.Join(rig.Root(), "build", "out", "test")
		cmd := exec.Command("flock", filepath.Join(out, "desktop.lock"), filepath.Join(rig.Root(), "build", "make"), "board", name)
		cmd.Env = append(os.Environ(), "ERRAND_OUT="+out)
		if said, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("building %s: %w\n%s", name, err, said)
		}
		return nil
	})
}

// Program is the path of a build: in $ERRAND_TEST_BIN, or else freshly made.
func Program(t testing.TB, build string) string {
	t.Helper()
	folder := filepath.Dir(rig.Errand(t))
	if os.Getenv("ERRAND_TEST_BIN") == "" {
		check(t, builds[build]())
	}
	return filepath.Join(folder, build)
}

// App is a home on this desktop and, once launched, the desktop program on it. All of
// rig.App works: operations, the command line, Quit, Kill, and Start for a headless run.
type App struct {
	*rig.App

	desk      *Desk
	inspector string // where the WebDriver build listens
	driver    *Process
}

// NewApp makes a home that listens on any free port and has the fake agent for all four, and starts nothing.
func (d *Desk) NewApp() *App {
	d.t.Helper()
	app := rig.Serve(d.t)
	app.Set("port", 0)
	app.Quit()
	return d.Take(app)
}

// Take puts a home that is not running on this desktop, as it is.
func (d *Desk) Take(app *rig.App) *App {
	a := &App{App: app, desk: d}
	a.Env = slices.Concat(d.Env, a.Env)
	if d.compositor != "" {
		a.Env = append(a.Env, "DISPLAY=")
	}
	return a
}

// Launch starts the WebDriver build and waits until it answers. Without --hidden it opens its board.
func (a *App) Launch(args ...string) {
	a.T.Helper()
	a.inspector = freeAddress(a.T)
	cmd := a.Desktop(WebDriver, args...)
	cmd.Env = append(slices.Clone(cmd.Env), "WEBKIT_INSPECTOR_SERVER="+a.inspector)
	a.LaunchAs(cmd)
}

// Desktop prepares a build of the desktop program for this home.
func (a *App) Desktop(build string, args ...string) *exec.Cmd {
	a.T.Helper()
	cmd := exec.Command(Program(a.T, build), args...)
	cmd.Env, cmd.Dir = a.Env, a.User
	return cmd
}

// LaunchAs is Launch with a command of the caller's.
func (a *App) LaunchAs(cmd *exec.Cmd) {
	a.T.Helper()
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	a.StartAs(cmd)
	a.desk.Wait("the desktop program to answer", func() bool {
		if !a.Running() {
			a.T.Fatalf("the desktop program exited with %d", a.WaitExit())
		}
		status, err := rig.Try(a.App, ops.AppStatus, ops.None{})
		a.Port = status.Port
		return err == nil
	})
}

// Windows gives the ids of a process's windows that are on the screen, or minimised.
func (d *Desk) Windows(pid int) (ids []string) {
	list, _ := d.Command("wmctrl", "-lp").Output() // fails when a window goes meanwhile
	for line := range strings.Lines(string(list)) {
		if fields := strings.Fields(line); len(fields) > 2 && fields[2] == strconv.Itoa(pid) {
			ids = append(ids, fields[0])
		}
	}
	return ids
}

// WaitWindow waits for a window of a process, and gives its id.
func (d *Desk) WaitWindow(pid int) string {
	d.t.Helper()
	var ids []string
	d.Wait("a window", func() bool {
		ids = d.Windows(pid)
		return len(ids) > 0
	})
	return ids[0]
}

// WaitWindow waits for the board's window, and gives its id.
func (a *App) WaitWindow() string {
	a.T.Helper()
	return a.desk.WaitWindow(a.PID())
}

// CloseWindow closes the board as its close button does, and waits until the web view is gone.
func (a *App) CloseWindow() {
	a.T.Helper()
	a.desk.Run("wmctrl", "-i", "-c", a.WaitWindow())
	a.desk.Wait("the window and its web process to go", func() bool {
		return len(a.desk.Windows(a.PID())) == 0 && len(a.Children("WebKitWeb")) == 0
	})
}

// Children gives the program's child processes whose names start with prefix.
func (a *App) Children(prefix string) (pids []int) {
	list, _ := exec.Command("ps", "-o", "pid=,comm=", "--ppid", strconv.Itoa(a.PID())).Output() // fails if there are none
	for line := range strings.Lines(string(list)) {
		var pid int
		var name string
		if _, err := fmt.Sscan(line, &pid, &name); err == nil && strings.HasPrefix(name, prefix) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// Page waits for the board's window and takes control of it, until the window closes or Page is called again.
func (a *App) Page() *Page {
	a.T.Helper()
	if a.desk.compositor == "" {
		a.WaitWindow()
	} else {
		a.desk.WaitFocus("errand")
	}
	if a.driver != nil {
		a.driver.Kill()
	}
	address := freeAddress(a.T)
	ip, port, _ := net.SplitHostPort(address)
	a.driver = a.desk.Spawn("WebKitWebDriver", "--host="+ip, "--port="+port, "--target="+a.inspector)

	p := &Page{t: a.T, app: a, url: "http://" + address + "/session"}
	var session struct{ SessionID string }
	p.retry("a WebDriver session", func() error {
		return p.do("", object{"capabilities": object{"alwaysMatch": object{"pageLoadStrategy": "none"}}}, &session)
	})
	p.url += "/" + session.SessionID
	p.Until(`document.readyState == "complete" && document.querySelector("meta[name=errand-key]")`)
	return p
}

// Open asks for the board at a place, as a second launch does, and gives its page.
func (a *App) Open(place ops.Place) *Page {
	a.T.Helper()
	rig.Do(a.App, ops.AppShow, place)
	return a.Page()
}

// freeAddress is for a program to listen on later. It is off 127.0.0.1, where any other test's
// socket might take the port meanwhile.
func freeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", fmt.Sprintf("127.1.%d.%d:0", rand.IntN(256), 1+rand.IntN(254)))
	check(t, err)
	defer listener.Close()
	return listener.Addr().String()
}
