package memory_test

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
	"stale/memory/graph"
	"stale/memory/memorytest"
)

func idsOfNodes(nodes []*memory.Node) (ids []string) {
	for _, node := range nodes {
		ids = append(ids, node.ID)
	}
	return ids
}

func TestAnErasedNodeIsInNoStore(t *testing.T) {
	v, word := newVandal(t), memorytest.Marker()
	said := memory.Attribution{Quote: "quoting " + word, Author: word, URL: "https://example.com/" + word}
	memorytest.Must(v.World, v.AddBatch, v.Agent, memory.Batch{Nodes: []memory.NewNode{
		{Statement: memory.Statement{ID: "before", Kind: graph.Fact, Content: "a neighbour in the entry", SourceID: memorytest.Team}},
		{Statement: memory.Statement{ID: "pin", Kind: graph.Fact, Content: "the PIN is " + word, SourceID: memorytest.Stranger, Attribution: said}},
	}})
	memorytest.Must(v.World, v.Endorse, v.Reviewer, memory.Endorsement{ID: "pin", Note: "I know " + word})
	memorytest.Must(v.World, v.Update, v.Reviewer, memory.Update{ID: "pin", Retract: true, Reason: "not " + word})
	again := memorytest.Must(v.World, v.Reinstate, v.Reviewer, memory.Reinstatement{ID: "pin", Note: "still " + word}).Node.ID
	v.Belief("usable", "the card can be used", again, "price")
	for _, decided := range []bool{true, false} {
		item := memorytest.Must(v.World, v.Update, v.Agent, memory.Update{
			ID: again, NewContent: fmt.Sprint("no longer ", word, " ", decided), SourceID: memorytest.Stranger, Reason: "since " + word, Attribution: said,
		}).ReviewID
		if basis := memorytest.Must(v.World, v.ReviewItem, v.Reviewer, memory.ItemQuery{ID: item}).Basis; decided {
			memorytest.Must(v.World, v.Decide, v.Reviewer, memory.Decision{ID: item, Basis: basis, Decision: memory.RuledRejected, Note: "it is " + word})
		}
	}
	memorytest.Must(v.World, v.Propose, v.Agent, memory.NewAction{ID: "unlock", Content: "enter " + word, DependsOn: []string{"usable", v.Fact("rumour", "it is locked", memorytest.Stranger).ID}, Payload: jsontext.Value(`{"pin":"` + word + `"}`)})
	memorytest.Must(v.World, v.Resolve, v.Agent, memory.Resolution{ID: "unlock", NewContent: "type " + word, Note: "typing " + word})
	memorytest.Must(v.World, v.Approve, v.Reviewer, memory.NewApproval{ID: "unlock", AncestryHash: v.Verdict("unlock").AncestryHash, Note: "use " + word})
	memorytest.Must(v.World, v.Execute, v.Agent, memory.Execution{ID: "unlock", IdempotencyKey: word})
	memorytest.Must(v.World, v.ReportOutcome, v.Agent, memory.Report{ID: "unlock", Outcome: "failed", ExternalRef: word, Note: "wrong " + word})
	warm, past := v.another(), memory.AsOf(fmt.Sprint(v.Counts().Revision))
	require.Contains(t, warm.Get("unlock").Content, word)
	v.Settle()
	require.ElementsMatch(t, []string{"ledger", "review_items", memorytest.InGraph, memorytest.InIndex, memorytest.InSavedFile}, v.Holding(word))
	oldGraph := v.save()

	erased := v.Erase("pin")
	require.Equal(t, memory.Extent{Versions: 2, ReviewItems: 2}, erased.Erased)
	require.Equal(t, []string{"usable", "unlock"}, idsOfNodes(erased.MayRepeat))
	memorytest.Refused(v.World, memory.Conflict, v.EraseNode, v.Reviewer, memory.Erase{ID: "unlock@1", Reason: "Outdated."})
	require.Equal(t, memory.Extent{Versions: 2}, v.Erase("unlock").Erased)
	for _, server := range []*memorytest.World{v.World, warm, v.another()} {
		require.Equal(t, graph.StatusStale, server.Get("usable").Status)
		require.Zero(t, server.Counts().PendingReviews)
		for _, query := range []memory.NodeQuery{{ID: "pin"}, {ID: again}, {ID: "unlock@1"}, {ID: "unlock", AsOf: past}} {
			node := memorytest.Must(server, server.Node, v.Agent, query)
			require.True(t, node.Erased)
			require.Equal(t, memory.ErasedText, node.Content)
		}
		require.Equal(t, v.Verdict("unlock"), withBaseURL(server.Verdict("unlock"), v.Verdict("unlock")), "no snapshot keeps the call's digest")
	}
	require.Equal(t, "a neighbour in the entry", v.Get("before").Content)
	require.True(t, v.Verdict("pay").Allowed)
	require.Equal(t, memory.Unchanged, v.Erase("pin").Outcome)
	memorytest.Refused(v.World, memory.Conflict, v.Reinstate, v.Reviewer, memory.Reinstatement{ID: again})
	memorytest.Refused(v.World, memory.Conflict, v.Remember, v.Agent, memory.Statement{ID: "pin", Kind: graph.Fact, Content: "the PIN is " + word, SourceID: memorytest.Stranger, Attribution: said})
	v.RequireGone(word)

	oldGraph()
	require.Contains(t, v.Holding(word), memorytest.InGraph)
	require.True(t, warm.Get("pin").Erased, "a graph from before is brought forward before it is read")
	require.NotContains(t, v.Holding(word), memorytest.InGraph)
}

