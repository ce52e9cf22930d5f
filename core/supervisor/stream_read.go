package supervisor

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"errand/core/message"
	"errand/core/task"
)

// Size is the count of all bytes ever written to a stream of the round in dir.
func Size(dir, stream string) int64 {
	parts := segments(dir, stream)
	if len(parts) == 0 {
		return 0
	}
	return parts[len(parts)-1].end
}

// Read gives about limit bytes of a stream from offset, and the offset to go on from. It
// never splits a character of the log or a line of the events, and goes past limit only to
// finish the first one. A read that starts in a cut gives a marker, and a next offset past
// the cut. No data means that there is no more for now.
func Read(dir, stream string, offset int64, limit int) (data []byte, next int64, err error) {
	if stream != Log && stream != Events {
		return nil, offset, message.Error("supervisor.no-stream", fmt.Sprintf("%.40q", stream))
	}
	// Checked first: only a round that was over before the read has no more to write.
	_, err = os.Stat(filepath.Join(dir, resultFile))
	over := err == nil
	offset = max(offset, 0)
	// The supervisor may remove a file between the listing and the reading.
	for range 5 {
		parts := segments(dir, stream)
		at := slices.IndexFunc(parts, func(s segment) bool { return offset < s.end })
		if at < 0 {
			return nil, offset, nil
		}
		if offset < parts[at].start {
			return cutMarker(stream, parts[at].start-offset, parts[at]), parts[at].start, nil
		}
		read := readCharacters
		if stream == Events {
			read = readLines
		}
		var ok bool
		if data, next, ok = read(parts, at, offset, int64(min(max(limit, 1), 1<<30)), over); !ok {
			continue
		}
		if len(data) == 0 && next > offset {
			return Read(dir, stream, next, limit)
		}
		return data, next, nil
	}
	return nil, offset, message.Error("supervisor.stream-unreadable", stream, dir)
}

func cutMarker(stream string, size int64, after segment) []byte {
	says := message.New("supervisor.cut", size)
	if stream == Events {
		return eventLine(task.Event{At: task.At(after.modified), Kind: "notice", Text: says.String(), Phrase: says})
	}
	return []byte("\n[… " + says.String() + " …]\n")
}

// readCharacters reads a little on both sides, to see where characters begin and end.
func readCharacters(parts []segment, at int, offset, limit int64, over bool) (data []byte, next int64, ok bool) {
	first, last := unbrokenSince(parts, at), unbrokenUntil(parts, at)
	from, to := max(first, offset-utf8.UTFMax), min(last, offset+limit+2*utf8.UTFMax)
	span := readSpan(parts, from, to)
	if int64(len(span)) < to-from {
		return nil, 0, false
	}
	start := int(offset - from)
	if begin := characterStart(span, start); begin < start {
		_, size := utf8.DecodeRune(span[begin:])
		if start = begin + size; !utf8.FullRune(span[begin:]) {
			start = len(span)
		}
	} else if from == first && first > 0 { // the rest of a character that began in the cut
		for start < min(len(span), utf8.UTFMax-1) && !utf8.RuneStart(span[start]) {
			start++
		}
	}
	end := characterStart(span, min(len(span), start+int(limit)))
	if end <= start {
		_, size := utf8.DecodeRune(span[start:])
		if end = start; utf8.FullRune(span[start:]) {
			end += size
		}
	}
	if end == start && start < len(span) {
		// Half a character waits for its rest, unless that was cut or will never come.
		if last < parts[len(parts)-1].end {
			return nil, last, true
		} else if over {
			end = len(span)
		}
	}
	return span[start:end], from + int64(end), true
}

// characterStart moves i back to the start of the character, whole or not yet, that it lies within.
func characterStart(data []byte, i int) int {
	for begin := i - 1; begin >= max(0, i-utf8.UTFMax+1); begin-- {
		if !utf8.RuneStart(data[begin]) {
			continue
		}
		if _, size := utf8.DecodeRune(data[begin:]); begin+size > i || !utf8.FullRune(data[begin:]) {
			return begin
		}
		break
	}
	return i
}

// readLines relies on each file starting with a line.
func readLines(parts []segment, at int, offset, limit int64, over bool) (data []byte, next int64, ok bool) {
	from, last := max(parts[at].start, offset-1), unbrokenUntil(parts, at)
	for size := limit; ; size = 2*size + 4096 {
		to := min(last, offset+size)
		span := readSpan(parts, from, to)
		if int64(len(span)) < to-from {
			return nil, 0, false
		}
		start := 0
		if from < offset {
			start = bytes.IndexByte(span, '\n') + 1
		}
		end := bytes.LastIndexByte(span, '\n') + 1
		if size > limit {
			end = start + bytes.IndexByte(span[start:], '\n') + 1
		}
		if end > start {
			return span[start:end], from + int64(end), true
		}
		if to == last {
			if over { // half a line, from a supervisor that was killed
				return nil, last, true
			}
			return nil, max(offset, from+int64(start)), true
		}
	}
}

// segments lists a stream's files in order.
func segments(dir, stream string) []segment {
	entries, _ := os.ReadDir(dir)
	var parts []segment
	for _, entry := range entries {
		name, suffix, _ := strings.Cut(entry.Name(), ".")
		start, err := strconv.ParseInt(cmp.Or(suffix, "0"), 10, 64)
		if name != stream || err != nil {
			continue
		}
		// Not entry.Info: on Windows a listing lags behind a file that is being written.
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err == nil {
			parts = append(parts, segment{path, start, start + info.Size(), info.ModTime()})
		}
	}
	slices.SortFunc(parts, func(a, b segment) int { return cmp.Compare(a.start, b.start) })
	return parts
}

// unbrokenSince is the offset back to which there is no cut before parts[at].
func unbrokenSince(parts []segment, at int) int64 {
	for at > 0 && parts[at-1].end == parts[at].start {
		at--
	}
	return parts[at].start
}

// unbrokenUntil is the offset up to which there is no cut after parts[at].
func unbrokenUntil(parts []segment, at int) int64 {
	for at+1 < len(parts) && parts[at].end == parts[at+1].start {
		at++
	}
	return parts[at].end
}

// readSpan reads between two offsets with no cut between them. It stops short at a file that has gone.
func readSpan(parts []segment, from, to int64) []byte {
	data := make([]byte, to-from)
	for _, s := range parts {
		begin, end := max(from, s.start), min(to, s.end)
		if begin >= end {
			continue
		}
		file, err := os.Open(s.path)
		if err == nil {
			_, err = file.ReadAt(data[begin-from:end-from], begin-s.start)
			_ = file.Close()
		}
		if err != nil {
			return data[:begin-from]
		}
	}
	return data
}
