// Package patch turns what git diff prints into an ops.Diff, in which each file knows its own lines.
package patch

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"errand/core/ops"
)

// A file whose patch would pass either limit is listed and counted, but its lines are left out.
const (
	FileLimit  = 8 << 20
	TotalLimit = 16 << 20
)

// Part is the patch of one file. A file that changes its type has two: one deletes, and one adds.
type Part struct {
	File         ops.ChangedFile // its hunks count their lines from the start of Text
	Text         string
	OldID, NewID string // of its blobs, where it has them
}

// Read takes a patch apart as it comes, so that a huge one is never held.
func Read(in io.Reader) ([]Part, error) {
	var (
		lines   = bufio.NewReaderSize(in, 64<<10)
		parts   []Part
		current section
		room    = TotalLimit
	)
	for atStart := true; ; {
		piece, err := lines.ReadSlice('\n')
		ended := errors.Is(err, io.EOF)
		if err != nil && !ended && !errors.Is(err, bufio.ErrBufferFull) {
			return parts, err
		}
		if len(current.text) > 0 && (ended || atStart && bytes.HasPrefix(piece, []byte("diff --git "))) {
			part, err := current.part()
			if err != nil {
				return parts, err
			}
			parts, room, current = append(parts, part), room-len(part.Text), section{text: current.text[:0]}
		}
		if ended {
			return parts, nil
		}
		current.add(piece, atStart, min(room, FileLimit))
		atStart = err == nil
	}
}

// section gathers a Part.
type section struct {
	text           []byte
	header         int   // its length in text, once a hunk has begun
	hunks          []int // the lines at which they begin
	lines          int
	added, removed int
	omitted        bool
}

func (s *section) add(piece []byte, atStart bool, limit int) {
	if atStart {
		switch first := piece[0]; {
		case first == '@':
			s.header, s.hunks = cmp.Or(s.header, len(s.text)), append(s.hunks, s.lines)
		case first == '+' && s.header > 0:
			s.added++
		case first == '-' && s.header > 0:
			s.removed++
		}
		s.lines++
	}
	if s.omitted = s.omitted || s.header > 0 && len(s.text)+len(piece) > limit; !s.omitted {
		s.text = append(s.text, piece...)
	}
}

func (s *section) part() (Part, error) {
	text := string(s.text)
	if s.omitted {
		text = text[:cmp.Or(s.header, len(text))]
	}
	files, _, err := gitdiff.Parse(strings.NewReader(text))
	if err != nil || len(files) != 1 {
		return Part{}, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	f := files[0]
	part := Part{File: ops.ChangedFile{
		Path: cmp.Or(f.NewName, f.OldName), Status: "modified", Added: s.added, Removed: s.removed, Binary: f.IsBinary, Omitted: s.omitted,
		OldMode: mode(f.OldMode), NewMode: mode(cmp.Or(f.NewMode, f.OldMode)),
	}, OldID: f.OldOIDPrefix, NewID: f.NewOIDPrefix}
	switch {
	case f.IsNew:
		part.File.Status, part.OldID = "added", ""
	case f.IsDelete:
		part.File.Status, part.File.NewMode, part.NewID = "deleted", "", ""
	case f.IsRename:
		part.File.Status, part.File.From = "renamed", f.OldName
	}
	if !s.omitted {
		part.Text = text
	}
	starts := slices.Concat(s.hunks, []int{s.lines})
	for i, hunk := range f.TextFragments {
		part.File.Hunks = append(part.File.Hunks, ops.Hunk{At: starts[i], Lines: starts[i+1] - starts[i] - 1, Old: int(hunk.OldPosition), New: int(hunk.NewPosition)})
	}
	return part, nil
}

func mode(m fs.FileMode) string {
	if m == 0 {
		return ""
	}
	return strconv.FormatUint(uint64(m), 8)
}

// Join puts parts together, with one entry for each file.
func Join(parts []Part) ops.Diff {
	diff := ops.Diff{Files: []ops.ChangedFile{}}
	var text strings.Builder
	line := 0
	for _, part := range parts {
		file := part.File
		file.Hunks = nil
		if len(part.File.Hunks) > 0 && text.Len()+len(part.Text) > TotalLimit {
			file.Omitted = true
		} else {
			for _, hunk := range part.File.Hunks {
				hunk.At += line
				file.Hunks = append(file.Hunks, hunk)
			}
			text.WriteString(part.Text)
			line += strings.Count(part.Text, "\n")
		}
		diff.Truncated = diff.Truncated || file.Omitted
		if last := len(diff.Files) - 1; last >= 0 && diff.Files[last].Path == file.Path {
			diff.Files[last] = retyped(diff.Files[last], file)
		} else {
			diff.Files = append(diff.Files, file)
		}
	}
	diff.Patch, diff.Raw = ops.Carry(text.String())
	return diff
}

// retyped is a file that was deleted as one type and added as another, such as a link.
func retyped(file, added ops.ChangedFile) ops.ChangedFile {
	file.Status, file.NewMode, file.NewBytes, file.Added = "modified", added.NewMode, added.NewBytes, added.Added
	file.Binary, file.Omitted, file.Hunks = file.Binary || added.Binary, file.Omitted || added.Omitted, append(file.Hunks, added.Hunks...)
	return file
}

// Complete gives hunks and modes to a diff that was stored with counts alone, and perhaps cut short.
func Complete(stored ops.Diff) ops.Diff {
	exact, err := ops.Exact(stored.Patch, stored.Raw)
	if err != nil {
		exact = stored.Patch
	}
	if stored.Truncated {
		exact = exact[:strings.LastIndex(exact, "\ndiff --git ")+1]
	}
	parts, _ := Read(strings.NewReader(exact)) // what it cannot read is omitted
	read := map[string]ops.ChangedFile{}
	for _, file := range Join(parts).Files {
		read[string([]rune(file.Path))] = file // as JSON stored it
	}
	for i, counted := range stored.Files {
		file, ok := read[counted.Path]
		if !ok || !file.Binary && (file.Added != counted.Added || file.Removed != counted.Removed) {
			file = ops.ChangedFile{Status: "modified", Binary: counted.Binary, Omitted: true}
		}
		file.Path, file.Added, file.Removed = counted.Path, counted.Added, counted.Removed
		stored.Files[i] = file
	}
	return stored
}
