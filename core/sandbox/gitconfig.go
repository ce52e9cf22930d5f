package sandbox

import (
	"cmp"
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"errand/core/host"
	"errand/core/lazy"
	"errand/core/message"
)

var (
	gitCredential = lazy.Regexp(`(?im)^[ \t]*(?:(?:[\w-]*(?:token|password|secret)|smtppass|pass|extraheader)[ \t]*=|helper[ \t]*=.*password=).*$|` + credentialInURL)
	gitInclude    = lazy.Regexp(`(?im)^[ \t]*path[ \t]*=[ \t]*"?([^"\n#;]*[^"\s#;])"?`)
)

// maxGitConfigs bounds the files that one user's config includes.
const maxGitConfigs = 50

// hideGitCredentials hides those of the user's git configs that hold a credential, and gives
// commands copies without it, so that the identity and the other settings still hold.
func (s *Sandbox) hideGitCredentials() error {
	files := s.user.paths("$config/git/config ~/.gitconfig")
	if host.Getenv(s.user.env, "GIT_CONFIG_GLOBAL") != "" {
		files = s.user.paths("$GIT_CONFIG_GLOBAL")
	}
	folder := filepath.Join(s.Cache, "settings", "git")
	include := func(i int) string { return "path = " + strconv.Quote(filepath.Join(folder, strconv.Itoa(i))) }
	copies, global := map[string]string{}, len(files)
	var secret []string
	for i := 0; i < len(files) && i < maxGitConfigs; i++ {
		text := readSmall(files[i])
		if gitCredential().MatchString(text) && !s.grantForReading(files[i]) {
			secret, text = append(secret, files[i]), gitCredential().ReplaceAllStringFunc(text, lessCredential)
		}
		copies[strconv.Itoa(i)] = gitInclude().ReplaceAllStringFunc(text, func(line string) string {
			named := gitInclude().FindStringSubmatch(line)[1]
			// A relative one is looked for beside a link too, as dotfile managers make them.
			for _, path := range View(nil).Existing(Policy{Folder: filepath.Dir(files[i])}.absolute(s.user.expand(named)), filepath.Join(s.UserHome, named)) {
				if readSmall(path) != "" && s.Mode(path) != Hide {
					files = append(files, path)
					return include(len(files) - 1)
				}
			}
			return line
		})
	}
	if len(secret) == 0 {
		return nil
	}
	for i := range global { // in one file, since "git config --global" follows no include
		copies["config"] += copies[strconv.Itoa(i)] + "\n"
	}
	s.Stores, s.Hidden = append(s.Stores, secret...), append(s.Hidden, secret...)
	s.Inner["GIT_CONFIG_GLOBAL"] = filepath.Join(folder, "config")
	err := s.makeFolder(folder)
	for name, text := range copies {
		err = cmp.Or(err, replaceFile(filepath.Join(folder, name), strings.NewReader(text)))
	}
	return err
}

// coverGitCredentials shows the checkout's own config without its credentials, where there can be a view.
// Git cannot be sent to another.
func (s *Sandbox) coverGitCredentials(ctx context.Context) error {
	if s.Root == "" || !s.grounds.Mountable || s.grounds.Installs || runtime.GOOS != "linux" {
		return nil
	}
	_, common := gitFolders(s.View, filepath.Join(s.Root, ".git"))
	config := filepath.Join(common, "config")
	text := readSmall(s.View.Real(config))
	if common == "" || !gitCredential().MatchString(text) || s.grantForReading(config) {
		return nil
	}
	if _, lack := Nester(ctx, s.OuterEnv()); lack != nil {
		return nil
	}
	cover := private(s.Cache, "git-config")
	s.View, s.Stores = append(s.View, Mount{From: cover, At: config, ReadOnly: true}), append(s.Stores, config)
	return replaceFile(cover, strings.NewReader(gitCredential().ReplaceAllStringFunc(text, lessCredential)))
}

// grantForReading is true if the task allows a file, which is then open as any file of a store is.
func (p *Policy) grantForReading(file string) bool {
	if i := slices.Index(p.Paths, file); i >= 0 {
		p.Paths, p.Readable = slices.Delete(p.Paths, i, i+1), append(p.Readable, file)
	}
	return slices.Contains(p.Readable, file)
}

// IgnoreLitter has commands' git ignore the placeholders that are expected so far, beside what the
// user ignores. They cannot be removed, on which "git clean" would fail.
func (s *Sandbox) IgnoreLitter(ctx context.Context) error {
	git, err := host.LookPath("git", "", s.OuterEnv())
	if s.Root == "" || err != nil {
		return nil
	}
	root := View(nil).Resolve(s.View.Real(s.Root))
	ask := host.Command(ctx, git, "config", "--path", "--default", filepath.Join(s.user.place("config"), "git", "ignore"), "core.excludesFile")
	ask.Dir, ask.Env = root, s.OuterEnv()
	own, _ := ask.Output() // where that fails, so does the run's git
	var text string
	if path := s.View.Resolve(Policy{Folder: s.Root}.absolute(strings.TrimSpace(string(own)))); s.Mode(path) != Hide {
		text = readSmall(s.View.Real(path))
	}
	for _, path := range s.Traces.Litter {
		if Inside(path, root) {
			text += "\n" + strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`).Replace(filepath.ToSlash(path[len(root):]))
		}
	}
	file := filepath.Join(s.Cache, "settings", "ignore")
	s.Inner[gitSettings] += " " + Quote("core.excludesFile="+file)
	if err := cmp.Or(s.makeFolder(filepath.Dir(file)), replaceFile(file, strings.NewReader(text+"\n"))); err != nil {
		return message.Error("sandbox.cache-not-ready", err)
	}
	return nil
}
