package cli

import (
	"github.com/spf13/cobra"

	"errand/core/schedule"
	"errand/core/task"
)

var _ = register(onSchedules, 50, (*cli).next)

func (c *cli) next() *cobra.Command {
	const most = 1000
	cmd := &cobra.Command{
		Use: `next "SCHEDULE"`, Short: "Show when a schedule fires", Args: takes(1, 1),
		Long: "Show when a cron expression, or a schedule in words, fires. This works without the app.",
		Example: `  errand next "0 9 * * mon-fri"
  errand next "every day at 9am"
  errand next "30 2 * * *" --timezone Europe/Berlin --from 2027-03-27 -n 3`,
	}
	zone := cmd.Flags().String("timezone", "", "IANA `ZONE`; the system's if left out")
	from := cmd.Flags().String("from", "now", "count from `WHEN`")
	n := cmd.Flags().IntP("count", "n", 5, "show `N` times")
	cmd.RunE = c.verb(func(args []string) error {
		if *n < 1 || *n > most {
			return misuse("usage.bad-count", most)
		}
		cron, err := schedule.ParseCron(args[0])
		if err != nil {
			return task.Blame("cron", err)
		}
		at, err := c.parseTime("from", *from, *zone)
		if err != nil {
			return err
		}
		times, t := make([]task.Time, *n), newFacts()
		for i := range times {
			at = cron.Next(at)
			times[i] = task.At(at)
			t.add(text(c.language().Date("date.with-zone", at)), cell{c.relative(times[i]), dim})
		}
		defer c.noteAll(schedule.Advise(args[0], *zone))
		return c.print(times, func() { c.draw(t) })
	})
	return cmd
}
