// Package forge opens pull requests through the user's own gh or glab, so that their sign-in works.
package forge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"os"
	"path"
	"strings"

	"errand/core/host"
	"errand/core/message"
	"errand/core/task"
)

// Request is a pull request, or on GitLab a merge request.
type Request struct {
	Base, Branch string
	Title, Body  string
}

// Forge is the host of one repository.
type Forge struct {
	program        string
	isGitLab       bool
	upstream, fork string // HOST/OWNER/NAME
	env            []string
}

// Find chooses the program by the remote's address. fork is where the branch is pushed.
func Find(upstream, fork string, env []string) (*Forge, error) {
	f := &Forge{upstream: place(upstream), fork: place(fork), env: env}
	server, _, _ := strings.Cut(f.upstream, "/")
	if f.upstream == "" {
		return nil, message.Error("forge.no-host", upstream)
	}
	names := []string{"gh", "glab"}
	if strings.Contains(server, "gitlab") || strings.Contains(host.Getenv(env, "GITLAB_HOST"), server) {
		names = names[1:]
	} else if strings.Contains(server, "github") || host.Getenv(env, "GH_HOST") == server {
		names = names[:1]
	}
	for _, name := range names {
		if program, err := host.LookPath(name, "", env); err == nil {
			f.program, f.isGitLab = program, name == "glab"
			return f, nil
		}
	}
	return nil, message.Error("forge.no-program", names[0], server)
}

// place is a remote's address without its scheme, user and ending. It is empty for a folder.
func place(address string) string {
	if before, after, isShort := strings.Cut(address, ":"); isShort && len(before) > 1 && !strings.Contains(before, "/") && !strings.HasPrefix(after, "//") {
		address = "ssh://" + before + "/" + after
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return ""
	} else if !strings.HasPrefix(u.Scheme, "http") {
		u.Host = u.Hostname()
	}
	return path.Join(u.Host, strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), ".git"))
}

// Open gives the address of a branch's open request, or "".
func (f *Forge) Open(ctx context.Context, branch string) (string, error) {
	args := []string{"pr", "list", "--state=open", "--head=" + branch, "--json=url"}
	if f.isGitLab {
		args = []string{"mr", "list", "--source-branch=" + branch, "--output=json"}
	}
	out, err := f.run(ctx, "", args...)
	var found []struct {
		URL    string `json:"url"`
		WebURL string `json:"web_url"`
	}
	if err == nil {
		err = json.Unmarshal([]byte(out), &found)
	}
	if err != nil || len(found) == 0 {
		return "", err
	}
	return cmp.Or(found[0].WebURL, found[0].URL), nil
}

// Create gives the new request's address.
func (f *Forge) Create(ctx context.Context, r Request) (string, error) {
	head := r.Branch
	if f.fork != f.upstream {
		head = path.Base(path.Dir(f.fork)) + ":" + head
	}
	args := []string{"pr", "create", "--base=" + r.Base, "--head=" + head, "--title=" + r.Title, "--body-file=-"}
	if f.isGitLab {
		args = []string{"mr", "create", "--yes", "--target-branch=" + r.Base, "--source-branch=" + r.Branch, "--head=https://" + f.fork, "--title=" + r.Title, "--description=" + r.Body}
	}
	out, err := f.run(ctx, r.Body, args...)
	if words := strings.Fields(out); err == nil && len(words) > 0 {
		return words[len(words)-1], nil
	}
	return "", cmp.Or(err, message.Error("forge.failed", path.Base(f.program), ""))
}

// Update gives an open request its new text.
func (f *Forge) Update(ctx context.Context, address string, r Request) error {
	args := []string{"pr", "edit", path.Base(address), "--body-file=-"}
	if f.isGitLab {
		args = []string{"mr", "update", path.Base(address), "--description=" + r.Body}
	}
	_, err := f.run(ctx, r.Body, args...)
	return err
}

// run starts the program outside the repository, so that it reads nothing that a run wrote.
func (f *Forge) run(ctx context.Context, input string, args ...string) (string, error) {
	where := f.upstream
	if f.isGitLab {
		where = "https://" + where
	}
	cmd := host.Command(ctx, f.program, append(args, "--repo="+where)...)
	var complaint bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stderr = os.TempDir(), strings.NewReader(input), &complaint
	cmd.Env = host.Setenv(f.env, "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "NO_PROMPT=1", "NO_COLOR=1")
	out, err := cmd.Output()
	if err != nil {
		return "", message.Error("forge.failed", path.Base(f.program), cmp.Or(task.OneLine(complaint.String()), err.Error()))
	}
	return string(out), nil
}
