package sandbox

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"errand/core/host"
)

// addEnvironments keeps Python's environments outside the project in sight. The project's own
// get a layer, and that and new environments last for one run.
func (c *caches) addEnvironments() error {
	own := c.user.paths("$VIRTUAL_ENV")
	for _, manager := range []struct{ name, variable, marker, user string }{
		{"poetry", "POETRY_VIRTUALENVS_PATH", "pyproject.toml", "$POETRY_VIRTUALENVS_PATH $config/pypoetry/config.toml#path $support/pypoetry/config.toml#path " +
			"$POETRY_CACHE_DIR/virtualenvs $config/pypoetry/config.toml#cache-dir/virtualenvs $oscache/pypoetry/virtualenvs"},
		{"pipenv", "WORKON_HOME", "Pipfile", "$WORKON_HOME $data/virtualenvs"},
	} {
		from, to := c.user.first(manager.user), filepath.Join(c.Cache, "envs", manager.name)
		if !c.chosen(manager.variable) {
			c.Inner[manager.variable] = to
			all := seeding{from: from, to: to, whole: func(string) bool { return true }, rewrite: func(string) bool { return true }}
			if err := cmp.Or(c.makeFolder(to), all.folder("")); err != nil {
				return err
			}
		}
		entries, _ := os.ReadDir(from)
		for _, file := range c.files[manager.marker] {
			// Each is named by a digest of its project's path.
			digest := sha256.Sum256([]byte(map[string]string{"poetry": filepath.Dir(file), "pipenv": file}[manager.name]))
			for _, entry := range entries {
				if strings.Contains(entry.Name(), "-"+base64.URLEncoding.EncodeToString(digest[:6])) {
					own = append(own, filepath.Join(from, entry.Name()))
				}
			}
		}
	}
	for _, path := range c.View.Existing(own...) {
		if c.layered && c.layerable(path) && readSmall(filepath.Join(path, "pyvenv.cfg")) != "" {
			if err := c.layer(path, path, "run"); err != nil {
				return err
			}
		}
	}
	return nil
}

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
				failure = cmp.Or(removeTree(to), os.Symlink(from, to))
			}
		}
		return cleaned
	}
	c.set("npm_config_update_notifier", "false")
	c.set("NO_UPDATE_NOTIFIER PIP_DISABLE_PIP_VERSION_CHECK", "1")
	c.set("YARN_DISABLE_SELF_UPDATE_CHECK", "true")
	if !c.Network && len(c.Hosts) == 0 { // or npm asks the registry even when it has all that it needs
		c.set("npm_config_audit", "false")
		c.set("npm_config_prefer_offline", "true")
	}
	if c.uses("pnpm-lock.yaml") { // a hard link would tie the project to the task's cache
		c.set("pnpm_config_package_import_method npm_config_package_import_method", "clone-or-copy")
		c.set("pnpm_config_update_notifier", "false")
	}
	c.set("UV_LINK_MODE", "copy")
	c.set("POETRY_CACHE_DIR", filepath.Join(cmp.Or(c.Inner["XDG_CACHE_HOME"], in("xdg")), "pypoetry"))
	if to := in("settings", "npmrc"); pass("$npmrc", to) {
		c.Inner["NPM_CONFIG_USERCONFIG"], c.Inner["npm_config_userconfig"] = to, to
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
