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

// Group is all the sources that share a place, a sender or a mail domain, future ones included. When it is
// first quarantined it gets a source of its own, which has no facts and only holds the quarantine.
type Group string

const (
	GroupPlace  Group = "place"
	GroupSender Group = "sender"
	GroupDomain Group = "domain"
)

// groupKinds is in the order of SpeakerParts.
var groupKinds = []Group{GroupPlace, GroupSender, GroupDomain}

func (Group) Values() []string { return lists.Strings(groupKinds...) }

func (g Group) id(part string) string { return memory.ConnectorPrefix + string(g) + "." + part }

// idFor returns the id of the group of this kind that a source is in, or "" if there is none.
func (g Group) idFor(sourceID string) string {
	parts := SpeakerParts(sourceID)
	at := slices.Index(groupKinds, g)
	if parts == nil || parts[at] == teamPart || parts[at] == noPart {
		return ""
	}
	return g.id(parts[at])
}

// name derives the group's name from the name of any source in it.
func (g Group) name(sourceName string) string {
	who, where, _ := strings.Cut(sourceName, NameSeparator)
	who = strings.TrimSuffix(who, OutsideMark)
	switch g {
	case GroupPlace:
		return "Everyone in " + where
	case GroupSender:
		return who + ", in every place"
	default:
		return "All mail from " + who[strings.LastIndex(who, "@")+1:]
	}
}

// GroupOf returns the kind of group that a source stands for, or "".
func GroupOf(sourceID string) Group {
	for _, group := range groupKinds {
		if strings.HasPrefix(sourceID, group.id("")) {
			return group
		}
	}
	return ""
}

// GroupsOf returns the own sources of the groups that a source is in. Only a group that has ever been
// quarantined has one.
func GroupsOf(v *engine.View, sourceID string) (groups []graph.SourceSeq) {
	for _, group := range groupKinds {
		if own := v.FindSource(group.idFor(sourceID)); own != 0 {
			groups = append(groups, own)
		}
	}
	return groups
}

// MembersOf returns the sources in a group, newest first.
func MembersOf(v *engine.View, groupID string) []graph.SourceSeq {
	group := GroupOf(groupID)
	isMember := func(s graph.SourceSeq) bool { return group.idFor(v.SourceID(s)) == groupID }
	return sourcesAmong(v, engine.NamedSources{}.Where(isMember), "")
}

// CarriedWith returns the other sources that change when the groups among these are quarantined or restored.
// Restoring spares a source that was quarantined on its own account, or that another group still covers.
func CarriedWith(v *engine.View, kind graph.MarkKind, changing ...graph.SourceSeq) (carried []graph.SourceSeq) {
	chosen := lists.Contains(changing)
	covers := func(group graph.SourceSeq) bool { return v.Quarantined(group) && !chosen(group) }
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

// quarantinedWithGroup reports whether a source is quarantined only as a member of a group: it started
// quarantined, or its last quarantine was in the same revision as that of one of its groups.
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
	if last == v.Source(source).Revision {
		return true
	}
	return slices.ContainsFunc(GroupsOf(v, v.SourceID(source)), func(group graph.SourceSeq) bool {
		return slices.Contains(revisions(group), last)
	})
}

// GroupView is one of the groups that a source is in.
type GroupView struct {
	Group       Group
	ID, Name    string
	Quarantined bool
}

// groupViewOf is nil if the source is in no such group.
func groupViewOf(v *engine.View, group Group, source graph.SourceSeq) *GroupView {
	id := group.idFor(v.SourceID(source))
	if id == "" {
		return nil
	}
	view := &GroupView{Group: group, ID: id, Quarantined: v.Quarantined(v.FindSource(id))}
	v.WithSourceText(source, func(text memory.SourceText) {
		view.Name = group.name(cmp.Or(text.Name, memory.ErasedText+NameSeparator+memory.ErasedText))
	})
	return view
}

func GroupViewsOf(v *engine.View, source graph.SourceSeq) []*GroupView {
	views := lists.Map(groupKinds, func(group Group) *GroupView { return groupViewOf(v, group, source) })
	return slices.DeleteFunc(views, func(view *GroupView) bool { return view == nil })
}

// widenToGroup returns the group that the quarantine of one source is widenToGroup to, unless that is
// quarantined already, and the sources in it that are not.
func widenToGroup(v *engine.View, in Selection, selected []graph.SourceSeq) (*GroupView, []graph.SourceSeq, error) {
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

// quarantineGroup marks the group's own source, which it adds the first time.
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
