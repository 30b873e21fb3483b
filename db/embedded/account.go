package embedded

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
)

// account is who a server runs as. The zero value is the user who runs Stale.
type account struct {
	attr syscall.SysProcAttr
}

// postgresAccount returns an account that Postgres accepts: it refuses to run as root.
func postgresAccount(ctx context.Context) (account, error) {
	if os.Geteuid() != 0 {
		return account{}, nil
	}
	return standInForRoot(ctx)
}

func (a account) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.Env = serverEnv()
	cmd.SysProcAttr = &a.attr
	return cmd
}

// own hands a folder to the account, as Postgres demands of its data.
func (a account) own(dir string) error {
	uid := os.Geteuid()
	gid := os.Getegid()
	if c := a.attr.Credential; c != nil {
		uid = int(c.Uid)
		gid = int(c.Gid)
	}
	if info, err := os.Stat(dir); err != nil || owner(info) == uid {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	err = fs.WalkDir(root.FS(), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		return root.Lchown(path, uid, gid)
	})
	if err != nil {
		return err
	}
	return os.Chown(dir, uid, gid) // last, so that an interrupted handover is taken up again
}
