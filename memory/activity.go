package memory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"stale/memory/graph"
	"stale/memory/lists"
)

// ActivityLog finds what the ledger's entries are about.
type ActivityLog interface {
	// Participants returns everyone with an entry, under the name in their latest.
	Participants(ctx context.Context, workspace string) ([]Participant, error)
	// ItemSubjects leaves out the ids that name no review item.
	ItemSubjects(ctx context.Context, workspace string, ids []string) (map[string]ItemSubject, error)
}

// Participant is a person or an agent, by the id of their source.
type Participant struct{ ID, Name string }

// ItemSubject is what a review item is about. Its fields are those of ItemRecord.
type ItemSubject struct {
	Kind    ItemKind
	Fact    graph.Seq
	Source  graph.SourceSeq
	Content string
}

// Participants lists everyone who has done anything in the workspace, by name.
func (s *Service) Participants(ctx context.Context, caller Caller, _ struct{}) ([]Participant, error) {
	if err := anyone.check(caller.Actor); err != nil {
		return nil, err
	}
	all, err := s.ledger.Participants(ctx, caller.WorkspaceID)
	slices.SortStableFunc(all, func(a, b Participant) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return all, err
}

// Deed is a ledger entry with what it was done to. All but Event may be missing.
type Deed struct {
	*Event

	// Node is the version that the entry names, or the fact that its review item is about.
	Node *Node
	// Old is the version that the entry replaced with Node.
	Old    *Node
	Source *Source
	// Item is set when the subject is a review item.
	Item *ItemSubject
	// Standing is the standing approval that was signed, revoked or run under.
	Standing *StandingApproval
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

type Activity struct {
	Listing

	Deeds []Deed
	// Node and Source are those that the query named.
	Node   *Node
	Source *Source
}

// Activity is Events, with the things that each entry was done to.
func (s *Service) Activity(ctx context.Context, caller Caller, in EventsQuery) (*Activity, error) {
	list, err := s.Events(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	deeds, err := s.deeds(ctx, caller, list.Events, in)
	if err != nil {
		return nil, err
	}
	return read(ctx, s, caller, func(r *reading) (*Activity, error) {
		activity := &Activity{Listing: list.Listing, Deeds: deeds}
		if node := r.Find(splitRef(in.Node)); node != 0 {
			activity.Node = r.node(node)
		}
		if source := r.FindSource(in.Source); source != 0 {
			activity.Source = r.source(source)
		}
		return activity, nil
	})
}

// Noun returns the sort of thing that a verb is about, such as "source" for source.trusted.
func (v Verb) Noun() string {
	noun, _, _ := strings.Cut(string(v), ".")
	return noun
}

// deeds finds what entries were done to. Of several things in one entry, it prefers the one that focus names.
func (s *Service) deeds(ctx context.Context, caller Caller, events []*Event, focus EventsQuery) ([]Deed, error) {
	var ids []string
	for _, event := range events {
		if event.Verb.Noun() == "review" {
			ids = append(ids, event.Subject)
		}
	}
	items, err := s.ledger.ItemSubjects(ctx, caller.WorkspaceID, ids)
	if err != nil {
		return nil, err
	}
	return read(ctx, s, caller.afterQuery(), func(r *reading) ([]Deed, error) {
		return lists.Map(events, func(event *Event) Deed { return r.deed(event, items, focus) }), nil
	})
}

func (r *reading) deed(event *Event, items map[string]ItemSubject, focus EventsQuery) Deed {
	deed := Deed{Event: event}
	var node graph.Seq
	var source graph.SourceSeq
	switch event.Verb.Noun() {
	case "node", "fact", "action":
		node = r.Find(splitRef(event.Subject))
		if wanted := r.Find(splitRef(focus.Node)); event.Count > 1 && wanted != 0 {
			node = cmp.Or(r.versionTouchedAt(wanted, event.Revision), node)
		}
	case "source":
		source = r.FindSource(event.Subject)
		wanted := r.FindSource(focus.Source)
		if slices.ContainsFunc(r.MarksOnSource(wanted), func(m graph.MarkSeq) bool { return r.Mark(m).Revision == event.Revision }) {
			source = wanted
		}
	case "review":
		if item, known := items[event.Subject]; known {
			item.Content = item.Kind.shown(item.Content)
			deed.Item, node, source = &item, item.Fact, item.Source
		}
	default:
		if reserved(event.Subject) {
			source = r.FindSource(event.Subject)
		}
	}
	if deed.Standing = r.standingOf(event, node); source != 0 {
		deed.Source = r.source(source)
	}
	if node != 0 {
		deed.Node = r.node(node)
		if version := r.Version(node); version.Revision == event.Revision && version.Supersedes != 0 {
			deed.Old = r.node(version.Supersedes)
		}
	}
	return deed
}

// versionTouchedAt returns the version of a node that a revision wrote or marked, or zero.
func (r *reading) versionTouchedAt(node graph.Seq, revision int64) graph.Seq {
	for _, s := range r.History(node) {
		if r.Version(s).Revision == revision {
			return s
		}
	}
	for _, m := range r.MarksOn(node) {
		if mark := r.Mark(m); mark.Revision == revision {
			return mark.Version
		}
	}
	return 0
}

// exportBatch is how many entries an export holds in memory at once.
const exportBatch = 500

// ExportActivity hands every matching entry to write, newest first and a batch at a time.
// It ignores the query's page. Entries added once it has begun are left out.
func (s *Service) ExportActivity(ctx context.Context, caller Caller, in EventsQuery, write func([]Deed) error) error {
	if err := admit(caller, anyone, in); err != nil {
		return err
	}
	export := func(filter EventFilter) ([]*Event, error) {
		filter.Actor, filter.Limit, filter.Uncounted = in.Actor, exportBatch, true
		events, _, err := s.ledger.Events(ctx, caller.WorkspaceID, filter)
		if err != nil || len(events) == 0 {
			return nil, err
		}
		deeds, err := s.deeds(ctx, caller, events, EventsQuery{})
		if err != nil {
			return nil, err
		}
		return events, write(deeds)
	}
	if in.Node == "" && in.Source == "" {
		for before := int64(0); ; {
			events, err := export(EventFilter{Before: before})
			if err != nil || len(events) < exportBatch {
				return err
			}
			before = events[exportBatch-1].Revision
		}
	}
	revisions, err := read(ctx, s, caller, in.revisions)
	for end := len(revisions); end > 0 && err == nil; end -= exportBatch {
		_, err = export(EventFilter{Revisions: revisions[max(0, end-exportBatch):end]})
	}
	return err
}
