package sheets

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/calendar"
	"stale/memory/lists"
)

// Choices settles what the files leave open, and overrides what was guessed or remembered.
// Each SHEET is a Table's Label.
type Choices struct {
	DateOrder  calendar.Order `json:"date_order,omitzero" jsonschema:"The order of day, month and year in dates such as 03/04/2026, when no row settles it."`
	TimeZone   string         `json:"time_zone,omitzero"  jsonschema:"The zone of times that name none, such as Europe/Berlin. The workspace's by default." max:"64"`
	Kinds      []string       `json:"kind,omitzero"       jsonschema:"Each is SHEET=KIND: things, flows, evidence, decisions, or skip." max:"50"`
	Columns    []string       `json:"column,omitzero"     jsonschema:"Each is SHEET.FIELD=HEADING, such as things.id=Batch no. Repeat it for several columns. With no heading, the field is left out." max:"900"`
	Values     []string       `json:"value,omitzero"      jsonschema:"Each is SHEET.FIELD=TEXT, such as Lots.type=lot. {Heading} in the text stands for that column." max:"500"`
	Sheets     []string       `json:"sheet,omitzero"      jsonschema:"Each is FILE=NAME: the sheet to read from a workbook that is sent as things, flows, evidence or decisions." max:"4"`
	Headers    []string       `json:"header,omitzero"     jsonschema:"Each is SHEET=ROW: the number of the row of headings, or 0 if there is none." max:"50"`
	DateOrders []string       `json:"dates,omitzero"      jsonschema:"Each is SHEET=ORDER: the date_order of one sheet." max:"50"`
}

const (
	// Skip is the kind of a sheet that is not to be imported.
	Skip memory.ImportFile = "skip"
	// TextHeading, in the place of a heading, says that a field is given as a text.
	TextHeading = "(text)"
)

// Query spells the choices as a form's fields.
func (c Choices) Query() url.Values {
	values := url.Values{
		"date_order": {string(c.DateOrder)},
		"time_zone":  {c.TimeZone},
		"kind":       c.Kinds,
		"column":     c.Columns,
		"value":      c.Values,
		"sheet":      c.Sheets,
		"header":     c.Headers,
		"dates":      c.DateOrders,
	}
	maps.DeleteFunc(values, func(_ string, list []string) bool { return strings.Join(list, "") == "" })
	return values
}

// WithoutFields drops the choices about one sheet's fields and dates.
func (c Choices) WithoutFields(label string) Choices {
	isOfSheet := func(entry string) bool { return sheetOf(entry) == label }
	c.Columns = slices.DeleteFunc(slices.Clone(c.Columns), isOfSheet)
	c.Values = slices.DeleteFunc(slices.Clone(c.Values), isOfSheet)
	c.DateOrders = withoutSubject(c.DateOrders, label)
	return c
}

// Without drops all the choices about one sheet.
func (c Choices) Without(label string) Choices {
	c.Kinds = withoutSubject(c.Kinds, label)
	c.Sheets = withoutSubject(c.Sheets, label)
	c.Headers = withoutSubject(c.Headers, label)
	return c.WithoutFields(label)
}

// Among keeps the choices about some sheets alone.
func (c Choices) Among(labels []string) Choices {
	for _, entry := range slices.Concat(c.Kinds, c.Headers, c.DateOrders) {
		if label, _, _ := strings.Cut(entry, "="); !slices.Contains(labels, label) {
			c = c.Without(label)
		}
	}
	for _, entry := range slices.Concat(c.Columns, c.Values) {
		if label := sheetOf(entry); !slices.Contains(labels, label) {
			c = c.Without(label)
		}
	}
	return c
}

func withoutSubject(entries []string, subject string) []string {
	return slices.DeleteFunc(
		slices.Clone(entries),
		func(entry string) bool { return strings.HasPrefix(entry, subject+"=") },
	)
}

// Choice spells one entry of a list of choices.
func Choice(subject, value string) string { return subject + "=" + value }

// sheetOf takes an entry of Columns or Values. A sheet's label may have dots, and a field's name has none.
func sheetOf(entry string) string {
	subject, _, _ := strings.Cut(entry, "=")
	return subject[:max(strings.LastIndex(subject, "."), 0)]
}

func allChosen(entries []string, subject string) (values []string) {
	for _, entry := range entries {
		if value, found := strings.CutPrefix(entry, Choice(subject, "")); found {
			values = append(values, value)
		}
	}
	return values
}

func chosen(entries []string, subject string) (value string, found bool) {
	if values := allChosen(entries, subject); len(values) > 0 {
		return values[0], true
	}
	return "", false
}

// check refuses a choice that would otherwise be ignored.
func (c Choices) check(tables []*Table) error {
	labels := memory.ImportFile("").Values()
	var subjects []string
	for _, kind := range memory.ImportFiles {
		subjects = append(subjects, lists.Map(Fields[kind], func(f Field) string { return string(kind) + "." + f.Name })...)
	}
	for _, t := range tables {
		if !t.fixedKind {
			labels = append([]string{t.Label}, labels...)
			subjects = append(lists.Map(Fields[t.Kind], t.Subject), subjects...)
		}
	}
	return cmp.Or(
		checkSubjects("kind", c.Kinds, labels),
		checkSubjects("column", c.Columns, subjects),
		checkSubjects("value", c.Values, subjects),
		checkSubjects("sheet", c.Sheets, labels),
		checkSubjects("header", c.Headers, labels),
		checkSubjects("dates", c.DateOrders, labels),
	)
}

func checkSubjects(field string, entries, subjects []string) error {
	for _, entry := range entries {
		if subject, _, found := strings.Cut(entry, "="); !found || !slices.Contains(subjects, subject) {
			const format = "%s cannot be %.80q. Write NAME=VALUE, where NAME is one of: %.600s."
			return memory.FieldErrorf(memory.Invalid, field, format, field, entry, strings.Join(subjects, ", "))
		}
	}
	return nil
}
