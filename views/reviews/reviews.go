// Package reviews shows the queue of changes that wait for a person.
package reviews

import (
	"cmp"
	"net/url"
	"slices"

	"stale/memory"
	"stale/memory/review"
	"stale/views/parts"
	"stale/views/ui"
)

// Links makes addresses that keep the queue's filter.
type Links struct {
	Workspace ui.Workspace
	Filter    review.TriageFilter
}

// To returns the address of a page beneath /review, with more name, value pairs.
func (l Links) To(page string, pairs ...string) string {
	f := l.Filter
	bySource := ""
	if f.BySource {
		bySource = "true"
	}
	filter := []string{
		"tray",
		string(f.Tray),
		"query",
		f.Query,
		"kind",
		string(f.Kind),
		"reason",
		string(f.Reason),
		"source",
		f.Source,
		"by_source",
		bySource,
	}
	return parts.Address(l.Workspace.Path("/review"+page), append(filter, pairs...)...)
}

// Item returns the address of an item beside the list, or of the list if the id is empty.
func (l Links) Item(id string, pairs ...string) string {
	if id == "" {
		return l.To("", pairs...)
	}
	return l.To("/"+url.PathEscape(id), pairs...)
}

func (l Links) with(change func(*review.TriageFilter)) Links {
	change(&l.Filter)
	return l
}

func (l Links) unfiltered() string {
	return Links{l.Workspace, review.TriageFilter{Tray: l.Filter.Tray, BySource: l.Filter.BySource}}.To("")
}

// Input is what the reviewer had typed and selected when a form was refused.
type Input struct {
	Content string        `json:"content"`
	Note    string        `json:"note"`
	Replace string        `json:"replace"`
	Picks   []review.Pick `json:"picks"`
}

// Queue is the list, with an item open beside it unless Case is nil.
type Queue struct {
	Links

	Cursor string
	List   *review.TriageList
	Case   *review.Case
	// Asked says that the address names the item. A narrow screen then shows it alone, and otherwise the list.
	Asked bool
	// Me is zero for someone who may only look.
	Me        memory.Reviewer
	Reviewers []memory.Reviewer
	Input     Input
	BulkNote  string
	Refusal   *memory.Error
}

func (q Queue) reviews() bool { return q.Me.ID != "" }

func (q Queue) decidedTray() bool { return q.Filter.Tray == review.TrayDecided }

func (q Queue) selectable() bool { return q.reviews() && !q.decidedTray() }

func (q Queue) openID() string {
	if q.Case == nil {
		return ""
	}
	return q.Case.ID
}

// rowLink returns a row's address. It keeps the cursor only among decided items, since the page of a waiting item is
// worked out from the item.
func (q Queue) rowLink(id string) string {
	if q.decidedTray() {
		return q.Item(id, "cursor", q.Cursor)
	}
	return q.Item(id)
}

func (q Queue) startsGroup(i int) bool {
	rows := q.List.Items
	grouped := q.Filter.BySource && !q.decidedTray()
	return grouped && (i == 0 || rows[i-1].Source.ID != rows[i].Source.ID)
}

func (q Queue) tabs() []ui.Tab {
	tab := func(label string, tray review.Tray) ui.Tab {
		link := q.with(func(f *review.TriageFilter) { f.Tray = tray })
		tray = cmp.Or(tray, review.TrayOpen)
		return ui.Tab{
			Label:   label,
			Href:    link.To(""),
			Count:   q.List.Trays[tray],
			Current: tray == cmp.Or(q.Filter.Tray, review.TrayOpen),
		}
	}
	return []ui.Tab{
		tab("To review", ""), tab("Mine", review.TrayMine), tab("Colleagues’", review.TrayColleagues),
		tab("Snoozed", review.TraySnoozed), tab("Quiet", review.TrayQuiet), tab("Decided", review.TrayDecided),
	}
}

func (q Queue) pages() ui.Pages {
	list := q.List
	pages := ui.Pages{Summary: ui.Plural(list.Total, "item")}
	if len(list.Items) < list.Total && !q.decidedTray() {
		pages.Summary = ui.Number(list.Skipped+1) + "–" + ui.Number(
			list.Skipped+len(list.Items),
		) + " of " + ui.Number(list.Total)
	}
	if list.PreviousCursor != "" {
		pages.Previous = q.To("", "cursor", list.PreviousCursor)
	} else if q.decidedTray() && q.Cursor != "" {
		pages.First = q.To("")
	}
	if list.NextCursor != "" {
		pages.Next = q.To("", "cursor", list.NextCursor)
	}
	return pages
}

