//go:build linux

package channels

import (
	"io"
	"mime"
	"mime/quotedprintable"
	"net/mail"
	"strings"
	"testing"

	"errand/build/e2e/assert"
	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

// What a job may write. Each service's rules for it are tested in package receiver.
const (
	loudTitle  = "构建 <!channel> @everyone $(touch ran) =?utf-8?q?a=0Ab?="
	loudOutput = `printf '\033[31m<@U1> [here](https://x.test)\n.\nBcc: c@x.test\nActions: view, Open, https://x.test\nthe end\n'; exit 3`
)

func TestEachServiceGetsTheResult(t *testing.T) {
	a := serve(t)
	web, posts := webServer(t, nil)
	smtp, letters := mailServer(t, nil, false)
	a.OK("channel", "add", "ntfy", web+"/"+secret)
	a.OK("config", "set", "channels.slack.url", web+"/services/T1/B1/"+secret)
	a.OK("config", "set", "channels.discord", web+"/api/webhooks/1/"+secret)
	a.CLIWithInput(web+"/bot1:"+secret+"/sendMessage?chat_id=5\r\n", "channel", "add", "telegram", "-")
	a.OK("channel", "add", "mail", "smtp://me:"+secret+"@"+smtp+"?from=a@x.test&to=b@x.test")
	a.OK("channel", "add", "log", "--command", `{ echo "$ERRAND_NOTICE $ERRAND_NOTICE_TASK $ERRAND_NOTICE_STATE" $ERRAND_NOTICE_TITLE; cat; } >got`)
	run(a, "build", loudOutput, "title", loudTitle)

	for _, post := range posts.await(t, 4) {
		assert.Has(t, post, "Task build, run 1", "the end")
	}
	assert.Has(t, strings.Join(posts.all(), "\n"), "&lt;!channel&gt;", `"allowed_mentions":{"parse":[]}`, `"type":"pre"`, "/"+secret+"\n=?utf-8?b?")

	letter, err := mail.ReadMessage(strings.NewReader(letters.await(t, 1)[0]))
	if err != nil {
		t.Fatal(err)
	}
	subject, _ := new(mime.WordDecoder).DecodeHeader(letter.Header.Get("Subject"))
	body, _ := io.ReadAll(quotedprintable.NewReader(letter.Body))
	assert.Has(t, strings.ReplaceAll(subject, "\u200b", ""), loudTitle+": failed")
	assert.Has(t, string(body), "\n.\nBcc: c@x.test\n", "the end")
	if h := letter.Header; strings.Join(h["Envelope-To"], "") != "<b@x.test>" || h.Get("Bcc") != "" || !strings.HasPrefix(h.Get("Content-Type"), "text/plain") {
		t.Errorf("%v", h)
	}

	drained(a, "log")
	assert.Has(t, a.Read("got"), "ended build failed "+loudTitle, "\n\n<@U1> [here](https://x.test)\n")
	if a.OK("channel", "test", "log"); !strings.Contains(a.Read("got"), "A test from Errand\n\nThe channel log works.\n") {
		t.Errorf("the test gave %q", a.Read("got"))
	}
	assert.Has(t, a.OK("report", "build"), "Channel: delivered to log")
}

func TestChannelsFollowNotifyAndCarryNotices(t *testing.T) {
	a := serve(t)
	web, got := webServer(t, nil)
	a.Set("channels.phone", web+"/services/T1/B1/"+secret, "notifications", false)
	run(a, "quiet", "false", "notify", "never")
	run(a, "fine", "true", "notify", "failure")
	run(a, "broken", "false", "notify", "failure")
	assert.Has(t, got.await(t, 1)[0], "broken: failed")

	a.Add(task.Patch{"name": "agent", "prompt": "Work", "env": map[string]string{"FAKE_AGENT_SCRIPT": a.Write("script", "done\n")}})
	assert.Has(t, got.await(t, 2)[1], "agent: done", "All done.")

	a.Set("language", "zh-CN")
	rig.Do(a, ops.TaskCreate, ops.NewTask{Task: task.Patch{"name": "asked", "command": "true"}, Assistant: true})
	assert.Has(t, got.await(t, 3)[2], "需要批准", "errand approve asked")
	if drained(a, "phone"); len(got.all()) != 3 {
		t.Errorf("%q", got.all())
	}
}
