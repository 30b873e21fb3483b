package services_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/ledger"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/recall"
	"stale/memory/trust"
)

func TestAQuarantineOutlivesTheGraph(t *testing.T) {
	damages := map[string]func(v memorytest.Tamperer, rollBack func()){
		"wiped":           func(v memorytest.Tamperer, _ func()) { v.Wipe() },
		"rolled back":     func(_ memorytest.Tamperer, rollBack func()) { rollBack() },
		"a mark lost":     func(v memorytest.Tamperer, _ func()) { v.Cypher(`MATCH (m:Mark) DELETE m`) },
		"a mark altered":  func(v memorytest.Tamperer, _ func()) { v.Cypher(`MATCH (m:Mark) SET m.kind = "restored"`) },
		"an edge lost":    func(v memorytest.Tamperer, _ func()) { v.Cypher(`MATCH (n:Node {id: "quote"}) SET n.parents = []`) },
		"a node lost":     func(v memorytest.Tamperer, _ func()) { v.Cypher(`MATCH (n:Node {id: "price"}) DELETE n`) },
		"an id mangled":   func(v memorytest.Tamperer, _ func()) { v.Cypher(`MATCH (n:Node {id: "price"}) SET n.id = 'a"b'`) },
		"an older format": func(v memorytest.Tamperer, _ func()) { v.Cypher(`MATCH ()-[m:HEAD]->() SET m.format = 0`) },
	}
	t.Parallel()
	for name, damage := range damages {
		t.Run(name, func(t *testing.T) {
			v := memorytest.NewTamperer(t)
			rollBack := v.Save()
			v.QuarantineTeam()
			damage(v, rollBack)
			for _, w := range []*memorytest.World{v.Another(), v.World} {
				require.Equal(t, graph.StateBlocked, w.Verdict("pay").State)
				require.Equal(t, "nine thousand", w.Get("price").Content)
			}
			require.NoError(t, v.VerifyWorkspace())
		})
	}
}

func TestARunningServerHealsItsGraph(t *testing.T) {
	v := memorytest.NewTamperer(t)
	search := func() int {
		return memorytest.Must(v.World, v.Nodes.Search, v.Agent, nodes.Search{Query: "thousand"}).Total
	}
	v.Wipe()
	require.Equal(t, 1, search(), "a wiped graph must not read as no match")

	rollBack := v.Save()
	v.Fact("other", "twelve thousand", memorytest.Team)
	rollBack()
	require.Equal(t, "twelve thousand", v.Get("other").Content)

	v.Wipe()
	v.Belief("later", "written after the wipe", "price")

	v.Cypher(`MATCH (n:Node {id: "price"}) DELETE n`)
	require.Equal(t, []string{"price@1"}, v.Belief("last", "its edge has no end", "price").DependsOn)

	v.Cypher(`MATCH (n:Node {id: "pay"}) DELETE n`)
	memorytest.Must(v.World, v.Firewall.Execute, v.Agent, firewall.Execution{ID: "pay"})
	require.NoError(t, v.VerifyWorkspace())
}

func TestARecallHoldsTheSameThoughTheGraphHasLostItsEdges(t *testing.T) {
	v := memorytest.NewTamperer(t)
	started := v.Dairy()
	v.Cypher(`MATCH ()-[e:DEPENDS_ON|ABOUT|FLOWS_TO]->() DELETE e`)
	verdicts := func(w *memorytest.World) recall.DispositionCounts {
		id := w.Judged(memorytest.Must(w, w.Recalls.Start, w.Reviewer, started))
		return memorytest.Must(w, w.Recalls.Status, w.Reviewer, recall.Query{ID: id}).Counts
	}
	whole := v.Stores.World(t, v.Services)
	whole.Dairy()
	want := verdicts(whole)
	require.NotZero(t, want)
	require.Equal(t, want, verdicts(v.Another()))
}

func TestAnActionIsExecutedWithItsCallThoughTheGraphHasLostThat(t *testing.T) {
	v := memorytest.NewTamperer(t)
	v.Fact("invoice", "The invoice is due", memorytest.Team)
	in := nodes.NewAction{ID: "settle", Content: "Settle it", DependsOn: []string{"invoice"}, Payload: []byte(`{"usd":5}`)}
	memorytest.Must(v.World, v.Nodes.Propose, v.Agent, in)
	v.Cypher(`MATCH (n:Node {id: "settle"}) SET n.payload = NULL`)
	memorytest.Must(v.World, v.Firewall.Execute, v.Agent, firewall.Execution{ID: "settle"})
	require.JSONEq(t, `{"usd":5}`, string(v.Get("settle").Payload))
}

func TestARestoredLedgerWinsOverGraphAndSnapshot(t *testing.T) {
	t.Parallel()
	for _, writesSince := range []int{0, 1, 2, 3} {
		t.Run(fmt.Sprint(writesSince, " writes since"), func(t *testing.T) {
			v := memorytest.NewTamperer(t)
			v.QuarantineTeam()
			restore := v.BackUp()
			memorytest.Must(v.World, v.Trust.Restore, v.Reviewer, trust.SourceChange{ID: memorytest.Team})
			v.Fact("lost", "after the backup", memorytest.Team)
			require.True(t, v.Verdict("pay").Allowed)

			// Another server gives the same revisions out again, while the first keeps its snapshot.
			restore()
			other := v.Another()
			for i := range writesSince {
				other.Fact(fmt.Sprint("new", i), "on the restored ledger", memorytest.Team)
			}
			require.False(t, v.Verdict("pay").Allowed)
			memorytest.Refused(v.World, memory.NotFound, v.Nodes.Get, v.Agent, memory.NodeQuery{ID: "lost"})
			require.NoError(t, v.VerifyWorkspace())
		})
	}
}

