package memory

import (
	"slices"

	"stale/memory/graph"
	"stale/memory/lists"
)

// validParents looks up a depends_on list, dropping repeats. Nothing may be built on a node that is not valid.
func (d *draft) validParents(refs []string) ([]graph.Seq, error) {
	var parents, invalid []graph.Seq
	for _, ref := range refs {
		parent := d.Draft.Find(splitRef(ref))
		if parent == 0 {
			_, err := d.find("depends_on", ref)
			return nil, err
		}
		if !d.Draft.IsNew(parent) && d.Status(parent) != graph.StatusValid {
			invalid = append(invalid, parent)
		}
		parents = append(parents, parent)
	}
	if len(invalid) > 0 {
		return nil, d.cannotBuildOn(invalid)
	}
	return distinct(parents), nil
}

func distinct[T comparable](list []T) []T {
	seen := make(map[T]bool, len(list))
	return slices.DeleteFunc(list, func(entry T) bool {
		repeated := seen[entry]
		seen[entry] = true
		return repeated
	})
}

func (r *reading) cannotBuildOn(invalid []graph.Seq) *Error {
	first := invalid[0]
	var refusal *Error
	switch r.Status(first) {
	case graph.StatusSuperseded:
		refusal = Errorf(Conflict, "%s has been replaced by %s. Read that version, and build on it instead.", r.Ref(first), r.Ref(r.Newest(first)))
	case graph.StatusRetracted:
		refusal = Errorf(Conflict, "%s is retracted, so nothing can rest on it. Find other grounds; only a person can drop it from what already rests on it.", r.ID(first))
	default:
		refusal = FieldErrorf(Conflict, "depends_on",
			"%s is stale. Recheck it first with resolve; repair_plan gives the order.", r.ID(first)).
			OnForm(r.ID(first) + " is stale. Recheck it first, under Repair.")
	}
	return refusal.with(Details{Field: "depends_on", Blockers: lists.Map(r.WhyNotValid(invalid...).Nearest, r.blocker)})
}
