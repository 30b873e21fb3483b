package nodes

import (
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
	case graph.StatusRetracted:
		refusal = memory.Errorf(
			memory.Conflict,
			"%s is retracted, so nothing can rest on it. Find other grounds; only a person can drop it from what already rests on it.",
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
