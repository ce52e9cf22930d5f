package sandbox

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/host"
	"errand/core/lazy"
)

// These are hidden if they set a secret, as is each file that a profile reads in.
const (
	profiles = `~/.profile ~/.bash_profile ~/.bash_login ~/.bashrc ~/.bash_aliases ~/.bashrc.local ~/.bashrc.d/* ~/.zshenv ~/.zprofile ~/.zshrc ~/.zlogin ~/.zshrc.local
		$ZDOTDIR/.zshenv $ZDOTDIR/.zprofile $ZDOTDIR/.zshrc ~/.oh-my-zsh/custom/*.zsh $config/fish/config.fish $config/fish/conf.d/* $config/environment.d/*
		~/.env ~/.envrc ~/.pam_environment`
	maxProfiles = 200
	// Larger ones are tools' own scripts, such as nvm's, whose variables only look like secrets.
	maxSourcedBytes = 32 << 10
)

var (
	comment    = lazy.Regexp(`(?m)^\s*#.*$`)
	alias      = lazy.Regexp(`alias\s+[\w.-]+=`)
	assignment = lazy.Regexp(`(?m)(?:^|[\s"';])(?:set(?:env)?\s+(?:-\w+\s+)*(\w+)\s+|(\w+)=)"?((?:'[^\s"';])?[^\s"';]*)`)
	lookUp     = lazy.Regexp("^(?:[`(]|\\$\\(|\\$\\w|\\$\\{\\w+(?::-)?\\})")
	setting    = lazy.Regexp(`([\w-]+)["']?\s*[=:]\s*["']([^"'\n]+)`)
	sourced    = lazy.Regexp(`(?m)(?:^|[\s;\\])(?:\.|source)\s+([^\s;&|]+)|\$\((?:cat\s+|<\s*)([^\s;&|)]+)\s*\)`)
	// topLevel is a line that leaves nothing behind in a shell but variables.
	topLevel = lazy.Regexp(`(?m)^(?:export\s+)?\w+=.*$`)
)

// setsSecret is true of a script that gives a secret variable a value of its own, not one that it looks up.
func setsSecret(script string) bool {
	script = alias().ReplaceAllString(comment().ReplaceAllString(script, ""), " ")
	return slices.ContainsFunc(assignment().FindAllStringSubmatch(script, -1), func(m []string) bool {
		name := m[1] + m[2]
		return m[3] != "" && !lookUp().MatchString(m[3]) && (name != strings.ToLower(name) || len(m[3]) >= 8) && IsSecret(name, m[3])
	})
}

// secretProfiles gives the shell's start-up files that hold a secret, and the files from which they read one.
func (u user) secretProfiles() (found []string) {
	files := u.paths(profiles)
	for i := 0; i < len(files) && i < maxProfiles; i++ {
		text := readSmall(files[i])
		if setsSecret(text) {
			found = append(found, files[i])
		}
		for line := range strings.Lines(comment().ReplaceAllString(text, "")) {
			for _, m := range sourced().FindAllStringSubmatch(line, -1) {
				for _, path := range u.paths(strings.NewReplacer(`"`, "", "'", "").Replace(m[1] + m[2])) {
					if size := len(readSmall(path)); size == 0 || size > maxSourcedBytes || slices.Contains(files, path) {
						continue
					}
					if m[2] == "" {
						files = append(files, path)
					} else if slices.ContainsFunc(assignment().FindAllStringSubmatch(line, -1), func(set []string) bool { return IsSecret(set[1]+set[2], "") }) {
						found = append(found, path)
					}
				}
			}
		}
	}
	return found
}

// ShellKeepsSecret is true if a profile has a secret in an alias or a function, and so in any snapshot of a shell.
func (s *Sandbox) ShellKeepsSecret() bool {
	return slices.ContainsFunc(s.Profiles, func(path string) bool { return setsSecret(topLevel().ReplaceAllString(readSmall(path), "")) })
}

// keepLoginPath gives a login shell the PATH back that the system's profile resets, and that a hidden one would have set.
func (c *caches) keepLoginPath() error {
	if len(c.Profiles) == 0 || host.Getenv(c.user.env, "BASH_ENV") != "" {
		return nil
	}
	script := filepath.Join(c.Cache, "settings", "login.sh")
	c.Inner["BASH_ENV"] = script
	text := "if shopt -q login_shell; then PATH=" + Quote(host.Getenv(c.user.env, "PATH")) + ":$PATH; fi\n"
	return cmp.Or(c.makeFolder(filepath.Dir(script)), replaceFile(script, strings.NewReader(text)))
}
