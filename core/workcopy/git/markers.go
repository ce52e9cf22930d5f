package git

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// The lines of a conflict. The one in the middle could also underline a heading.
const (
	OuterMarker = `^(<{7,}|>{7,}|[|]{7,})( |$)`
	AnyMarker   = OuterMarker + `|^={7}[[:space:]]*$`
)

// AddedMarkers lists those of the files that have more conflict markers in a tree than in the
// trees that it came from. A file may have such lines by right.
func (g Git) AddedMarkers(ctx context.Context, files []string, marker, tree string, before ...string) []string {
	counts := map[string]int{}
	for some := range slices.Chunk(files, maxNamed) {
		maps.Copy(counts, g.countLines(ctx, some, marker, tree))
		for _, older := range before {
			for name, count := range g.countLines(ctx, some, marker, older) {
				counts[name] -= count
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(files), func(name string) bool { return counts[name] <= 0 })
}

// countLines says how many lines of each file match.
func (g Git) countLines(ctx context.Context, files []string, pattern, tree string) map[string]int {
	counts := map[string]int{}
	found, _ := g.With("--literal-pathspecs").Run(ctx, append([]string{"grep", "--no-color", "--count", "-z", "-I", "-E", pattern, tree, "--"}, files...)...) // it fails if there are none
	for found != "" {
		var name, text string
		name, found, _ = strings.Cut(strings.TrimPrefix(found, tree+":"), "\x00") // it may hold a line break
		text, found, _ = strings.Cut(found, "\n")
		counts[name], _ = strconv.Atoi(strings.TrimSpace(text))
	}
	return counts
}
