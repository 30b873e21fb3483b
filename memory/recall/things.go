package recall

import (
	"context"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/paging"
	"stale/memory/lists"
	"stale/memory/recall/policy"
)

// ThingsQuery selects among a recall's units, and the things of other types that it traced.
type ThingsQuery struct {
	memory.Page

	ID          string             `json:"id"`
	Type        string             `json:"type,omitzero"`
	Disposition policy.Disposition `json:"verdict,omitzero"`
	// Query is part of an id.
	Query string `json:"query,omitzero"`
	// Holding keeps those that the recall holds now.
	Holding bool `json:"holding,omitzero"`
}

// ThingList has the worst verdict first.
type ThingList struct {
	memory.Listing

	Things []*Unit
}

func idMatcher(part string) func(id string) bool {
	part = strings.ToLower(strings.TrimSpace(part))
	return func(id string) bool { return part == "" || strings.Contains(strings.ToLower(id), part) }
}

func (s *Service) Things(ctx context.Context, caller memory.Caller, in ThingsQuery) (*ThingList, error) {
	return Read(ctx, s, caller, in, in.ID, func(r View) (*ThingList, error) {
		window, err := paging.WindowOf(in.Page)
		if err != nil {
			return nil, err
		}
		matches := idMatcher(in.Query)
		list := r.ThingsByVerdict
		disposition := r.File.Disposition
		if in.Holding {
			list = r.heldThings
			disposition = r.heldAs
		}
		things := list(func(s graph.ThingSeq) bool {
			thing := r.Thing(s)
			return (in.Type == "" || in.Type == thing.Type) && (in.Disposition == "" || in.Disposition == disposition(s)) &&
				matches(thing.ID)
		})
		page, listing := paging.Cut(window, things, func(s graph.ThingSeq) int64 {
			return paging.PairKey(int32(slices.Index(policy.Dispositions, disposition(s))), s)
		})
		return &ThingList{listing, lists.Map(page, r.BriefUnit)}, nil
	})
}

// ThingsByVerdict returns the units and the other traced things that are wanted, by verdict and then by age.
func (r View) ThingsByVerdict(wanted func(graph.ThingSeq) bool) []graph.ThingSeq {
	byVerdict := make([][]graph.ThingSeq, len(policy.Dispositions))
	for s := range r.JudgedThings() {
		if (r.Thing(s).Type == r.Record.Pack.Unit || r.File.Outcome(s) != nil) && wanted(s) {
			rank := slices.Index(policy.Dispositions, r.File.Disposition(s))
			byVerdict[rank] = append(byVerdict[rank], s)
		}
	}
	return slices.Concat(byVerdict...)
}

// heldThings is things for all that the recall holds now, traced or not.
func (r View) heldThings(wanted func(graph.ThingSeq) bool) []graph.ThingSeq {
	byVerdict := map[policy.Disposition][]graph.ThingSeq{}
	for _, s := range r.Holdings(r.Record.ID) {
		if wanted(s) {
			byVerdict[r.heldAs(s)] = append(byVerdict[r.heldAs(s)], s)
		}
	}
	return slices.Concat(byVerdict[policy.Held], byVerdict[policy.Escalated])
}

// heldLate reports whether a hold came to a thing along a flow that is newer than the closed recall's findings.
func (r View) heldLate(s graph.ThingSeq) bool {
	return r.Record.State == Closed && !r.Record.Rulings.Holds(s, r.File.Disposition(s)) &&
		slices.Contains(r.HeldBy(s), r.Record.ID)
}

// heldAs is a thing's verdict, unless it was held after the findings were fixed.
func (r View) heldAs(s graph.ThingSeq) policy.Disposition {
	if r.heldLate(s) {
		return policy.Held
	}
	return r.File.Disposition(s)
}

// briefPath is how much of a path goes with each thing in a list. Whole paths would cost the square of a long chain.
const briefPath = 24

// BriefUnit has only the end of a long path. Its Hops counts the whole.
func (r View) BriefUnit(s graph.ThingSeq) *Unit {
	unit := r.unitOn(s, r.File.PathEnd(s, briefPath))
	if len(unit.Path) >= briefPath {
		unit.Hops = max(unit.Hops, r.File.Outcome(s).Hops)
	}
	return unit
}

// Abridged reports whether Path lacks its start.
func (u *Unit) Abridged() bool { return len(u.Path) > 0 && int(u.Hops) >= len(u.Path) }

type ThingQuery struct {
	ID      string `json:"id"`
	ThingID string `json:"thing_id"`
}

