package app

import (
	"context"
	"fmt"
	"slices"

	"errand/core/autostart"
	"errand/core/doctor"
	"errand/core/importer"
	"errand/core/ops"
)

// diagnose looks at the machine as this process sees it, which a terminal may not.
func (a *App) diagnose(ctx context.Context, _ ops.None) (ops.Diagnosis, error) {
	env, ok := a.engine.Env(ctx)
	if !ok {
		return ops.Diagnosis{}, ctx.Err()
	}
	a.engine.FindAgent()
	return ops.Diagnosis{Findings: slices.Concat(
		doctor.Agents(a.engine.Settings(), env), doctor.Sandbox(ctx, env), a.desktopFindings(),
		[]ops.Finding{autostart.Check(), a.storageFinding(), a.diskFinding(ctx), a.inboxFinding(), a.portFinding()}, importer.OldSchedulers(),
	)}, nil
}

func (a *App) desktopFindings() []ops.Finding {
	if a.Desktop != nil {
		return a.Desktop.Findings()
	}
	const fix = "Run `errand quit`, then start errand-desktop."
	return []ops.Finding{
		{Topic: "tray", Level: "absent", Message: "Errand is running headless, without a tray or a board.", Fix: fix},
		{Topic: "notifications", Level: "absent", Message: "Headless, Errand raises no notifications; webhooks work.", Fix: fix},
	}
}

func (a *App) storageFinding() ops.Finding {
	status, err := a.service.Status()
	if err != nil {
		status.Problem = a.engine.Store.Explain(err).Error()
	}
	if status.Problem != "" {
		return ops.Finding{Topic: "storage", Level: "problem", Message: "Nothing can be saved, so nothing starts.", Fix: status.Problem}
	}
	return ops.Finding{Topic: "storage", Level: "ok", Message: "Data is kept in " + status.Home + "."}
}

func (a *App) inboxFinding() ops.Finding {
	if err := a.inbox.follow(); err != nil {
		return ops.Finding{Topic: "inbox", Level: "problem", Message: "The inbox is not watched: " + err.Error() + ".", Fix: "Mend the folder, or choose another with `errand config set inbox FOLDER`."}
	}
	return ops.Finding{Topic: "inbox", Level: "ok", Message: "Watching " + a.Home.Inbox(a.engine.Settings().Inbox) + "."}
}

func (a *App) portFinding() ops.Finding {
	if a.wantedPort != 0 && a.wantedPort != a.Port() {
		return ops.Finding{
			Topic: "port", Level: "problem",
			Message: fmt.Sprintf("Another program, perhaps timer-agent or autoqueue, holds port %d, so Errand listens on %d.", a.wantedPort, a.Port()),
			Fix:     "End that program and restart Errand, or choose a port with `errand config set port N`.",
		}
	}
	return ops.Finding{Topic: "port", Level: "ok", Message: fmt.Sprintf("Listening on 127.0.0.1:%d.", a.Port())}
}
