package schedule

import (
	"os"
	"strings"
	"testing"
	"time"
)

func mustZone(t testing.TB, name string) *time.Location {
	t.Helper()
	zone, err := Zone(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func mustCron(t testing.TB, expr string) Cron {
	t.Helper()
	c, err := ParseCron(expr)
	if err != nil {
		t.Fatalf("%s: %v", expr, err)
	}
	return c
}

// fires lists the next times in RFC 3339, with commas between them.
func fires(t *testing.T, expr, zone, start string, count int) string {
	t.Helper()
	at, err := time.Parse(time.RFC3339, start)
	if err != nil {
		t.Fatal(err)
	}
	at = at.In(mustZone(t, zone))
	c := mustCron(t, expr)
	times := make([]string, count)
	for i := range times {
		at = c.Next(at)
		times[i] = at.Format(time.RFC3339)
	}
	return strings.Join(times, ",")
}

func TestRecordedCases(t *testing.T) {
	data, err := os.ReadFile("testdata/cron-cases.tsv")
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(strings.TrimSpace(string(data)), "\n")
	if len(rows) != 435 {
		t.Fatalf("read %d rows, want 435", len(rows))
	}
	for _, row := range rows {
		cells := strings.Split(row, "\t")
		if got := fires(t, cells[0], cells[1], cells[2], 5); got != cells[3] {
			t.Errorf("%s\ngot %s", row, got)
		}
	}
}

func TestRareDates(t *testing.T) {
	for _, c := range []struct{ expr, zone, start, want string }{
		{"0 0 29 2 */7", "UTC", "2088-03-01T00:00:00Z", "2128-02-29T00:00:00Z,2156-02-29T00:00:00Z"},
		{"0 0 * 2 1#5", "UTC", "2072-03-01T00:00:00Z", "2112-02-29T00:00:00Z,2140-02-29T00:00:00Z"},
		{"0 9 L 2 *", "UTC", "2027-01-01T00:00:00Z", "2027-02-28T09:00:00Z,2028-02-29T09:00:00Z"},
		{"0 9 * * friL", "UTC", "2027-01-01T00:00:00Z", "2027-01-29T09:00:00Z,2027-02-26T09:00:00Z"},
		{"0 0 1 * *,1", "UTC", "2027-01-01T00:00:00Z", "2027-02-01T00:00:00Z,2027-03-01T00:00:00Z"},
		{"0 9 1 1 *", "Europe/Berlin", "2028-12-31T12:00:00Z", "2029-01-01T09:00:00+01:00,2030-01-01T09:00:00+01:00"},
		{"0 9 1 1 *", "Europe/Berlin", "2040-12-31T12:00:00Z", "2041-01-01T09:00:00+01:00,2042-01-01T09:00:00+01:00"},
		{"* * * * *", "UTC", "2027-01-01T10:21:00.5Z", "2027-01-01T10:22:00Z,2027-01-01T10:23:00Z"},
	} {
		if got := fires(t, c.expr, c.zone, c.start, 2); got != c.want {
			t.Errorf("%s from %s: got %s, want %s", c.expr, c.start, got, c.want)
		}
	}
}

func TestSpellings(t *testing.T) {
	for expr, want := range map[string]string{
		"@daily":                          "0 0 * * *",
		" @MIDNIGHT\r\n":                  "0 0 * * *",
		"@hourly":                         "0 * * * *",
		"@weekly":                         "0 0 * * 0",
		"@monthly":                        "0 0 1 * *",
		"@annually":                       "0 0 1 1 *",
		"  05\t04  *\u00a0* *\n":          "5 4 * * *",
		"0 9 * * SAT-SUN":                 "0 9 * * 6-7",
		"0 9 * * 1-0":                     "0 9 * * 1-7",
		"0 9 * * Fri-Mon":                 "0 9 * * 5,6,0,1",
		"0 9 * nov-feb *":                 "0 9 * 11,12,1,2 *",
		"0 9 * January,Sept Monday,Thurs": "0 9 * 1,9 1,4",
		"5/15 * ? * *":                    "5-59/15 * * * *",
		"0 9 l * *":                       "0 9 L * *",
		"0 9 * * Tue#1,7L":                "0 9 * * 2#1,0L",
	} {
		if got := mustCron(t, expr).String(); got != want {
			t.Errorf("%q: got %q, want %q", expr, got, want)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for expr, want := range map[string]string{
		"":                         "empty",
		"30":                       "one field",
		"0 9 * *":                  "4 fields",
		"0 9 * * * *":              "no seconds",
		"0 0 30 2 *":               "never fires",
		"0 0 31 4,6 */2":           "never fires",
		"0 0 */31 * 1#2":           "never fires",
		"60 * * * *":               "minute 60 is not between 0 and 59",
		"0-59,99 * * * *":          "minute 99",
		"*,junk * * * *":           `minute "junk"`,
		"MON * * * *":              `minute "mon"`,
		"0 24 * * *":               "hour 24",
		"0 0 0 * *":                "day of month 0",
		"0 0 15W * *":              `day of month "15w"`,
		"0 0 * MON *":              `month "mon"`,
		"0 0 * * JAN":              `weekday "jan"`,
		"0 0 * * 9L":               `weekday "9l"`,
		"0 0 * * 9#1":              "weekday 9",
		"0 0 * * 1#6":              "from 1 to 5",
		"0 22-2 * * *":             "write 22-23,0-2",
		"1-2-3 * * * *":            "not a range",
		"+5 * * * *":               `"+5"`,
		"*/0 * * * *":              "above 0",
		"1,,2 * * * *":             "lacks a value",
		"? ? ? ? ?":                `minute "?"`,
		"@reboot":                  "not supported",
		"@every 5m":                "interval",
		"@sometimes":               "@hourly",
		"TZ=UTC 0 9 * * *":         "timezone",
		strings.Repeat("1,", 1000): "at most",
	} {
		if _, err := ParseCron(expr); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want an error with %q", expr, err, want)
		}
	}
}

func TestAdvice(t *testing.T) {
	for expr, want := range map[string]struct{ Kind, Message, Suggest string }{
		"0 9 1-7 * Tue":  {"day-or-weekday", "not only when both", "0 9 * * 2#1"},
		"0 9 8-14 6 0,7": {"day-or-weekday", "not only when both", "0 9 * 6 0#2"},
		"0 0 13 * 5":     {"day-or-weekday", "not only when both", ""},
		"*/45 * * * *":   {"uneven-step", "every 45m", ""},
		"*/90 * * * *":   {"uneven-step", "one minute in every hour", ""},
		"0 */5 * * *":    {"uneven-step", "every 5h", ""},
		"0 0 */2 * *":    {"uneven-step", "every 2d", ""},
		"0 0 1 */5 *":    {"uneven-step", "5 months apart", ""},
	} {
		got := mustCron(t, expr).Advice()
		if len(got) != 1 || got[0].Kind != want.Kind || !strings.Contains(got[0].Phrase.String(), want.Message) || got[0].Suggest != want.Suggest {
			t.Errorf("%s: got %+v, want %+v", expr, got, want)
		}
	}
	for _, expr := range []string{"*/15 */6 * */3 1-5", "0 9 1-7 * *", "0 9 * * 2#1"} {
		if got := mustCron(t, expr).Advice(); got != nil {
			t.Errorf("%s: got %+v, want no hint", expr, got)
		}
	}
}

func BenchmarkParseAndNext(b *testing.B) {
	start := time.Date(2027, 3, 1, 12, 0, 0, 0, mustZone(b, "America/New_York"))
	for b.Loop() {
		mustCron(b, "0 9 * * 1-5").Next(start)
	}
}
