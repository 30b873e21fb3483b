package reviews

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"stale/memory"
	"stale/memory/review"
	"stale/views/parts"
	"stale/views/ui"
)

// briefLength is how many characters of a text can be taken in at a glance.
const briefLength = 400

func lengthy(c *review.Case) bool {
	count := utf8.RuneCountInString
	return max(count(c.Old.Content), count(c.Old.Quote), count(newWording(c)), count(c.New.Quote)) > briefLength
}

// comparison sets the fact against the claim, each above its quote.
func comparison(w ui.Workspace, c *review.Case, brief bool) ui.Change {
	before := oldQuote(w, c)
	after := newQuote(w, c)
	if brief {
		before = shortened(before)
		after = shortened(after)
	}
	change := ui.Change{
		Old: c.Old.Content, OldLabel: oldLabel(c), OldDetail: oldDetail(w, c, before),
		New: newWording(c), NewLabel: "New claim", NewDetail: newDetail(w, c, after), Brief: brief,
	}
	if c.Kind == memory.ItemRetract {
		change.New = ""
		change.NewLabel = "Withdrawn, with nothing in its place"
	}
	return change
}

func shortened(q ui.Quotation) ui.Quotation {
	const margin = briefLength / 4
	if before := []rune(q.Before); len(before) > margin {
		q.Before = "…" + string(before[len(before)-margin:])
	}
	if after := []rune(q.After); len(after) > margin {
		q.After = string(after[:margin]) + "…"
	}
	q.Text = ui.Truncate(q.Text, briefLength/2)
	q.Author = ui.Truncate(q.Author, margin)
	q.Source = ui.Truncate(q.Source, margin)
	return q
}

// inContext marks a claim within its quote. A quote that only repeats the claim is left out.
func inContext(q ui.Quotation, claim string) ui.Quotation {
	if q.Text == claim {
		q.Text = ""
		return q
	}
	words := strings.TrimSuffix(claim, ".")
	// A claim begins with a capital that it may not have had in the middle of a sentence.
	first, size := utf8.DecodeRuneInString(words)
	for _, spelling := range []string{words, string(unicode.ToLower(first)) + words[size:]} {
		if before, after, found := strings.Cut(q.Text, spelling); found && words != "" {
			q.Before = before
			q.Text = spelling
			q.After = after
			break
		}
	}
	return q
}

func oldQuote(w ui.Workspace, c *review.Case) ui.Quotation {
	return inContext(parts.Quotation(w, c.Old), c.Old.Content)
}

func newQuote(w ui.Workspace, c *review.Case) ui.Quotation {
	quote := ui.Quotation{
		Text: c.New.Quote, Author: c.New.Author, URL: c.New.URL, Time: cmp.Or(c.New.ObservedAt, c.Filed.At),
		Source: c.Source.Name, SourceHref: parts.SourcePath(w, c.Source.ID), Trust: parts.SourceStatus(c.Source),
	}
	if c.Message != nil && len(c.Message.Text) > len(quote.Text) {
		return inMessage(quote, c.Message)
	}
	return inContext(quote, newWording(c))
}

// newWording is what was stored, once something has been, since the reviewer may have edited it.
func newWording(c *review.Case) string {
	if c.Result != nil {
		return c.Result.Content
	}
	return c.New.Content
}

func oldLabel(c *review.Case) string {
	switch {
	case c.Status != memory.ItemPending:
		return "The fact at the time"
	case c.Old.Retraction != nil:
		return "Retracted fact"
	default:
		return "Current fact"
	}
}
