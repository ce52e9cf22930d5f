package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

var olderCalls = map[uint32]fileCall{
	unix.SYS_OPEN:     {doOpen, none, 0, none, none, 1, 2},
	unix.SYS_CREAT:    {doOpen, none, 0, none, none, none, 1},
	unix.SYS_MKDIR:    {doMkdir, none, 0, none, none, none, 1},
	unix.SYS_UNLINK:   {doUnlink, none, 0, none, none, none, none},
	unix.SYS_RMDIR:    {doRmdir, none, 0, none, none, none, none},
	unix.SYS_RENAME:   {doRename, none, 1, none, 0, none, none},
	unix.SYS_RENAMEAT: {doRename, 2, 3, 0, 1, none, none},
	unix.SYS_LINK:     {doLink, none, 1, none, 0, none, none},
	unix.SYS_SYMLINK:  {doSymlink, none, 1, none, 0, none, none},
	unix.SYS_CHMOD:    {doChmod, none, 0, none, none, none, 1},
}
