// Package power decides when the machine is to stay awake, whether the work ahead will run,
// and what time was lost to sleep. It does no I/O, and has no clock.
package power

import (
	"errand/core/queue"
	"errand/core/task"
)

// Supply is what the machine runs on. The zero value is mains power, or no battery at all.
type Supply struct {
	HasBattery bool
	OnBattery  bool
	Charge     int // in percent; 0 unless OnBattery, and if it is not known
}

// SupplyOf leaves out the charge on mains, where it decides nothing.
func SupplyOf(hasBattery, onBattery bool, charge int) Supply {
	if !onBattery {
		charge = 0
	}
	return Supply{hasBattery || onBattery, onBattery, charge}
}

// Below is true on a battery that is known to have less than floor percent left.
func (s Supply) Below(floor int) bool { return s.Charge > 0 && s.Charge < floor }

// Work is what there is to do, at the instant of its admission.
type Work struct {
	*queue.Admission
	Supply  Supply
	Running bool
	NextDue task.Time // of any agent task or one that it follows, or 0
}

// Awake is true while the machine is to be kept from idle sleep.
func (w Work) Awake() bool {
	switch {
	case !w.Settings.KeepAwake:
		return false
	case w.Running:
		return true
	case w.Supply.OnBattery || w.Quitting:
		return false
	case w.NextDue != 0 && w.inHorizon(w.NextDue) && !w.Settings.Paused:
		return true
	}
	for p := range w.Prospects() {
		if p.At > w.Now {
			return true
		}
	}
	return false
}

func (w Work) inHorizon(at task.Time) bool { return at.Sub(w.Now) <= w.Settings.AwakeAhead.Std() }
