package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"errand/core/item"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

// declareInput adds --input. The function gives its item, or nil without the flag.
func (c *cli) declareInput(cmd *cobra.Command) func() (*string, error) {
	text := cmd.Flags().String("input", "", "hand the run `TEXT` as its item, and as a prompt's $ARGUMENTS; - reads standard input")
	return func() (*string, error) {
		if !cmd.Flags().Changed("input") {
			return nil, nil
		}
		if *text == "-" {
			// A little more than the limit is enough to be refused, and leaves room for a line ending.
			data, err := c.readStdin(2 * item.MaxBytes)
			if *text = string(data); err != nil {
				return nil, err
			}
		}
		_, err := item.Given(*text) // here too, since JSON would quietly mend what is not text
		return text, err
	}
}

// polled reports a poll by hand, and then treats each of its runs as started does one.
func (c *cli) polled(first task.Run, then afterStart) error {
	waits := (then.wait || then.follow) && len(first.Poll.Runs) > 0
	if !c.json || !waits {
		if err := c.print(first, func() { c.line(cleanLine(c.in(first.Poll.Phrase))) }); err != nil {
			return err
		}
	}
	var failure error
	if first.Poll.Failed {
		failure = exitStatus(exitFailed)
	}
	for _, id := range first.Poll.Runs {
		var err error
		if waits {
			err = c.started(task.Run{ID: id}, then)
		} else if !c.json {
			var run ops.RunDetail
			if run, err = call(c, ops.RunGet, ops.RunRef{Run: id}); err == nil {
				c.line("  " + c.screen.paint(dim, runNumber(&run.Run).text) + "  " + cleanLine(run.Title))
			}
		}
		if _, ended := errors.AsType[exitStatus](err); ended {
			failure = err
		} else if err != nil {
			return err
		}
	}
	return failure
}

// dryRun checks a new or changed task and tries its each line, without saving anything.
func (c *cli) dryRun(change ops.TaskChange) error {
	spec, err := call(c, ops.TaskCheck, change)
	if err != nil {
		return err
	}
	if !spec.Polls() {
		return c.print(spec, func() { c.line(c.sentences(c.words("item.would-save"), c.words("item.nothing-saved"))) })
	}
	return c.showPreview(change)
}

func (c *cli) showPreview(change ops.TaskChange) error {
	return ask(c, ops.TaskPreview, change, func(p ops.PollPreview) {
		c.line(c.in(p.Phrase))
		for _, start := range p.Starts {
			c.line("  " + cleanLine(start.Title))
		}
		c.say("item.nothing-saved")
	})
}

// dryAdd is dryRun for a task that is to be added, or to replace the one of its name.
func (c *cli) dryAdd(request ops.NewTask) error {
	change := ops.TaskChange{Task: request.Task}
	name, named := request.Task["name"].(string)
	if !named {
		name = request.FileName
	}
	if !request.Replace || name == "" {
		return c.dryRun(change)
	}
	if old, err := call(c, ops.TaskGet, ops.Name{Name: name}); err == nil && (named || old.Workdir == request.Task["workdir"]) {
		change.Name = old.ID
		for field := range old.Patch() {
			if _, kept := change.Task[field]; !kept {
				change.Task[field] = nil
			}
		}
	}
	return c.dryRun(change)
}

// gistOf is a run in one line of a list, which must say what an item's run was for.
func gistOf(run *task.Run) message.Phrase {
	if gist := run.Gist(); run.Item == "" {
		return gist
	} else if gist.String() != "" {
		return message.New("common.about", run.Item, gist)
	}
	return message.Plain(run.Item)
}

func (c *cli) stopRun(names []string, id int64) error {
	if len(names) > 1 {
		return misuse("item.one-name")
	}
	return ask(c, ops.RunStop, ops.StopRequest{RunRef: ops.RunRef{Name: names[0], Run: id}}, func(run task.Run) {
		if run.State.Live() {
			c.say("item.stopped-one", run.ID, cell{run.Task, bold})
		} else {
			c.sayRun(&run)
		}
	})
}
