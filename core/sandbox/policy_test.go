//go:build unix

package sandbox

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"errand/core/task"
)

func TestWhichVariablesAreSecrets(t *testing.T) {
	for want, entries := range map[bool]string{
		true: `GITHUB_TOKEN= AWS_SECRET_ACCESS_KEY= AWS_ACCESS_KEY_ID= OPENAI_API_KEY= PGPASSWORD= MYSQL_PWD= npm_config__authToken= GH_PAT= SENTRY_DSN=
			SSH_AUTH_SOCK= SLACK_WEBHOOK_URL= BW_SESSION= MIRROR=https://glpat-abc@example.com apikey= DATABASE_URL=postgres://shop:hunter@db/shop`,
		false: `PATH= PWD= OLDPWD= GIT_AUTHOR_NAME= XAUTHORITY= KEYBOARD_LAYOUT= TOKENIZERS_PARALLELISM= MAX_THINKING_TOKENS= GIT_CONFIG_KEY_0= XDG_SESSION_TYPE= SKIP_AUTH=1 USE_TOKEN=false
			DATABASE_URL=postgres://shop@db:5432/shop https_proxy=http://me:hunter@proxy`,
	} {
		for entry := range strings.FieldsSeq(entries) {
			if name, value, _ := strings.Cut(entry, "="); IsSecret(name, value) != want {
				t.Errorf("%s is a secret: %t", entry, !want)
			}
		}
	}
}

func TestWhichProfilesSetASecret(t *testing.T) {
	for want, lines := range map[bool][]string{
		true:  {"export A=1 B_TOKEN=x", `alias gh="GH_TOKEN=x gh"`, "set -gx API_KEY x", "PGPASSWORD='$x'", `export API_KEY="${API_KEY:-x}"`, "DB=postgres://a:b@db"},
		false: {"# export API_KEY=x", "export GH_TOKEN=$(gh auth token)", `export SSH_AUTH_SOCK="$HOME/agent"`, "API_KEY=''", "export SKIP_AUTH=1"},
	} {
		for _, line := range lines {
			if setsSecret(line) != want {
				t.Errorf("%s sets a secret: %t", line, !want)
			}
		}
	}
}

func TestWhichLinesRunTheFoldersCode(t *testing.T) {
	env := []string{"PATH=/usr/bin:/bin", "HOME=/home/user"}
	for want, lines := range map[bool][]string{
		true: {
			"./gate.sh", "sh gate.sh", "bash -e scripts/gate.sh", "/shop/gate", `"$PWD/gate"`, ". ./env; true", "make -q", "! npm run -s lint", "A=1 timeout 5 npm test",
			"git fetch && python3.12 gate.py", "python3 -m gate", `node -e 'require("./a")'`, `test -n "$(./gate)"`, "sh -c 'true; make'", "cat gate | sh", "sh < gate",
			"$(cat name)", `eval "$(cat gate)"`, "cd sub && cargo check", "cd /srv; make", "make -C /shop", `find . -exec ./gate {} \;`, "awk -f gate.awk log", "if (",
		},
		false: {
			"git fetch -q && git log HEAD..origin/main | grep .", "test -f gate.sh", "grep make Makefile", "curl -s localhost | jq -e .new", "~/bin/gate ./data", "sh /opt/gate.sh data",
			"python3 ~/gate.py", "sh -c 'test -s a'", "ssh build make", "docker ps -q | grep .", "timeout 5 cat gate.sh", "find . -name make", "! npm outdated", "awk '{print}' log",
		},
	} {
		for _, line := range lines {
			if RunsCodeOf(line, "/shop", env) != want {
				t.Errorf("%s runs the folder's code: %t", line, !want)
			}
		}
	}
}

