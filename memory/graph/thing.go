package graph

import (
	"bytes"
	"slices"
	"strings"
)

// Thing is something in the world that nodes are about, such as a batch or a customer.
type Thing struct {
	Stamp `json:"-"`

	Seq  ThingSeq `json:"seq"`
	ID   string   `json:"id"`
	Type string   `json:"type"`
}

type thing struct {
	Thing

	// about holds the versions that are about it.
	about []Seq
	// flows and inflows hold the marks that added or removed a flow out of it, and into it.
	flows, inflows []MarkSeq
	// edits holds the marks that edited or removed it.
	edits []MarkSeq
	// firstType is the type that it had before any edit. It is empty until there is one.
	firstType string
	// isEdit says that the record is no thing of its own, and only holds an edit of an earlier one.
	isEdit bool
}

// Relevance says which things a version is about, and how much its evidence matters to it. Most versions have none.
// Apart from About, it matters only in a recall. It never changes once it is written.
type Relevance struct {
	About []ThingSeq `json:"about,omitempty"`

	// Measures names what a fact is evidence of.
	Measures   string `json:"measures,omitzero"`
	Unverified bool   `json:"unverified,omitzero"`

	// Supports holds the parents that it does not require, oldest first.
	Supports []Seq `json:"supports,omitempty"`
	// MissingSupports and MissingRequired hold the ids of evidence that it names, and that was not there.
	MissingSupports []string `json:"missing_supports,omitempty"`
	MissingRequired []string `json:"missing_required,omitempty"`
	// SetAside holds the supports that recalls have taken out of its parents. Later recalls still weigh them.
	SetAside []Seq `json:"set_aside,omitempty"`
	// Rebased marks the version in which a recall did so. It says the same as the one before it.
	Rebased bool `json:"rebased,omitzero"`
}

// Stored returns the value as a Version holds it, which is nil if it is empty.
func (r Relevance) Stored() *Relevance {
	listed := len(r.About) + len(r.Supports) + len(r.MissingSupports) + len(r.MissingRequired) + len(r.SetAside)
	if listed == 0 && r.Measures == "" && !r.Unverified && !r.Rebased {
		return nil
	}
	return &r
}

func (r Relevance) Equal(other Relevance) bool {
	return bytes.Equal(r.appendTo(nil), other.appendTo(nil))
}

// RelevanceOrEmpty returns the version's Relevance, or an empty one if it has none.
func (v *Version) RelevanceOrEmpty() Relevance {
	if v.Relevance == nil {
		return Relevance{}
	}
	return *v.Relevance
}

func (t *topology) addThing(record Thing) {
	isEdit := t.thingByID[record.ID] != 0
	t.things = append(t.things, thing{Thing: record, isEdit: isEdit})
	if !isEdit {
		t.thingByID[record.ID] = record.Seq
	}
}

func (t *topology) addRelevance(s Seq, relevance *Relevance) {
	t.relevances[s] = relevance
	for _, about := range relevance.About {
		t.things[about].about = append(t.things[about].about, s)
	}
	for _, support := range relevance.SetAside {
		t.setAsideBy[support] = append(t.setAsideBy[support], s)
	}
	for _, id := range slices.Concat(relevance.MissingSupports, relevance.MissingRequired) {
		id = strings.ToLower(id)
		t.awaiting[id] = append(t.awaiting[id], s)
	}
}

// Relevance returns a version's Relevance, which may be empty. The caller must not change its slices.
func (t *topology) Relevance(s Seq) Relevance {
	return (&Version{Relevance: t.relevances[s]}).RelevanceOrEmpty()
}

func (t *topology) Thing(s ThingSeq) Thing { return t.things[s].Thing }

// FindThing returns zero when there is no such thing.
func (v *View) FindThing(id string) ThingSeq {
	if s := v.thingByID[id]; s <= v.totals.Things {
		return s
	}
	return 0
}

// VersionsAbout returns the versions that are about a thing, oldest first. The caller must not change the slice.
func (v *View) VersionsAbout(s ThingSeq) []Seq { return upTo(v.things[s].about, v.totals.Versions) }

// Awaiting returns the versions that name an id, in any letter case, as missing evidence. The caller must not change
// the slice.
func (v *View) Awaiting(id string) []Seq {
	return upTo(v.awaiting[strings.ToLower(id)], v.totals.Versions)
}

// Recallable reports whether any of the versions, or an ancestor, is about a thing, was rebased by a recall, or is
// from one of the sources.
func (v *View) Recallable(versions []Seq, sources []SourceSeq) bool {
	w := v.ancestry(0, versions...)
	defer w.done()
	return slices.ContainsFunc(w.reached, func(r Reached) bool {
		relevance := v.Relevance(r.Seq)
		return len(relevance.About)+len(relevance.SetAside) > 0 ||
			v.From(r.Seq) != 0 && slices.Contains(sources, v.From(r.Seq))
	})
}

// Touched returns the things that the sources' facts, or anything resting on them, are about, and all that those went
// into.
func (v *View) Touched(sources ...SourceSeq) []ThingSeq {
	var touched []ThingSeq
	seen := make([]bool, v.totals.Things+1)
	add := func(things []ThingSeq) {
		for _, s := range things {
			if !seen[s] {
				seen[s] = true
				touched = append(touched, s)
			}
		}
	}
	w := v.startWalk(nil)
	defer w.done()
	for _, source := range sources {
		for _, s := range v.VersionsOf(source) {
			if v.From(s) == source {
				w.visit(s, 0, -1)
			}
		}
	}
	for at := 0; at < len(w.reached); at++ {
		add(v.Relevance(w.reached[at].Seq).About)
		for child := range v.Children(w.reached[at].Seq) {
			w.visit(child, 0, -1)
		}
	}
	for at := 0; at < len(touched); at++ {
		add(v.FlowsFrom(touched[at]))
	}
	return touched
}
