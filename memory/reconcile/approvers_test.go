package reconcile_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ingest"
	"stale/memory/memorytest"
	"stale/memory/review"
	"stale/memory/trust"
)

const oldPrice = "The Pro plan costs $9,000 a year."

var (
	member    = memory.Person("bo", "bo@example.com", memory.Member)
	connector = memory.Connector("chat", "Chat")

	deletion = ingest.Message{Deleted: true, EditedAt: memorytest.March(9)}
	edit     = ingest.Message{Text: "The office is in Leeds.", EditedAt: memorytest.March(5)}
)

// author writes, edits and deletes one message, from a trusted source of its own.
type author struct {
	world  *memorytest.World
	caller memory.Caller
	source string
}

func newAuthor(w *memorytest.World, caller memory.Caller) author {
	w.T.Helper()
	source := memorytest.Must(w, w.Trust.RegisterSource, caller, trust.NewSource{Name: "Sales", Trust: memory.Trusted})
	return author{world: w, caller: caller, source: source.ID}
}

func (a author) send(message ingest.Message) *ingest.Report {
	w := a.world
	w.T.Helper()
	message.SourceID = a.source
	message.ExternalID = "post"
	inbox := w.Stores.Inbox(w.T, w.Services, ingest.Options{})
	id := memorytest.Must(w, inbox.Receive, a.caller, []ingest.Message{message})[0].ID
	_, err := inbox.Process(w.T.Context(), ingest.Job{Workspace: a.caller.WorkspaceID, Message: id})
	require.NoError(w.T, err)
	return memorytest.Must(w, inbox.Status, w.Reviewer, ingest.Query{ID: id})
}

func changeSettings(w *memorytest.World, change memory.SettingsChange) {
	w.T.Helper()
	memorytest.Must(w, w.Settings.Change, w.Reviewer, change)
}

func waitingChanges(w *memorytest.World, kind memory.ItemKind) (count int) {
	w.T.Helper()
	for _, item := range memorytest.Must(w, w.Review.List, w.Reviewer, review.ListQuery{}).Items {
		if item.Kind == kind {
			count++
		}
	}
	return count
}

func TestTakingBackAMessageEndsItsDisputeOnlyIfItsSenderCould(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		sender      memory.Actor
		change      ingest.Message
		noApprovers bool
		isApprover  bool
		noAction    bool
		stays       bool
	}{
		"a member deletes":               {sender: member, change: deletion, stays: true},
		"a member edits":                 {sender: member, change: edit, stays: true},
		"a connector deletes":            {sender: connector, change: deletion, stays: true},
		"an approver deletes":            {sender: member, change: deletion, isApprover: true},
		"no action waits":                {sender: member, change: deletion, noAction: true},
		"a member, with no approvers":    {sender: member, change: deletion, noApprovers: true},
		"a connector, with no approvers": {sender: connector, change: deletion, noApprovers: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := memorytest.New(t)
			first := ingest.Message{SourceID: memorytest.Team, Text: oldPrice, SentAt: memorytest.March(1)}
			fact := memorytest.SendMessage(w, first).Claims[0].NodeID
			if !c.noAction {
				w.Action("pay", "Pay the invoice", fact)
			}
			settings := memory.SettingsChange{AutoApply: memory.ApplyNever}
			switch {
			case c.isApprover:
				settings.Approvers = []string{c.sender.Source}
			case !c.noApprovers:
				settings.Approvers = []string{w.Reviewer.Source}
			}
			sender := newAuthor(w, w.As(c.sender))
			changeSettings(w, settings)
			sender.send(ingest.Message{Text: "The Pro plan costs $12,000 a year.", SentAt: memorytest.March(2)})
			require.Equal(t, 1, waitingChanges(w, memory.ItemReplace))

			sender.send(c.change)
			require.Equal(t, c.stays, waitingChanges(w, memory.ItemReplace) == 1)
			if !c.noAction {
				require.Equal(t, !c.stays, w.Verdict("pay").Allowed)
			}
		})
	}
}

func TestAQuarantinedPersonCannotEndADisputeByDeletingTheirMessage(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	first := ingest.Message{SourceID: memorytest.Team, Text: oldPrice, SentAt: memorytest.March(1)}
	w.Action("pay", "Pay the invoice", memorytest.SendMessage(w, first).Claims[0].NodeID)
	changeSettings(w, memory.SettingsChange{AutoApply: memory.ApplyNever})
	sender := newAuthor(w, w.As(member))
	sender.send(ingest.Message{Text: "The Pro plan costs $12,000 a year.", SentAt: memorytest.March(2)})
	memorytest.Must(w, w.Trust.Quarantine, w.Reviewer, trust.SourceChange{ID: member.Source})

	sender.send(deletion)
	require.False(t, w.Verdict("pay").Allowed)
}

func TestATakeoverEndsAWaitingRetractionOnlyForAnApprover(t *testing.T) {
	t.Parallel()
	for _, isApprover := range []bool{true, false} {
		w := memorytest.New(t)
		sender := newAuthor(w, w.As(member))
		fact := sender.send(ingest.Message{Text: oldPrice, SentAt: memorytest.March(1)}).Claims[0].NodeID
		w.Action("pay", "Pay the invoice", fact)
		approver := w.Reviewer.Source
		if isApprover {
			approver = member.Source
		}
		changeSettings(w, memory.SettingsChange{AutoApply: memory.ApplyNever, Approvers: []string{approver}})
		sender.send(edit)
		require.Equal(t, 1, waitingChanges(w, memory.ItemRetract))

		// Another source confirms the fact, so deleting the message hands the fact over to it.
		changeSettings(w, memory.SettingsChange{AutoApply: memory.ApplyTrusted})
		memorytest.SendMessage(w, ingest.Message{SourceID: memorytest.Team, Text: oldPrice, SentAt: memorytest.March(6)})
		sender.send(deletion)
		old := memorytest.Must(w, w.Nodes.Get, w.Reviewer, memory.NodeQuery{ID: fact})
		require.Equal(t, graph.StatusSuperseded, old.Status)
		require.Equal(t, isApprover, waitingChanges(w, memory.ItemRetract) == 0)
	}
}
