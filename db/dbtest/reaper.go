package dbtest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"stale/db/embedded"
)

const reaperVariable = "STALE_DBTEST_REAP"

// The reaper is a second copy of the test binary, which cleans up if the first panics or is killed.
// It takes over here, so that nothing in a package's TestMain runs twice.
func init() {
	dir := os.Getenv(reaperVariable)
	if dir == "" {
		return
	}
	_, _ = io.Copy(io.Discard, os.Stdin) // the pipe closes however the test process ends
	folders, err := filepath.Glob(filepath.Join(dir, ownPrefix+"*"))
	for _, folder := range append(folders, dir) {
		err = errors.Join(err, embedded.StopAbandoned(folder))
	}
	if errors.Join(err, os.RemoveAll(dir)) != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

func startReaper(dir string) (dismiss func(), err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(context.Background(), self)
	cmd.Env = append(os.Environ(), reaperVariable+"="+dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // to outlive a Ctrl-C
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("start the reaper: %w", err)
	}
	return func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		_ = lifeline.Close()
	}, nil
}
