package ui_test

import (
	"context"
	"io"
	"net/url"
	"strings"
	"time"

	"github.com/a-h/templ"

	"stale/views/ui"
)

// with gives a component its children, as a template's braces do.
func with(parent templ.Component, children ...templ.Component) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		return parent.Render(templ.WithChildren(ctx, templ.Join(children...)), w)
	})
}

// tag wraps children in an element, given as its name and attributes.
func tag(opening string, children ...templ.Component) templ.Component {
	name, _, _ := strings.Cut(opening, " ")
	return templ.Join(templ.Raw("<"+opening+">"), templ.Join(children...), templ.Raw("</"+name+">"))
}

func each(draw func(string) templ.Component, words string) templ.Component {
	var drawn []templ.Component
	for word := range strings.FieldsSeq(words) {
		drawn = append(drawn, draw(word))
	}
	return tag(`div class="cluster"`, drawn...)
}

func demoShell(title string) ui.Shell {
	acme := ui.Workspace{Slug: "acme", Name: "Acme Finance"}
	return ui.Shell{
		Title:      title,
		Section:    ui.SectionReview,
		Workspace:  acme,
		Workspaces: []ui.Workspace{acme, {Slug: "lab", Name: "Lab"}},
		Person: ui.Person{
			Name:  "Ana Ortiz",
			Email: "ana@example.com",
		},
		Counts: ui.Counts{Review: 12, Actions: 3, Repair: 10400},
	}
}

