package host

import (
	"os"
	"regexp"
	"strconv"
	"testing"
)

func TestReleasedCodeLeavesMemory(t *testing.T) {
	resident := func() int {
		status, _ := os.ReadFile("/proc/self/smaps")
		kib, _ := strconv.Atoi(string(regexp.MustCompile(`r-xp(?s:.*?)Rss: +(\d+)`).FindSubmatch(status)[1]))
		return kib
	}
	before := resident()
	if ReleaseCode(); resident() >= before {
		t.Errorf("%d KiB before, and %d after", before, resident())
	}
}
