package dbtest

import (
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"stale/db/embedded"
)

const ownPrefix = "own-"

// Own is a set of servers that one test has to itself, and so may configure, stop and kill. A server that dies is
// restarted.
type Own struct {
	*embedded.Servers

	Dir string
	// Falkor reaches FalkorDB on its private socket, and never sends a command twice.
	Falkor *redis.Client

	t testing.TB
}

// NewFolder returns a folder whose servers are stopped even if the test process is killed.
func NewFolder(t testing.TB) string {
	t.Helper()
	require.NotEmpty(t, dataDir, "call dbtest.Main from this package's TestMain")
	dir, err := os.MkdirTemp(dataDir, ownPrefix)
	require.NoError(t, err)
	return dir
}

// StartOwn uses a new folder unless the options name one.
func StartOwn(t testing.TB, opts embedded.Options) *Own {
	t.Helper()
	opts.Progress = os.Stderr
	if opts.Dir == "" {
		opts.Dir = NewFolder(t)
	}
	servers, err := embedded.Start(t.Context(), opts)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, servers.Close()) })
	own := &Own{Servers: servers, Dir: opts.Dir, t: t}
	if opts.FalkorDB {
		own.Falkor = falkorClient(t, servers.FalkorURL)
	}
	return own
}

// PostgresSettings returns the folder and port that name Postgres's socket.
func (o *Own) PostgresSettings() (host, port string) {
	address, err := url.Parse(o.DatabaseURL)
	require.NoError(o.t, err)
	return address.Query().Get("host"), address.Query().Get("port")
}

func (o *Own) PostgresSocket() string {
	host, port := o.PostgresSettings()
	return filepath.Join(host, ".s.PGSQL."+port)
}

func (o *Own) FalkorSocket() string { return strings.TrimPrefix(o.FalkorURL, "unix://") }

// PID returns the process id of "postgres" or "falkordb", which must be running.
func (o *Own) PID(store string) int {
	o.t.Helper()
	text, err := os.ReadFile(filepath.Join(o.Dir, "run", store+".pid"))
	require.NoError(o.t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	require.NoError(o.t, err)
	require.Greater(o.t, pid, 1)
	return pid
}

// WhileStopped freezes a process for as long as do runs.
func WhileStopped(t testing.TB, pid int, do func()) {
	t.Helper()
	require.NoError(t, syscall.Kill(pid, syscall.SIGSTOP))
	defer func() { require.NoError(t, syscall.Kill(pid, syscall.SIGCONT)) }()
	do()
}

// FreePorts returns ports on loopback, for servers that cannot choose their own.
func FreePorts(t testing.TB, count int) []string {
	t.Helper()
	ports := make([]string, count)
	for i := range ports {
		ports[i] = reservePort(t)
	}
	return ports
}

// reservePort leaves a connection open on a port until the test ends. A server that names the
// port can listen there, and the system gives it to nobody who asks for any port.
func reservePort(t testing.TB) string {
	t.Helper()
	listener := listen(t)
	defer listener.Close()
	near, err := new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { _ = near.Close() })
	far, err := listener.Accept()
	require.NoError(t, err)
	t.Cleanup(func() { _ = far.Close() })
	_, port, err := net.SplitHostPort(listener.Addr().String())
	require.NoError(t, err)
	return port
}

func listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	return listener
}
