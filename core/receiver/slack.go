package receiver

import (
	"net/url"
	"slices"
	"strings"
)

const slackLimit = 4000

var _ = register(service{
	name: "slack", schemes: []string{"slack"}, domains: []string{"slack.com", "slack-gov.com"},
	takes: func(u *url.URL) bool { return strings.HasPrefix(u.Path, "/services/") },
	read:  readSlack, post: postSlack,
	form: writtenAs("Slack", "https://hooks.slack.com/services/T…/B…/…"),
})

func readSlack(u *url.URL) *url.URL {
	if !isWeb(u) { // slack://hook:A-B-C@webhook, or slack://A/B/C
		token := strings.ToUpper(u.Host) + u.Path
		if password, has := u.User.Password(); has && u.User.Username() == "hook" {
			token = strings.ReplaceAll(password, "-", "/")
		}
		u = &url.URL{Scheme: "https", Host: "hooks.slack.com", Path: "/services/" + token, RawQuery: u.RawQuery}
	}
	path := segments(u)
	if len(path) != 4 || path[0] != "services" || slices.ContainsFunc(path, func(part string) bool { return !isToken(part) }) || !onlyOptions(u) {
		return nil
	}
	return u
}

// postSlack escapes the three characters with which Slack writes mentions and links.
func postSlack(_ *url.URL, m Message) Post {
	return postJSON(object{
		"text":   m.Whole(slackLimit, strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace),
		"mrkdwn": false, "link_names": false, "parse": "none", "unfurl_links": false, "unfurl_media": false,
	})
}
