package warn

import (
	"strings"

	"github.com/dustin/go-humanize"

	"errand/core/message"
)

const largeFile = 1 << 20

var lockFile = named(`[^/]*[.-]lock(\.json|\.ya?ml|b|file)?`, `npm-shrinkwrap\.json`, `go\.(work\.)?sum`, `Package\.resolved`)

// large looks at what the repository must store anew: all of a binary file, and a text file's growth.
func (found findings) large(f File) {
	stored := f.New.Size - f.Old.Size
	if f.New.Text != f.Old.Text && strings.Contains(f.New.Text, "\x00") {
		stored = f.New.Size
	}
	switch size := humanize.IBytes(uint64(f.New.Size)); {
	case stored >= largeFile && !lockFile.in(f.New.Path):
		found.add("large", f.New.Path, message.New("warn.large", f.New.Path, size))
	case f.New.Unread || f.Old.Unread && f.New.Path != "":
		found.add("large", f.New.Path, message.New("warn.unread", f.New.Path))
	}
}
