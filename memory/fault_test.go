package memory_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/db/falkor"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
)

// vandal reaches behind Stale's back into the test's own stores.
type vandal struct {
	*memorytest.World

	redis *redis.Client
	key   string
}

// newVandal starts with an action, "pay", that is allowed.
func newVandal(t *testing.T) vandal {
	t.Helper()
	t.Parallel()
	w := memorytest.New(t)
	w.Fact("price", "nine thousand", memorytest.Team)
	w.Belief("quote", "quote it", "price")
	w.Action("pay", "pay it", "quote")
	return vandal{w, dbtest.FalkorClient(t), falkor.GraphName(w.Agent.WorkspaceID)}
}

func (v vandal) cypher(query string) {
	require.NoError(v.T, v.redis.Do(v.T.Context(), "GRAPH.QUERY", v.key, query).Err())
}

func (v vandal) sql(statements string) {
	conn, err := pgx.Connect(v.T.Context(), v.Stores.DatabaseURL)
	require.NoError(v.T, err)
	_, err = conn.Exec(v.T.Context(), statements)
	require.NoError(v.T, errors.Join(err, conn.Close(v.T.Context())))
}

func (v vandal) wipe() { require.NoError(v.T, v.redis.Del(v.T.Context(), v.key).Err()) }

// save returns a function that puts the graph back as it is now.
func (v vandal) save() func() {
	saved, err := v.redis.Dump(v.T.Context(), v.key).Result()
	require.NoError(v.T, err)
	return func() {
		v.wipe()
		require.NoError(v.T, v.redis.Restore(v.T.Context(), v.key, 0, saved).Err())
	}
}

// backUp returns a function that puts Postgres back as it is now.
func (v vandal) backUp() func() {
	v.sql(`CREATE TABLE saved AS SELECT * FROM workspaces`)
	return func() {
		v.sql(`UPDATE workspaces w SET (revision, hash, sources, things, versions, marks, checksum) =
			(SELECT revision, hash, sources, things, versions, marks, checksum FROM saved WHERE id = w.id);
			DELETE FROM ledger WHERE revision > (SELECT revision FROM saved)`)
	}
}

// another returns the same workspace as a server that has just started sees it.
func (v vandal) another() *memorytest.World {
	w := *v.World
	w.Service = v.Stores.Service(v.T, memory.Options{})
	return &w
}

func (v vandal) quarantine() {
	memorytest.Must(v.World, v.Quarantine, v.Agent, memory.SourceChange{ID: memorytest.Team})
}

func (v vandal) verify() error {
	_, err := v.Verify(v.T.Context(), v.Agent.WorkspaceID)
	return err
}

func TestAQuarantineOutlivesTheGraph(t *testing.T) {
	damages := map[string]func(v vandal, rollBack func()){
		"wiped":           func(v vandal, _ func()) { v.wipe() },
		"rolled back":     func(_ vandal, rollBack func()) { rollBack() },
		"a mark lost":     func(v vandal, _ func()) { v.cypher(`MATCH (m:Mark) DELETE m`) },
		"a mark altered":  func(v vandal, _ func()) { v.cypher(`MATCH (m:Mark) SET m.kind = "restored"`) },
		"an edge lost":    func(v vandal, _ func()) { v.cypher(`MATCH (n:Node {id: "quote"}) SET n.parents = []`) },
		"a node lost":     func(v vandal, _ func()) { v.cypher(`MATCH (n:Node {id: "price"}) DELETE n`) },
		"an id mangled":   func(v vandal, _ func()) { v.cypher(`MATCH (n:Node {id: "price"}) SET n.id = 'a"b'`) },
		"an older format": func(v vandal, _ func()) { v.cypher(`MATCH ()-[m:HEAD]->() SET m.format = 0`) },
	}
	t.Parallel()
	for name, damage := range damages {
		t.Run(name, func(t *testing.T) {
			v := newVandal(t)
			rollBack := v.save()
			v.quarantine()
			damage(v, rollBack)
			for _, w := range []*memorytest.World{v.another(), v.World} {
				require.Equal(t, graph.StateBlocked, w.Verdict("pay").State)
				require.Equal(t, "nine thousand", w.Get("price").Content)
			}
			require.NoError(t, v.verify())
		})
	}
}

