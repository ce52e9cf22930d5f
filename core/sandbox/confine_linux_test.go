package sandbox

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"errand/core/host"
	"errand/core/task"
)

// machine is a user's home folder with a checkout, secrets and Errand's home in it.
type machine struct {
	*testing.T
	user    string
	grounds Grounds
	env     []string
}

func newMachine(t *testing.T) *machine {
	user := View(nil).Resolve(t.TempDir())
	home := host.Home(filepath.Join(user, ".errand"))
	m := &machine{T: t, user: user, env: []string{"HOME=" + user, "PATH=/usr/bin:/bin", "LANG=C", "GORACE=atexit_sleep_ms=0"}}
	m.grounds = Grounds{Folder: m.path("shop"), Home: home, Cache: home.Cache("job"), Run: "1", Mountable: true}
	m.sh(`mkdir -p shop .errand .ssh; echo old-token > .errand/token; echo ssh-key > .ssh/id
		git config --global user.name Test; git config --global user.email test@example.com
		cd shop; git init -q; echo a > a; git add a; git commit -qm First`)
	t.Cleanup(func() { _ = RemoveTree(user) })
	return m
}

func (m *machine) path(name string) string { return filepath.Join(m.user, name) }

// sh runs a line as the user.
func (m *machine) sh(line string) string {
	m.Helper()
	cmd := exec.Command("/bin/sh", "-ec", line)
	cmd.Dir, cmd.Env = m.user, m.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		m.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

// command is a line as a check would run it. The sandbox is set up with m.env, and the line has the usual PATH.
func (m *machine) command(line string) (*exec.Cmd, *Sandbox) {
	m.Helper()
	s, err := New(m.grounds, m.env)
	if err == nil {
		err = s.AddCaches(m.Context())
	}
	if err != nil {
		m.Fatal(err)
	}
	enter, err := s.View.Enter(s.Folder, m.env)
	confine := s.Confine(m.Context())
	if err != nil || confine == nil {
		m.Fatalf("nothing confines here: %v", err)
	}
	argv := slices.Concat(enter, confine, []string{"/bin/sh", "-c", "PATH=$PATH:/usr/bin:/bin; " + line})
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = s.Folder, s.InnerEnv()
	return cmd, s
}

func (m *machine) confined(line string) (string, error) {
	m.Helper()
	cmd, s := m.command(line)
	defer s.Traces.Leave()()
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (m *machine) works(lines ...string) {
	m.Helper()
	for _, line := range lines {
		if out, err := m.confined(line); err != nil {
			m.Errorf("%s: %v\n%s", line, err, out)
		}
	}
}

func (m *machine) fails(lines ...string) {
	m.Helper()
	for _, line := range lines {
		if out, _ := m.confined("if (" + line + "); then echo it worked; else echo it failed; fi"); !strings.Contains(out, "it failed") {
			m.Errorf("%s: %s", line, out)
		}
	}
}

// eachWay runs a test under bubblewrap, and under Landlock with no bwrap on the PATH.
func eachWay(t *testing.T, test func(*machine)) {
	t.Parallel()
	t.Run("bubblewrap", func(t *testing.T) { test(newMachine(t)) })
	t.Run("landlock", func(t *testing.T) {
		m := newMachine(t)
		m.sh(`mkdir bin; for name in git mkdir ln mv cat chmod; do ln -s "$(command -v $name)" bin; done`)
		m.env = host.Setenv(m.env, "PATH="+m.path("bin"))
		test(m)
	})
}

func TestAFolderCanBeChangedAndNothingElse(t *testing.T) {
	eachWay(t, func(m *machine) {
		m.works(
			"umask 077; mkdir -p new/deep && echo b > new/deep/b && echo c >> new/deep/b && test $(stat -c %a new/deep/b) = 600 && mv new old && ln -s old link && ln a hard && rm -r old link hard",
			`printf '#!/bin/sh\n' > tool && chmod +x tool && ./tool && git add -A && git commit -qm Second && echo x > /dev/null && echo x > "$TMPDIR/x"`,
		)
		m.fails("touch ../outside", "echo x >> ../.gitconfig", "chmod 777 ../.gitconfig", "ln -s .. up && touch up/outside", "ln ../.gitconfig mine && echo x >> mine",
			"touch .git/hooks/pre-commit", "echo x >> .git/config", "git config a.b c", "mv .git/hooks .git/old", "mv .git old", "echo .. > .git/commondir", "rm .git/commondir",
			"ln -s .git/hooks hooks && touch hooks/pre-commit", "ln .git/config config && echo x >> config", `touch "$TMPDIR/../private/x"`)
		m.sh("test ! -e shop/.git/commondir; git -C shop fsck")
		m.grounds.Spec.Access = task.ReadOnly
		m.works("cat a")
		m.fails("touch a", "touch b", "rm a")
	})
}

func TestSecretsAreHiddenUntilGranted(t *testing.T) {
	eachWay(t, func(m *machine) {
		m.sh(`echo 'export SHOP_TOKEN=t' > .zshrc; echo 'export EDITOR=vi' > .bashrc; echo password > .netrc; echo key > key.json
			printf 'fund=false\n//localhost/:_authToken=npm-key\n' > .npmrc`)
		m.env = append(m.env, "SHOP_TOKEN=t", "NPM_TOKEN=n", "OWN_SECRET=o", "EDITOR=vi", "GOOGLE_APPLICATION_CREDENTIALS="+m.path("key.json"))
		m.grounds.Spec.Env = map[string]string{"OWN_SECRET": "o"}
		m.works(`test "$EDITOR $OWN_SECRET" = "vi o"`, `grep -q vi ~/.bashrc && grep -q fund "$NPM_CONFIG_USERCONFIG"`)
		m.fails("grep key ~/.ssh/id", "grep pass ~/.netrc", "grep TOKEN ~/.zshrc", "grep key ~/key.json", `cat ~/.npmrc "$NPM_CONFIG_USERCONFIG" | grep npm-key`,
			"printenv SHOP_TOKEN", "printenv NPM_TOKEN", "grep token ~/.errand/token")

		m.grounds.Installs = true
		m.works("grep -q pass ~/.netrc && grep -q npm-key ~/.npmrc && printenv NPM_TOKEN")
		m.fails("grep key ~/.ssh/id", "printenv SHOP_TOKEN")

		m.grounds.Installs, m.grounds.Spec.Allow = false, []string{"path:" + m.user, "path:" + m.path(".errand"), "path:" + m.path(".netrc"), "env:SHOP_TOKEN"}
		m.works("grep -q pass ~/.netrc && printenv SHOP_TOKEN && touch ~/new")
		m.fails("grep key ~/.ssh/id", "grep token ~/.errand/token", "mv ~/.errand ~/moved", "mv ~/.ssh ~/moved")
	})
}

func TestGitKeepsTheUsersSettingsButNoToken(t *testing.T) {
	eachWay(t, func(m *machine) {
		m.sh("git config --global http.extraHeader 'Authorization: s3cret'")
		m.works(`test "$(git config --global user.name)" = Test && git commit --allow-empty -qm Second`)
		m.fails("git config -l | grep s3cret", "grep s3cret ~/.gitconfig")
		m.grounds.Spec.Allow = []string{"path:" + m.path(".gitconfig")}
		m.works("git config -l | grep -q s3cret")
	})
}

func TestGitsNumberedSettingsPassUnlessOneHoldsAToken(t *testing.T) {
	eachWay(t, func(m *machine) {
		m.env = append(m.env, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=http.extraHeader", "GIT_CONFIG_VALUE_0=Accept: text")
		m.works("git config http.extraHeader")
		m.env[len(m.env)-1] = "GIT_CONFIG_VALUE_0=Authorization: Bearer hunter2"
		m.works("git config --list && ! env | grep hunter2")
	})
}

func TestTheCheckoutsGitConfigShowsNoToken(t *testing.T) {
	m := newMachine(t)
	m.sh("git -C shop remote add origin https://me:s3cret@example.com/shop")
	m.works(`test "$(git remote get-url origin)" = https://example.com/shop && git commit --allow-empty -qm Second`)
	m.fails("grep s3cret .git/config", "echo >> .git/config")
	m.grounds.Spec.Allow = []string{"path:.git/config"}
	m.works("grep -q s3cret .git/config")
	m.fails("echo >> .git/config")
}

func TestRoundsInOneCheckoutLeaveNoPlaceholder(t *testing.T) {
	m := newMachine(t)
	m.sh("mkdir shop/.git/modules")
	const makeThem = "mkdir -p shop/.stand-in shop/.git/modules/.stand-in"
	begin := func(name string) (end func()) {
		m.grounds.Cache = m.grounds.Home.Cache(name)
		_, s := m.command("true")
		s.Expect([]string{".stand-in"})
		s.ExpectInGit([]string{".stand-in"})
		defer m.sh(makeThem)
		return s.Traces.Leave()
	}
	first, second := begin("first"), begin("second")
	first()
	m.sh(makeThem)
	second()
	if left := m.sh("find shop -name .stand-in"); left != "" {
		t.Errorf("left: %s", left)
	}
}

func TestWhatErrandWritesLaterStaysHidden(t *testing.T) {
	eachWay(t, func(m *machine) {
		m.grounds.Folder = m.grounds.Home.Work("job")
		m.sh("mkdir -p .errand/work/job")
		cmd, _ := m.command("echo ready; read go; touch mine; cat ../../token ../../damaged/a; echo end")
		in, _ := cmd.StdinPipe()
		out, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			m.Fatal(err)
		}
		_, _ = out.Read(make([]byte, 6))
		m.sh("cd .errand; echo new-token > draft; mv draft token; mkdir damaged; echo rows > damaged/a")
		_ = in.Close()
		if rest, _ := io.ReadAll(out); cmd.Wait() != nil || string(rest) != "end\n" {
			m.Errorf("it read %q", rest)
		}
		m.sh("test -e .errand/work/job/mine")
	})
}

func TestOnlyItsOwnListenersAreInReach(t *testing.T) {
	eachWay(t, func(m *machine) {
		web := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		defer web.Close()
		run := m.TempDir()
		m.env = append(m.env, "XDG_RUNTIME_DIR="+run)
		abstract := fmt.Sprint("errand-test-", os.Getpid())
		for _, address := range []string{filepath.Join(run, "bus"), "@" + abstract} {
			bus, err := net.Listen("unix", address)
			if err != nil {
				m.Fatal(err)
			}
			defer bus.Close()
		}
		sockets := []string{"socat -u /dev/null UNIX-CONNECT:" + filepath.Join(run, "bus"), "socat -u /dev/null ABSTRACT-CONNECT:" + abstract}
		m.sh("PATH=/usr/bin; " + strings.Join(sockets, "; "))
		m.works(`python3 -c 'import socket; s = socket.create_server(("", 0)); socket.create_connection(("127.0.0.1", s.getsockname()[1]))'`,
			`cd "$TMPDIR"; python3 -c 'import socket; s = socket.create_server("own", family=socket.AF_UNIX); socket.socket(socket.AF_UNIX).connect("own")'`)
		m.fails(append(sockets, "curl -sf "+web.URL, "curl -sf --noproxy '' "+web.URL)...)
		m.grounds.Spec.Allow = []string{"host:127.0.0.1"}
		m.works("curl -sf --noproxy '' "+web.URL, "curl -sf --noproxy '' --proxytunnel "+web.URL)
		if out, _ := m.confined("curl -s --noproxy '' " + strings.Replace(web.URL, "127.0.0.1", "localhost", 1)); !strings.Contains(out, `"localhost" was refused`) {
			m.Errorf("another host: %s", out)
		}
		m.grounds.Spec.Network = new(true)
		m.works("curl -sf " + web.URL)
		m.fails(sockets...)
		m.grounds.Spec.Allow = []string{"path:" + filepath.Join(run, "bus")}
		m.works(sockets[0])
	})
}

func TestCommitsWorkInEveryKindOfCheckout(t *testing.T) {
	eachWay(t, func(m *machine) {
		m.sh(`PATH=/usr/bin:/bin; git clone -q shop part; cd shop; mkdir sub; git worktree add -q ../linked; git -c protocol.file.allow=always submodule -q add ../part libs/part
			git config --global commit.gpgsign true; mkdir ../plain; echo "gitdir: $PWD/.git" > ../plain/.git`)
		for folder, config := range map[string]string{"shop/sub": "../.git/modules/libs/part/config", "linked": "../shop/.git/config", "shop/libs/part": "../../.git/modules/libs/part/config"} {
			m.grounds.Folder = m.path(folder)
			m.works("echo b > b && git add b && git commit -qm Second && git status && test -f " + config)
			m.fails("echo x >> "+config, `touch "$(git rev-parse --git-path hooks)/pre-push"`, `echo x > "$(git rev-parse --git-dir)/commondir"`)
		}
		m.grounds.Folder = m.path("plain") // as an agent could have written it
		m.fails("touch ../shop/.git/x")
	})
}

func TestABoxWritesOnlyWhereItMay(t *testing.T) {
	eachWay(t, func(m *machine) {
		m.sh("mkdir .errand/copy .errand/keeper; echo work > .errand/copy/a")
		start, env := Box(m.Context(), append(m.env, "SHOP_TOKEN=t"), m.grounds.Home, []string{m.path(".errand/keeper")}, []string{m.path(".errand/copy")}, nil)
		cmd := exec.Command(start[0], append(start[1:], "/bin/sh", "-c", "cd ..; echo $SHOP_TOKEN; cat copy/a token ../.ssh/id; echo > copy/b; echo > keeper/b && echo kept")...)
		cmd.Dir, cmd.Env = m.path(".errand/keeper"), env
		if out, err := cmd.Output(); string(out) != "\nwork\nkept\n" {
			m.Errorf("%q, %v", out, err)
		}
		m.sh("test ! -e .errand/copy/b")
	})
}

func TestAViewPassesOnSignalsAndTheExitCode(t *testing.T) {
	m := newMachine(t)
	enter, err := View{{From: m.path(".ssh"), At: m.path("shop")}}.Enter(m.path("shop"), m.env)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(enter[0], append(enter[1:], "/bin/sh", "-c", "trap 'exit 7' INT; cat id; while :; do sleep 0.01; done")...)
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(out).ReadString('\n')
	_ = cmd.Process.Signal(os.Interrupt)
	if _ = cmd.Wait(); line != "ssh-key\n" || cmd.ProcessState.ExitCode() != 7 {
		t.Errorf("it read %q and ended with %s", line, cmd.ProcessState)
	}
}

func TestInstallingStartsFromAnEmptyCacheAndLeavesItsDownloads(t *testing.T) {
	eachWay(t, func(m *machine) {
		m.sh("mkdir -p .npm/_cacache; echo theirs > .npm/_cacache/a; echo {} > shop/package.json")
		m.works(`cd "$npm_config_cache/_cacache" && grep -q theirs a && echo agent > planted`, `cd "$npm_config_cache/_cacache" && test -e planted`)
		m.grounds.Installs = true
		m.works(`git config core.hooksPath .husky && cd "$npm_config_cache/_cacache" && grep -q theirs a && test ! -e planted && echo new > fetched`)
		m.grounds.Installs = false
		m.works(`test -e "$npm_config_cache/_cacache/fetched"`, `cd "$npm_config_cache/_cacache"; (echo spoilt > a) 2>/dev/null; true`)
		m.sh(`test "$(cat .npm/_cacache/*)" = theirs`)
	})
}

func TestALinkLeftInTheCacheLeadsNowhere(t *testing.T) {
	eachWay(t, func(m *machine) {
		m.sh("mkdir victim; echo {} > shop/package.json")
		m.works(`cd "$TMPDIR/.." && rm -rf npm settings envs && ln -s ~/victim npm && ln -s ~/victim settings && ln -s ~/victim envs`)
		m.sh("mkdir -p .npm/_cacache; echo theirs > .npm/_cacache/a; echo _authToken=a > .npmrc")
		m.works(`grep -q theirs "$npm_config_cache/_cacache/a" && touch "$npm_config_cache/b"`)
		m.sh("PATH=/usr/bin:/bin; rmdir victim")
	})
}
