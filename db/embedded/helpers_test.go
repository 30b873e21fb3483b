package embedded

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

const otherDirVariable = "STALE_TEST_OTHER_DIR"

// With otherDirVariable set, the test binary is another Stale process: it uses the stores until its input ends.
func TestMain(m *testing.M) {
	dir := os.Getenv(otherDirVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt)
	s, err := Start(context.Background(), Options{Dir: dir, Postgres: true, FalkorDB: os.Args[1] == "both"})
	if err != nil {
		panic(err)
	}
	fmt.Println(s.DatabaseURL, s.FalkorURL)
	_, _ = io.Copy(io.Discard, os.Stdin)
	if err := s.Close(); err != nil {
		panic(err)
	}
	syscall.Exit(0) // os.Exit lingers for a second under the race detector
}

type otherProcess struct {
	*exec.Cmd
	input  io.Closer
	output *bufio.Reader
}

func otherCommand(dir, stores string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), os.Args[0], stores)
	cmd.Env, cmd.Stderr = append(os.Environ(), otherDirVariable+"="+dir), os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // as a shell starts a job
	return cmd
}

func startOther(t *testing.T, dir string, cmd *exec.Cmd) otherProcess {
	t.Helper()
	input, err := cmd.StdinPipe()
	require.NoError(t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = input.Close()
		_ = cmd.Wait()
		if cmd.SysProcAttr.Credential == nil {
			require.NoError(t, StopAbandoned(dir))
		}
	})
	return otherProcess{cmd, input, bufio.NewReader(output)}
}

func (o otherProcess) servers(t *testing.T) *Servers {
	t.Helper()
	line, err := o.output.ReadString('\n')
	require.NoError(t, err)
	database, graph, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
	return &Servers{DatabaseURL: database, FalkorURL: graph}
}

func (o otherProcess) leave(t *testing.T) {
	t.Helper()
	require.NoError(t, o.input.Close())
	require.NoError(t, o.Wait())
}

func start(t *testing.T, opts Options) *Servers {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel() // the servers must outlive it
	s, err := Start(ctx, opts)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func both(dir string) Options { return Options{Dir: dir, Postgres: true, FalkorDB: true} }

// sql runs statements and returns the first value of the last one, if any.
func sql(t require.TestingT, s *Servers, statements string) string {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, s.DatabaseURL)
	require.NoError(t, err)
	defer conn.Close(ctx)
	results, err := conn.PgConn().Exec(ctx, statements).ReadAll()
	require.NoError(t, err)
	if rows := results[len(results)-1].Rows; len(rows) > 0 {
		return string(rows[0][0])
	}
	return ""
}

func redisDo(t require.TestingT, s *Servers, args ...any) string {
	opts, err := redis.ParseURL(s.FalkorURL)
	require.NoError(t, err)
	// By default, a slow command would be given up on and sent again.
	opts.MaxRetries, opts.ReadTimeout = -1, -1
	client := redis.NewClient(opts)
	defer client.Close()
	reply, err := client.Do(context.Background(), args...).Result()
	require.NoError(t, err)
	return fmt.Sprint(reply)
}

func write(t require.TestingT, s *Servers) {
	sql(t, s, "CREATE TABLE kept AS SELECT 'yes'")
	redisDo(t, s, "GRAPH.QUERY", "kept", "CREATE (:Fact)")
}

func requireWritten(t require.TestingT, s *Servers) {
	require.Equal(t, "yes", sql(t, s, "TABLE kept"))
	require.Equal(t, "[kept]", redisDo(t, s, "GRAPH.LIST"))
}

func requireStopped(t *testing.T, dir string) {
	t.Helper()
	for _, name := range []string{"postgres", "falkordb"} {
		running, err := process{pidFile: dir + "/run/" + name + ".pid"}.running()
		require.NoError(t, err)
		require.False(t, running, name)
	}
}

func killServers(t *testing.T, dir string) {
	t.Helper()
	for _, name := range []string{"postgres", "falkordb"} {
		pid, err := process{pidFile: dir + "/run/" + name + ".pid"}.pid()
		require.NoError(t, err)
		require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
	}
}