func TestARunningServerHealsItsGraph(t *testing.T) {
	v := newVandal(t)
	search := func() int {
		return memorytest.Must(v.World, v.Search, v.Agent, memory.Search{Query: "thousand"}).Total
	}
	v.wipe()
	require.Equal(t, 1, search(), "a wiped graph must not read as no match")

	rollBack := v.save()
	v.Fact("other", "twelve thousand", memorytest.Team)
	rollBack()
	require.Equal(t, "twelve thousand", v.Get("other").Content)

	v.wipe()
	v.Belief("later", "written after the wipe", "price")

	v.cypher(`MATCH (n:Node {id: "price"}) DELETE n`)
	require.Equal(t, []string{"price@1"}, v.Belief("last", "its edge has no end", "price").DependsOn)

	v.cypher(`MATCH (n:Node {id: "pay"}) DELETE n`)
	memorytest.Must(v.World, v.Execute, v.Agent, memory.Execution{ID: "pay"})
	require.NoError(t, v.verify())
}

func TestARecallHoldsTheSameThoughTheGraphHasLostItsEdges(t *testing.T) {
	v := newVandal(t)
	recall := v.Dairy()
	v.cypher(`MATCH ()-[e:DEPENDS_ON|ABOUT|FLOWS_TO]->() DELETE e`)
	verdicts := func(w *memorytest.World) memory.VerdictCounts {
		id := w.Judged(memorytest.Must(w, w.StartRecall, w.Reviewer, recall))
		return memorytest.Must(w, w.RecallStatus, w.Reviewer, memory.RecallQuery{ID: id}).Counts
	}
	whole := v.Stores.World(t, v.Service)
	whole.Dairy()
	want := verdicts(whole)
	require.NotZero(t, want)
	require.Equal(t, want, verdicts(v.another()))
}

func TestAnActionIsClaimedWithItsCallThoughTheGraphHasLostThat(t *testing.T) {
	v := newVandal(t)
	v.Fact("invoice", "The invoice is due", memorytest.Team)
	in := memory.NewAction{ID: "settle", Content: "Settle it", DependsOn: []string{"invoice"}, Payload: []byte(`{"usd":5}`)}
	memorytest.Must(v.World, v.Propose, v.Agent, in)
	v.cypher(`MATCH (n:Node {id: "settle"}) SET n.payload = NULL`)
	memorytest.Must(v.World, v.Execute, v.Agent, memory.Execution{ID: "settle"})
	require.JSONEq(t, `{"usd":5}`, string(v.Get("settle").Payload))
}

func TestARestoredLedgerWinsOverGraphAndSnapshot(t *testing.T) {
	t.Parallel()
	for _, writesSince := range []int{0, 1, 2, 3} {
		t.Run(fmt.Sprint(writesSince, " writes since"), func(t *testing.T) {
			v := newVandal(t)
			v.quarantine()
			restore := v.backUp()
			memorytest.Must(v.World, v.Restore, v.Reviewer, memory.SourceChange{ID: memorytest.Team})
			v.Fact("lost", "after the backup", memorytest.Team)
			require.True(t, v.Verdict("pay").Allowed)

			// Another server gives the same revisions out again, while the first keeps its snapshot.
			restore()
			other := v.another()
			for i := range writesSince {
				other.Fact(fmt.Sprint("new", i), "on the restored ledger", memorytest.Team)
			}
			require.False(t, v.Verdict("pay").Allowed)
			memorytest.Refused(v.World, memory.NotFound, v.Node, v.Agent, memory.NodeQuery{ID: "lost"})
			require.NoError(t, v.verify())
		})
	}
}

