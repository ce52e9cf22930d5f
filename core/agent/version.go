package agent

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Version is what is known of a CLI's versions.
type Version struct {
	Oldest string // that has been seen to work with the adapter's flags
	// Pattern matches what --version prints, with the number as its group. A wrapper's own answer must not match.
	Pattern string
}

// BareVersion is the Pattern of a CLI that prints the number alone.
const BareVersion = `^(\d+\.\d+\.\d+)\S*\s*$`

// In finds the version in what a program printed, or gives "".
func (v Version) In(output string) string {
	if found := regexp.MustCompile(v.Pattern).FindStringSubmatch(output); found != nil {
		return found[1]
	}
	return ""
}

// TooOld is false for no version, and for the 0.0.0 of a build from source.
func (v Version) TooOld(version string) bool {
	return version != "" && version != "0.0.0" && slices.Compare(numbers(version), numbers(v.Oldest)) < 0
}

func numbers(version string) (parts []int) {
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.Atoi(part) // the pattern has let only digits through
		parts = append(parts, n)
	}
	return parts
}
