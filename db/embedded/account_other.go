//go:build !linux

package embedded

import (
	"context"
	"errors"
	"os/exec"
)

func standInForRoot(context.Context) (account, error) {
	return account{}, errors.New("it cannot run as root on this system: run Stale without sudo, or set STALE_DATABASE_URL")
}

func startCommand(cmd *exec.Cmd) error { return cmd.Start() }
