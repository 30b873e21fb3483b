package memory

import (
	"cmp"
	"context"
	"slices"

	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/recall"
)

// Recall is where a recall stands. Its summary is empty while it is running, and once it is cancelled.
type Recall struct {
	RecallScope
	RecallSummary

	ID    string      `json:"id"`
	State RecallState `json:"state"`
	// Step is the one that is running.
	Step     RecallStep `json:"step,omitzero"`
	Pack     string     `json:"pack"`
	Reason   string     `json:"reason"`
	Sideways bool       `json:"sideways"`
	Opened   *Act       `json:"opened"`
	Ended    *Act       `json:"ended,omitzero"`
	// Basis changes whenever the findings or the evidence behind them do.
	Basis string `json:"basis"`

	Policy recall.Pack `json:"-"`
}

type RecallSummary struct {
	Counts VerdictCounts `json:"counts"`
	// Blanket counts the units that the suspect facts' sources ever touched, and any others that were traced.
	Blanket int `json:"blanket"`
	// Suspects counts facts, Decisions those that were judged, Questions those with no answer, and Recipients those to be told.
	Suspects   int `json:"suspects"`
	Decisions  int `json:"decisions"`
	Questions  int `json:"open_questions"`
	Recipients int `json:"recipients"`
}

// AllUnits counts them whatever their verdict.
func (s RecallSummary) AllUnits() int {
	return s.Counts.Held + s.Counts.Escalated + s.Counts.Reaffirmed + s.Counts.Unaffected
}

// WithinBlanket is Counts without the units that a blanket recall would leave alone too.
func (s RecallSummary) WithinBlanket() VerdictCounts {
	s.Counts.Unaffected = s.Blanket - s.Counts.Held - s.Counts.Escalated - s.Counts.Reaffirmed
	return s.Counts
}

// VerdictCounts counts the things of the pack's unit type.
type VerdictCounts struct {
	Held       int `json:"held"`
	Reaffirmed int `json:"reaffirmed"`
	Escalated  int `json:"escalated"`
	Unaffected int `json:"unaffected"`
}

// Of returns the count of one verdict.
func (c *VerdictCounts) Of(verdict recall.Verdict) *int {
	return map[recall.Verdict]*int{recall.Held: &c.Held, recall.Reaffirmed: &c.Reaffirmed, recall.Escalated: &c.Escalated, recall.Unaffected: &c.Unaffected}[verdict]
}

// units returns the things of the pack's unit type up to last, under their verdicts, oldest first.
func (r *reading) units(pack recall.Pack, file *recall.File, last graph.ThingSeq) map[recall.Verdict][]graph.ThingSeq {
	units := map[recall.Verdict][]graph.ThingSeq{}
	for s := graph.ThingSeq(1); s <= last; s++ {
		if r.Thing(s).Type == pack.Unit {
			verdict := file.Verdict(s)
			units[verdict] = append(units[verdict], s)
		}
	}
	return units
}

func (r *reading) summary(pack recall.Pack, file *recall.File, last graph.ThingSeq) RecallSummary {
	summary := RecallSummary{Suspects: file.Suspects, Decisions: len(file.Judgments), Questions: len(file.Questions), Recipients: len(file.Deliveries)}
	for verdict, units := range r.units(pack, file, last) {
		*summary.Counts.Of(verdict) = len(units)
		for _, s := range units {
			if _, touched := slices.BinarySearch(file.Blanket, s); touched || file.Outcome(s) != nil {
				summary.Blanket++
			}
		}
	}
	return summary
}

func (r *reading) recall(record *RecallRecord) *Recall {
	shown := &Recall{
		RecallScope: r.shownScope(record.Scope), ID: record.ID, State: record.State, Step: record.Step, Pack: record.Pack.Name,
		Sideways: record.Scope.Sideways, Opened: r.actOf(record.Opened), Ended: r.actOf(record.Ended), Policy: record.Pack,
	}
	r.withMarkText(record.Reason, func(t MarkText) { shown.Reason = cmp.Or(t.Note, ErasedText) })
	if record.State.Judged() {
		shown.RecallSummary, shown.Basis = record.Summary, record.basis()
	}
	return shown
}

type RecallQuery struct {
	Page

	ID      string         `json:"id"`
	Verdict recall.Verdict `json:"verdict,omitzero" jsonschema:"Only the units with this verdict."`
}

// RecallReport lists a recall's units, the worst verdict first.
type RecallReport struct {
	*Recall
	Listing

	Units []*Unit `json:"units"`
}

// Unit is a thing with its verdict in a recall.
type Unit struct {
	*Thing

	Verdict recall.Verdict `json:"verdict"`
	// Reason says why, in a sentence or a few.
	Reason string `json:"reason"`
	// Path holds the ids from a suspect fact, or the thing that the recall is of, to this. It is empty if this was not traced.
	Path []string `json:"path"`
	Hops int32    `json:"hops"`
	// Lifted is set while a person's release of it is in force.
	Lifted *Act `json:"lifted,omitzero"`
}

func (s *Service) Recall(ctx context.Context, caller Caller, in RecallQuery) (*RecallReport, error) {
	return readRecall(ctx, s, caller, in, in.ID, func(r recallReading) (*RecallReport, error) { return r.report(in) })
}

func (r recallReading) report(in RecallQuery) (*RecallReport, error) {
	window, err := in.window()
	if err != nil {
		return nil, err
	}
	var keys []int64
	units := r.units(r.record.Pack, r.file, r.lastThing())
	for rank, verdict := range recall.Verdicts {
		if in.Verdict == "" || in.Verdict == verdict {
			keys = append(keys, lists.Map(units[verdict], func(s graph.ThingSeq) int64 { return pairKey(int32(rank), s) })...)
		}
	}
	page, listing := pageOf(window, keys, func(key int64) int64 { return key })
	return &RecallReport{Recall: r.shown(), Listing: listing, Units: lists.Map(page, func(key int64) *Unit { return r.unit(graph.ThingSeq(key)) })}, nil
}

func (r recallReading) unit(s graph.ThingSeq) *Unit {
	return r.unitOn(s, r.file.Path(s))
}

func (r recallReading) unitOn(s graph.ThingSeq, hops []recall.Hop) *Unit {
	path := lists.Map(hops, func(hop recall.Hop) string { return hop.ID })
	unit := &Unit{Thing: r.thing(s), Verdict: r.file.Verdict(s), Reason: r.reason(s), Path: path, Hops: int32(max(0, len(path)-1))}
	if r.released(s) {
		unit.Lifted = r.act(r.Mark(r.record.Rulings.Lifted[s].Mark))
	}
	return unit
}

// released reports whether a person's lift of a thing's hold is in force. One of a late hold has no verdict behind it.
func (r recallReading) released(s graph.ThingSeq) bool {
	lift, lifted := r.record.Rulings.Lifted[s]
	verdict := r.file.Verdict(s)
	return lifted && (verdict.Stops() || !lift.Verdict.Stops()) && !r.record.Rulings.Holds(s, verdict) && !r.heldLate(s)
}
