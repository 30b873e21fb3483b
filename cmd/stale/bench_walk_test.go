package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/db/falkor"
	"stale/handlers/api"
	"stale/handlers/auth"
	"stale/handlers/request"
)

// The baseline that a snapshot has to beat: one query for each level of an ancestry. It seeks
// by FalkorDB's own ids, and it does less than a real check would, since it returns no paths
// and looks for no retraction, quarantine, dispute or repeat.
const (
	walkStart = `MATCH (n:Node {id: $id}) RETURN toJSON([[id(n)], []])`
	walkLevel = `UNWIND $ids AS i MATCH (n) WHERE id(n) = i MATCH (n)-[:DEPENDS_ON]->(p) WITH DISTINCT p
OPTIONAL MATCH (p)-[:FROM]->(s)
RETURN toJSON([collect(id(p)), collect(CASE WHEN indegree(p, "SUPERSEDES") > 0 OR NOT s.trusted_at_first THEN id(p) END)])`
)

type walker struct {
	client *redis.Client
	graph  string
}

// serveWalk adds GET /api/v1/walk/:id, behind the same key check as every other route.
func (s *bench) serveWalk() {
	options, err := redis.ParseURL(dbtest.FalkorURL(s.T))
	require.NoError(s.T, err)
	w := walker{redis.NewClient(options), falkor.GraphName(s.Agent.WorkspaceID)}
	s.T.Cleanup(func() { require.NoError(s.T, w.client.Close()) })
	require.NoError(s.T, w.client.Do(s.T.Context(), "GRAPH.QUERY", w.graph, `CREATE INDEX FOR (n:Node) ON (n.id)`).Err())

	guard, err := auth.New(s.Access, s.Service, nil, auth.Options{BaseURL: s.URL})
	require.NoError(s.T, err)
	s.Router.GET(api.Prefix+"/walk/:id", func(c echo.Context) error {
		allowed, err := w.allowed(c.Request().Context(), request.ID(c))
		if err != nil {
			return err
		}
		return c.String(http.StatusOK, fmt.Sprintf(`{"allowed":%t}`, allowed))
	}, guard.API)
}

func (w walker) allowed(ctx context.Context, id string) (bool, error) {
	seen, allowed := map[int]bool{}, true
	for query := fmt.Sprintf("CYPHER id=%q %s", id, walkStart); ; {
		reply, err := w.client.Do(ctx, "GRAPH.RO_QUERY", w.graph, query).Slice()
		if err != nil {
			return false, err
		}
		var level [2][]int
		if err := json.Unmarshal([]byte(onlyCell(reply)), &level); err != nil {
			return false, err
		}
		allowed = allowed && len(level[1]) == 0
		var next []string
		for _, parent := range level[0] {
			if !seen[parent] {
				seen[parent], next = true, append(next, fmt.Sprint(parent))
			}
		}
		if len(next) == 0 {
			return allowed, nil
		}
		query = "CYPHER ids=[" + strings.Join(next, ",") + "] " + walkLevel
	}
}

func onlyCell(reply []any) string {
	cell := reply[1]
	for {
		nested, ok := cell.([]any)
		if !ok {
			return fmt.Sprint(cell)
		}
		cell = nested[0]
	}
}
