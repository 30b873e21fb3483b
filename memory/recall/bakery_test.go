package recall_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/importer"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/recall"
	"stale/memory/recall/policy"
	"stale/memory/services"
)

// bakery is a workspace small enough to reason about. Flour goes into b1 to b4, and each of those
// through a shipment of its own to a customer of its own. The analyser read b1 to b3 on 3 March,
// and b4 on 9 March. b1 has nothing else; b2 has two labs; b3 has a lab and an unverified result.
type bakery struct {
	*memorytest.World

	id string
}

func newBakery(t *testing.T, stores *memorytest.Stores) *bakery {
	t.Helper()
	b := &bakery{World: stores.World(t, stores.Service(t, services.Options{}))}
	in := importer.Import{Things: []importer.ThingRow{{ID: "flour", Type: "lot"}}}
	for _, n := range []string{"1", "2", "3", "4"} {
		in.Things = append(
			in.Things, importer.ThingRow{ID: "b" + n, Type: "batch"}, importer.ThingRow{ID: "s" + n, Type: "shipment"},
			importer.ThingRow{ID: "c" + n, Type: "customer"},
		)
		in.Flows = append(
			in.Flows, importer.FlowRow{From: "flour", To: "b" + n}, importer.FlowRow{From: "b" + n, To: "s" + n},
			importer.FlowRow{From: "s" + n, To: "c" + n},
		)
	}
	in.Evidence = []importer.EvidenceRow{
		moisture("m1", "analyser", "2026-03-03T10:00:00Z"), moisture("m2", "analyser", "2026-03-03T11:00:00Z"),
		moisture("m3", "analyser", "2026-03-03T12:00:00Z"), moisture("m4", "analyser", "2026-03-09T12:00:00Z"),
		moisture("oven2", "oven", ""), moisture("lab2", "lab", ""), moisture("oven3", "oven", ""),
		{ID: "lab3", Source: "lab", Content: "By phone", Measures: "Moisture ", Unverified: true},
	}
	in.Decisions = append(release("d1", "b1", "m1"), release("d2", "b2", "m2", "oven2", "lab2")...)
	in.Decisions = append(
		in.Decisions,
		append(release("d3", "b3", "m3", "oven3", "lab3"), release("d4", "b4", "m4")...)...)
	b.add(in)
	b.Fact("order", "Ship what is ready.", memorytest.Team)
	return b
}

func moisture(id, source, observed string) importer.EvidenceRow {
	return importer.EvidenceRow{
		ID:         id,
		Source:     source,
		Content:    "Moisture " + id,
		Measures:   "moisture",
		ObservedAt: observed,
	}
}

// release requires the evidence whose id begins with an exclamation mark.
func release(id, about string, evidence ...string) []importer.DecisionRow {
	var rows []importer.DecisionRow
	for _, named := range evidence {
		name, requires := strings.CutPrefix(named, "!")
		rows = append(
			rows,
			importer.DecisionRow{ID: id, Content: "Release " + about, About: about, Evidence: name, Requires: requires},
		)
	}
	return rows
}

func (b *bakery) add(in importer.Import) {
	b.T.Helper()
	memorytest.Must(b.World, b.Importer.Import, b.Reviewer, in)
}

func drift() recall.Request {
	return recall.Request{
		Pack:   "food",
		Reason: "Drift.",
		Scope:  recall.Scope{SourceID: "analyser", From: "2026-03-02", To: "2026-03-03"},
	}
}

func (b *bakery) start(in recall.Request) {
	b.T.Helper()
	b.id = memorytest.Must(b.World, b.Recalls.Start, b.Reviewer, in).ID
	b.report()
}

func (b *bakery) report() *recall.Status { return finished(b.World, b.id) }

// verdicts spells those of the batches with a letter each, in the order of their ids.
func (b *bakery) verdicts() string {
	letters := make([]byte, 9)
	for _, unit := range b.report().Units {
		letters[unit.ID[1]-'1'] = unit.Disposition[0]
	}
	return strings.TrimRight(string(letters), "\x00")
}

func (b *bakery) unit(id string) *recall.Unit {
	for _, unit := range b.report().Units {
		if unit.ID == id {
			return unit
		}
	}
	return &recall.Unit{Disposition: policy.Disposition("absent")}
}

func (b *bakery) ship(id, about string) graph.State {
	b.T.Helper()
	return memorytest.Must(
		b.World, b.Nodes.Propose, b.Agent,
		nodes.NewAction{ID: id, Content: "Ship " + about, DependsOn: []string{"order"}, About: []string{about}},
	).Verdict.State
}

func (b *bakery) answer(question string, sound bool) {
	b.T.Helper()
	b.report()
	memorytest.Must(
		b.World, b.Recalls.Answer, b.Reviewer,
		recall.Answer{ID: b.id, Question: question, Sound: &sound, Note: "Checked."},
	)
}

func (b *bakery) amend(in recall.Amendment) {
	b.T.Helper()
	in.ID = b.id
	memorytest.Must(b.World, b.Recalls.Amend, b.Reviewer, in)
}

func reasons(verdict *memory.Verdict) []graph.Reason {
	var found []graph.Reason
	for _, blocker := range verdict.Blockers {
		found = append(found, blocker.Reason)
	}
	return found
}

// runStories plays each story in a bakery of its own, and then verifies the stores.
func runStories(t *testing.T, stories map[string]func(*testing.T, *bakery)) {
	t.Helper()
	stores := memorytest.NewStores(t)
	for name, story := range stories {
		t.Run(name, func(t *testing.T) {
			b := newBakery(t, stores)
			story(t, b)
			_, err := b.Verify(t.Context(), b.Reviewer.WorkspaceID)
			require.NoError(t, err)
		})
	}
}
