package importer

import (
	"strings"
	"testing"
)

func TestWhatIsNoProgramIsNotImportedAsOne(t *testing.T) {
	for line, want := range map[string]string{
		"17 * * * *\troot\trun-parts /etc/cron.hourly": "names a user, root",
		"*/5 * * * * www-data /bin/true":               "names a user, www-data",
		"@daily postgres vacuumdb -a":                  "names a user, postgres",
		"0 1 * * * shopkeeper cd /srv && make":         "names a user, shopkeeper",
		"0 1 * * * mysql /usr/local/bin/dump":          "names a user, mysql",
		"0 1 * * * shopkeeper /home/shopkeeper/x.sh":   "names a user, shopkeeper",
		"0 */5 * * * * /bin/true":                      "6 time fields",
		"0 0 12 * * ? /bin/true":                       "6 time fields",
		"0 0 9 * * MON-FRI report":                     "6 time fields",
		"0 15 10 ? * 6L 2027 report":                   "7 time fields",
		"0 1 * * * 7z a all.7z .":                      "",
		"0 1 * * * mysql -e 'flush logs'":              "",
		"0 1 * * * git pull":                           "",
		"0 1 * * * chronic /usr/bin/backup":            "",
		"0 1 * * * not-installed /srv/data":            "",
		"0 1 * * * backup":                             "",
		"0 1 * * * A=1 /bin/true":                      "",
	} {
		if err := crontabOf(t, line).entries[0].err; want == "" && err != nil || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %v, want %q", line, err, want)
		}
	}
}

func TestAFirstWordThatMayBeAUserIsPointedOut(t *testing.T) {
	entries := crontabOf(t, "0 1 * * * shopkeeper ./x.sh\n0 2 * * * echo ./x.sh").entries
	if unknown, known := entries[0].notes, entries[1].notes; len(unknown) != 1 || !strings.Contains(unknown[0].String(), "--system") || known != nil {
		t.Errorf("the notes are %v and %v", unknown, known)
	}
}

func TestASystemCrontabIsReadWhenToldSo(t *testing.T) {
	s, err := parseCrontab("*/5 * * * *  shopkeeper\t/bin/echo a\n@daily /bin/true -x\n", cronReader{system: true})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, specOf(t, s.entries[0]).Command, []string{"/bin/echo a"})
	if notes := s.entries[0].notes; len(notes) != 1 || !strings.Contains(notes[0].String(), "as shopkeeper") || s.entries[1].err == nil {
		t.Errorf("notes %v, and the line without a user gave %v", notes, s.entries[1].err)
	}
}
