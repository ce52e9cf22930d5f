package receiver

import (
	"encoding/json"
	"flag"
	"mime"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func must(t *testing.T, url string) Receiver {
	t.Helper()
	r, err := Parse(url)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestTextStaysTextWithinEachLimit(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{
		"a", " ", "\r\n", "\u2028", "\x00", "\xff", "\x1b[31m", "\u202e", "`", "```", "<!channel>", "<https://x.test|here>", "@everyone", "&", "构", "🙂",
		"=?utf-8?q?a=0Ab?=", "\nActions: view, Open, https://x.test", strings.Repeat("&", 900), strings.Repeat("`", 700), strings.Repeat("🙂", 1100),
	}), 0, 12)
	toNtfy, toMail := must(t, "ntfy://box/topic"), must(t, "smtp://box?from=a@x.test&to=b@x.test")
	toSlack, toDiscord, toTelegram := must(t, "slack://T/B/key"), must(t, "discord://key@1"), must(t, "telegram://1:key@telegram?chats=5")
	rapid.Check(t, func(t *rapid.T) {
		draw := func(name string) string { return strings.Join(pieces.Draw(t, name), "") }
		m := Message{Title: "T" + draw("title"), Text: "START" + draw("text"), Output: draw("output") + "END"}
		fits := func(service, text string, limit int) {
			if len(text) > limit || !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\x1b\r\u202e") || !strings.Contains(text, "START") || !strings.Contains(text, "END") {
				t.Fatalf("%s gets %d bytes: %q", service, len(text), text)
			}
		}
		var sent struct {
			Text, Content string
			Entities      []struct{ Length int }
		}
		read := func(r Receiver, wanted ...string) {
			body := r.Post(m).Body
			for _, part := range wanted {
				if json.Unmarshal(body, &sent) != nil || !strings.Contains(string(body), part) {
					t.Fatalf("no %s in %s", part, body)
				}
			}
		}

		post := toNtfy.Post(m)
		fits("ntfy", string(post.Body), 4095)
		title, err := new(mime.WordDecoder).DecodeHeader(post.Header["Title"])
		if err != nil || strings.ReplaceAll(title, "\u200b", "") != m.Heading() || strings.ContainsAny(post.Header["Title"]+title, "\r\n") || len(post.Header) != 2 {
			t.Fatalf("ntfy gets %q, which reads %q", post.Header, title)
		}

		read(toSlack, `"mrkdwn":false`, `"link_names":false`, `"unfurl_links":false`, `"unfurl_media":false`)
		if fits("Slack", sent.Text, 4000); strings.ContainsAny(sent.Text, "<>") {
			t.Fatalf("Slack gets %q", sent.Text)
		}

		read(toDiscord, `"allowed_mentions":{"parse":[]}`, `"flags":4`)
		if fits("Discord", sent.Content, 2000); strings.Count(sent.Content, "``") != 2 || !strings.HasPrefix(sent.Content, "```\n") {
			t.Fatalf("Discord gets %q", sent.Content)
		}

		read(toTelegram, `"offset":0,"type":"pre"`, `"link_preview_options":{"is_disabled":true}`, `"chat_id":"5"`)
		if fits("Telegram", sent.Text, 4096); sent.Entities[0].Length != len(utf16.Encode([]rune(sent.Text))) {
			t.Fatalf("Telegram gets %+v", sent)
		}

		letter := toMail.Letter(m)
		if fits("mail", letter.Body, 64<<10); strings.ContainsAny(letter.Subject, "\r\n") || strings.Contains(letter.Subject, "=?") {
			t.Fatalf("the subject is %q", letter.Subject)
		}
	})
}

func TestShortTextIsLeftAsItIs(t *testing.T) {
	m := Message{Title: "a: Done", Text: "npm i @types/node\n\n", Output: "  indented\n*b* <c>"}
	if got := m.Whole(100, strings.TrimSpace); got != "a: Done\n\nnpm i @types/node\n\n  indented\n*b* <c>" {
		t.Errorf("%q", got)
	}
}
