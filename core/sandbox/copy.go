package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"errand/core/host"
)

// Try says why a view cannot be mounted on this machine, or gives nil.
func (v View) Try(ctx context.Context, env []string) error {
	if runtime.GOOS != "linux" {
		return errors.New("this system has no private mounts")
	}
	bwrap, err := host.LookPath("bwrap", "", env)
	if err != nil {
		return errors.New("bubblewrap is not installed")
	}
	args := slices.Concat([]string{"--dev-bind", "/", "/"}, v.flags(), []string{"--chdir", "/", "/bin/sh", "-c", ":"})
	if out, err := host.Command(context.WithoutCancel(ctx), bwrap, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("bubblewrap says %q", strings.TrimSpace(string(out)))
	}
	return nil
}

// Box gives the start of a command line that confines one of Errand's own helper programs
// while it handles what a run wrote: it may write to the given folders alone, and has no network
// and no secrets. The helper must be started with the environment that comes back. Errand's home is
// hidden but for those folders and the readable ones. Where nothing can confine, the start is empty.
func Box(_ context.Context, env []string, _ host.Home, writable, _ []string) (start, boxEnv []string) {
	bwrap, err := host.LookPath("bwrap", "", env)
	if err != nil {
		return nil, env
	}
	start = []string{bwrap, "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-pid", "--unshare-net", "--cap-drop", "ALL", "--die-with-parent"}
	for _, path := range writable {
		if _, err := os.Stat(path); err == nil {
			start = append(start, "--bind", path, path)
		}
	}
	return append(start, "--"), env
}
