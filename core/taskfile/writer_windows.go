package taskfile

import (
	"errors"

	"golang.org/x/sys/windows"
)

// beingWritten gives those of the files that a process has open for writing: they cannot
// be opened by one who shares no writing.
func beingWritten(paths []string) (open []string) {
	for _, path := range paths {
		name, err := windows.UTF16PtrFromString(path)
		if err != nil {
			continue
		}
		handle, err := windows.CreateFile(name, windows.GENERIC_READ, windows.FILE_SHARE_READ|windows.FILE_SHARE_DELETE, nil, windows.OPEN_EXISTING, 0, 0)
		if err == nil {
			_ = windows.CloseHandle(handle)
		} else if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
			open = append(open, path)
		}
	}
	return open
}
