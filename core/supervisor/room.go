package supervisor

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"errand/core/message"
)

// longestRoomPause is the most that lies between two tries to launch on a full disk.
const longestRoomPause = 4 * time.Second

// IsDiskFull is true for a full disk or a spent quota, also where only the words of it are
// left, as in the complaint of git or SQLite.
func IsDiskFull(err error) bool {
	if err == nil {
		return false
	}
	text := strings.ToLower(err.Error())
	return slices.ContainsFunc(fullErrors, func(full error) bool { return errors.Is(err, full) }) ||
		slices.ContainsFunc([]string{"no space left on device", "disk quota exceeded", "disc quota exceeded", "disk is full", "not enough space on the disk"},
			func(words string) bool { return strings.Contains(text, words) })
}

// unlaunched is the result of a round that certainly has not started, because of err.
func unlaunched(err error) Result {
	result := unstarted(CauseSpawn, err)
	result.NoRoom = IsDiskFull(err)
	return result
}

// unwrittenStops has the causes that a full disk kept out of stop files, by round's folder.
var unwrittenStops sync.Map

// awaitRoom pauses before the next try, and gives the cause if the round is stopped meanwhile.
func (l *Launcher) awaitRoom(ctx context.Context, dir string, why message.Phrase, pause time.Duration) (stop string) {
	if _, known := l.waiting.Swap(dir, why); !known && l.OnFull != nil {
		l.OnFull()
	}
	waitUntil(pause, func() bool {
		stop = stopCause(dir)
		return stop != "" || ctx.Err() != nil
	})
	return stop
}

// Full says why a round waits for room on a disk, or nothing if none does.
func (l *Launcher) Full() (why message.Phrase) {
	for dir, cause := range l.waiting.Range {
		if _, begun := readStarted(dir.(string)); !begun && cause.(message.Phrase).String() > why.String() { // the same one each time
			why = cause.(message.Phrase)
		}
	}
	return why
}
