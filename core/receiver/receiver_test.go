package receiver

import (
	"strings"
	"testing"

	"errand/core/message"
)

func TestURLsAsPeoplePasteThem(t *testing.T) {
	const slackHook, discordHook = "https://hooks.slack.com/services/T01/B02/SECRET", "https://discord.com/api/webhooks/123/SECRET"
	const bot = "https://api.telegram.org/bot123:SECRET/sendMessage?chat_id="
	for _, c := range []struct{ given, service, want string }{
		{"https://ntfy.sh/SECRET", "ntfy", "https://ntfy.sh/SECRET"},
		{"\ufeff <HTTPS://Ntfy.sh/SECRET/>\r\n", "ntfy", "https://ntfy.sh/SECRET"},
		{"ntfy.sh/SECRET", "ntfy", "https://ntfy.sh/SECRET"},
		{"http://ntfy.sh/SECRET", "ntfy", "https://ntfy.sh/SECRET"},
		{"ntfy://me:SECRET@box:81/runs?scheme=http&priority=high", "ntfy", "http://me:SECRET@box:81/runs?priority=high"},
		{"https://tk_SECRET@box/runs", "ntfy", "https://:tk_SECRET@box/runs"},
		{"http://[::1]:81/SECRET", "ntfy", "http://[::1]:81/SECRET"},
		{"“" + slackHook + "”", "slack", slackHook},
		{"slack://hook:T01-B02-SECRET@webhook", "slack", slackHook},
		{"slack://T01/B02/SECRET", "slack", slackHook},
		{discordHook, "discord", discordHook + "?wait=true"},
		{"https://ptb.discordapp.com/api/v10/webhooks/123/SECRET?thread_id=7", "discord", "https://ptb.discordapp.com/api/v10/webhooks/123/SECRET?thread_id=7&wait=true"},
		{"discord://SECRET@123", "discord", discordHook + "?wait=true"},
		{"telegram://123:SECRET@telegram?chats=-100", "telegram", bot + "-100"},
		{"https://api.telegram.org/bot123:SECRET/?chat_id=@news", "telegram", bot + "%40news"},
		{"smtp://me@x.test:SECRET@mail.test", "mail", "smtp://me%40x.test:SECRET@mail.test:587?from=me%40x.test&to=me%40x.test"},
		{"smtp://me:SECRET@mail.test:465/?fromaddress=a@x.test&toaddresses=b+c@x.test", "mail", "smtps://me:SECRET@mail.test:465?from=a%40x.test&to=b%2Bc%40x.test"},
	} {
		r, err := Parse(c.given)
		if err != nil || r.service.name != c.service || r.URL.String() != c.want {
			t.Errorf("%q: %v, %v", c.given, r.URL, err)
			continue
		}
		mask := Mask(c.given)
		if shown := strings.ToUpper(mask + r.Scrub("no such place: "+c.want)); strings.Contains(shown, "SECRET") || !IsMasked(mask) {
			t.Errorf("%q shows as %s", c.given, shown)
		}
	}
}

func TestBadURLsAreRefusedWithTheFormToUse(t *testing.T) {
	for given, code := range map[string]string{
		"":                                                   "url-unreadable",
		"smtp://me:SECRET#1@mail.test":                       "url-unreadable",
		"https://ntfy.sh/SECRET\nTitle: x":                   "url-unreadable",
		"SECRET":                                             "url-unknown",
		"me@x.test":                                          "url-unknown",
		"https://x.test/hooks/SECRET":                        "url-unknown",
		"pushover://SECRET@user":                             "url-unknown",
		"ntfy://ntfy.sh/***":                                 "url-masked",
		strings.Repeat("SECRET", 1000):                       "url-too-long",
		"https://ntfy.sh":                                    "form-ntfy",
		"ntfy://SECRET":                                      "form-ntfy",
		"https://ntfy.sh/SECRET?markdown=yes":                "form-ntfy",
		"https://ntfy.sh/SECRET?tpl=1;a":                     "form-ntfy",
		"https://ntfy.sh/SECRET?priority=9":                  "form-ntfy",
		"ntfy://box/SECRET?scheme=file":                      "form-ntfy",
		"https://team.slack.com/archives/C1":                 "form",
		"slack://xoxb:SECRET@C1":                             "form",
		"https://discord.gg/SECRET":                          "form",
		"https://discord.com/api/webhooks/123":               "form",
		"https://t.me/SECRET":                                "form-telegram",
		"telegram://123:SECRET@telegram":                     "form-telegram",
		"telegram://1:SECRET@telegram?chats=1,2":             "form-telegram",
		"smtp://me:SECRET@mail.test":                         "form-mail",
		"smtp://mail.test/a?to=b@x.test":                     "form-mail",
		"smtp://a@x.test:SECRET@mail.test?tls=off":           "form-mail",
		"smtp://mail.test?from=a@x.test&to=b@x.test%0ABcc:c": "form-mail",
	} {
		if _, err := Parse(given); message.Of(err).Code != "channel."+code || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%.60q: %v, want %s", given, err, code)
		}
	}
}

func TestMailThatLeavesTheMachineIsEncrypted(t *testing.T) {
	for server, want := range map[string]bool{"mail.test?": true, "10.0.0.1:25?": true, "127.0.0.1:25?": false, "localhost?": false, "mail.test?tls=off&": false} {
		if r, err := Parse("smtp://" + server + "from=a@x.test&to=b@x.test"); err != nil || r.StartsTLS() != want {
			t.Errorf("%s: %v", server, err)
		}
	}
}
