package confine

import (
	"os"

	"golang.org/x/sys/unix"
)

// ownProgram names the running program, even after an upgrade has replaced its file.
func ownProgram() (string, error) { return "/proc/self/exe", nil }

// offerToKernel has this process killed before the server, should their container run out of memory.
func offerToKernel() { _ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0) }

// LimitMemory bounds the memory of another program, which has just been started. A lower limit in force stays.
func LimitMemory(process *os.Process, bytes uint64) {
	own := unix.Rlimit{Cur: unix.RLIM_INFINITY}
	_ = unix.Getrlimit(unix.RLIMIT_DATA, &own)
	bytes = min(bytes, own.Cur)
	_ = unix.Prlimit(process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: bytes, Max: bytes}, nil)
}
