package main

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory/ingest"
	"stale/memory/memorytest"
)

func TestAScrapeShowsWhatWaitsAndWhatLags(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	s.Fact("price", "nine", memorytest.Team)
	s.Replace("price", "rumour", "five", memorytest.Stranger)
	s.EndWaits()
	report := memorytest.Must(
		s.World, s.Inbox.Ingest, s.Agent, ingest.Message{Text: "The price is $10.", SourceID: memorytest.Team},
	)
	require.True(t, report.Unfinished(), "nothing works the inbox")

	handler := metricsHandler(
		prometheus.NewRegistry(),
		&installation{ledger: s.Stores.Ledger, graphs: s.Stores.Graphs, log: slog.New(slog.DiscardHandler)},
	)
	scrape := func() string {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
		require.Equal(t, http.StatusOK, response.Code)
		return response.Body.String()
	}
	calm := scrape()
	for _, series := range []string{
		`stale_queue_length{queue="review"} 1`, `stale_queue_length{queue="messages"} 1`, `stale_queue_oldest_age_seconds{queue="deliveries"} 0`,
		`stale_graph_lag_revisions 0`, `stale_store_up{store="postgres"} 1`,
	} {
		assert.Contains(t, calm, series+"\n")
	}
	assert.Regexp(t, `stale_queue_oldest_age_seconds{queue="review"} [0.]*[1-9]`, calm)

	require.NoError(t, s.Stores.Graphs.Drop(t.Context(), s.Agent.WorkspaceID))
	assert.Regexp(t, `\nstale_graph_lag_revisions [1-9]`, scrape())

	s.Stores.Ledger.Close()
	down := scrape()
	assert.Contains(t, down, `stale_store_up{store="postgres"} 0`)
	assert.NotRegexp(t, "stale_queue|stale_graph_lag", down, "zero would read as good news")
}
