package sheets

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/importer"
	"stale/memory/lists"
	"stale/memory/recall/policy"
)

// mapFields sets the table's Sources from the choices, and from its Defaults for the rest.
func (t *Table) mapFields(choices Choices) error {
	t.Sources = mapping{}
	var faults []error
	var unchosen []Field
	for _, field := range Fields[t.Kind] {
		source, given, err := t.chosenSource(field, choices)
		faults = append(faults, err)
		if given {
			t.Sources[field.Name] = source
		} else {
			unchosen = append(unchosen, field)
		}
	}
	chosenSources := maps.Clone(t.Sources)
	for _, field := range unchosen {
		source := t.Defaults[field.Name]
		if !t.Remembered {
			source.Columns = slices.DeleteFunc(slices.Clone(source.Columns), chosenSources.uses)
			if err := t.refuseTwins(field, source); err != nil {
				faults = append(faults, err)
				source = Source{}
			}
		}
		t.Defaults[field.Name] = source
		t.Sources[field.Name] = source
	}
	for _, field := range Fields[t.Kind] {
		made := t.madeText(field.Name)
		if made != "" && !t.Defaults[field.Name].IsSet() {
			t.Defaults[field.Name] = Source{Text: made}
		}
		if made != "" && !t.Sources[field.Name].IsSet() {
			t.Sources[field.Name] = Source{Text: made}
		}
	}
	return cmp.Or(cmp.Or(faults...), t.refuseLacking())
}

// chosenSource prefers columns to a text, since a form sends its text even when a column is picked in its place.
func (t *Table) chosenSource(field Field, choices Choices) (source Source, given bool, err error) {
	headings := allChosen(choices.Columns, t.Subject(field))
	text, hasText := chosen(choices.Values, t.Subject(field))
	for _, heading := range lists.Distinct(slices.Clone(headings)) {
		column := slices.Index(t.Headings, heading)
		if column >= 0 && (field.Many || len(source.Columns) == 0) {
			source.Columns = append(source.Columns, column)
		} else if column < 0 && heading != "" && heading != TextHeading {
			const format = "No column is headed %.80q. Choose another for %s."
			err = memory.FieldErrorf(memory.Invalid, field.Name, format, heading, field.Name)
		}
	}
	wantsText := slices.Contains(headings, TextHeading)
	if len(source.Columns) > 0 || len(headings) > 0 && !wantsText {
		return source, true, err
	}
	if !hasText && wantsText {
		text = t.Defaults[field.Name].Text
	}
	source.Text = memory.Trim(text)
	if _, err := t.parseText(source.Text); err != nil {
		return source, true, memory.FieldErrorf(memory.Invalid, field.Name, "The text for %s %s", field.Name, err)
	}
	return source, hasText || wantsText, nil
}

// refuseTwins refuses to guess between two columns with one heading, for a field that takes only one.
func (t *Table) refuseTwins(field Field, source Source) error {
	if len(source.Columns) != 1 {
		return nil
	}
	column := source.Columns[0]
	isTwin := func(other string) bool { return strings.EqualFold(other, t.given[column]) }
	if !slices.ContainsFunc(t.given[column+1:], isTwin) {
		return nil
	}
	const format = "Two columns are headed %q. Choose the one that holds %s, or rename the other."
	return memory.FieldErrorf(memory.Invalid, field.Name, format, t.given[column], field.Name)
}

// madeText returns the text for the id or the wording of a decision whose sheet has none.
func (t *Table) madeText(field string) string {
	about := t.Sources["about"].Columns
	if t.Kind != memory.DecisionsFile || field != "id" && field != "content" || len(about) == 0 {
		return ""
	}
	subject := "{" + t.Headings[about[0]] + "}"
	if strings.Contains(strings.ToLower(t.sheet.Name+t.FileName+strings.Join(t.given, " ")), "release") {
		return "Release of " + subject
	}
	return "Decision on " + subject
}

func (t *Table) refuseLacking() error {
	var names []string
	for _, field := range Fields[t.Kind] {
		if field.Required && !t.Sources[field.Name].IsSet() {
			names = append(names, field.Name)
		}
	}
	isSet := func(name string) bool { return t.Sources[name].IsSet() }
	if t.Kind == memory.DecisionsFile && !isSet("about") && !isSet("evidence") && !isSet("required") {
		names = append(names, "about or evidence")
	}
	if len(names) == 0 {
		return nil
	}
	return memory.FieldErrorf(
		memory.Invalid, strings.Fields(names[0])[0],
		"No column was found for %s. The headings are: %.300s. Choose the column, or give a fixed value.",
		strings.Join(names, ", "), strings.Join(t.Headings, ", "),
	)
}

// textPart is some fixed words, and the column whose cell follows them.
type textPart struct {
	words  string
	column int
}

const (
	noColumn = -1
	// ownHeading stands for the heading of the column that a reading is in. It is written {column}.
	ownHeading = -2
)

