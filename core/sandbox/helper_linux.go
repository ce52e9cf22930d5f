package sandbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

func help(job string, args []string) (int, error) {
	switch job {
	case "relay":
		return relay(args)
	case "proxy":
		return proxy(strings.Split(args[0], ","), args[1:])
	case "listen":
		return 0, listen(args)
	case "scope":
		return 0, scope(args)
	case "broker":
		return runBroker(args[0], args[1:])
	case "restrict":
		return 0, restrict(args[0], args[1:])
	default:
		return 0, fmt.Errorf("there is no helper named %q", job)
	}
}

// relay runs bwrap, which would die of a signal and pass on none, and sends signals to the program inside.
func relay(argv []string) (int, error) {
	signals := stopSignals()
	read, write, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	cmd := child(slices.Insert(argv, 1, "--info-fd", "3"), write)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	_ = write.Close()
	var info struct {
		PID int `json:"child-pid"`
	}
	if json.NewDecoder(read).Decode(&info) == nil { // else bwrap has failed, and says why
		inner, _ := os.FindProcess(info.PID)
		go forward(signals, inner)
	}
	return exitCode(cmd), nil
}

// proxy runs a sandbox that ends in listen, and serves that listener from out here.
func proxy(hosts, argv []string) (int, error) {
	cmd, files, err := startAndReceive(argv, os.Environ())
	if err != nil {
		return 0, err
	}
	for _, fd := range files {
		if listener, err := net.FileListener(os.NewFile(uintptr(fd), "proxy")); err == nil {
			go serveProxy(listener, hosts)
		}
	}
	return exitCode(cmd), nil
}

// listen opens the proxy's port on the sandbox's own localhost, hands it out, and becomes the program.
func listen(argv []string) error {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	file, err := listener.File()
	if err == nil {
		err = handOut(int(file.Fd()))
	}
	if err != nil {
		return err
	}
	defer file.Close()
	return become(argv, withProxy(os.Environ(), listener))
}

// startAndReceive starts a command that calls handOut. If that fails first, it says why, and no file comes.
func startAndReceive(argv, env []string) (cmd *exec.Cmd, files []int, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	theirs, signals := os.NewFile(uintptr(pair[1]), "pair"), stopSignals()
	cmd = child(argv, theirs)
	cmd.Env = env
	if err := cmd.Start(); err != nil {
		return nil, nil, err
	}
	_ = theirs.Close()
	go forward(signals, cmd.Process)
	control := make([]byte, unix.CmsgSpace(4))
	_, n, _, _, _ := unix.Recvmsg(pair[0], make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	if messages, _ := unix.ParseSocketControlMessage(control[:max(n, 0)]); len(messages) > 0 {
		files, _ = unix.ParseUnixRights(&messages[0])
	}
	return cmd, files, unix.Close(pair[0])
}

func handOut(fd int) error {
	return cmp.Or(unix.Sendmsg(3, []byte{0}, unix.UnixRights(fd), nil, 0), unix.Close(3))
}

// device tells file systems apart.
func device(path string) uint64 {
	var info unix.Stat_t
	_ = unix.Stat(path, &info)
	return info.Dev
}
