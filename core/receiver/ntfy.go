package receiver

import (
	"cmp"
	"mime"
	"net/url"
	"slices"
	"strings"

	"errand/core/message"
)

const (
	ntfyLimit = 4000 // from 4096 bytes on, ntfy makes a message an attachment
	ntfyTopic = 64
)

var _ = register(service{
	name: "ntfy", schemes: []string{"ntfy", "ntfys"}, domains: []string{"ntfy.sh"},
	takes: func(u *url.URL) bool { return len(segments(u)) == 1 && !strings.Contains(u.Path, ":") },
	read:  readNtfy, post: postNtfy,
	form: message.New("channel.form-ntfy"),
})

func readNtfy(u *url.URL) *url.URL {
	path, options := segments(u), u.Query()
	if !isWeb(u) {
		u.Scheme = cmp.Or(options.Get("scheme"), "https")
	}
	priorities := []string{"", "1", "2", "3", "4", "5", "min", "low", "default", "high", "max", "urgent"}
	if !isWeb(u) || len(path) != 1 || !isToken(path[0]) || len(path[0]) > ntfyTopic ||
		!onlyOptions(u, "scheme", "priority", "tags", "auth") || !slices.Contains(priorities, strings.ToLower(options.Get("priority"))) {
		return nil
	}
	if _, has := u.User.Password(); u.User != nil && !has {
		u.User = url.UserPassword("", u.User.Username()) // an access token
	}
	options.Del("scheme")
	u.Path, u.RawQuery = "/"+path[0], options.Encode()
	return u
}

// postNtfy sets no header but the title: Markdown, actions and links each need one of their own.
func postNtfy(_ *url.URL, m Message) Post {
	return Post{
		Header: map[string]string{"Content-Type": "text/plain; charset=utf-8", "Title": mime.BEncoding.Encode("utf-8", m.header())},
		Body:   []byte(cmp.Or(m.Body(ntfyLimit), m.Heading())), // it would show an empty one as "triggered"
	}
}
