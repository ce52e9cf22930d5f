package schedule

import (
	"testing"
	"time"
)

func FuzzParseTime(f *testing.F) {
	for _, seed := range []string{"2027-03-14 02:30", "tomorrow 9am", "in 99999d", "1 March 2400", "9999-12-31 23:59 -12", "2027年3月1日 09：00", "12:00+24"} {
		f.Add(seed)
	}
	zone, _ := Zone("America/New_York")
	now := time.Date(2027, 1, 4, 9, 0, 0, 0, zone)
	f.Fuzz(func(t *testing.T, text string) {
		at, err := ParseTime(text, now)
		if err != nil {
			return
		}
		// This is how a task keeps its time, and how it is read at each later edit.
		kept := at.Format(time.RFC3339Nano)
		strict, strictErr := time.Parse(time.RFC3339, kept)
		if again, err := ParseTime(kept, now); err != nil || strictErr != nil || !again.Equal(at) || !strict.Equal(at) {
			t.Fatalf("%q is kept as %s, and read back as %v, %v, %v", text, kept, again, err, strictErr)
		}
	})
}

func FuzzParseCron(f *testing.F) {
	for _, seed := range []string{"*/5 * * * *", "0 0 29 2 1#5", "0 9 L nov-feb sat-sun/2", "@daily", "0 0 */31 2 5L", "1-5/65535 ? ? * *"} {
		f.Add(seed)
	}
	from, shifting := time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC), mustZone(f, "America/Santiago")
	f.Fuzz(func(t *testing.T, text string) {
		cron, err := ParseCron(text)
		if err != nil {
			return
		}
		next := cron.Next(from)
		if !next.After(from) || cron.fields[minute].values&span(next.Minute(), next.Minute()) == 0 || cron.fields[hour].values&span(next.Hour(), next.Hour()) == 0 {
			t.Fatalf("%q next fires at %v", text, next)
		}
		if cron.Advice(); !cron.Next(from.In(shifting)).After(from) {
			t.Fatalf("%q never fires where the clocks change at midnight", text)
		}
		if again, err := ParseCron(cron.String()); len(cron.String()) <= maxCronBytes && (err != nil || !again.Next(from).Equal(next)) {
			t.Fatalf("%q is shown as %q, which differs: %v", text, cron, err)
		}
	})
}
