package sandbox

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/message"
)

// Ubuntu restricts user namespaces through AppArmor. On 24.04 bubblewrap cannot start without a
// profile. From 25.04 it has one, under which what it starts can make no sandbox of its own.

// system is the root below which AppArmor's files are read.
var system = "/"

const (
	restriction  = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns" // only Ubuntu's kernels have it
	stockProfile = "/etc/apparmor.d/bwrap-userns-restrict"
)

func systemHas(path string) bool {
	_, err := os.Stat(filepath.Join(system, path))
	return err == nil
}

// cannotStart explains a bubblewrap that failed its probe.
func cannotStart(bwrap string, err error) *Lack {
	lack := &Lack{Broken: true, Cause: message.New("sandbox.cannot-start", fmt.Sprintf("%.200s", err)), Fix: message.New("sandbox.allow-namespaces")}
	if on, _ := os.ReadFile(filepath.Join(system, restriction)); strings.TrimSpace(string(on)) == "1" {
		lack.offerProfile(bwrap)
	}
	return lack
}

// Nester is Confiner, for a bubblewrap in which another sandbox is to start, as in every view.
func Nester(ctx context.Context, env []string) (string, *Lack) {
	bwrap, lack := Confiner(ctx, env)
	if lack != nil || !systemHas(stockProfile) {
		return bwrap, lack
	}
	if err := probe(ctx, bwrap, slices.Concat(View(nil).flags(), []string{"--", bwrap}, isolation(false))); err != nil {
		lack = &Lack{Broken: true, Cause: message.New("sandbox.cannot-nest"), Fix: message.New("sandbox.allow-namespaces")}
		lack.offerProfile(bwrap)
		return "", lack
	}
	return bwrap, nil
}

// offerProfile gives the commands that let bubblewrap, and what it starts, use user namespaces.
// The profile has the name of Ubuntu's own, which it so replaces: with two for one program, neither would apply.
func (l *Lack) offerProfile(bwrap string) {
	path, name := View(nil).Resolve(bwrap), "bwrap"
	if path != "/usr/bin/bwrap" {
		name = "errand-bwrap"
	}
	if strings.ContainsAny(path, "\"'\\*?[]{}^@\n") { // AppArmor or the shell would read these
		return
	}
	if name == "bwrap" && systemHas(stockProfile) {
		l.Commands = []string{"sudo ln -sf " + stockProfile + " /etc/apparmor.d/disable/"}
	}
	l.Fix, l.Commands = message.New("sandbox.add-profile"), append(l.Commands,
		fmt.Sprintf(`echo 'abi <abi/4.0>, profile %s "%s" flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/%[1]s`, name, path),
		"sudo apparmor_parser -r /etc/apparmor.d/"+name)
}
