//go:build linux

// Package channels tests channels through the real program, against servers on loopback.
package channels

import (
	"crypto/tls"
	"encoding/base64"
	"flag"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "4") // the command line still wins
	os.Exit(m.Run())
}

// secret is in every URL.
const secret = "s3cr3tKEY"

func serve(t *testing.T) *rig.App {
	t.Parallel()
	return rig.Serve(t)
}

// run runs a shell line as a task, to its end.
func run(a *rig.App, name, line string, more ...string) ops.RunDetail {
	a.T.Helper()
	fields := task.Patch{"name": name, "command": line, "shell": true}
	for pair := range slices.Chunk(more, 2) {
		fields[pair[0]] = pair[1]
	}
	a.Add(fields)
	return a.Wait(name)
}

func state(a *rig.App, name string) ops.ChannelState {
	a.T.Helper()
	all := rig.Do(a, ops.ChannelList, ops.None{}).Channels
	return all[slices.IndexFunc(all, func(c ops.ChannelState) bool { return c.Name == name })]
}

func drained(a *rig.App, name string) {
	a.T.Helper()
	rig.Until(a.T, "all to be sent to "+name, func() bool { return state(a, name).Waiting == 0 })
}

// mailbox is what a server has taken.
type mailbox struct {
	mu       sync.Mutex
	messages []string
}

func (m *mailbox) put(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.messages = append(m.messages, text)
}

func (m *mailbox) all() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.messages)
}

func (m *mailbox) await(t testing.TB, n int) []string {
	t.Helper()
	rig.Until(t, "messages to arrive", func() bool { return len(m.all()) >= n })
	return m.all()
}

// webServer keeps the address, title and body of each call, unless refuse has answered it.
func webServer(t testing.TB, refuse func(http.ResponseWriter, *http.Request) bool) (url string, got *mailbox) {
	got = &mailbox{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); refuse == nil || !refuse(w, r) {
			got.put(r.RequestURI + "\n" + r.Header.Get("Title") + "\n" + string(body))
		}
	}))
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	return server.URL, got
}

// mailServer takes mail from the user "me" with the secret, and keeps it with its recipients in front.
// With a config it speaks TLS, from the start or after STARTTLS, and then signs in only by LOGIN, as Exchange does.
func mailServer(t *testing.T, secure *tls.Config, fromStart bool) (address string, got *mailbox) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	got = &mailbox{}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			if fromStart {
				conn = tls.Server(conn, secure)
			}
			go speakSMTP(conn, secure, got)
		}
	}()
	return listener.Addr().String(), got
}

func speakSMTP(raw net.Conn, secure *tls.Config, got *mailbox) {
	defer raw.Close()
	conn := textproto.NewConn(raw)
	_, encrypted := raw.(*tls.Conn)
	ask := func(question string) string {
		_ = conn.PrintfLine("334 %s", base64.StdEncoding.EncodeToString([]byte(question)))
		line, _ := conn.ReadLine()
		answer, _ := base64.StdEncoding.DecodeString(line)
		return "\x00" + string(answer)
	}
	var recipients string
	for reply := "220 ready"; conn.PrintfLine("%s", reply) == nil; {
		line, err := conn.ReadLine()
		if err != nil {
			return
		}
		verb, rest, _ := strings.Cut(line, " ")
		switch reply = "250 ok"; verb {
		case "EHLO":
			if reply = "250-hello\r\n250 AUTH PLAIN"; encrypted {
				reply = "250-hello\r\n250 AUTH LOGIN"
			} else if secure != nil {
				reply = "250-hello\r\n250 STARTTLS"
			}
		case "STARTTLS":
			_ = conn.PrintfLine("220 go on")
			conn, encrypted = textproto.NewConn(tls.Server(raw, secure)), true
			_, _ = conn.ReadLine() // the second EHLO
			reply = "250-hello\r\n250 AUTH LOGIN"
		case "AUTH":
			given, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(rest, "PLAIN "))
			if encrypted && rest == "LOGIN" {
				given = []byte(ask("Username:") + ask("Password:"))
			} else if secure != nil {
				given = nil
			}
			if reply = "235 welcome"; string(given) != "\x00me\x00"+secret {
				reply = "535 not known: " + strings.ReplaceAll(string(given), "\x00", " ")
			}
		case "RCPT":
			recipients += "Envelope-" + rest + "\n"
		case "DATA":
			_ = conn.PrintfLine("354 go on")
			data, _ := conn.ReadDotBytes()
			got.put(recipients + string(data))
		case "QUIT":
			reply = "221 bye"
		}
	}
}
