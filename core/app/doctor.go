package app

import (
	"context"
	"slices"

	"errand/core/autostart"
	"errand/core/doctor"
	"errand/core/engine"
	"errand/core/importer"
	"errand/core/message"
	"errand/core/ops"
)

// checkAgents looks at the machine as this process sees it, which a terminal may not.
func (a *App) checkAgents(ctx context.Context, _ ops.None) (ops.Diagnosis, error) {
	env, ok := a.engine.Env(ctx)
	if !ok {
		return ops.Diagnosis{}, ctx.Err()
	}
	a.engine.FindAgent()
	agents := doctor.Agents(a.engine.Settings(), env)
	a.engine.Look(func(v engine.View) {
		for i, f := range agents {
			if why := v.SignedOut(f.Topic); f.Level == "ok" && !why.IsZero() {
				f.Level = "problem"
				agents[i] = f.Saying(why, message.New("account.others-wait", f.Topic))
			}
		}
	})
	return ops.Diagnosis{Findings: slices.Concat(agents, doctor.Sandbox(ctx, env))}, nil
}

// diagnose checks everything. It measures the whole home, so it is only for when the user asks.
func (a *App) diagnose(ctx context.Context, _ ops.None) (ops.Diagnosis, error) {
	agents, err := a.checkAgents(ctx, ops.None{})
	if err != nil {
		return agents, err
	}
	return ops.Diagnosis{Findings: slices.Concat(agents.Findings, a.desktopFindings(), a.channelFindings(),
		[]ops.Finding{autostart.Check(), a.storageFinding(), a.diskFinding(ctx), a.inboxFinding(), a.portFinding()}, importer.OldSchedulers(),
	)}, nil
}

func (a *App) desktopFindings() []ops.Finding {
	if a.Desktop != nil {
		return a.Desktop.Findings()
	}
	fix := message.New("app.start-desktop")
	return []ops.Finding{
		ops.Finding{Topic: "tray", Level: "absent"}.Saying(message.New("app.no-tray"), fix),
		ops.Finding{Topic: "notifications", Level: "absent"}.Saying(message.New("app.no-notifications"), fix),
	}
}

func fine(topic string, says message.Phrase) ops.Finding {
	return ops.Finding{Topic: topic, Level: "ok"}.Saying(says, message.Phrase{})
}

func problem(topic string, says, fix message.Phrase) ops.Finding {
	return ops.Finding{Topic: topic, Level: "problem"}.Saying(says, fix)
}

func (a *App) storageFinding() ops.Finding {
	status, err := a.service.Status()
	cause := status.ProblemPhrase
	if err != nil {
		cause = message.Of(a.engine.Store.Explain(err))
	}
	if !cause.IsZero() {
		return problem("storage", message.New("app.cannot-save"), cause)
	}
	return fine("storage", message.New("app.data-kept", status.Home))
}

func (a *App) inboxFinding() ops.Finding {
	if err := a.inbox.follow(); err != nil {
		return problem("inbox", message.New("app.inbox-unwatched", err), message.New("app.mend-inbox"))
	}
	return fine("inbox", message.New("app.watching", a.Home.Inbox(a.engine.Settings().Inbox)))
}

func (a *App) portFinding() ops.Finding {
	if a.wantedPort != 0 && a.wantedPort != a.Port() {
		return problem("port", message.New("app.port-taken", a.wantedPort, a.Port()), message.New("app.free-port"))
	}
	return fine("port", message.New("app.listening", a.Port()))
}
