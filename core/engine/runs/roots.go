package runs

import (
	"cmp"

	"errand/core/engine/change"
	"errand/core/engine/work"
	"errand/core/host"
	"errand/core/queue"
	"errand/core/settings"
	"errand/core/store"
	"errand/core/task"
)

// keyRoot, with a folder after it, holds the checkout that the folder was last seen in.
const keyRoot = "root:"

// KnownRoot is the checkout that a folder was last seen in, or "".
func KnownRoot(c *change.Change, folder string) (root string) {
	_ = c.Tx.Load(keyRoot+folder, &root) // one that cannot be read is looked for again
	return root
}

// SaveRoot records a folder's checkout, and brings the tickets that depend on it in line.
func SaveRoot(c *change.Change, folder, root string) error {
	known := KnownRoot(c, folder)
	if known == root {
		return nil
	}
	c.Tx.Save(keyRoot+folder, root)
	var waiting []int64
	for live := range c.Runs.All() {
		if !queue.IsStarted(live) && live.Folder == cmp.Or(known, folder) {
			waiting = append(waiting, live.ID)
		}
	}
	for _, id := range waiting {
		run, t, err := c.RunAndTask(id)
		if err != nil {
			return err
		}
		if known != "" && c.Workdir(t.Spec) != folder {
			continue // another folder of the former checkout
		}
		if run.Folder = root; run.Reason == task.ReasonFolder {
			run.Reason, run.WaitUntil = task.ReasonSlot, 0
		}
		c.SaveRun(t, run)
	}
	return nil
}

// PruneRoots forgets the folders that no task runs in. One that is wanted after all is looked at again.
func PruneRoots(db *store.Store, home host.Home, current *settings.Settings) error {
	keys, err := db.Keys(keyRoot)
	if err != nil || len(keys) == 0 {
		return err
	}
	used := map[string]bool{}
	if err := db.EachTask(func(t *store.Task) error {
		spec := current.Resolve(t.Spec, "")
		used[keyRoot+work.Folder(home, &spec)] = true
		return nil
	}); err != nil {
		return err
	}
	return db.Update(func(tx *store.Tx) error {
		for _, key := range keys {
			if !used[key] {
				tx.Drop(key)
			}
		}
		return nil
	})
}
