// Package api is Errand's HTTP door, on loopback and behind a token, and the client for it.
package api

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync"
	"time"

	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
)

const (
	loopback = "127.0.0.1"
	// The client gives up an idle connection first, so that it never writes to one that is closing.
	serverIdle, clientIdle = 2 * time.Minute, 30 * time.Second
	// At Close, calls that still wait after finishGrace are told that Errand is quitting,
	// and callers that do not read their reply within closeLimit are cut off.
	finishGrace, closeLimit = 200 * time.Millisecond, 3 * time.Second
)

// Server listens on loopback.
type Server struct {
	home     host.Home
	listener net.Listener
	http     *http.Server
	endCalls context.CancelFunc

	mu    sync.RWMutex
	token string
}

// Listen binds the port, or a free one if that is taken, and makes the token if there is
// none. The caller holds the home's lock.
func Listen(home host.Home, port int) (*Server, error) {
	if port < 0 || port > 65535 {
		return nil, message.Error("api.bad-port", port)
	}
	s := &Server{home: home}
	if err := errors.Join(s.removeAddress(), s.loadToken()); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp4", net.JoinHostPort(loopback, strconv.Itoa(port)))
	if err != nil && port != 0 {
		listener, err = net.Listen("tcp4", net.JoinHostPort(loopback, "0"))
	}
	if err != nil {
		return nil, message.Error("api.cannot-listen", loopback, err)
	}
	calls, endCalls := context.WithCancel(context.Background())
	s.listener, s.endCalls = listener, endCalls
	s.http = &http.Server{
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       serverIdle,
		MaxHeaderBytes:    64 << 10,
		BaseContext:       func(net.Listener) context.Context { return calls },
	}
	return s, nil
}

// Port is the port that was bound.
func (s *Server) Port() int { return s.listener.Addr().(*net.TCPAddr).Port }

// Served is what a server gives access to.
type Served struct {
	Backend  ops.Backend
	Language func() string // the setting
	// Commands runs those that Program, as front.Identify names it, passes on.
	Commands Commands
	Program  string
}

// Serve starts answering and tells clients where. It returns at once.
func (s *Server) Serve(served Served) error {
	s.http.Handler = s.guard(withLanguage(routes(served), served.Language))
	s.http.ErrorLog = slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn)
	go func() {
		if err := s.http.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
			slog.Error("the HTTP server stopped", "error", err)
		}
	}()
	return writePrivate(s.home.AddressFile(), s.listener.Addr().String())
}

// Close lets the replies in flight go out, and frees the port.
func (s *Server) Close() error {
	err := s.removeAddress()
	defer s.endCalls()
	defer time.AfterFunc(finishGrace, s.endCalls).Stop()
	ctx, cancel := context.WithTimeout(context.Background(), closeLimit)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		err = errors.Join(err, s.http.Close())
	}
	_ = s.listener.Close() // still open only if Serve was never called
	return err
}

func (s *Server) removeAddress() error {
	if err := os.Remove(s.home.AddressFile()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
