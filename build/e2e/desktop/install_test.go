//go:build linux

package desktop

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"errand/build/e2e/desk"
	mock "errand/build/e2e/mockmodel"
	"errand/build/e2e/rig"
	"errand/core/api"
	"errand/core/host"
	"errand/core/ops"
	"errand/core/task"
)

var cleanRoots = flag.Bool("clean-roots", false, "install and build in fresh Debian roots; needs root and the network, and takes long")

const rootHome = "/home/test user" // every path in the root has a space in it

// A root is a minimal Debian with Go, git, sudo, an unprivileged user and this repository's HEAD in /srv/errand.
type root struct {
	t    *testing.T
	dir  string
	desk *desk.Desk
}

func runVerbosely(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	cmd.Stdout, cmd.Stderr = t.Output(), t.Output()
	must(t, cmd.Run())
}

func newRoot(t *testing.T) *root {
	t.Helper()
	if !*cleanRoots {
		t.Skip("needs -clean-roots")
	}
	r := &root{t: t, dir: t.TempDir(), desk: desk.Start(t, desk.Options{})}
	runVerbosely(t, exec.Command(filepath.Join(rig.Root(), "build", "packaging", "clean-root"), "make", r.dir, rootHome))
	for _, folder := range []string{r.desk.Dir, r.desk.Dir + "/run"} { // the bus's socket
		must(t, os.Chmod(folder, 0o755))
	}
	r.copyIn(rig.FakeAgent(t), "/opt/fakeagent")
	return r
}

func (r *root) copyIn(file, target string) {
	r.t.Helper()
	must(r.t, exec.Command("install", file, r.dir+target).Run())
}

// command prepares a line to run in the root, in a login shell of its user, on the desktop.
func (r *root) command(line string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(rig.Root(), "build", "packaging", "clean-root"), "enter", r.dir, r.desk.Dir, "bash", "-lec", "cd; "+line)
	cmd.Env = slices.Concat(r.desk.Env, []string{
		"HOME=" + rootHome, "XDG_RUNTIME_DIR=/tmp", "PATH=/usr/sbin:/usr/bin", "NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt",
	})
	return cmd
}

func (r *root) run(line string) {
	r.t.Helper()
	runVerbosely(r.t, r.command(line))
}

// app waits for the root's Errand to answer.
func (r *root) app() (*rig.App, ops.Status) {
	r.t.Helper()
	app := rig.New(r.t)
	app.Home = host.Home(r.dir + rootHome + "/.errand")
	app.Client = api.NewClient(app.Home)
	r.desk.Wait("Errand to start", app.Home.Locked)
	var status ops.Status
	r.desk.Wait("Errand to answer", func() bool {
		status, _ = rig.Try(app, ops.AppStatus, ops.None{})
		return status.Desktop
	})
	return app, status
}

// logInAndRunATask goes from the autostart entry to a finished run, and leaves Errand running.
func (r *root) logInAndRunATask(shot string) *rig.App {
	r.t.Helper()
	r.run("sudo apt-get -qq install -y --no-install-recommends dex >/dev/null; errand autostart on")
	r.desk.SpawnCommand(r.command("dex --autostart --search-paths ~/.config/autostart"))
	app, status := r.app()
	if windows := r.desk.Windows(status.PID); len(windows) > 0 {
		r.t.Fatalf("the start at login opened %v", windows)
	}
	r.desk.ClickTray(1)
	r.runATask(app, status.PID, shot)
	return app
}

func (r *root) runATask(app *rig.App, pid int, shot string) {
	r.t.Helper()
	app.Set("agents.claude.command", "/opt/fakeagent")
	runFromKeyboard(r.t, r.desk, app, r.desk.WaitWindow(pid))
	shoot(r.desk, shot)
}

// readme gives the README's commands: "shell" for those that install, and "sh" for those in a project.
func (r *root) readme(language string) string {
	return strings.Join(rig.Fenced(rig.Page(r.t, "README.md"), language), "")
}

