package nodes

import (
	"fmt"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// validParents looks up a depends_on list, dropping repeats. Nothing may be built on a node that is not valid.
func validParents(tx *engine.Tx, refs []string) ([]graph.Seq, error) {
	var parents, invalid []graph.Seq
	for _, ref := range refs {
		parent := tx.Draft.Find(memory.SplitRef(ref))
		if parent == 0 {
			_, err := tx.NodeNamed("depends_on", ref)
			return nil, err
		}
		if !tx.Draft.IsNew(parent) && tx.Status(parent) != graph.StatusValid {
			invalid = append(invalid, parent)
		}
		parents = append(parents, parent)
	}
	if len(invalid) > 0 {
		return nil, cannotBuildOn(tx.View, invalid)
	}
	return lists.Distinct(parents), nil
}

func cannotBuildOn(v *engine.View, invalid []graph.Seq) *memory.Error {
	first := invalid[0]
	var refusal *memory.Error
	switch v.Status(first) {
	case graph.StatusSuperseded:
		refusal = memory.Errorf(
			memory.Conflict, "%s has been replaced by %s. Read that version, and build on it instead.", v.Ref(first),
			v.Ref(v.Newest(first)),
		)
	case graph.StatusExpired:
		refusal = memory.FieldErrorf(memory.Conflict, "depends_on",
			"%s has expired. Ask its source: if it still holds, remember it again, and otherwise use update_fact.",
			v.ID(first)).OnForm(v.ID(first) + " has expired. Renew or replace it first.")
	case graph.StatusRetracted:
		refusal = memory.Errorf(
			memory.Conflict,
			"%s is retracted, so nothing can rest on it. "+
				"Find other grounds; only a person can drop it from what already rests on it.",
			v.ID(first),
		)
	default:
		refusal = memory.FieldErrorf(memory.Conflict, "depends_on",
			"%s is stale. Recheck it first with resolve; repair_plan gives the order.", v.ID(first)).
			OnForm(v.ID(first) + " is stale. Recheck it first, under Repair.")
	}
	return refusal.With(
		memory.Details{Field: "depends_on", Blockers: lists.Map(v.WhyNotValid(invalid...).Nearest, v.ShowBlocker)},
	)
}

// nextParents returns what the next version rests on, and whether those are other nodes than before.
func nextParents(tx *engine.Tx, old graph.Seq, named []string) (parents []graph.Seq, rewired bool, err error) {
	followed := lists.Map(tx.Parents(old), tx.Newest)
	if named == nil {
		var invalid []graph.Seq
		for i, parent := range followed {
			if now := tx.Draft.Successor(parent); now != 0 {
				followed[i] = now
			} else if tx.Status(parent) != graph.StatusValid {
				invalid = append(invalid, parent)
			}
		}
		if len(invalid) > 0 {
			return nil, false, cannotBuildOn(tx.View, invalid)
		}
		return followed, false, nil
	}
	if len(named) == 0 {
		return nil, false, memory.FieldErrorf(
			memory.Invalid, "depends_on", "depends_on cannot be empty. List what %s rests on, or retract it.",
			tx.ID(old),
		).OnForm("Tick at least one thing that it rests on.")
	}
	parents, err = validParents(tx, named)
	if err != nil {
		return nil, false, err
	}
	// An agent never named its exposure, so it need not name it again.
	for _, parent := range followed {
		if !tx.Caller.IsPerson() && memory.IsExposureID(tx.ID(parent)) && !slices.Contains(parents, parent) {
			parents = append(parents, parent)
		}
	}
	sorted := slices.Sorted(slices.Values(parents))
	dropped := slices.IndexFunc(followed, func(parent graph.Seq) bool {
		_, kept := slices.BinarySearch(sorted, parent)
		return !kept
	})
	if dropped >= 0 && !tx.Caller.IsPerson() {
		operation := fmt.Sprintf("drop a dependency (here %s)", tx.ID(followed[dropped]))
		return nil, false, memory.PersonOnly(operation).With(memory.Details{Field: "depends_on"})
	}
	if tx.RestsOn(parents, old) {
		return nil, false, memory.FieldErrorf(
			memory.Conflict, "depends_on",
			"%s cannot depend on itself or on something that rests on it. Take that out of depends_on.", tx.ID(old),
		).OnForm("It cannot rest on itself, or on something that rests on it. Untick that.")
	}
	return parents, dropped >= 0 || len(parents) != len(followed), nil
}
