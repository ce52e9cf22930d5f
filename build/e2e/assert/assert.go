// Package assert has the comparisons that tests share. A test goes on after one that fails.
package assert

import (
	"strings"
	"testing"
)

// Equal fails unless got is want.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// Has fails unless text has each of the parts.
func Has(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from: %.3000s", part, text)
		}
	}
}

// Lacks fails if text has one of the parts.
func Lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in: %.3000s", part, text)
		}
	}
}
