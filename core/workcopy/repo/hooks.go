package repo

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/host"
)

// HasCommitHooks is false if git commit would certainly run no hook that can refuse.
func (r *Repo) HasCommitHooks(ctx context.Context) bool {
	if folder := r.hooksPath(ctx); folder != "" {
		return folder != os.DevNull // a result may be what adds them
	}
	return slices.ContainsFunc([]string{"pre-commit", "prepare-commit-msg", "commit-msg"}, func(name string) bool {
		_, err := os.Stat(filepath.Join(r.Common, "hooks", name))
		return err == nil
	})
}

// hooksPath is the user's own setting, which every call of git here overrides.
func (r *Repo) hooksPath(ctx context.Context) string {
	values, _ := r.List(ctx, "config", "-z", "--type=path", "--get-all", "core.hooksPath") // without one there is only the override
	if len(values) < 2 {
		return ""
	}
	return values[len(values)-2]
}

// HooksInCopy gives the variables with which a copy finds hooks that the user has named by their
// full path in the checkout. A plain copy cannot read them there, and git would pass over that.
func (r *Repo) HooksInCopy(ctx context.Context) map[string]string {
	folder := r.hooksPath(ctx)
	if !filepath.IsAbs(folder) || !host.Inside(folder, r.Dir) {
		return nil
	}
	inside, _ := filepath.Rel(r.Dir, folder)
	return map[string]string{"GIT_CONFIG_PARAMETERS": "'core.hookspath'='" + strings.ReplaceAll(filepath.ToSlash(inside), "'", `'\''`) + "'"}
}
