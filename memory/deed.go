package memory

import (
	"context"
	"strings"

	"stale/memory/graph"
	"stale/memory/lists"
)

// Deed is a ledger entry with what it was done to. All but Event may be missing.
type Deed struct {
	*Event

	// About is the entry's Subject or, if it was done to several things, the one that the query asked about.
	About string
	// Node is the version that the entry names, or the fact that its review item is about.
	Node *Node
	// Old is the version that the entry replaced with Node.
	Old    *Node
	Source *Source
	// Item is set when the subject is a review item.
	Item *ItemSubject
	// Standing is the standing approval that was signed, revoked or run under.
	Standing *StandingApproval
	// Effects is set when the subject is a message.
	Effects *MessageEffects
}

// ItemSubject is what a review item is about. Its fields are those of ItemRecord.
type ItemSubject struct {
	Kind    ItemKind
	Fact    graph.Seq
	Result  graph.Seq
	Source  graph.SourceSeq
	Content string
}

// Words returns the text or the name of what the entry was done to.
func (d Deed) Words() string {
	switch {
	case d.Item != nil && d.Item.Content != "":
		return d.Item.Content
	case d.Node != nil:
		return d.Node.Content
	case d.Source != nil:
		return d.Source.Name
	case d.Standing != nil:
		return d.Standing.Name
	default:
		return ""
	}
}

// Noun returns the sort of thing that a verb is about, such as "source" for source.trusted.
func (v Verb) Noun() string {
	noun, _, _ := strings.Cut(string(v), ".")
	return noun
}

// deeds finds what entries were done to. Of several things in one entry, it takes the one that the query names.
func (s *Service) deeds(ctx context.Context, caller Caller, events []*Event, in EventsQuery) ([]Deed, error) {
	caller = caller
	ids, err := read(ctx, s, caller, func(r *reading) ([]string, error) {
		return r.itemsToLookUp(events, r.focusOf(in)), nil
	})
	if err != nil {
		return nil, err
	}
	items, err := s.ledger.ItemSubjects(ctx, caller.WorkspaceID, ids)
	if err != nil {
		return nil, err
	}
	return read(ctx, s, caller, func(r *reading) ([]Deed, error) {
		focus := r.focusOf(in)
		return lists.Map(events, func(event *Event) Deed { return r.deed(event, items, focus) }), nil
	})
}

func (r *reading) deed(event *Event, items map[string]ItemSubject, focus activityFocus) Deed {
	deed := Deed{Event: event, About: r.subjectInFocus(event, items, focus)}
	var node graph.Seq
	var source graph.SourceSeq
	switch event.Verb.Noun() {
	case "node", "fact", "action":
		node = r.Find(splitRef(deed.About))
	case "source":
		source = r.FindSource(deed.About)
	case "message":
		deed.Effects = r.messageEffects(event.Revision, focus)
	case "review":
		item, known := items[deed.About]
		if known {
			item.Content = item.Kind.shown(item.Content)
			deed.Item = &item
			node = item.Fact
			source = item.Source
		}
	default:
		if reserved(event.Subject) {
			source = r.FindSource(event.Subject)
		}
	}
	deed.Standing = r.standingOf(event, node)
	if source != 0 {
		deed.Source = r.source(source)
	}
	if node != 0 {
		deed.Node = r.node(node)
		version := r.Version(node)
		if version.Revision == event.Revision && version.Supersedes != 0 {
			deed.Old = r.node(version.Supersedes)
		}
	}
	return deed
}
