package search_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/meaning/meaningtest"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/search"
	"stale/memory/services"
)

var office = [][2]string{
	{"notice", "The lease may be terminated with ninety days of notice"},
	{"dog", "Priya adopted a puppy last spring"},
	{"price", "Acme's renewal price is $9,000"},
	{"other-price", "Acme's renewal price for support is $19,000"},
	{"first", "Invoice INV-2041 was paid by wire"},
	{"second", "Invoice INV-2042 has not been paid, and Globex wants to know when the invoice will be paid"},
	{"korean", "애크미의 갱신 가격은 구천 달러입니다"},
	{"meeting", "회의는 목요일에 열립니다"},
	{"chinese", "续约价格是九千"},
}

func addFacts(w *memorytest.World, source string, facts ...[2]string) {
	w.T.Helper()
	memorytest.Must(w, w.Nodes.AddBatch, w.Agent, nodes.Batch{Nodes: lists.Map(facts, func(f [2]string) nodes.NewNode {
		return nodes.NewNode{Statement: nodes.Statement{ID: f[0], Kind: graph.Fact, Content: f[1], SourceID: source}}
	})})
}

func embeddedOffice(t *testing.T) *memorytest.World {
	t.Helper()
	t.Parallel()
	w := memorytest.NewWithMeaning(t)
	addFacts(w, memorytest.Team, office...)
	require.NoError(t, w.Search.EmbedBacklog(t.Context()))
	return w
}

func ask(w *memorytest.World, in nodes.Search) *nodes.SearchResult {
	w.T.Helper()
	return memorytest.Must(w, w.Nodes.Search, w.Agent, in)
}

func answers(w *memorytest.World, question string) []string {
	w.T.Helper()
	return lists.Map(ask(w, nodes.Search{Query: question}).Nodes, func(n *memory.Node) string { return n.ID })
}

func TestAQuestionFindsItsAnswerFirst(t *testing.T) {
	w := embeddedOffice(t)
	for question, want := range map[string]string{
		"How soon can we cancel the rental agreement?": "notice",
		"Who has a dog?":                                    "dog",
		"What does Acme pay for support?":                   "other-price",
		"What is the renewal price for support, $9,000?":    "price",
		"Globex wants to know when INV-2041's will be paid": "first",
		"가격이 얼마예요?":                                         "korean",
		"목요일":                                               "meeting",
		"价格是多少":                                             "chinese",
		"second":                                            "second",
		"what does other-price@1 say about puppies":         "other-price",
	} {
		require.Equal(t, []string{want}, lists.First(answers(w, question), 1), question)
	}
	require.Equal(t, []string{"first"}, answers(w, "INV-2041"), "a code alone finds no look-alike")
	for _, unrelated := range []string{"INV-2043", "volcanic eruptions on Jupiter", "날씨", "*", "@terms:{"} {
		require.Empty(t, answers(w, unrelated), unrelated)
	}
	require.Zero(t, ask(w, nodes.Search{Query: "Who has a dog?", Match: nodes.MatchAll}).Total)
	require.Equal(t, 1, ask(w, nodes.Search{Query: "갱신 가격", Match: nodes.MatchAll}).Total)
}

func TestAWriteIsFoundByItsWordsBeforeItHasAVector(t *testing.T) {
	w := embeddedOffice(t)
	addFacts(w, memorytest.Team, [2]string{"car", "Omar drives a blue hatchback"})
	found := ask(w, nodes.Search{Query: "What does Omar drive?"})
	require.Equal(t, "car", found.Nodes[0].ID)
	require.Equal(t, 1, found.AwaitingMeaning)
	require.Empty(t, answers(w, "automobile"))

	require.NoError(t, w.Search.EmbedBacklog(t.Context()))
	require.Equal(t, []string{"car"}, answers(w, "automobile"))
	require.Zero(t, ask(w, nodes.Search{Query: "automobile"}).AwaitingMeaning)
}

