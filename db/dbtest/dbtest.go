// Package dbtest gives tests real Postgres and FalkorDB servers.
//
// Each test process has servers of its own in a temporary folder, started when first asked for.
package dbtest

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"stale/db/embedded"
)

var (
	dataDir   string
	databases atomic.Int64
	postgres  = sync.OnceValues(startPostgres)
	falkor    = sync.OnceValues(func() (*embedded.Servers, error) { return start(embedded.Options{FalkorDB: true}) })

	startedMu sync.Mutex
	started   []*embedded.Servers
)

// Main runs a package's tests, stops the servers and exits. Call it from TestMain.
func Main(m *testing.M) { MainFunc(m.Run) }

// MainFunc is Main for a package that wraps its tests in more set-up, such as a browser.
func MainFunc(tests func() int) {
	code, err := run(tests)
	if err != nil {
		fmt.Fprintln(os.Stderr, "dbtest:", err)
		code = 1
	}
	os.Exit(code)
}

func run(tests func() int) (code int, err error) {
	dataDir, err = os.MkdirTemp("", "stale-test-")
	if err != nil {
		return 0, err
	}
	dismiss, err := startReaper(dataDir)
	if err != nil {
		return 0, errors.Join(err, os.Remove(dataDir))
	}
	code = tests()
	for _, servers := range started {
		err = errors.Join(err, servers.Close())
	}
	err = errors.Join(err, os.RemoveAll(dataDir))
	dismiss()
	return code, err
}

// DatabaseURL returns a new, empty Postgres database, which is dropped when the test ends.
func DatabaseURL(t testing.TB) string {
	t.Helper()
	admin, err := postgres()
	require.NoError(t, err)
	address, err := url.Parse(admin.Config().ConnString())
	require.NoError(t, err)

	name := fmt.Sprintf("test_%d", databases.Add(1))
	_, err = admin.Exec(context.Background(), "CREATE DATABASE "+name+" TEMPLATE template0 STRATEGY file_copy")
	require.NoError(t, err)
	t.Cleanup(func() {
		_, err := admin.Exec(context.Background(), "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)")
		require.NoError(t, err)
	})
	address.Path = "/" + name
	return address.String()
}

// FalkorURL returns the FalkorDB server. A package's tests share it, so each must name its own graphs.
func FalkorURL(t testing.TB) string {
	t.Helper()
	servers, err := falkor()
	require.NoError(t, err)
	return servers.FalkorURL
}

// FalkorClient returns a direct client of that server, which bypasses Stale. It is closed when the test ends.
func FalkorClient(t testing.TB) *redis.Client {
	t.Helper()
	return falkorClient(t, FalkorURL(t))
}

// falkorClient waits for a slow reply, where the default is to give up and send the command again.
func falkorClient(t testing.TB, address string) *redis.Client {
	t.Helper()
	options, err := redis.ParseURL(address)
	require.NoError(t, err)
	options.MaxRetries = -1
	options.DialerRetries = 1
	options.ReadTimeout = -1
	client := redis.NewClient(options)
	t.Cleanup(func() { require.NoError(t, client.Close()) })
	return client
}

func start(opts embedded.Options) (*embedded.Servers, error) {
	if dataDir == "" {
		return nil, errors.New("call dbtest.Main from this package's TestMain")
	}
	opts.Dir = dataDir
	opts.Progress = os.Stderr
	servers, err := embedded.Start(context.Background(), opts)
	if err != nil {
		return nil, err
	}
	startedMu.Lock()
	defer startedMu.Unlock()
	started = append(started, servers)
	return servers, nil
}

func startPostgres() (*pgxpool.Pool, error) {
	servers, err := start(embedded.Options{Postgres: true})
	if err != nil {
		return nil, err
	}
	ctx := context.Background()
	admin, err := pgxpool.New(ctx, servers.DatabaseURL)
	if err != nil || benchmarking() {
		return admin, err
	}
	// Test data need not survive a power cut, and flushing is most of what a new database costs.
	for _, statement := range []string{"ALTER SYSTEM SET fsync = off", "SELECT pg_reload_conf()"} {
		if _, err := admin.Exec(ctx, statement); err != nil {
			return nil, err
		}
	}
	return admin, nil
}

// benchmarking reports whether this run measures speed, which is only honest with durable commits.
func benchmarking() bool {
	bench := flag.Lookup("test.bench")
	return bench != nil && bench.Value.String() != ""
}
