package forge

import (
	"strings"
	"testing"
)

func TestInert(t *testing.T) {
	// ^ is where the joiner goes, and ' is a backtick.
	for _, want := range []string{
		"Thanks @^all, (@^org/team) and _@^one_, \\@^two, &#64;^three, &commat;^four. Write to me@localhost.",
		"/^merge\n/^APPROVE\n /^assign @^me\n/usr/bin is a path",
		"'''py\n@cache\n/merge\n\n@wraps\n'''\n@^after\n/^close",
		"''''\n'''\n@inner\n'''\n''''\n@^after",
		"~~~\n@code\n/^merge\n~~~\n@^after",
		"1. Step\n   '''\n   @code\n   '''\n2. @^next",
		"Text\n\n    @code\n\n    @more\n@^after",
		"- Item\n\n    @^prose",
		"Text\n    @^prose",
		"Use '@types/node' and '@a @b', @^you. See https://host.example/@scope/name",
		"- Item\n  '''\n@^outside\n  '''",
		"- '''\n  code\n  '''\n  @^prose",
		"<div>\n'''\n@^html\n'''\n</div>",
		"<!--\n\n'''\n-->\n@^prose",
		"'''\n    '''\n@code\n'''\n@^prose",
		"'''a''' @^span\n@^prose",
		"'@^unclosed",
		"\\' @^escaped '",
		"'one\ntwo' @^between 'three'",
		"'' ' '' @^between '",
		"| 'a | @^cell' |",
	} {
		want = strings.ReplaceAll(want, "'", "`")
		if got := strings.ReplaceAll(Inert(strings.ReplaceAll(want, "^", "")), joiner, "^"); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
	if got := Inert("a\r/merge\r\n"); got != "a\n/"+joiner+"merge\n" {
		t.Errorf("got %q", got)
	}
}

func TestLocate(t *testing.T) {
	for addresses, want := range map[[2]string]Place{
		{"git@github.com:acme/shop.git"}:                                   {"github.com", "acme/shop"},
		{"ssh://git@ssh.github.com:443/acme/shop"}:                         {"github.com", "acme/shop"},
		{"https://me:token@Code.example:8443/group/sub/shop.git/"}:         {"code.example:8443", "group/sub/shop"},
		{"ssh://git@code.example:2222/acme/shop.git"}:                      {"code.example", "acme/shop"},
		{"gh:acme/shop", "https://github.com/acme/shop"}:                   {"github.com", "acme/shop"},
		{"https://github.com/acme/shop", "https://mirror.example/gh/shop"}: {"github.com", "acme/shop"},
		{"../shop.git", "../shop.git"}:                                     {},
		{`C:\shop`, `C:\shop`}:                                             {},
		{"file:///srv/shop", "file:///srv/shop"}:                           {},
	} {
		got, err := Locate(t.Context(), "origin", addresses[0], addresses[1], []string{"PATH=" + t.TempDir()})
		if got != want || (err == nil) != (want != Place{}) {
			t.Errorf("%s: got %v, %v", addresses[0], got, err)
		}
	}
}
