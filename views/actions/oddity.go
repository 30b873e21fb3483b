package actions

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"stale/memory"
	"stale/memory/oddity"
	"stale/views/parts"
	"stale/views/ui"
)

// fieldName returns a path without the root that every argument of a tool call has.
func fieldName(path string) string { return parts.Label(strings.TrimPrefix(path, "input."), 80) }

// toneOf is red for what contradicts something known, and amber for what is only unusual.
func toneOf(kind oddity.Kind) ui.Tone {
	if kind <= oddity.Exceeds {
		return ui.Bad
	}
	return ui.Warn
}

// sideLabels holds what the two sides of each kind of comparison are called.
var sideLabels = map[oddity.Kind][2]string{
	oddity.Differs:   {"This call", "On record"},
	oddity.Exceeds:   {"This call", "On record"},
	oddity.Changed:   {"This call", "Earlier calls"},
	oddity.Large:     {"This call", "Largest before"},
	oddity.LookAlike: {"This sender", "Known sender"},
}

// marked is a text, cut around the part in which it differs from another.
type marked struct{ before, differing, after string }

// markDifference marks nothing in texts that have little in common, where all would be marked.
func markDifference(text, other string) marked {
	a, b := []rune(text), []rune(other)
	shorter := min(len(a), len(b))
	head, tail := 0, 0
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	if 2*(head+tail) < max(len(a), len(b)) {
		return marked{before: text}
	}
	return marked{string(a[:head]), string(a[head : len(a)-tail]), string(a[len(a)-tail:])}
}

// sides returns a finding's two values as they are shown.
func sides(f oddity.Finding) (this, other marked) {
	if f.Kind == oddity.Large || f.Kind == oddity.Exceeds {
		return marked{
				before: parts.Figure(memory.Amount(f.This.Text)),
			}, marked{
				before: parts.Figure(memory.Amount(f.Other.Text)),
			}
	}
	return markDifference(f.This.Text, f.Other.Text), markDifference(f.Other.Text, f.This.Text)
}

// hasSides reports whether a finding compares two values that no earlier one has.
func hasSides(earlier []oddity.Finding, f oddity.Finding) bool {
	_, compares := sideLabels[f.Kind]
	return compares && !slices.ContainsFunc(earlier, func(e oddity.Finding) bool {
		return e.This.Text == f.This.Text && e.Other.Text == f.Other.Text
	})
}

// allClear words the lack of findings, which says little if there was little to look up.
func allClear(r *oddity.Report) string {
	isUnconfirmed := func(a oddity.Argument) bool {
		return a.IsDestination && a.Origin != memory.OriginTrusted && a.Use.Count == 0
	}
	if r.Earlier == 0 && len(r.Together) == 0 || slices.ContainsFunc(r.Arguments, isUnconfirmed) {
		return "There is too little here to tell. Check it outside Stale."
	}
	return "Nothing stands out."
}

// checked says what a call with no findings was held against, and what it could not be.
func checked(r *oddity.Report) []string {
	var said []string
	for _, paths := range r.Together {
		if len(paths) > 1 && len(said) < 3 {
			said = append(said, "One trusted record holds its "+fieldNames(paths)+".")
		}
	}
	var unvouched []string
	for _, a := range r.Arguments {
		if a.IsDestination && a.Origin != memory.OriginTrusted && !slices.Contains(unvouched, a.Path) {
			unvouched = append(unvouched, a.Path)
		}
	}
	if len(unvouched) > 0 {
		said = append(said, "No trusted record confirms its "+fieldNames(unvouched)+".")
	}
	switch {
	case r.Tool == "":
		said = append(said, "It names no tool, so it was not compared with earlier calls.")
	case r.Earlier == 0:
		said = append(said, "No earlier call of this tool has run, so there is none to compare it with.")
	default:
		said = append(said, "It was compared with "+ui.Plural(r.Earlier, "earlier call")+" of this tool.")
	}
	if r.Omitted > 0 {
		said = append(said, "Its last "+ui.Plural(r.Omitted, "value")+" went unexamined.")
	}
	return said
}

func fieldNames(paths []string) string {
	const most = 6
	var names []string
	for _, path := range paths[:min(len(paths), most)] {
		names = append(names, fieldName(path))
	}
	if len(paths) > most {
		names = append(names, ui.Number(len(paths)-most)+" more")
	}
	return english.WordSeries(names, "and")
}

func amountsSentence(a *oddity.Amounts) string {
	calls := "The last " + ui.Plural(a.Count, "call")
	if a.Count == 1 {
		calls = "The one earlier call"
	}
	if a.Party != "" {
		calls += " for this " + fieldName(a.Party)
	}
	sentence := calls + " had " + parts.Figure(a.Least)
	if a.Least != a.Most {
		sentence += " to " + parts.Figure(a.Most)
	}
	if a.Least != a.Most && a.Count > 2 {
		sentence += ", with a median of " + parts.Figure(a.Median)
	}
	return sentence
}

// findingOn returns the sharpest finding about an argument.
func findingOn(r *oddity.Report, a oddity.Argument) (oddity.Finding, bool) {
	at := slices.IndexFunc(r.Findings, func(f oddity.Finding) bool { return f.Path == a.Path && f.This.Text == a.Text })
	if at < 0 {
		return oddity.Finding{}, false
	}
	return r.Findings[at], true
}
