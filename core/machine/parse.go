package machine

import (
	"bufio"
	"cmp"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"errand/core/power"
)

// What the systems say is read here, apart from asking them, so that all of it is tested on each.

// readPowerLog follows macOS's `pmset -g pslog`. It names the source at the start and when that
// changes, and then each battery on a line of its own.
func readPowerLog(log io.Reader, tell func(power.Supply), woke func()) error {
	var hasBattery, onBattery bool
	var charge int
	lines := bufio.NewScanner(log)
	for lines.Scan() {
		line := strings.TrimSpace(lines.Text())
		before, _, hasCharge := strings.Cut(line, "%;")
		switch source, isSource := strings.CutPrefix(line, "Now drawing from "); {
		case isSource:
			if onBattery = source != "'AC Power'"; onBattery {
				continue // its charge comes next
			}
		case hasCharge && strings.HasPrefix(line, "-"):
			hasBattery = hasBattery || strings.HasPrefix(line, "-InternalBattery")
			charge, _ = strconv.Atoi(before[strings.LastIndexAny(before, " \t")+1:])
			charge = max(charge, 1)
		case strings.Contains(line, "HasPoweredOn"):
			woke()
			continue
		default:
			continue
		}
		tell(power.SupplyOf(hasBattery, onBattery, charge))
	}
	return lines.Err()
}

// hasInterface reads macOS's `scutil --nwi`, which lists those that lead out. A tunnel stays listed without one.
func hasInterface(info string) bool {
	_, names, _ := strings.Cut(info, "Network interfaces:")
	return slices.ContainsFunc(strings.Fields(names), func(name string) bool { return !strings.HasPrefix(name, "utun") })
}

// powerStatus is Windows's SYSTEM_POWER_STATUS.
type powerStatus struct {
	line, flags, percent, _ byte
	_, _                    uint32
}

func (s powerStatus) supply() power.Supply {
	const unplugged, noBattery, unknown = 0, 128, 255 // unknown flags have the bit of noBattery too
	charge := max(int(s.percent), 1)
	if s.percent == unknown {
		charge = 0
	}
	return power.SupplyOf(s.flags&noBattery == 0, s.line == unplugged && s.flags != noBattery, charge)
}

// kernelSupply reads Linux's /sys/class/power_supply. A mouse's battery has the scope Device.
func kernelSupply(class fs.FS) power.Supply {
	var hasBattery, draining, onMains bool
	var left, full float64
	supplies, _ := fs.ReadDir(class, ".")
	for _, supply := range supplies {
		read := func(name string) string {
			text, _ := fs.ReadFile(class, supply.Name()+"/"+name)
			return strings.TrimSpace(string(text))
		}
		switch kind := read("type"); {
		case read("scope") == "Device":
		case kind == "Mains": // a USB port can be online while it gives power
			onMains = onMains || read("online") == "1"
		case kind == "Battery" && read("present") != "0":
			hasBattery, draining = true, draining || read("status") == "Discharging"
			if percent, err := strconv.ParseFloat(read("capacity"), 64); err == nil {
				size, _ := strconv.ParseFloat(cmp.Or(read("energy_full"), read("charge_full")), 64)
				left, full = left+percent*max(size, 1), full+max(size, 1)
			}
		}
	}
	charge := 0
	if full > 0 {
		charge = max(int(left/full), 1)
	}
	return power.SupplyOf(hasBattery, draining && !onMains, charge)
}

// hasDefaultRoute reads Linux's /proc/net/route and /proc/net/ipv6_route.
func hasDefaultRoute(v4, v6 string) bool {
	usable := func(flags string) bool {
		const up, reject = 0x1, 0x200
		bits, _ := strconv.ParseUint(flags, 16, 32)
		return bits&(up|reject) == up
	}
	for line := range strings.Lines(v4) {
		if f := strings.Fields(line); len(f) > 7 && f[7] == "00000000" && usable(f[3]) {
			return true
		}
	}
	for line := range strings.Lines(v6) {
		if f := strings.Fields(line); len(f) > 8 && f[1] == "00" && usable(f[8]) {
			return true
		}
	}
	return false
}
