package erase_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"stale/db/falkor"
	"stale/memory"
	"stale/memory/erase"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/importer"
	"stale/memory/ledger"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/review"
	"stale/memory/services"
)

func idsOfNodes(nodes []*memory.Node) (ids []string) {
	for _, node := range nodes {
		ids = append(ids, node.ID)
	}
	return ids
}

func TestAnErasedNodeIsInNoStore(t *testing.T) {
	v, word := memorytest.NewTamperer(t), memorytest.Marker()
	said := nodes.Attribution{Quote: "quoting " + word, Author: word, URL: "https://example.com/" + word}
	memorytest.Must(v.World, v.Nodes.AddBatch, v.Agent, nodes.Batch{Nodes: []nodes.NewNode{
		{
			Statement: nodes.Statement{
				ID:       "before",
				Kind:     graph.Fact,
				Content:  "a neighbour in the entry",
				SourceID: memorytest.Team,
			},
		},
		{
			Statement: nodes.Statement{
				ID:          "pin",
				Kind:        graph.Fact,
				Content:     "the PIN is " + word,
				SourceID:    memorytest.Stranger,
				Attribution: said,
			},
		},
	}})
	memorytest.Must(v.World, v.Nodes.Endorse, v.Reviewer, nodes.Endorsement{ID: "pin", Note: "I know " + word})
	memorytest.Must(v.World, v.Nodes.Update, v.Reviewer, nodes.Update{ID: "pin", Retract: true, Reason: "not " + word})
	again := memorytest.Must(
		v.World, v.Nodes.Reinstate, v.Reviewer, nodes.Reinstatement{ID: "pin", Note: "still " + word},
	).Node.ID
	v.Belief("usable", "the card can be used", again, "price")
	for _, decided := range []bool{true, false} {
		item := memorytest.Must(v.World, v.Nodes.Update, v.Agent, nodes.Update{
			ID:          again,
			NewContent:  fmt.Sprint("no longer ", word, " ", decided),
			SourceID:    memorytest.Stranger,
			Reason:      "since " + word,
			Attribution: said,
		}).ReviewID
		if basis := memorytest.Must(v.World, v.Review.Item, v.Reviewer, memory.IDQuery{ID: item}).Basis; decided {
			memorytest.Must(
				v.World, v.Review.Decide, v.Reviewer,
				review.Decision{ID: item, Basis: basis, Decision: review.Reject, Note: "it is " + word},
			)
		}
	}
	memorytest.Must(
		v.World, v.Nodes.Propose, v.Agent,
		nodes.NewAction{
			ID:        "unlock",
			Content:   "enter it",
			DependsOn: []string{"usable", v.Fact("rumour", "it is locked", memorytest.Stranger).ID},
			// The letters leave no room for the word in memory, so FalkorDB's index takes it.
			Payload: jsontext.Value(`{"pin":"` + word + `","keys":["b c d e","f g h j","k l m n","p q r u"]}`),
		},
	)
	memorytest.Must(
		v.World, v.Nodes.Resolve, v.Agent,
		nodes.Resolution{ID: "unlock", NewContent: "type " + word, Note: "typing " + word},
	)
	memorytest.Must(
		v.World, v.Firewall.Approve, v.Reviewer,
		firewall.NewApproval{ID: "unlock", AncestryHash: v.Verdict("unlock").AncestryHash, Note: "use " + word},
	)
	memorytest.Must(v.World, v.Firewall.Execute, v.Agent, firewall.Execution{ID: "unlock", IdempotencyKey: word})
	memorytest.Must(
		v.World, v.Firewall.ReportOutcome, v.Agent,
		firewall.Report{ID: "unlock", Outcome: "failed", ExternalRef: word, Note: "wrong " + word},
	)
	warm, past := v.Another(), memory.AsOf(fmt.Sprint(v.Counts().Revision))
	require.Contains(t, warm.Get("unlock").Content, word)
	v.Settle()
	require.ElementsMatch(
		t, []string{"ledger", "review_items", memorytest.InGraph, memorytest.InIndex, memorytest.InSavedFile},
		v.Holding(word),
	)
	oldGraph := v.Save()

	erased := v.EraseNode("pin")
	require.Equal(t, erase.Extent{Versions: 2, ReviewItems: 2}, erased.Erased)
	require.Equal(t, []string{"usable", "unlock"}, idsOfNodes(erased.MayRepeat))
	memorytest.Refused(
		v.World, memory.Conflict, v.Erase.Node, v.Reviewer, erase.Request{ID: "unlock@1", Reason: "Outdated."},
	)
	require.Equal(t, erase.Extent{Versions: 2}, v.EraseNode("unlock").Erased)
	for _, server := range []*memorytest.World{v.World, warm, v.Another()} {
		require.Equal(t, graph.StatusStale, server.Get("usable").Status)
		require.Zero(t, server.Counts().PendingReviews)
		for _, query := range []memory.NodeQuery{{ID: "pin"}, {ID: again}, {ID: "unlock@1"}, {ID: "unlock", AsOf: past}} {
			node := memorytest.Must(server, server.Nodes.Get, v.Agent, query)
			require.True(t, node.Erased)
			require.Equal(t, memory.ErasedText, node.Content)
		}
		require.Equal(
			t, v.Verdict("unlock"), withBaseURL(server.Verdict("unlock"), v.Verdict("unlock")),
			"no snapshot keeps the call's digest",
		)
	}
	require.Equal(t, "a neighbour in the entry", v.Get("before").Content)
	require.True(t, v.Verdict("pay").Allowed)
	require.Equal(t, memory.Unchanged, v.EraseNode("pin").Outcome)
	memorytest.Refused(v.World, memory.Conflict, v.Nodes.Reinstate, v.Reviewer, nodes.Reinstatement{ID: again})
	memorytest.Refused(
		v.World, memory.Conflict, v.Nodes.Remember, v.Agent,
		nodes.Statement{
			ID:          "pin",
			Kind:        graph.Fact,
			Content:     "the PIN is " + word,
			SourceID:    memorytest.Stranger,
			Attribution: said,
		},
	)
	v.RequireGone(word)

	oldGraph()
	require.Contains(t, v.Holding(word), memorytest.InGraph)
	require.True(t, warm.Get("pin").Erased, "a graph from before is brought forward before it is read")
	require.NotContains(t, v.Holding(word), memorytest.InGraph)
}

