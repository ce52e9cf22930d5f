package supervisor

import (
	"io"
	"os"
	"time"

	"errand/core/host"
	"errand/core/message"
)

const (
	// politeTime runs from the request to end until everything is killed.
	politeTime = 5 * time.Second
	// leaderTime is the job's chance to end its children in its own way.
	leaderTime = 2 * time.Second
	// leftoverTime lets a filter that the job wrote through, such as tee, finish by itself.
	leftoverTime = 100 * time.Millisecond
	// killTime is when to give up on what cannot be killed: another user's, or stuck in the kernel.
	killTime = 10 * time.Second
)

// job is a started program and all that descends from it.
type job struct {
	tree
	leader process
	exited chan struct{} // closed once the leader has exited, and code and signal are set
	code   int
	signal string
}

// start connects the job's standard streams and starts it.
func (r *round) start(env []string) (*job, error) {
	spec := r.spec.Spec
	if len(spec.Argv) == 0 {
		return nil, message.Error("supervisor.no-command")
	}
	if spec.Dir != "" {
		if info, err := os.Stat(spec.Dir); err != nil || !info.IsDir() {
			return nil, message.Error("supervisor.no-folder", spec.Dir)
		}
		env = host.Setenv(env, "PWD="+spec.Dir)
	}
	path, err := host.LookPath(spec.Argv[0], spec.Dir, env)
	if err != nil {
		return nil, err
	}
	var files [3]*os.File
	defer func() {
		for _, file := range files {
			_ = file.Close()
		}
	}()
	if files[0], err = r.feed(); err != nil {
		return nil, err
	}
	if files[1], files[2], err = r.output.pipes(); err != nil {
		return nil, err
	}
	j := &job{exited: make(chan struct{})}
	return j, j.spawn(r, path, env, files)
}

// feed gives a file from which the job's input can be read, and then its end.
func (r *round) feed() (*os.File, error) {
	text := r.spec.Stdin
	if text == "" {
		return os.Open(os.DevNull)
	}
	read, write, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	r.input = write
	go func() {
		if talker, can := r.output.watcher.(Talker); can && r.spec.Talks {
			talker.Talk(write, text)
		} else {
			_, _ = io.WriteString(write, text) // the job need not read it
		}
		_ = write.Close()
	}()
	return read, nil
}

func (j *job) hasExited() bool {
	select {
	case <-j.exited:
		return true
	default:
		return false
	}
}

func (j *job) endedByTerm() bool { return j.code == 128+15 }

func (j *job) over() bool { return j.hasExited() && j.gone() }

// stop ends a running job. The leader is asked first and alone, because some agents leave
// their tools running when the whole group is signalled.
func (j *job) stop() {
	asked := time.Now()
	j.askLeader()
	select {
	case <-j.exited:
	case <-time.After(leaderTime):
	}
	j.endRest(politeTime - time.Since(asked))
}

// clear ends what a job that has exited left behind.
func (j *job) clear() {
	if !waitUntil(leftoverTime, j.over) {
		j.endRest(politeTime)
	}
}

func (j *job) endRest(patience time.Duration) {
	if j.over() || j.askRest() && waitUntil(patience, j.over) {
		return
	}
	waitUntil(killTime, func() bool {
		j.kill()
		return j.over()
	})
}

// waitUntil polls, for the few moments during which processes are being ended.
func waitUntil(limit time.Duration, done func() bool) bool {
	until := time.Now().Add(limit)
	for pause := time.Millisecond; !done(); pause = min(2*pause, 50*time.Millisecond) {
		if time.Now().After(until) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}
