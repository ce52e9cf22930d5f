//go:build unix

package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"errand/core/host"
)

// beside starts one of the user's programs for a CLI. It gets either the user's rights or the
// agent's code, and never both.
func beside(file string, role Role, argv []string) (int, error) {
	s := start{Beside: &Beside{file: file}, env: os.Environ()}
	data, err := os.ReadFile(file)
	if err == nil {
		s.here, err = syscall.Getwd()
	}
	if err = cmp.Or(err, json.Unmarshal(data, s.Beside)); err != nil {
		return 0, err
	}
	// A version manager's python or node heeds the folder's files in choosing the real one.
	interpreted := role == Server && among("python node", programName(argv[0])) && Inside(s.here, s.Writable...)
	switch loads := interpreted || s.loadsFromHere(argv); {
	case s.namesCode(argv), loads && role == Hook:
		return 0, s.confined(argv)
	case role == Helper:
		if err := s.leave(); err != nil {
			return 0, err
		}
		return 0, become(s.withFullPaths(argv), host.Setenv(s.usersEnv(), "PWD="+s.Elsewhere))
	case !loads:
		return 0, become(argv, s.usersEnv())
	}
	code, missing, err := s.serveElsewhere(argv)
	if !missing {
		return code, err
	}
	if err := os.Chdir(s.here); err != nil {
		return 0, err
	}
	return 0, s.confined(argv) // it is the project's own, as with "npm run mcp"
}

func (s start) leave() error {
	return cmp.Or(os.MkdirAll(s.Elsewhere, 0o700), os.Chdir(s.Elsewhere))
}

// serveElsewhere runs a server from a folder in which it can find nothing of the agent's. One that
// fails there without a word is taken to be missing.
func (s start) serveElsewhere(argv []string) (code int, missing bool, err error) {
	if err := s.leave(); err != nil {
		return 0, false, err
	}
	argv, env := s.fromElsewhere(argv), host.Setenv(s.usersEnv(), "PWD="+s.Elsewhere, folderVariable+"="+s.here)
	if argv[0], err = host.LookPath(argv[0], s.Elsewhere, env); err != nil {
		return 0, false, err
	}
	cmd, signals, output := child(argv), stopSignals(), make(firstWrite, 1)
	cmd.Env, cmd.Stdout, cmd.WaitDelay = env, io.MultiWriter(output, os.Stdout), time.Second
	if err := cmd.Start(); err != nil {
		return 0, false, err
	}
	go forward(signals, cmd.Process)
	code = exitCode(cmd)
	return code, code != 0 && cmd.ProcessState.Exited() && len(output) == 0, nil
}

// searchPaths list where programs look for code.
const searchPaths = "PATH PYTHONPATH NODE_PATH RUBYLIB PERL5LIB CLASSPATH LD_LIBRARY_PATH DYLD_LIBRARY_PATH LD_PRELOAD BASH_ENV VIRTUAL_ENV UV_PROJECT UV_PROJECT_ENVIRONMENT"

// usersEnv is the program's environment, less the ways into the agent's code.
func (s start) usersEnv() (env []string) {
	for _, entry := range s.env {
		if name, value, _ := strings.Cut(entry, "="); among(searchPaths, name) {
			kept := slices.DeleteFunc(filepath.SplitList(value), func(path string) bool { return !filepath.IsAbs(path) || s.search(s.here).inside(path) })
			if len(kept) == 0 {
				continue
			}
			entry = name + "=" + strings.Join(kept, ":")
		}
		env = append(env, entry)
	}
	return env
}

// confined becomes the program, with the rights and the environment of one of the agent's commands.
func (s start) confined(argv []string) error {
	if len(s.Confine) == 0 {
		return errors.New(argv[0] + " may run the agent's code, and nothing here can confine it; set trust-folder to run it with all your rights")
	}
	for i, word := range argv[1:] {
		flag, value, joined := strings.Cut(word, "=")
		if !joined && i+2 < len(argv) {
			value = argv[i+2]
		}
		if passwordInURL().MatchString(word) || strings.HasPrefix(flag, "--") && value != "" && !strings.HasPrefix(value, "-") && IsSecret(flag, value) {
			return errors.New(argv[0] + " may run the agent's code, and has a secret among its arguments; set trust-folder to run it all the same")
		}
	}
	env := slices.DeleteFunc(slices.Clone(s.env), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return slices.Contains(s.Withheld, name) || IsSecret(name, value) && !slices.Contains(s.Passed, name)
	})
	// While the user is attached, it could otherwise type into their session.
	if terminal, err := os.Open("/dev/tty"); err == nil {
		_ = unix.IoctlSetInt(int(terminal.Fd()), unix.TIOCNOTTY, 0)
		_ = terminal.Close()
	}
	// env looks for the program inside, where it may be the agent's.
	return become(slices.Concat(s.Confine, []string{"/usr/bin/env"}, argv), setAll(env, s.Inner))
}

// become looks for the program on the PATH that it is to have.
func become(argv, env []string) error {
	program, err := host.LookPath(argv[0], "", env)
	if err != nil {
		return err
	}
	return syscall.Exec(program, argv, env)
}
