//go:build linux && !amd64 && !arm64

package sandbox

// There is no filter for this processor, so Landlock is not used.
const auditArch = 0

var olderCalls map[uint32]fileCall
