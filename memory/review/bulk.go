package review

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/forecasts"
	"stale/memory/internal/paging"
	"stale/memory/lists"
	"stale/memory/nodes"
	"stale/memory/reconcile"
)

// Pick names an item together with the basis on which it was shown, in one value that a checkbox can carry.
type Pick string

func (row *TriageRow) Pick() Pick { return Pick(row.ID + "~" + row.Basis) }

func (p Pick) ID() string {
	id, _, _ := strings.Cut(string(p), "~")
	return id
}

func (p Pick) basis() string { return strings.TrimPrefix(string(p), p.ID()+"~") }

// SharedAnswer is what the decisions of one ledger entry share.
type SharedAnswer struct {
	Decision Answer `json:"decision"`
	Note     string `json:"note,omitzero" max:"32768"`
}

type BulkDecision struct {
	SharedAnswer

	Picks []Pick `json:"picks" max:"1000"`
}

// Decided counts the items that a ledger entry decided, or put back. Undo takes its revision.
type Decided struct {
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
func (s *Service) DecideMany(ctx context.Context, caller memory.Caller, in BulkDecision) (*Decided, error) {
	op := engine.Op{Who: memory.People("decide review items"), Input: in}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*Decided], error) {
		bases := map[string]string{}
		for _, pick := range in.Picks {
			bases[pick.ID()] = pick.basis()
			if pick.basis() == "" {
				return nil, memory.FieldErrorf(
					memory.Invalid, "picks", "%.80q has no basis. Reload the list and select the items again.", pick,
				)
			}
		}
		items, err := pendingItems(tx, lists.Map(in.Picks, Pick.ID), bases)
		if err != nil {
			return nil, err
		}
		return applyToAll(tx, items, in.SharedAnswer)
	})
}

func pendingItems(tx *engine.Tx, ids []string, bases map[string]string) ([]memory.ItemRecord, error) {
	items, err := tx.LoadItems(ids)
	for i := 0; i < len(items) && err == nil; i++ {
		err = requirePending(tx.View, items[i], bases[items[i].ID])
	}
	if refusal, ok := errors.AsType[*memory.Error](err); ok && refusal.Code == memory.Conflict && len(items) > 1 {
		refusal.Message = "One of these items has been decided, or has changed, since the list was shown. Nothing was applied to any of them; look again and decide anew."
	}
	return items, err
}

func applyToAll(tx *engine.Tx, items []memory.ItemRecord, in SharedAnswer) (engine.Answer[*Decided], error) {
	decision := Decision{Decision: in.Decision, Note: in.Note}
	if in.Decision == Approve && anyContested(tx.View, items) {
		return nil, memory.FieldErrorf(
			memory.Invalid,
			"decision",
			"Some of these items change the same fact, or could replace one of several, so they cannot all be approved. Decide those one at a time.",
		)
	}
	picked := len(items)
	if in.Decision == Approve {
		var err error
		items, err = withoutClashes(tx, items)
		if err != nil {
			return nil, err
		}
	}
	closed := make([]memory.ItemRecord, len(items))
	for i, item := range items {
		var err error
		_, closed[i], err = applyDecision(tx, item, decision)
		if err != nil {
			return nil, err
		}
	}
	tx.SaveItems(closed...)
	tx.Record(decision.verb(), items[0].ID, len(items), in.Note)
	ruled := &Decided{Count: len(items), Revision: tx.Entry.Revision, First: items[0].ID, Left: picked - len(items)}
	return func(*engine.View) *Decided { return ruled }, nil
}

func answerWithCount(tx *engine.Tx, stale int) engine.Answer[*Decided] {
	return func(*engine.View) *Decided {
		return &Decided{Count: tx.Entry.Count, Revision: tx.Entry.Revision, First: tx.Entry.Subject, Stale: stale}
	}
}

// anyContested reports whether two of the items change the same fact, or one needs a choice between candidates.
func anyContested(v *engine.View, items []memory.ItemRecord) bool {
	facts := v.FactsOfItems(items)
	return len(lists.Distinct(slices.Clone(facts))) < len(facts) ||
		slices.ContainsFunc(items, func(item memory.ItemRecord) bool { return len(item.Candidates) > 1 })
}

// Matching is all the items that match a filter, as they are shown before one decision on them all.
type Matching struct {
	// Count is at most MaxBulk, and Left says how many more match.
	Count, Left int
	HoldingUp   int
	Kinds       map[memory.ItemKind]int
	Sources     int
	// Contested says that some change the same fact, so that they can only be rejected together.
	Contested bool
	// Forecast is what approving the replacements and retractions among them would do.
	Forecast *memory.Forecast
	Basis    string
}

