package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/report"
	"errand/core/task"
)

var _ = register(onRuns, 72, (*cli).review)

func (c *cli) review() *cobra.Command {
	var query ops.ResultDiffQuery
	cmd := &cobra.Command{
		Use: "review [NAME]", Short: "List the results that wait to be merged", Args: takes(0, 1), SuggestFor: []string{"results", "branches"},
		Long: `List the branches that runs in a private copy have left: their size, how their run ended,
their warnings, and whether they still apply or collide with one another.`,
		Example: "  errand review\n  errand review upgrade --diff",
	}
	declareResult(cmd, &query.Run)
	diff := cmd.Flags().Bool("diff", false, "show all that one result would land")
	cmd.Flags().BoolVar(&query.Since, "since", false, "show what its latest reply changed")
	return c.onTask(cmd, func(args []string) error {
		if len(args) > 0 {
			query.Name = args[0]
		}
		if (*diff || query.Since) && query.RunRef == (ops.RunRef{}) {
			return misuse("landing.name-one")
		} else if *diff || query.Since {
			return ask(c, ops.ReviewDiff, query, c.drawPatch)
		}
		review, err := call(c, ops.ReviewList, ops.None{})
		if err != nil {
			return err
		}
		if query.Name != "" {
			t, err := call(c, ops.TaskGet, ops.Name{Name: query.Name})
			if err != nil {
				return err
			}
			query.Name = t.Name
		}
		results := slices.DeleteFunc(review.Results, func(r ops.Result) bool {
			return query.Name != "" && r.Task != query.Name || query.Run != 0 && r.Run != query.Run
		})
		return c.print(results, func() { c.drawResults(results) })
	})
}

func declareResult(cmd *cobra.Command, run *int64) {
	cmd.Flags().Int64Var(run, "run", 0, "the result of the run with this `NUMBER`, where a task has several")
}

func (c *cli) drawResults(results []ops.Result) {
	if len(results) == 0 {
		c.say("review.none")
		return
	}
	ready := 0
	for rest := results; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(r ops.Result) bool { return r.Repository != rest[0].Repository })
		if end < 0 {
			end = len(rest)
		}
		t, remarks := newTable("review.column-task", "review.column-run", "review.column-outcome", "review.column-size", "review.column-into", "review.column-standing"), newList(2)
		t.keepLong, remarks.keepLong = true, true
		for _, r := range rest[:end] {
			size := c.words("review.size", r.Files, r.Added, r.Removed)
			t.add(cell{joined(": ", r.Task, task.Shorten(r.Item, 40)), bold}, text(fmt.Sprint(r.Run)), c.outcome(r.State, r.Verdict), text(size), text(r.Into), c.fitOf(&r))
			for _, warning := range r.Warnings {
				remarks.add(text(r.Task), cell{c.in(warning.Phrase), yellow})
			}
			if r.Stage != "landing" && !r.Note.Phrase.IsZero() {
				remarks.add(text(r.Task), cell{c.in(r.Note.Phrase), dim})
			}
			if r.Ready {
				ready++
			}
		}
		c.line(c.screen.paint(bold, cleanLine(rest[0].Repository)))
		if c.draw(t); len(remarks.cells) > 0 {
			c.line("")
			c.draw(remarks)
		}
		c.line("")
		rest = rest[end:]
	}
	if ready > 0 {
		c.say("review.ready", len(results), ready, command("merge", "--all"))
	} else {
		c.say("review.none-ready", len(results))
	}
}

func (c *cli) resultsWaiting(count int) string {
	if count == 0 {
		return ""
	}
	return c.words("review.waiting", count, command("review"))
}

// fitOf says in a few words what stands between a result and its branch.
func (c *cli) fitOf(r *ops.Result) cell {
	switch {
	case r.Stage == "landing":
		return cell{c.in(r.Note.Phrase), cyan}
	case r.Stage == "replying":
		return cell{c.words("review.replying"), cyan}
	case r.Stage == "pr":
		return cell{r.PullRequest, cyan}
	case len(r.Actions) == 0:
		return cell{c.words("review.unreadable"), red}
	case r.Into == "":
		return cell{c.words("review.no-branch"), yellow}
	case !r.Applies:
		return cell{c.words("review.conflicts", message.Some(r.Conflicts)), red}
	case len(r.Collides) > 0:
		var others []string
		for _, other := range r.Collides {
			others = append(others, other.Task)
		}
		return cell{c.words("review.collides", message.Some(others)), yellow}
	case r.Follows != 0:
		return text(c.words("review.follows", r.Follows))
	case r.Check == "":
		return text(c.words("review.applies-unchecked"))
	}
	return cell{c.words("review.applies"), green}
}

// choice is the results that a verb's arguments name.
func choice(names []string, run int64) (ops.Choice, error) {
	if run != 0 && len(names) > 1 {
		return ops.Choice{}, misuse("review.run-with-one")
	} else if run != 0 && len(names) == 0 {
		names = []string{""}
	}
	var chosen ops.Choice
	for _, name := range names {
		chosen.Results = append(chosen.Results, ops.ResultRef{RunRef: ops.RunRef{Name: name, Run: run}})
	}
	return chosen, nil
}

var landingShades = map[string]tint{"landed": green, "proposed": green, "discarded": dim, "passed": dim, "sent-back": yellow, "waiting": red}

// reportLandings says what became of each result, and fails if one that was tried stays behind.
func (c *cli) reportLandings(done ops.Landings, then func()) error {
	if done.Results == nil {
		done.Results = []ops.Landing{}
	}
	err := c.print(done.Results, func() {
		t := &table{widths: make([]int, 3), keepLong: true}
		for _, l := range done.Results {
			says := l.Phrase
			if l.Outcome == "landed" && l.Unchecked {
				says = message.Sentences(says, message.New("review.had-no-check"))
			}
			t.add(cell{l.Task, bold}, cell{c.words("review.outcome-" + l.Outcome), landingShades[l.Outcome]}, text(c.in(says)))
		}
		c.draw(t)
		shown := map[string]bool{"": true}
		for _, l := range done.Results {
			if !shown[l.Output] {
				shown[l.Output] = true
				c.line("\n" + c.screen.paint(bold, c.words("review.output", l.Task)) + "\n" + cleanText(report.LastLines(l.Output, 15)))
			}
		}
		then()
	})
	if err == nil && slices.ContainsFunc(done.Results, func(l ops.Landing) bool { return l.Outcome == "waiting" || l.Outcome == "sent-back" }) {
		return exitStatus(exitFailed)
	}
	return err
}
