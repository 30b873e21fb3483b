package reports

import (
	"context"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// ActivityRow is a ledger entry with what it was done to. All but Event may be missing.
type ActivityRow struct {
	*memory.Event

	// About is the entry's Subject or, if it was done to several things, the one that the query asked about.
	About string
	// Node is the version that the entry names, or the fact that its review item is about.
	Node *memory.Node
	// Old is the version that the entry replaced with Node.
	Old    *memory.Node
	Source *memory.Source
	// Item is set when the subject is a review item.
	Item *ItemSubject
	// Standing is the standing approval that was signed, revoked or run under.
	Standing *memory.StandingApproval
	// Effects is set when the subject is a message.
	Effects *MessageEffects
}

// ItemSubject is what a review item is about. Its fields are those of ItemRecord.
type ItemSubject struct {
	Kind    memory.ItemKind
	Fact    graph.Seq
	Result  graph.Seq
	Source  graph.SourceSeq
	Content string
}

// Words returns the text or the name of what the entry was done to.
func (row ActivityRow) Words() string {
	switch {
	case row.Item != nil && row.Item.Content != "":
		return row.Item.Content
	case row.Node != nil:
		return row.Node.Content
	case row.Source != nil:
		return row.Source.Name
	case row.Standing != nil:
		return row.Standing.Name
	default:
		return ""
	}
}

// activityRows finds what entries were done to. Of several things in one entry, it takes the one that the query names.
func (s *Service) activityRows(
	ctx context.Context, caller memory.Caller, events []*memory.Event, in EventsQuery,
) ([]ActivityRow, error) {
	ids, err := engine.Read(ctx, s.engine, caller, func(v *engine.View) ([]string, error) {
		return itemsToLookUp(v, events, focusOf(v, in)), nil
	})
	if err != nil {
		return nil, err
	}
	items, err := s.store.ItemSubjects(ctx, caller.WorkspaceID, ids)
	if err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) ([]ActivityRow, error) {
		focus := focusOf(v, in)
		return lists.Map(events, func(event *memory.Event) ActivityRow { return activityRowOf(v, event, items, focus) }), nil
	})
}

func activityRowOf(v *engine.View, event *memory.Event, items map[string]ItemSubject, focus activityFocus) ActivityRow {
	row := ActivityRow{Event: event, About: subjectInFocus(v, event, items, focus)}
	var node graph.Seq
	var source graph.SourceSeq
	switch event.Verb.Noun() {
	case "node", "fact", "action":
		node = v.Find(memory.SplitRef(row.About))
	case "source":
		source = v.FindSource(row.About)
	case "message":
		row.Effects = messageEffects(v, event.Revision, focus)
	case "review":
		item, known := items[row.About]
		if known {
			item.Content = item.Kind.Shown(item.Content)
			row.Item = &item
			node = item.Fact
			source = item.Source
		}
	default:
		if memory.IsReservedID(event.Subject) {
			source = v.FindSource(event.Subject)
		}
	}
	row.Standing = firewall.StandingOf(v, event, node)
	if source != 0 {
		row.Source = v.ShowSource(source)
	}
	if node != 0 {
		row.Node = v.ShowNode(node)
		version := v.Version(node)
		if version.Revision == event.Revision && version.Supersedes != 0 {
			row.Old = v.ShowNode(version.Supersedes)
		}
	}
	return row
}
