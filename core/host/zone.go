package host

import (
	"sync"
	"time"
)

// zoneCache keeps the zone for as long as the system's setting looks the same, so that
// callers get the same pointer until it changes.
type zoneCache struct {
	mu      sync.Mutex
	setting string
	zone    *time.Location
}

var systemZone zoneCache

func (c *zoneCache) get(setting string, load func() *time.Location) *time.Location {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.zone == nil || c.setting != setting {
		c.setting, c.zone = setting, load()
	}
	return c.zone
}
