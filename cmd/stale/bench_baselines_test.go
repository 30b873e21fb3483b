package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"stale/db/falkor"
	"stale/handlers/api"
	"stale/memory"
)

// The baselines do less than check_action. They are handed a node's number, return no paths, and look only
// for replaced ancestors and untrusted sources: no retraction, quarantine, dispute, repeat or approval.

// The benchmark sets these for its server.
const (
	baselinePostgres = "BENCH_POSTGRES"
	baselineFalkor   = "BENCH_FALKORDB"
)

// finding is the part of an answer that the baselines and Stale must agree on.
type finding struct {
	Allowed  bool `json:"allowed"`
	Blockers int  `json:"blockers_total"`
	Affected int  `json:"affected,omitzero"`
}

func verdictOf(blockers int) finding { return finding{Allowed: blockers == 0, Blockers: blockers} }

func baselinesIfAsked() []api.Operation {
	if os.Getenv(baselinePostgres) == "" {
		return nil
	}
	config := must(pgxpool.ParseConfig(os.Getenv(baselinePostgres)))
	// The planner cannot size a recursion, and would otherwise compile the query or scan the table.
	for name, value := range map[string]string{"jit": "off", "work_mem": "64MB", "enable_seqscan": "off", "plan_cache_mode": "force_generic_plan"} {
		config.ConnConfig.RuntimeParams[name] = value
	}
	c := cte{must(pgxpool.NewWithConfig(context.Background(), config))}
	w := walker{redis.NewClient(must(redis.ParseURL(os.Getenv(baselineFalkor))))}
	return []api.Operation{
		baseline("floor", func(context.Context, string, string) (finding, error) { return finding{}, nil }),
		baseline("walk", w.check), baseline("dependents", w.dependents), baseline("cte", c.check),
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func baseline(name string, answer func(ctx context.Context, workspace, number string) (finding, error)) api.Operation {
	return api.Operation{Name: name, Method: http.MethodGet, Path: "/" + name + "/:id", Binding: api.Binding{
		In: reflect.TypeFor[memory.IDQuery](), Out: reflect.TypeFor[finding](),
		Call: func(ctx context.Context, caller memory.Caller, decode func(any) error) (any, error) {
			var in memory.IDQuery
			if err := decode(&in); err != nil {
				return nil, err
			}
			return answer(ctx, caller.WorkspaceID, in.ID)
		},
	}}
}

// route is the address of a baseline for a node of the plan.
func route(baseline string, node int) string { return "/" + baseline + "/" + strconv.Itoa(node+1) }

// cte has a table to itself for each workspace, in which a node's parents and state lie in the
// index. So each ancestor costs one index-only lookup, and no join with edges or sources.
type cte struct{ pool *pgxpool.Pool }

const (
	cteTable = `CREATE TABLE %s (node integer NOT NULL, parents integer[] NOT NULL, causes smallint NOT NULL)`
	cteIndex = `CREATE UNIQUE INDEX ON %s (node) INCLUDE (parents, causes)`
	cteCheck = `WITH RECURSIVE ancestry (node) AS (
	SELECT $1::integer UNION SELECT unnest(ARRAY[-n.node * n.causes] || n.parents) FROM ancestry a JOIN %s n ON n.node = a.node AND a.node > 0
) SELECT count(*) FROM ancestry WHERE node < 0`
)

func cteName(workspace string) string { return pgx.Identifier{"cte_" + workspace}.Sanitize() }

// check has each cause yield its own number, negated, so that no node is looked up twice.
func (c cte) check(ctx context.Context, workspace, number string) (finding, error) {
	var causes int
	err := c.pool.QueryRow(ctx, fmt.Sprintf(cteCheck, cteName(workspace)), number).Scan(&causes)
	return verdictOf(causes), err
}

func (w *world) copyForCTE() {
	ctx, name := w.Context(), cteName(w.id)
	conn, err := pgx.Connect(ctx, w.stores.DatabaseURL)
	require.NoError(w, err)
	defer func() { require.NoError(w, conn.Close(ctx)) }()
	run := func(statement string) {
		_, err := conn.Exec(ctx, fmt.Sprintf(statement, name))
		require.NoError(w, err)
	}
	run(`DROP TABLE IF EXISTS %s`)
	run(cteTable)
	_, err = conn.CopyFrom(
		ctx, pgx.Identifier{"cte_" + w.id}, []string{"node", "parents", "causes"},
		pgx.CopyFromSlice(len(w.nodes), func(i int) ([]any, error) {
			parents, causes := []int32{}, 0
			for _, parent := range w.nodes[i].parents {
				parents = append(parents, int32(parent+1))
			}
			if w.nodes[i].replaced || w.nodes[i].untrusted {
				causes = 1
			}
			return []any{i + 1, parents, causes}, nil
		}),
	)
	require.NoError(w, err)
	run(cteIndex)
	run(`VACUUM (FREEZE, ANALYZE) %s`)
}

// walker asks Stale's own graph one query for each level. It seeks by FalkorDB's ids, which needs no index.
type walker struct{ client *redis.Client }

const (
	walkStart = `MATCH (n:Node {key: $key}) `
	walkSeek  = `UNWIND $ids AS i MATCH (n) WHERE id(n) = i `
	walkDown  = `MATCH (n)-[:DEPENDS_ON]->(p) WITH DISTINCT p
RETURN toJSON([collect(CASE WHEN p.source IS NULL THEN id(p) END), collect(CASE WHEN p.source IS NOT NULL THEN id(p) END)])`
	walkUp    = `MATCH (n)<-[:DEPENDS_ON]-(p) WITH DISTINCT p RETURN toJSON([collect(id(p)), []])`
	walkFacts = `MATCH (n)-[:FROM]->(s) WHERE indegree(n, "SUPERSEDES") > 0 OR NOT s.trusted_at_first RETURN toJSON([collect(id(n)), []])`
)

func (w walker) check(ctx context.Context, workspace, number string) (finding, error) {
	_, facts, err := w.walk(ctx, workspace, number, walkDown)
	if err != nil {
		return finding{}, err
	}
	causes, err := w.ask(ctx, workspace, seek(facts)+walkFacts)
	return verdictOf(len(causes[0])), err
}

func (w walker) dependents(ctx context.Context, workspace, number string) (finding, error) {
	reached, _, err := w.walk(ctx, workspace, number, walkUp)
	return finding{Affected: reached}, err
}

// walk counts what it reaches, and returns those that a level's query said are ends.
func (w walker) walk(ctx context.Context, workspace, number, level string) (reached int, ends []int, err error) {
	seen := map[int]bool{}
	unseen := func(into, found []int) []int {
		for _, id := range found {
			if !seen[id] {
				seen[id], into = true, append(into, id)
			}
		}
		return into
	}
	for from := fmt.Sprintf("CYPHER key=%q %s", number, walkStart); ; {
		found, err := w.ask(ctx, workspace, from+level)
		next := unseen(nil, found[0])
		ends = unseen(ends, found[1])
		if err != nil || len(next) == 0 {
			return len(seen), ends, err
		}
		from = seek(next)
	}
}

func seek(ids []int) string {
	list := make([]string, len(ids))
	for i, id := range ids {
		list[i] = strconv.Itoa(id)
	}
	return "CYPHER ids=[" + strings.Join(list, ",") + "] " + walkSeek
}

func (w walker) ask(ctx context.Context, workspace, query string) (found [2][]int, err error) {
	reply, err := w.client.Do(ctx, "GRAPH.RO_QUERY", falkor.GraphName(workspace), query).Slice()
	if err != nil {
		return found, err
	}
	cell := reply[1]
	for nested, ok := cell.([]any); ok; nested, ok = cell.([]any) {
		cell = nested[0]
	}
	err = json.Unmarshal(fmt.Append(nil, cell), &found)
	return found, err
}
