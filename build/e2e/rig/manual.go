package rig

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// Page gives the text of the README or a page of the manual, by its path in the checkout.
func Page(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(Root(), path))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// Fenced gives a page's blocks of one language.
func Fenced(text, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// CopyShop makes the npm project in which the manual is followed. Its one test passes.
func CopyShop(t testing.TB, folder string) {
	t.Helper()
	if err := os.CopyFS(folder, os.DirFS(filepath.Join(Root(), "build", "e2e", "manual", "testdata", "shop"))); err != nil {
		t.Fatal(err)
	}
}
