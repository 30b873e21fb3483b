package confine

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"
)

const (
	exitMemory = 71
	exitTime   = 72

	watchInterval = 5 * time.Millisecond
)

// IsChild reports whether Run started this process.
func IsChild() bool { return len(os.Args) == 2 && os.Args[1] == argument }

// Serve does a child's work under its limits, and ends the process.
func Serve(work func(context.Context, *Pipe) error) {
	pipe := newPipe(os.Stdin, os.Stdout)
	// A library that prints must not write into the pipe.
	os.Stdout = os.Stderr
	var limits Limits
	if _, err := pipe.Receive(&limits); err != nil {
		os.Exit(1)
	}
	offerToKernel()
	// The watch needs a processor of its own, even while the parser does not yield.
	runtime.GOMAXPROCS(max(2, runtime.GOMAXPROCS(0)))
	debug.SetMemoryLimit(limits.Memory * 3 / 4)
	go watch(limits, os.Getppid())
	if err := work(context.Background(), pipe); err != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

// watch ends the process once it is over a limit, or its parent is gone. It goes by the runtime's own count, since the
// system's limit on data is not kept on macOS, and counts memory that has been given back.
func watch(limits Limits, parent int) {
	memory := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(watchInterval) {
		metrics.Read(memory)
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		switch {
		case int64(memory[0].Value.Uint64()-memory[1].Value.Uint64()) > limits.Memory:
			os.Exit(exitMemory)
		case time.Duration(usage.Utime.Nano()+usage.Stime.Nano()) > limits.Processor:
			os.Exit(exitTime)
		case os.Getppid() != parent:
			// Run made this process the leader of a group, which holds only what it has started itself.
			_ = syscall.Kill(-os.Getpid(), syscall.SIGKILL)
			os.Exit(1)
		}
	}
}
