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
	accepted bool   // the reply's headers are behind
	stream   Stream // of the frame that is being printed
	left     int    // of that frame's bytes
	failure  error
}

// Print passes the reply on as it comes, and gives its exit status. Trouble with the output is an *os.PathError.
func (c *Call) Print() (status int, err error) {
	for c.failure == nil {
		switch u := c.unread; {
		case !c.accepted && c.readHead():
		case c.accepted && c.left > 0 && len(u) > 0:
			c.printPart(u[:min(c.left, len(u))])
		case c.accepted && len(u) >= 5:
			c.stream, c.left, c.unread = Stream(u[0]), int(u[1])<<24|int(u[2])<<16|int(u[3])<<8|int(u[4]), u[5:]
			if c.stream == exit {
				return c.left, nil
			}
		case c.readMore():
			return 0, ErrSlow
		}
	}
	return 0, c.failure
}

// readHead skips the reply's headers, if they are all there.
func (c *Call) readHead() (whole bool) {
	head, _, whole := cut(string(c.unread[:min(len(c.unread), 2048)]), "\r\n\r\n")
	if version, _, isOK := cut(head, " 200 "); whole && isOK && version == "HTTP/1.0" {
		c.accepted = true
		c.unread = c.unread[len(head)+4:]
	} else if whole {
		c.failure = ErrDeclined
		_ = c.from.Close() // after any other end, the program exits
	}
	return whole
}

func (c *Call) printPart(part []byte) {
	if c.stream == Stdout {
		_, c.failure = os.Stdout.Write(part)
	} else {
		_, _ = os.Stderr.Write(part) // there is nowhere to say so
	}
	c.left, c.unread = c.left-len(part), c.unread[len(part):]
}

func (c *Call) readMore() (slow bool) {
	kept := copy(c.buffer, c.unread)
	n, err := c.from.Read(c.buffer[kept:])
	c.unread, slow = c.buffer[:kept+n], errors.Is(err, ErrSlow)
	if n == 0 && !slow {
		c.failure = errors.Join(io.ErrUnexpectedEOF, err)
	}
	return slow
}
