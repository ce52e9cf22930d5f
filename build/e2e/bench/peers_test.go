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

// BenchmarkPeers gives each queue the same jobs, one queue at a time.
func BenchmarkPeers(b *testing.B) {
	t := newTable("Measure")
	idle := map[string]int{}
	for _, peer := range []struct {
		name  string
		start func(*testing.B) *queue
	}{{"Errand", errandQueue}, {"pueue", pueueQueue}, {"task-spooler", spoolerQueue}} {
		q := peer.start(b)
		measureQueue(b, q, func(row, value string) { t.set(row, peer.name, value) })
		idle[peer.name] = q.pid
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

func measureQueue(b *testing.B, q *queue, set func(row, value string)) {
	time.Sleep(8 * time.Second)
	set(rowMemory, mib(resident(q.pid)))
	if q.addAt != nil {
		s, first := newStamps(b), time.Now().Truncate(time.Second).Add(3*time.Second)
		for i := range timedStarts {
			q.addAt(first.Add(time.Duration(i)*time.Second), "sh", "-c", s.line())
		}
		set(rowLate, s.lateness())
	}

	s := newStamps(b)
	var waits []time.Duration
	for i := range 31 {
		time.Sleep(time.Duration(i%7) * 13 * time.Millisecond) // off the beat of a queue that polls
		start := time.Now()
		q.add("sh", "-c", s.line())
		time.Sleep(30 * time.Millisecond)
		waits = append(waits, s.await(i + 1)[i].Sub(start))
	}
	set("Add to process start, median", ms(median(waits)))
	waits = nil
	for i := range 3 {
		time.Sleep(7 * time.Second) // Errand has no supervisor ready by then, and has given back its memory
		start := time.Now()
		q.add("sh", "-c", s.line())
		time.Sleep(30 * time.Millisecond)
		waits = append(waits, s.await(32 + i)[31+i].Sub(start))
	}
	set("The same, after a pause", ms(median(waits)))
	q.drain()

	q.hold(true)
	added := 0
	set("Add, with few tasks", ms(timed(func() { q.add("true"); added++ })))
	for range 200 - added {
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
