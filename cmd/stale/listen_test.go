package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/handlers/handlertest"
	"stale/handlers/mcp"
	"stale/memory/memorytest"
)

// inFlight returns once a handler is reading the request's body. finish sends that, and returns the answer.
func inFlight(t *testing.T, url, key, path, body string) (finish func() string) {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(url, "http://"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	_, err = fmt.Fprintf(
		conn,
		"POST %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\n"+
			"Accept: application/json, text/event-stream\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n",
		path, key, len(body),
	)
	require.NoError(t, err)
	answers := bufio.NewReader(conn)
	interim, err := answers.ReadString('\n')
	require.NoError(t, err)
	require.Contains(t, interim, "100 Continue")
	return func() string {
		_, _ = io.WriteString(conn, body)
		answer, _ := io.ReadAll(answers)
		return string(answer)
	}
}

func TestStoppingFinishesWritesAndEndsWaits(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	s.Fact("price", "nine", memorytest.Team)
	s.Action("pay", "pay", "price")
	s.Replace("price", "newer", "ten", memorytest.Team)
	// A wait that did not end would outlast this grace, and be cut off with no answer.
	server := startServer(
		t, t.TempDir(), "--database-url", s.Stores.DatabaseURL, "--falkordb-url", dbtest.FalkorURL(t),
		"--metrics-listen", "127.0.0.1:0", "--shutdown-grace", "40s",
	)
	metrics := handlertest.NewClient(t, server.find(t, `http://\S+/metrics`))
	write := inFlight(
		t, server.URL, s.Key, "/api/v1/nodes",
		`{"id":"late","kind":"belief","content":"in time","depends_on":["newer"]}`,
	)
	wait := inFlight(
		t, server.URL, s.Key, mcp.Path,
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"check_action","arguments":{"id":"pay","wait":50}}}`,
	)

	require.NoError(t, server.Process.Signal(os.Interrupt))
	assert.Regexp(t, `(?s)200 OK.*"state":"blocked"`, wait())
	metrics.Get("").Expect(http.StatusOK)
	assert.Regexp(t, `(?s)200 OK.*Connection: close.*"ref":"late@1"`, write())
	require.NoError(t, server.Wait())
	require.Equal(t, "in time", s.Get("late").Content)
}

func TestAStreamThatOutlastsTheGraceIsCutOff(t *testing.T) {
	t.Parallel()
	listener, err := listen(t.Context(), "127.0.0.1:0", "")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		ended <- serve(ctx, listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			assert.NoError(t, http.NewResponseController(w).Flush())
			<-r.Context().Done()
		}), 0, slog.New(slog.DiscardHandler))
	}()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+listener.Addr().String(), nil)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	stop()
	require.NoError(t, <-ended)
	_, err = io.ReadAll(response.Body)
	require.Error(t, err, "half a download must not look whole")
}
