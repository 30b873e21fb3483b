package things_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/memory"
	"stale/memory/erase"
	"stale/memory/importer"
	"stale/memory/lists"
	"stale/memory/memorytest"
	"stale/memory/recall"
	"stale/memory/things"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func found(w *memorytest.World, in things.Query) []string {
	w.T.Helper()
	listed := memorytest.Must(w, w.Things.List, w.Agent, in).Things
	return lists.Map(listed, func(thing *memory.Thing) string { return thing.ID })
}

func TestThingsAreFoundByCodeOrName(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Bakery()
	for query, want := range map[string][]string{
		"2026/11":           {"L 2026/114", "L 2026/115"},
		" l  2026/114":      {"L 2026/114"},
		"dn#4471":           {"DN#4471"},
		"CAFE\u0301 MÜLLER": {"Café Müller"},
		"rye":               {"L 2026/115", "B-103"},
	} {
		assert.Equal(t, want, found(w, things.Query{Query: query}), query)
	}
	assert.Equal(t, []string{"B-103"}, found(w, things.Query{Query: "rye", Type: "batch"}))
	assert.Equal(t, []string{"L 2026/114", "B-101", "DN#4471"}, found(w, things.Query{UpstreamOf: "Café Müller"}))

	memorytest.Must(w, w.Things.Edit, w.Reviewer, things.Edit{ID: "B-103", Name: new("Spelt, as in b-101")})
	assert.Equal(t, []string{"L 2026/115"}, found(w, things.Query{Query: "rye"}))
	memorytest.Must(w, w.Things.Edit, w.Reviewer, things.Edit{ID: "L 2026/114", Name: new("For B-101")})
	assert.Equal(t, []string{"B-101", "L 2026/114", "B-103"}, found(w, things.Query{Query: "B-101"}))
}

func TestAProfileShowsBothSidesOfAThing(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	id := w.Judged(memorytest.Must(w, w.Recalls.Start, w.Reviewer, w.Bakery()))
	more := importer.Import{}
	for i := range 8 {
		more.Things = append(more.Things, importer.ThingRow{ID: fmt.Sprint("salt-", i), Type: "lot"})
		more.Flows = append(more.Flows, importer.FlowRow{From: fmt.Sprint("salt-", i), To: "B-101"})
	}
	memorytest.Must(w, w.Importer.Import, w.Reviewer, more)

	profile := memorytest.Must(w, w.Things.Profile, w.Reviewer, memory.IDQuery{ID: "B-101"})
	assert.Equal(t, []string{id}, profile.HeldBy)
	assert.Equal(t, 9, profile.Upstream.Total)
	onward := lists.Map(profile.Downstream.Nearest, func(r things.Relative) [2]string { return [2]string{r.ID, r.Via} })
	assert.Equal(t, [][2]string{{"DN#4471", ""}, {"Café Müller", "DN#4471"}}, onward)
	require.Len(t, profile.Readings, 1)
	assert.Equal(t, "2026-03-17T06:10:00Z", profile.Readings[0].Observed)
	assert.Equal(t, []string{"Release of B-101"}, memorytest.Sampled(profile.Decisions))
	require.Len(t, profile.Picture.Boxes, 10)
	assert.Equal(t, things.Box{More: 3, Column: -1}, profile.Picture.Boxes[7])
	assert.Len(t, profile.Picture.Links, 9)
}

func TestReadingsWithOneResultAreToldApart(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	w.Bakery()
	query := things.SuspectQuery{By: things.SuspectFacts, Find: "B-10"}
	offered := memorytest.Must(w, w.Things.Suspects, w.Reviewer, query).Offered
	shown := lists.Map(offered, func(s *things.Suspect) string { return fmt.Sprint(s.About, s.Observed) })
	assert.Len(t, lists.SortedSet(shown), 5)
	assert.Contains(t, shown, "[B-103]2026-03-24T06:05:00Z")
}

func TestCorrectionsReachAnOpenRecall(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	id := w.Judged(memorytest.Must(w, w.Recalls.Start, w.Reviewer, w.Bakery()))
	ref := recall.NoticeRef{ID: id, RecipientID: "Café Müller"}
	notice := func() *recall.Notice {
		w.Told(id)
		return memorytest.Must(w, w.Recalls.Notice, w.Reviewer, ref)
	}
	memorytest.Must(w, w.Recalls.ApproveNotice, w.Reviewer, recall.NoticeDecision{NoticeRef: ref, Basis: notice().Basis})

	edit := things.Edit{ID: "Café Müller", Email: new("post@mueller.example")}
	memorytest.Refused(w, memory.Forbidden, w.Things.Edit, w.Agent, edit)
	memorytest.Refused(w, memory.Invalid, w.Things.Edit, w.Reviewer, things.Edit{ID: edit.ID, Email: new("post")})
	memorytest.Refused(w, memory.Invalid, w.Things.Edit, w.Reviewer, things.Edit{ID: edit.ID, Type: "cafe"})
	edit.Basis = memorytest.Must(w, w.Things.Profile, w.Reviewer, memory.IDQuery{ID: edit.ID}).Basis
	memorytest.Must(w, w.Things.Edit, w.Reviewer, edit)
	memorytest.Refused(w, memory.Conflict, w.Things.Edit, w.Reviewer, edit)
	assert.Equal(t, "post@mueller.example", notice().Email)
	assert.Equal(t, recall.NoticeDraft, notice().State, "it was approved for another address")

	removal := things.FlowRemoval{ID: "B-101", To: "DN#4471"}
	memorytest.Refused(w, memory.Forbidden, w.Things.RemoveFlow, w.Agent, removal)
	assert.Empty(t, memorytest.Must(w, w.Things.RemoveFlow, w.Reviewer, removal).Into.IDs)
	memorytest.Refused(w, memory.Conflict, w.Things.RemoveFlow, w.Reviewer, removal)
	w.Told(id)
	assert.Equal(t, []string{"B-101"}, found(w, things.Query{Held: new(true)}))
}

func TestErasingAThingTakesEveryNameThatItHad(t *testing.T) {
	t.Parallel()
	w := memorytest.New(t)
	secret := memorytest.Marker()
	in := importer.Import{Things: []importer.ThingRow{{ID: "c1", Type: "customer", Name: "Ann " + secret}}}
	memorytest.Must(w, w.Importer.Import, w.Reviewer, in)
	memorytest.Must(w, w.Things.Edit, w.Reviewer, things.Edit{ID: "c1", Name: new("Anne " + secret)})
	memorytest.Must(w, w.Erase.Thing, w.Reviewer, erase.Request{ID: "c1", Reason: "Asked for by its subject."})
	w.RequireGone(secret)
}
