package recall_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/importer"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/recall"
	"stale/memory/recall/policy"
	"stale/memory/trust"
)

type moveKind int

const (
	byPerson moveKind = iota
	byAgent
	// idle has the recalls judged again with nothing changed.
	idle
)

// move is one step of a history. make reports whether it could be made.
type move struct {
	kind   moveKind
	weight int
	make   func(*history) bool
}

var moves = []move{
	{byPerson, 1, (*history).startRecall},
	{byPerson, 5, inRecall((*history).answerQuestion)},
	{byPerson, 3, (*history).lift},
	{byPerson, 1, inRecall((*history).amendScope)},
	{byPerson, 2, inRecall((*history).judgeAgain)},
	{byPerson, 1, inRecall((*history).end)},
	{byPerson, 3, (*history).importFlow},
	{byPerson, 2, (*history).importEvidence},
	{byPerson, 3, (*history).importDecision},
	{byPerson, 2, (*history).rewire},
	{byPerson, 1, (*history).restore},
	{byAgent, 3, inRecall((*history).holdByHand)},
	{byAgent, 3, (*history).rememberFact},
	{byAgent, 5, (*history).rememberDecision},
	{byAgent, 3, (*history).recheck},
	{byAgent, 5, (*history).update},
	{byAgent, 2, (*history).quarantine},
	{idle, 3, (*history).recallElsewhere},
}

var instruments = []string{"analyser", "oven", "lab", "probe", "scale"}

func (h *history) nextMove() move {
	if len(h.open()) == 0 && (len(h.recalls) == 0 || h.oneIn(3)) {
		return moves[0]
	}
	for {
		if m := draw(h, moves); h.IntN(5) < m.weight {
			return m
		}
	}
}

func draw[T any](h *history, from []T) T { return from[h.IntN(len(from))] }

func (h *history) oneIn(n int) bool { return h.IntN(n) == 0 }

func isBatch(thing string) bool    { return thing[0] == 'b' }
func isCustomer(thing string) bool { return thing[0] == 'c' }

func (h *history) batch() string { return fmt.Sprint("b", 1+h.IntN(6)) }

func (h *history) open() []*followed {
	return slices.DeleteFunc(slices.Clone(h.recalls), func(r *followed) bool { return !r.State.Open() })
}

func inRecall(do func(*history, *followed) bool) func(*history) bool {
	return func(h *history) bool { return len(h.open()) > 0 && do(h, draw(h, h.open())) }
}

// try logs an operation and reports whether it was accepted. Many that are drawn at random are rightly refused.
func try[In, Out any](
	h *history, name string, operation func(context.Context, memory.Caller, In) (Out, error), caller memory.Caller,
	in In,
) bool {
	_, err := operation(h.T.Context(), caller, in)
	if err != nil {
		require.Contains(
			h.T, []memory.Code{memory.Invalid, memory.Conflict, memory.Forbidden, memory.NotFound},
			memory.AsError(err).Code, err,
		)
		return false
	}
	h.note(name, in)
	return true
}

func (h *history) note(name string, in any) {
	if rows, isImport := in.(importer.Import); isImport {
		in = fmt.Sprint(rows.Flows, rows.Evidence, rows.Decisions)
	}
	spelled, err := json.Marshal(in)
	require.NoError(h.T, err)
	h.log = append(h.log, name+" "+string(spelled))
}

// stock imports two lots and six batches, most with a release, that go in three shipments to two customers.
func (h *history) stock() {
	var in importer.Import
	for _, row := range []string{"lot flour salt", "batch b1 b2 b3 b4 b5 b6", "shipment s1 s2 s3", "customer c1 c2"} {
		kind, ids, _ := strings.Cut(row, " ")
		for id := range strings.FieldsSeq(ids) {
			h.things, in.Things = append(h.things, id), append(in.Things, importer.ThingRow{ID: id, Type: kind})
		}
	}
	in.Flows = []importer.FlowRow{
		{From: "s1", To: "c1"},
		{From: "s2", To: "c2"},
		{From: "s3", To: "c2"},
		{From: h.batch(), To: "b5"},
		{From: h.batch(), To: "b6"},
	}
	in.Flows = slices.DeleteFunc(in.Flows, func(flow importer.FlowRow) bool { return flow.From == flow.To })
	for i, batch := range slices.DeleteFunc(slices.Clone(h.things), func(thing string) bool { return !isBatch(thing) }) {
		in.Flows = append(
			in.Flows, importer.FlowRow{From: draw(h, h.things[:2]), To: batch},
			importer.FlowRow{From: batch, To: fmt.Sprint("s", 1+h.IntN(3))},
		)
		var evidence []string
		for _, source := range instruments {
			if source == "analyser" && i < 3 || !h.oneIn(3) {
				row := h.reading(fmt.Sprint(source, i+1), source)
				if source == "analyser" && i >= 3 {
					row.ObservedAt = "2026-03-09"
				}
				in.Evidence, evidence, h.facts = append(in.Evidence, row), append(evidence, row.ID), append(h.facts, row.ID)
			}
		}
		if len(evidence) > 0 && (i < 3 || !h.oneIn(3)) {
			id := fmt.Sprint("d", i+1)
			in.Decisions = append(in.Decisions, release(id, batch, append(evidence, h.evidence(h.IntN(3))...)...)...)
			if h.oneIn(5) {
				in.Decisions = append(in.Decisions, importer.DecisionRow{ID: id, About: h.batch()})
			}
			h.decisions = append(h.decisions, id)
		}
	}
	named := map[[2]string]bool{}
	in.Decisions = slices.DeleteFunc(in.Decisions, func(row importer.DecisionRow) bool {
		repeated := named[[2]string{row.ID, row.Evidence}]
		named[[2]string{row.ID, row.Evidence}] = true
		return repeated
	})
	h.note("import", in)
	h.add(in)
	h.follow(in.Flows...)
	h.Fact("order", "Ship what is ready.", memorytest.Team)
	h.Source("bystander", memory.Trusted)
	for _, thing := range h.things {
		h.ship("ship-"+thing, thing)
	}
}

