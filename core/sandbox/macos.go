package sandbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"errand/core/host"
)

// darwinTemp asks macOS for the user's temporary folder, /var/folders/.../T.
func darwinTemp(ctx context.Context) (string, error) {
	path, err := host.Command(ctx, "/usr/bin/getconf", "DARWIN_USER_TEMP_DIR").Output()
	return strings.TrimSpace(string(path)), err
}

// addDarwinFolders is for mktemp, xcrun, clang and Foundation, which pass TMPDIR over and use temp and
// the cache folder beside it. Those stay closed: they hold other programs' sockets, and the file by which
// xcrun finds git. The system's variable moves the tools to a folder of the task's own in each.
func (c *caches) addDarwinFolders(temp string) error {
	name := fmt.Sprintf("errand-%.8x", sha256.Sum256([]byte(c.Cache)))
	c.Inner["DIRHELPER_USER_DIR_SUFFIX"] = name
	temp = View(nil).Resolve(filepath.Clean(temp))
	for _, folder := range []string{filepath.Join(temp, name), filepath.Join(filepath.Dir(temp), "C", name)} {
		var err error
		if info, missing := os.Lstat(folder); missing == nil && (c.fresh || !info.IsDir()) { // a run may have left a link
			err = RemoveTree(folder)
		}
		if err = cmp.Or(err, os.MkdirAll(folder, 0o700)); err != nil {
			return err
		}
		c.Open = append(c.Open, folder)
	}
	return nil
}
