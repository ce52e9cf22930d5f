//go:build linux

// Package bench_test measures Errand, beside its peers. build/bench runs it, and each
// benchmark prints a Markdown table.
package bench_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func median[T cmp.Ordered](values []T) T {
	slices.Sort(values)
	return values[len(values)/2]
}

// timed gives the median of up to 41 calls, and of as few as 3 if they are slow.
func timed(call func()) time.Duration {
	var times []time.Duration
	for began := time.Now(); len(times) < 3 || len(times) < 41 && time.Since(began) < time.Second; {
		start := time.Now()
		call()
		times = append(times, time.Since(start))
	}
	return median(times)
}

func ms(d time.Duration) string {
	switch {
	case d >= time.Second:
		return fmt.Sprintf("%.2f s", d.Seconds())
	case d >= 20*time.Millisecond:
		return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
}

func mib(kib int) string { return fmt.Sprintf("%.1f MiB", float64(kib)/1024) }

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// run runs a command to its end, with its output thrown away.
func run(b *testing.B, cmd *exec.Cmd) {
	b.Helper()
	if err := cmd.Run(); err != nil {
		b.Fatalf("%q: %v", cmd.Args, err)
	}
}

// procSum adds up the numbers behind a label in the files of /proc that match.
func procSum(pattern, label string) (sum int) {
	files, _ := filepath.Glob(pattern)
	for _, file := range files {
		data, _ := os.ReadFile(file)
		for line := range strings.Lines(string(data)) {
			if fields := strings.Fields(line); len(fields) > 1 && fields[0] == label {
				n, _ := strconv.Atoi(fields[1])
				sum += n
			}
		}
	}
	return sum
}

func resident(pid int) int { return procSum(fmt.Sprintf("/proc/%d/status", pid), "VmRSS:") }

func switches(pid int) int {
	threads := fmt.Sprintf("/proc/%d/task/*/status", pid)
	return procSum(threads, "voluntary_ctxt_switches:") + procSum(threads, "nonvoluntary_ctxt_switches:")
}

func memoryOf(label string, pids ...int) (kib int) {
	for _, pid := range pids {
		kib += procSum(fmt.Sprintf("/proc/%d/smaps_rollup", pid), label)
	}
	return kib
}

// table keeps rows and columns in the order that they were first filled.
type table struct {
	corner        string
	rows, columns []string
	cells         map[[2]string]string
}

func newTable(corner string) *table { return &table{corner: corner, cells: map[[2]string]string{}} }

func (t *table) set(row, column, value string) {
	if !slices.Contains(t.rows, row) {
		t.rows = append(t.rows, row)
	}
	if !slices.Contains(t.columns, column) {
		t.columns = append(t.columns, column)
	}
	t.cells[[2]string{row, column}] = value
}

func (t *table) print() {
	fmt.Printf("\n\n| %s | %s |\n|%s\n", t.corner, strings.Join(t.columns, " | "), strings.Repeat("---|", len(t.columns)+1))
	for _, row := range t.rows {
		fmt.Print("| ", row, " |")
		for _, column := range t.columns {
			fmt.Print(" ", t.cells[[2]string{row, column}], " |")
		}
		fmt.Println()
	}
	fmt.Println()
}
