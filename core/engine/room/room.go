// Package room tells whether the home can take a round's files. A commit proves nothing:
// the database reuses its own space.
package room

import (
	"time"

	"errand/core/host"
	"errand/core/task"
)

const (
	// With this much free, the system's word is taken for a while. Only a quota can then be in
	// the way, and a round that meets one waits for room by itself.
	amplyFree = 256 << 20
	trusted   = time.Minute
)

// Gauge asks the system each time, which is cheap, and proves it by writing a file only now
// and then, or when room is short.
type Gauge struct {
	Home   host.Home
	proved task.Time
}

// Check fails if there is no room.
func (g *Gauge) Check(now task.Time) error {
	if g.proved != 0 && now.Sub(g.proved).Abs() < trusted && hasFree(string(g.Home), amplyFree) {
		return nil
	}
	return g.Prove(now)
}

// Prove is Check without trust, for when something is wrong already.
func (g *Gauge) Prove(now task.Time) error {
	err := g.Home.Room()
	if g.proved = 0; err == nil {
		g.proved = now
	}
	return err
}
