package embedded

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	postgresPort   = "5432" // only names the socket
	postgresSocket = ".s.PGSQL." + postgresPort
	postgresRole   = "stale"
)

type postgres struct {
	dir      string // private to the user who runs Stale
	cluster  string // inside dir; owned by the user Postgres runs as
	programs *installer
	port     string
	args     []string
}

func newPostgres(dir string, programs *installer) *postgres {
	dir = filepath.Join(dir, "postgres")
	return &postgres{dir: dir, cluster: filepath.Join(dir, "data"), programs: programs, port: postgresPort}
}

func (*postgres) name() string       { return "Postgres" }
func (*postgres) disposable() string { return "" }

func (*postgres) signals() (clean, forced syscall.Signal) { return syscall.SIGINT, syscall.SIGQUIT }

func (p *postgres) url(sockets string) string {
	return "postgres://" + postgresRole + "@/postgres?host=" + sockets + "&port=" + p.port + "&sslmode=disable"
}

func (*postgres) ping(ctx context.Context, url string) error {
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}

func (p *postgres) command(ctx context.Context, sockets string) (*exec.Cmd, error) {
	if err := privateDir(p.dir); err != nil {
		return nil, err
	}
	major, err := p.major()
	if err != nil {
		return nil, err
	}
	bin, err := p.programs.postgres(ctx, major)
	if err != nil {
		return nil, err
	}
	user, err := postgresAccount(ctx)
	if err != nil {
		return nil, err
	}
	if major == anyMajor {
		if err := p.create(ctx, bin, user); err != nil {
			return nil, err
		}
	}
	// No server is running, but Postgres would believe these if their pid has been reused.
	err = errors.Join(
		removeIfPresent(filepath.Join(p.cluster, "postmaster.pid")),
		removeIfPresent(filepath.Join(sockets, postgresSocket+".lock")), user.own(p.cluster),
	)
	if err != nil {
		return nil, err
	}
	cmd := user.command(context.WithoutCancel(ctx), filepath.Join(bin, "postgres"),
		"-D", p.cluster, "-p", p.port, "-k", sockets,
		"-c", "listen_addresses=",
		"-c", "unix_socket_permissions=0700",
		"-c", "max_connections=200",
		"-c", "log_checkpoints=off",
		// Failed statements and their details hold users' text, which does not belong in a log.
		"-c", "log_min_error_statement=panic",
		"-c", "log_error_verbosity=terse",
	)
	cmd.Args = append(cmd.Args, p.args...)
	return cmd, nil
}

// major returns the Postgres version that wrote the data, or anyMajor if there is no data yet.
func (p *postgres) major() (int, error) {
	if _, err := os.Stat(p.cluster); errors.Is(err, fs.ErrNotExist) {
		return anyMajor, nil
	}
	text, err := os.ReadFile(filepath.Join(p.cluster, "PG_VERSION"))
	major, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || major <= 0 {
		return 0, errors.Join(
			fmt.Errorf("%s has no readable PG_VERSION: restore it from a backup, or move it away to start empty", p.cluster),
			err,
		)
	}
	return major, nil
}

// create builds the cluster aside and renames it into place, so that an interrupted first start leaves no half of one.
func (p *postgres) create(ctx context.Context, bin string, user account) error {
	const prefix = "unfinished-"
	leftovers, _ := fs.Glob(os.DirFS(p.dir), prefix+"*")
	for _, name := range leftovers {
		_ = os.RemoveAll(filepath.Join(p.dir, name))
	}
	fresh, err := os.MkdirTemp(p.dir, prefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(fresh)
	if err := user.own(fresh); err != nil {
		return err
	}

	// Byte order never changes with the C library, so an upgrade cannot corrupt an index.
	ctype := "C.UTF-8"
	if runtime.GOOS == "darwin" {
		ctype = "en_US.UTF-8"
	}
	cmd := user.command(ctx, filepath.Join(bin, "initdb"), "-D", fresh, "--username", postgresRole,
		"--encoding=UTF8", "--locale=C", "--lc-ctype="+ctype, "--data-checksums", "--auth-local=trust", "--auth-host=reject")
	var output bytes.Buffer
	cmd.Stdout = &output
	cmd.Stderr = &output
	err = startCommand(cmd)
	if err == nil {
		err = cmd.Wait()
	}
	if err != nil {
		return errors.Join(ctx.Err(), fmt.Errorf("%s: %w\n%s", cmd.Path, err, tail(output.Bytes())))
	}
	if err := os.Rename(fresh, p.cluster); err != nil {
		return err
	}
	parent, err := os.Open(p.dir)
	if err != nil {
		return err
	}
	return errors.Join(parent.Sync(), parent.Close())
}
