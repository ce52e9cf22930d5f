package rig

import (
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
)

// SignInGH has the real gh find a host on loopback that opens any pull request, beside the routes that mux has. It comes
// before the app's start, and gives the line with which a repository takes that host, and a folder behind it, as its origin.
func (a *App) SignInGH(mux *http.ServeMux) (addOrigin string) {
	server := httptest.NewTLSServer(mux)
	a.T.Cleanup(server.Close)
	for route, answer := range map[string]string{
		"GET /api/v3/repos/acme/shop": `{"id":1}`, "GET /api/v3/repos/acme/shop/pulls": `[]`, "POST /api/v3/repos/acme/shop/pulls": `{"html_url":"` + server.URL + `/acme/shop/pull/7"}`,
	} {
		mux.HandleFunc(route, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, answer) })
	}
	address := server.Listener.Addr().String()
	// An older gh looks its token up with the port, and a newer one without.
	a.Write(".config/gh/hosts.yml", fmt.Sprintf("%q:\n  oauth_token: dummy\n127.0.0.1:\n  oauth_token: dummy\n", address))
	a.Write(".config/gh/config.yml", "version: \"1\"\n")
	trusted := a.Write("host.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	a.Env = append(a.Env, "GH_HOST="+address, "GH_CONFIG_DIR="+a.User+"/.config/gh", "SSL_CERT_FILE="+trusted, "HTTPS_PROXY="+server.URL, "NO_PROXY=127.0.0.1", "DO_NOT_TRACK=1")
	return fmt.Sprintf(`git clone -q --bare --single-branch . ../host/shop.git; git remote add origin %s/acme/shop.git; git config "url.$HOME/host/.insteadOf" %[1]s/acme/`, server.URL)
}
