package store

import (
	"encoding/json"

	"errand/core/store/queries"
	"errand/core/task"
)

// Zones says which zone a task has that names none.
type Zones struct {
	ByWorkdir map[string]string // only those that differ from Otherwise
	Otherwise string
}

// systemZone is listed for a task that inherits no zone. No zone has that name, so the system's is taken.
const systemZone = "(system)"

func listedZone(spec *task.Spec) string {
	if spec.IgnoreDefaults && spec.Timezone == "" {
		return systemZone
	}
	return spec.Timezone
}

// DueInZones groups the active tasks that are due before a time.
func (r *Reader) DueInZones(at task.Time, z Zones) ([]Due, error) {
	byWorkdir, _ := json.Marshal(z.ByWorkdir) // text always can be
	rows, err := r.q.DueInZones(ctx, queries.DueInZonesParams{Until: int64(at), ByWorkdir: string(byWorkdir), Otherwise: z.Otherwise})
	return convert(rows, func(d *queries.DueInZonesRow) Due {
		return Due{d.Zone, d.Cron, task.Duration(d.Every), task.Time(d.NextRunAt), int(d.Tasks)}
	}), err
}

// FillZones gives each row with a cron expression the zone that it inherits.
func (r *Reader) FillZones(rows []Row, z Zones) error {
	places, keys := map[int64]int{}, []int64{}
	for i := range rows {
		if row := &rows[i]; row.Timezone == systemZone {
			row.Timezone = ""
		} else if row.Cron != "" && row.Timezone == "" {
			if row.Timezone = z.Otherwise; len(z.ByWorkdir) > 0 {
				places[row.Key], keys = i, append(keys, row.Key)
			}
		}
	}
	found, err := r.q.Workdirs(ctx, array(keys))
	for _, t := range found {
		if zone, differs := z.ByWorkdir[t.Workdir]; differs {
			rows[places[t.Task]].Timezone = zone
		}
	}
	return err
}

// Due stands for Count tasks with one schedule and next time.
type Due struct {
	Timezone string
	Cron     string
	Every    task.Duration
	Next     task.Time
	Count    int
}
