package recall_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/importer"
	"stale/memory/memorytest"
	"stale/memory/recall"
	"stale/memory/reports"
)

func TestEveryoneWhoReceivedSomethingHeldIsTold(t *testing.T) {
	t.Parallel()
	runStories(t, map[string]func(*testing.T, *bakery){
		"who bought the lot itself":         boughtTheLot,
		"whose shipment is recalled":        recalledShipment,
		"whom a flow reached after closing": reachedAfterClosing,
		"in the workspace's time zone":      daysInTheWorkspacesZone,
	})
}

// told returns what each recipient's notice names.
func (b *bakery) told() map[string][]string {
	told := map[string][]string{}
	for _, notice := range b.report().Notices {
		told[notice.Recipient] = notice.Units
	}
	return told
}

func ofThing(id string) recall.Request {
	return recall.Request{Pack: "food", Reason: "Glass.", Scope: recall.Scope{ThingID: id}}
}

func boughtTheLot(t *testing.T, b *bakery) {
	b.add(importer.Import{
		Things: []importer.ThingRow{{ID: "c5", Type: "customer"}},
		Flows:  []importer.FlowRow{{From: "flour", To: "c5"}, {From: "flour", To: "s1"}},
	})
	b.start(ofThing("flour"))
	want := map[string][]string{"c1": {"flour", "b1"}, "c2": {"b2"}, "c3": {"b3"}, "c4": {"b4"}, "c5": {"flour"}}
	assert.Equal(t, want, b.told())
}

func recalledShipment(t *testing.T, b *bakery) {
	b.start(ofThing("s2"))
	assert.Equal(t, map[string][]string{"c2": {"s2"}}, b.told())
}

func reachedAfterClosing(t *testing.T, b *bakery) {
	b.start(drift())
	b.approveNotice("c1")
	memorytest.Must(b.World, b.Recalls.DownloadNotice, b.Reviewer, recall.NoticeRef{ID: b.id, RecipientID: "c1"})
	memorytest.Must(b.World, b.Recalls.Close, b.Reviewer, recall.Ending{ID: b.id})
	needingAPerson := func() int { return memorytest.Must(b.World, b.Recalls.OpenBoards, b.Reviewer, struct{}{}).Total }
	require.Zero(t, needingAPerson())
	closed := reports.Bookmark{Revision: b.Counts().Revision}

	b.add(importer.Import{Flows: []importer.FlowRow{{From: "b1", To: "s4"}, {From: "b2", To: "c3"}}})
	assert.Equal(t, map[string][]string{"c1": {"b1"}, "c4": {"b1"}}, b.told())
	assert.Equal(t, recall.NoticeDownloaded, b.report().Notices[0].State)
	assert.Equal(t, 1, needingAPerson())
	news := memorytest.Must(b.World, b.Reports.News, b.Reviewer, closed).Sections
	require.Len(t, news, 1)
	assert.Equal(t, memory.TopicRecallWaiting, news[0].Topic)
	customer := memorytest.Must(b.World, b.Recalls.ExplainUnit, b.Reviewer, recall.UnitQuery{ID: b.id, UnitID: "c4"})
	assert.Contains(t, customer.Reason, "so it is to be told")

	b.approveNotice("c4")
	memorytest.Must(b.World, b.Recalls.DownloadNotice, b.Reviewer, recall.NoticeRef{ID: b.id, RecipientID: "c4"})
	assert.Zero(t, needingAPerson())

	lift := recall.Lift{ID: b.id, ThingIDs: []string{"b1"}, Note: "Retested."}
	memorytest.Must(b.World, b.Recalls.LiftHolds, b.Reviewer, lift)
	b.add(importer.Import{Flows: []importer.FlowRow{{From: "b1", To: "c2"}}})
	assert.NotContains(t, b.told(), "c2", "it was released before it went there")
}

func (b *bakery) approveNotice(recipient string) {
	b.T.Helper()
	ref := recall.NoticeRef{ID: b.id, RecipientID: recipient}
	basis := memorytest.Must(b.World, b.Recalls.Notice, b.Reviewer, ref).Basis
	memorytest.Must(b.World, b.Recalls.ApproveNotice, b.Reviewer, recall.NoticeDecision{NoticeRef: ref, Basis: basis})
}

// In Auckland, 4 March began at 11:00 UTC on the 3rd, between the first reading and the second.
func daysInTheWorkspacesZone(t *testing.T, b *bakery) {
	memorytest.Refused(b.World, memory.Invalid, b.Settings.Change, b.Reviewer, memory.SettingsChange{TimeZone: "Mars"})
	memorytest.Must(b.World, b.Settings.Change, b.Reviewer, memory.SettingsChange{TimeZone: "Pacific/Auckland"})
	in := drift()
	in.From = "2026-03-04"
	in.To = "2026-03-04"
	b.start(in)
	assert.Equal(t, "ureu", b.verdicts())

	memorytest.Must(b.World, b.Settings.Change, b.Reviewer, memory.SettingsChange{TimeZone: "UTC"})
	b.amend(recall.Amendment{})
	assert.Equal(t, "ureu", b.verdicts(), "the window keeps the zone in which it was set")
}
