package main

import (
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/db/falkor"
	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
)

func TestTheDemoSurvivesAKillAndTheLossOfItsGraph(t *testing.T) {
	t.Parallel()
	data := dataFolder(t)
	first := startServer(t, data, "--demo")
	key := first.key(t)
	require.Contains(
		t, first.Printed,
		`claude mcp add --transport http stale-memory `+first.URL+`/api/mcp --header "Authorization: Bearer `+key+`"`,
	)
	agent := first.agent(t, key)
	agent.API("POST", "/sources/hp-crm/quarantine", "").Expect(http.StatusOK)
	acknowledged := agent.API("GET", "/overview", "").Expect(http.StatusOK).Body
	require.Contains(t, mustRun(t, "", "verify", "--data", data).out, "demo: sound", "a command works beside the server")

	require.NoError(t, first.Process.Kill())
	require.Error(t, first.Wait())
	second := startServer(t, data, "--demo")
	require.Equal(t, key, second.key(t))
	require.JSONEq(
		t, acknowledged, second.agent(t, key).API("GET", "/overview", "").Body, "a second start changed the demo",
	)
	second.stop(t)

	require.NoError(t, os.RemoveAll(filepath.Join(data, "falkordb")))
	third := startServer(t, data)
	require.JSONEq(t, acknowledged, third.agent(t, key).API("GET", "/overview", "").Body)
	require.Contains(t, third.Printed, "Create the first admin", "the demo's reviewer is no admin of anything else")
	require.NotContains(t, third.Printed, key)
}

func TestTheDemoShowsEveryState(t *testing.T) {
	t.Parallel()
	s := handlertest.NewDemo(t)
	shown, listed := map[string]bool{}, 0
	for _, status := range graph.Statuses {
		for _, node := range memorytest.Must(s.World, s.Nodes.Search, s.Reviewer, nodes.Search{Status: status, Page: memory.Page{Limit: memory.MaxLimit}}).Nodes {
			listed++
			shown[string(status)], shown["endorsed"] = true, shown["endorsed"] || node.Endorsed
			if node.Kind != graph.Action {
				continue
			}
			verdict := s.Verdict(node.Ref)
			shown[string(verdict.State)] = true
			for _, blocker := range verdict.Blockers {
				shown[string(blocker.Reason)] = true
			}
		}
	}
	for state := range strings.FieldsSeq("valid stale superseded retracted tainted endorsed disputed repeat blocked allowed approved withdrawn executed rejected") {
		require.True(t, shown[state], state)
	}
	require.GreaterOrEqual(t, listed, 60)
	require.NotZero(t, s.Counts().FollowUps)
	require.NotZero(t, s.Counts().PendingReviews)
}

func TestVerifyFailsUntilADamagedGraphIsRebuilt(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	s.Fact("price", "nine", memorytest.Team)
	stale := func(args ...string) outcome {
		return runCommand(
			t,
			"",
			append(
				args, "--data", t.TempDir(), "--database-url", s.Stores.DatabaseURL, "--falkordb-url",
				dbtest.FalkorURL(t),
			)...)
	}
	require.NoError(t, stale("verify").err)
	require.ErrorContains(t, stale("verify", "--only", "other").err, `no workspace "other"`)

	const damage = `MATCH (n:Node) SET n.content = "five"`
	graphs := dbtest.FalkorClient(t)
	require.NoError(t, graphs.Do(t.Context(), "GRAPH.QUERY", falkor.GraphName(s.Agent.WorkspaceID), damage).Err())

	damaged := stale("verify")
	require.Error(t, damaged.err)
	require.Contains(t, damaged.out, "price@1 differs in its text; run stale rebuild")
	rebuilt := stale("rebuild")
	require.Contains(t, rebuilt.out, "acme: rebuilt")
	require.Empty(t, rebuilt.notes, "a rebuild that was asked for is nothing to warn of")
	require.NoError(t, stale("verify").err)
	require.Equal(t, "nine", s.Get("price").Content, "the running server follows the rebuilt graph")
}

func TestServeExplainsWhatItCannotUse(t *testing.T) {
	t.Parallel()
	taken, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { require.NoError(t, taken.Close()) }()
	nowhere := filepath.Join(t.TempDir(), "no.sock")
	for _, c := range []struct{ flag, value, says string }{
		{"--listen", taken.Addr().String(), "choose another address with --listen"},
		{"--base-url", "stale.example.com", "such as https://stale.example.com"},
		{"--base-url", "https://example.com/stale", "no path"},
		{"--database-url", "postgres://me:hunter2@[bad", "Postgres URL is malformed"},
		{"--falkordb-url", "redis://me:hunter2@[bad", "FalkorDB URL is malformed"},
		{"--falkordb-url", "unix://" + nowhere, "reach FalkorDB"},
	} {
		result := runCommand(t, "", "serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0",
			"--database-url", dbtest.DatabaseURL(t), "--falkordb-url", dbtest.FalkorURL(t), c.flag, c.value)
		require.ErrorContains(t, result.err, c.says)
		require.NotContains(t, result.err.Error()+result.notes, "hunter2")
	}
}
