package work

import "strings"

// SideCache names a further cache of a task. A round takes its cache for its own: it clears away
// what it finds there, and a setup empties it. So whatever runs beside the task's other rounds has another.
func SideCache(taskID, name string) string { return taskID + sideMark + name }

const sideMark = " side "

// CacheOwner gives the name or the id of the task that a cache belongs to.
func CacheOwner(cache string) string {
	owner, _, _ := strings.Cut(cache, sideMark)
	return owner
}
