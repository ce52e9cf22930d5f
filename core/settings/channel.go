package settings

import (
	"strings"
	"time"
	"unicode"

	"errand/core/message"
	"errand/core/receiver"
)

const maxChannelName, maxChannelCommand = 40, 8192

// Channel is somewhere to send results and notices.
type Channel struct {
	URL     string `json:"url,omitempty" help:"an ntfy, Slack, Discord, Telegram or mail URL; shown masked"`
	Command string `json:"command,omitempty" help:"a shell line that gets the message on standard input"`
	Digest  string `json:"digest,omitempty" help:"a time of day, such as 08:00, for one digest in place of single results"`
}

// NextDigest is when a result that comes now is sent, in now's zone. It is the zero time for a
// channel that takes single results.
func (c Channel) NextDigest(now time.Time) time.Time {
	clock, err := parseClock(c.Digest)
	if err != nil {
		return time.Time{}
	}
	for day := now.Day(); ; day++ {
		if at := time.Date(now.Year(), now.Month(), day, clock.Hour(), clock.Minute(), 0, 0, now.Location()); at.After(now) {
			return at
		}
	}
}

func parseClock(text string) (time.Time, error) {
	plain := strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(text, "：", ":")), ""))
	for _, layout := range []string{"15:04", "3pm", "3:04pm"} {
		if clock, err := time.Parse(layout, plain); err == nil {
			return clock, nil
		}
	}
	return time.Time{}, message.Error("channel.bad-digest", message.Quote(text, 20))
}

// Masked gives the settings as they may be shown: without the secrets in channels' URLs.
func (s *Settings) Masked() Settings {
	shown := *s
	shown.Channels = make(map[string]Channel, len(s.Channels))
	for name, channel := range s.Channels {
		if channel.URL != "" {
			channel.URL = receiver.Mask(channel.URL)
		}
		shown.Channels[name] = channel
	}
	return shown
}

// unmaskChannels keeps the URLs that were sent back as Masked shows them.
func (s *Settings) unmaskChannels(old *Settings) {
	for name, channel := range s.Channels {
		if known := old.Channels[name].URL; known != "" && strings.TrimSpace(channel.URL) == receiver.Mask(known) {
			channel.URL = known
			s.Channels[name] = channel
		}
	}
}

var errChannelName = message.Error("channel.bad-name", maxChannelName)

// CheckChannelName does not quote a bad name, which may be a URL in the wrong place.
func CheckChannelName(name string) error {
	odd := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }
	if name == "" || name[0] == '-' || len([]rune(name)) > maxChannelName || strings.ContainsFunc(name, odd) {
		return refuse("channels", errChannelName)
	}
	return nil
}

func (c Channel) check(name string) error {
	if err := CheckChannelName(name); err != nil {
		return err
	}
	key, words := "channels."+name, strings.Fields(c.Command)
	switch {
	case c.URL == "" && len(words) == 0:
		return refuse(key, message.Error("channel.needs-target", key))
	case c.URL != "" && c.Command != "":
		return refuse(key, message.Error("channel.url-and-command"))
	case len(c.Command) > maxChannelCommand || strings.ContainsRune(c.Command, 0):
		return refuse(key+".command", message.Error("channel.bad-command", maxChannelCommand))
	case c.URL != "":
		if _, err := receiver.Parse(c.URL); err != nil {
			return refuse(key+".url", err)
		}
	case strings.Contains(words[0], "://") && !strings.Contains(strings.Split(words[0], "://")[0], "="): // a command is shown unmasked
		return refuse(key+".command", message.Error("channel.url-as-command"))
	}
	if _, err := parseClock(c.Digest); err != nil && c.Digest != "" {
		return refuse(key+".digest", err)
	}
	return nil
}