func (h *history) follow(flows ...importer.FlowRow) {
	for _, flow := range flows {
		if !slices.Contains(h.flows[flow.From], flow.To) {
			h.flows[flow.From], h.lastFlow = append(h.flows[flow.From], flow.To), flow
		}
	}
}

func (h *history) reading(id, source string) importer.EvidenceRow {
	row := moisture(id, source, "2026-03-03")
	row.Unverified = h.oneIn(4)
	if h.oneIn(10) {
		row.Measures = "label"
	}
	return row
}

// evidence draws facts, decisions and certificates that may be missing, some of them required.
func (h *history) evidence(count int) (named []string) {
	for range count {
		id := draw(h, h.facts)
		if h.oneIn(3) && len(h.decisions) > 0 {
			id = draw(h, h.decisions)
		} else if h.oneIn(4) {
			id = h.certificate()
		}
		named = append(named, draw(h, []string{"", "", "", "!"})+id)
	}
	return named
}

func (h *history) certificate() string { return fmt.Sprint("certificate", h.IntN(2)) }

func (h *history) newID(prefix string) string { return fmt.Sprint(prefix, "-", len(h.log)) }

func (h *history) scope() recall.Scope {
	return draw(h, []recall.Scope{
		drift().Scope,
		drift().Scope,
		drift().Scope,
		{
			SourceID: draw(h, instruments),
		},
		{FactIDs: []string{draw(h, h.facts)}},
		{ThingID: h.batch()},
		{ThingID: draw(h, h.things[:8])},
	})
}

func (h *history) startRecall() bool {
	if len(h.open()) > 1 {
		return false
	}
	in := recall.Request{Pack: "food", Reason: "Drift.", Sideways: !h.oneIn(3), Scope: h.scope()}
	id := memorytest.Must(h.World, h.Recalls.Start, h.Reviewer, in).ID
	h.note("start "+id, in)
	h.recalls = append(
		h.recalls,
		&followed{findings: findings{State: recall.Running}, id: id, lifted: map[string]bool{}, raised: map[string]bool{}},
	)
	return true
}

func (h *history) answerQuestion(r *followed) bool {
	return len(r.Questions) > 0 &&
		try(
			h, "answer", h.Recalls.Answer, h.Reviewer,
			recall.Answer{ID: r.id, Question: draw(h, r.Questions), Sound: new(h.oneIn(2)), Note: "Checked."},
		)
}

func (h *history) lift() bool {
	r := draw(h, h.recalls)
	if len(r.Held) == 0 {
		return false
	}
	thing := draw(h, slices.Sorted(maps.Keys(r.Held)))
	r.lifted[thing], r.raised[thing] = true, false
	require.True(
		h.T,
		try(h, "lift", h.Recalls.LiftHolds, h.Reviewer, recall.Lift{ID: r.id, ThingIDs: []string{thing}, Note: "Retested."}),
	)
	return true
}

func (h *history) holdByHand(r *followed) bool {
	unit := h.batch()
	held := try(h, "hold", h.Recalls.HoldUnit, h.Agent, recall.Hold{ID: r.id, UnitID: unit, Reason: "Smells."})
	r.raised[unit] = r.raised[unit] || held
	return held
}

// amendTo forgets the holds by hand on the units that the amendment leaves out.
func (h *history) amendTo(r *followed, in recall.Amendment) findings {
	in.ID = r.id
	require.True(h.T, try(h, "amend", h.Recalls.Amend, h.Reviewer, in))
	h.settle()
	now := h.look(r.id)
	maps.DeleteFunc(r.raised, func(unit string, _ bool) bool { return now.verdict(unit) == policy.Unaffected })
	return now
}

func (h *history) amendScope(r *followed) bool {
	h.amendTo(r, recall.Amendment{Scope: h.scope(), Sideways: new(!h.oneIn(3))})
	return true
}

