package engine

import (
	"errors"
	"fmt"
	"os"
)

// CheckFolder says what is wrong with a task's folder.
func CheckFolder(folder string) error {
	info, err := os.Stat(folder)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return fmt.Errorf("the folder %s does not exist; create it, or choose another", folder)
	case err == nil && !info.IsDir():
		return fmt.Errorf("%s is a file, not a folder", folder)
	}
	return err
}
