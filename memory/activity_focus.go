package memory

import (
	"slices"

	"stale/memory/graph"
)

// activityFocus is the node and the source that activity is narrowed to. Either may be zero.
// The ledger names only the first thing that an entry was done to, which may be neither of them.
type activityFocus struct {
	node   graph.Seq
	source graph.SourceSeq
}

func (r *reading) focusOf(in EventsQuery) activityFocus {
	return activityFocus{node: r.Find(splitRef(in.Node)), source: r.FindSource(in.Source)}
}

// choosesWithin reports whether the entry has several subjects, of which the focus may pick one.
func (f activityFocus) choosesWithin(event *Event) bool {
	return event.Count > 1 && f != activityFocus{}
}

// inFocus reports whether a version is of the focus's node, and was said or written by its source.
func (r *reading) inFocus(s graph.Seq, focus activityFocus) bool {
	if focus.node != 0 && r.Line(s) != r.Line(focus.node) {
		return false
	}
	return focus.source == 0 || r.From(s) == focus.source || slices.Contains(r.By(s), focus.source)
}

// subjectInFocus returns the id or the ref of what an entry is to be shown as being about.
func (r *reading) subjectInFocus(event *Event, items map[string]ItemSubject, focus activityFocus) string {
	if !focus.choosesWithin(event) {
		return event.Subject
	}
	switch event.Verb.Noun() {
	case "node", "fact", "action", "message":
		version := r.versionInFocus(event.Revision, focus)
		if version != 0 {
			return r.Ref(version)
		}
	case "source":
		if r.touchedSource(event.Revision, focus.source) {
			return r.sourceID(focus.source)
		}
	case "review":
		return r.itemInFocus(event, items, focus)
	}
	return event.Subject
}

// versionInFocus returns a version in focus that a revision wrote or marked, or zero.
func (r *reading) versionInFocus(revision int64, focus activityFocus) graph.Seq {
	for _, s := range r.VersionsAddedAt(revision) {
		if r.inFocus(s, focus) {
			return s
		}
	}
	for _, mark := range r.MarksAddedAt(revision) {
		if mark.Version != 0 && r.inFocus(mark.Version, focus) {
			return mark.Version
		}
	}
	return 0
}

// touchedSource reports whether a revision registered a source or changed its trust.
func (r *reading) touchedSource(revision int64, source graph.SourceSeq) bool {
	if source == 0 {
		return false
	}
	madeThen := func(m graph.MarkSeq) bool { return r.Mark(m).Revision == revision }
	return r.Source(source).Revision == revision || slices.ContainsFunc(r.MarksOnSource(source), madeThen)
}

// itemInFocus returns the id of the review item by which a bulk decision bears on the focus.
func (r *reading) itemInFocus(event *Event, items map[string]ItemSubject, focus activityFocus) string {
	ids := r.itemsMarkedAt(event.Revision)
	if focus.node == 0 {
		at := slices.IndexFunc(ids, func(id string) bool { return items[id].Source == focus.source })
		if at >= 0 {
			return ids[at]
		}
	}
	version := r.versionInFocus(event.Revision, focus)
	if version == 0 {
		return event.Subject
	}
	for _, id := range ids {
		if items[id].Result == version || r.Line(items[id].Fact) == r.Line(version) {
			return id
		}
	}
	return event.Subject
}

// itemsToLookUp returns the ids of the review items that the entries may be shown as being about.
func (r *reading) itemsToLookUp(events []*Event, focus activityFocus) []string {
	var ids []string
	for _, event := range events {
		if event.Verb.Noun() != "review" {
			continue
		}
		ids = append(ids, event.Subject)
		if focus.choosesWithin(event) {
			ids = append(ids, r.itemsMarkedAt(event.Revision)...)
		}
	}
	return ids
}

// itemsMarkedAt returns the ids of the review items that a revision opened or closed.
func (r *reading) itemsMarkedAt(revision int64) []string {
	var ids []string
	for _, mark := range r.MarksAddedAt(revision) {
		if mark.Item != "" {
			ids = append(ids, mark.Item)
		}
	}
	return distinct(ids)
}
