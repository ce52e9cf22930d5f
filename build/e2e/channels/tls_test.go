//go:build linux

package channels

import (
	"crypto/tls"
	"encoding/pem"
	"net/http/httptest"
	"strings"
	"testing"

	"errand/build/e2e/rig"
)

func TestMailOverTLS(t *testing.T) {
	t.Parallel()
	issuer := httptest.NewTLSServer(nil) // its certificate is for 127.0.0.1, and not for localhost
	issuer.Close()
	secure := &tls.Config{Certificates: issuer.TLS.Certificates}
	a := rig.New(t)
	a.Env = append(a.Env, "SSL_CERT_FILE="+a.Write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw}))))
	a.Start()
	send := func(scheme, password, server string) rig.Output {
		a.OK("config", "set", "channels.mail.url", scheme+"://me:"+password+"@"+server+"?from=a@x.test&to=b@x.test&tls=on")
		return a.CLI("channel", "test", "mail")
	}
	refused := func(out rig.Output, cause string) {
		t.Helper()
		if said := out.Stdout + out.Stderr; out.Code != 1 || !strings.Contains(said, cause) || strings.Contains(said, secret) {
			t.Errorf("want a refusal for %q: %v", cause, out)
		}
	}
	for _, scheme := range []string{"smtp", "smtps"} {
		server, letters := mailServer(t, secure, scheme == "smtps")
		refused(send(scheme, secret, strings.Replace(server, "127.0.0.1", "localhost", 1)), "certificate")
		refused(send(scheme, secret+"x", server), "535")
		if out := send(scheme, secret, server); out.Code != 0 || len(letters.all()) != 1 {
			t.Errorf("%s: %v, and the server has %q", scheme, out, letters.all())
		}
	}
	plain, _ := mailServer(t, nil, false)
	refused(send("smtp", secret, plain), "STARTTLS")
}
