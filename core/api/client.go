package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"

	fastjson "github.com/segmentio/encoding/json"

	"errand/core/api/wire"
	"errand/core/host"
	"errand/core/message"
	"errand/core/task"
)

// Client calls the scheduler of one home. It is safe for concurrent use, and follows the
// scheduler through restarts and changes of port or token.
type Client struct {
	home host.Home
	// transport is used directly: it has no proxy and follows no redirect.
	transport *http.Transport
	version   atomic.Value
	language  atomic.Value
}

// NewClient does no I/O.
func NewClient(home host.Home) *Client {
	c := &Client{home: home}
	c.transport = &http.Transport{
		DialContext: c.dial, DisableCompression: true, MaxIdleConnsPerHost: 16, IdleConnTimeout: clientIdle,
	}
	return c
}

// Version is the version of the app that last answered, or "" if none has.
func (c *Client) Version() string {
	version, _ := c.version.Load().(string)
	return version
}

// Language is the language setting of the app that last answered, which may be "system", or "" if none has.
func (c *Client) Language() string {
	language, _ := c.language.Load().(string)
	return language
}

// Close drops the connections that are kept for reuse.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

var errNotRunning = errors.New("not running")

// dial connects only while the home's lock is held. A crash leaves the address file
// behind, and by then another user's program may have that port.
func (c *Client) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	if !c.home.Locked() {
		return nil, errNotRunning
	}
	address, err := readLine(c.home.AddressFile())
	if err != nil || !isLocal(address) {
		return nil, errNotRunning
	}
	conn, err := (&net.Dialer{KeepAlive: -1}).DialContext(ctx, "tcp4", address)
	if err != nil {
		return nil, task.Refuse(task.Unavailable, "api.unreachable", err)
	}
	return conn, nil
}

// Call implements ops.Caller. A nil reply is thrown away.
func (c *Client) Call(ctx context.Context, name string, request, reply any) error {
	body, err := encodeRequest(name, request)
	if err != nil {
		return err
	}
	ctx, done := c.whileAlive(ctx)
	defer done()
	status, data, err := c.post(ctx, name, body)
	if err != nil {
		return explain(ctx, err)
	}
	if status != http.StatusOK {
		refusal := new(task.Error)
		if json.Unmarshal(data, refusal) != nil || refusal.Code == "" {
			return task.Refuse(task.Internal, "api.odd-status", name, status, fmt.Sprintf("%.200q", data))
		}
		return refusal
	}
	if reply == nil {
		return nil
	}
	// Four times as fast as encoding/json, which is most of the time that a long list takes.
	if err := fastjson.Unmarshal(data, reply); err != nil {
		return task.Refuse(task.Internal, "api.unreadable-reply", name, c.Version(), err)
	}
	return nil
}

func encodeRequest(name string, request any) ([]byte, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return nil, message.Error("api.cannot-encode", name, err)
	} else if len(body) > wire.MaxBody {
		return nil, wire.TooLarge()
	}
	return body, nil
}

func (c *Client) post(ctx context.Context, name string, body []byte) (status int, data []byte, err error) {
	token, err := readLine(c.home.TokenFile())
	if err != nil {
		if !c.home.Locked() {
			return 0, nil, errNotRunning
		}
		return 0, nil, task.Refuse(task.Unavailable, "api.no-token", err)
	}
	// The port is left to dial.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost,
		"http://"+loopback+"/ops/"+url.PathEscape(name), bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	c.version.Store(response.Header.Get(VersionHeader))
	c.language.Store(response.Header.Get(languageHeader))
	data, err = io.ReadAll(response.Body)
	return response.StatusCode, data, err
}

// explain words a call that got no answer.
func explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if errors.Is(err, errNotRunning) {
		return task.Refuse(task.Unavailable, "api.not-running")
	}
	if refusal, ok := errors.AsType[*task.Error](err); ok {
		return refusal
	}
	return task.Refuse(task.Unavailable, "api.stopped", err)
}
