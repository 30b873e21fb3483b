package handlers_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers"
	"stale/handlers/handlertest"
	"stale/handlers/request"
	"stale/handlers/telemetry"
	"stale/memory"
	"stale/memory/memorytest"
)

func TestLogsAndMetricsTellWhatHappenedAndNothingThatWasSent(t *testing.T) {
	t.Parallel()
	logFile, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, logFile.Close()) })
	registry := prometheus.NewRegistry()
	s := handlertest.New(t, func(c *handlers.Config) {
		c.Log = slog.New(request.Traced(slog.NewTextHandler(logFile, &slog.HandlerOptions{Level: slog.LevelDebug})))
		c.Metrics = telemetry.New(registry)
	})
	const private = "PRIVATE"
	s.Fact("price", private, memorytest.Team)
	s.Action(private, "pay", "price")
	s.Action("send", "send", "price")
	agent, person := s.WithKey(s.Key), s.SignIn(handlertest.Email)
	agent.Header.Set("X-Request-Id", private)

	agent.API("GET", "/actions/"+private+"/check", "").Expect(http.StatusOK)
	agent.API("POST", "/actions/send/execute", "").Expect(http.StatusOK)
	s.Replace("price", "newer", "ten", memorytest.Team)
	handlertest.ConnectMCP(t, s.URL, s.Key).Must("check_action", `{"id":"`+private+`"}`)
	agent.API("GET", "/actions/"+private+"/check?as_of=1", "")
	blocked := agent.API("POST", "/actions/"+private+"/execute", "").Expect(http.StatusForbidden)
	agent.API("POST", "/guard", `{"tool":"`+private+`","input":{}}`).Expect(http.StatusForbidden)
	for _, path := range []string{"/" + private, "/api/v1/nodes?" + private + "=1", "/invitations/" + private, "/w/" + private + "/" + private, "/static/" + private} {
		agent.Get(path)
		agent.Do(private, path, "", nil)
	}
	handlertest.NewClient(t, s.URL).Post("/login", url.Values{"email": {private + "@example.com"}, "password": {private}})
	agent.Get("/metrics").Expect(http.StatusNotFound)

	s.Stores.Ledger.Close()
	failed := agent.API("GET", "/actions/send/check", "").Expect(http.StatusServiceUnavailable)
	id := failed.Header.Get("X-Request-Id")
	require.Len(t, id, 16)
	require.Equal(t, id, handlertest.Decoded[memory.Error](failed).Details.RequestID)
	page := person.Get(handlertest.Path("")).Expect(http.StatusServiceUnavailable)
	require.Contains(t, page.Body, "request id "+page.Header.Get("X-Request-Id"))

	log, err := os.ReadFile(logFile.Name())
	require.NoError(t, err)
	assert.Regexp(t, `level=ERROR msg="a request failed" .* cause=.* request_id=`+id, string(log))
	const refusalLine = `level=INFO msg=request route="POST /api/v1/actions/:id/execute" status=403 .* ` +
		`workspace=acme caller=agent:billing .* request_id=`
	assert.Regexp(t, refusalLine+blocked.Header.Get("X-Request-Id"), string(log))

	scrape := httptest.NewRecorder()
	handler := promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	handler.ServeHTTP(scrape, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
	for series := range strings.Lines(`stale_verdicts_total{operation="check_action",verdict="allowed"} 1
stale_verdicts_total{operation="check_action",verdict="blocked"} 1
stale_verdicts_total{operation="execute_action",verdict="allowed"} 1
stale_verdicts_total{operation="execute_action",verdict="blocked"} 1
stale_verdicts_total{operation="guard",verdict="blocked"} 1
stale_blocks_total{reason="stale"} 2
stale_http_requests_total{method="GET",route="/api/v1/actions/:id/check",status="503"} 1
`) {
		assert.Contains(t, scrape.Body.String(), series)
	}
	for _, secret := range []string{private, s.Key, handlertest.Password, handlertest.Email} {
		assert.NotContains(t, string(log)+scrape.Body.String(), secret)
	}
}
