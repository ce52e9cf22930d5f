package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"testing"
)

func TestProbeOutlivesItsCaller(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "bwrap"), []byte("#!/bin/sh\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, lack := Confiner(ctx, []string{"PATH=" + dir}); lack != nil {
		t.Errorf("the probe was cut short: %s", lack.Cause)
	}
}
