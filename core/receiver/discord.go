package receiver

import (
	"net/url"
	"slices"
	"strings"
)

const (
	discordLimit   = 2000
	suppressEmbeds = 1 << 2
)

var _ = register(service{
	name: "discord", schemes: []string{"discord"}, domains: []string{"discord.com", "discordapp.com", "discord.gg"},
	takes: func(u *url.URL) bool { return strings.HasPrefix(u.Path, "/api/webhooks/") },
	read:  readDiscord, post: postDiscord,
	form: writtenAs("Discord", "https://discord.com/api/webhooks/ID/TOKEN[?thread_id=ID]"),
})

func readDiscord(u *url.URL) *url.URL {
	if !isWeb(u) { // discord://TOKEN@ID
		u = &url.URL{Scheme: "https", Host: "discord.com", Path: "/api/webhooks/" + u.Host + "/" + u.User.Username() + u.Path, RawQuery: u.RawQuery}
	}
	path := segments(u)
	if len(path) == 5 && strings.HasPrefix(path[1], "v") { // the version of the API
		path = slices.Delete(path, 1, 2)
	}
	if len(path) != 4 || path[0] != "api" || path[1] != "webhooks" || !isNumber(path[2]) || !isToken(path[3]) || !onlyOptions(u, "thread_id", "wait") {
		return nil
	}
	options := u.Query()
	options.Set("wait", "true") // otherwise it answers before it knows that the message is saved
	u.RawQuery = options.Encode()
	return u
}

// postDiscord sends a code block, as Discord cannot be told to leave Markdown alone.
func postDiscord(_ *url.URL, m Message) Post {
	fence := func(text string) string {
		for strings.Contains(text, "``") {
			text = strings.ReplaceAll(text, "``", "`\u200b`")
		}
		return "```\n" + text + "\n```"
	}
	return postJSON(object{"content": m.Whole(discordLimit, fence), "allowed_mentions": object{"parse": []string{}}, "flags": suppressEmbeds})
}
