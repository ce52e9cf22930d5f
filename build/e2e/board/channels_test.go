//go:build linux

package board

import (
	"net/http"
	"net/http/httptest"
	"strings"

	"errand/build/e2e/rig"
	"errand/core/ops"
)

func manageChannels(u *user) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/right-topic" {
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	defer server.Close()
	u.click("nav-settings", "settings-channels")
	u.fill("add-name", "phone")
	u.fill("add-url", server.URL)
	u.click("add")
	u.sees("add-error", "does not know that service")
	u.fill("add-url", server.URL+"/wrong-topic")
	u.click("add", "test-channel-phone")
	u.sees("channel-phone-error", "403 Forbidden")

	u.enter("setting-channels.phone.url", server.URL+"/right-topic")
	u.gone("channel-phone-error")
	u.Until(`document.getElementById("setting-channels.phone.url").value.endsWith("/***")`)
	u.enter("setting-channels.phone.digest", "8am")
	u.until("the digest to be saved", func() bool { return u.settings().Channels["phone"].Digest == "8am" })
	u.click("test-channel-phone")
	u.Until(`document.body.textContent.includes("The last message was delivered.")`)
	var page string
	if u.Script(&page, `return document.body.innerHTML + [...document.querySelectorAll("input")].map((input) => input.value)`); strings.Contains(page, "-topic") {
		u.t.Error("the page holds the URL")
	}

	u.click("remove-channel-phone", "confirm")
	u.gone("test-channel-phone")
	if left := u.settings().Channels; len(left) > 0 {
		u.t.Errorf("%v", left)
	}
}

func showChannels(u *user) {
	u.app.Set("channels.log.command", "echo no room left >&2; exit 1", "channels.log.digest", "08:00")
	rig.Do(u.app.App, ops.ChannelTest, ops.ChannelRef{Name: "log"})
	u.click("settings-channels")
	u.sees("channel-log-error")
}
