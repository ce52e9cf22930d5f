package receiver

import (
	"cmp"
	"net/url"
	"strings"
	"unicode/utf16"

	"errand/core/message"
)

const telegramLimit = 4096

var _ = register(service{
	name: "telegram", schemes: []string{"telegram"}, domains: []string{"telegram.org", "t.me"},
	takes: func(u *url.URL) bool { return strings.HasPrefix(u.Path, "/bot") && strings.Contains(u.Path, ":") },
	read:  readTelegram, post: postTelegram,
	form: message.New("channel.form-telegram"),
})

func readTelegram(u *url.URL) *url.URL {
	if !isWeb(u) { // telegram://TOKEN@telegram?chats=CHAT
		password, _ := u.User.Password()
		token := strings.TrimPrefix(u.User.Username(), "bot") + ":" + password
		u = &url.URL{Scheme: "https", Host: "api.telegram.org", Path: "/bot" + token, RawQuery: u.RawQuery}
	}
	token, isBot := strings.CutPrefix(strings.TrimSuffix(u.Path, "/sendMessage"), "/bot")
	bot, key, _ := strings.Cut(token, ":")
	options := u.Query()
	chat := cmp.Or(options.Get("chat_id"), options.Get("chats"))
	if !isBot || !isNumber(bot) || !isToken(key) || !isToken(strings.TrimPrefix(chat, "@")) || !onlyOptions(u, "chat_id", "chats", "message_thread_id") {
		return nil
	}
	options.Del("chats")
	options.Set("chat_id", chat)
	u.Path, u.RawQuery = "/bot"+token+"/sendMessage", options.Encode()
	return u
}

// postTelegram marks all as preformatted. Even in plain text, Telegram finds @names, /commands and links.
func postTelegram(u *url.URL, m Message) Post {
	text := m.Whole(telegramLimit, strings.TrimSpace)
	body := object{
		"text": text, "entities": []object{{"type": "pre", "offset": 0, "length": len(utf16.Encode([]rune(text)))}},
		"link_preview_options": object{"is_disabled": true},
	}
	for name, values := range u.Query() {
		body[name] = values[0]
	}
	return postJSON(body)
}
