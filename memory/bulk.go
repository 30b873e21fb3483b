package memory

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"stale/memory/graph"
	"stale/memory/lists"
)

// MaxBulk is how many items or sources one change may take.
const MaxBulk = 10000

// Pick names an item together with the basis on which it was shown, in one value that a checkbox can carry.
type Pick string

func (row *TriageRow) Pick() Pick { return Pick(row.ID + "~" + row.Basis) }

func (p Pick) ID() string {
	id, _, _ := strings.Cut(string(p), "~")
	return id
}

func (p Pick) basis() string { return strings.TrimPrefix(string(p), p.ID()+"~") }

// Rulings is what the decisions of one ledger entry share.
type Rulings struct {
	Decision Ruling `json:"decision"`
	Note     string `json:"note,omitzero" max:"32768"`
}

type BulkDecision struct {
	Rulings

	Picks []Pick `json:"picks" max:"1000"`
}

// Ruled counts the items that a ledger entry decided, or put back. Undo takes its revision.
type Ruled struct {
	Count    int
	Revision int64
	// First is the id of the first item.
	First string
	// Stale counts what stays stale after an undo, because it rested on a fact that had been replaced or retracted.
	Stale int
	// Left counts the items that a bulk approval left waiting, because each needs a decision of its own.
	Left int
}

// DecideMany decides the picked items, or none if one has changed. An approval leaves those that clash waiting.
func (s *Service) DecideMany(ctx context.Context, caller Caller, in BulkDecision) (*Ruled, error) {
	return change(ctx, s, caller, operation{who: people("decide review items"), input: in}, func(d *draft) (answer[*Ruled], error) {
		bases := map[string]string{}
		for _, pick := range in.Picks {
			if bases[pick.ID()] = pick.basis(); pick.basis() == "" {
				return nil, FieldErrorf(Invalid, "picks", "%.80q has no basis. Reload the list and select the items again.", pick)
			}
		}
		items, err := d.pendingItems(lists.Map(in.Picks, Pick.ID), bases)
		if err != nil {
			return nil, err
		}
		return d.ruleAll(items, in.Rulings)
	})
}

func (d *draft) pendingItems(ids []string, bases map[string]string) ([]ItemRecord, error) {
	items, err := d.service.findItems(d.ctx, d.caller, ids)
	for i := 0; i < len(items) && err == nil; i++ {
		err = d.requirePending(items[i], bases[items[i].ID])
	}
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Code == Conflict && len(items) > 1 {
		refusal.Message = "One of these items has been decided, or has changed, since the list was shown. Nothing was applied to any of them; look again and decide anew."
	}
	return items, err
}

func (d *draft) ruleAll(items []ItemRecord, in Rulings) (answer[*Ruled], error) {
	decision := Decision{Decision: in.Decision, Note: in.Note}
	if in.Decision == RuledApproved && d.contested(items) {
		return nil, FieldErrorf(Invalid, "decision", "Some of these items change the same fact, or could replace one of several, so they cannot all be approved. Decide those one at a time.")
	}
	picked := len(items)
	if in.Decision == RuledApproved {
		var err error
		if items, err = d.withoutClashes(items); err != nil {
			return nil, err
		}
	}
	closed := make([]ItemRecord, len(items))
	for i, item := range items {
		var err error
		if _, closed[i], err = d.rule(item, decision); err != nil {
			return nil, err
		}
	}
	d.saveItems(closed...)
	d.record(decision.verb(), items[0].ID, len(items), in.Note)
	ruled := &Ruled{Count: len(items), Revision: d.entry.Revision, First: items[0].ID, Left: picked - len(items)}
	return func(*reading) *Ruled { return ruled }, nil
}

func (d *draft) ruled(stale int) answer[*Ruled] {
	return func(*reading) *Ruled {
		return &Ruled{Count: d.entry.Count, Revision: d.entry.Revision, First: d.entry.Subject, Stale: stale}
	}
}

// contested reports whether two of the items change the same fact, or one needs a choice between candidates.
func (r *reading) contested(items []ItemRecord) bool {
	facts := r.factsOf(items)
	return len(distinct(slices.Clone(facts))) < len(facts) || slices.ContainsFunc(items, func(item ItemRecord) bool { return len(item.Candidates) > 1 })
}

