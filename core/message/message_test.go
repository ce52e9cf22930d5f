package message

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"reflect"
	"testing"
	"time"
)

func TestWording(t *testing.T) {
	data, err := os.ReadFile("testdata/cases.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Phrase  Phrase
		English string `json:"en"`
		Chinese string `json:"zh-CN"`
	}
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) == 0 {
		t.Fatal("no cases:", err)
	}
	for _, c := range cases {
		if en, zh := c.Phrase.String(), c.Phrase.In(Chinese); en != c.English || zh != c.Chinese {
			t.Errorf("got %q and %q, want %q and %q", en, zh, c.English, c.Chinese)
		}
	}
}

func TestAPhraseSurvivesStorage(t *testing.T) {
	before := Sentences(Phrase{}, New("common.about", 90*time.Second, Error("common.files", int64(3))), Plain("ok"))
	data, _ := json.Marshal(before)
	var after Phrase
	if err := json.Unmarshal(data, &after); err != nil || !reflect.DeepEqual(before, after) || after.String() != "1m30s: 3 files ok" {
		t.Errorf("%s came back as %#v (%v)", data, after, err)
	}
}

func TestErrorsKeepTheirCauses(t *testing.T) {
	err := errors.Join(Error("common.aside", Error("common.files", 2), fs.ErrNotExist), fs.ErrClosed)
	if got := Of(err).In(Chinese); !errors.Is(err, fs.ErrNotExist) || got != "2 个文件（file does not exist）\nfile already closed" {
		t.Errorf("got %q", got)
	}
}
