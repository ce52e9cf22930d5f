// Package forge opens pull requests through the user's own gh or glab, so that their sign-in works.
//
// It uses their api commands. The others want to stand in a checkout, and find a request by its
// branch's name alone, which anyone's fork may share.
package forge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path"
	"strings"
	"time"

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
	name, program  string
	upstream, fork Place
	env            []string
}

// hostVariable names each program's host.
var hostVariable = map[string]string{"gh": "GH_HOST", "glab": "GITLAB_HOST"}

// Find chooses the program that can read the repository. fork is where the branch is pushed.
func Find(ctx context.Context, upstream, fork Place, env []string) (*Forge, error) {
	names := []string{"gh", "glab"}
	if strings.Contains(upstream.Host, "gitlab") {
		names = names[1:]
	} else if strings.Contains(upstream.Host, "github") {
		names = names[:1]
	}
	for name, variable := range hostVariable {
		// An ssh address does not tell the port of the host's pages.
		if named := hostOf(host.Getenv(env, variable)); named.Host != "" && (named.Host == upstream.Host || named.Hostname() == upstream.Host) {
			names, upstream.Host = []string{name}, named.Host
		}
	}
	var refusals []message.Phrase
	for _, name := range names {
		program, err := host.LookPath(name, "", env)
		if err != nil {
			continue
		}
		f := &Forge{name, program, upstream, fork, env}
		if _, err = call[reply](ctx, f, "GET", f.at(upstream), nil); err == nil {
			return f, nil
		}
		refusals = append(refusals, message.New("forge.cannot-read", upstream.Path, upstream.Host, name, err))
	}
	if len(refusals) == 0 {
		return nil, message.Error("forge.no-program", names[0], upstream.Host)
	}
	return nil, task.Refusal(task.Conflict, message.Clauses(refusals...))
}

// reply is what matters of a repository or a request, on either kind of host.
type reply struct {
	ID      int64  `json:"id"`
	Source  int64  `json:"source_project_id"`
	HTMLURL string `json:"html_url"`
	WebURL  string `json:"web_url"`
}

func (r reply) address() string { return cmp.Or(r.HTMLURL, r.WebURL) }

func (f *Forge) isGitLab() bool { return f.name == "glab" }

func (f *Forge) at(p Place) string {
	if f.isGitLab() {
		return "projects/" + url.PathEscape(p.Path)
	}
	return "repos/" + p.Path
}

func (f *Forge) head(branch string) string { return path.Dir(f.fork.Path) + ":" + branch }

// Open gives the address of the open request from the fork's branch, or "".
func (f *Forge) Open(ctx context.Context, branch string) (string, error) {
	var fork reply
	query := "/pulls?state=open&head=" + url.QueryEscape(f.head(branch))
	if f.isGitLab() {
		var err error
		if fork, err = call[reply](ctx, f, "GET", f.at(f.fork), nil); err != nil {
			return "", err
		}
		query = "/merge_requests?state=opened&per_page=100&source_branch=" + url.QueryEscape(branch)
	}
	found, err := call[[]reply](ctx, f, "GET", f.at(f.upstream)+query, nil)
	for _, request := range found {
		if request.Source == fork.ID {
			return request.address(), err
		}
	}
	return "", err
}

// Create gives the new request's address.
func (f *Forge) Create(ctx context.Context, r Request) (string, error) {
	where, fields := f.at(f.upstream)+"/pulls", map[string]any{"base": r.Base, "head": f.head(r.Branch), "title": r.Title, "body": r.Body}
	if f.isGitLab() {
		upstream, err := call[reply](ctx, f, "GET", f.at(f.upstream), nil)
		if err != nil {
			return "", err
		}
		where = f.at(f.fork) + "/merge_requests"
		fields = map[string]any{"target_project_id": upstream.ID, "target_branch": r.Base, "source_branch": r.Branch, "title": r.Title, "description": r.Body}
	}
	made, err := call[reply](ctx, f, "POST", where, fields)
	return made.address(), err
}

// Update gives an open request its new text and base. Its title stays, as people edit that.
func (f *Forge) Update(ctx context.Context, address string, r Request) error {
	method, kind, fields := "PATCH", "/pulls/", map[string]any{"base": r.Base, "body": r.Body}
	if f.isGitLab() {
		method, kind, fields = "PUT", "/merge_requests/", map[string]any{"target_branch": r.Base, "description": r.Body}
	}
	_, err := call[reply](ctx, f, method, f.at(f.upstream)+kind+path.Base(address), fields)
	return err
}

// call starts the program outside the repository, so that it reads nothing that a run wrote.
func call[Answer any](ctx context.Context, f *Forge, method, endpoint string, fields map[string]any) (answer Answer, err error) {
	cmd := host.Command(ctx, f.program, "api", "--method="+method, endpoint)
	if fields != nil {
		input, _ := json.Marshal(fields) // only text and numbers
		cmd.Args, cmd.Stdin = append(cmd.Args, "--header=Content-Type: application/json", "--input=-"), bytes.NewReader(input)
	}
	var complaint bytes.Buffer
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = os.TempDir(), &complaint, time.Second
	cmd.Env = host.Setenv(f.env, hostVariable[f.name]+"="+f.upstream.Host,
		"GH_NO_UPDATE_NOTIFIER=1", "GLAB_CHECK_UPDATE=false", "NO_COLOR=1", "CLICOLOR_FORCE=0", "GH_FORCE_TTY=")
	out, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(out, &answer)
	}
	if err != nil {
		return answer, message.Error("forge.failed", f.name, task.OneLine(cmp.Or(complaint.String(), err.Error())+" "+reasons(out)))
	}
	return answer, nil
}

// reasons are those of a refusal, of which gh itself prints only "Validation Failed".
func reasons(body []byte) (text string) {
	var refusal struct{ Errors []struct{ Message string } }
	_ = json.Unmarshal(body, &refusal) // most have none
	for _, reason := range refusal.Errors {
		text += fmt.Sprintln(reason.Message)
	}
	return text
}