func TestAnErasureReachesTheFilesOfImports(t *testing.T) {
	w := memorytest.New(t)
	neighbour := w.Stores.World(t, w.Services)
	upload := func(w *memorytest.World, word string) string {
		return memorytest.Must(w, w.Importer.KeepUpload, w.Reviewer, []importer.UploadedFile{
			{File: memory.ThingsFile, Name: "things.csv", Data: []byte("id,type")},
			{File: memory.EvidenceFile, Name: word + ".csv", Data: []byte("id,source,content\npin,team," + word)},
		})
	}
	for _, discarded := range []bool{true, false} {
		word := memorytest.Marker()
		fact, id := w.Fact("", "the PIN is "+word, memorytest.Team), upload(w, word)
		w.Settle()
		require.Subset(t, w.Holding(word), []string{"import_uploads", "pg_stats"})
		if discarded {
			require.NoError(t, w.Importer.DiscardUpload(t.Context(), w.Reviewer, id))
		}
		w.EraseNode(fact.ID)
		w.RequireGone(word)
		memorytest.Refused(w, memory.NotFound, w.Importer.Uploaded, w.Reviewer, id)
	}

	kept := upload(neighbour, "theirs")
	w.EraseNode(w.Fact("", "one more", memorytest.Team).ID)
	require.Len(t, memorytest.Must(neighbour, neighbour.Importer.Uploaded, neighbour.Reviewer, kept), 2)
}

// withBaseURL gives a verdict the page address of another server's.
func withBaseURL(verdict, of *memory.Verdict) *memory.Verdict {
	verdict.PageURL = of.PageURL
	return verdict
}

func TestErasingLowersNoAlarm(t *testing.T) {
	v := memorytest.NewTamperer(t)
	v.Action("wire", "wire it all", "price")
	memorytest.Must(v.World, v.Firewall.Reject, v.Reviewer, firewall.StopRequest{ID: "wire", Note: "No."})
	v.Action("again", "wire it all", "price")
	v.Action("other", "wire some", "price")
	v.EraseNode("wire")
	v.EraseNode("other")
	v.Action("third", "wire it all", "price")
	for _, server := range []*memorytest.World{v.World, v.Another()} {
		require.Equal(t, graph.StateRejected, server.Verdict("again").State)
		require.False(t, server.Verdict("third").Allowed)
		require.Len(t, server.Verdict("other").Blockers, 1, "erased actions are no repeats of one another")
	}

	memorytest.Must(v.World, v.Settings.Change, v.Reviewer, memory.SettingsChange{AutoApply: memory.ApplyNever})
	v.Source("crm", memory.Trusted)
	id := v.Replace("price", "", "twelve thousand", "crm").ReviewID
	memorytest.Must(v.World, v.Erase.Source, v.Reviewer, erase.Request{ID: "crm", Reason: "The contract ended."})
	require.False(t, v.Verdict("pay").Allowed, "a dispute waits for a person, though its words are gone")
	item := memorytest.Must(v.World, v.Review.Item, v.Reviewer, memory.IDQuery{ID: id})
	require.Equal(t, []string{memory.ErasedText, "crm [erased]"}, []string{item.New.Content, item.Source.Name})
	memorytest.Refused(
		v.World, memory.Conflict, v.Review.Decide, v.Reviewer,
		review.Decision{ID: id, Basis: item.Basis, Decision: review.Approve, Content: item.New.Content},
	)
	require.True(t, v.Source("crm", memory.Trusted).Erased, "registering it again does not bring its name back")
	require.NoError(t, v.VerifyWorkspace())
}

// unscrubbed is the real graph store, except that its connection is lost before it can clear erased text.
type unscrubbed struct{ *falkor.Store }

