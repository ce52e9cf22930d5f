//go:build linux

package bench_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// stamps is a file to which each job adds the time at which it ran.
type stamps string

func newStamps(b *testing.B) stamps { return stamps(filepath.Join(b.TempDir(), "stamps")) }

func (s stamps) line() string { return "date +%s%N >>" + string(s) }

func (s stamps) await(n int) (times []time.Time) {
	for {
		data, _ := os.ReadFile(string(s))
		if lines := strings.Fields(string(data)); len(lines) >= n {
			for _, line := range lines {
				nanos, _ := strconv.ParseInt(line, 10, 64)
				times = append(times, time.Unix(0, nanos))
			}
			return times
		}
		time.Sleep(50 * time.Millisecond)
	}
}

const timedStarts = 21

// lateness is for jobs that are due on whole seconds.
func (s stamps) lateness() string {
	var late []time.Duration
	for _, at := range s.await(timedStarts) {
		late = append(late, time.Duration(at.Nanosecond()))
	}
	return ms(median(late))
}

const (
	rowLate     = "Timed start late by, median"
	rowMemory   = "Idle memory (RSS), empty"
	rowSwitches = "Idle context switches a minute"
)

// peer is a queue, and its column of the table.
type peer struct {
	*queue
	name string
}

// BenchmarkPeers gives each queue the same jobs. Only one has work at a time.
func BenchmarkPeers(b *testing.B) {
	t := newTable("Measure")
	peers := []peer{{errandQueue(b), "Errand"}, {pueueQueue(b), "pueue"}, {spoolerQueue(b), "task-spooler"}}
	time.Sleep(8 * time.Second)
	for _, p := range peers {
		t.set(rowMemory, p.name, mib(resident(p.pid)))
	}
	measureAdds(b, t, peers)
	idle := map[string]int{}
	for _, p := range peers {
		measureQueue(b, p.queue, func(row, value string) { t.set(row, p.name, value) })
		idle[p.name] = p.pid
	}
	idle["supercronic"] = measureSupercronic(b, t)

	time.Sleep(20 * time.Second)
	before := map[string]int{}
	for name, pid := range idle {
		before[name] = switches(pid)
	}
	time.Sleep(2 * time.Minute)
	for name, pid := range idle {
		t.set(rowSwitches, name, strconv.Itoa((switches(pid)-before[name])/2))
		if name != "supercronic" {
			t.set("Idle memory (RSS), 10,000 tasks", name, fmt.Sprintf("%s (%s private)", mib(resident(pid)), mib(memoryOf("Anonymous:", pid))))
		}
	}
	t.print()
}

// inTurns has the peers take turns at a measure, so that the machine's drift is the same for all.
func inTurns(t *table, row string, peers []peer, turns int, measure func(q *queue, turn int) time.Duration) {
	times := make([][]time.Duration, len(peers))
	for turn := range turns {
		for i, p := range peers {
			times[i] = append(times[i], measure(p.queue, turn))
		}
	}
	for i, p := range peers {
		t.set(row, p.name, ms(median(times[i])))
	}
}

// measureAdds leaves each queue empty.
func measureAdds(b *testing.B, t *table, peers []peer) {
	startAfter := func(q *queue, pause time.Duration) time.Duration {
		s := newStamps(b)
		time.Sleep(pause)
		start := time.Now()
		q.add("sh", "-c", s.line())
		time.Sleep(30 * time.Millisecond)
		return s.await(1)[0].Sub(start)
	}
	inTurns(t, "Add to process start, median", peers, 31, func(q *queue, turn int) time.Duration {
		return startAfter(q, time.Duration(turn%7)*43*time.Millisecond) // off the beat of a queue that polls
	})
	inTurns(t, "The same, after a pause", peers, 3, func(q *queue, _ int) time.Duration {
		return startAfter(q, 7*time.Second) // Errand has no supervisor ready by then, and has given back its memory
	})
	for _, p := range peers {
		p.drain()
		p.hold(true)
	}
	inTurns(t, "Add, with few tasks", peers, 41, func(q *queue, _ int) time.Duration { return once(func() { q.add("true") }) })
	for _, p := range peers {
		p.hold(false)
		p.drain()
	}
}

func measureQueue(b *testing.B, q *queue, set func(row, value string)) {
	if q.addAt != nil {
		s, first := newStamps(b), time.Now().Truncate(time.Second).Add(3*time.Second)
		for i := range timedStarts {
			q.addAt(first.Add(time.Duration(i)*time.Second), "sh", "-c", s.line())
		}
		set(rowLate, s.lateness())
		q.drain()
	}

	q.hold(true)
	for range 200 {
		q.add("true")
	}
	start := time.Now()
	q.hold(false)
	q.drain()
	set("200 waiting trivial jobs on 2 slots", ms(time.Since(start)))

	start = time.Now()
	for range 200 {
		q.add("true")
	}
	q.drain()
	set("The same, with the 200 adds", ms(time.Since(start)))

	q.fill(10_000)
	set("List 10,000 as a table", ms(timed(q.list)))
	q.hold(true)
	set("Add, with 10,000 tasks", ms(timed(func() { q.add("true") })))
	q.hold(false)
	q.drain()
}

func measureSupercronic(b *testing.B, t *table) (pid int) {
	start := func(line string) (*exec.Cmd, func()) {
		crontab := filepath.Join(b.TempDir(), "crontab")
		must(b, os.WriteFile(crontab, []byte(line+"\n"), 0o600))
		cmd := exec.Command(program(b, "SUPERCRONIC"), "-no-reap", crontab)
		return cmd, daemon(b, cmd)
	}
	s := newStamps(b)
	_, stop := start(fmt.Sprint("* * * * * * * ", s.line()))
	t.set(rowLate, "supercronic", s.lateness())
	stop()
	idle, _ := start("@yearly true")
	time.Sleep(3 * time.Second)
	t.set(rowMemory, "supercronic", mib(resident(idle.Process.Pid)))
	return idle.Process.Pid
}
