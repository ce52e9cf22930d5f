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

	"errand/core/message"
	"errand/core/reach"
)

// Unrunnable is an error of LookPath, in two parts so that a caller can give better advice.
type Unrunnable struct{ Cause, Advice message.Phrase }

func (u Unrunnable) Error() string { return u.Says().String() }

// Says implements message.Speaker.
func (u Unrunnable) Says() message.Phrase { return message.Clauses(u.Cause, u.Advice) }

// LookPath finds a program as a shell would with env's PATH. A name with a slash is a path,
// which may start with ~ or be relative to dir. A folder on PATH that has hung is passed over.
func LookPath(program, dir string, env []string) (string, error) {
	if program == "" {
		return "", message.Error("host.no-program")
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
	quoted := fmt.Sprintf("%.200q", program)
	if hung != nil {
		return "", message.Error("host.path-hung", quoted, hung)
	}
	if strings.ContainsAny(program, " |;&") {
		return "", Unrunnable{message.New("host.not-on-path", quoted), message.New("host.set-shell")}
	}
	return "", Unrunnable{message.New("host.not-on-path", quoted), message.New("host.install-it")}
}

func whyNotRunnable(path string) error {
	switch info, err := os.Stat(path); {
	case errors.Is(err, os.ErrNotExist):
		return Unrunnable{message.New("host.not-found", path), message.New("host.check-path")}
	case err != nil:
		return message.Error("host.unreachable", err)
	case info.IsDir():
		return message.Error("host.not-a-program", path)
	default:
		return Unrunnable{message.New("host.not-executable", path), message.New(executableHint)}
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

// Activation is the token, if any, with which the desktop lets the program that it has just started raise a window.
func Activation() string {
	return cmp.Or(os.Getenv("XDG_ACTIVATION_TOKEN"), os.Getenv("DESKTOP_STARTUP_ID"))
}

// Open shows a folder in the file manager, or a web address in the browser.
func Open(pathOrURL string) error {
	if !filepath.IsAbs(pathOrURL) && !strings.HasPrefix(strings.ToLower(pathOrURL), "http") {
		return message.Error("host.not-openable", fmt.Sprintf("%.200q", pathOrURL))
	}
	if err := open(pathOrURL); err != nil {
		return message.Error("host.cannot-open", fmt.Sprintf("%.200s", pathOrURL), err)
	}
	return nil
}
