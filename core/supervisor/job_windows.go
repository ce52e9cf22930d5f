package supervisor

import (
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"

	"errand/core/host"
	"errand/core/message"
)

// tree is a Job Object that holds the supervisor itself. The job is thus inside from its
// first instruction, and the system ends it if the supervisor dies.
type tree struct {
	object windows.Handle
	asked  bool // Ctrl+Break was delivered
}

func (j *job) spawn(r *round, path string, env []string, files [3]*os.File) error {
	argv := append([]string{path}, r.spec.Argv[1:]...)
	if isBatch(path) {
		var err error
		if argv, err = batchCommand(path, argv[1:], env); err != nil {
			return err
		}
	}
	if err := j.enclose(); err != nil {
		return message.Error("supervisor.no-job-object", path, err)
	}
	cmd := host.Command(context.Background(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = r.spec.Dir, env, files[0], files[1], files[2]
	if hasConsole() {
		cmd.SysProcAttr.CreationFlags = 0 // share the supervisor's, which is hidden already
	}
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_NEW_PROCESS_GROUP
	if err := cmd.Start(); errors.Is(err, windows.ERROR_FILENAME_EXCED_RANGE) {
		return message.Error("supervisor.too-long-for-windows", path)
	} else if err != nil {
		return message.Error("supervisor.cannot-start", path, err)
	}
	j.leader = identify(cmd.Process.Pid)
	go func() {
		_ = cmd.Wait()
		j.code = cmd.ProcessState.ExitCode()
		close(j.exited)
	}()
	return nil
}

func hasConsole() bool {
	page, _ := windows.GetConsoleCP()
	return page != 0
}

func (j *job) enclose() (err error) {
	if j.object, err = windows.CreateJobObject(nil, nil); err != nil {
		return err
	}
	if err := j.limit(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE); err != nil {
		return err
	}
	return windows.AssignProcessToJobObject(j.object, windows.CurrentProcess())
}

func (j *job) limit(flags uint32) error {
	limits := &windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION{}
	limits.BasicLimitInformation.LimitFlags = flags
	var pin runtime.Pinner // the call takes the address as a plain number
	pin.Pin(limits)
	defer pin.Unpin()
	_, err := windows.SetInformationJobObject(j.object, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(limits)), uint32(unsafe.Sizeof(*limits)))
	return err
}

func queryJob[T any](object windows.Handle, class int32, into *T) error {
	var pin runtime.Pinner
	pin.Pin(into)
	defer pin.Unpin()
	return windows.QueryInformationJobObject(object, class, uintptr(unsafe.Pointer(into)), uint32(unsafe.Sizeof(*into)), nil)
}

// members lists the Job Object's processes other than this one, up to a few thousand.
func (j *job) members() []uintptr {
	const processIDList = 3 // JobObjectBasicProcessIdList
	var list struct {
		assigned, listed uint32
		ids              [4096]uintptr
	}
	_ = queryJob(j.object, processIDList, &list)
	return slices.DeleteFunc(list.ids[:list.listed], func(id uintptr) bool { return int(id) == os.Getpid() })
}

func (j *job) gone() bool { return len(j.members()) == 0 }

// provenGone is false: a supervisor's events are for one round, so it takes no other.
func (j *job) provenGone() bool { return false }

// askLeader sends Ctrl+Break, the only polite request there is. It goes to the whole group.
func (j *job) askLeader() {
	if !hasConsole() { // the desktop program has none, and borrows the job's
		_, _, _ = kernel32().NewProc("AttachConsole").Call(uintptr(j.leader.PID))
	}
	j.asked = windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, uint32(j.leader.PID)) == nil
}

// askRest tells whether anyone may have heard. Once its leader has gone a group cannot be asked.
func (j *job) askRest() bool { return j.asked }

// hasUpkeep is false, since git does not go into the background here.
func (j *job) hasUpkeep() bool { return false }

func (j *job) kill() {
	var listed []process
	for _, id := range j.members() {
		listed = append(listed, identify(int(id)))
	}
	// An id that is listed both before and after was not reused by a stranger in between.
	still := j.members()
	for _, p := range listed {
		if !slices.Contains(still, uintptr(p.PID)) {
			continue
		}
		if handle, ok := p.open(windows.PROCESS_TERMINATE); ok {
			_ = windows.TerminateProcess(handle, 1)
			_ = windows.CloseHandle(handle)
		}
	}
}

// release lets the descendants outlive the supervisor.
func (j *job) release() { _ = j.limit(0) }

// sweep only waits: the system ends a dead supervisor's Job Object by itself.
func sweep(_ string, marker started) {
	if handle, ok := marker.Job.open(windows.SYNCHRONIZE); ok {
		_, _ = windows.WaitForSingleObject(handle, uint32(killTime.Milliseconds()))
		_ = windows.CloseHandle(handle)
	}
}
