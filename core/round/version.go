package round

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"errand/core/agent"
	"errand/core/host"
	"errand/core/message"
)

const versionPatience = 10 * time.Second

// versions has a *knownVersion for each program.
var versions sync.Map

type knownVersion struct {
	stamp   string // of the file that was asked
	version func() string
}

// CheckVersion gives a program's version if it tells one, and an error if that is too old. It
// asks only when the file has changed, and gives the program no key and no task's folder.
func CheckVersion(traits agent.Traits, program string, env []string) (string, error) {
	file, _ := filepath.EvalSymlinks(program)
	info, err := os.Stat(file)
	if traits.Version.Oldest == "" || err != nil {
		return "", nil //nolint:nilerr // Starting the program names the cause.
	}
	key := traits.Name + " " + program
	fresh := &knownVersion{fmt.Sprint(file, info.Size(), info.ModTime()), sync.OnceValue(func() string { return traits.Version.In(askVersion(program, env)) })}
	stored, _ := versions.LoadOrStore(key, fresh)
	known := stored.(*knownVersion)
	if known.stamp != fresh.stamp {
		known = fresh
		versions.Store(key, fresh)
	}
	version := known.version()
	if traits.Version.TooOld(version) {
		versions.Delete(key) // an upgrade does not change a wrapper
		return version, message.Error("account.too-old", traits.Title, version, traits.Version.Oldest, traits.Install+"@latest")
	}
	return version, nil
}

func askVersion(program string, env []string) string {
	ctx, cancel := context.WithTimeout(context.Background(), versionPatience)
	defer cancel()
	cmd := host.Command(ctx, program, "--version")
	// A script's interpreter may lie beside it.
	cmd.Env = []string{"PATH=" + host.Getenv(env, "PATH") + string(filepath.ListSeparator) + filepath.Dir(program), agent.RunMark + "=1"}
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "SystemRoot", "PATHEXT", "XDG_CONFIG_HOME", "XDG_DATA_HOME"} {
		if value := host.Getenv(env, name); value != "" {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	cmd.Dir, cmd.WaitDelay = filepath.Dir(program), time.Second
	var out opening
	cmd.Stdout = &out
	_ = cmd.Run() // one that will not say is given its chance
	return string(out)
}

// opening takes the start of an output, and then closes the pipe. A wrapper may print anything.
type opening []byte

func (o *opening) Write(data []byte) (int, error) {
	if len(*o) > 64<<10 {
		return 0, io.ErrShortWrite
	}
	*o = append(*o, data...)
	return len(data), nil
}