// followTheReadme takes a project with a failing test through the README's commands, with the real Claude Code on the mock model.
// Errand must not be running, and is left so.
func (r *root) followTheReadme() {
	r.t.Helper()
	cli := mock.Start(r.t, mock.Shell("sed -i 's/a - b/a + b/' cart.js && npm test"), mock.Done("The total subtracted.")).CLI(r.t, "claude")
	r.copyIn(cli.Path, "/usr/local/bin/claude")
	var profile strings.Builder
	for name, value := range cli.EnvMap() {
		if !slices.Contains([]string{"HOME", "PATH", "SHELL", "TMPDIR"}, name) {
			profile.WriteString("export " + name + "=" + value + "\n")
		}
	}
	must(r.t, os.WriteFile(r.dir+"/etc/profile.d/model.sh", []byte(profile.String()), 0o644))
	rig.CopyShop(r.t, r.dir+"/opt/shop")
	r.run(`sudo apt-get -qq install -y --no-install-recommends npm >/dev/null; npm config set update-notifier=false
		git config --global user.name me; git config --global user.email me@localhost
		cp -R /opt/shop .; cd shop; sed -i 's/a + b/a - b/' cart.js; git init -q -b main; git add .; git commit -qm Start`)

	r.run("errand; errand config unset agents.claude.command; errand doctor")
	_, status := r.app()
	r.desk.WaitWindow(status.PID)
	r.run("cd shop; set -x\n" + r.readme("sh") +
		`git log -1 --stat main | grep Errand-Run:; test -z "$(git status --porcelain)"; npm test >/dev/null`)
	shoot(r.desk, "merged-"+r.t.Name())
	r.run("errand quit")
}

func TestTheDebInACleanRoot(t *testing.T) {
	r := newRoot(t)
	runVerbosely(t, exec.Command(filepath.Join(rig.Root(), "build", "package"), "linux"))
	debs, err := filepath.Glob(filepath.Join(rig.Root(), "build", "out", "packages", "*.deb"))
	must(t, err)
	r.copyIn(debs[0], "/opt/errand.deb")
	r.run(`sudo apt-get -qq update; sudo apt-get -qq install -y --no-install-recommends /opt/errand.deb desktop-file-utils >/dev/null
		test -z "$(dpkg-query -W -f '${Package}\n' | grep -e '-dev$')"
		test "$(errand --version)" = "errand $(dpkg-query -W -f '${Version}' errand)"
		desktop-file-validate /usr/share/applications/errand.desktop`)
	app := r.logInAndRunATask("installed-deb")

	// An upgrade under a running task.
	app.Add(shell("long", "", "until [ -e ~/go-on ]; do sleep 0.1; done"))
	app.WaitFor("long", task.Running, "")
	r.run("sudo dpkg -i /opt/errand.deb; errand quit; errand; touch go-on")
	app.WaitFor("long", task.Done, "")
	r.run("errand quit; sudo apt-get -qq purge -y errand; test ! -e /usr/bin/errand; test -e .errand/errand.db")

	r.run("cd /opt; sudo apt install -y ./errand.deb >/dev/null") // as the manual has it, with what the package recommends
	r.followTheReadme()
}

func TestRunAndInstallFromAFreshClone(t *testing.T) {
	r := newRoot(t)
	r.run("git clone -q file:///srv/errand checkout")
	running := r.desk.SpawnCommand(r.command("checkout/build/run"))
	for running.Running() && !strings.Contains(running.Output(), "starting Errand") { // longer than any other wait
		r.desk.Run("sleep", "1")
	}
	t.Log(running.Output())
	mustContain(t, running.Output(), "installing with apt")
	app, status := r.app()
	r.runATask(app, status.PID, "fresh-run")
	rig.Do(app, ops.TaskDelete, ops.Name{Name: "typed"})
	rig.Do(app, ops.AppQuit, ops.Quit{})
	if code := running.Wait(); code != 0 {
		t.Fatalf("build/run ended with %d", code)
	}

	r.run("cd checkout\n" + r.readme("shell") + "errand quit; cd; rm -rf checkout; sudo apt-get -qq purge -y libwebkit2gtk-4.1-dev >/dev/null")
	r.logInAndRunATask("installed-home")
	r.run("errand quit")
	r.followTheReadme()
	r.run(`dex .local/share/applications/errand.desktop >/dev/null 2>&1`)
	r.app()
	r.run(`errand-uninstall; test -e .errand/errand.db; test -z "$(find .local .config -ipath '*errand*' -not -type d)"`)
}

func TestAllChecksPassInAFreshClone(t *testing.T) {
	newRoot(t).run("git clone -q file:///srv/errand checkout; checkout/build/test")
}
