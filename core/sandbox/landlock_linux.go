package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// landlockABI is the version of the kernel's Landlock, or less than 1.
func landlockABI() int {
	version, _, _ := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	return int(version)
}

// landlockWorks needs version 3 (Linux 6.2), before which any file could be truncated.
func landlockWorks() bool { return landlockABI() >= 3 && auditArch != 0 }

const (
	readRights  = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	allRights   = unix.LANDLOCK_ACCESS_FS_TRUNCATE<<1 - 1
	writeRights = allRights &^ (unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK)
	fileRights  = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	// scopes keep a program from other processes' signals and from sockets that have no file, such as X11's.
	scopes = unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | unix.LANDLOCK_SCOPE_SIGNAL
)

// ruleset is made with the system's own calls, since it is for one thread that then starts the program.
type ruleset uintptr

func newRuleset(files uint64) (ruleset, error) {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: files}
	if landlockABI() >= 6 {
		attr.Scoped = scopes
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	return ruleset(fd), failure(errno)
}

func failure(errno syscall.Errno) error {
	if errno != 0 {
		return errno
	}
	return nil
}

// allow adds rights below a path. What cannot be opened stays closed, and a link gives nothing.
func (r ruleset) allow(path string, rights uint64) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	if info := new(unix.Stat_t); unix.Fstat(fd, info) != nil || info.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	_, _, _ = unix.Syscall(unix.SYS_LANDLOCK_ADD_RULE, uintptr(r), unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)))
}

// grant gives rights wherever the rules' mode has them. Landlock knows no exceptions, so a folder
// that holds one is granted entry by entry.
func (r ruleset) grant(path string, rules []Rule, rights uint64, has func(Mode) bool) {
	mode := modeOf(rules, path)
	if !slices.ContainsFunc(rules, func(rule Rule) bool { return has(rule.Mode) != has(mode) && Inside(rule.Path, path) }) {
		if has(mode) {
			r.allow(path, rights)
		}
		return
	}
	var below []string
	if has(mode) {
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			below = append(below, filepath.Join(path, entry.Name()))
		}
	}
	for _, rule := range rules {
		if rule.Path != path && Inside(rule.Path, path) && !Inside(rule.Path, below...) {
			below = append(below, rule.Path)
		}
	}
	for _, path := range below {
		r.grant(path, rules, rights, has)
	}
}

func (r ruleset) enforce() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	_, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(r), 0, 0)
	return failure(errno)
}

// scope becomes the program, which shares the machine's network, without the sockets that come with that.
func scope(argv []string) error {
	runtime.LockOSThread()
	if landlockABI() >= 6 {
		if r, err := newRuleset(0); err != nil || r.enforce() != nil {
			return errors.New("the kernel refused Landlock")
		}
	}
	return become(argv, os.Environ())
}

// restrict becomes the program, confined by Landlock and by a filter whose questions go to the broker.
func restrict(policy string, argv []string) error {
	var p Policy
	if err := json.Unmarshal([]byte(policy), &p); err != nil {
		return err
	}
	runtime.LockOSThread()
	r, err := newRuleset(allRights)
	if err != nil {
		return err
	}
	p.Hidden = append(p.Hidden, "/dev") // root could read a whole disk there
	for name := range strings.FieldsSeq("null zero full random urandom tty ptmx shm") {
		p.Open = append(p.Open, "/dev/"+name)
	}
	rules := p.Rules()
	r.allow("/", unix.LANDLOCK_ACCESS_FS_READ_DIR)
	r.grant("/", rules, readRights, func(m Mode) bool { return m != Hide })
	r.grant("/", rules, writeRights, func(m Mode) bool { return m == Write })
	var noRights [2]unix.CapUserData
	if err := cmp.Or(r.enforce(), unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &noRights[0])); err != nil {
		return err
	}
	questions, err := installFilter(p.Network)
	if err == nil {
		err = cmp.Or(handOut(questions), unix.Close(questions))
	}
	if err != nil {
		return err
	}
	return become(argv, os.Environ())
}
