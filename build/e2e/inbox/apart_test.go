package inbox_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestFilesOfOneNameInTwoWorkspacesAreTwoTasks(t *testing.T) {
	in := serve(t)
	in.Set("paused", true, "workspaces.shop", filepath.Dir(in.Write("shop/x", "")), "workspaces.blog", filepath.Dir(in.Write("blog/x", "")))
	in.drop("shop/tidy.md", "Shop")
	in.OK("scan")
	for _, text := range []string{"Blog", "Blog again"} {
		in.drop("blog/report.md", "<!-- after: tidy -->\nReport")
		in.drop("blog/tidy.md", text)
		in.OK("scan")
		var got []string
		for _, t := range in.tasks() {
			got = append(got, t.Name+": "+t.Prompt+" in "+t.Workdir+" after "+strings.Join(t.After, ""))
		}
		if want := []string{"report: Report in blog after tidy-blog", "tidy: Shop in shop after ", "tidy-blog: " + text + " in blog after "}; !slices.Equal(got, want) {
			t.Fatalf(" got %q\nwant %q", got, want)
		}
	}
}

func TestAWriterThatPausesIsWaitedFor(t *testing.T) {
	in := serve(t)
	file, err := os.Create(in.path("slow.md"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.WriteString("Delete the files"); err != nil {
		t.Fatal(err)
	}
	in.drop("quick.md", "Go")
	in.OK("scan")
	in.OK("scan")
	if tasks := in.tasks(); len(tasks) != 1 || tasks[0].Name != "quick" {
		t.Fatalf("while one file is open, the tasks are %+v", tasks)
	}
	if _, err := file.WriteString(" that end in .tmp"); err != nil || file.Close() != nil {
		t.Fatal(err)
	}
	in.await("accepted", 2)
	if got := in.Task("slow").Prompt; got != "Delete the files that end in .tmp" {
		t.Errorf("got %q", got)
	}
}

func TestAFolderOfNotesBecomesTheInboxOnlyOnRequest(t *testing.T) {
	in := serve(t)
	for _, note := range []string{"notes/idea.md", "vault/2026/diary.MD"} {
		path := in.Write(note, "A thought")
		folder, _, _ := strings.Cut(note, "/")
		if out := in.CLI("config", "set", "inbox", folder); out.Code != 1 || !strings.Contains(out.Stderr, filepath.Base(note)+", which would all run") {
			t.Errorf("%s: %s", folder, out)
		}
		in.OK("scan")
		if _, err := os.Stat(path); err != nil || len(in.tasks()) > 0 {
			t.Fatalf("the note was taken: %v", err)
		}
	}
	in.OK("config", "set", "inbox", "notes", "--take-existing")
	if got := in.Wait("idea"); got.Title != "A thought" {
		t.Errorf("got %+v", got)
	}
	in.OK("config", "unset", "inbox")
	in.OK("config", "set", "inbox", "notes") // accepted files do not count
}
