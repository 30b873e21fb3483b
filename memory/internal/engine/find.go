package engine

import (
	"stale/memory"
	"stale/memory/graph"
)

// NodeNamed looks up an id or a ref that came in the named field.
func (v *View) NodeNamed(field, ref string) (graph.Seq, error) {
	id, number := memory.SplitRef(ref)
	if number < 0 {
		return 0, memory.FieldErrorf(
			memory.Invalid, field, "%.80q is not an id or a ref. A ref is an id, @ and a version, such as quote@2.",
			ref,
		)
	}
	if s := v.Find(id, number); s != 0 {
		return s, nil
	}
	if newest := v.Find(id, 0); newest != 0 {
		return 0, memory.FieldErrorf(memory.NotFound, field, "There is no %s. The newest version is %s.", ref, v.Ref(newest))
	}
	if v.Past {
		return 0, memory.FieldErrorf(
			memory.NotFound, field, "There was no node %.80q at revision %d. Ask about a later moment.", ref,
			v.Revision(),
		)
	}
	return 0, memory.FieldErrorf(
		memory.NotFound, field,
		"There is no node %.80q in this workspace. Search memory for its id, or remember it first.", ref,
	)
}

// NewestNamed is NodeNamed for a write. It refuses a version that has been replaced.
func (v *View) NewestNamed(ref string) (graph.Seq, error) {
	s, err := v.NodeNamed("id", ref)
	if err != nil {
		return 0, err
	}
	return s, v.RequireNewest(s)
}

// RequireNewest returns a conflict, which says what has changed, if a version has been replaced.
func (v *View) RequireNewest(s graph.Seq) error {
	newest := v.Newest(s)
	if newest == s {
		return nil
	}
	replacedAt := v.Version(v.SupersededBy(s)).Revision
	details := memory.Details{Current: v.ShowNode(newest), Moved: v.ShowMoves(v.MovesSince(replacedAt-1, s))}
	return memory.Errorf(
		memory.Conflict, "%s has been replaced by %s. Nothing was changed; look at that version and try again.",
		v.Ref(s), v.Ref(newest),
	).With(details)
}

// ActionNamed is NodeNamed for a node that must be an action.
func (v *View) ActionNamed(ref string) (graph.Seq, error) {
	s, err := v.NodeNamed("id", ref)
	if err == nil && v.Kind(s) != graph.Action {
		return 0, memory.FieldErrorf(
			memory.Invalid, "id", "%s is a %s, not an action. Use why to see its status and what it rests on.",
			v.ID(s), v.Kind(s),
		)
	}
	return s, err
}

func (v *View) SourceNamed(field, id string) (graph.SourceSeq, error) {
	if s := v.FindSource(id); s != 0 {
		return s, nil
	}
	return 0, memory.FieldErrorf(
		memory.NotFound, field,
		"There is no source %.80q in this workspace. Register it first, or list the sources to find its id.", id,
	)
}

func (v *View) ThingNamed(field, id string) (graph.ThingSeq, error) {
	if s := v.FindThing(id); s != 0 {
		return s, nil
	}
	return 0, memory.FieldErrorf(
		memory.NotFound, field,
		"There is no thing %.80q in this workspace. Check its id, or have a person import it first.", id,
	)
}

func (v *View) SourcesWhere(wanted func(graph.SourceSeq) bool) (sources []graph.SourceSeq) {
	for source := graph.SourceSeq(1); source <= v.Totals().Sources; source++ {
		if wanted(source) {
			sources = append(sources, source)
		}
	}
	return sources
}
