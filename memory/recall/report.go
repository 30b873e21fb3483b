package recall

import (
	"cmp"
	"context"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/calendar"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/lists"
	"stale/memory/recall/policy"
)

// Recall is where a recall stands. Its summary is empty while it is running, and once it is cancelled.
type Recall struct {
	Scope
	Summary

	ID    string `json:"id"`
	State State  `json:"state"`
	// Step is the one that is running.
	Step     Step        `json:"step,omitzero"`
	Pack     string      `json:"pack"`
	Reason   string      `json:"reason"`
	Sideways bool        `json:"sideways"`
	Opened   *memory.Act `json:"opened"`
	Ended    *memory.Act `json:"ended,omitzero"`
	// Basis changes whenever the findings or the evidence behind them do.
	Basis string `json:"basis"`

	Policy policy.Pack `json:"-"`
	// Zone is the time zone of a date in the scope.
	Zone *time.Location `json:"-"`
}

type Summary struct {
	Counts DispositionCounts `json:"counts"`
	// Blanket counts the units that the suspect facts' sources ever touched, and any others that were traced.
	Blanket int `json:"blanket"`
	// Suspects counts facts, Decisions those that were judged, Questions those with no answer, and Recipients those to be told.
	Suspects   int `json:"suspects"`
	Decisions  int `json:"decisions"`
	Questions  int `json:"open_questions"`
	Recipients int `json:"recipients"`
}

// AllUnits counts them whatever their verdict.
func (s Summary) AllUnits() int {
	return s.Counts.Held + s.Counts.Escalated + s.Counts.Reaffirmed + s.Counts.Unaffected
}

// WithinBlanket is Counts without the units that a blanket recall would leave alone too.
func (s Summary) WithinBlanket() DispositionCounts {
	s.Counts.Unaffected = s.Blanket - s.Counts.Held - s.Counts.Escalated - s.Counts.Reaffirmed
	return s.Counts
}

// DispositionCounts counts the things of the pack's unit type.
type DispositionCounts struct {
	Held       int `json:"held"`
	Reaffirmed int `json:"reaffirmed"`
	Escalated  int `json:"escalated"`
	Unaffected int `json:"unaffected"`
}

// Of returns the count of one verdict.
func (c *DispositionCounts) Of(disposition policy.Disposition) *int {
	return map[policy.Disposition]*int{policy.Held: &c.Held, policy.Reaffirmed: &c.Reaffirmed, policy.Escalated: &c.Escalated, policy.Unaffected: &c.Unaffected}[disposition]
}

// unitsByDisposition returns the things of the pack's unit type up to last, under their verdicts, oldest first.
func unitsByDisposition(
	v *engine.View, pack policy.Pack, file *policy.File, last graph.ThingSeq,
) map[policy.Disposition][]graph.ThingSeq {
	units := map[policy.Disposition][]graph.ThingSeq{}
	for s := range thingsUpTo(v, file, last) {
		if v.Thing(s).Type == pack.Unit {
			disposition := file.Disposition(s)
			units[disposition] = append(units[disposition], s)
		}
	}
	return units
}

func summarize(v *engine.View, pack policy.Pack, file *policy.File, last graph.ThingSeq) Summary {
	summary := Summary{
		Suspects:   file.Suspects,
		Decisions:  len(file.Judgments),
		Questions:  len(file.Questions),
		Recipients: len(file.Deliveries),
	}
	for disposition, units := range unitsByDisposition(v, pack, file, last) {
		*summary.Counts.Of(disposition) = len(units)
		for _, s := range units {
			if _, touched := slices.BinarySearch(file.Blanket, s); touched || file.Outcome(s) != nil {
				summary.Blanket++
			}
		}
	}
	return summary
}

func showRecall(v *engine.View, record *Record) *Recall {
	shown := &Recall{
		Scope: shownScope(v, record.Scope), ID: record.ID, State: record.State, Step: record.Step, Pack: record.Pack.Name,
		Sideways: record.Scope.Sideways, Opened: actOf(v, record.Opened), Ended: actOf(v, record.Ended), Policy: record.Pack,
		Zone: calendar.ZoneOrUTC(record.Scope.Zone),
	}
	v.WithMarkText(record.Reason, func(t memory.MarkText) { shown.Reason = cmp.Or(t.Note, memory.ErasedText) })
	if record.State.Judged() {
		shown.Summary = record.Summary
		shown.Basis = record.basis()
	}
	return shown
}

type Query struct {
	memory.Page

	ID          string             `json:"id"`
	Disposition policy.Disposition `json:"verdict,omitzero" jsonschema:"Only the units with this verdict."`
}

// Report lists a recall's units, the worst verdict first.
type Report struct {
	*Recall
	memory.Listing

	Units []*Unit `json:"units"`
}

// Unit is a thing with its verdict in a recall.
type Unit struct {
	*memory.Thing

	Disposition policy.Disposition `json:"verdict"`
	// Reason says why, in a sentence or a few.
	Reason string `json:"reason"`
	// Path holds the ids from a suspect fact, or the thing that the recall is of, to this. It is empty if this was not traced.
	Path []string `json:"path"`
	Hops int32    `json:"hops"`
	// Lifted is set while a person's release of it is in force.
	Lifted *memory.Act `json:"lifted,omitzero"`
}

func (s *Service) Report(ctx context.Context, caller memory.Caller, in Query) (*Report, error) {
	return Read(ctx, s, caller, in, in.ID, func(r View) (*Report, error) { return r.report(in) })
}

func (r View) report(in Query) (*Report, error) {
	window, err := paging.WindowOf(in.Page)
	if err != nil {
		return nil, err
	}
	var keys []int64
	units := unitsByDisposition(r.View, r.Record.Pack, r.File, r.lastThing())
	for rank, disposition := range policy.Dispositions {
		if in.Disposition == "" || in.Disposition == disposition {
			keys = append(
				keys,
				lists.Map(units[disposition], func(s graph.ThingSeq) int64 { return paging.PairKey(int32(rank), s) })...)
		}
	}
	page, listing := paging.Cut(window, keys, func(key int64) int64 { return key })
	return &Report{
		Recall:  r.shown(),
		Listing: listing,
		Units:   lists.Map(page, func(key int64) *Unit { return r.unit(graph.ThingSeq(key)) }),
	}, nil
}

func (r View) unit(s graph.ThingSeq) *Unit {
	return r.unitOn(s, r.File.Path(s))
}

func (r View) unitOn(s graph.ThingSeq, hops []policy.Hop) *Unit {
	path := lists.Map(hops, func(hop policy.Hop) string { return hop.ID })
	unit := &Unit{
		Thing:       r.ShowThing(s),
		Disposition: r.File.Disposition(s),
		Reason:      r.reason(s),
		Path:        path,
		Hops:        int32(max(0, len(path)-1)),
	}
	if r.released(s) {
		unit.Lifted = r.ShowAct(r.Mark(r.Record.Rulings.Lifted[s].Mark))
	}
	return unit
}

// released reports whether a person's lift of a thing's hold is in force. One of a late hold has no verdict behind it.
func (r View) released(s graph.ThingSeq) bool {
	lift, lifted := r.Record.Rulings.Lifted[s]
	disposition := r.File.Disposition(s)
	return lifted && (disposition.Stops() || !lift.Disposition.Stops()) && !r.Record.Rulings.Holds(s, disposition) &&
		!r.heldLate(s)
}