// factsOf returns the newest version of each item's fact.
func (r *reading) factsOf(items []ItemRecord) []graph.Seq {
	var facts []graph.Seq
	for _, item := range items {
		if item.Fact != 0 {
			facts = append(facts, r.Newest(item.Fact))
		}
	}
	return facts
}

// Matching is all the items that match a filter, as they are shown before one decision on them all.
type Matching struct {
	// Count is at most MaxBulk, and Left says how many more match.
	Count, Left int
	HoldingUp   int
	Kinds       map[ItemKind]int
	Sources     int
	// Contested says that some change the same fact, so that they can only be rejected together.
	Contested bool
	// Forecast is what approving the replacements and retractions among them would do.
	Forecast *Forecast
	Basis    string
}

func (s *Service) PreviewMatching(ctx context.Context, caller Caller, in TriageFilter) (*Matching, error) {
	if err := admit(caller, reviewers, in); err != nil {
		return nil, err
	}
	line, err := s.lineUp(ctx, caller, in, nil)
	if err != nil {
		return nil, err
	}
	return read(ctx, s, caller, func(r *reading) (*Matching, error) {
		items := line.filedBy(r.Totals().Marks)
		matching := &Matching{
			Count: len(items), Left: len(line.places) - len(items), Kinds: map[ItemKind]int{}, Contested: r.contested(items),
			Sources:  len(distinct(lists.Map(items, func(item ItemRecord) graph.SourceSeq { return item.Source }))),
			Forecast: r.forecastChanging(r.factsOf(items)...), Basis: r.matchingBasis(items),
		}
		counted := among(lists.Map(items, func(item ItemRecord) string { return item.ID }))
		for _, p := range line.places {
			if !counted(p.ID) {
				continue
			}
			if matching.Kinds[p.Kind]++; p.holdsUp {
				matching.HoldingUp++
			}
		}
		return matching, nil
	})
}

// filedBy returns the oldest matching items of those filed by a mark.
func (l *lineup) filedBy(through graph.MarkSeq) []ItemRecord {
	items := slices.DeleteFunc(lists.Map(l.places, place.record), func(item ItemRecord) bool { return item.Opened > through })
	slices.SortFunc(items, func(a, b ItemRecord) int { return int(a.Opened - b.Opened) })
	return items[:min(len(items), MaxBulk)]
}

// matchingBasis leads with the mark that filed the last item, so that later arrivals are left out and are no conflict.
func (r *reading) matchingBasis(items []ItemRecord) string {
	if len(items) == 0 {
		return ""
	}
	ids := lists.Map(items, func(item ItemRecord) string { return item.ID })
	return cursor(int64(items[len(items)-1].Opened)) + "-" + Digest(append(ids, r.Basis(r.subjectOfItem(items...)))...)
}

type MatchingDecision struct {
	TriageFilter
	Rulings

	Basis string `json:"basis"`
}

// DecideMatching is DecideMany for the items that PreviewMatching counted.
func (s *Service) DecideMatching(ctx context.Context, caller Caller, in MatchingDecision) (*Ruled, error) {
	if err := admit(caller, people("decide review items"), in); err != nil {
		return nil, err
	}
	line, err := s.lineUp(ctx, caller, in.TriageFilter, nil)
	if err != nil {
		return nil, err
	}
	digits, _, _ := strings.Cut(in.Basis, "-")
	through, _ := strconv.ParseInt(digits, 10, 32)
	ids := lists.Map(line.filedBy(graph.MarkSeq(through)), func(item ItemRecord) string { return item.ID })
	return change(ctx, s, caller, operation{who: reviewers}, func(d *draft) (answer[*Ruled], error) {
		items, err := d.pendingItems(ids, nil)
		if err != nil {
			return nil, err
		}
		if d.matchingBasis(items) != in.Basis {
			return nil, FieldErrorf(Conflict, "basis", "These items have changed since they were counted. Nothing was applied; check the count and decide anew.")
		}
		return d.ruleAll(items, in.Rulings)
	})
}
