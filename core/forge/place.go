package forge

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"errand/core/host"
	"errand/core/message"
)

// Place is a repository on a code host.
type Place struct {
	Host string // that of its pages
	Path string // OWNER/NAME
}

// Locate finds a remote's place from its address, as it is written and as git's insteadOf rewrites it.
// A full address counts as written, since it may be rewritten to a mirror.
func Locate(ctx context.Context, remote, written, rewritten string, env []string) (Place, error) {
	u := parse(written)
	if u == nil || !strings.Contains(written, "://") && !strings.Contains(written, "@") {
		u = parse(rewritten)
	}
	if u == nil {
		return Place{}, message.Error("forge.no-host", remote)
	}
	place := Place{u.Host, strings.TrimSuffix(strings.Trim(u.Path, "/"), ".git")}
	if !strings.HasPrefix(u.Scheme, "http") {
		place.Host = behindAlias(ctx, u.Hostname(), env)
	}
	place.Host = strings.ToLower(place.Host)
	place.Host = cmp.Or(publicHosts[place.Host], place.Host)
	return place, nil
}

// publicHosts gives the host of the pages for each name under which the large hosts serve git.
var publicHosts = map[string]string{
	"github.com": "github.com", "www.github.com": "github.com", "ssh.github.com": "github.com",
	"gitlab.com": "gitlab.com", "www.gitlab.com": "gitlab.com", "altssh.gitlab.com": "gitlab.com",
}

// parse gives nil for a folder.
func parse(address string) *url.URL {
	if before, after, isShort := strings.Cut(address, ":"); isShort && len(before) > 1 && !strings.Contains(before, "/") && !strings.HasPrefix(after, "//") {
		address = "ssh://" + before + "/" + after
	}
	if u, err := url.Parse(address); err == nil && u.Host != "" && u.Scheme != "file" {
		return u
	}
	return nil
}

// hostOf reads a host's name, with or without a scheme.
func hostOf(name string) *url.URL {
	if _, rest, hasScheme := strings.Cut(name, "://"); hasScheme {
		name = rest
	}
	return &url.URL{Host: strings.ToLower(strings.TrimSuffix(name, "/"))}
}

// behindAlias asks ssh which host its configuration means by a name. That connects to nothing.
func behindAlias(ctx context.Context, name string, env []string) string {
	ssh, err := host.LookPath("ssh", "", env)
	if err != nil || publicHosts[name] != "" {
		return name
	}
	cmd := host.Command(ctx, ssh, "-G", "--", name)
	cmd.Env = env
	settings, _ := cmd.Output() // then it is taken for no alias
	for line := range strings.Lines(string(settings)) {
		if meant, found := strings.CutPrefix(line, "hostname "); found {
			return strings.TrimSpace(meant)
		}
	}
	return name
}