func (s *Service) PreviewMatching(ctx context.Context, caller memory.Caller, in TriageFilter) (*Matching, error) {
	if err := memory.Authorize(caller, memory.Reviewers, in); err != nil {
		return nil, err
	}
	line, err := s.sortQueue(ctx, caller, in, nil)
	if err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*Matching, error) {
		items := line.filedBy(v.Totals().Marks)
		matching := &Matching{
			Count: len(
				items,
			),
			Left:      len(line.places) - len(items),
			Kinds:     map[memory.ItemKind]int{},
			Contested: anyContested(v, items),
			Sources: len(
				lists.Distinct(lists.Map(items, func(item memory.ItemRecord) graph.SourceSeq { return item.Source })),
			),
			Forecast: forecasts.OfChanging(v, v.FactsOfItems(items)...),
			Basis:    matchingBasis(v, items),
		}
		counted := lists.Contains(lists.Map(items, func(item memory.ItemRecord) string { return item.ID }))
		for _, p := range line.places {
			if !counted(p.ID) {
				continue
			}
			matching.Kinds[p.Kind]++
			if p.holdsUp {
				matching.HoldingUp++
			}
		}
		return matching, nil
	})
}

// filedBy returns the oldest matching items of those filed by a mark.
func (l *sortedQueue) filedBy(through graph.MarkSeq) []memory.ItemRecord {
	items := slices.DeleteFunc(
		lists.Map(l.places, place.record), func(item memory.ItemRecord) bool { return item.Opened > through },
	)
	slices.SortFunc(items, func(a, b memory.ItemRecord) int { return int(a.Opened - b.Opened) })
	return lists.First(items, memory.MaxBulk)
}

// matchingBasis leads with the mark that filed the last item, so that later arrivals are left out and are no conflict.
func matchingBasis(v *engine.View, items []memory.ItemRecord) string {
	if len(items) == 0 {
		return ""
	}
	ids := lists.Map(items, func(item memory.ItemRecord) string { return item.ID })
	return paging.Cursor(
		int64(items[len(items)-1].Opened),
	) + "-" + memory.Digest(
		append(ids, v.Basis(v.SubjectOfItems(items...)))...)
}

type MatchingDecision struct {
	TriageFilter
	SharedAnswer

	Basis string `json:"basis"`
}

// DecideMatching is DecideMany for the items that PreviewMatching counted.
func (s *Service) DecideMatching(ctx context.Context, caller memory.Caller, in MatchingDecision) (*Decided, error) {
	if err := memory.Authorize(caller, memory.People("decide review items"), in); err != nil {
		return nil, err
	}
	line, err := s.sortQueue(ctx, caller, in.TriageFilter, nil)
	if err != nil {
		return nil, err
	}
	digits, _, _ := strings.Cut(in.Basis, "-")
	through, _ := strconv.ParseInt(digits, 10, 32)
	ids := lists.Map(line.filedBy(graph.MarkSeq(through)), func(item memory.ItemRecord) string { return item.ID })
	op := engine.Op{Who: memory.Reviewers}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*Decided], error) {
		items, err := pendingItems(tx, ids, nil)
		if err != nil {
			return nil, err
		}
		if matchingBasis(tx.View, items) != in.Basis {
			return nil, memory.FieldErrorf(
				memory.Conflict, "basis",
				"These items have changed since they were counted. Nothing was applied; check the count and decide anew.",
			)
		}
		return applyToAll(tx, items, in.SharedAnswer)
	})
}

// withoutClashes returns the items that can be approved together, and refuses if there is none. It leaves out
// any that approving them one at a time would stop at: one that is outdated, or may contradict a fact or another item.
func withoutClashes(tx *engine.Tx, items []memory.ItemRecord) ([]memory.ItemRecord, error) {
	outdated, err := nodes.OutdatedItems(tx, items...)
	if err != nil {
		return nil, err
	}
	rivals, err := reconcile.Conflicts(tx, items...)
	if err != nil {
		return nil, err
	}
	clashing := reconcile.ClashesAmong(items)
	var agreed []memory.ItemRecord
	for i, item := range items {
		if outdated[item.ID] == nil && len(rivals[i]) == 0 && !clashing[item.ID] {
			agreed = append(agreed, item)
		}
	}
	if len(agreed) == 0 {
		return nil, memory.FieldErrorf(memory.Conflict, "decision", "Each of these may contradict another, or a newer fact. "+
			"Nothing was applied; decide them one at a time.")
	}
	return agreed, nil
}
