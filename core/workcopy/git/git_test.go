//go:build linux

package git

import (
	"os"
	"strings"
	"testing"

	"errand/core/supervisor"
)

func TestAFullDiskIsKnownInGitsOwnWords(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer full.Close()
	g := In(t.TempDir(), []string{"PATH=/usr/bin:/bin"})
	if _, err := g.Run(t.Context(), "init"); err != nil {
		t.Fatal(err)
	}
	if _, err := g.Stream(t.Context(), strings.NewReader(""), full, "pack-objects", "--quiet", "--stdout"); !supervisor.IsDiskFull(err) {
		t.Errorf("not taken for a full disk: %v", err)
	}
}
