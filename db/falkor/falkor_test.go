package falkor

import (
	"crypto/rand"
	"fmt"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"stale/db/dbtest"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ledger"
	"stale/memory/trust"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func open(t testing.TB) *Store {
	t.Helper()
	store, err := Open(t.Context(), dbtest.FalkorURL(t))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, store.Close()) })
	return store
}

func emptyGraph(t testing.TB) (store *Store, workspace string, at ledger.Position) {
	t.Helper()
	store, workspace = open(t), rand.Text()
	require.NoError(t, store.Reset(t.Context(), workspace, ledger.Position{}))
	at, err := store.Position(t.Context(), workspace)
	require.NoError(t, err)
	return store, workspace, at
}

// nextVersion is a patch that adds a belief, and with the first one its writer.
func nextVersion(from ledger.Position, parents ...graph.Seq) ledger.Patch {
	patch := ledger.Patch{From: from, To: from, Terms: [][]string{{"word", "+more"}}}
	patch.To.Revision++
	patch.To.Versions++
	patch.To.Hash, patch.To.Sources = rand.Text(), 1
	patch.Records.Versions = []graph.Version{
		{
			Seq:     patch.To.Versions,
			ID:      fmt.Sprint("n", patch.To.Versions),
			Number:  1,
			Kind:    graph.Belief,
			By:      []graph.SourceSeq{1},
			Parents: parents,
		},
	}
	patch.Texts.Versions = []memory.NodeText{{Content: "word"}}
	if from.Sources == 0 {
		patch.Records.Sources, patch.Texts.Sources = []graph.Source{{Seq: 1, ID: "s"}}, []memory.SourceText{{Name: "S"}}
	}
	return patch
}

func TestAGraphThatDoesNotExistIsAtRevisionZeroAndAnswersNothing(t *testing.T) {
	store := open(t)
	at, err := store.Position(t.Context(), "missing")
	require.NoError(t, err)
	require.Zero(t, at)
	_, _, err = store.Search(t.Context(), "missing", at, []string{"+more"}, 0)
	require.ErrorIs(t, err, ledger.ErrGraphMoved)
}

func TestAPatchAppliesWholeOnceAndOnlyWhereItWasMeant(t *testing.T) {
	store, workspace, empty := emptyGraph(t)
	first := nextVersion(empty)
	require.NoError(t, store.Apply(t.Context(), workspace, first))
	requireAtFirst := func() {
		t.Helper()
		at, err := store.Position(t.Context(), workspace)
		require.NoError(t, err)
		require.Equal(t, first.To, at)
		_, present, err := store.Census(t.Context(), workspace)
		require.NoError(t, err)
		require.Equal(t, first.To.Counts, present)
	}
	require.ErrorIs(t, store.Apply(t.Context(), workspace, first), ledger.ErrGraphMoved)
	requireAtFirst()

	require.ErrorIs(
		t, store.Apply(t.Context(), workspace, nextVersion(first.To, 1, 99)), ledger.ErrGraphDamaged,
		"an edge has no end",
	)
	requireAtFirst()

	otherGeneration := first.To
	otherGeneration.Generation = "another"
	require.ErrorIs(t, store.Apply(t.Context(), workspace, nextVersion(otherGeneration, 1)), ledger.ErrGraphMoved)
	requireAtFirst()

	second := nextVersion(first.To, 1)
	_, err := store.Texts(t.Context(), workspace, second.To, ledger.Keys{Versions: []graph.Seq{1}})
	require.ErrorIs(t, err, ledger.ErrGraphMoved, "a read must not be answered by a graph that is behind")
	require.NoError(t, store.Apply(t.Context(), workspace, second))
	found, _, err := store.Search(t.Context(), workspace, second.To, []string{"+more"}, 2)
	require.NoError(t, err)
	require.Equal(t, []graph.Seq{2, 1}, found, "the write that was rolled back left something in the index")
}

func TestAResetThatIsDisturbedMakesNoHead(t *testing.T) {
	store, workspace, first := emptyGraph(t)
	require.ErrorIs(t, store.createHead(t.Context(), workspace, ledger.Position{}), ledger.ErrGraphMoved, "a second head")
	at, err := store.Position(t.Context(), workspace)
	require.NoError(t, err)
	require.Equal(t, first, at)

	require.NoError(t, store.Drop(t.Context(), workspace))
	_, err = store.send(t.Context(), writing, GraphName(workspace), indexes[len(indexes)-1])
	require.NoError(t, err)
	require.NoError(t, store.awaitIndexes(t.Context(), workspace))
	require.ErrorIs(
		t,
		store.createHead(t.Context(), workspace, ledger.Position{}),
		ledger.ErrGraphMoved,
		"a head with indexes missing",
	)
}

func TestManyServersTogetherOutwaitTheQueueLimit(t *testing.T) {
	var readers errgroup.Group
	_, workspace, _ := emptyGraph(t)
	for range 6 {
		store := open(t)
		for range 2 * maxQueries {
			readers.Go(func() error {
				_, err := store.run(t.Context(), readOnly, workspace, nil, `UNWIND range(1, 20000) AS i RETURN count(i)`)
				return err
			})
		}
	}
	require.NoError(t, readers.Wait())
}

func TestTheClientNeverSendsAWriteTwice(t *testing.T) {
	client, ok := open(t).db.Conn.(*redis.Client)
	require.True(t, ok)
	require.Zero(t, client.Options().MaxRetries)
	require.Equal(t, replyTimeout, client.Options().ReadTimeout)
}

// A plan that scans would make each write, or each read, take time in proportion to the graph.
func TestRecordsAreJoinedThroughTheIndex(t *testing.T) {
	store, workspace, at := emptyGraph(t)
	args := guarded(at).named("first").number(1).named("last").number(2)
	numbers(args.named("seqs"), []graph.Seq{1})
	args.named("pairs").list(func() { numbers(args, []graph.Seq{2, 1}) })
	for _, query := range []string{
		`UNWIND $pairs AS r ` + fmt.Sprintf(createEdges, "Node", "Node", "DEPENDS_ON"),
		fmt.Sprintf(readRange, "Node", versionFields),
		fmt.Sprintf(readByKey, "Node", "n.content"),
	} {
		plan, err := store.db.Conn.Do(t.Context(), "GRAPH.EXPLAIN", GraphName(workspace), args.before(query)).StringSlice()
		require.NoError(t, err)
		require.Contains(t, fmt.Sprint(plan), "Node By Index Scan")
		require.NotRegexp(t, `All Node Scan|Label Scan \| \(\w+:Node\)`, fmt.Sprint(plan))
	}
}

func FuzzParameters(f *testing.F) {
	for _, seed := range []string{"plain", "no\u00a0break", "\x1b\x7f", `\u00a0 \n \`, `" RETURN 1 //`, "👩\u200d👧", "'\r\n", "$p CYPHER x=1", "/* `", `\\"`, `\'`, "\u2028\ufeff\U0010ffff"} {
		f.Add(seed)
	}
	store, workspace, _ := emptyGraph(f)
	f.Fuzz(func(t *testing.T, value string) {
		storable := memory.CheckFields(trust.NewSource{Name: value}) == nil
		if storable {
			args := new(params).named("p")
			args.list(func() { args.text(value).optionalText("").number(-1 << 62) })
			row, err := store.run(t.Context(), readOnly, workspace, args, `RETURN $p`)
			require.NoError(t, err)
			require.Equal(t, []any{value, nil, int64(-1 << 62)}, row[0])
		}
	})
}
