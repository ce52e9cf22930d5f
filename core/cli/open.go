package cli

import (
	"cmp"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

var _ = register(onApp, 10, (*cli).openVerb)

func (c *cli) openVerb() *cobra.Command {
	return c.onTask(&cobra.Command{
		Use: "open [NAME]", Short: "Open the board, at a task if one is named", Args: takes(0, 1), SuggestFor: []string{"board"},
		Example: "  errand open nightly",
	}, func(args []string) error {
		var place ops.Place
		if len(args) > 0 {
			t, err := call(c, ops.TaskGet, ops.Name{Name: args[0]})
			if err != nil && !task.HasCode(err, task.Unavailable) {
				return err
			}
			place = ops.Place{View: "tasks", Task: cmp.Or(t.Name, args[0])}
		}
		return c.open(place)
	})
}

// open shows the board, and starts the desktop app if nothing runs.
func (c *cli) open(place ops.Place) error {
	place.Activation = host.Activation()
	_, err := call(c, ops.AppShow, place)
	if task.HasCode(err, task.Unavailable) {
		err = c.startDesktop(place)
	}
	if err != nil {
		return err
	}
	return c.print(ops.None{}, func() {})
}

func (c *cli) startDesktop(place ops.Place) error {
	program := host.Sibling("errand-desktop")
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return task.Refuse(task.Unavailable, "usage.no-display")
	}
	if program == "" {
		return task.Refuse(task.Unavailable, "usage.no-desktop")
	}
	// A file, not a pipe, takes its complaints: the app outlives this process.
	complaints := c.home.Path("desktop.err")
	if err := c.home.Prepare(); err != nil {
		return err
	}
	file, err := os.Create(complaints)
	if err != nil {
		return err
	}
	defer file.Close()
	desktop := exec.Command(program)
	desktop.Stderr, desktop.SysProcAttr = file, detached()
	desktop.Dir, desktop.Env = string(c.home), append(os.Environ(), "ERRAND_HOME="+string(c.home))
	if err := desktop.Start(); err != nil {
		return message.Error("usage.cannot-start", program, err)
	}
	ended := make(chan error, 1)
	go func() { ended <- desktop.Wait() }()
	for giveUp := time.After(30 * time.Second); ; {
		select {
		case err := <-ended:
			if err == nil {
				return nil // another launch won, and has been asked to show its board
			}
			said, _ := os.ReadFile(complaints)
			return message.Error("usage.desktop-failed", cmp.Or(strings.TrimSpace(string(said)), err.Error()))
		case <-giveUp:
			return task.Refuse(task.Unavailable, "usage.desktop-silent", c.home.LogFile())
		case <-time.After(20 * time.Millisecond):
			if _, err := call(c, ops.AppShow, place); !task.HasCode(err, task.Unavailable) {
				return err
			}
		}
	}
}