func (h *history) judgeAgain(r *followed) bool {
	first := h.amendTo(r, recall.Amendment{})
	require.Equal(h.T, first, h.amendTo(r, recall.Amendment{}), "the first left nothing to settle")
	return true
}

func (h *history) end(r *followed) bool {
	require.True(h.T, h.oneIn(2) && try(h, "close", h.Recalls.Close, h.Reviewer, recall.Ending{ID: r.id}) ||
		try(h, "cancel", h.Recalls.Cancel, h.Reviewer, recall.Ending{ID: r.id}))
	return true
}

// recallElsewhere starts and cancels a recall of a source that has said nothing, which has the others traced again.
func (h *history) recallElsewhere() bool {
	id := memorytest.Must(
		h.World, h.Recalls.Start, h.Reviewer,
		recall.Request{Pack: "food", Reason: "Rumour.", Scope: recall.Scope{SourceID: "bystander"}},
	).ID
	return try(h, "start and cancel", h.Recalls.Cancel, h.Reviewer, recall.Ending{ID: id})
}

func (h *history) importFlow() bool {
	flow := importer.FlowRow{From: draw(h, h.things), To: draw(h, h.things[2:])}
	imported := try(h, "import", h.Importer.Import, h.Reviewer, importer.Import{Flows: []importer.FlowRow{flow}})
	if imported {
		h.follow(flow)
	}
	return imported
}

// known adds an id to a list if the move that made it was accepted.
func known(list *[]string, id string, accepted bool) bool {
	if accepted && !slices.Contains(*list, id) {
		*list = append(*list, id)
	}
	return accepted
}

func (h *history) importEvidence() bool {
	row := h.reading(draw(h, []string{h.certificate(), h.newID("late")}), draw(h, instruments))
	row.About = draw(h, []string{"", draw(h, h.things[:8])})
	return known(
		&h.facts, row.ID,
		try(h, "import", h.Importer.Import, h.Reviewer, importer.Import{Evidence: []importer.EvidenceRow{row}}),
	)
}

func (h *history) importDecision() bool {
	id := draw(h, []string{h.newID("imported"), draw(h, h.decisions)})
	rows := release(id, h.batch(), h.evidence(1+h.IntN(3))...)
	if slices.Contains(h.decisions, id) {
		for i := range rows {
			rows[i].Content = ""
		}
	}
	return known(&h.decisions, id, try(h, "import", h.Importer.Import, h.Reviewer, importer.Import{Decisions: rows}))
}

func (h *history) rewire() bool {
	return try(
		h, "rewire", h.Nodes.Resolve, h.Reviewer,
		nodes.Resolution{ID: draw(h, h.decisions), DependsOn: []string{draw(h, h.facts)}},
	)
}

func (h *history) restore() bool {
	return try(
		h, "restore", h.Trust.Restore, h.Reviewer, trust.SourceChange{ID: draw(h, instruments), Reason: "Serviced."},
	)
}

func (h *history) rememberFact() bool {
	in := nodes.Statement{
		ID:       draw(h, []string{h.certificate(), h.newID("said"), h.newID("said")}),
		Kind:     graph.Fact,
		Content:  "Dry",
		SourceID: draw(h, instruments),
	}
	in.Measures, in.About = "moisture", []string{cmp.Or(draw(h, h.recalls).Of, h.batch())}
	return known(&h.facts, in.ID, try(h, "remember", h.Nodes.Remember, h.Agent, in))
}

func (h *history) rememberDecision() bool {
	in := nodes.Statement{
		ID:        h.newID("decided"),
		Kind:      graph.Decision,
		Content:   "Release it",
		Relevance: nodes.Relevance{About: []string{h.batch()}},
	}
	for _, named := range h.evidence(1 + h.IntN(4)) {
		id, required := strings.CutPrefix(named, "!")
		in.DependsOn = append(in.DependsOn, id)
		if !required {
			in.Supports = append(in.Supports, id)
		}
	}
	return known(&h.decisions, in.ID, try(h, "remember", h.Nodes.Remember, h.Agent, in))
}

func (h *history) recheck() bool {
	return try(
		h, "recheck", h.Nodes.Resolve, h.Agent,
		nodes.Resolution{ID: draw(h, h.decisions), NewContent: h.newID("Release it")},
	)
}

func (h *history) update() bool {
	if h.oneIn(2) {
		return try(
			h, "update", h.Nodes.Update, h.Agent,
			nodes.Update{ID: draw(h, slices.Concat(h.facts, h.decisions)), Retract: true},
		)
	}
	return try(
		h, "update", h.Nodes.Update, h.Agent,
		nodes.Update{ID: draw(h, h.facts), NewID: h.newID("retest"), NewContent: "Dry", SourceID: draw(h, instruments)},
	)
}

func (h *history) quarantine() bool {
	return try(h, "quarantine", h.Trust.Quarantine, h.Agent, trust.SourceChange{ID: draw(h, instruments)})
}
