package front

import (
	"errors"
	"io"
	"os"
)

// Stream names a part of a reply, which is a row of frames: the stream, a number in four bytes,
// and that many bytes of output. The number in the last frame is the exit status.
type Stream byte

// The streams.
const (
	exit Stream = iota
	Stdout
	Stderr
)

func (s Stream) frame(n int) []byte {
	return []byte{byte(s), byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)}
}

// In gives a writer of the stream's frames.
func (s Stream) In(reply io.Writer) io.Writer { return framer{s, reply} }

type framer struct {
	stream Stream
	reply  io.Writer
}

func (f framer) Write(data []byte) (int, error) {
	if _, err := f.reply.Write(f.stream.frame(len(data))); err != nil {
		return 0, err
	}
	return f.reply.Write(data)
}

// End closes a reply.
func End(reply io.Writer, status int) { _, _ = reply.Write(exit.frame(status)) } // a caller that has gone cannot be told

var (
	// ErrDeclined means that the app did nothing, so the command is this program's to run.
	ErrDeclined = errors.New("declined")
	// ErrSlow means that the app has been silent for a moment. Print can be called again.
	ErrSlow = errors.New("slow")
)

// Call is a command that the app has been sent.
type Call struct {
	from     io.ReadCloser
	buffer   []byte
	unread   []byte
	accepted bool
	failure  error
}

// Print passes the reply on as it comes, and gives its exit status. Trouble with the output is an *os.PathError.
func (c *Call) Print() (status int, err error) {
	for c.failure == nil {
		if !c.accepted {
			c.readHead()
		}
		for c.accepted && c.failure == nil && len(c.unread) >= 5 {
			u := c.unread
			stream, n := Stream(u[0]), int(u[1])<<24|int(u[2])<<16|int(u[3])<<8|int(u[4])
			if stream == exit {
				return n, nil
			}
			part := min(n, len(u)-5)
			if stream == Stdout && part > 0 {
				_, c.failure = os.Stdout.Write(u[5 : 5+part])
			} else if part > 0 {
				_, _ = os.Stderr.Write(u[5 : 5+part]) // there is nowhere to say so
			}
			if c.unread = u[5+part:]; part < n {
				c.unread = stream.frame(n - part)
				break
			}
		}
		if c.failure != nil {
			break
		}
		kept := copy(c.buffer, c.unread)
		n, err := c.from.Read(c.buffer[kept:])
		if c.unread = c.buffer[:kept+n]; errors.Is(err, ErrSlow) {
			return 0, err
		} else if n == 0 {
			c.failure = errors.Join(io.ErrUnexpectedEOF, err)
		}
	}
	return 0, c.failure
}

// readHead skips the reply's headers, once they are all there.
func (c *Call) readHead() {
	head, _, whole := cut(string(c.unread[:min(len(c.unread), 2048)]), "\r\n\r\n")
	if version, _, isOK := cut(head, " 200 "); whole && isOK && version == "HTTP/1.0" {
		c.accepted = true
		c.unread = c.unread[len(head)+4:]
	} else if whole {
		c.failure = ErrDeclined
		_ = c.from.Close() // after any other end, the program exits
	}
}
