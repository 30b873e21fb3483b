package web_test

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/handlers"
	"stale/handlers/auth"
	"stale/handlers/handlertest"
	"stale/memory/ledger"
	"stale/memory/services"
)

// secondServer serves the same workspace over stores that a test has wrapped.
type secondServer struct {
	*services.Services

	t      *testing.T
	url    string
	client *handlertest.Client
}

func serveOver(
	t *testing.T, s *handlertest.Server, client *handlertest.Client, ledger services.Store, graphs ledger.GraphStore,
) secondServer {
	t.Helper()
	service := services.New(ledger, graphs, services.Options{})
	t.Cleanup(service.Close)
	router, err := handlers.New(handlers.Config{
		Memory: service, Access: s.Access, Integrations: s.Integrations, Notify: s.Notify,
		Auth: auth.Options{BaseURL: s.URL}, Log: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	server := httptest.NewServer(router)
	t.Cleanup(server.Close)
	return secondServer{service, t, server.URL, client}
}

// download returns what arrived, even if the connection then broke.
func (s secondServer) download(path string) (status int, body string, err error) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.url+path, nil)
	require.NoError(s.t, err)
	response, err := s.client.HTTP.Do(request)
	require.NoError(s.t, err)
	defer func() { _ = response.Body.Close() }()
	arrived, err := io.ReadAll(response.Body)
	return response.StatusCode, string(arrived), err
}

// watchedGraphs calls before ahead of each fetch of text, which fails if that does.
type watchedGraphs struct {
	ledger.GraphStore

	before func(ledger.Keys) error
}

func (g watchedGraphs) Texts(
	ctx context.Context, workspace string, at ledger.Position, keys ledger.Keys,
) (ledger.Texts, error) {
	if err := g.before(keys); err != nil {
		return ledger.Texts{}, err
	}
	return g.GraphStore.Texts(ctx, workspace, at, keys)
}
