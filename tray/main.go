//go:build desktop

package tray

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/term"

	"errand/core/api"
	"errand/core/app"
	"errand/core/cli"
	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
	"errand/ui"
)

// Main is the whole desktop program, and needs the main goroutine. It gives the exit code.
func Main(args []string) int {
	flags := flag.NewFlagSet("errand-desktop", flag.ContinueOnError)
	hidden := flags.Bool("hidden", false, "start in the tray, without opening the board")
	// For the Windows Run key, which cannot set a variable.
	flags.Func("home", "use this folder in place of ERRAND_HOME", func(dir string) error { return os.Setenv("ERRAND_HOME", dir) })
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}
	if err := launch(*hidden); err != nil {
		l := host.LanguageFor("system")
		fmt.Fprintln(os.Stderr, l.Say("usage.failed", err))
		if !term.IsTerminal(int(os.Stderr.Fd())) {
			ui.Alert(l.Say("tray.cannot-start"), sentence(l, err))
		}
		return 1
	}
	return 0
}

func launch(hidden bool) error {
	home, err := host.FindHome()
	if err != nil {
		return err
	}
	options := app.Options{Home: home, Commands: cli.InApp}
	var d *desktop
	if ui.Connect() == nil {
		d = newDesktop()
		options.Desktop = d
	}
	scheduler, err := startOrRaise(options, hidden)
	if scheduler == nil {
		return err
	}

	// Whatever read the log on standard error may go away, and that must not end the scheduler.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if d != nil {
		d.run(ctx, scheduler, hidden)
		return nil
	}
	config, _ := ops.SettingsGet.Call(ctx, scheduler.Backend(), ops.None{}) // without them, the locale's language will do
	fmt.Fprintln(os.Stderr, host.LanguageFor(config.Language).Say("tray.headless", scheduler.Port()))
	select {
	case <-ctx.Done():
	case <-scheduler.Done():
	}
	scheduler.Close()
	return nil
}

// startOrRaise starts the scheduler. If one is running already it raises that one's board
// instead, and gives nil.
func startOrRaise(options app.Options, hidden bool) (*app.App, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	for {
		scheduler, err := app.Start(options)
		if !errors.Is(err, host.ErrRunning) {
			return scheduler, err
		}
		if hidden {
			return nil, nil
		}
		err = raise(ctx, options.Home)
		if err == nil || task.AsError(err).Code != task.Unavailable {
			return nil, err
		}
		// The other one is just starting or just quitting, and holds the home without answering.
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
			return nil, message.Error("tray.other-silent", options.Home)
		}
	}
}

func raise(ctx context.Context, home host.Home) error {
	other := api.NewClient(home)
	status, err := ops.AppStatus.Call(ctx, other, ops.None{})
	if err != nil {
		return err
	}
	if !status.Desktop {
		return message.Error("tray.other-headless", home, status.PID)
	}
	yieldForeground(status.PID)
	var place ops.Place
	if status.Version == host.Version { // another may refuse a field that it does not know
		place.Activation = host.Activation()
	}
	if _, err = ops.AppShow.Call(ctx, other, place); err == nil {
		fmt.Fprintln(os.Stderr, host.LanguageFor(other.Language()).Say("tray.raised", status.Version))
	}
	return err
}
