package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"errand/core/autostart"
	"errand/core/doctor"
	"errand/core/host"
	"errand/core/importer"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/settings"
	"errand/core/task"
)

var _ = register(onApp, 60, (*cli).doctor)

func (c *cli) doctor() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Check agents, sandbox, tray, notifications and autostart", Args: takes(0, 0),
		Long: "Check what Errand needs, as the running app sees it, and say how to fix each problem.\nIt exits with 1 if it found one. Without the app it checks what it can from here, and exits with 3.",
		Example: `  errand doctor
  errand doctor --json | jq '.findings[] | select(.level == "problem")'`,
		RunE: c.verb(func([]string) error {
			diagnosis, err := call(c, ops.AppDoctor, ops.None{})
			status := exitFailed
			if task.HasCode(err, task.Unavailable) {
				diagnosis, status = c.diagnoseAlone(), exitNotRunning
			} else if err != nil {
				return err
			}
			err = c.print(diagnosis, func() { c.drawFindings(diagnosis) })
			if err == nil && slices.ContainsFunc(diagnosis.Findings, func(f ops.Finding) bool { return f.Level == "problem" }) {
				return exitStatus(status)
			}
			return err
		}),
	}
}

// diagnoseAlone checks what it can without the app.
func (c *cli) diagnoseAlone() ops.Diagnosis {
	env := host.LoginEnv(c.ctx)
	scheduler := ops.Finding{Topic: "scheduler", Level: "problem"}.Saying(message.New("cli.not-running"), message.New("cli.start-it"))
	return ops.Diagnosis{Findings: slices.Concat([]ops.Finding{scheduler},
		doctor.Agents(settings.Default(), env), doctor.Sandbox(c.ctx, env), []ops.Finding{autostart.Check()}, importer.OldSchedulers())}
}

func (c *cli) drawFindings(diagnosis ops.Diagnosis) {
	shades := map[string]tint{"ok": green, "absent": dim, "problem": red}
	t := &table{widths: make([]int, 3), keepLong: true}
	for _, finding := range diagnosis.Findings {
		level, topic := c.named("listing.level-", finding.Level), finding.Topic
		if !finding.IsAgent {
			topic = c.named("listing.topic-", topic)
		}
		t.add(cell{level, shades[finding.Level]}, cell{topic, bold}, text(c.in(finding.Phrase)))
		if fix := c.in(finding.FixPhrase); fix != "" && finding.Level == "problem" {
			t.add(cell{}, cell{}, cell{fix, yellow})
		} else if fix != "" {
			t.add(cell{}, cell{}, cell{fix, dim})
		}
		for _, command := range finding.Commands {
			t.add(cell{}, cell{}, text(command))
		}
	}
	c.draw(t)
}
