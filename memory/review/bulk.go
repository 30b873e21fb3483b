package review

import (
	"context"
	"errors"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/internal/engine"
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
	if err := s.prepareFor(ctx, caller, in.Decision); err != nil {
		return nil, err
	}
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
		refusal.Message = "One of these items has been decided, or has changed, since the list was shown. " +
			"Nothing was applied to any of them; look again and decide anew."
	}
	return items, err
}

func applyToAll(tx *engine.Tx, items []memory.ItemRecord, in SharedAnswer) (engine.Answer[*Decided], error) {
	decision := Decision{Decision: in.Decision, Note: in.Note}
	if in.Decision == Approve && anyContested(tx.View, items) {
		return nil, memory.FieldErrorf(
			memory.Invalid,
			"decision",
			"Some of these items change the same fact, or could replace one of several, so they cannot all be "+
				"approved. Decide those one at a time.",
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
	decided := &Decided{Count: len(items), Revision: tx.Entry.Revision, First: items[0].ID, Left: picked - len(items)}
	return func(*engine.View) *Decided { return decided }, nil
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

// withoutClashes returns the items that can be approved together, and refuses if there is none. It leaves out
// any that approving them one at a time would stop at: one that is outdated, or may contradict a fact or another item.
func withoutClashes(tx *engine.Tx, items []memory.ItemRecord) ([]memory.ItemRecord, error) {
	outdated, err := nodes.OutdatedItems(tx, items...)
	if err != nil {
		return nil, err
	}
	conflicts, err := reconcile.Conflicts(tx, items...)
	if err != nil {
		return nil, err
	}
	clashing := reconcile.ClashesAmong(items)
	var agreed []memory.ItemRecord
	for i, item := range items {
		if outdated[item.ID] == nil && len(conflicts[i]) == 0 && !clashing[item.ID] {
			agreed = append(agreed, item)
		}
	}
	if len(agreed) == 0 {
		return nil, memory.FieldErrorf(memory.Conflict, "decision", "Each of these may contradict another, or a newer fact. "+
			"Nothing was applied; decide them one at a time.")
	}
	return agreed, nil
}
