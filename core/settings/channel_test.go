package settings

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
)

const topic = "https://ntfy.sh/SECRET"

func TestAMaskedURLSentBackChangesNothing(t *testing.T) {
	s, err := Default().With(map[string]any{"channels.phone": topic})
	if err != nil {
		t.Fatal(err)
	}
	shown := s.Masked()
	if data, _ := json.Marshal(shown); strings.Contains(string(data), "SECRET") || s.Channels["phone"].URL != topic {
		t.Fatalf("shown %s, kept %v", data, s.Channels)
	}
	for key, value := range map[string]any{"channels": shown.Channels, "channels.phone": shown.Channels["phone"], "channels.phone.url": shown.Channels["phone"].URL} {
		if next, err := s.With(map[string]any{key: value}); err != nil || next.Channels["phone"].URL != topic {
			t.Errorf("%s: %v, %v", key, next, err)
		}
	}
	for key, value := range map[string]any{"channels.other": shown.Channels["phone"], "channels.phone.url": "ntfy://elsewhere/***"} {
		if _, err := s.With(map[string]any{key: value}); err == nil || !strings.Contains(err.Error(), "masked") {
			t.Errorf("%s: %v", key, err)
		}
	}
}

func TestBadChannelsAreRefusedWithoutTheirSecret(t *testing.T) {
	s, _ := Default().With(map[string]any{"channels.phone": topic})
	for _, c := range []struct {
		key   string
		value any
		want  string
	}{
		{"channels", topic, "needs a name"},
		{"channels", map[string]any{topic: map[string]any{"command": "cat"}}, "needs a name"},
		{"channels.my phone", topic, "needs a name"},
		{"channels.phone.url", "", "no value"},
		{"channels.phone.url", topic + "/json", "https://HOST/TOPIC"},
		{"channels.phone.command", "cat", "not both"},
		{"channels.phone.digest", "25:00", "no time of day"},
		{"channels.phone.digest", "8", "no time of day"},
		{"channels.phone.urls", topic, "no such"},
		{"channels.new.digest", "8am", "needs a url or a command"},
		{"channels.new.command", topic, "not a shell line"},
		{"channels.new.command", "a\x00", "NUL"},
	} {
		if _, err := s.With(map[string]any{c.key: c.value}); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s %v: %v", c.key, c.value, err)
		}
	}
}

// Each day has one time for a digest, also when the clock skips or repeats it.
func TestADigestIsDueOnceADay(t *testing.T) {
	for _, name := range []string{"America/New_York", "Europe/Berlin", "Australia/Lord_Howe", "America/Santiago"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, clock := range []string{"8am", "8:30 PM", "00:00", "1:30", "02:30"} {
			channel := Channel{Digest: clock}
			at := channel.NextDigest(time.Date(2027, 1, 1, 12, 0, 0, 0, zone))
			for range 366 {
				next := channel.NextDigest(at)
				if gap := next.Sub(at); gap < 23*time.Hour || gap > 25*time.Hour || !channel.NextDigest(next.Add(-time.Second)).Equal(next) {
					t.Fatalf("%s in %s: %v, then %v", clock, name, at, next)
				}
				at = next
			}
		}
	}
	if at := (Channel{}).NextDigest(time.Unix(0, 0)); !at.IsZero() {
		t.Errorf("without a digest: %v", at)
	}
}
