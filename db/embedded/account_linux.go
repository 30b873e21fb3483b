package embedded

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	nobody = 65534
	// SECBIT_NO_SETUID_FIXUP in capabilities(7).
	keepCapabilitiesInAccess = 1 << 2
)

// Both stand-ins can still pass through folders that only root may enter, so no permissions need loosening.
var (
	// This is root under another number, in a user namespace and without capabilities. Its files stay root's.
	renumberedRoot = account{syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: nobody, HostID: 0, Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: nobody, HostID: syscall.Getegid(), Size: 1}},
	}}
	// For containers, which tend to forbid user namespaces but grant this one capability.
	nobodyWithFileAccess = account{syscall.SysProcAttr{
		Credential:  &syscall.Credential{Uid: nobody, Gid: nobody},
		AmbientCaps: []uintptr{unix.CAP_DAC_OVERRIDE},
	}}
	rootStandIns = []account{renumberedRoot, nobodyWithFileAccess}
)

func standInForRoot(ctx context.Context) (account, error) {
	var refusals error
	for _, a := range rootStandIns {
		trial := a.command(ctx, "/bin/sh", "-c", ":")
		err := startCommand(trial)
		if err == nil {
			err = trial.Wait()
		}
		if err == nil {
			return a, nil
		}
		refusals = errors.Join(refusals, err)
	}
	return account{}, fmt.Errorf(
		"it cannot run as root, and this system lets root become no other user: run Stale as an ordinary user, or set STALE_DATABASE_URL: %w",
		refusals,
	)
}

func startCommand(cmd *exec.Cmd) error {
	if len(cmd.SysProcAttr.AmbientCaps) == 0 {
		return cmd.Start()
	}
	// Postgres looks for its programs with access(2), which ignores capabilities unless this bit is set.
	// The child inherits the bit from its thread, which stays locked so that it ends with the goroutine.
	started := make(chan error)
	go func() {
		runtime.LockOSThread()
		err := unix.Prctl(unix.PR_SET_SECUREBITS, keepCapabilitiesInAccess, 0, 0, 0)
		if err == nil {
			err = cmd.Start()
		}
		started <- err
	}()
	return <-started
}
