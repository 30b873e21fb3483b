package review

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/forecasts"
	"stale/memory/internal/paging"
	"stale/memory/lists"
)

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
	queue, err := s.sortQueue(ctx, caller, in, nil)
	if err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*Matching, error) {
		items := queue.filedBy(v.Totals().Marks)
		sources := lists.Map(items, func(item memory.ItemRecord) graph.SourceSeq { return item.Source })
		matching := &Matching{
			Count:     len(items),
			Left:      len(queue.places) - len(items),
			Kinds:     map[memory.ItemKind]int{},
			Contested: anyContested(v, items),
			Sources:   len(lists.Distinct(sources)),
			Forecast:  forecasts.OfChanging(v, v.FactsOfItems(items)...),
			Basis:     matchingBasis(v, items),
		}
		counted := lists.Contains(lists.Map(items, func(item memory.ItemRecord) string { return item.ID }))
		for _, p := range queue.places {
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
	queue, err := s.sortQueue(ctx, caller, in.TriageFilter, nil)
	if err != nil {
		return nil, err
	}
	digits, _, _ := strings.Cut(in.Basis, "-")
	through, _ := strconv.ParseInt(digits, 10, 32)
	ids := lists.Map(queue.filedBy(graph.MarkSeq(through)), func(item memory.ItemRecord) string { return item.ID })
	op := engine.Op{Who: memory.Reviewers}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*Decided], error) {
		items, err := pendingItems(tx, ids, nil)
		if err != nil {
			return nil, err
		}
		if matchingBasis(tx.View, items) != in.Basis {
			return nil, memory.FieldErrorf(
				memory.Conflict, "basis",
				"These items have changed since they were counted. "+
					"Nothing was applied; check the count and decide anew.",
			)
		}
		return applyToAll(tx, items, in.SharedAnswer)
	})
}

// filedBy returns the oldest matching items, leaving out those filed after the given mark.
func (q *sortedQueue) filedBy(through graph.MarkSeq) []memory.ItemRecord {
	items := slices.DeleteFunc(
		lists.Map(q.places, place.record), func(item memory.ItemRecord) bool { return item.Opened > through },
	)
	slices.SortFunc(items, func(a, b memory.ItemRecord) int { return int(a.Opened - b.Opened) })
	return lists.First(items, memory.MaxBulk)
}

// matchingBasis starts with the mark that filed the last item, so that items filed later are left out and
// cause no conflict.
func matchingBasis(v *engine.View, items []memory.ItemRecord) string {
	if len(items) == 0 {
		return ""
	}
	ids := lists.Map(items, func(item memory.ItemRecord) string { return item.ID })
	lastFiled := paging.Cursor(int64(items[len(items)-1].Opened))
	digest := memory.Digest(append(ids, v.Basis(v.SubjectOfItems(items...)))...)
	return lastFiled + "-" + digest
}
