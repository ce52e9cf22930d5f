package goal

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/host"
	"errand/core/sandbox"
	"errand/core/task"
)

// policy works out what the run may touch, and makes its cache.
func (r *round) policy() (sandbox.Policy, error) {
	job, spec := r.job, r.job.Spec
	if err := os.MkdirAll(filepath.Join(job.Cache, "tmp"), 0o700); err != nil {
		return sandbox.Policy{}, fmt.Errorf("the task's cache folder cannot be made: %w", err)
	}
	a := sandbox.Policy{
		Level: cmp.Or(spec.Access, task.Workspace), Network: task.Value(spec.Network) || spec.Access == task.Full,
		Trust: task.Value(spec.TrustFolder), Folder: r.view.Resolve(job.Folder), Cache: r.view.Resolve(job.Cache),
		UserHome: r.view.Resolve(cmp.Or(host.Getenv(r.env, "HOME"), host.ExpandUser("~"))),
	}
	for _, entry := range spec.Allow {
		switch kind, value, _ := strings.Cut(entry, ":"); kind {
		case "command":
			a.Commands = append(a.Commands, strings.TrimSpace(value))
		case "tool":
			a.Tools = append(a.Tools, strings.TrimSpace(value))
		case "path":
			path := host.ExpandUser(strings.TrimSpace(value))
			if !filepath.IsAbs(path) {
				path = filepath.Join(a.Folder, path)
			}
			// A sandbox can only open up a folder that exists. If it cannot be made, the agent's write says why.
			_ = os.MkdirAll(r.view.Real(path), 0o750)
			a.Paths = append(a.Paths, r.view.Resolve(path))
		}
	}
	a.Open, a.Readable = []string{a.Cache}, r.view.Existing(job.Place.Readable...)
	a.Hidden = r.view.Existing(slices.Concat(job.Protected, job.Place.Hidden)...)
	if job.Place.Root != "" {
		a.Root = r.view.Resolve(job.Place.Root)
		if a.Readable = append(a.Readable, a.Root); a.Level == task.Workspace {
			a.Open = append(a.Open, a.Root)
		}
	}
	a.AddGit(r.view)
	return a, nil
}

// useCache points build tools at the task's cache, since a sandbox leaves their own
// read-only. Without the network they keep the user's downloads, which they need only read.
func (r *round) useCache(a sandbox.Policy, temporary bool) {
	folders := map[string]string{
		"XDG_CACHE_HOME": "xdg", "GOCACHE": "go-build", "npm_config_cache": "npm", "PIP_CACHE_DIR": "pip", "UV_CACHE_DIR": "uv", "CCACHE_DIR": "ccache",
	}
	if temporary {
		folders["TMPDIR"] = "tmp"
	}
	if a.Network || r.job.Spec.Setup != "" {
		folders["GOPATH"], folders["GOMODCACHE"], folders["CARGO_HOME"], folders["GRADLE_USER_HOME"] = "go", "go-mod", "cargo", "gradle"
		// Go would make the modules read-only, and the cache impossible to delete.
		r.setEnv("GOFLAGS", strings.TrimSpace(host.Getenv(r.env, "GOFLAGS")+" -modcacherw"))
	}
	for name, folder := range folders {
		if _, chosen := r.job.Spec.Env[name]; !chosen || name == "TMPDIR" && !sandbox.Inside(r.job.Spec.Env[name], a.Writable()...) {
			r.setEnv(name, filepath.Join(a.Cache, folder))
		}
	}
}