func TestAWorkspaceWrittenWithoutTheModelIsFilledInOnceAndOutlastsARebuild(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	addFacts(w, memorytest.Team, office...)
	memorytest.GrowTangle(w, 40, 40, nil)
	require.Equal(t, "dog", answers(w, "What did Priya adopt?")[0])
	require.Empty(t, w.Search.Jobs())

	var servers [2]*services.Services
	for i := range servers {
		servers[i] = w.Stores.Service(t, services.Options{Meaning: meaningtest.Models(t)})
	}
	w.Services = servers[0]
	require.Equal(t, len(office)+40, ask(w, nodes.Search{Query: "canine"}).AwaitingMeaning)
	outcomes := memorytest.Together(2, func(i int) error { return servers[i].Search.EmbedBacklog(t.Context()) })
	require.Equal(t, map[memory.Code]int{0: 2}, outcomes)

	_, err := w.Rebuild(t.Context(), w.Agent.WorkspaceID)
	require.NoError(t, err)
	backlogs, err := w.Stores.Ledger.Backlogs(t.Context())
	require.NoError(t, err)
	require.Empty(t, backlogs)
	w.Services = servers[1]
	require.Equal(t, []string{"dog"}, answers(w, "canine"))
}

func TestErasureTakesAVectorEvenWhileItIsBeingComputed(t *testing.T) {
	w := embeddedOffice(t)
	workspace, store := w.Agent.WorkspaceID, w.Stores.Ledger
	require.Equal(t, []string{"dog"}, answers(w, "canine"))
	w.EraseNode("dog")
	require.Empty(t, ask(w, nodes.Search{Query: "Priya's puppy", Status: graph.StatusRetracted}).Nodes)

	addFacts(w, memorytest.Team, [2]string{"late", "Omar has asthma"})
	late := graph.Seq(len(office) + 1)
	_, err := store.ExtendEmbeddings(t.Context(), workspace, func(graph.Seq) ([]search.Embedding, error) {
		w.EraseNode("late")
		return []search.Embedding{{Version: late, Signs: []byte("signs"), Vector: []byte("vector")}}, nil
	})
	require.NoError(t, err)
	vectors, err := store.Vectors(t.Context(), workspace, []graph.Seq{1, 2, late})
	require.NoError(t, err)
	require.Equal(t, []bool{true, false, false}, lists.Map(vectors, func(v []byte) bool { return len(v) > 0 }))
}

func TestASearchCountsTheTaintedResultsThatItHid(t *testing.T) {
	w := embeddedOffice(t)
	addFacts(w, memorytest.Stranger, [2]string{"bill", "Initech sent invoice INV-7 for $400"})
	w.Action("pay", "Pay Initech invoice INV-7", "bill")
	for _, in := range []nodes.Search{
		{Query: "Did we pay Initech?"}, {Query: "INV-7"}, {Query: "initech", Match: nodes.MatchAll}, {},
	} {
		found := ask(w, in)
		require.Equal(t, 2, found.HiddenTainted, in.Query)
		require.NotContains(t, memorytest.RefsOf(found.Nodes), "pay@1")
		in.IncludeTainted = new(true)
		found = ask(w, in)
		require.Zero(t, found.HiddenTainted)
		require.Subset(t, memorytest.RefsOf(found.Nodes), []string{"pay@1", "bill@1"})
	}
	onePage := nodes.Search{Query: "Was invoice INV-2041 paid?", Page: memory.Page{Limit: 1}}
	require.Zero(t, ask(w, onePage).HiddenTainted, "what would not have been on the page was not hidden from it")
}

func TestAFloodOfTaintedMatchesCrowdsNothingOutAndPagesDoNotOverlap(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	var clean, flood [][2]string
	for i := range 25 {
		clean = append(clean, [2]string{fmt.Sprint("clean", i), fmt.Sprint("The refund was agreed with customer ", i)})
	}
	for i := range 2*search.MaxResults + 1 {
		flood = append(flood, [2]string{fmt.Sprint("flood", i), "Refund policy"})
	}
	addFacts(w, memorytest.Team, clean...)
	addFacts(w, memorytest.Stranger, flood...)
	var refs []string
	for in := (nodes.Search{Query: "refund policy", Page: memory.Page{Limit: 10}}); len(refs) == 0 || in.Cursor != ""; {
		page := ask(w, in)
		require.Equal(t, search.MaxResults, page.HiddenTainted)
		refs = append(refs, memorytest.RefsOf(page.Nodes)...)
		in.Cursor = page.NextCursor
	}
	require.Len(t, refs, len(clean))
	require.Len(t, lists.Distinct(refs), len(clean))
}
