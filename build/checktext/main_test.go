package main

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func TestFindsEachKindOfFault(t *testing.T) {
	root := t.TempDir()
	err := os.CopyFS(root, fstest.MapFS{
		"core/message/en/a.json":    {Data: []byte(`{"fine":"{0} {x|xs}","bare":"b","odd":"{0}","idle":"i","kind-x":"k"}`)},
		"core/message/zh-CN/a.json": {Data: []byte(`{"fine":"{0}","odd":"{1}","idle":"i","kind-x":"k","extra":"e"}`)},
		"tray/a.go":                 {Data: []byte(`package a; var _ = []any{message.New("a.fine", 1), message.Error("a.odd"), l.Say("a.gone"), "a.kind-" + x}`)},
		"ui/a.ts":                   {Data: []byte(`say("a.bare")`)},
	})
	if err != nil {
		t.Fatal(err)
	}
	faults, err := check(root)
	want := []string{"a.bare has no Chinese", "a.odd has other", "a.idle is not used", "a.extra has no English", "a.odd takes 1 arguments, not 0", "a.gone is in no table"}
	if err != nil || len(faults) != len(want) {
		t.Fatalf("%v, %q", err, faults)
	}
	for _, fault := range want {
		if !strings.Contains(strings.Join(faults, "\n"), fault) {
			t.Errorf("%q is not in %q", fault, faults)
		}
	}
}
