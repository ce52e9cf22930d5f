package app

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"errand/core/supervisor"
)

// serve answers calls. On a full disk the file that tells clients where cannot be made, so
// each start that has room sets a file aside, whose block can be written over.
func (a *App) serve() error {
	spare := a.Home.Path(".address")
	err := a.server.Serve(a.service, func() string { return a.engine.Settings().Language })
	if info, _ := os.Stat(spare); err == nil && (info == nil || info.Size() == 0) {
		_ = os.WriteFile(spare, []byte("\n"), 0o600) // else the next start tries again
	}
	if supervisor.IsDiskFull(err) && overwrite(spare, fmt.Sprintf("127.0.0.1:%d\n", a.Port())) == nil && os.Link(spare, a.Home.AddressFile()) == nil {
		return nil
	}
	return err
}

func overwrite(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(cmp.Or(err, file.Truncate(int64(len(text)))), file.Close())
}
