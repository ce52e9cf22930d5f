//go:build unix

package sandbox

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"errand/core/host"
	"errand/core/task"
)

// withProxy sends programs to the proxy that listens there.
func withProxy(env []string, listener net.Listener) []string {
	for _, name := range []string{"http_proxy", "https_proxy", "all_proxy"} {
		value := "=http://" + listener.Addr().String()
		env = host.Setenv(env, name+value, strings.ToUpper(name)+value)
	}
	return host.Setenv(env, "no_proxy=localhost,127.0.0.1,::1", "NO_PROXY=localhost,127.0.0.1,::1")
}

// serveProxy is a confined command's only way out. It names on standard error each host that it
// refuses, so that the refusal is seen even if the command keeps quiet.
func serveProxy(listener net.Listener, hosts []string) {
	var told sync.Map
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer client.Close()
			reader := bufio.NewReader(client)
			request, err := http.ReadRequest(reader)
			if err != nil {
				return
			}
			if name := request.URL.Hostname(); !hostAllowed(name, hosts) {
				if _, again := told.LoadOrStore(name, true); !again {
					fmt.Fprintf(os.Stderr, "\nerrand: Network access to %.253q was refused.\n", name)
				}
				_, _ = io.WriteString(client, "HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n")
			} else if pass(request, reader, client) != nil {
				_, _ = io.WriteString(client, "HTTP/1.1 502 Bad Gateway\r\nConnection: close\r\n\r\n")
			}
		}()
	}
}

func hostAllowed(name string, hosts []string) bool {
	name = strings.ToLower(name)
	return task.IsHost(name) && slices.ContainsFunc(hosts, func(allowed string) bool {
		domain, wide := strings.CutPrefix(strings.ToLower(allowed), "*")
		return name == domain || wide && strings.HasSuffix(name, domain)
	})
}

// pass serves one request, through the user's own proxy if there is one.
func pass(request *http.Request, rest io.Reader, client net.Conn) error {
	tunnel, target := request.Method == http.MethodConnect, *request.URL
	if tunnel {
		target.Scheme = "https"
	}
	upstream, err := http.ProxyFromEnvironment(&http.Request{URL: &target})
	if err != nil {
		return err
	}
	next := cmp.Or(upstream, &target)
	server, err := net.DialTimeout("tcp", net.JoinHostPort(next.Hostname(), cmp.Or(next.Port(), "80")), time.Minute)
	if err != nil {
		return err
	}
	defer server.Close()
	request.Close = !tunnel // the next request may be for another host
	switch {
	case upstream != nil:
		if password, set := upstream.User.Password(); set {
			request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(upstream.User.Username()+":"+password)))
		}
		err = request.WriteProxy(server)
	case tunnel:
		_, err = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	default:
		err = request.Write(server)
	}
	if err != nil {
		return err
	}
	answer := bufio.NewReader(server)
	if tunnel && upstream != nil { // only a tunnel may carry more, or the user's proxy would take it for requests
		if status, _ := answer.Peek(12); !bytes.HasSuffix(status, []byte(" 200")) {
			return errors.New("the proxy refused")
		}
	}
	if tunnel {
		go func() {
			_, _ = io.Copy(server, rest)
			_ = server.(*net.TCPConn).CloseWrite()
		}()
	}
	_, _ = io.Copy(client, answer)
	return nil
}
