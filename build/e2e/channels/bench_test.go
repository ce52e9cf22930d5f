//go:build linux

package channels

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"errand/build/e2e/rig"
	"errand/core/task"
)

// BenchmarkChannels times a trivial job from its request to its message, beside a channel that hangs.
func BenchmarkChannels(b *testing.B) {
	a := rig.Serve(b)
	arrived := make(chan bool)
	hung, _ := webServer(b, func(_ http.ResponseWriter, r *http.Request) bool { <-r.Context().Done(); return true })
	sound, _ := webServer(b, func(http.ResponseWriter, *http.Request) bool { arrived <- true; return true })
	a.Set("channels.hung", hung+"/a", "channels.sound", sound+"/b")
	var times []time.Duration
	for i := range 200 {
		start := time.Now()
		a.Add(task.Patch{"name": fmt.Sprint("job", i), "command": "true"})
		<-arrived
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "ms/message")
	a.Quit()
}
