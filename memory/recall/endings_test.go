package recall_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/importer"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/recall"
	"stale/memory/recall/policy"
	"stale/memory/trust"
)

func TestARecallSaysOnlyWhatIsSo(t *testing.T) {
	t.Parallel()
	runStories(t, map[string]func(*testing.T, *bakery){
		"cancelling puts things back":              cancelPutsBack,
		"cancelling hides no other fault":          cancelKeepsOtherFaults,
		"cancelling leaves another recall's work":  cancelBesideAnother,
		"an amendment puts back what it left out":  amendPutsBack,
		"a lift says what is still held":           liftSaysWhatRemains,
		"a dismissed draft returns if it changes":  dismissedDraft,
		"a mock finds the same, and holds nothing": mockRecall,
		"the dossier keeps what was outdated":      wholeRecord,
	})
}

func (b *bakery) cancel() {
	b.T.Helper()
	memorytest.Must(b.World, b.Recalls.Cancel, b.Reviewer, recall.Ending{ID: b.id})
}

func cancelPutsBack(t *testing.T, b *bakery) {
	b.Belief("sellable", "b2 can be sold", "d2")
	b.Action("invoice", "Invoice b2", "sellable")
	b.Action("label", "Label b2", "d2")
	b.Action("paid", "Pay for b2", "d2")
	memorytest.Must(b.World, b.Firewall.Execute, b.Agent, firewall.Execution{ID: "paid"})
	b.start(drift())
	require.False(t, b.Verdict("invoice").Allowed)
	memorytest.Must(b.World, b.Nodes.Resolve, b.Agent, nodes.Resolution{ID: "label"})

	b.cancel()
	assert.ElementsMatch(t, []string{"m2@1", "oven2@1", "lab2@1"}, b.Get("d2").Supports)
	assert.Empty(t, b.Get("d2").SetAside)
	assert.True(t, b.Verdict("invoice").Allowed)
	assert.True(t, b.Verdict("label").Allowed, "it was rechecked meanwhile")
	assert.Equal(t, "Invoice b2", b.Get("invoice").Content)
	assert.Equal(t, "paid@1", b.Get("paid").Ref)

	memorytest.Must(b.World, b.Trust.Quarantine, b.Agent, trust.SourceChange{ID: "analyser"})
	assert.Equal(t, []graph.Reason{graph.ReasonTainted}, reasons(b.Verdict("invoice")))
}

func cancelKeepsOtherFaults(t *testing.T, b *bakery) {
	b.Fact("price", "It costs 3.", memorytest.Team)
	b.Fact("mail", "Send it today.", memorytest.Stranger)
	b.Action("invoice", "Invoice b2", "d2", "price")
	b.Action("rush", "Rush b2", "d2", "mail")
	b.start(drift())
	b.Replace("price", "price2", "It costs 4.", memorytest.Team)
	b.cancel()
	assert.Equal(t, []graph.Reason{graph.ReasonStale}, reasons(b.Verdict("invoice")))
	assert.Equal(t, "price@1", b.Verdict("invoice").Blockers[0].Ref)
	assert.Equal(t, []graph.Reason{graph.ReasonTainted}, reasons(b.Verdict("rush")))
}

func cancelBesideAnother(t *testing.T, b *bakery) {
	b.Action("invoice", "Invoice b2", "d2")
	b.start(drift())
	other := &bakery{World: b.World}
	other.start(drift())
	b.cancel()
	assert.Equal(t, "hreu", other.verdicts())
	assert.Equal(t, []string{"m2@1"}, b.Get("d2").SetAside)
	assert.False(t, b.Verdict("invoice").Allowed)

	memorytest.Must(b.World, b.Recalls.Close, b.Reviewer, recall.Ending{ID: other.id})
	b.start(drift())
	b.cancel()
	assert.Equal(t, graph.StatusValid, b.Get("d2").Status, "what a closed recall found to have failed stays aside")
}

func amendPutsBack(t *testing.T, b *bakery) {
	b.Action("invoice", "Invoice b2", "d2")
	b.start(drift())
	b.amend(recall.Amendment{})
	assert.Equal(t, "invoice@1", b.Get("invoice").Ref, "while d2 is reaffirmed, what rests on it needs a recheck")
	b.amend(recall.Amendment{Scope: recall.Scope{FactIDs: []string{"m1"}}})
	assert.Equal(t, "huuu", b.verdicts())
	assert.Empty(t, b.Get("d2").SetAside)
	assert.True(t, b.Verdict("invoice").Allowed)
}

func liftSaysWhatRemains(t *testing.T, b *bakery) {
	b.Action("invoice", "Invoice b1", "d1")
	b.ship("truck", "b1")
	b.start(drift())
	memorytest.Must(b.World, b.Recalls.HoldUnit, b.Agent, recall.Hold{ID: b.id, UnitID: "b3", Reason: "Smells."})
	b.report()
	lift := recall.Lift{ID: b.id, ThingIDs: []string{"b1", "b3"}, Note: "Retested."}
	result := memorytest.Must(b.World, b.Recalls.LiftAndAwait, b.Reviewer, lift)
	assert.Equal(t, []string{"b1"}, result.Released)
	require.Len(t, result.StillHeld, 1)
	assert.Equal(t, policy.Escalated, result.StillHeld[0].Disposition, "the policy stops b3 too")
	assert.Equal(t, 1, result.Runnable)
	require.Len(t, result.Blocked, 1)
	assert.Equal(t, "invoice", result.Blocked[0].ID)
	assert.Equal(t, []graph.Reason{graph.ReasonDisputed}, reasons(result.Blocked[0].Verdict))
}

