// Package recalls shows a recall: starting one, its findings, what it asks of people, and its exports.
package recalls

import (
	"net/url"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/dustin/go-humanize/english"

	"stale/memory"
	"stale/memory/recall"
	"stale/memory/recall/policy"
	"stale/views/parts"
	"stale/views/ui"
)

// The pages of a recall, after its own address.
const (
	SummaryPage   = ""
	ThingsPage    = "/things"
	QuestionsPage = "/questions"
	HoldsPage     = "/holds"
	NoticesPage   = "/notices"
)

// Frame is what every page of a recall has.
type Frame struct {
	Shell ui.Shell
	Board *recall.Board
	// Here is the address at which the page can be fetched again.
	Here *url.URL
	// Reviews is false for someone who may only look.
	Reviews bool
	Erases  bool
	// Sent is the form that Refusal came back with.
	Sent    Ruling
	Refusal *memory.Error
	// Lift is the result of the lift that led to the page, if one did.
	Lift *recall.LiftResult
}

// Ruling holds the fields of all the forms on a recall's pages.
type Ruling struct {
	Basis    string   `json:"basis"`
	Note     string   `json:"note"`
	Question string   `json:"question"`
	Sound    *bool    `json:"sound"`
	ThingIDs []string `json:"thing_ids"`
	Text     string   `json:"text"`
	Why      string   `json:"why"`
}

func (f Frame) path(page string) string {
	return parts.RecallPath(f.Shell.Workspace, f.Board.ID) + page
}

func (f Frame) thingPath(id string) string {
	return parts.ThingPath(f.Shell.Workspace, f.Board.ID, id)
}

func (f Frame) noticePath(recipient string) string {
	return f.path(NoticesPage + "/" + url.PathEscape(recipient))
}

func (f Frame) thingsPath(kind string, verdict policy.Disposition) string {
	return parts.Address(f.path(ThingsPage), "type", kind, "verdict", string(verdict))
}

// Judged reports whether the recall has findings to show.
func (f Frame) Judged() bool { return f.Board.State.Judged() }

func (f Frame) mayRule() bool { return f.Reviews && f.Board.State == recall.Ready }

func (f Frame) unit() string { return f.Board.Policy.Unit }

func (f Frame) tabs(current string) []ui.Tab {
	b := f.Board
	tab := func(label, page, href string, count int) ui.Tab {
		return ui.Tab{Label: label, Href: href, Count: count, Current: page == current}
	}
	return []ui.Tab{
		tab("Summary", SummaryPage, f.path(SummaryPage), 0),
		tab(ui.Capitalize(plural(f.unit())), ThingsPage, f.thingsPath(f.unit(), ""), b.AllUnits()),
		tab("Questions", QuestionsPage, f.path(QuestionsPage), b.Questions),
		tab("Holds", HoldsPage, f.path(HoldsPage), b.Holds),
		tab("Notices", NoticesPage, f.path(NoticesPage), b.NoticesTotal),
	}
}

func (f Frame) isMock() bool { return f.Board.State == recall.Mock }

const mockWords = "This is a mock recall. It shows what a real one would have found, and it holds nothing and tells nobody."

func noun(r *recall.Recall) string {
	if r.State == recall.Mock {
		return "mock recall"
	}
	return "recall"
}

// againPath leads to the form for a new recall with the same scope.
func (f Frame) againPath() string {
	return parts.Address(f.Shell.Workspace.Path(parts.NewRecallPage), "like", f.Board.ID)
}

func plural(noun string) string { return english.PluralWord(2, noun, "") }

// agree picks the words that go with a count.
func agree(count int, one, many string) string { return english.PluralWord(count, one, many) }

// Title is a recall's reason, as far as a heading holds it.
func Title(r *recall.Recall) string { return parts.Label(r.Reason, longestTitle) }

const longestTitle = 140

// Standing sums up the verdicts in a sentence.
func Standing(r *recall.Recall) string {
	if !r.State.Judged() {
		return "The recall is being judged."
	}
	held := ui.Plural(r.Counts.Held, r.Policy.Unit)
	escalated := ui.Number(r.Counts.Escalated)
	reaffirmed := ui.Number(r.Counts.Reaffirmed)
	return held + " held, " + escalated + " escalated, " + reaffirmed + " reaffirmed."
}

// errand is something that an open recall needs from a person.
type errand struct{ page, icon, words, verb string }

func errands(b *recall.Board) (all []errand) {
	add := func(count int, page, icon, noun, words, verb string) {
		if count > 0 {
			all = append(all, errand{page, icon, ui.Plural(count, noun) + " " + words, verb})
		}
	}
	if b.State == recall.Mock {
		return nil
	}
	if b.State == recall.Ready {
		add(b.Questions, QuestionsPage, "circle-question-mark", "question", "to answer", "Answer")
	}
	add(b.Notices[recall.NoticeDraft], NoticesPage+"?state=draft", "mail", "notice", "to approve", "Read")
	add(
		b.Notices[recall.NoticeApproved], NoticesPage+"?state=approved", "send", "approved notice",
		"not yet sent or downloaded", "Open",
	)
	add(
		b.Notices[recall.NoticeFailed], NoticesPage+"?state=failed", "circle-alert", "notice",
		"that could not be sent", "Open",
	)
	add(
		b.Notices[recall.NoticeUnreached], NoticesPage+"?state=unreached", "undo-2", b.Policy.Recipient,
		"told, and no longer reached", "Open",
	)
	return all
}

// trail is a stored path on one line.
func trail(u *recall.Unit) string {
	if u.Abridged() {
		return "… → " + strings.Join(u.Path, " → ")
	}
	return strings.Join(u.Path, " → ")
}

// window completes "facts that were observed". zone is that of a bound which is a date.
func window(scope recall.Scope, zone *time.Location) templ.Component {
	from := parts.Observed(scope.From)
	to := parts.Observed(scope.To)
	end := ", or undated"
	if len(scope.From) == len(time.DateOnly) || len(scope.To) == len(time.DateOnly) {
		end = " (days in " + zone.String() + ")" + end
	}
	switch {
	case scope.From == "" && scope.To == "":
		return parts.Plain("at any time")
	case scope.To == "":
		return templ.Join(parts.Plain("from "), from, parts.Plain(" on"+end))
	case scope.From == "":
		return templ.Join(parts.Plain("up to "), to, parts.Plain(" inclusive"+end))
	default:
		return templ.Join(parts.Plain("from "), from, parts.Plain(" to "), to, parts.Plain(" inclusive"+end))
	}
}
