package task

import (
	"encoding/json"
	"testing"

	"errand/core/message"
)

func TestNotesLoadInBothForms(t *testing.T) {
	for stored, want := range map[string]string{`["2 files","x"]`: "2 files、x", `[{"code":"common.files","args":[2]}]`: "2 个文件", `null`: ""} {
		var notes Notes
		if err := json.Unmarshal([]byte(stored), &notes); err != nil || message.List(notes...).In(message.Chinese) != want {
			t.Errorf("%s gave %v (%v)", stored, notes, err)
		}
	}
}

func TestBriefShortensOnlyWhatIsQuoted(t *testing.T) {
	long := message.New("common.aside", message.New("common.nothing"), message.Plain("abcdefgh"))
	if got := Brief(long, 4).String(); got != "nothing (abc…)" || long.String() != "nothing (abcdefgh)" {
		t.Errorf("got %q from %q", got, long)
	}
}
