//go:build linux

package board

import (
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"

	"errand/build/e2e/rig"
)

// signIn has the real gh find a host on loopback that opens any pull request. It comes before the
// app's start, and gives the line with which a repository takes that host, and a folder behind it, as its origin.
func signIn(app *rig.App) (addOrigin string) {
	mux := http.NewServeMux()
	server := httptest.NewTLSServer(mux)
	app.T.Cleanup(server.Close)
	for route, answer := range map[string]string{
		"GET /api/v3/repos/acme/shop": `{"id":1}`, "GET /api/v3/repos/acme/shop/pulls": `[]`, "POST /api/v3/repos/acme/shop/pulls": `{"html_url":"` + server.URL + `/acme/shop/pull/7"}`,
	} {
		mux.HandleFunc(route, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, answer) })
	}
	address := server.Listener.Addr().String()
	// An older gh looks its token up with the port, and a newer one without.
	app.Write(".config/gh/hosts.yml", fmt.Sprintf("%q:\n  oauth_token: dummy\n127.0.0.1:\n  oauth_token: dummy\n", address))
	app.Write(".config/gh/config.yml", "version: \"1\"\n")
	trusted := app.Write("host.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	app.Env = append(app.Env, "GH_HOST="+address, "GH_CONFIG_DIR="+app.User+"/.config/gh", "SSL_CERT_FILE="+trusted, "HTTPS_PROXY="+server.URL, "NO_PROXY=127.0.0.1", "DO_NOT_TRACK=1")
	return fmt.Sprintf(`git clone -q --bare --single-branch . ../host/shop.git; git remote add origin %s/acme/shop.git; git config "url.$HOME/host/.insteadOf" %[1]s/acme/`, server.URL)
}
