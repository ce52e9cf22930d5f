package sandbox

import (
	"cmp"
	_ "embed" // for the script
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"errand/core/host"
)

//go:embed yarn.cjs
var yarnScript string

// addSettings tells tools what they need to know of the sandbox, and gives them the user's
// settings without the credentials.
func (c *caches) addSettings() error {
	in := func(names ...string) string { return filepath.Join(c.Cache, filepath.Join(names...)) }
	add := func(variable, words string) {
		c.Inner[variable] = strings.TrimSpace(cmp.Or(c.Inner[variable], host.Getenv(c.user.env, variable)) + " " + words)
	}
	var failure error
	// pass puts one of the user's files into the cache, and tells whether it had to be cleaned.
	pass := func(place, to string) (cleaned bool) {
		for _, from := range c.user.paths(place) {
			if failure = cmp.Or(failure, c.makeFolder(filepath.Dir(to))); failure != nil {
				return false
			}
			if cleaned = c.Mode(from) == Hide && credential().MatchString(readSmall(from)); cleaned {
				failure = replaceFile(to, strings.NewReader(withoutCredentials(from)))
			} else {
				failure = cmp.Or(RemoveTree(to), os.Symlink(from, to))
			}
		}
		return cleaned
	}
	c.set("npm_config_update_notifier", "false")
	c.set("NO_UPDATE_NOTIFIER PIP_DISABLE_PIP_VERSION_CHECK", "1")
	c.set("YARN_DISABLE_SELF_UPDATE_CHECK", "true")
	if !c.Connects() { // or npm and Go ask a registry even when they have all that they need
		if !strings.Contains(host.Getenv(c.user.env, "GOPROXY"), "file:") {
			c.set("GOPROXY", "off")
		}
		c.set("npm_config_audit", "false")
		c.set("npm_config_prefer_offline", "true")
	}
	if c.uses("pnpm-lock.yaml") { // a hard link would tie the project to the task's cache
		c.set("pnpm_config_package_import_method npm_config_package_import_method", "clone-or-copy")
		c.set("pnpm_config_update_notifier", "false")
	}
	c.set("UV_LINK_MODE", "copy")
	c.set("POETRY_CACHE_DIR", filepath.Join(cmp.Or(c.Inner["XDG_CACHE_HOME"], in("xdg")), "pypoetry"))
	if to := in("settings", ".npmrc"); pass("$npmrc", to) {
		c.Inner["NPM_CONFIG_USERCONFIG"], c.Inner["npm_config_userconfig"] = to, to
	}
	var forYarn bool
	for _, name := range []string{".npmrc", ".yarnrc", ".yarnrc.yml"} {
		forYarn = c.uses("yarn.lock") && pass("~/"+name, in("settings", "yarn", name)) || forYarn
	}
	if script := in("settings", "yarn", "read.cjs"); forYarn {
		failure = cmp.Or(failure, replaceFile(script, strings.NewReader(yarnScript)))
		add("NODE_OPTIONS", "--require "+strconv.Quote(script))
	}
	if to := in("settings", "pip.conf"); pass("$config/pip/pip.conf", to) {
		c.set("PIP_CONFIG_FILE", to)
	}
	if to := in("settings", "uv.toml"); pass("$config/uv/uv.toml", to) {
		c.set("UV_CONFIG_FILE", to)
	}
	if c.downloads() {
		c.set("GOPATH", in("go"))
		c.set("CARGO_INSTALL_ROOT", in("cargo"))
		add("GOFLAGS", "-modcacherw") // or Go makes the modules read-only, and the cache hard to delete
	}
	if c.Inner["CARGO_HOME"] == in("cargo") {
		pass("$cargo/config.toml", in("cargo", "config.toml"))
		if c.grounds.Installs {
			pass("$cargo/credentials.toml", in("cargo", "credentials.toml"))
		}
	}
	if c.uses(java) {
		pass("$gradle/gradle.properties", in("gradle", "gradle.properties"))
		pass("$gradle/init.d", in("gradle", "init.d"))
		add("JAVA_TOOL_OPTIONS", fmt.Sprintf(`-Djava.io.tmpdir="%s" -Dmaven.repo.local="%s"`, in("tmp"), in("maven")))
		if pass("~/.m2/settings.xml", in("settings", ".m2", "settings.xml")) {
			add("JAVA_TOOL_OPTIONS", fmt.Sprintf(`-Duser.home="%s"`, in("settings")))
		}
	}
	return failure
}
