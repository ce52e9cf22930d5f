//go:build linux

// Package released opens a home that a released Errand made.
//
// testdata/format-1.tar.gz is the folder of a user, /srv/user, just after a power cut. Its
// replies.json has what that Errand answered to each read, less what an upgrade may reword.
package released

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

const oldUser, oldReceiver = "/srv/user", "http://127.0.0.1:9999"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// unpack puts the old home in place, with this test's folder and webhook receiver for its own.
func unpack(t *testing.T, archive, receiver string) *rig.App {
	a := rig.New(t)
	must(t, exec.Command("tar", "--no-same-owner", "-xzf", "testdata/"+archive, "-C", a.User).Run())
	moved := strings.NewReplacer(oldUser, a.User, oldReceiver, receiver)
	must(t, filepath.WalkDir(a.User, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !slices.Contains([]string{".json", ".base", ".git"}, filepath.Ext(path)) && entry.Name() != "gitdir" {
			return err
		}
		text, err := os.ReadFile(path)
		must(t, err)
		return os.WriteFile(path, []byte(moved.Replace(string(text))), 0o600)
	}))
	db, err := sql.Open("sqlite", a.Home.Database())
	must(t, err)
	for table, columns := range map[string]string{"state": "value", "definitions": "spec", "runs": "folder", "details": "snapshot progress output", "outbox": "url"} {
		for column := range strings.FieldsSeq(columns) {
			_, err := db.Exec(fmt.Sprintf(`UPDATE %s SET %s = replace(replace(%[2]s, ?, ?), ?, ?)`, table, column), oldUser, a.User, oldReceiver, receiver)
			must(t, err)
		}
	}
	_, err = db.Exec(`UPDATE outbox SET next_at = 1 WHERE state = 'pending'`) // whatever today's date
	must(t, err)
	must(t, db.Close())
	must(t, os.Mkdir(filepath.Join(a.User, "bin"), 0o700))
	must(t, os.Symlink(rig.FakeAgent(t), filepath.Join(a.User, "bin", "fakeagent")))
	return a
}

// differences lists what is in old and not the same in now. Fields that are new do not count.
func differences(path string, old, now any) (list []string) {
	oldFields, isObject := old.(map[string]any)
	oldItems, isList := old.([]any)
	nowFields, _ := now.(map[string]any)
	nowItems, _ := now.([]any)
	switch {
	case isObject:
		for name, value := range oldFields {
			if oldFields["waitUntil"] != nil && slices.Contains([]string{"waitUntil", "reason", "message"}, name) {
				continue // the time has passed by now, and the run waits for something else
			}
			list = append(list, differences(path+"."+name, value, nowFields[name])...)
		}
	case isList && len(oldItems) == len(nowItems):
		for i := range oldItems {
			list = append(list, differences(fmt.Sprint(path, ".", i), oldItems[i], nowItems[i])...)
		}
	case !reflect.DeepEqual(old, now):
		list = append(list, fmt.Sprintf("%s was %v and is %v", path, old, now))
	}
	return list
}

func readsTheSame(t *testing.T, a *rig.App) {
	var calls []struct {
		Op      string
		Request map[string]any
		Reply   map[string]any
	}
	must(t, json.Unmarshal([]byte(a.Read("replies.json")), &calls))
	if len(calls) < 60 {
		t.Fatalf("only %d replies to compare", len(calls))
	}
	for _, call := range calls {
		if created, _ := call.Reply["createdAt"].(string); created > time.Now().UTC().Format(time.RFC3339) {
			for _, planned := range []string{"nextRunAt", "skipAt"} { // a clock that was set back plans afresh
				delete(call.Reply, planned)
			}
			delete(call.Reply, "updatedAt")
			delete(call.Reply, "lastTriggeredAt")
		}
		if call.Reply["resumeCommand"] != nil { // the changelog has this one
			call.Reply["resumeCommand"] = task.JoinWords([]string{"errand", "attach", fmt.Sprint(call.Reply["task"]), "--run", fmt.Sprint(call.Reply["id"])})
		}
		var reply any
		must(t, a.Call(t.Context(), call.Op, call.Request, &reply))
		for _, difference := range differences("", call.Reply, reply) {
			t.Errorf("%s %v: %s", call.Op, call.Request, difference)
		}
	}
}

func TestAReleasedHomeOpensWholeAndGoesOn(t *testing.T) {
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	a := unpack(t, "format-1.tar.gz", receiver.URL)
	a.Start()
	ends := func(name string, state task.State, reason task.Reason, output string) {
		t.Helper()
		if run := a.Wait(name); run.State != state || run.Reason != reason || !strings.Contains(run.Output, output) {
			t.Errorf("%s: %+v", name, run.RunWithOutput)
		}
	}
	readsTheSame(t, a)
	if status := rig.Do(a, ops.AppStatus, ops.None{}); status.Problem+status.Warning != "" || !strings.Contains(a.OK("ls", "motd"), "done: denied") {
		t.Errorf("%+v\n%s", status, a.OK("ls", "motd"))
	}
	if _, err := os.Stat(a.Home.Path("backups", "before-format-2.db")); err != nil {
		t.Error(err)
	}

	// What was under way.
	ends("cut-off", task.Failed, task.ReasonInterrupted, "begun")
	ends("unseen", task.Failed, task.ReasonExit, "finished")
	ends("resumes", task.Done, "", "")
	rig.Until(t, "the webhook that was owed", func() bool { return a.Wait("untold").Deliveries[0].State == "delivered" })

	// What was waiting.
	a.Write("mended", "")
	a.OK("run", "retries")
	ends("retries", task.Done, "", "")
	a.OK("resume", "--all")
	ends("queued", task.Done, "", "")
	ends("digest", task.Done, "", "")
	if told := a.Read("scripts/digest.calls"); !strings.Contains(told, "Found three bugs.") {
		t.Errorf("the follower was told %s", told)
	}
	a.OK("approve", "proposed")
	ends("proposed", task.Done, "", "proposed")
	a.Write("scripts/blocked", "done")
	a.OK("reply", "blocked", "The staging one")
	ends("blocked", task.Done, "", "")
	a.OK("run", "nightly")
	ends("nightly", task.Done, "", "shop open")

	// Two names that are now one stay two tasks, and get no third.
	a.OK("run", "Ärger")
	if ends("Ärger", task.Done, "", "upper"); a.Runs("after-lower")[0].Reason != task.ReasonAfter {
		t.Error("the follower of one ran after the other")
	}
	a.OK("edit", "ärger", "--priority", "2")
	a.OK("run", "ärger")
	ends("ärger", task.Done, "", "lower")
	ends("after-lower", task.Done, "", "")
	if out := a.CLI("add", "--name", "A\u0308rger", "--", "true"); !strings.Contains(out.Stderr, "exists") {
		t.Error(out)
	}

	want := []string{"after-lower", "cut-off", "queued", "retries", "retries", "unseen"}
	if ran := slices.Sorted(strings.FieldsSeq(a.Read("ledger"))); !slices.Equal(ran, want) {
		t.Errorf("ran %q", ran)
	}
}
