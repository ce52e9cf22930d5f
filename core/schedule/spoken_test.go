package schedule

import (
	"strings"
	"testing"
	"time"
)

// expect takes a want that starts with ! for part of a refusal.
func expect(t *testing.T, text, got string, err error, want string) {
	t.Helper()
	if cause, refused := strings.CutPrefix(want, "!"); refused && (err == nil || !strings.Contains(err.Error(), cause)) || !refused && (err != nil || got != want) {
		t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
	}
}

func TestSchedulesInWords(t *testing.T) {
	for text, want := range map[string]string{
		"weekdays 9:00": "0 9 * * 1-5", "Every day at 9am": "0 9 * * *", "daily": "0 0 * * *", "9:30 p.m. daily": "30 21 * * *", "7am": "0 7 * * *",
		"every weekday at 8.45am": "45 8 * * 1-5", "Mondays and Thursdays at noon": "0 12 * * 1,4", "mon, wed, fri 18:00": "0 18 * * 1,3,5",
		"monday to friday at 12am": "0 0 * * 1-5", "weekends at 10am": "0 10 * * 6-7", "every night at midnight": "0 0 * * *", "nightly at 2": "0 2 * * *",
		"every evening at 7": "0 19 * * *", "every day at 9am and 5pm": "0 9,17 * * *", "daily at 18": "0 18 * * *", "weekly on tuesday": "0 0 * * 2",
		"hourly": "0 * * * *", "every hour at :15": "15 * * * *", "every 15 minutes": "*/15 * * * *", "every 6 hours": "0 */6 * * *", "every minute": "* * * * *",
		"every 30 min from 9am to 5pm on weekdays": "*/30 9-16 * * 1-5", "every 2 hours between 8:00 and 18:00": "0 8-18/2 * * *",
		"monthly": "0 0 1 * *", "on the 1st and 15th at 6am": "0 6 1,15 * *", "first day of every month at 9:00": "0 9 1 * *", "last day of the month 18:00": "0 18 L * *",
		"first monday of the month at 9am": "0 9 * * 1#1", "last friday of each month at 5pm": "0 17 * * 5L", "every year on march 1 at 9am": "0 9 1 3 *",
		"quarterly": "0 0 1 1,4,7,10 *", "每天9点": "0 9 * * *", "工作日 下午6点半": "30 18 * * 1-5", "每周日 9:00": "0 9 * * 0", "每月1号 8点": "0 8 1 * *", "每15分钟": "*/15 * * * *",
		"every day at 9": "!no clear time", "every morning": "!no clear time", "daily at 25:00": "!no clear time", "daily 13pm": "!no clear time",
		"every 45 minutes": "!interval", "every 2 weeks": "!interval", "every other monday": "!interval", "every 5 hours": "!interval", "every 30 seconds": "!interval",
		"daily 9:00 and 17:30": "!different minutes", "every day except sunday": "!neither", "tomorrow 9am": "!neither", "friday the 13th": "!neither",
		"last weekday of the month": "!neither", "monthly on monday": "!neither", "twice a day": "!neither", "daily at 9am PST": "!neither",
		"weekdays 9:00 and weekends 10:00": "!different times", "9am monday, 5pm friday": "!different times", "daily at 9am and fridays at 5pm": "!different times",
		"monday 9am and friday 9am": "0 9 * * 1,5", "every day at 9am and 5pm on weekdays": "0 9,17 * * 1-5", "daily at 13 and 18": "0 13,18 * * *",
		"every 1 day at 9am": "0 9 * * *", "every 2 nights": "!interval", "every third day at 9am": "!interval", "every 3rd month": "!interval", "every 15th day of the month": "0 0 15 * *",
		"monthly on 15": "0 0 15 * *", "on day 15 at 9am": "0 9 15 * *", "15 of every month": "!no clear time", "every 15": "!no clear time",
		"每周一、三、五 早上九点": "0 9 * * 1,3,5", "周一至五 中午12点": "0 12 * * 1-5", "每晚十一点半": "30 23 * * *", "每天晚上1点": "0 1 * * *", "每两小时": "0 */2 * * *", "周二十点": "0 10 * * 2",
		"first and third monday": "!neither", "every hour from 1 to 5pm": "!neither", "every": "!neither", "february 30": "!never fires",
	} {
		cron, err := ParseCron(text)
		expect(t, text, cron.String(), err, want)
	}
	if _, err := ParseFields("every day at 9 am"); err == nil {
		t.Error("a crontab's fields were read as words")
	}
}