func TestVerifyNamesWhatDiffersInTheGraphAndRebuildMendsIt(t *testing.T) {
	v := memorytest.NewTamperer(t)
	v.QuarantineTeam()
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
		`DROP FULLTEXT INDEX FOR (n:Node) ON (n.filed)`:                                                                           "lacks an index",
		`MATCH (n:Node {id: "quote"}) DETACH DELETE n`:                                                                            "is missing",
		`MATCH ()-[m:HEAD]->() SET m.hash = "forged"`:                                                                             "that the ledger does not have",
		`MATCH ()-[m:HEAD]->() SET m.revision = 99`:                                                                               "revision 99",
	} {
		v.Cypher(damage)
		for range 2 {
			err := v.VerifyWorkspace()
			require.ErrorIs(t, err, ledger.ErrGraphDamaged, damage)
			require.ErrorContains(t, err, named)
		}
		_, err := v.Rebuild(t.Context(), v.Agent.WorkspaceID)
		require.NoError(t, err)
		require.NoError(t, v.VerifyWorkspace())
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
			v := memorytest.NewTamperer(t)
			v.SQL(damage)
			require.ErrorContains(t, v.VerifyWorkspace(), named)

			_, err := v.Rebuild(t.Context(), v.Agent.WorkspaceID)
			require.ErrorContains(t, err, named)
			require.EqualValues(t, 1, v.Redis.Exists(t.Context(), v.Key).Val(), "the graph may be the only good copy")

			v.Wipe()
			verdict, err := v.Another().Firewall.Check(t.Context(), v.Agent, memory.NodeQuery{ID: "pay"})
			require.Nil(t, verdict)
			require.Equal(t, memory.Unavailable, memory.AsError(err).Code)
		})
	}
}

func TestVerifyFindsEntriesThatTheHeadWasSetBackFrom(t *testing.T) {
	v := memorytest.NewTamperer(t)
	setBack := v.BackUp()
	v.QuarantineTeam()
	v.SQL(`CREATE TABLE hidden AS SELECT * FROM ledger WHERE revision = 6`)
	setBack()
	v.SQL(`INSERT INTO ledger SELECT * FROM hidden`)
	v.Wipe()
	require.ErrorContains(t, v.VerifyWorkspace(), "entry 6 lies beyond the workspace's head")
}

func TestACommittedChangeHoldsThoughTheGraphMissedIt(t *testing.T) {
	v := memorytest.NewTamperer(t)
	service, _ := v.CutOffAfter(0)
	_, err := service.Trust.Quarantine(t.Context(), v.Agent, trust.SourceChange{ID: memorytest.Team})
	require.True(t, memory.AsError(err).Details.Recorded, err)

	_, err = service.Firewall.Check(t.Context(), v.Agent, memory.NodeQuery{ID: "pay"})
	require.Equal(t, memory.Unavailable, memory.AsError(err).Code, "its snapshot still says allowed, and must not be used")
	_, err = service.Firewall.Execute(t.Context(), v.Agent, firewall.Execution{ID: "pay"})
	require.Equal(t, memory.Unavailable, memory.AsError(err).Code)
	require.Equal(t, graph.StateBlocked, v.Verdict("pay").State)
}

func TestAnExecutionReachesItsOwnerThoughTheGraphMissedIt(t *testing.T) {
	v := memorytest.NewTamperer(t)
	service, _ := v.CutOffAfter(0)
	claimed, err := service.Firewall.Execute(t.Context(), v.Agent, firewall.Execution{ID: "pay"})
	require.NoError(t, err)
	require.Equal(t, claimed, v.Get("pay"))
}

func TestALargeEntryResumesWhereItStopped(t *testing.T) {
	v := memorytest.NewTamperer(t)
	service, graphs := v.CutOffAfter(1)
	_, err := service.Nodes.AddBatch(t.Context(), v.Agent, chain("link", "price", 3000))
	require.True(t, memory.AsError(err).Details.Recorded, err)
	partway, err := graphs.Position(t.Context(), v.Agent.WorkspaceID)
	require.NoError(t, err)
	require.NotEmpty(t, partway.Partial)

	require.Equal(t, 3003, v.Counts().Valid)
	after, err := graphs.Position(t.Context(), v.Agent.WorkspaceID)
	require.NoError(t, err)
	require.Equal(t, partway.Generation, after.Generation, "it was rebuilt rather than resumed")
	require.NoError(t, v.VerifyWorkspace())
}

func TestServersThatFindNoGraphRebuildItOnce(t *testing.T) {
	v := memorytest.NewTamperer(t)
	memorytest.Must(v.World, v.Nodes.AddBatch, v.Agent, chain("link", "price", 3000))
	v.Wipe()
	servers := []*memorytest.World{v.Another(), v.Another(), v.Another()}
	require.Equal(t, map[memory.Code]int{0: 9}, memorytest.Together(9, func(i int) error {
		_, err := servers[i%3].Nodes.Get(t.Context(), v.Agent, memory.NodeQuery{ID: "link2999"})
		return err
	}))
	require.NoError(t, v.VerifyWorkspace())
}
