package workcopy

import (
	"slices"

	"errand/core/message"
)

// some names the first few of a list.
func some(names []string) message.Phrase {
	parts := make([]message.Phrase, len(names))
	for i, name := range names {
		parts[i] = message.Plain(name)
	}
	return someOf(parts)
}

func someOf(parts []message.Phrase) message.Phrase {
	const most = 5
	if len(parts) > most {
		return message.New("common.more", message.List(parts[:most]...), len(parts)-most)
	}
	return message.List(parts...)
}

// distinct drops what repeats the part before it.
func distinct(parts []message.Phrase) []message.Phrase {
	return slices.CompactFunc(parts, func(a, b message.Phrase) bool { return a.String() == b.String() })
}
