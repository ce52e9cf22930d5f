package tasks

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"errand/core/engine/change"
	"errand/core/task"
)

// Projects use the same file names, so a name from a file means the task of that name in
// the file's own folder. The first such task has the plain name, and the others add their folder's.

// nameFromFile names a definition that gives no name, and points its after at its own folder's tasks.
func nameFromFile(c *change.Change, spec *task.Spec, fileName string) (err error) {
	if spec.Name == "" {
		if err := task.CheckName(fileName); err != nil {
			return err
		}
		if spec.Name, _, err = namesake(c, spec, fileName); err != nil {
			return err
		}
	}
	for i, earlier := range spec.After {
		name, exists, err := namesake(c, spec, earlier)
		if err != nil {
			return err
		} else if exists && !task.SameName(name, spec.Name) {
			spec.After[i] = name
		}
	}
	return nil
}

// namesake gives the name that a file's task has in spec's folder, or else a free one for it.
func namesake(c *change.Change, spec *task.Spec, fileName string) (name string, exists bool, err error) {
	folder, label := c.Workdir(*spec), "own"
	if folder != "" {
		label = task.Slug(filepath.Base(folder))
	}
	stem := fmt.Sprintf("%.40s-%.15s", fileName, label) // with the hash, it fits a name in any script
	for _, candidate := range []string{fileName, stem, fmt.Sprintf("%s-%.3x", stem, sha256.Sum256([]byte(folder+"\x00"+fileName)))} {
		if len([]rune(fileName)) > 40 && candidate == stem {
			continue // it has been cut, and might be another file's
		}
		switch t, err := c.Tx.FindTask(candidate); {
		case err != nil:
			return "", false, err
		case t != nil && c.Workdir(t.Spec) == folder:
			return t.Name, true, nil
		case t == nil && name == "":
			name = candidate
		}
	}
	if name == "" {
		return "", false, nameTaken(fileName)
	}
	return name, false, nil
}
