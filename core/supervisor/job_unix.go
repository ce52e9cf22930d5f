//go:build unix

package supervisor

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"errand/core/host"
	"errand/core/message"
)

// tree finds a job's descendants.
type tree struct {
	family    *family
	reaper    bool        // orphans become this process's children, so none can hide
	interrupt bool        // see Spec.Interrupt
	childless atomic.Bool // this process has no children
}

func (j *job) spawn(r *round, path string, env []string, files [3]*os.File) error {
	interpreter := interpreterOf(path)
	env, err := findInterpreter(path, interpreter, r.spec.Dir, env)
	if err != nil {
		return err
	}
	restoreSignals()
	j.reaper, j.interrupt = becomeReaper(), r.spec.Interrupt
	j.family = &family{session: r.self.PID, known: map[process]bool{r.self: true}}
	if !j.reaper {
		j.family.id = r.spec.ID
	}
	// A group of its own, so that a job's "kill 0" spares the supervisor.
	pid, err := syscall.ForkExec(path, r.spec.Argv, &syscall.ProcAttr{
		Dir: r.spec.Dir, Env: env, Sys: &syscall.SysProcAttr{Setpgid: true},
		Files: []uintptr{files[0].Fd(), files[1].Fd(), files[2].Fd()},
	})
	if err != nil {
		return explain(path, interpreter, err)
	}
	j.leader = identify(pid)
	go j.reap()
	return nil
}

// reap collects the leader and every orphan, until no child is left.
func (j *job) reap() {
	for flags := 0; ; {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, flags, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case pid == j.leader.PID && !j.hasExited():
			if j.code = status.ExitStatus(); status.Signaled() {
				j.code, j.signal = 128+int(status.Signal()), unix.SignalName(status.Signal())
			}
			// Learn whether anything is left before telling: mostly nothing is.
			flags = syscall.WNOHANG
		case pid <= 0:
			j.childless.Store(err != nil)
			if flags != 0 {
				close(j.exited)
			}
			if flags = 0; err != nil {
				return
			}
		}
	}
}

func (j *job) gone() bool {
	if j.reaper {
		return j.childless.Load()
	}
	return len(j.family.members()) == 0
}

// provenGone is gone, where no descendant can hide.
func (j *job) provenGone() bool { return j.reaper && j.childless.Load() }

func (j *job) askLeader() {
	if !j.reaper {
		j.family.members() // remember them while their parents still lead to them
	}
	if j.interrupt {
		j.leader.signal(syscall.SIGINT, syscall.SIGCONT)
	} else {
		j.leader.ask()
	}
}

// askRest tells whether anyone may have heard.
func (j *job) askRest() bool {
	for _, p := range j.family.members() {
		if p != j.leader {
			p.ask()
		}
	}
	return true
}

// hasUpkeep is true while git is tidying a repository for the job.
func (j *job) hasUpkeep() bool {
	return !j.gone() && slices.ContainsFunc(j.family.members(), func(p process) bool { return isUpkeep(arguments(p.PID)) })
}

func (j *job) kill() { j.family.kill() }

// release lets the descendants outlive the supervisor, as they do here anyway.
func (j *job) release() {}

// interpreterOf gives the words of a script's #! line.
func interpreterOf(path string) []string {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	head := make([]byte, 256)
	n, _ := file.Read(head)
	line, _, _ := bytes.Cut(head[:n], []byte("\n"))
	words, isScript := strings.CutPrefix(string(line), "#!")
	if !isScript {
		return nil
	}
	return strings.FieldsFunc(words, func(r rune) bool { return r == ' ' || r == '\t' })
}

// findInterpreter makes "#!/usr/bin/env node" work when node is not on PATH but lies beside
// the script, as version managers arrange it.
func findInterpreter(path string, words []string, dir string, env []string) ([]string, error) {
	if len(words) > 0 && strings.HasSuffix(words[len(words)-1], "\r") {
		return nil, message.Error("supervisor.line-endings", path)
	}
	if len(words) < 2 || filepath.Base(words[0]) != "env" {
		return env, nil
	}
	words = slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool { return word == "-S" })
	if len(words) == 0 || strings.HasPrefix(words[0], "-") || strings.ContainsAny(words[0], `=$"'`) {
		return env, nil // env's own business
	}
	name := words[0]
	if _, err := host.LookPath(name, dir, env); err == nil {
		return env, nil
	}
	for link, hops := path, 0; hops < 40; hops++ {
		folder := filepath.Dir(link)
		if _, err := host.LookPath(filepath.Join(folder, name), dir, env); err == nil {
			return host.Setenv(env, "PATH="+strings.TrimSuffix(folder+":"+host.Getenv(env, "PATH"), ":")), nil
		}
		var err error
		if link, err = os.Readlink(link); err != nil {
			break
		}
		if !filepath.IsAbs(link) {
			link = filepath.Join(folder, link)
		}
	}
	return nil, message.Error("supervisor.needs-program", path, strconv.Quote(name))
}

// explain words the errors of exec that mislead as they stand.
func explain(path string, interpreter []string, err error) error {
	switch {
	case errors.Is(err, syscall.ENOENT) && len(interpreter) > 0:
		return message.Error("supervisor.no-interpreter", path, interpreter[0])
	case errors.Is(err, syscall.ENOEXEC):
		return message.Error("supervisor.not-a-program", path)
	case errors.Is(err, syscall.E2BIG):
		return message.Error("supervisor.too-long", path)
	case errors.Is(err, syscall.EINVAL):
		return message.Error("supervisor.nul-argument", path)
	default:
		return message.Error("supervisor.cannot-start", path, err)
	}
}