func TestTimesInWords(t *testing.T) {
	wednesday := time.Date(2027, 1, 6, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"monday 9am": "01-11 09:00", "8am tomorrow": "01-07 08:00", "9:30 on Friday": "01-08 09:30", "wed 9am": "01-13 09:00", "Wednesday at 3 p.m.": "01-06 15:00",
		"next monday 9am": "01-11 09:00", "next wednesday 3pm": "01-13 15:00", "this fri, 5pm": "01-08 17:00", "noon": "01-07 12:00", "tomorrow at noon": "01-07 12:00",
		"midnight": "01-07 00:00", "tonight at 11": "01-06 23:00", "2am tonight": "01-07 02:00", "tomorrow evening at 7": "01-07 19:00", "at 5pm": "01-06 17:00",
		"March 1st 9am": "03-01 09:00", "9am 1 March 2027": "03-01 09:00", "in an hour": "01-06 13:00", "in 1h30m": "01-06 13:30", "in 2 weeks": "01-20 12:00",
		"90 minutes from now": "01-06 13:30", "明天下午3点": "01-07 15:00", "周五 9:00": "01-08 09:00", "9am 2027-03-01": "03-01 09:00",
		"mon 11 jan 9am": "01-11 09:00", "tue 11 jan 9am": "!weekday", "今晚十点": "01-06 22:00",
		"next friday 9am": "!2027-01-08 or 2027-01-15", "in 1M": "!minutes or months", "every day at 9am": "!cron", "tomorrow morning": "!not a time", "monday 9": "!time of day",
	} {
		at, err := ParseTime(text, wednesday)
		expect(t, text, strings.TrimPrefix(at.Format("2006-01-02 15:04"), "2027-"), err, want)
	}
	at, err := ParseTime("Jan 2 9am", wednesday)
	expect(t, "a date that has passed", at.Format(time.DateOnly), err, "2028-01-02")
}

func TestLengths(t *testing.T) {
	for text, want := range map[string]string{
		"90 min": "1h30m0s", "2 hours": "2h0m0s", "1w": "168h0m0s", "1d12h": "36h0m0s", "1 hour and 30 minutes": "1h30m0s", "1.5 hrs": "1h30m0s", "1H30M": "1h30m0s",
		"every 10 Minutes": "10m0s", "hourly": "1h0m0s", "day": "24h0m0s", "half an hour": "30m0s", "other day": "48h0m0s", "2小时": "2h0m0s", "250ms": "250ms",
		"1M": "!minutes or months", "30 M": "!minutes or months", "1 month": "!differ in length", "90": "!not a duration", "1,5h": "!not a duration", "-1h": "!not a duration",
		"PT15M": "15m0s", "P1DT1H30M": "25h30m0s", "pt0.5s": "500ms", "P2W": "336h0m0s", "P1M": "!differ in length", "P": "!not a duration", "P1DT": "!not a duration", "R/PT15M": "!not a duration",
		"h": "!not a duration", "": "!not a duration", "1h30": "!not a duration", "monday 9am": "!as cron", "day at 9am": "!as cron", "600w": "!10 years",
	} {
		d, err := ParseLength(text)
		expect(t, text, d.String(), err, want)
	}
}

func TestZonesAsTyped(t *testing.T) {
	for text, want := range map[string]string{
		"utc": "UTC", "europe/berlin": "Europe/Berlin", "AMERICA/NEW_YORK": "America/New_York", "America/Los Angeles": "America/Los_Angeles", "tokyo": "Asia/Tokyo", "Beijing": "Asia/Shanghai",
		"america/port-au-prince": "America/Port-au-Prince", "us/pacific": "US/Pacific", "est5edt": "EST5EDT", "UTC+8": "Etc/GMT-8", "GMT-05:00": "Etc/GMT+5",
		"etc/gmt+8": "Etc/GMT+8", "PST": "!America/Los_Angeles", "cst": "!Asia/Shanghai", "local": "!IANA", "UTC+5:30": "!IANA", "Europe": "!IANA",
	} {
		zone, err := Zone(text)
		expect(t, text, zone.String(), err, want)
	}
}

func TestAdviseNotesWhatIsSeldomMeant(t *testing.T) {
	for given, want := range map[[2]string]string{
		{"* 9 * * *"}: `"0 9 * * *"`, {"* */2 * * *"}: `"0 */2 * * *"`, {"* * 1 * *"}: `"0 0 1 * *"`, {"weekdays 9:00"}: `"0 9 * * 1-5"`,
		{"", "est"}: "America/New_York", {"", "Etc/GMT+8"}: "UTC-8", {"* * * * *", "UTC"}: "", {"* 9-17 * * 1-5", "Europe/Berlin"}: "", {"@daily"}: "",
	} {
		notes := Advise(given[0], given[1])
		if want == "" && notes != nil || want != "" && (len(notes) != 1 || !strings.Contains(notes[0].String(), want)) {
			t.Errorf("%q: got %v, want %s", given, notes, want)
		}
	}
}
