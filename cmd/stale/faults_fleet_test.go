package main

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/db/embedded"
	"stale/handlers/handlertest"
)

// untilStuck is how long anything may take before the test calls it stuck. It is no measure of speed.
const untilStuck = 90 * time.Second

// fleet is two Stale processes behind a balancer. They share the stores and the secret key, and no folder.
type fleet struct {
	t       *testing.T
	stores  *dbtest.Own
	members [2]*member
	// agent and reviewer go through the balancer, which sends each request to the other server.
	agent, reviewer *handlertest.Client
}

type member struct {
	toPostgres, toFalkor *dbtest.Link
	data                 string
	args                 []string
	process              *process
	// address is nil while the process is down.
	address atomic.Pointer[string]
	// writes counts those that it has acknowledged.
	writes       atomic.Int64
	acknowledged chan *payment
	lastFailure  atomic.Value

	// hostKey is that of another agent, which has runs.
	key, hostKey    string
	agents, persons *http.Client
}

func startFleet(t *testing.T) *fleet {
	t.Helper()
	// Only processes are killed, so what they wrote outlives them unflushed.
	f := &fleet{
		t:      t,
		stores: dbtest.StartOwn(t, embedded.Options{Postgres: true, FalkorDB: true, PostgresArgs: []string{"--fsync=off"}}),
	}
	var turn atomic.Int64
	balancer := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = "http", *f.members[turn.Add(1)%2].address.Load()
	}})
	t.Cleanup(balancer.Close)
	f.agent, f.reviewer = handlertest.NewClient(t, balancer.URL), handlertest.NewClient(t, balancer.URL)

	f.command(
		handlertest.Password, "user", "add", "--workspace", handlertest.Slug, "--email", handlertest.Email, "--role",
		"admin",
	)
	key := strings.TrimSpace(
		f.command("", "key", "create", "--workspace", handlertest.Slug, "--name", "billing", "--vouch").out,
	)
	hostKey := strings.TrimSpace(
		f.command("", "key", "create", "--workspace", handlertest.Slug, "--name", "clerk", "--trust-user").out,
	)
	f.agent.Header.Set("Authorization", "Bearer "+key)
	for i := range f.members {
		transport := &http.Transport{MaxIdleConnsPerHost: 2 * clientsPerServer}
		t.Cleanup(transport.CloseIdleConnections)
		m := &member{
			toPostgres: dbtest.NewLink(t, f.stores.PostgresSocket()),
			toFalkor:   dbtest.NewLink(t, f.stores.FalkorSocket()),
			data:       t.TempDir(), key: key, hostKey: hostKey, acknowledged: make(chan *payment, 1),
			agents:  &http.Client{Transport: transport, Timeout: untilStuck},
			persons: &http.Client{Transport: transport, Timeout: untilStuck, Jar: f.reviewer.HTTP.Jar},
		}
		m.args = []string{
			"--base-url",
			balancer.URL,
			"--secret-key",
			fleetSecret,
			"--database-url",
			"postgres://stale@" + m.toPostgres.Address + "/postgres?sslmode=disable",
			"--falkordb-url",
			"redis://" + m.toFalkor.Address,
		}
		f.members[i] = m
		f.start(m)
	}
	response := f.reviewer.Post("/login", url.Values{"email": {handlertest.Email}, "password": {handlertest.Password}})
	response.Expect(http.StatusOK)
	return f
}

var fleetSecret = strings.Repeat("shared ", 5)

func (f *fleet) command(input string, args ...string) outcome {
	f.t.Helper()
	return mustRun(
		f.t,
		input,
		append(
			args, "--data", f.t.TempDir(), "--secret-key", fleetSecret, "--database-url", f.stores.DatabaseURL,
			"--falkordb-url", f.stores.FalkorURL,
		)...)
}

func (f *fleet) start(m *member) {
	f.t.Helper()
	f.awaitStores()
	m.process = startServer(f.t, m.data, m.args...)
	m.address.Store(&m.process.Listen)
}

func (f *fleet) awaitStores() {
	f.t.Helper()
	require.EventuallyWithT(f.t, func(c *assert.CollectT) {
		require.NoError(c, f.stores.Falkor.Ping(f.t.Context()).Err())
		require.NoError(c, f.withPostgres(func(context.Context, *pgx.Conn) error { return nil }))
	}, untilStuck, 20*time.Millisecond, "an embedded store was not restarted")
}

func (f *fleet) withPostgres(use func(context.Context, *pgx.Conn) error) error {
	conn, err := pgx.Connect(f.t.Context(), f.stores.DatabaseURL)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(f.t.Context()) }()
	return use(f.t.Context(), conn)
}

// awaitWork returns once each of the servers has acknowledged some more writes.
func (f *fleet) awaitWork(members ...*member) {
	f.t.Helper()
	const enough = 2 * clientsPerServer
	goals := make([]int64, len(members))
	for i, m := range members {
		goals[i] = m.writes.Load() + enough
	}
	for i, m := range members {
		require.EventuallyWithT(f.t, func(c *assert.CollectT) {
			assert.True(
				c, m.writes.Load() >= goals[i] || f.t.Failed(), "a server did not recover by itself: %v",
				m.lastFailure.Load(),
			)
		}, untilStuck, 5*time.Millisecond)
		require.False(f.t, f.t.Failed(), "the clients have stopped")
	}
}

// fetch is the agent's request if it has a key, and else the reviewer's. The status is zero if no whole answer came.
func (m *member) fetch(key, method, path, body string) (status int, text string) {
	address, sender := m.address.Load(), m.persons
	if address == nil {
		return 0, ""
	}
	request, err := http.NewRequestWithContext(
		context.Background(), method, "http://"+*address+path, strings.NewReader(body),
	)
	if err != nil {
		return 0, err.Error()
	}
	request.Header.Set("Content-Type", "application/json")
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
		sender = m.agents
	}
	response, err := sender.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, string(content)
}
