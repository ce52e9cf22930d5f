package round

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"errand/core/agent"
	"errand/core/agent/builtin"
	"errand/core/message"
	"errand/core/outcome"
	"errand/core/sandbox"
	"errand/core/supervisor"
	"errand/core/task"
)

const (
	exitGrace = 5 * time.Second
	// limitGrace is how long a CLI may wait out a rate limit by itself. Some would wait for
	// hours without another word.
	limitGrace = 15 * time.Second
	// maxRetries lets a blip, or the renewal of a token, pass.
	maxRetries = 3
	// fileClockLag is how far the times of files may be behind the clock.
	fileClockLag = 4 * time.Millisecond
)

// watchConfig tells the supervisor's watcher what it reads and when to end the round.
type watchConfig struct {
	Gate  bool           `json:"gate,omitempty"`
	Poll  bool           `json:"poll,omitempty"`
	Agent bool           `json:"agent,omitempty"`
	Notes task.Notes     `json:"notes,omitempty"`     // from Prepare, which cannot reach the transcript itself
	Lack  message.Phrase `json:"lackPhrase,omitzero"` // what would give the agent a sandbox

	Traces sandbox.Traces `json:"traces,omitzero"`
	// Confined names a shell line that runs in Errand's own sandbox, and Lacked is what its text asks for in vain.
	Confined string            `json:"confined,omitempty"`
	Lacked   []sandbox.Refusal `json:"lacked,omitempty"`

	Adapter     string         `json:"adapter,omitempty"`
	Access      sandbox.Policy `json:"access,omitzero"`
	Session     string         `json:"session,omitempty"`
	SessionFile string         `json:"sessionFile,omitempty"`
	Journal     *journal       `json:"journal,omitempty"`
	Record      *journal       `json:"record,omitempty"` // of a session in the user's terminal
	Folder      string         `json:"folder,omitempty"` // where the run's files really lie
	Mailbox     *mailbox       `json:"mailbox,omitempty"`
	Zone        string         `json:"zone,omitempty"`
	Repeats     int            `json:"repeats,omitempty"`
	Left        agent.Usage    `json:"left,omitzero"` // of the budgets; zero is no cap
}

// Watch makes the watcher that reads a round's output inside its supervisor, so that
// live decisions are taken even while the app is down.
func Watch(config json.RawMessage) (supervisor.Watcher, error) {
	w := &watcher{zone: time.Local}
	if err := json.Unmarshal(config, &w.watchConfig); err != nil {
		return nil, fmt.Errorf("reading the round's watch settings: %w", err)
	}
	w.removeTraces = w.Traces.Leave()
	if lines := (lineWatcher{watchConfig: w.watchConfig, removeTraces: w.removeTraces}); w.Record != nil {
		reader := agent.NewReader(builtin.Named(w.Adapter), w.Access)
		reader.Began = time.Now()
		return &attendedWatcher{lines, reader}, nil
	} else if !w.Agent {
		return &lines, nil
	}
	if zone, err := time.LoadLocation(w.Zone); err == nil {
		w.zone = zone
	}
	w.adapter = builtin.Named(w.Adapter)
	w.showsRetries = w.adapter.Traits().ShowsRetries
	w.Mailbox.open()
	w.reader = agent.NewReader(w.adapter, w.Access)
	w.reader.Session, w.reader.Began = w.Session, time.Now()
	return w, nil
}

type watcher struct {
	watchConfig
	removeTraces func()
	adapter      agent.Adapter
	reader       *agent.Reader
	showsRetries bool
	zone         *time.Location
	cause        string        // of the end that has been asked for
	grace        time.Duration // and its grace
}

func (w *watcher) Line(stderr bool, line []byte) (v supervisor.Verdict) {
	now := time.Now().In(w.zone)
	v.Events = w.readJournal(now)
	said := w.reader.Line(stderr, line, now)
	v.Events = slices.Concat(v.Events, w.Mailbox.note(w.reader), said)
	w.noteSession()
	return w.judge(v)
}

// Relays implements supervisor.Follower.
func (w *watcher) Relays() bool { return w.Adapter != "" }

// Tick implements supervisor.Follower: the CLI is silent while it waits for its sub-agents.
func (w *watcher) Tick() supervisor.Verdict {
	if len(w.reader.SubAgents) == 0 {
		return supervisor.Verdict{}
	}
	return w.judge(supervisor.Verdict{Events: w.readJournal(time.Now().In(w.zone))})
}

// judge adds to a verdict any change in how the round is to end.
func (w *watcher) judge(v supervisor.Verdict) supervisor.Verdict {
	if cause, grace := w.ending(); (cause != w.cause || grace != w.grace) && (w.cause == "" || w.grace > 0) {
		v.Resume, v.End, v.Grace = w.cause != "", cause, grace
		w.cause, w.grace = cause, grace
	}
	if w.cause != "" { // a CLI that listens exits only at the end of its input
		w.Mailbox.close()
	}
	return v
}

// ending says why and how soon the round should end, as things stand.
func (w *watcher) ending() (cause string, grace time.Duration) {
	switch r := w.reader; {
	case r.Finished && r.Background && agent.ReadStatus(r.Final).Word == "":
		return "", 0 // it waits for a command of its own, and will go on
	case r.Finished:
		return outcome.CauseFinished, exitGrace
	case r.Fault != nil && r.Retries == 0:
		return outcome.CauseFault, exitGrace
	case r.Fault != nil && r.Retries >= maxRetries && r.Fault.Kind != agent.Other:
		return outcome.CauseFault, 0
	case r.Fault != nil && r.Fault.Kind == agent.Limit && (!w.showsRetries || r.Fault.Until != 0):
		return outcome.CauseFault, limitGrace
	case r.Repeats >= max(w.Repeats, 2):
		return outcome.CauseLoop, 0
	case outcome.Reached(r.Round, w.Left) && agent.ReadStatus(r.Final).Word == "": // a final report is paid for already
		return outcome.CauseBudget, 0
	default:
		return "", 0
	}
}

func (w *watcher) readJournal(now time.Time) (events []task.Event) {
	if w.Journal == nil {
		return nil
	}
	w.Journal.read(w.reader.Session, func(line []byte) { events = append(events, w.reader.Journal("", line, now)...) })
	for i := 0; i < len(w.reader.SubAgents); i++ { //nolint:intrange // Each may name more.
		session := w.reader.SubAgents[i]
		w.Journal.ofSubAgent(session).read(session, func(line []byte) { events = append(events, w.reader.Journal(session, line, now)...) })
	}
	return events
}

// noteSession is best effort: without the note, a reboot costs the session but not the run.
func (w *watcher) noteSession() {
	if w.reader.Session == w.Session {
		return
	}
	w.Session = w.reader.Session
	if file, err := os.OpenFile(w.SessionFile, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err == nil {
		_, _ = file.WriteString(w.Session)
		_ = file.Sync()
		_ = file.Close()
	}
}

func (w *watcher) Finish() json.RawMessage {
	w.readJournal(time.Now())
	w.removeTraces()
	if w.adapter == agent.Plain { // it may have worked without a word
		w.Mailbox.takePrompted()
	}
	watched := outcome.Watched{Outcome: w.reader.End(), Notes: slices.Concat(w.Notes, w.reader.Notes), Lack: w.Lack.String(), LackPhrase: w.Lack}
	if agent.ReadStatus(watched.Final).Word == agent.StatusBlocked {
		watched.Changes = changesSince(w.Folder, w.reader.Began.Add(-fileClockLag))
	}
	return encode(watched)
}
