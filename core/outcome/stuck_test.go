package outcome

import "testing"

func TestWordingsOfOneBlocker(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"the database is not running", "The database is still not running (port 5432)"}: true,
		{"connection refused at 02:11", "connection refused at 02:14"}:                   true,
		{"数据库没有运行", "数据库仍然没有运行"}:                                                         true,
		{"", ""}:                        true,
		{"", "the database is down"}:    false,
		{"no hinge", "no screws"}:       false,
		{"redis is down", "S3 is down"}: false,
		{"the database is not running", "the migration has a syntax error"}: false,
	} {
		if got := alike(pair[0], pair[1]); got != want {
			t.Errorf("%q: %t", pair, got)
		}
	}
}
