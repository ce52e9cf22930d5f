package store

import (
	"encoding/json"

	"errand/core/task"
)

// Zones says which zone a task has that names none.
type Zones struct {
	ByWorkdir map[string]string // only those that differ from Otherwise
	Otherwise string
}

// zoneColumn is a cron task's zone, given Zones as ?1 and ?2. It reads definitions only
// where a workdir could matter.
const zoneColumn = `CASE WHEN timezone != '' OR cron = '' THEN timezone WHEN ?1 = '{}' THEN ?2
	ELSE coalesce((SELECT zones.value FROM definitions, json_each(?1) AS zones WHERE definitions.task = tasks.key
		AND zones.key = CASE WHEN json_valid(CAST(spec AS TEXT)) THEN coalesce(CAST(spec AS TEXT) ->> 'workdir', '') END), ?2) END`

func (z Zones) args(third any) []any {
	byWorkdir, _ := json.Marshal(z.ByWorkdir) // text always can be
	return []any{string(byWorkdir), z.Otherwise, third}
}

// DueInZones groups the active tasks that are due before a time.
func (r *Reader) DueInZones(at task.Time, z Zones) ([]Due, error) {
	return all(r, `SELECT `+zoneColumn+` AS zone, cron, every, next_run_at, count(*) FROM tasks WHERE due_at > 0 AND due_at < ?3
		GROUP BY zone, cron, every, next_run_at / 60000`, z.args(at),
		func(d *Due) []any { return []any{&d.Timezone, &d.Cron, &d.Every, &d.Next, &d.Count} })
}

// FillZones gives each row with a cron expression the zone that it inherits.
func (r *Reader) FillZones(rows []Row, z Zones) error {
	places, keys := map[int64]int{}, []int64{}
	for i := range rows {
		switch row := &rows[i]; {
		case row.Cron == "" || row.Timezone != "":
		case len(z.ByWorkdir) == 0:
			row.Timezone = z.Otherwise
		default:
			places[row.Key], keys = i, append(keys, row.Key)
		}
	}
	type zoned struct {
		key  int64
		zone string
	}
	list, _ := json.Marshal(keys)
	found, err := all(r, `SELECT key, `+zoneColumn+` AS zone FROM tasks WHERE key IN (SELECT value FROM json_each(?3)) AND zone != ''`, z.args(string(list)),
		func(row *zoned) []any { return []any{&row.key, &row.zone} })
	for _, row := range found {
		rows[places[row.key]].Timezone = row.zone
	}
	return err
}
