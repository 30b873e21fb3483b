package engine

import (
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
)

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
		"What this decision was about has changed since it was shown. "+
			"Nothing was applied; look at it again and decide anew.",
	).With(details)
}

// SourceSubject returns what a decision on a source is about.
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