func TestVerifyNamesWhatDiffersInTheGraphAndRebuildMendsIt(t *testing.T) {
	v := newVandal(t)
	v.quarantine()
	for damage, named := range map[string]string{
		`MATCH (n:Node {id: "price"}) SET n.content = "one dollar"`:                                                               "price@1 differs in its text",
		`MATCH (n:Node {id: "pay"}) SET n.text_key = 7`:                                                                           "pay@1 differs in its properties",
		`MATCH (n:Node {id: "price"}) SET n.terms = "b0"`:                                                                         "price@1 differs in its search terms",
		`MATCH (:Node {id: "quote"})-[e:DEPENDS_ON]->() DELETE e`:                                                                 "quote@1 differs in its edges",
		`MATCH (a:Node {id: "quote"}), (b:Node {id: "price"}) CREATE (a)-[:DEPENDS_ON]->(b)`:                                      "quote@1 differs in its edges",
		`MATCH (a:Node {id: "price"}), (b:Source {id: "stranger"}) CREATE (a)-[:FROM]->(b)`:                                       "price@1 differs in its edges",
		`MATCH (s:Source {id: "stranger"}) SET s.trusted_at_first = true`:                                                         "source stranger differs",
		`MATCH (m:Mark) SET m.note = "forged"`:                                                                                    `"quarantined" mark`,
		`MATCH (m:Mark) DELETE m`:                                                                                                 "Mark numbered from 1 to 1 is missing",
		`CREATE (:Node {key: "99", id: "planted"})`:                                                                               "should hold",
		`CREATE (:Note {key: "1"})`:                                                                                               "a node that is no record",
		`MATCH (n:Node {id: "price"}) SET n:Trusted`:                                                                              "Node number 1 has a label or an edge",
		`MATCH (n:Node {id: "price"}) SET n.planted = true`:                                                                       `the property "planted"`,
		`MATCH (a:Node {id: "pay"}), (b:Node {id: "price"}) CREATE (a)-[:LIKES]->(b)`:                                             "Node number 3 has a label or an edge",
		`MATCH (a:Source {id: "team"}), (b:Node {id: "price"}) CREATE (a)-[:DEPENDS_ON]->(b)`:                                     "has a label or an edge",
		`MATCH (a:Node {id: "quote"})-[e:DEPENDS_ON]->(p), (s:Source) WHERE s.key = p.key DELETE e CREATE (a)-[:DEPENDS_ON]->(s)`: "Node number 2 has a label or an edge",
		`DROP FULLTEXT INDEX FOR (n:Node) ON (n.terms)`:                                                                           "lacks an index",
		`MATCH (n:Node {id: "quote"}) DETACH DELETE n`:                                                                            "is missing",
		`MATCH ()-[m:HEAD]->() SET m.hash = "forged"`:                                                                             "that the ledger does not have",
		`MATCH ()-[m:HEAD]->() SET m.revision = 99`:                                                                               "revision 99",
	} {
		v.cypher(damage)
		for range 2 {
			err := v.verify()
			require.ErrorIs(t, err, memory.ErrGraphDamaged, damage)
			require.ErrorContains(t, err, named)
		}
		_, err := v.Rebuild(t.Context(), v.Agent.WorkspaceID)
		require.NoError(t, err)
		require.NoError(t, v.verify())
	}
}

func TestVerifyNamesTheFirstBrokenEntry(t *testing.T) {
	t.Parallel()
	for damage, named := range map[string]string{
		`UPDATE ledger SET actor = 'person:ana' WHERE revision >= 3`:                                                                          "entry 3 was altered",
		`UPDATE ledger SET at = at - interval '1 day' WHERE revision = 2`:                                                                     "entry 2 was altered",
		`UPDATE ledger SET note = 'never said' WHERE revision = 4`:                                                                            "entry 4 has altered text",
		`UPDATE ledger SET texts = replace(encode(texts, 'escape'), 'nine', 'five')::bytea`:                                                   "entry 3 has altered text",
		`UPDATE ledger SET body = replace(encode(body, 'escape'), '"parents":[1]', '"parents":[]')::bytea`:                                    "entry 4 was altered",
		`DELETE FROM ledger WHERE revision = 4`:                                                                                               "entry 4 is missing",
		`DELETE FROM ledger WHERE revision = 5`:                                                                                               "entry 5 is missing",
		`DELETE FROM ledger WHERE revision = 1`:                                                                                               "entry 1 is missing",
		`UPDATE ledger SET revision = revision + 10 WHERE revision IN (3, 4); UPDATE ledger SET revision = 17 - revision WHERE revision > 10`: "entry 3 was altered",
		`UPDATE workspaces SET checksum = 1`:                                                                                                  "entry 5 is not the one",
	} {
		t.Run(named, func(t *testing.T) {
			v := newVandal(t)
			v.sql(damage)
			require.ErrorContains(t, v.verify(), named)

			_, err := v.Rebuild(t.Context(), v.Agent.WorkspaceID)
			require.ErrorContains(t, err, named)
			require.EqualValues(t, 1, v.redis.Exists(t.Context(), v.key).Val(), "the graph may be the only good copy")

			v.wipe()
			verdict, err := v.another().Check(t.Context(), v.Agent, memory.NodeQuery{ID: "pay"})
			require.Nil(t, verdict)
			require.Equal(t, memory.Unavailable, memory.AsError(err).Code)
		})
	}
}

