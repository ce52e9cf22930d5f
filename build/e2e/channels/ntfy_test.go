//go:build linux && ntfy

package channels

import (
	"encoding/json"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"errand/build/e2e/assert"
	"errand/build/e2e/rig"
)

// realNtfy starts the server that $NTFY names, as build/test sets it. Only "me" may write to it.
func realNtfy(a *rig.App) (address string) {
	t := a.T
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address = listener.Addr().String()
	_ = listener.Close()
	config := a.Write("server.yml", "listen-http: "+address+"\nbase-url: http://"+address+"\nattachment-cache-dir: "+filepath.Join(a.User, "files")+
		"\nauth-file: "+filepath.Join(a.User, "users.db")+"\nauth-default-access: read-only\n")
	server := exec.Command(os.Getenv("NTFY"), "serve", "--config", config)
	server.Env = []string{}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Process.Kill(); _ = server.Wait() })
	rig.Until(t, "ntfy to listen", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	add := exec.Command(os.Getenv("NTFY"), "user", "--config", config, "add", "--role=admin", "me")
	add.Env = []string{"NTFY_PASSWORD=" + secret}
	if out, err := add.CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	return address
}

func TestRealNtfy(t *testing.T) {
	a := serve(t)
	server := realNtfy(a)
	a.OK("channel", "add", "phone", "http://"+server+"/runs")
	run(a, "build", "seq -f '%0300g 构' 500; "+loudOutput, "title", loudTitle)
	assert.Has(t, a.CLI("channel", "test").String(), "exit 1", "403 Forbidden")
	a.Set("channels.phone.url", "ntfy://me:"+secret+"@"+server+"/runs?scheme=http&priority=high")
	drained(a, "phone")

	response, err := http.Get("http://" + server + "/runs/json?poll=1")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var got map[string]any
	messages := json.NewDecoder(response.Body)
	if err := messages.Decode(&got); err != nil || messages.More() {
		t.Fatalf("want one message: %v, %v", got, err)
	}
	// So it has no actions, click, attachment or content_type.
	if fields := strings.Join(slices.Sorted(maps.Keys(got)), " "); fields != "event expires id message priority time title topic" {
		t.Errorf("%v", got)
	}
	assert.Has(t, strings.ReplaceAll(got["title"].(string), "\u200b", ""), loudTitle+": failed")
	assert.Has(t, got["message"].(string), "Task build, run 1", "500 构\n<@U1> [here](https://x.test)\n", "Actions: view, Open, https://x.test\nthe end")
}
