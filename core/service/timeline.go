package service

import (
	"maps"
	"slices"
	"sync"
	"time"

	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
	"errand/core/timetable"
)

const timelineHours = 48

// timeline counts what ended in each of the last 24 hours, and what is due in each of the next.
func (s *Service) timeline() ([]ops.Hour, error) {
	now := s.engine.Now().In(s.engine.Zone())
	start := task.At(now.Truncate(time.Minute).Add(-24*time.Hour - time.Duration(now.Minute())*time.Minute))
	due, err := s.forecast.get(start, func() ([timelineHours]int, error) { return s.countDue(start, now) })
	if err != nil {
		return nil, err
	}
	hours := make([]ops.Hour, timelineHours)
	for i := range hours {
		hours[i] = ops.Hour{At: start.Add(time.Duration(i) * time.Hour), Due: due[i]}
	}
	totals, err := s.store.Totals(store.RunFilter{Since: start, Until: start.Add(timelineHours * time.Hour)})
	for _, total := range totals {
		hour := &hours[total.At.Sub(start)/time.Hour]
		hour.Done += total.Done
		hour.Doubtful += total.Doubtful
		hour.Failed += total.Failed
		hour.Other += total.Stopped + total.Skipped
	}
	return hours, err
}

func (s *Service) countDue(start task.Time, now time.Time) (counts [timelineHours]int, err error) {
	end := start.Add(timelineHours * time.Hour)
	groups, err := s.store.DueInZones(end, s.zones())
	for _, due := range groups {
		table, _ := timetable.New(due.Cron, due.Every, timetable.Zone(&task.Spec{Timezone: due.Timezone}, now.Location()))
		for at := max(due.Next, task.At(now)); at != 0 && at < end; at = table.After(at) {
			hour, times := int(at.Sub(start)/time.Hour), 1
			if due.Every != 0 { // there may be thousands in the hour
				at, times = table.Through(at, start.Add(time.Duration(hour+1)*time.Hour)-1)
			}
			if counts[hour] += times * due.Count; due.Cron == "" && due.Every == 0 {
				break
			}
		}
	}
	return counts, err
}

// zones is what tasks inherit from their workspace or the defaults.
func (s *Service) zones() store.Zones {
	current := s.engine.Settings()
	zones := store.Zones{ByWorkdir: map[string]string{}, Otherwise: current.Defaults.Timezone}
	for _, workdir := range append(slices.Collect(maps.Keys(current.Workspaces)), "") {
		if zone := current.Resolve(task.Spec{Workdir: workdir}, "").Timezone; zone != zones.Otherwise {
			zones.ByWorkdir[workdir] = zone
		}
	}
	return zones
}

// forecast keeps the due counts for a moment if they were slow to work out. That takes
// thousands of schedules, where one more or less does not show in a bar, and it spares the
// board from waiting for them again after every change.
type forecast struct {
	mu      sync.Mutex
	start   task.Time
	counts  [timelineHours]int
	expires time.Time
}

func (f *forecast) get(start task.Time, count func() ([timelineHours]int, error)) (_ [timelineHours]int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if began := time.Now(); start != f.start || began.After(f.expires) {
		if f.counts, err = count(); err == nil && sum(f.counts[:]) > 1000 {
			f.start, f.expires = start, time.Now().Add(200*time.Since(began))
		}
	}
	return f.counts, err
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}
