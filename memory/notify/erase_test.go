package notify_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/db/postgres"
	"stale/memory"
	"stale/memory/erase"
	"stale/memory/memorytest"
	"stale/memory/notify"
	"stale/memory/services"
)

func TestAnUnsentNotificationIsDroppedOnlyIfItHoldsErasedText(t *testing.T) {
	r, word := newRig(t), memorytest.Marker()
	r.add(notify.Webhook)
	r.answerWith(http.StatusBadGateway, "")
	r.Action("unlock", "Enter "+word, r.Fact("rumour", "The door is locked.", memorytest.Stranger).ID)
	require.Len(t, r.after(notify.Interval), 1)
	r.Settle()
	r.EraseNode(r.Fact("unrelated", "It rains.", memorytest.Team).ID)
	require.Contains(t, r.Holding(word), "notification_targets")

	r.EraseNode("unlock")
	require.Empty(t, r.Holding(word))
}

func TestErasingLosesNoOtherNews(t *testing.T) {
	for name, erased := range map[string]string{"a node in the same message": "unlock", "a node whose id is part of a word in it": "item"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.add(notify.Webhook, memory.TopicBlocked)
			r.answerWith(http.StatusBadGateway, "")
			r.Fact("item", "It rains.", memorytest.Team)
			r.Action("unlock", "Unlock the door.", r.Fact("rumour", "The door is locked.", memorytest.Stranger).ID)
			r.Action("wire", "Wire the money.", "rumour")
			require.Len(t, r.after(notify.Interval), 1)
			r.EraseNode(erased)
			r.answerWith(http.StatusOK, "")
			require.Contains(t, r.news(notify.MaxBackoff), "action.blocked Wire the money. tainted")
		})
	}
}

// beforeCommit runs a function inside an erasure's transaction, after its last statement on the copies.
type beforeCommit struct {
	*postgres.Store

	then func()
}

func (b beforeCommit) EraseCopies(
	ctx context.Context, workspace string, revision int64, copies erase.Copies, nodes []string,
) error {
	defer b.then()
	return b.Store.EraseCopies(ctx, workspace, revision, copies, nodes)
}

func TestANotificationComposedDuringAnErasureHoldsNoErasedText(t *testing.T) {
	r, word := newRig(t), memorytest.Marker()
	r.add(notify.Webhook)
	r.answerWith(http.StatusBadGateway, "")
	r.Action("unlock", "Enter "+word, r.Fact("rumour", "The door is locked.", memorytest.Stranger).ID)
	eraser := services.New(
		beforeCommit{r.Stores.Ledger, func() { _ = r.notify.Dispatch(t.Context()) }}, r.Stores.Graphs,
		services.Options{},
	)
	t.Cleanup(eraser.Close)
	memorytest.Must(r.World, eraser.Erase.Node, r.Reviewer, erase.Request{ID: "unlock", Reason: "Asked for."})
	r.arrived()
	for _, got := range r.after(notify.MaxBackoff) {
		require.NotContains(t, string(got.body), word)
	}
}
