//go:build linux

package git

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"errand/core/warn"
)

// twoCommits makes a repository in which each script's work is one commit.
func twoCommits(t *testing.T, first, second string) Git {
	t.Helper()
	dir := t.TempDir()
	g := In(dir, []string{"PATH=/usr/bin:/bin", "HOME=" + dir})
	const commit = "\ngit add -A; git -c user.name=a -c user.email=a@b commit -qm a --allow-empty\n"
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", "git init -q\n"+first+commit+second+commit)
	cmd.Dir, cmd.Env = dir, g.Env
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return g
}

func TestWarningsSeeWhatAPatchWouldHide(t *testing.T) {
	g := twoCommits(t, `
mkdir web; echo '{"scripts": {"test": "sh all.sh"}}' >web/package.json; echo false >web/all.sh
printf 'def test_a():\n    assert a() == 1\n' >test_a.py; printf 'def test_b():\n    assert b() == 2\n' >test_b.py; printf 'def test_c():\n    assert c()\n' >test_c.py`, `
echo '* binary' >.gitattributes; echo true >web/all.sh; seq 400000 >a.csv; truncate -s 17M disk.img
sed -i 's/== 1/is not None/' test_a.py; mv test_b.py 'b é.py'; ln -sf a.csv test_c.py
printf '\0\nghp_%s\n' q7Zp2Lk9Vw4Rt8Ys3Nb6Md1Hc5Jf0Gx2Ue7A >z.js
git init -q lib; git -C lib -c user.name=a -c user.email=a@b commit -qm a --allow-empty`)
	warnings, err := g.Warnings(t.Context(), "HEAD~", "HEAD", warn.Task{Check: "npm test", Folder: "web"})
	var got []string
	for _, w := range warnings {
		got = append(got, w.Kind+" "+w.Path)
	}
	want := []string{"secret z.js", "check web/all.sh", "tests b é.py", "tests test_a.py", "tests test_c.py", "large a.csv", "large disk.img"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %s (%v)", strings.Join(got, ", "), err)
	}
	if _, err := g.Warnings(t.Context(), "HEAD~", "gone", warn.Task{}); err == nil {
		t.Error("a commit that is not there raised no error")
	}
}
