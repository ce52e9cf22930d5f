package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"errand/core/reach"
)

// LookPath finds a program as a shell would with env's PATH. A name with a slash is a path,
// which may start with ~ or be relative to dir. A folder on PATH that has hung is passed over.
func LookPath(program, dir string, env []string) (string, error) {
	if program == "" {
		return "", errors.New("no program is named")
	}
	absolute := func(path string) string {
		if path = ExpandUser(path); filepath.IsAbs(path) || dir == "" {
			path, _ = filepath.Abs(path)
			return path
		}
		return filepath.Join(dir, path)
	}
	if strings.ContainsAny(program, "/"+string(filepath.Separator)) {
		path := absolute(program)
		return reach.Look(path, func() (string, error) {
			if found := runnable(path, env); found != "" {
				return found, nil
			}
			return "", whyNotRunnable(path)
		})
	}
	var hung error
	for _, folder := range filepath.SplitList(Getenv(env, "PATH")) {
		// An empty entry would let a file in the working folder stand in for any program.
		if folder == "" {
			continue
		}
		folder = absolute(folder)
		found, err := reach.Look(folder, func() (string, error) { return runnable(filepath.Join(folder, program), env), nil })
		if hung = cmp.Or(hung, err); found != "" {
			return found, nil
		}
	}
	if hung != nil {
		return "", fmt.Errorf("the program %.200q was not found on PATH, where %w", program, hung)
	}
	if strings.ContainsAny(program, " |;&") {
		return "", fmt.Errorf("the program %.200q was not found on PATH; to run it as a shell line, set shell", program)
	}
	return "", fmt.Errorf("the program %.200q was not found on PATH; install it or give its full path", program)
}

func whyNotRunnable(path string) error {
	switch info, err := os.Stat(path); {
	case errors.Is(err, os.ErrNotExist):
		return fmt.Errorf("the program %s was not found; check its path", path)
	case err != nil:
		return fmt.Errorf("cannot reach the program: %w", err)
	case info.IsDir():
		return fmt.Errorf("%s is a folder, not a program", path)
	default:
		return fmt.Errorf("%s is not executable; %s", path, executableHint)
	}
}

// Sibling is the path of "errand" or "errand-desktop" beside this program, or "".
func Sibling(name string) string {
	self, err := os.Executable()
	if err != nil {
		return ""
	}
	if target, err := filepath.EvalSymlinks(self); err == nil {
		self = target
	}
	return runnable(filepath.Join(filepath.Dir(self), name), nil)
}

// Command is exec.CommandContext for a helper that must not flash a console on Windows.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	adapt(cmd)
	return cmd
}

// Open shows a folder in the file manager, or a web address in the browser.
func Open(pathOrURL string) error {
	if !filepath.IsAbs(pathOrURL) && !strings.HasPrefix(strings.ToLower(pathOrURL), "http") {
		return fmt.Errorf("%.200q is neither a full path nor a web address", pathOrURL)
	}
	if err := open(pathOrURL); err != nil {
		return fmt.Errorf("cannot open %.200s: %w", pathOrURL, err)
	}
	return nil
}
