package workcopy

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/message"
)

var lockFiles = []string{
	"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb", "deno.lock",
	"poetry.lock", "uv.lock", "pdm.lock", "Pipfile.lock", "pixi.lock", "requirements.txt", "requirements-dev.txt",
	"Cargo.lock", "go.sum", "Gemfile.lock", "composer.lock", "mix.lock", "pubspec.lock", "Podfile.lock", "Package.resolved",
	"packages.lock.json", "gradle.lockfile",
}

// IsLockFile is true for a file that says which dependencies are to be installed.
func IsLockFile(name string) bool { return slices.Contains(lockFiles, path.Base(name)) }

// compareLockFiles says so if the dependencies that came along were installed for other code.
func (s *site) compareLockFiles(ctx context.Context, top *part, o *Options) {
	if o.HasSetup && !s.Trial {
		return
	}
	tracked, _ := s.trusted(top).List(ctx, "ls-files", "-z")                                      // it is only advice
	text := func(file string) string { return strings.ReplaceAll(readPlain(file), "\r\n", "\n") } // autocrlf changes only the copy's
	var differ []string
	for _, name := range tracked {
		if IsLockFile(name) && exists(s.inTree(name)) && text(s.inTree(name)) != text(filepath.Join(s.Repo, name)) {
			differ = append(differ, name)
		}
	}
	if s.OtherLocks = len(differ) > 0; s.OtherLocks {
		sentence := message.New("copy.lock-files-differ", message.Some(differ))
		s.Advice = append(s.Advice, sentence.String())
		s.note("copy.install-with-setup", sentence)
	}
}
