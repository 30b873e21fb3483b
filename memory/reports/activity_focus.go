package reports

import (
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// activityFocus is the node and the source that activity is narrowed to. Either may be zero.
// The ledger names only the first thing that an entry was done to, which may be neither of them.
type activityFocus struct {
	node   graph.Seq
	source graph.SourceSeq
}

func focusOf(v *engine.View, in EventsQuery) activityFocus {
	return activityFocus{node: v.Find(memory.SplitRef(in.Node)), source: v.FindSource(in.Source)}
}

// choosesWithin reports whether the entry has several subjects, of which the focus may pick one.
func (f activityFocus) choosesWithin(event *memory.Event) bool {
	return event.Count > 1 && f != activityFocus{}
}

// inFocus reports whether a version is of the focus's node, and was said or written by its source.
func inFocus(v *engine.View, s graph.Seq, focus activityFocus) bool {
	if focus.node != 0 && v.FirstVersion(s) != v.FirstVersion(focus.node) {
		return false
	}
	return focus.source == 0 || v.From(s) == focus.source || slices.Contains(v.By(s), focus.source)
}

// subjectInFocus returns the id or the ref of what an entry is to be shown as being about.
func subjectInFocus(v *engine.View, event *memory.Event, items map[string]ItemSubject, focus activityFocus) string {
	if !focus.choosesWithin(event) {
		return event.Subject
	}
	switch event.Verb.Noun() {
	case "node", "fact", "action", "message":
		version := versionInFocus(v, event.Revision, focus)
		if version != 0 {
			return v.Ref(version)
		}
	case "source":
		if touchedSource(v, event.Revision, focus.source) {
			return v.SourceID(focus.source)
		}
	case "review":
		return itemInFocus(v, event, items, focus)
	}
	return event.Subject
}

// versionInFocus returns a version in focus that a revision wrote or marked, or zero.
func versionInFocus(v *engine.View, revision int64, focus activityFocus) graph.Seq {
	for _, s := range v.VersionsAddedAt(revision) {
		if inFocus(v, s, focus) {
			return s
		}
	}
	for _, mark := range v.MarksAddedAt(revision) {
		if mark.Version != 0 && inFocus(v, mark.Version, focus) {
			return mark.Version
		}
	}
	return 0
}

// touchedSource reports whether a revision registered a source or changed its trust.
func touchedSource(v *engine.View, revision int64, source graph.SourceSeq) bool {
	if source == 0 {
		return false
	}
	madeThen := func(m graph.MarkSeq) bool { return v.Mark(m).Revision == revision }
	return v.Source(source).Revision == revision || slices.ContainsFunc(v.MarksOnSource(source), madeThen)
}

// itemInFocus returns the id of the review item, among those of a bulk decision, that is about the focus.
func itemInFocus(v *engine.View, event *memory.Event, items map[string]ItemSubject, focus activityFocus) string {
	ids := itemsMarkedAt(v, event.Revision)
	if focus.node == 0 {
		at := slices.IndexFunc(ids, func(id string) bool { return items[id].Source == focus.source })
		if at >= 0 {
			return ids[at]
		}
	}
	version := versionInFocus(v, event.Revision, focus)
	if version == 0 {
		return event.Subject
	}
	for _, id := range ids {
		if items[id].Result == version || v.FirstVersion(items[id].Fact) == v.FirstVersion(version) {
			return id
		}
	}
	return event.Subject
}

// itemsToLookUp returns the ids of the review items that the entries may be shown as being about.
func itemsToLookUp(v *engine.View, events []*memory.Event, focus activityFocus) []string {
	var ids []string
	for _, event := range events {
		if event.Verb.Noun() != "review" {
			continue
		}
		ids = append(ids, event.Subject)
		if focus.choosesWithin(event) {
			ids = append(ids, itemsMarkedAt(v, event.Revision)...)
		}
	}
	return ids
}

// itemsMarkedAt returns the ids of the review items that a revision opened or closed.
func itemsMarkedAt(v *engine.View, revision int64) []string {
	var ids []string
	for _, mark := range v.MarksAddedAt(revision) {
		if mark.Item != "" {
			ids = append(ids, mark.Item)
		}
	}
	return lists.Distinct(ids)
}
