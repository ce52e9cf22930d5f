package workcopy

import (
	"io/fs"
	"syscall"
)

func copyFile(from, to string) error { return copyBytes(from, to) }

// changedAt is a time that no program can set back.
func changedAt(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctim.Nano() }
