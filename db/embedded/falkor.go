package embedded

import (
	"bufio"
	"context"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const (
	falkorSocket = "falkordb.sock"
	falkorSave   = "dump.rdb"
)

// FalkorDB saves its matrices with their unused capacity, so whatever lay in that memory before would reach the
// saved file, erased text included. These are for Redis's own jemalloc, a shared one, and macOS's allocator.
var wipeFreedMemory = []string{"JE_MALLOC_CONF=zero:true", "MALLOC_CONF=zero:true", "MallocScribble=1"}

// docs/deploy/compose.yaml has these too.
var (
	redisSettings = []string{
		// A save only avoids a rebuild, so a failed one must not block writes.
		"--stop-writes-on-bgsave-error", "no",
		// The logs of commands would keep the text of queries past an erasure.
		"--slowlog-max-len", "0",
	}
	// The limits are those of FalkorDB's official image, so that what works here works there.
	moduleSettings = []string{"RESULTSET_SIZE", "10000", "TIMEOUT", "1000", "MAX_QUEUED_QUERIES", "25", "CMD_INFO", "no"}
)

type falkor struct {
	dir      string
	programs *installer
	args     []string
}

func newFalkor(dir string, programs *installer) *falkor {
	return &falkor{dir: filepath.Join(dir, "falkordb"), programs: programs}
}

func (*falkor) name() string { return "FalkorDB" }

// The graph can be rebuilt from the ledger in Postgres.
func (f *falkor) disposable() string { return filepath.Join(f.dir, falkorSave) }

func (*falkor) signals() (clean, forced syscall.Signal) { return syscall.SIGTERM, syscall.SIGKILL }

func (*falkor) url(sockets string) string { return "unix://" + filepath.Join(sockets, falkorSocket) }

// ping dials by hand because go-redis logs every refused connection, and those are expected here.
func (*falkor) ping(ctx context.Context, url string) error {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", strings.TrimPrefix(url, "unix://"))
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if _, err := conn.Write([]byte("PING\r\n")); err != nil {
		return err
	}
	reply, err := bufio.NewReader(conn).ReadString('\n')
	if err == nil && reply != "+PONG\r\n" {
		return fmt.Errorf("not ready: %s", strings.TrimSpace(reply))
	}
	return err
}

func (f *falkor) command(ctx context.Context, sockets string) (*exec.Cmd, error) {
	if err := privateDir(f.dir); err != nil {
		return nil, err
	}
	// A save that was killed leaves a copy of the graph, which no erasure would reach.
	unfinished, _ := fs.Glob(os.DirFS(f.dir), "temp-*.rdb")
	for _, name := range unfinished {
		_ = os.Remove(filepath.Join(f.dir, name))
	}
	module, err := f.programs.falkorModule(ctx)
	if err != nil {
		return nil, err
	}
	server, err := f.programs.redis(ctx)
	if err != nil {
		return nil, err
	}
	cmd := account{}.command(context.WithoutCancel(ctx), server,
		"--port", "0",
		"--unixsocket", filepath.Join(sockets, falkorSocket),
		"--unixsocketperm", "700",
		"--dbfilename", falkorSave,
		"--save", "300", "1",
		"--shutdown-on-sigterm", "force",
	)
	cmd.Args = slices.Concat(cmd.Args, redisSettings, []string{"--loadmodule", module}, moduleSettings)
	cmd.Dir = f.dir
	cmd.Args = append(cmd.Args, f.args...)
	cmd.Env = append(cmd.Env, wipeFreedMemory...)
	return cmd, nil
}
