package front

import (
	"errors"
	"io"
	"os"
	"strconv"
	"syscall"
	"unsafe"

	"errand/core/host/layout"
)

// This file makes system calls itself, because setting up packages net and os/signal, or the
// poller behind an os.File, is the very time that front is there to save.

// Identify names a program's file and the port that it calls, so that an app answers only for the
// build that it came with, and never through a forwarded port.
func Identify(program string, port int) string {
	var file syscall.Stat_t
	if syscall.Stat(program, &file) != nil {
		return ""
	}
	return strconv.FormatUint(file.Ino, 36) + "-" + strconv.FormatInt(file.Mtim.Nano(), 36) + ":" + strconv.Itoa(port)
}

// send gives the reply to read, or nil if the app cannot have got the command.
func send(args []string) io.ReadCloser {
	home, err := layout.Home()
	// Without a scheduler, the address is a crash's, and another user's program may have that port.
	if err != nil || !isLocked(home+"/"+layout.Lock) {
		return nil
	}
	address, digits, _ := cut(readLine(home+"/"+layout.Address), ":")
	port, badPort := strconv.Atoi(digits)
	dir, noDir := os.Getwd()
	body := Request{Program: Identify("/proc/self/exe", port), Dir: dir, Columns: columns(), Args: args}.encode()
	if address != "127.0.0.1" || badPort != nil || noDir != nil || len(body) > MaxRequest {
		return nil
	}
	request := "POST " + Path + " HTTP/1.0\r\nHost: 127.0.0.1\r\nAuthorization: Bearer " + readLine(home+"/"+layout.Token) +
		"\r\nContent-Length: " + strconv.Itoa(len(body)) + "\r\n\r\n" + body
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	patience := syscall.Timeval{Usec: 200_000}
	err = errors.Join(syscall.SetsockoptTimeval(fd, syscall.SOL_SOCKET, syscall.SO_SNDTIMEO, &patience),
		syscall.SetsockoptTimeval(fd, syscall.SOL_SOCKET, syscall.SO_RCVTIMEO, &patience),
		syscall.Connect(fd, &syscall.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}))
	if err == nil {
		if n, _ := syscall.SendmsgN(fd, []byte(request), nil, nil, syscall.MSG_NOSIGNAL); n == len(request) {
			return socket(fd)
		}
	}
	_ = syscall.Close(fd) // the app does nothing for part of a request
	return nil
}

type socket int

func (s socket) Close() error { return syscall.Close(int(s)) }

func (s socket) Read(into []byte) (int, error) {
	n, err := syscall.Read(int(s), into)
	if errors.Is(err, syscall.EAGAIN) || errors.Is(err, syscall.EINTR) {
		err = ErrSlow
	}
	return max(n, 0), err
}

func isLocked(path string) bool {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer socket(fd).Close()
	return errors.Is(syscall.Flock(fd, syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

func readLine(path string) string {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer socket(fd).Close()
	var data [512]byte
	n, _ := socket(fd).Read(data[:])
	line, _, _ := cut(string(data[:n]), "\n")
	return line
}

func columns() int {
	var size struct{ rows, columns, _, _ uint16 }
	if _, _, errno := syscall.Syscall(syscall.SYS_IOCTL, 1, syscall.TIOCGWINSZ, uintptr(unsafe.Pointer(&size))); errno != 0 {
		return -1
	}
	return int(size.columns)
}