// ThingCase is all that a recall found about one thing.
type ThingCase struct {
	*Unit

	// Start and End are its stored path, and Folded counts the stops between them.
	Start, End []Stop
	Folded     int
	// Decisions holds the first of those about it that were judged, the worst verdict first.
	Decisions      []*Judged
	DecisionsTotal int
	// Untraced holds the first of the decisions about it, if none was judged.
	Untraced      []*Judged
	UntracedTotal int
	// Onward holds the nearest of the things that it went into, at any depth, each with what this has to do with it.
	Onward      []*Unit
	OnwardTotal int
	// Actions holds those that are about it and have not run.
	Actions memory.Sample
	// Raised is set if someone held it by hand.
	Raised *memory.Act
}

// Stop is a node or a thing on a path. Sideways marks an input that the stops on either side share.
type Stop struct {
	Node     *Evidence
	Thing    *Unit
	Sideways bool
}

const (
	pathEnds      = 8
	caseDecisions = 20
)

// Thing answers nil while the recall is running, and once it is cancelled.
func (s *Service) Thing(ctx context.Context, caller memory.Caller, in ThingQuery) (*ThingCase, error) {
	return Read(ctx, s, caller, in, in.ID, func(r View) (c *ThingCase, err error) {
		thing, err := r.ThingNamed("thing_id", in.ThingID)
		if err == nil && r.Record.State.Judged() {
			c = r.thingCase(thing)
		}
		return c, err
	})
}

func (r View) thingCase(s graph.ThingSeq) *ThingCase {
	judgments := slices.SortedStableFunc(slices.Values(r.File.JudgmentsAbout(s)), func(a, b *policy.Judgment) int {
		return slices.Index(policy.Dispositions, a.Disposition) - slices.Index(policy.Dispositions, b.Disposition)
	})
	onward := r.onward(s)
	c := &ThingCase{
		Unit:           r.BriefUnit(s),
		Raised:         actOf(r.View, r.Record.Rulings.Raised[s]),
		Decisions:      lists.Map(lists.First(judgments, caseDecisions), r.briefJudged),
		DecisionsTotal: len(judgments),
		Onward: lists.Map(
			lists.First(onward, memory.DefaultLimit), func(next graph.ThingSeq) *Unit { return r.seenFrom(s, next) },
		),
		OnwardTotal: len(onward),
		Actions: r.ShowSample(slices.DeleteFunc(slices.Clone(r.VersionsAbout(s)), func(v graph.Seq) bool {
			return r.Kind(v) != graph.Action || !r.Current(v) || r.HasRun(v)
		})),
	}
	if len(judgments) == 0 {
		decisions := slices.DeleteFunc(slices.Clone(r.VersionsAbout(s)), func(v graph.Seq) bool {
			return r.Kind(v) != graph.Decision || !r.Current(v) || !r.Record.State.Open() && v > r.Record.Seen.Versions
		})
		c.Untraced = lists.Map(lists.First(decisions, caseDecisions), r.untraced)
		c.UntracedTotal = len(decisions)
	}
	path := r.File.Path(s)
	c.Folded = max(0, len(path)-2*pathEnds)
	for i, hop := range path {
		switch {
		case i < pathEnds:
			c.Start = append(c.Start, r.stop(hop, path[i+1:]))
		case i >= pathEnds+c.Folded:
			c.End = append(c.End, r.stop(hop, path[i+1:]))
		}
	}
	return c
}

// seenFrom is a thing that s went into, without a reason or a path that would blame s for what something else did.
func (r View) seenFrom(s, next graph.ThingSeq) *Unit {
	unit := r.BriefUnit(next)
	kind := r.Thing(s).Type
	through := slices.ContainsFunc(r.File.PathEnd(next, briefPath), func(hop policy.Hop) bool { return hop.Thing == s })
	if !through {
		unit.Path = nil
		unit.Hops = 0
	}
	switch {
	case r.isTold(next) && r.heldAs(s) != policy.Held:
		unit.Reason = "It gets a notice, but not because of this " + kind + "."
	case !through && !r.heldAs(s).Stops() && r.heldAs(next).Stops():
		unit.Reason = "It is " + string(r.heldAs(next)) + ", but not because of this " + kind + "."
	}
	return unit
}

func (r View) stop(hop policy.Hop, rest []policy.Hop) Stop {
	if hop.Thing == 0 {
		return Stop{Node: r.ShowEvidence(hop.Node)}
	}
	stop := Stop{Thing: r.BriefUnit(hop.Thing)}
	if len(rest) > 0 {
		next := r.File.Outcome(rest[0].Thing)
		stop.Sideways = next != nil && next.Shared == hop.Thing
	}
	return stop
}

func (r View) onward(s graph.ThingSeq) []graph.ThingSeq {
	reached := []graph.ThingSeq{s}
	seen := map[graph.ThingSeq]bool{s: true}
	for at := 0; at < len(reached); at++ {
		for _, next := range r.FlowsFrom(reached[at]) {
			if !seen[next] {
				seen[next] = true
				reached = append(reached, next)
			}
		}
	}
	return reached[1:]
}
