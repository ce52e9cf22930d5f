package room

import "golang.org/x/sys/windows"

func hasFree(folder string, bytes float64) bool {
	var free uint64
	path, err := windows.UTF16PtrFromString(folder)
	return err == nil && windows.GetDiskFreeSpaceEx(path, &free, nil, nil) == nil && float64(free) >= bytes
}
