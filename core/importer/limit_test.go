package importer

import (
	"fmt"
	"strings"
	"testing"

	"errand/core/settings"
)

func crontabOf(t testing.TB, text string) source {
	t.Helper()
	s, err := parseCrontab(text, cronReader{})
	if err != nil && len(text) < 1000 { // a fuzzer's long one may be past a limit
		t.Fatal(err)
	}
	return s
}

func TestASourcePastItsLimitsIsRefused(t *testing.T) {
	const job = "* * * * * true\n"
	var variables strings.Builder
	for i := range 40_000 {
		fmt.Fprintf(&variables, "V%d=1\n%s", i, job)
	}
	for _, text := range []string{variables.String(), strings.Repeat(job, 60_000), "A=" + strings.Repeat("x", 900_000) + "\n" + job,
		"A=" + strings.Repeat("x", 60_000) + "\n" + strings.Repeat(job, 10_000)} {
		if _, err := parseCrontab(text, cronReader{}); err == nil || !strings.Contains(err.Error(), "a crontab may have") {
			t.Errorf("%.20q: %v", text, err)
		}
	}
	if s := crontabOf(t, "PATH=/usr/bin:/bin\n"+strings.Repeat(job, 10_000)); len(s.entries) != 10_000 {
		t.Errorf("only %d of many plain jobs were read", len(s.entries))
	}
	for text, cause := range map[string]string{
		strings.Repeat("[", 6<<20):                   "more than 5000000 values",
		strings.Repeat("[", 1<<20):                   "max depth",
		"[" + strings.Repeat("{},", maxRows) + "{}]": "more than 20000 tasks",
	} {
		_, jobsErr := parseJobs([]byte(text), profile{}, true)
		_, _, ledgerErr := parseLedger([]byte(`{"tasks":`+text+"}"), settings.Default())
		for _, err := range []error{jobsErr, ledgerErr} {
			if err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("%.20q: got %v, want %s", text, err, cause)
			}
		}
	}
}
