package cli

import (
	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

// each does one thing to every named task, and goes on past a refusal. With --json, one
// name gives one result and several give an array.
func each[Result any](c *cli, names []string, do func(name string) (Result, error), word func(Result)) error {
	results := []Result{}
	var failure error
	for _, name := range names {
		result, err := do(name)
		switch {
		case err == nil:
			if results = append(results, result); !c.json {
				word(result)
			}
		case len(names) == 1 || isUnreachable(err):
			return err
		default:
			failure = exitStatus(c.fail(nil, c.suggestTask(name, err)))
		}
	}
	if len(names) == 1 {
		return c.print(results[0], func() {})
	}
	if err := c.print(results, func() {}); err != nil {
		return err
	}
	return failure
}

// act is the work of a verb that makes one plain change to each task.
func (c *cli) act(op ops.Op[ops.Name, task.Task], done message.Code) func([]string) error {
	return func(names []string) error {
		return each(c, names, func(name string) (task.Task, error) { return call(c, op, ops.Name{Name: name}) }, func(t task.Task) {
			if op == ops.TaskPause || op == ops.TaskArchive { // what follows goes without saying
				t = task.Task{Spec: task.Spec{Name: t.Name}}
			}
			c.announce(done, &t)
		})
	}
}
