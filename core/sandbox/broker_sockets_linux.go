package sandbox

import (
	"encoding/binary"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// socket listens or connects for the program. Neither is ever passed back, since another of its
// threads could change the address in between.
func (b *broker) socket(q *question) error {
	process, err := unix.PidfdOpen(q.status("Tgid", 10), 0)
	if err != nil {
		return err
	}
	defer unix.Close(process)
	fd, err := unix.PidfdGetfd(process, int(int32(q.args[0])), 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	if q.number == unix.SYS_LISTEN {
		return b.listen(fd, int(int32(q.args[1])))
	}
	address := q.read(1, int(min(uint32(q.args[2]), unix.SizeofSockaddrAny)))
	if len(address) < 3 {
		return unix.EINVAL
	}
	family := binary.NativeEndian.Uint16(address)
	if family == unix.AF_UNIX {
		return b.connectLocal(q, fd, address[2:])
	}
	if !b.Network && !b.ownListener(family, address) {
		return unix.ENETUNREACH
	}
	_, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(fd), uintptr(unsafe.Pointer(&address[0])), uintptr(len(address)))
	return failure(errno)
}

// listen keeps a listener to this machine, unless the program has the network, and notes its port.
func (b *broker) listen(fd, backlog int) error {
	if family, _ := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_DOMAIN); !b.Network && family != unix.AF_UNIX {
		if device, _ := unix.GetsockoptString(fd, unix.SOL_SOCKET, unix.SO_BINDTODEVICE); device != "lo" {
			if err := unix.BindToDevice(fd, "lo"); err != nil {
				return err
			}
		}
	}
	if err := unix.Listen(fd, backlog); err != nil {
		return err
	}
	switch address, _ := unix.Getsockname(fd); address := address.(type) {
	case *unix.SockaddrInet4:
		b.ports.Store(address.Port, true)
	case *unix.SockaddrInet6:
		b.ports.Store(address.Port, true)
	}
	return nil
}

func (b *broker) ownListener(family uint16, address []byte) bool {
	var ip net.IP
	switch {
	case family == unix.AF_INET && len(address) >= 8:
		ip = address[4:8]
	case family == unix.AF_INET6 && len(address) >= 24:
		ip = address[8:24]
	default:
		return false
	}
	_, own := b.ports.Load(int(binary.BigEndian.Uint16(address[2:])))
	return own && (ip.IsLoopback() || ip.IsUnspecified())
}

// connectLocal reaches only a socket that was granted or lies in a writable folder, and so neither D-Bus nor Docker.
func (b *broker) connectLocal(q *question, fd int, name []byte) error {
	path, _, _ := strings.Cut(string(name), "\x00")
	if path == "" {
		return unix.EPERM
	} else if !filepath.IsAbs(path) {
		path = q.proc("cwd/" + path)
	}
	file, actual, err := hold(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if modeOf(b.rules, actual) != Write && !slices.Contains(b.Readable, actual) {
		return unix.EPERM
	}
	return unix.Connect(fd, &unix.SockaddrUnix{Name: through(file)})
}
