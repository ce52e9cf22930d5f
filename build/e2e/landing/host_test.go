//go:build linux

package landing

import (
	"encoding/json"
	"encoding/pem"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"errand/build/e2e/assert"
)

var hostProgram = flag.String("host-program", "/usr/bin/gh", "the full path of the gh or glab to open pull requests with")

// codeHost is a GitHub and a GitLab on loopback, with git and LFS. It has acme/shop and its fork me/shop.
type codeHost struct {
	*user
	url string

	mu       sync.Mutex
	requests []pullRequest
	large    map[string]string
	creating func() bool // sees each new request first, and may drop it
}

type pullRequest struct{ state, owner, branch, base, title, body string }

var projects = []string{"", "acme/shop", "me/shop", "stranger/shop"}

// newHost gives a user whose origin is on such a host, and who is signed in with a dummy token.
func newHost(t *testing.T) *codeHost {
	h := &codeHost{large: map[string]string{}}
	server := httptest.NewTLSServer(h.routes())
	t.Cleanup(server.Close)
	h.url = server.URL
	h.user = newUser(t, func(u *user) {
		name, address := filepath.Base(*hostProgram), server.Listener.Addr().String()
		trusted := u.Write("host.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
		// An older gh looks its token up with the port, and a newer one without.
		u.Write(".config/gh/hosts.yml", fmt.Sprintf("%q:\n  oauth_token: dummy\n127.0.0.1:\n  oauth_token: dummy\n", address))
		u.Write(".config/gh/config.yml", "version: \"1\"\n")
		u.Write(".config/glab-cli/config.yml", fmt.Sprintf("hosts:\n  %q:\n    token: dummy\n", address))
		// Only the program under test is on the PATH, and a proxy keeps it from any other host.
		u.sh(fmt.Sprintf(`cd ..; chmod 600 .config/*/*; mkdir bin; ln -s /usr/bin/* bin; rm -f bin/gh bin/glab bin/ssh; ln -s '%s' bin/%s
			echo 'PATH=$HOME/bin' >.profile; git config --global http.sslCAInfo '%s'
			for name in acme me; do git clone -q --bare shop host/$name/shop.git; git -C host/$name/shop.git config http.receivepack true; done
			cd shop; git remote add origin %s/acme/shop.git`, *hostProgram, name, trusted, server.URL))
		u.Env = append(slices.DeleteFunc(u.Env, func(entry string) bool { return strings.HasPrefix(entry, "PATH=") }),
			"PATH="+u.User+"/bin", "SSL_CERT_FILE="+trusted, "HTTPS_PROXY="+server.URL, "NO_PROXY=127.0.0.1", "DO_NOT_TRACK=1", "GLAB_SEND_TELEMETRY=false",
			map[string]string{"gh": "GH_HOST=", "glab": "GITLAB_HOST="}[name]+address)
	})
	return h
}

func (h *codeHost) routes() http.Handler {
	mux := http.NewServeMux()
	api := func(pattern string, answer func(r *http.Request, fields map[string]any) any) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			var fields map[string]any
			_ = json.NewDecoder(r.Body).Decode(&fields)
			w.Header().Set("Content-Type", "application/json")
			if !strings.HasSuffix(r.Header.Get("Authorization")+r.Header.Get("Private-Token"), "dummy") {
				w.WriteHeader(http.StatusUnauthorized)
				_, _ = io.WriteString(w, `{"message":"Bad credentials"}`)
				return
			}
			h.mu.Lock()
			defer h.mu.Unlock()
			reply := answer(r, fields)
			if reply == nil {
				w.WriteHeader(http.StatusUnprocessableEntity)
				reply = json.RawMessage(`{"message":"Validation Failed","errors":[{"message":"Not today"}]}`)
			}
			_ = json.NewEncoder(w).Encode(reply)
		})
	}
	api("GET /api/v3/repos/acme/shop", func(*http.Request, map[string]any) any { return map[string]any{"id": 1} })
	api("GET /api/v3/repos/acme/shop/pulls", func(r *http.Request, _ map[string]any) any {
		return h.list(func(p pullRequest) bool {
			return p.state == r.FormValue("state") && p.owner+":"+p.branch == r.FormValue("head")
		})
	})
	api("POST /api/v3/repos/acme/shop/pulls", func(_ *http.Request, f map[string]any) any {
		owner, branch, _ := strings.Cut(fmt.Sprint(f["head"]), ":")
		return h.create(pullRequest{"open", owner, branch, fmt.Sprint(f["base"]), fmt.Sprint(f["title"]), fmt.Sprint(f["body"])})
	})
	api("PATCH /api/v3/repos/acme/shop/pulls/{number}", func(r *http.Request, f map[string]any) any { return h.update(r, f["base"], f["body"]) })
	api("GET /api/v4/projects/{project}", func(r *http.Request, _ map[string]any) any {
		return map[string]any{"id": slices.Index(projects, r.PathValue("project"))}
	})
	api("GET /api/v4/projects/acme%2Fshop/merge_requests", func(r *http.Request, _ map[string]any) any {
		return h.list(func(p pullRequest) bool {
			return p.state+"ed" == r.FormValue("state") && p.branch == r.FormValue("source_branch")
		})
	})
	api("POST /api/v4/projects/{project}/merge_requests", func(r *http.Request, f map[string]any) any {
		if f["target_project_id"] != 1.0 {
			return nil
		}
		return h.create(pullRequest{"open", filepath.Dir(r.PathValue("project")), fmt.Sprint(f["source_branch"]), fmt.Sprint(f["target_branch"]), fmt.Sprint(f["title"]), fmt.Sprint(f["description"])})
	})
	api("PUT /api/v4/projects/acme%2Fshop/merge_requests/{number}", func(r *http.Request, f map[string]any) any { return h.update(r, f["target_branch"], f["description"]) })

	mux.HandleFunc("POST /acme/shop.git/info/lfs/objects/batch", func(w http.ResponseWriter, r *http.Request) {
		var batch struct {
			Objects []map[string]any `json:"objects"`
		}
		_ = json.NewDecoder(r.Body).Decode(&batch)
		for _, object := range batch.Objects {
			object["actions"] = map[string]any{"upload": map[string]any{"href": fmt.Sprint(h.url, "/large/", object["oid"])}}
		}
		w.Header().Set("Content-Type", "application/vnd.git-lfs+json")
		_ = json.NewEncoder(w).Encode(batch)
	})
	mux.HandleFunc("PUT /large/{id}", func(_ http.ResponseWriter, r *http.Request) {
		content, _ := io.ReadAll(r.Body)
		h.with(func() { h.large[string(content)] = r.PathValue("id") })
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			h.T.Errorf("something asked for %s", r.Host)
		}
		(&cgi.Handler{Path: "/usr/bin/git", Args: []string{"http-backend"}, Stderr: io.Discard,
			Env: []string{"GIT_PROJECT_ROOT=" + filepath.Join(h.User, "host"), "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}}).ServeHTTP(w, r)
	})
	return mux
}

func (h *codeHost) with(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
}

func (h *codeHost) show(i int) any {
	address := fmt.Sprint(h.url, "/acme/shop/pull/", i+1)
	if filepath.Base(*hostProgram) == "glab" {
		return map[string]any{"web_url": address, "source_project_id": slices.Index(projects, h.requests[i].owner+"/shop")}
	}
	return map[string]any{"html_url": address}
}

func (h *codeHost) list(wanted func(pullRequest) bool) any {
	found := []any{}
	for i, p := range h.requests {
		if wanted(p) {
			found = append(found, h.show(i))
		}
	}
	return found
}

func (h *codeHost) create(p pullRequest) any {
	_, unpushed := os.Stat(filepath.Join(h.User, "host", p.owner, "shop.git/refs/heads", p.branch))
	isTwin := func(other pullRequest) bool {
		return other.state == "open" && other.owner == p.owner && other.branch == p.branch
	}
	if unpushed != nil || slices.ContainsFunc(h.requests, isTwin) || h.creating != nil && !h.creating() {
		return nil
	}
	h.requests = append(h.requests, p)
	return h.show(len(h.requests) - 1)
}

func (h *codeHost) update(r *http.Request, base, body any) any {
	number, _ := strconv.Atoi(r.PathValue("number"))
	h.requests[number-1].base, h.requests[number-1].body = fmt.Sprint(base), fmt.Sprint(body)
	return h.show(number - 1)
}

// all gives the requests, the first at 0.
func (h *codeHost) all() (requests []pullRequest) {
	h.with(func() { requests = slices.Clone(h.requests) })
	return requests
}

// there runs git in acme/shop on the host.
func (h *codeHost) there(args string) string {
	h.T.Helper()
	return h.sh("git -C ../host/acme/shop.git " + args)
}

func (h *codeHost) refs() string {
	h.T.Helper()
	return h.there("for-each-ref --format='%(refname:short)' | xargs")
}

// mate runs a line in another person's clone, which is up to date.
func (h *codeHost) mate(line string) {
	h.T.Helper()
	h.sh("cd ..; rm -rf mate; git clone -q host/acme/shop.git mate; cd mate; " + line)
}

// refused gives what errand pr said, which must fail.
func (h *codeHost) refused(name string) string {
	h.T.Helper()
	out := h.CLI("pr", name)
	assert.Equal(h.T, "the exit code", out.Code, 1)
	return out.String()
}