func TestAnErasureReachesTheFilesOfImports(t *testing.T) {
	w := memorytest.New(t)
	neighbour := w.Stores.World(t, w.Service)
	upload := func(w *memorytest.World, word string) string {
		return memorytest.Must(w, w.KeepUpload, w.Reviewer, []memory.UploadedFile{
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
			require.NoError(t, w.DiscardUpload(t.Context(), w.Reviewer, id))
		}
		w.Erase(fact.ID)
		w.RequireGone(word)
		memorytest.Refused(w, memory.NotFound, w.Uploaded, w.Reviewer, id)
	}

	kept := upload(neighbour, "theirs")
	w.Erase(w.Fact("", "one more", memorytest.Team).ID)
	require.Len(t, memorytest.Must(neighbour, neighbour.Uploaded, neighbour.Reviewer, kept), 2)
}

// withBaseURL gives a verdict the page address of another server's.
func withBaseURL(verdict, of *memory.Verdict) *memory.Verdict {
	verdict.PageURL = of.PageURL
	return verdict
}

func TestErasingLowersNoAlarm(t *testing.T) {
	v := newVandal(t)
	v.Action("wire", "wire it all", "price")
	memorytest.Must(v.World, v.Reject, v.Reviewer, memory.Veto{ID: "wire", Note: "No."})
	v.Action("again", "wire it all", "price")
	v.Action("other", "wire some", "price")
	v.Erase("wire")
	v.Erase("other")
	v.Action("third", "wire it all", "price")
	for _, server := range []*memorytest.World{v.World, v.another()} {
		require.Equal(t, graph.StateRejected, server.Verdict("again").State)
		require.False(t, server.Verdict("third").Allowed)
		require.Len(t, server.Verdict("other").Blockers, 1, "erased actions are no repeats of one another")
	}

	memorytest.Must(v.World, v.ChangeSettings, v.Reviewer, memory.SettingsChange{AutoApply: memory.ApplyNever})
	v.Source("crm", memory.Trusted)
	id := v.Replace("price", "", "twelve thousand", "crm").ReviewID
	memorytest.Must(v.World, v.EraseSource, v.Reviewer, memory.Erase{ID: "crm", Reason: "The contract ended."})
	require.False(t, v.Verdict("pay").Allowed, "a dispute waits for a person, though its words are gone")
	item := memorytest.Must(v.World, v.ReviewItem, v.Reviewer, memory.ItemQuery{ID: id})
	require.Equal(t, []string{memory.ErasedText, "crm [erased]"}, []string{item.New.Content, item.Source.Name})
	memorytest.Refused(v.World, memory.Conflict, v.Decide, v.Reviewer, memory.Decision{ID: id, Basis: item.Basis, Decision: memory.RuledApproved, Content: item.New.Content})
	require.True(t, v.Source("crm", memory.Trusted).Erased, "registering it again does not bring its name back")
	require.NoError(t, v.verify())
}

// unscrubbed is the real graph store, lost just after it has taken a change.
type unscrubbed struct{ *falkor.Store }

func (unscrubbed) Scrub(context.Context, string) error { return errors.New("connection lost") }

func TestAnErasureThatIsCutShortIsFinishedByAnotherServer(t *testing.T) {
	v := newVandal(t)
	early, _ := v.cutOffAfter(0)
	late := memory.New(v.Stores.Ledger, unscrubbed{v.Stores.Graphs}, memory.Options{})
	t.Cleanup(late.Close)
	for service, left := range map[*memory.Service][]string{
		early: {memorytest.InGraph, memorytest.InIndex, memorytest.InSavedFile},
		late:  {memorytest.InSavedFile},
	} {
		word := memorytest.Marker()
		fact := v.Fact("", word, memorytest.Team)
		v.Settle()
		_, err := service.EraseNode(t.Context(), v.Reviewer, memory.Erase{ID: fact.ID, Reason: "Asked."})
		require.True(t, memory.AsError(err).Details.Recorded, err)
		// Another test's erasure may have had the shared file saved meanwhile.
		require.Subset(t, left, v.Holding(word))

		require.NoError(t, v.another().ResumeErasures(t.Context()))
		require.Empty(t, v.Holding(word))
		unfinished, err := v.Stores.Ledger.UnfinishedErasures(t.Context())
		require.NoError(t, err)
		require.Empty(t, unfinished)
	}

	// Postgres fails at the last step, after every text has been rewritten.
	v.sql(`ALTER TABLE unfinished_erasures ADD CHECK (false)`)
	memorytest.Refused(v.World, memory.Unavailable, v.EraseNode, v.Reviewer, memory.Erase{ID: "price", Reason: "Asked."})
	require.NoError(t, v.verify())
	require.True(t, v.Verdict("pay").Allowed)
}

func TestALargeErasureResumesWhereItStopped(t *testing.T) {
	v, word := newVandal(t), memorytest.Marker()
	var batch memory.Batch
	for range 1400 {
		batch.Nodes = append(batch.Nodes, memory.NewNode{Statement: memory.Statement{Kind: graph.Fact, Content: word, SourceID: memorytest.Stranger}})
	}
	memorytest.Must(v.World, v.AddBatch, v.Agent, batch)
	v.Settle()
	service, _ := v.cutOffAfter(1)
	_, err := service.EraseSource(t.Context(), v.Reviewer, memory.Erase{ID: memorytest.Stranger, Reason: "Asked."})
	require.True(t, memory.AsError(err).Details.Recorded, err)
	require.NoError(t, v.ResumeErasures(t.Context()))
	require.Empty(t, v.Holding(word))
}

func TestVerifyTellsAnErasureFromALoss(t *testing.T) {
	v := newVandal(t)
	v.sql(`CREATE TABLE saved AS SELECT * FROM ledger`)
	v.Erase("price")
	require.NoError(t, v.verify())

	v.sql(`CREATE TABLE erased AS SELECT * FROM ledger;
		UPDATE ledger SET texts = convert_to('{"versions":[{"content":""}],"salts":["' || (convert_from(texts, 'UTF8')::json->'salts'->>0) || '",""]}', 'UTF8') WHERE revision = 5`)
	require.ErrorContains(t, v.verify(), "entry 5 has lost a text that nobody erased")
	v.wipe()
	_, err := v.another().Check(t.Context(), v.Agent, memory.NodeQuery{ID: "pay"})
	require.Equal(t, memory.Unavailable, memory.AsError(err).Code, "an action without its call cannot be checked for repeats")

	v.sql(`UPDATE ledger SET texts = saved.texts FROM saved WHERE saved.revision = ledger.revision`)
	require.ErrorContains(t, v.verify(), "entry 6 erased a text that has been put back")

	v.sql(`UPDATE ledger SET texts = replace(encode(erased.texts, 'escape'), '"content":""', '"content":"free"')::bytea FROM erased WHERE erased.revision = ledger.revision`)
	require.ErrorContains(t, v.verify(), "entry 3 has altered text")
}

// erasingMeanwhile is the real ledger, in which something happens just before its entries are first read.
type erasingMeanwhile struct {
	memory.Ledger

	meanwhile func()
}

func (e erasingMeanwhile) Entries(ctx context.Context, workspace string, after, through int64) ([]memory.Entry, error) {
	e.meanwhile()
	return e.Ledger.Entries(ctx, workspace, after, through)
}

func TestVerifyIsNotMisledByAnErasureUnderWay(t *testing.T) {
	v := newVandal(t)
	service := memory.New(erasingMeanwhile{v.Stores.Ledger, sync.OnceFunc(func() { v.Erase("price") })}, v.Stores.Graphs, memory.Options{})
	t.Cleanup(service.Close)
	head, err := service.Verify(t.Context(), v.Agent.WorkspaceID)
	require.NoError(t, err)
	require.EqualValues(t, 6, head.Revision)
}
