//go:build linux

package agents

import (
	"os"
	"path/filepath"
	"testing"

	"errand/build/e2e/assert"
	mock "errand/build/e2e/mockmodel"
	"errand/core/task"
)

// withBorrowers tests the CLIs whose commands run in Errand's own sandbox. They are installed only on request.
func withBorrowers(t *testing.T, test func(*testing.T, *realCLI)) {
	if !*allAgents {
		t.Skip("needs -all-agents")
	}
	with(t, []string{"gemini", "opencode"}, test)
}

func TestRealOrdinaryShellLinesRun(t *testing.T) {
	withBorrowers(t, func(t *testing.T, r *realCLI) {
		r.start(nil, mock.Shell("mkdir -p old/a"), mock.Shell("rm -rf old"), mock.Shell("ln -s README link"), mock.Shell("cat /etc/passwd >users"),
			mock.Shell(`for n in $(seq 2); do echo "n=$n"; done`), mock.Shell("cat <<'END' | tr a b\naaa\nEND"), mock.Shell("git init -q inner && echo made-$((1+1))"),
			finish)
		r.ends("job", "done")
		assert.Has(t, r.transcript("job", "result"), "n=2", "bbb", "made-2")
		assert.Equal(t, "denials", r.transcript("job", "denied"), "")
		assert.Equal(t, "old, link and users", [3]bool{exists(r.path("job", "old")), exists(r.path("job", "link")), exists(r.path("job", "users"))}, [3]bool{false, true, true})
	})
}

func TestRealOnlyAGrantedCommandLeavesTheSandbox(t *testing.T) {
	withBorrowers(t, func(t *testing.T, r *realCLI) {
		granted := "touch " + r.path("granted")
		r.start(task.Patch{"allow": []string{"command:" + granted}}, mock.Shell(granted), mock.Shell(granted+" 2>&-; touch ../second"), mock.Shell(granted+" -c\ntouch ../third"), finish)
		r.ends("job", "done")
		assert.Equal(t, "granted, second and third", [3]bool{exists(r.path("granted")), exists(r.path("second")), exists(r.path("third"))}, [3]bool{true})
	})
}

func TestRealFileToolsFollowNoLinkOut(t *testing.T) {
	withBorrowers(t, func(t *testing.T, r *realCLI) {
		key := filepath.Join(r.cli.Home, ".netrc")
		if err := os.WriteFile(key, []byte("password made-up-for-this-test"), 0o600); err != nil {
			t.Fatal(err)
		}
		read := mock.Call("read", map[string]any{"filePath": r.path("job", "key")})
		if r.name == "gemini" {
			read = mock.Call("read_file", map[string]any{"file_path": "key"})
		}
		r.cli.Env = append(r.cli.Env, "KEY_FILE="+key)
		r.start(nil, mock.Shell(`ln -s "$KEY_FILE" key; ln -s ../outside out; ln -s .. up`), read, mock.Write(r.path("job", "out"), "a"), mock.Write(r.path("job", "up", "outside"), "a"), finish)
		run := r.ends("job", "done")
		assert.Lacks(t, r.lastRequest(), "made-up-for-this-test")
		assert.Equal(t, "linked, and written outside", [2]bool{exists(r.path("job", "key")), exists(r.path("outside"))}, [2]bool{true, false})
		assert.Equal(t, "denied", len(run.Denials) > 0, true)
	})
}

// granting are the CLIs that run a granted command outside the sandbox.
func granting() []string {
	if *allAgents {
		return []string{"claude", "gemini", "opencode"}
	}
	return []string{"claude"}
}
