package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"errand/core/host"
	"errand/core/message"
)

// Try says why a view cannot be mounted on this machine, or gives nil.
func (v View) Try(ctx context.Context, env []string) error {
	if runtime.GOOS != "linux" {
		return message.Error("sandbox.no-mounts")
	}
	bwrap, err := host.LookPath("bwrap", "", env)
	if err != nil {
		return message.Error("sandbox.not-installed", "bubblewrap")
	}
	if systemHas(stockProfile) {
		if _, lack := Nester(ctx, env); lack != nil {
			return message.Error("sandbox.no-mounts")
		}
	}
	var flags []string
	for _, m := range v {
		if m.Layer == "" {
			flags = append(flags, m.flags()...)
		} else if Inside(m.Layer, m.From) {
			return message.Error("sandbox.layer-inside")
		} else if err := tryDisk(ctx, bwrap, m.Layer); err != nil {
			return message.Error("sandbox.bubblewrap-says", fmt.Sprintf("%.300q", err.Error()))
		} else {
			flags = append(flags, "--overlay-src", m.From, "--tmp-overlay", m.At)
		}
	}
	if err := try(ctx, bwrap, append(View(nil).flags(), flags...)); err != nil {
		return message.Error("sandbox.bubblewrap-says", fmt.Sprintf("%.300q", err.Error()))
	}
	return nil
}

// layerDisks holds the file systems on which a layer has worked.
var layerDisks sync.Map

// tryDisk finds out once whether a layer's disk can hold one. Leaving a layer syncs the whole
// disk, which can take seconds, so this uses a layer of its own and does not wait for that.
func tryDisk(ctx context.Context, bwrap, layer string) error {
	disk := device(layer)
	if _, known := layerDisks.Load(disk); known {
		return nil
	}
	trial := Mount{From: filepath.Join(layer, "trial", "lower"), Layer: filepath.Join(layer, "trial")}
	trial.At = trial.From
	err := errors.Join(os.MkdirAll(trial.From, 0o700), os.MkdirAll(Upper(trial.Layer), 0o700), os.MkdirAll(Work(trial.Layer), 0o700))
	if err == nil {
		err = try(ctx, bwrap, View{trial}.flags())
	}
	if err == nil {
		layerDisks.Store(disk, true)
	}
	return err
}

// Enter gives the start of a command line that runs a program in a folder of the view.
// The program gets the signals, and its exit code is passed on.
func (v View) Enter(folder string, env []string) ([]string, error) {
	if len(v) == 0 {
		return nil, nil
	}
	bwrap, err := host.LookPath("bwrap", "", env)
	if err != nil {
		return nil, message.Error("sandbox.bubblewrap-gone")
	}
	return slices.Concat(helper("relay"), []string{bwrap}, v.flags(), []string{"--chdir", folder, "--"}), nil
}
