package app

import (
	"fmt"
	"os"

	"errand/core/api"
	"errand/core/front"
	"errand/core/supervisor"
)

// serve answers calls. On a full disk the file that tells clients where cannot be made, so
// each start that has room sets a file aside, whose block can be written over.
func (a *App) serve() error {
	spare := a.Home.Path(".address")
	err := a.server.Serve(api.Served{
		Backend: a.service, Language: func() string { return a.engine.Settings().Language },
		Commands: a.Commands, Program: front.Identify(a.engine.Supervisor, a.Port()),
	})
	if info, _ := os.Stat(spare); err == nil && (info == nil || info.Size() == 0) {
		_ = os.WriteFile(spare, []byte("\n"), 0o600) // else the next start tries again
	}
	if supervisor.IsDiskFull(err) && supervisor.Overwrite(spare, fmt.Appendf(nil, "127.0.0.1:%d\n", a.Port())) == nil && os.Link(spare, a.Home.AddressFile()) == nil {
		return nil
	}
	return err
}
