// Package ui holds the layouts and components that every page is built from.
// It takes plain strings and small structs, and knows nothing of the rules.
package ui

import (
	"cmp"
	"net/url"

	"github.com/a-h/templ"
)

// ContentSecurityPolicy is the policy that the layouts and the script are written for.
const ContentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; " +
	"img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// SignInPath is where the banner for an expired session leads.
const SignInPath = "/login"

// A live update leaves open details open, and evidence as it was.
const htmxConfig = `{"includeIndicatorCSS":false,"defaultSettleDelay":0,` +
	`"morphIgnore":["data-htmx-powered","open"],"morphSkip":"[data-evidence]"}`

// Section is an entry of the sidebar. Its value is its path within a workspace.
type Section string

// The sections of a workspace.
const (
	SectionOverview Section = "/"
	SectionReview   Section = "/review"
	SectionActions  Section = "/actions"
	SectionRuns     Section = "/runs"
	SectionTools    Section = "/tools"
	SectionRepair   Section = "/repair"
	SectionRecalls  Section = "/recalls"
	SectionMemory   Section = "/memory"
	SectionSources  Section = "/sources"
	SectionInbox    Section = "/inbox"
	SectionActivity Section = "/activity"
	SectionSettings Section = "/settings"
)

// Shell is what App draws around a page.
type Shell struct {
	Title      string
	Section    Section
	Workspace  Workspace // Zero on a page outside any workspace.
	Workspaces []Workspace
	Person     Person
	Counts     Counts
	Pausing    Pausing
	Query      url.Values // The address's, which says what page of a list is shown.
	Revision   int64      // Read it before the page's data, so that no change is missed.
	Flash      Flash
	Wide       bool   // Use the whole width, as a list beside its detail does.
	PollPage   string // What says whether Revision has moved, if not /live.
	RefreshURL string // What a live update fetches, when the current address could show another item.
	// ShownAt is the ledger's revision. It differs from Revision on a page with a PollPage, where that is a change
	// token.
	ShownAt int64
	// Meanwhile says who has done what to the things on the page that asked for this one.
	Meanwhile templ.Component
}

// Workspace names a workspace.
type Workspace struct {
	Slug, Name string
	// AsOf is set on a page about the past, so that its links to nodes stay there.
	AsOf string
}

// At returns the workspace as of a revision or a time, or as it is now for "".
func (w Workspace) At(asOf string) Workspace {
	w.AsOf = asOf
	return w
}

// Path returns the address of a page of the workspace, such as Path("/review").
func (w Workspace) Path(page string) string {
	if page == string(SectionOverview) {
		page = ""
	}
	return "/w/" + url.PathEscape(w.Slug) + page
}

// Person is who is signed in.
type Person struct{ Name, Email string }

// Counts says how much waits in each section.
type Counts struct{ Review, Actions, Repair int }

// Flash reports what the last form did. The zero value shows nothing.
type Flash struct {
	Message    string
	Tone       Tone   // Good unless set.
	UndoAction string // Where the Undo form posts; no form if empty.
	UndoFields url.Values
	// Unapplied says that the form changed nothing, so what was typed into it is kept.
	Unapplied bool
}

type navEntry struct {
	section          Section
	label, icon, key string
	count            int
}

func (s Shell) navigation() []navEntry {
	return []navEntry{
		{SectionOverview, "Overview", "layout-dashboard", "o", 0},
		{SectionReview, "Review", "inbox", "r", s.Counts.Review},
		{SectionActions, "Actions", "zap", "a", s.Counts.Actions},
		{SectionRepair, "Repair", "wrench", "p", s.Counts.Repair},
		{SectionRecalls, "Recalls", "package-search", "c", 0},
		{SectionMemory, "Memory", "database", "m", 0},
		{SectionSources, "Sources", "radio-tower", "s", 0},
		{SectionRuns, "Runs", "bot", "u", 0},
		{SectionTools, "Tools", "plug", "t", 0},
		{SectionInbox, "Inbox", "mail", "i", 0},
		{SectionActivity, "Activity", "activity", "l", 0},
		{SectionSettings, "Settings", "settings", ",", 0},
	}
}

func (s Shell) pollURL() string { return s.Workspace.Path(cmp.Or(s.PollPage, "/live")) }

func (s Shell) inWorkspace() bool { return s.Workspace.Slug != "" }

func (s Shell) documentTitle() string {
	if !s.inWorkspace() {
		return s.Title
	}
	return s.Title + " · " + s.Workspace.Name
}
