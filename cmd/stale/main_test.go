package main

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/db/embedded"
	"stale/handlers/handlertest"
	"stale/memory/ingest/confine"
)

// asCommand makes the test binary act as stale itself, for tests that need a process of its own.
const asCommand = "RUN_AS_STALE"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" || confine.IsChild() {
		baselines = baselinesIfAsked()
		main()
		return
	}
	handlertest.Main(m)
}

// outcome is what a command printed, and how it ended.
type outcome struct {
	out, notes string
	err        error
}

func runCommand(t testing.TB, input string, args ...string) outcome {
	t.Helper()
	var out, notes bytes.Buffer
	err := run(t.Context(), args, console{strings.NewReader(input), &out, &notes})
	return outcome{out.String(), notes.String(), err}
}

func mustRun(t testing.TB, input string, args ...string) outcome {
	t.Helper()
	result := runCommand(t, input, args...)
	require.NoError(t, result.err, result.out+result.notes)
	return result
}

// process is a running stale serve, on the embedded stores.
type process struct {
	*exec.Cmd

	URL, Listen string
	// Printed is all that it wrote before it began to serve.
	Printed string
}

// dataFolder is a temporary folder whose stores are stopped at the end, whatever became of their process.
func dataFolder(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	t.Cleanup(func() { require.NoError(t, embedded.StopAbandoned(dir)) })
	return dir
}

func startServer(t testing.TB, data string, args ...string) *process {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	p := &process{
		Cmd: exec.CommandContext(t.Context(), self, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...),
	}
	p.Env = append(
		os.Environ(), asCommand+"=1", "GORACE=halt_on_error=1 atexit_sleep_ms=0", "STALE_DATA="+data,
		"STALE_DATABASE_URL=", "STALE_FALKORDB_URL=",
	)
	p.Cancel = func() error { return p.Process.Signal(syscall.SIGTERM) }
	output, err := p.StdoutPipe()
	require.NoError(t, err)
	p.Stderr = p.Stdout
	require.NoError(t, p.Start())
	t.Cleanup(func() { _ = p.Wait() })

	serving := regexp.MustCompile(`msg=serving url=(\S+) listen=(\S+)`)
	for lines := bufio.NewScanner(output); lines.Scan(); p.Printed += lines.Text() + "\n" {
		if match := serving.FindStringSubmatch(lines.Text()); match != nil {
			showEndOnFailure(t, output)
			p.URL, p.Listen = match[1], match[2]
			return p
		}
	}
	require.FailNow(t, "stale serve ended", p.Printed)
	return nil
}

// showEndOnFailure drains a server's log, whose last lines say why it stopped.
func showEndOnFailure(t testing.TB, log io.Reader) {
	var last atomic.Value
	go func() {
		var kept []string
		for lines := bufio.NewScanner(log); lines.Scan(); last.Store(strings.Join(kept, "\n")) {
			kept = append(kept[max(0, len(kept)-40):], lines.Text())
		}
		_, _ = io.Copy(io.Discard, log)
	}()
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("a server's log ends:\n%v", last.Load())
		}
	})
}

// find returns the one thing printed that matches a pattern.
func (p *process) find(t *testing.T, pattern string) string {
	t.Helper()
	found := regexp.MustCompile(pattern).FindString(p.Printed)
	require.NotEmpty(t, found, "%s is not in %s", pattern, p.Printed)
	return found
}

func (p *process) key(t *testing.T) string { return p.find(t, `sk_\w+`) }

func (p *process) link(t *testing.T) string { return p.find(t, `(?m)http://\S+$`) }

func (p *process) agent(t testing.TB, key string) *handlertest.Client {
	client := handlertest.NewClient(t, p.URL)
	client.Header.Set("Authorization", "Bearer "+key)
	return client
}

func (p *process) stop(t testing.TB) {
	t.Helper()
	require.NoError(t, p.Process.Signal(os.Interrupt))
	require.NoError(t, p.Wait())
}