func kindOptions() []ui.Option {
	options := []ui.Option{{Label: "Any kind"}}
	for _, kind := range memory.ItemKind("").Values() {
		options = append(options, ui.Option{Value: kind, Label: parts.ItemKindLabel(memory.ItemKind(kind))})
	}
	return options
}

var reasonLabels = map[memory.Reason]string{
	memory.UntrustedSource:  "Untrusted source",
	memory.LowConfidence:    "Low confidence",
	memory.PossibleConflict: "Possible conflict",
	memory.Policy:           "Workspace policy",
	memory.ClearsTaint:      "Would clear taint",
}

func reasonOptions() []ui.Option {
	options := []ui.Option{{Label: "Any reason"}}
	for _, reason := range memory.Reason("").Values() {
		options = append(options, ui.Option{Value: reason, Label: reasonLabels[memory.Reason(reason)]})
	}
	return options
}

func heading(c *review.Case) string {
	switch {
	case c.Kind == memory.ItemTrust:
		return "Trust a source"
	case c.Kind == memory.ItemRestore:
		return "Lift a quarantine"
	case c.Kind == memory.ItemRetract:
		return "Retract a fact"
	case c.Kind == memory.ItemAdd:
		return "Add a fact"
	case slices.Contains(c.Reasons, memory.PossibleConflict):
		return "Settle a possible conflict"
	case c.New.Correction:
		return "Correct a fact"
	default:
		return "Replace a fact"
	}
}

// whyItWaits puts a reason in plain words. It quotes no name, since a stranger chooses theirs.
func whyItWaits(c *review.Case, reason memory.Reason) string {
	switch {
	case reason == memory.PossibleConflict && len(c.Candidates) > 1:
		return "It could be a change to any of several facts."
	case reason == memory.PossibleConflict:
		return "It may contradict a fact, but is not clearly about the same thing."
	case reason == memory.Policy && c.Message != nil:
		return "This workspace has a person review everything that is ingested."
	case reason == memory.LowConfidence && c.Message != nil:
		return "The message hedges, or it is not clear what it says."
	case reason == memory.Policy:
		return "This workspace has a person review every change that an agent makes to a fact."
	case reason == memory.LowConfidence:
		return "The agent was less sure of it than this workspace's confidence threshold asks."
	case c.Kind == memory.ItemTrust:
		return "An agent asks for this source to be trusted, and only a person can grant that."
	case c.Kind == memory.ItemRestore:
		return "An agent asks for this quarantine to be lifted, and only a person can do that."
	case reason == memory.ClearsTaint:
		return "It would replace a tainted fact with a clean one, and only a person can clear taint."
	case c.Source.Quarantined:
		return "It comes from a quarantined source."
	case c.Filer.Quarantined:
		return "The agent that filed it is quarantined."
	case c.Source.Trust == memory.Trusted:
		return "Its source, or the agent that filed it, was not trusted at the time."
	case c.Kind == memory.ItemAdd:
		return "It comes from an untrusted source."
	default:
		return "It comes from an untrusted source, which cannot change a fact by itself."
	}
}

func meanwhile(c *review.Case) string {
	switch {
	case c.Quiet && c.Disputes:
		return "Nothing rests on the fact, so this is quiet. If anything is built on it, this joins the queue and blocks."
	case c.Quiet:
		return "It is not in memory, and holds up nothing, so it is quiet."
	case c.Disputes && len(c.Candidates) > 1:
		return "Until it is decided, actions that rest on any of them are blocked."
	case c.Disputes:
		return "Until it is decided, actions that rest on the fact are blocked."
	case c.Kind == memory.ItemAdd:
		return "Until it is decided, it is not in memory."
	case c.Old != nil:
		return "Until it is decided, the current fact stands."
	default:
		return ""
	}
}

// subjects returns the ids of all that a decision on the item is about.
func subjects(c *review.Case) []string {
	ids := append(parts.Refs(c.Candidates), c.ID, c.Source.ID, c.Filer.ID)
	if c.Old != nil {
		ids = append(ids, c.Old.Ref)
	}
	return ids
}

// reachLink leads to all that a decision reaches.
func reachLink(w ui.Workspace, c *review.Case) string {
	if c.Old == nil {
		return parts.SourcePath(w, c.Source.ID)
	}
	return parts.NodePath(w, c.Old.Ref)
}

func ruling(status memory.ItemStatus, keptBoth bool) string {
	if keptBoth {
		return "kept both"
	}
	if status == memory.ItemWithdrawn {
		return "withdrew this"
	}
	return string(status) + " this"
}
