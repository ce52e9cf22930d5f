// Package mockmodel is a scripted model server on loopback. It speaks the protocols of
// Claude Code, Codex, Gemini CLI and OpenCode, so that tests can run the real programs
// without an account.
//
//	model := mockmodel.Start(t, mockmodel.Write(path, "hi"), mockmodel.Done("Wrote it."))
//	cli := model.CLI(t, "claude") // run cli.Path with cli.Env and nothing else
package mockmodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// What each answer claims to have used.
const (
	InputTokens  = 1000
	OutputTokens = 50
)

type object = map[string]any

// Turn is the model's answer to one request.
type Turn struct {
	text      string
	path      string // write text here
	command   string
	tool      string
	input     object
	status    int
	reset     time.Time
	hang      bool
	used      float64
	stop      stop
	namespace string
	code      string // the API's name for an error
}

// stop is why an answer ends, if not because the model has finished.
type stop int

const (
	refused stop = iota + 1
	capped
)

// Refuse is an answer that the service's safety filter has stopped.
func Refuse() Turn { return Turn{stop: refused} }

// Capped is an answer that runs into the cap on its length.
func Capped(text string) Turn { return Turn{text: text, stop: capped} }

// Coded also gives an error the API's name for it.
func (t Turn) Coded(code string) Turn {
	t.code = code
	return t
}

// Say ends the model's turn with text.
func Say(text string) Turn { return Turn{text: text} }

// Done is a report with the status line that ends a run.
func Done(report string) Turn { return Say(report + "\n\nSTATUS: done") }

// Write calls the CLI's own tool for writing a file. The path is absolute.
func Write(path, content string) Turn { return Turn{path: path, text: content} }

// Shell calls the CLI's own tool for running a command, and waits for it.
func Shell(command string) Turn { return Turn{command: command} }

// Call calls any tool, by the name that the CLI offers it under.
func Call(tool string, input map[string]any) Turn { return Turn{tool: tool, input: input} }

// Collaborate calls one of Codex's tools for sub-agents, which no script can reach.
func Collaborate(tool string, input map[string]any) Turn {
	return Turn{tool: tool, input: input, namespace: "collaboration"}
}

// Fail answers with an HTTP error.
func Fail(status int, message string) Turn { return Turn{status: status, text: message} }

// BadKey refuses the key.
func BadKey() Turn { return Fail(http.StatusUnauthorized, "invalid x-api-key") }

// Limit reports a usage limit that lasts until reset.
func Limit(reset time.Time) Turn { return Turn{status: http.StatusTooManyRequests, reset: reset} }

// Hang never answers.
func Hang() Turn { return Turn{hang: true} }

// Using also reports the share of the usage window that is spent, which Claude Code
// passes on under a subscription.
func (t Turn) Using(share float64) Turn {
	t.used = share
	return t
}

// Server answers each request with the next turn of its script. The last turn repeats.
type Server struct {
	URL string

	mu        sync.Mutex
	script    []Turn
	subAgents []Turn
	requests  []string
	key       string
}

// Start serves script until the test ends. An empty script says done.
func Start(t testing.TB, script ...Turn) *Server {
	s := &Server{}
	s.Script(script...)
	server := httptest.NewServer(s)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Script replaces what is left of the script.
func (s *Server) Script(script ...Turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.script = script; len(script) == 0 {
		s.script = []Turn{Done("All done.")}
	}
}

// ScriptSubAgents gives Codex's sub-agents a script of their own.
func (s *Server) ScriptSubAgents(script ...Turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.subAgents = script
}

// Requests gives the JSON bodies that the script has answered, oldest first.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Key is the API key or the token that came with the last request.
func (s *Server) Key() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.key
}

// take gives the answer to a request and a number for its ids. A request without tools is
// the CLI's own housekeeping, such as a title, and uses up no turn.
func (s *Server) take(body string, subAgent bool) (Turn, int) {
	if !strings.Contains(body, `"tools":[{`) {
		return Say("Untitled"), 0
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, body)
	script := &s.script
	if subAgent && len(s.subAgents) > 0 {
		script = &s.subAgents
	}
	turn := (*script)[0]
	if len(*script) > 1 {
		*script = (*script)[1:]
	}
	return turn, len(s.requests)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var speak func(answer)
	switch path := r.URL.Path; {
	case path == "/v1/messages":
		speak = anthropic
	case path == "/v1/responses" && r.Method == http.MethodPost:
		speak = responses
	case strings.HasSuffix(path, ":streamGenerateContent"):
		speak = gemini
	default:
		http.NotFound(w, r)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the CLI went away
	}
	s.mu.Lock()
	s.key = cmp.Or(r.Header.Get("X-Api-Key"), r.Header.Get("X-Goog-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	s.mu.Unlock()
	turn, number := s.take(string(body), r.Header.Get("X-Openai-Subagent") != "")
	if turn.hang {
		<-r.Context().Done()
		return
	}
	speak(answer{turn, w, string(body), fmt.Sprintf("%d_%d", time.Now().UnixNano(), number)})
}

// answer is a turn on its way to one request.
type answer struct {
	Turn
	w       http.ResponseWriter
	request string
	id      string
}

func (a answer) refuse(body object) {
	a.w.Header().Set("Content-Type", "application/json")
	a.w.WriteHeader(a.status)
	_, _ = io.WriteString(a.w, encode(body)) // a CLI that has gone away is the test's business
}

// send writes one server-sent event, named after its type if it has one.
func (a answer) send(event object) {
	a.w.Header().Set("Content-Type", "text/event-stream")
	frame := "data: " + encode(event) + "\n\n"
	if name, named := event["type"].(string); named {
		frame = "event: " + name + "\n" + frame
	}
	_, _ = io.WriteString(a.w, frame)
}

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}