func dismissedDraft(t *testing.T, b *bakery) {
	b.start(drift())
	ref := recall.NoticeRef{ID: b.id, RecipientID: "c1"}
	dismissal := recall.NoticeDismissal{NoticeRef: ref, Note: "Told by phone."}
	dismissal.Basis = memorytest.Must(b.World, b.Recalls.Notice, b.Reviewer, ref).Basis
	memorytest.Refused(b.World, memory.Forbidden, b.Recalls.DismissNotice, b.Agent, dismissal)
	dismissed := memorytest.Must(b.World, b.Recalls.DismissNotice, b.Reviewer, dismissal)
	assert.Equal(t, recall.NoticeDismissed, dismissed.State)
	assert.Equal(t, "Told by phone.", dismissed.Dismissed.Note)
	memorytest.Refused(b.World, memory.Conflict, b.Recalls.DownloadNotice, b.Reviewer, ref)

	b.add(importer.Import{Flows: []importer.FlowRow{{From: "b3", To: "s1"}}})
	b.answer("evidence:lab3", false)
	assert.Equal(t, recall.NoticeDraft, b.report().Notices[0].State)
	memorytest.Refused(b.World, memory.Conflict, b.Recalls.DismissNotice, b.Reviewer, dismissal)
}

func mockRecall(t *testing.T, b *bakery) {
	b.Action("invoice", "Invoice b2", "d2")
	b.id = memorytest.Must(b.World, b.Recalls.Mock, b.Reviewer, drift()).ID
	mock := b.report()
	assert.Equal(t, recall.Mock, mock.State)
	assert.Equal(t, graph.StateAllowed, b.ship("truck", "b1"))
	assert.True(t, b.Verdict("invoice").Allowed)
	assert.Empty(t, b.Get("m1").SuspectIn)
	ref := recall.NoticeRef{ID: b.id, RecipientID: "c1"}
	approval := recall.NoticeDecision{
		NoticeRef: ref,
		Basis:     memorytest.Must(b.World, b.Recalls.Notice, b.Reviewer, ref).Basis,
	}
	memorytest.Refused(b.World, memory.Conflict, b.Recalls.ApproveNotice, b.Reviewer, approval)
	memorytest.Refused(b.World, memory.Conflict, b.Recalls.Close, b.Reviewer, recall.Ending{ID: b.id})

	b.start(drift())
	actual := b.report()
	assert.Equal(t, actual.Summary, mock.Summary)
	assert.Equal(t, actual.Notices, mock.Notices)
	for i, unit := range actual.Units {
		assert.Equal(t, unit.Reason, mock.Units[i].Reason)
		assert.Equal(t, unit.Path, mock.Units[i].Path)
	}
}

func wholeRecord(t *testing.T, b *bakery) {
	b.start(drift())
	b.answer("evidence:lab3", false)
	b.report()
	b.approveNotice("c3")
	b.answer("evidence:lab3", true)
	b.report()
	memorytest.Must(b.World, b.Recalls.HoldUnit, b.Agent, recall.Hold{ID: b.id, UnitID: "b2", Reason: "Smells."})
	b.report()
	memorytest.Must(
		b.World,
		b.Recalls.LiftAndAwait,
		b.Reviewer,
		recall.Lift{ID: b.id, ThingIDs: []string{"b2", "s1"}, Note: "Tasted."},
	)
	b.amend(recall.Amendment{Scope: recall.Scope{FactIDs: []string{"m1"}}})
	b.cancel()

	export := memorytest.Must(b.World, b.Dossiers.Export, b.Reviewer, memory.IDQuery{ID: b.id})
	var lines []string
	history, _ := export.History()
	for entry := range history {
		line := fmt.Sprint(entry.Verb, entry.Things)
		if entry.Question != nil {
			line += fmt.Sprint(" ", entry.Question.ID, " ", entry.Sound)
		}
		if entry.Scope != nil {
			line += fmt.Sprint(" ", entry.Scope.SourceID, " ", entry.Scope.Facts)
		}
		lines = append(lines, line)
	}
	assert.Equal(t, []string{
		"recall.started[] analyser 0", "recall.answered[] evidence:lab3 false", "recall.notice_approved[c3]",
		"recall.answered[] evidence:lab3 true", "recall.held[b2]", "recall.lifted[b2 s1]", "recall.amended[]  1",
		"recall.cancelled[]",
	}, lines)
	notices, _ := export.AllNotices()
	outdated := slices.Collect(notices)
	require.Len(t, outdated, 1)
	assert.Contains(t, outdated[0].Approvals[0].Wording.Body, "- b3")
	require.NoError(t, export.Err())
}
