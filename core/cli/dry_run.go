package cli

import "errand/core/ops"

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
