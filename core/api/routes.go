package api

import (
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"errand/core/api/autoqueue"
	"errand/core/api/timeragent"
	"errand/core/api/wire"
	"errand/core/front"
	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/schema"
	"errand/core/task"
)

// VersionHeader carries the app's version on every reply.
const VersionHeader = "Errand-Version"

const languageHeader = "Content-Language"

// guard lets through only this user's programs. A web page can reach loopback, but its
// browser adds an Origin or, after DNS rebinding, the page's own Host.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(VersionHeader, host.Version)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		refuse := func(status int, code message.Code) {
			wire.Reply{Status: status, Body: task.Refuse(task.Invalid, code)}.Send(w)
		}
		switch {
		case !isLocal(r.Host):
			refuse(http.StatusForbidden, "api.foreign-host")
		case r.Header["Origin"] != nil:
			refuse(http.StatusForbidden, "api.web-page")
		case r.URL.Path != "/health" && !s.authorized(r):
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(http.StatusUnauthorized, "api.wrong-token")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// withLanguage tells callers the language setting, so that they can word a reply's phrases without a second call.
func withLanguage(next http.Handler, language func() string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(languageHeader, language())
		next.ServeHTTP(w, r)
	})
}

// isLocal takes any port, so that a forwarded one works.
func isLocal(hostPort string) bool {
	name := (&url.URL{Host: hostPort}).Hostname()
	return name == loopback || name == "::1" || strings.EqualFold(name, "localhost")
}

func (s *Server) authorized(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") &&
		subtle.ConstantTimeCompare([]byte(strings.TrimSpace(token)), []byte(s.Token())) == 1
}

func routes(served Served) http.Handler {
	backend, mux := served.Backend, http.NewServeMux()
	mux.Handle("POST "+front.Path, commandRoute(served))
	mux.Handle("GET /health", wire.Handler(func(*http.Request) (wire.Reply, error) {
		return wire.OK(map[string]bool{"ok": true}), nil
	}))
	mux.Handle("GET /openapi.json", wire.Handler(func(r *http.Request) (wire.Reply, error) {
		return wire.OK(schema.OpenAPI(host.Version, "http://"+r.Host)), nil
	}))
	mux.Handle("POST /ops/{name}", wire.Handler(func(r *http.Request) (wire.Reply, error) {
		body, err := wire.Body(r)
		if err != nil {
			return wire.Reply{}, err
		}
		reply, err := backend.Invoke(r.Context(), r.PathValue("name"), body)
		if rows, ok := reply.(ops.TaskRowPage); ok {
			reply = wire.Long{Body: rows}
		}
		return wire.OK(reply), err
	}))
	timeragent.Register(mux, backend)
	autoqueue.Register(mux, backend)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodOptions {
			w.WriteHeader(http.StatusNoContent)
			return
		}
		wire.Refusal(r, task.Refuse(task.NotFound, "api.no-route", r.Method, fmt.Sprintf("%.100q", r.URL.Path))).Send(w)
	})
	return mux
}