func gallery() templ.Component {
	shell := demoShell("Gallery")
	shell.Flash = ui.Flash{
		Message:    "Approved. 3 nodes are now stale.",
		UndoAction: "/undo",
		UndoFields: url.Values{"event": {"7"}},
	}
	earlier := time.Now().Add(-3*time.Hour - time.Minute)
	quote := ui.Quotation{
		Before: "As discussed, ", Text: "the renewal is $12,000 a year", After: " from March.", Author: "Dana Whitfield",
		Source: "#sales", SourceHref: "/source", URL: "https://example.com/message", Time: earlier, Trust: "untrusted",
	}
	options := []ui.Option{
		{Value: "change", Label: "It changed", Hint: "It was true until now."},
		{Value: "fix", Label: "It was wrong"},
	}
	return with(
		ui.App(shell),
		with(
			ui.PageHeader(
				ui.Header{
					Title:       "Gallery",
					Description: "Every component, in each of its states.",
					BackLabel:   "Overview",
					BackHref:    "/",
				},
			),
			ui.Button(ui.Btn{Label: "Export", Icon: "download", Href: "/export"}),
			ui.Button(ui.Btn{Label: "Add a fact", Icon: "plus", Key: "c", Variant: ui.Primary, Href: "/new"}),
		),
		tag(
			`div class="stats"`,
			ui.Stat(
				ui.Tile{Label: "To review", Value: 12, Icon: "inbox", Tone: ui.Info, Href: "/review", Hint: "Oldest is 3 days"},
			),
			ui.Stat(ui.Tile{Label: "Blocked", Value: 3, Icon: "ban", Tone: ui.Bad, Hint: "2 by taint"}),
			ui.Stat(ui.Tile{Label: "Stale", Value: 10400, Icon: "clock-alert", Tone: ui.Warn}),
			ui.Stat(ui.Tile{Label: "Tainted", Value: 0, Icon: "biohazard", Tone: ui.Taint}),
		),
		ui.Tabs(
			"Views",
			[]ui.Tab{
				{Label: "Waiting", Href: "/a", Count: 12, Current: true},
				{Label: "Snoozed", Href: "/b", Count: 2},
				{Label: "Decided", Href: "/c"},
			},
		),
		with(
			ui.FilterBar("/"), ui.SearchBox(ui.Field{Name: "query", Label: "Search facts"}),
			ui.Select(ui.Field{Name: "cause", Label: "Cause"}, options),
		),
		with(ui.Panel("Rows"), tag(
			`ul class="rows"`,
			with(
				ui.Row(
					ui.Item{
						Title:   "Renewal price is $9,000",
						Href:    "/1",
						Name:    "id",
						Value:   "1",
						Lead:    ui.Kind("fact"),
						Current: true,
					},
				),
				ui.Status("stale"), tag(`span class="meta"`, ui.Time(earlier)),
			),
			with(
				ui.Row(ui.Item{Title: "سعر التجديد هو 9,000 دولار.", Href: "/2", Lead: ui.Kind("belief")}),
				ui.Status("tainted"),
			),
			with(
				ui.Row(ui.Item{Title: strings.Repeat("unbroken", 600), Href: "/3", Lead: ui.Kind("action")}),
				ui.Status("blocked"),
			),
		)),
		ui.Pagination(ui.Pages{Summary: "3 of 1,200 facts", First: "/first", Next: "/next"}),
		ui.Diff(
			ui.Change{
				Old:       "Renewal price is $9,000, billed once a year.",
				New:       "Renewal price is $12,000, billed every quarter.",
				NewDetail: ui.Quote(quote),
			},
		),
		ui.Diff(ui.Change{Old: "续约价格是九千美元", New: "续约价格是一万二千美元"}),
		ui.Diff(ui.Change{Old: "Net 30", New: "Net 30"}),
		each(
			ui.Status,
			"valid stale superseded retracted tainted disputed trusted untrusted quarantined blocked allowed approved withdrawn executed rejected",
		),
		each(ui.Kind, "fact belief decision action"),
		with(ui.Notice(ui.Warn, "Approving makes 3 nodes stale"), ui.Paragraph("It also blocks the draft contract.")),
		ui.Notice(ui.Bad, "A colleague decided first"),
		with(
			ui.Card("Form"),
			ui.Input(ui.Field{Name: "name", Label: "Name", Hint: "Shown in the activity log.", Error: "Enter a name."}),
			ui.Textarea(ui.Field{Name: "note", Label: "Note", Placeholder: "Why is this safe?"}),
			ui.Radios(ui.Field{Name: "why", Label: "Why replace it?"}, options),
			ui.Checkbox(ui.Field{Name: "vouch", Label: "May vouch"}, true),
			tag(
				`div class="cluster"`,
				ui.Button(ui.Btn{Label: "Approve", Key: "a", Variant: ui.Primary}),
				ui.Button(ui.Btn{Label: "Reject", Key: "r", Variant: ui.Danger}),
				ui.Button(ui.Btn{Label: "Snooze", Key: "s", Variant: ui.Quiet}),
				ui.Button(ui.Btn{Label: "Assign", Disabled: true}),
			),
			with(
				ui.Disclosure("edit", ui.Btn{Label: "Edit", Icon: "pencil", Key: "e"}, false),
				ui.Textarea(ui.Field{Name: "text", Label: "Wording", Value: "\nNet 30"}),
			),
		),
		with(ui.Panel("Table"), with(ui.Table("Keys", "Agent", "Trust", "Last used", ""), tag("tr",
			tag("td", ui.Text("billing-agent")), tag("td", ui.Status("trusted")), tag("td", ui.ExactTime(earlier)),
			tag(`td class="number"`, ui.Button(ui.Btn{Label: "Revoke", Small: true}))))),
		with(
			ui.Card(""),
			tag(
				`dl class="properties"`,
				with(ui.Property("Link"), ui.SafeLink("https://example.com/"+strings.Repeat("long", 40), "")),
			),
			ui.Code("Command", "stale key create --agent billing-agent"), ui.Progress("Repaired", 7, 12),
		),
		tag(
			`div class="card grid sm:grid-cols-2"`,
			ui.Empty("database", "No facts yet", "Connect an agent to begin."),
			ui.Done("All reviewed", "New items appear here."), ui.NoMatch("/"),
		),
	)
}

func signInPage() templ.Component {
	return with(ui.Plain("Sign in"), tag(`form class="stack" method="post"`,
		ui.Input(ui.Field{Name: "email", Label: "Email", Type: "email"}),
		ui.Input(ui.Field{Name: "password", Label: "Password", Type: "password"}),
		ui.Button(ui.Btn{Label: "Sign in", Variant: ui.Primary})))
}