func TestVerifyFindsEntriesThatTheHeadWasSetBackFrom(t *testing.T) {
	v := newVandal(t)
	setBack := v.backUp()
	v.quarantine()
	v.sql(`CREATE TABLE hidden AS SELECT * FROM ledger WHERE revision = 6`)
	setBack()
	v.sql(`INSERT INTO ledger SELECT * FROM hidden`)
	v.wipe()
	require.ErrorContains(t, v.verify(), "entry 6 lies beyond the workspace's head")
}

// cutOff is the real graph store, whose writes fail once a number of them have gone through.
type cutOff struct {
	*falkor.Store

	allowed atomic.Int32
}

func (c *cutOff) Apply(ctx context.Context, workspace string, patch memory.Patch) error {
	if c.allowed.Add(-1) < 0 {
		return errors.New("connection lost")
	}
	return c.Store.Apply(ctx, workspace, patch)
}

func (v vandal) cutOffAfter(writes int32) (*memory.Service, *cutOff) {
	graphs := &cutOff{Store: v.Stores.Graphs}
	graphs.allowed.Store(writes)
	service := memory.New(v.Stores.Ledger, graphs, memory.Options{})
	v.T.Cleanup(service.Close)
	return service, graphs
}

func TestACommittedChangeHoldsThoughTheGraphMissedIt(t *testing.T) {
	v := newVandal(t)
	service, _ := v.cutOffAfter(0)
	_, err := service.Quarantine(t.Context(), v.Agent, memory.SourceChange{ID: memorytest.Team})
	require.True(t, memory.AsError(err).Details.Recorded, err)

	_, err = service.Check(t.Context(), v.Agent, memory.NodeQuery{ID: "pay"})
	require.Equal(t, memory.Unavailable, memory.AsError(err).Code, "its snapshot still says allowed, and must not be used")
	_, err = service.Execute(t.Context(), v.Agent, memory.Execution{ID: "pay"})
	require.Equal(t, memory.Unavailable, memory.AsError(err).Code)
	require.Equal(t, graph.StateBlocked, v.Verdict("pay").State)
}

func TestAClaimReachesItsOwnerThoughTheGraphMissedIt(t *testing.T) {
	v := newVandal(t)
	service, _ := v.cutOffAfter(0)
	claimed, err := service.Execute(t.Context(), v.Agent, memory.Execution{ID: "pay"})
	require.NoError(t, err)
	require.Equal(t, claimed, v.Get("pay"))
}

func TestALargeEntryResumesWhereItStopped(t *testing.T) {
	v := newVandal(t)
	service, graphs := v.cutOffAfter(1)
	_, err := service.AddBatch(t.Context(), v.Agent, chain("link", "price", 3000))
	require.True(t, memory.AsError(err).Details.Recorded, err)
	partway, err := graphs.Position(t.Context(), v.Agent.WorkspaceID)
	require.NoError(t, err)
	require.NotEmpty(t, partway.Partial)

	require.Equal(t, 3003, v.Counts().Valid)
	after, err := graphs.Position(t.Context(), v.Agent.WorkspaceID)
	require.NoError(t, err)
	require.Equal(t, partway.Generation, after.Generation, "it was rebuilt rather than resumed")
	require.NoError(t, v.verify())
}

func TestServersThatFindNoGraphRebuildItOnce(t *testing.T) {
	v := newVandal(t)
	memorytest.Must(v.World, v.AddBatch, v.Agent, chain("link", "price", 3000))
	v.wipe()
	servers := []*memorytest.World{v.another(), v.another(), v.another()}
	require.Equal(t, map[memory.Code]int{0: 9}, together(9, func(i int) error {
		_, err := servers[i%3].Node(t.Context(), v.Agent, memory.NodeQuery{ID: "link2999"})
		return err
	}))
	require.NoError(t, v.verify())
}
