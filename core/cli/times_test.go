package cli

import (
	"testing"
	"time"

	"errand/core/message"
	"errand/core/task"
)

func TestRelativeTimes(t *testing.T) {
	c := &cli{now: time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC), voice: voice{spoken: message.English}}
	for d, want := range map[time.Duration]string{
		0: "just now", -45 * time.Second: "45s ago", time.Minute - time.Millisecond: "in 1m", time.Hour - time.Second: "in 1h",
		-100 * time.Minute: "2h ago", 24*time.Hour - time.Second: "in 1d", 400 * 24 * time.Hour: "in 400d",
	} {
		if got := c.relative(task.At(c.now.Add(d))); got != want {
			t.Errorf("%v: got %q, want %q", d, got, want)
		}
	}
}
