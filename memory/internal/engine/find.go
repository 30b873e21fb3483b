package engine

import (
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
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

// NewestNamed is find for a write, which may not go through a version that has been replaced.
func (v *View) NewestNamed(ref string) (graph.Seq, error) {
	s, err := v.NodeNamed("id", ref)
	if err != nil {
		return 0, err
	}
	return s, v.RequireNewest(s)
}

func (v *View) RequireNewest(s graph.Seq) error {
	newest := v.Newest(s)
	if newest == s {
		return nil
	}
	return memory.Errorf(
		memory.Conflict, "%s has been replaced by %s. Nothing was changed; look at that version and try again.",
		v.Ref(s), v.Ref(newest),
	).
		With(
			memory.Details{
				Current: v.ShowNode(newest),
				Moved:   v.ShowMoves(v.MovesSince(v.Version(v.SupersededBy(s)).Revision-1, s)),
			},
		)
}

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

// RequireBasis refuses a decision that was made on something that has since moved. An empty
// basis asks for no check.
func (v *View) RequireBasis(subject graph.Subject, basis string) error {
	if basis == "" || basis == v.Basis(subject) {
		return nil
	}
	details := memory.Details{Field: "basis", Moved: v.ShowMoves(v.MovesSinceBasis(subject, basis))}
	if len(subject.Versions) > 0 {
		details.Current = v.ShowNode(subject.Versions[0])
	}
	return memory.Errorf(
		memory.Conflict,
		"What this decision was about has changed since it was shown. Nothing was applied; look at it again and decide anew.",
	).With(
		details,
	)
}

func SourceSubject(s graph.SourceSeq) graph.Subject {
	return graph.Subject{Sources: []graph.SourceSeq{s}}
}

// SubjectOfItems returns what a decision on one item, or on several at once, is about.
func (v *View) SubjectOfItems(items ...memory.ItemRecord) graph.Subject {
	var subject graph.Subject
	for _, item := range items {
		for _, s := range item.About() {
			if s != 0 {
				fact := v.SubjectOf(s)
				subject.Versions = append(subject.Versions, fact.Versions...)
				subject.Sources = append(subject.Sources, fact.Sources...)
			}
		}
		subject.Sources = append(subject.Sources, item.Source, v.Mark(item.Opened).By)
	}
	return graph.Subject{Versions: lists.Distinct(subject.Versions), Sources: lists.Distinct(subject.Sources)}
}

// FactsOfItems returns the newest version of each item's fact.
func (v *View) FactsOfItems(items []memory.ItemRecord) []graph.Seq {
	var facts []graph.Seq
	for _, item := range items {
		if item.Fact != 0 {
			facts = append(facts, v.Newest(item.Fact))
		}
	}
	return facts
}

// EffectOfItem returns what approving an item would reach. An item follows its fact to the newest version.
func (v *View) EffectOfItem(item memory.ItemRecord) graph.Effect {
	if item.Kind.AboutSource() {
		return v.EffectOfSources(item.Source)
	}
	return v.EffectOfChanging(v.FactsOfItems([]memory.ItemRecord{item})...)
}

func (v *View) SourcesWhere(wanted func(graph.SourceSeq) bool) (sources []graph.SourceSeq) {
	for source := graph.SourceSeq(1); source <= v.Totals().Sources; source++ {
		if wanted(source) {
			sources = append(sources, source)
		}
	}
	return sources
}
