package sandbox

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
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