func TestWhatARefusalOffers(t *testing.T) {
	p := Policy{
		Level: task.Workspace, Folder: "/home/user/shop", UserHome: "/home/user", Withheld: []string{"SHOP_TOKEN"},
		Hidden: []string{"/home/user/.aws", "/home/user/.errand", "/home/user/.profile"},
		Stores: []string{"/home/user/.aws", "/home/user/.profile"}, Profiles: []string{"/home/user/.profile"},
	}
	for _, c := range []struct {
		command, output string
		failed          bool
		want            string
	}{
		{"ls ~/.aws", "", false, "[path:/home/user/.aws]"},
		{"deploy", "Unable to locate credentials", true, "[path:/home/user/.aws]"},
		{"deploy", "KeyError: 'SHOP_TOKEN'", true, "[env:SHOP_TOKEN]"},
		{"deploy", "MY_SHOP_TOKEN is not set", true, "[]"},
		{"SHOP_TOKEN=test sh -c 'echo $SHOP_TOKEN'", "", false, "[]"},
		{"grep -r env.SHOP_TOKEN .", "a.js: process.env.SHOP_TOKEN", false, "[]"},
		{"curl", "CONNECT tunnel failed\ndeny network-outbound example.com:443 (user denied)", true, "[host:example.com]"},
		{"ssh", "Could not resolve hostname", true, "[network]"},
		{"touch", "touch: cannot touch '/srv/a': Read-only file system", true, "[path:/srv]"},
		{"git commit -m 'Explain ~/.aws and $SHOP_TOKEN'; grep -r '~/.aws' .", "", false, "[]"},
		{"cat > ci.sh <<'END'\necho $SHOP_TOKEN ~/.aws\nEND", "", false, "[]"},
		{`bash -c 'echo "${SHOP_TOKEN}"'`, "", false, "[env:SHOP_TOKEN]"},
		{"npm test", "FAIL reports a read-only file system\nexpected \"operation not permitted\"", true, "[]"},
		{"make", "bash: /home/user/.profile: Permission denied\n/home/user/.bashrc: line 3: /home/user/.profile: Permission denied", true, "[]"},
		{"make", "cat: /home/user/.profile: Permission denied", true, "[path:/home/user/.profile]"},
		{"./tool", "sh: ./tool: Permission denied", true, "[]"},
		{"cat", "cat: /etc/shadow: Permission denied", true, "[]"},
	} {
		offers := []string{}
		for _, r := range p.Refusals(c.command, c.output, c.failed) {
			offers = append(offers, r.Allow)
		}
		if got := fmt.Sprint(offers); got != c.want {
			t.Errorf("%s (%s) offers %s, want %s", c.command, c.output, got, c.want)
		}
	}
}

func TestSeatbeltProfileQuotesPathsAndPutsTheInnerLast(t *testing.T) {
	profile := seatbeltProfile(Policy{Level: task.Workspace, Folder: `/home/a "b"`, Hidden: []string{"/home"}, Frozen: []string{`/home/a "b"/config`}})
	rest := profile
	for _, want := range []string{"(deny network-outbound)", `(subpath "/home"))(allow`, `file-write* network-outbound (subpath "/home/a \"b\""))`, `(deny file-write* (subpath "/home/a \"b\"/config"))`} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%s lacks %s in its place", profile, want)
		}
	}
}

func TestSeatbeltOpensTrustdOnlyWithAHost(t *testing.T) {
	for closed, policies := range map[bool][]Policy{true: {{}}, false: {{Network: true}, {Hosts: []string{"example.com"}}}} {
		for _, p := range policies {
			if profile := seatbeltProfile(p); strings.Contains(profile, "trustd") != closed {
				t.Errorf("%+v: %s", p, profile)
			}
		}
	}
}

func TestTracesOutliveNeitherACrashNorTheLastRound(t *testing.T) {
	folder, cache := View(nil).Resolve(t.TempDir()), filepath.Join(t.TempDir(), "cache", "job")
	in := func(name string) string { return filepath.Join(folder, name) }
	left := func(want string) {
		t.Helper()
		if names, _ := fs.Glob(os.DirFS(folder), "*"); strings.Join(names, " ") != want {
			t.Errorf("left: %q, want %q", names, want)
		}
	}
	if err := os.WriteFile(in("work"), []byte("the agent's"), 0o600); err != nil {
		t.Fatal(err)
	}
	shared := Traces{Pins: []string{in("commondir")}}
	first, second := shared.Leave(), shared.Leave()
	first()
	left("commondir work")
	second()
	left("work")

	Traces{Litter: []string{in("blank"), in("work")}, Blanks: []string{in("blank")}, Record: recordOf(cache)}.Leave()
	left("blank work")
	Sweep(cache)
	left("work")
}

func TestModeAgreesWithTheRules(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	places := strings.Fields("/a /a/b /a/b/c /a/bb /a/b-c /d /d/a")
	some := func() []string {
		return []string{places[random.IntN(len(places))], places[random.IntN(len(places))]}[:random.IntN(3)]
	}
	for range 500 {
		p := Policy{Level: task.Workspace, Folder: places[random.IntN(len(places))], Hidden: some(), Readable: some(), Open: some(), Frozen: some()}
		for _, path := range places {
			if got, want := p.Mode(path+"/x"), modeOf(p.Rules(), path+"/x"); got != want {
				t.Fatalf("%s in %+v: %d, want %d", path, p, got, want)
			}
		}
	}
}
