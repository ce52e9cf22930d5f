package machine

import (
	"context"
	"errors"
	"os"
	"strconv"

	"errand/core/host"
	"errand/core/power"
)

// holdAwake runs caffeinate, which also ends by itself if this process dies.
func holdAwake(ctx context.Context, answer func(error)) error {
	cmd := host.Command(ctx, "/usr/bin/caffeinate", "-i", "-w", strconv.Itoa(os.Getpid()))
	if err := cmd.Start(); err != nil {
		return err
	}
	answer(nil)
	return cmd.Wait()
}

// watchPower runs pmset, which waits for the system's notifications. If this process dies, its next line ends it.
func watchPower(ctx context.Context, tell func(power.Supply), woke func()) error {
	cmd := host.Command(ctx, "/usr/bin/pmset", "-g", "pslog")
	log, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	err = readPowerLog(log, tell, woke)
	return errors.Join(err, log.Close(), cmd.Wait())
}

func online(ctx context.Context) bool {
	info, _ := host.Command(ctx, "/usr/sbin/scutil", "--nwi").Output()
	return hasInterface(string(info))
}