func (unscrubbed) Scrub(context.Context, string) error { return errors.New("connection lost") }

func TestAnErasureThatIsCutShortIsFinishedByAnotherServer(t *testing.T) {
	v := memorytest.NewTamperer(t)
	early, _ := v.CutOffAfter(0)
	late := services.New(v.Stores.Ledger, unscrubbed{v.Stores.Graphs}, services.Options{})
	t.Cleanup(late.Close)
	for service, left := range map[*services.Services][]string{
		early: {memorytest.InGraph, memorytest.InIndex, memorytest.InSavedFile},
		late:  {memorytest.InSavedFile},
	} {
		word := memorytest.Marker()
		fact := v.Fact("", word, memorytest.Team)
		v.Settle()
		_, err := service.Erase.Node(t.Context(), v.Reviewer, erase.Request{ID: fact.ID, Reason: "Asked."})
		require.True(t, memory.AsError(err).Details.Recorded, err)
		// Another test's erasure may have had the shared file saved meanwhile.
		require.Subset(t, left, v.Holding(word))

		require.NoError(t, v.Another().Erase.Resume(t.Context()))
		require.Empty(t, v.Holding(word))
		unfinished, err := v.Stores.Ledger.UnfinishedErasures(t.Context())
		require.NoError(t, err)
		require.Empty(t, unfinished)
	}

	// Postgres fails at the last step, after every text has been rewritten.
	v.SQL(`ALTER TABLE unfinished_erasures ADD CHECK (false)`)
	memorytest.Refused(v.World, memory.Unavailable, v.Erase.Node, v.Reviewer, erase.Request{ID: "price", Reason: "Asked."})
	require.NoError(t, v.VerifyWorkspace())
	require.True(t, v.Verdict("pay").Allowed)
}

func TestALargeErasureResumesWhereItStopped(t *testing.T) {
	v, word := memorytest.NewTamperer(t), memorytest.Marker()
	var batch nodes.Batch
	for range 1400 {
		batch.Nodes = append(
			batch.Nodes,
			nodes.NewNode{Statement: nodes.Statement{Kind: graph.Fact, Content: word, SourceID: memorytest.Stranger}},
		)
	}
	memorytest.Must(v.World, v.Nodes.AddBatch, v.Agent, batch)
	v.Settle()
	service, _ := v.CutOffAfter(1)
	_, err := service.Erase.Source(t.Context(), v.Reviewer, erase.Request{ID: memorytest.Stranger, Reason: "Asked."})
	require.True(t, memory.AsError(err).Details.Recorded, err)
	require.NoError(t, v.Erase.Resume(t.Context()))
	require.Empty(t, v.Holding(word))
}

func TestVerifyTellsAnErasureFromALoss(t *testing.T) {
	v := memorytest.NewTamperer(t)
	v.SQL(`CREATE TABLE saved AS SELECT * FROM ledger`)
	v.EraseNode("price")
	require.NoError(t, v.VerifyWorkspace())

	v.SQL(`CREATE TABLE erased AS SELECT * FROM ledger;
		UPDATE ledger SET texts = convert_to('{"versions":[{"content":""}],"salts":["' || (convert_from(texts, 'UTF8')::json->'salts'->>0) || '",""]}', 'UTF8') WHERE revision = 5`)
	require.ErrorContains(t, v.VerifyWorkspace(), "entry 5 has lost a text that nobody erased")
	v.Wipe()
	_, err := v.Another().Firewall.Check(t.Context(), v.Agent, memory.NodeQuery{ID: "pay"})
	require.Equal(
		t, memory.Unavailable, memory.AsError(err).Code, "an action without its call cannot be checked for repeats",
	)

	v.SQL(`UPDATE ledger SET texts = saved.texts FROM saved WHERE saved.revision = ledger.revision`)
	require.ErrorContains(t, v.VerifyWorkspace(), "entry 6 erased a text that has been put back")

	v.SQL(
		`UPDATE ledger SET texts = replace(encode(erased.texts, 'escape'), '"content":""', '"content":"free"')::bytea FROM erased WHERE erased.revision = ledger.revision`,
	)
	require.ErrorContains(t, v.VerifyWorkspace(), "entry 3 has altered text")
}

// erasingMeanwhile is the real ledger, in which something happens just before its entries are first read.
type erasingMeanwhile struct {
	services.Store

	meanwhile func()
}

func (e erasingMeanwhile) Entries(ctx context.Context, workspace string, after, through int64) ([]ledger.Entry, error) {
	e.meanwhile()
	return e.Store.Entries(ctx, workspace, after, through)
}

func TestVerifyIsNotMisledByAnErasureUnderWay(t *testing.T) {
	v := memorytest.NewTamperer(t)
	service := services.New(
		erasingMeanwhile{v.Stores.Ledger, sync.OnceFunc(func() { v.EraseNode("price") })}, v.Stores.Graphs,
		services.Options{},
	)
	t.Cleanup(service.Close)
	head, err := service.Verify(t.Context(), v.Agent.WorkspaceID)
	require.NoError(t, err)
	require.EqualValues(t, 6, head.Revision)
}