var placeholder = regexp.MustCompile(`\{[^{}]+\}`)

// parseText takes a Source's text apart. Its error completes a sentence that names the text.
func (t *Table) parseText(text string) ([]textPart, error) {
	var parts []textPart
	end := 0
	for _, span := range placeholder.FindAllStringIndex(text, -1) {
		name := text[span[0]+1 : span[1]-1]
		column := t.findHeading(name)
		if column == noColumn && name == "column" {
			column = ownHeading
		} else if column == noColumn {
			return nil, fmt.Errorf("names {%.80s}, and no column has that heading", name)
		}
		parts = append(parts, textPart{text[end:span[0]], column})
		end = span[1]
	}
	return append(parts, textPart{text[end:], noColumn}), nil
}

// findHeading also finds one that is written in another case or with other spacing.
func (t *Table) findHeading(heading string) int {
	if column := slices.Index(t.Headings, heading); column >= 0 {
		return column
	}
	return slices.IndexFunc(t.Headings, func(other string) bool { return key(other) != "" && key(other) == key(heading) })
}

// headingsDigest is the same for two sheets with the same headings, in any order.
func headingsDigest(headings []string) string {
	lower := lists.Map(headings, strings.ToLower)
	return memory.Digest(slices.DeleteFunc(lists.SortedSet(lower), memory.IsBlank)...)
}

// nameDigest is the same for "Lots week 14" and "Lots week 15".
func nameDigest(g guesser) string { return memory.Digest(words(strings.Join(g.names, " "))...) }

// findMapping returns how a sheet with the same headings was last read. If that had another name, the two names must
// not point to different things, since a list of lots and a list of batches may well have the same headings.
func findMapping(mappings []importer.Mapping, g guesser) importer.Mapping {
	headings := headingsDigest(g.headings)
	var alike []importer.Mapping
	for _, mapping := range mappings {
		if mapping.Headings == headings && mapping.Name == nameDigest(g) {
			return mapping
		}
		if mapping.Headings == headings {
			alike = append(alike, mapping)
		}
	}
	for _, mapping := range alike {
		sameKind := cmp.Or(g.kindInName(), mapping.Kind) == mapping.Kind
		sameType := mapping.Values["type"] == "" || cmp.Or(g.typeInName(), mapping.Values["type"]) == mapping.Values["type"]
		// Two instruments may print the same headings, and only the name tells their logs apart.
		sameSource := mapping.Values["source"] == ""
		if sameKind && sameType && sameSource && mapping.Kind != Skip {
			return mapping
		}
	}
	return importer.Mapping{}
}

func (t *Table) rememberedSources() mapping {
	sources := mapping{}
	for _, field := range Fields[t.Kind] {
		columns := lists.Map(t.remembered.Columns[field.Name], t.findHeading)
		source := Source{Columns: lists.Without(columns, []int{noColumn}), Text: t.remembered.Values[field.Name]}
		if _, err := t.parseText(source.Text); err == nil {
			sources[field.Name] = source
		}
	}
	return sources
}

// toRemember returns how the table was read, for the next sheet with its headings.
func (t *Table) toRemember() importer.Mapping {
	remembered := importer.Mapping{
		Headings:  headingsDigest(t.given),
		Name:      nameDigest(t.guesser(nil, nil, nil)),
		Kind:      t.Kind,
		Columns:   map[string][]string{},
		Values:    map[string]string{},
		DateOrder: cmp.Or(t.Dates.Order, t.remembered.DateOrder),
	}
	for name, source := range t.Sources {
		if len(source.Columns) > 0 {
			remembered.Columns[name] = lists.Map(source.Columns, func(column int) string { return t.Headings[column] })
		} else if source.Text != "" {
			remembered.Values[name] = source.Text
		}
	}
	return remembered
}

// guessUnlistedRecipients has a column of customers add them, unless one of the sheets lists customers.
func guessUnlistedRecipients(tables []*Table, choices Choices, packs policy.Packs) {
	for _, t := range tables {
		to := t.Sources["to"].Columns
		_, hasColumn := chosen(choices.Columns, t.Subject(toType))
		_, hasText := chosen(choices.Values, t.Subject(toType))
		if t.fixedKind || t.Remembered || len(to) != 1 || t.Defaults[toType.Name].IsSet() {
			continue
		}
		recipient := t.guesser(packs, t.given, nil).typeInColumn(to[0])
		mayList := func(other *Table) bool {
			return other.Sources["type"].Text == recipient || len(other.Sources["type"].Columns) > 0
		}
		if !packs.IsRecipient(recipient) || slices.ContainsFunc(tables, mayList) {
			continue
		}
		t.Defaults[toType.Name] = Source{Text: recipient}
		if !hasColumn && !hasText {
			t.Sources[toType.Name] = Source{Text: recipient}
		}
	}
}
