package host

import (
	"cmp"
	"os"
	"strings"
	"sync"
	"time"
)

// Language is "zh-CN" if the system speaks Chinese, else "en".
func Language() string { return localeLanguage(os.Getenv) }

func localeLanguage(getenv func(string) string) string {
	locale := cmp.Or(getenv("LC_ALL"), getenv("LC_MESSAGES"), getenv("LANG"))
	if locale != "C" && locale != "POSIX" {
		locale = cmp.Or(getenv("LANGUAGE"), locale)
	}
	if locale == "" {
		locale = systemLanguage()
	}
	if strings.HasPrefix(strings.ToLower(locale), "zh") {
		return "zh-CN"
	}
	return "en"
}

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
