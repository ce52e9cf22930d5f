//go:build unix

package sandbox

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnMacOSATaskHasItsOwnPerUserFolders(t *testing.T) {
	user := View(nil).Resolve(t.TempDir())
	round := func(cache string, fresh bool) (p Policy, temp string) {
		t.Helper()
		c := &caches{Sandbox: &Sandbox{Policy: Policy{Cache: cache}, Inner: map[string]string{}}, fresh: fresh}
		if err := c.addDarwinFolders(user + "/T/"); err != nil {
			t.Fatal(err)
		}
		name := c.Inner["DIRHELPER_USER_DIR_SUFFIX"]
		if c.Mode(filepath.Join(user, "C", name, "clang")) != Write || c.Mode(filepath.Join(user, "T", "xcrun_db")) != Read {
			t.Errorf("%+v", c.Policy)
		}
		return c.Policy, filepath.Join(user, "T", name)
	}
	_, temp := round("/cache/a", true)
	left := filepath.Join(temp, "tmp.1")
	if err := os.WriteFile(left, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if other, _ := round("/cache/b", true); other.Mode(left) == Write {
		t.Error("another task can write there")
	}
	for _, fresh := range []bool{false, true} {
		p, _ := round("/cache/a", fresh)
		if _, gone := os.Stat(left); p.Mode(left) != Write || (gone != nil) != fresh {
			t.Errorf("in a new run: %t, %v", fresh, gone)
		}
	}
}
