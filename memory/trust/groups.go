package trust

import (
	"cmp"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// Group is all the sources that share a place, a sender or a mail domain, future ones included.
// From its first quarantine it has a source of its own, which says nothing and carries the alarm.
type Group string

const (
	GroupPlace  Group = "place"
	GroupSender Group = "sender"
	GroupDomain Group = "domain"
)

// groupKinds is in the order of SpeakerParts.
var groupKinds = []Group{GroupPlace, GroupSender, GroupDomain}

func (Group) Values() []string { return lists.Strings(groupKinds...) }

func (c Group) id(part string) string { return memory.ConnectorPrefix + string(c) + "." + part }

// around returns the id of this circle of a source, or "" if it is in none.
func (c Group) around(sourceID string) string {
	parts := SpeakerParts(sourceID)
	at := slices.Index(groupKinds, c)
	if parts == nil || parts[at] == teamPart || parts[at] == noPart {
		return ""
	}
	return c.id(parts[at])
}

// name takes the name of any source in the circle.
func (c Group) name(sourceName string) string {
	who, where, _ := strings.Cut(sourceName, NameSeparator)
	who = strings.TrimSuffix(who, OutsideMark)
	switch c {
	case GroupPlace:
		return "Everyone in " + where
	case GroupSender:
		return who + ", in every place"
	default:
		return "All mail from " + who[strings.LastIndex(who, "@")+1:]
	}
}

// GroupOf returns the kind of circle that a source stands for, or "".
func GroupOf(sourceID string) Group {
	for _, circle := range groupKinds {
		if strings.HasPrefix(sourceID, circle.id("")) {
			return circle
		}
	}
	return ""
}

// GroupsOf returns those of a source's circles that have ever been quarantined.
func GroupsOf(v *engine.View, sourceID string) (around []graph.SourceSeq) {
	for _, circle := range groupKinds {
		if own := v.FindSource(circle.around(sourceID)); own != 0 {
			around = append(around, own)
		}
	}
	return around
}

func MembersOf(v *engine.View, circleID string) []graph.SourceSeq {
	circle := GroupOf(circleID)
	return sourcesAmong(v, func(s graph.SourceSeq) bool { return circle.around(v.SourceID(s)) == circleID }, "")
}

// CarriedWith returns the other sources that change when the circles among these are quarantined or restored.
// Restoring spares a source that was quarantined on its own account, or that another circle still covers.
func CarriedWith(v *engine.View, kind graph.MarkKind, changing ...graph.SourceSeq) (carried []graph.SourceSeq) {
	chosen := lists.Contains(changing)
	covers := func(circle graph.SourceSeq) bool { return v.Quarantined(circle) && !chosen(circle) }
	for _, source := range changing {
		if GroupOf(v.SourceID(source)) == "" {
			continue
		}
		for _, member := range MembersOf(v, v.SourceID(source)) {
			quarantine := kind == graph.Quarantined && !v.Quarantined(member)
			restore := kind == graph.Restored && quarantinedWithGroup(v, member) &&
				!slices.ContainsFunc(GroupsOf(v, v.SourceID(member)), covers)
			if (quarantine || restore) && !chosen(member) {
				carried = append(carried, member)
			}
		}
	}
	return lists.Distinct(carried)
}

func quarantinedWithGroup(v *engine.View, source graph.SourceSeq) bool {
	revisions := func(s graph.SourceSeq) (at []int64) {
		for _, m := range v.MarksOnSource(s) {
			if mark := v.Mark(m); mark.Kind == graph.Quarantined {
				at = append(at, mark.Revision)
			}
		}
		return at
	}
	if !v.Quarantined(source) {
		return false
	}
	last := slices.Max(revisions(source))
	return last == v.Source(source).Revision ||
		slices.ContainsFunc(
			GroupsOf(v, v.SourceID(source)),
			func(circle graph.SourceSeq) bool { return slices.Contains(revisions(circle), last) },
		)
}

// GroupView is one of the circles that a source is in.
type GroupView struct {
	Group       Group
	ID, Name    string
	Quarantined bool
}

// groupViewOf is nil if the source is in no such circle.
func groupViewOf(v *engine.View, circle Group, source graph.SourceSeq) *GroupView {
	id := circle.around(v.SourceID(source))
	if id == "" {
		return nil
	}
	view := &GroupView{Group: circle, ID: id, Quarantined: v.Quarantined(v.FindSource(id))}
	v.WithSourceText(source, func(text memory.SourceText) {
		view.Name = circle.name(cmp.Or(text.Name, memory.ErasedText+NameSeparator+memory.ErasedText))
	})
	return view
}

func GroupViewsOf(v *engine.View, source graph.SourceSeq) []*GroupView {
	views := lists.Map(groupKinds, func(circle Group) *GroupView { return groupViewOf(v, circle, source) })
	return slices.DeleteFunc(views, func(view *GroupView) bool { return view == nil })
}

// widened returns the circle that the quarantine of one source is widened to, unless that is
// quarantined already, and the sources in it that are not.
func widened(v *engine.View, in Selection, selected []graph.SourceSeq) (*GroupView, []graph.SourceSeq, error) {
	var view *GroupView
	if in.Step == StepQuarantine && len(selected) == 1 {
		view = groupViewOf(v, in.Whole, selected[0])
	}
	if view == nil {
		return nil, nil, memory.FieldErrorf(
			memory.Invalid, "whole",
			"Only the quarantine of one source from a connector can cover its whole %s. Start from that source's page.",
			in.Whole,
		)
	}
	changing := slices.DeleteFunc(MembersOf(v, view.ID), v.Quarantined)
	if view.Quarantined {
		return nil, changing, nil
	}
	return view, changing, nil
}

// quarantineGroup marks the circle's own source, which it adds the first time.
func quarantineGroup(tx *engine.Tx, view *GroupView) error {
	own := tx.FindSource(view.ID)
	if own == 0 {
		if err := tx.FetchTexts(tx.Ctx); err != nil {
			return err
		}
		own = tx.AddSource(
			graph.Source{ID: view.ID, Registrar: tx.Self()},
			memory.SourceText{Name: view.Name, Type: string(view.Group)},
		)
	}
	tx.AddMark(graph.Mark{Kind: graph.Quarantined, Source: own})
	return nil
}

// IsGroup reports whether the source stands for a whole place, sender or mail domain.
func IsGroup(s *memory.Source) bool { return GroupOf(s.ID) != "" }
