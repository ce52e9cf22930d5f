//go:build unix

package round

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAProgramThatFloodsIsAskedOnlySoFar(t *testing.T) {
	program := filepath.Join(t.TempDir(), "wrapper")
	if err := os.WriteFile(program, []byte("#!/bin/sh\necho 1.2.3; head -c 50000000 /dev/zero\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	if said := askVersion(program, os.Environ()); !strings.HasPrefix(said, "1.2.3\n") || len(said) > 1<<20 {
		t.Errorf("it kept %d bytes: %.20q", len(said), said)
	}
}
