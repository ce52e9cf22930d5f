package settings

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestAnEmptyValueTakesNoLimitAway(t *testing.T) {
	base, err := Default().With(map[string]any{"workspaces.shop": "~/shop", "budget": "$1", "daily-budget": "$5"})
	if err != nil {
		t.Fatal(err)
	}
	for _, values := range []string{
		`{"daily-budget":""}`, `{"dailyBudget":" "}`, `{"queue-hours":""}`, `{"command-timeout":""}`, `{"quota-limit":""}`, `{"paused":""}`,
		`{"budget":""}`, `{"defaults.access":""}`, `{"workspaces.shop.check":"\t"}`, `{"workspaces.shop":""}`, `{"workspaces.shop.workdir":""}`,
		`{"defaults":{"onlyIf":""}}`, `{"workspaces":{"blog":{"workdir":"~/blog","setup":""}}}`, `{"defaults":""}`, `{"agents.claude":""}`,
	} {
		var change map[string]any
		if err := json.Unmarshal([]byte(values), &change); err != nil {
			t.Fatal(err)
		}
		if _, err := base.With(change); err == nil || !strings.Contains(err.Error(), "no value") {
			t.Errorf("%s: %v", values, err)
		}
	}
	next, err := base.With(map[string]any{"budget": nil, "daily-budget": nil, "model": "", "inbox": "", "agents.claude.args": ""})
	if err != nil || next.DailyBudget+next.Defaults.Budget != "" {
		t.Errorf("unsetting gave %+v, %v", next, err)
	}
}

func TestAChangeToACollectionKeepsThoseMadeSince(t *testing.T) {
	s, err := Default().With(map[string]any{"env": map[string]string{"A": "1", "B": "new", "C": "3"}, "allow": []string{"tool:a", "tool:c"}})
	if err == nil {
		s, err = s.With(map[string]any{
			"env":   map[string]any{"seen": map[string]string{"A": "1", "B": "old"}, "wanted": map[string]string{"B": "old", "D": ""}},
			"allow": map[string]any{"seen": []string{"tool:a", "tool:b"}, "wanted": []string{"tool:b", "tool:d"}},
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	if got := []any{s.Defaults.Env, s.Defaults.Allow}; !reflect.DeepEqual(got, []any{map[string]string{"B": "new", "C": "3", "D": ""}, []string{"tool:d", "tool:c"}}) {
		t.Errorf("got %v", got)
	}
}

func FuzzSetting(f *testing.F) {
	for _, seed := range [][2]string{
		{"queue-hours", "22:00 – 7:00"}, {"queue-hours", "00:00-24:00"}, {"workspaces.a", "~"}, {"env.A", "1"}, {"cli.args", "'"}, {"..", ""}, {"age-weight", "1e400"},
	} {
		f.Add(seed[0], seed[1])
	}
	now := time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, key, value string) {
		s, err := Default().With(map[string]any{key: value})
		if err != nil {
			return
		}
		if _, err := s.With(nil); err != nil {
			t.Fatalf("%q = %q is accepted, and then spoils each later change: %v", key, value, err)
		}
		if opens := s.QueueOpens(now); !opens.IsZero() && (!opens.After(now) || opens.Sub(now) > 24*time.Hour || !s.QueueOpens(opens).IsZero()) {
			t.Fatalf("%q opens at %v", value, opens)
		}
	})
}
