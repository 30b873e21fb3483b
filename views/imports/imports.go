// Package imports holds the pages that bring in records from spreadsheets, and that take an import back.
package imports

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"stale/memory"
	"stale/memory/importer"
	"stale/memory/importer/sheets"
	"stale/views/ui"
)

const (
	Page = "/recalls/import"
	// TextPrefix starts the name of a field in which a fixed text is typed.
	TextPrefix = "text:"
)

// Path is the address of an upload's preview, or with a further segment, of something to do with it.
func Path(w ui.Workspace, id string, choices sheets.Choices, segments ...string) string {
	address := w.Path(strings.Join(slices.Concat([]string{Page, id}, segments), "/"))
	if query := choices.Query().Encode(); query != "" {
		address += "?" + query
	}
	return address
}

// UndoPath is the address of the page that takes an import back.
func UndoPath(w ui.Workspace, revision int64) string {
	return w.Path(Page + "/undo/" + strconv.FormatInt(revision, 10))
}

// Preview is an upload as it was read. It has a report or a refusal.
type Preview struct {
	ID      string
	Choices sheets.Choices
	Reading *sheets.Reading
	Report  *sheets.ImportReport
	Refusal *memory.Error
}

var kindWords = map[memory.ImportFile]string{
	memory.ThingsFile:    "Things: lots, batches, shipments or customers",
	memory.FlowsFile:     "Flows: what went into what",
	memory.EvidenceFile:  "Evidence: readings and checks",
	memory.DecisionsFile: "Decisions: releases",
	sheets.Skip:          "Nothing to import",
}

type countRow struct {
	importer.ImportCount

	name string
}

func counts(r *importer.Imported) []countRow {
	rows := []countRow{
		{
			r.Things,
			"Things",
		},
		{r.Flows, "Flows"},
		{r.Evidence, "Evidence"},
		{r.Decisions, "Decisions"},
		{r.Sources, "Sources"},
	}
	return slices.DeleteFunc(rows, func(row countRow) bool { return row.ImportCount == importer.ImportCount{} })
}

// confirmLabel names the button that imports the rows and applies their differences.
func confirmLabel(r *sheets.ImportReport) string {
	switch {
	case r.DifferenceCount > 0 && r.Added() > 0:
		return "Import, and apply " + ui.Plural(r.DifferenceCount, "difference")
	case r.DifferenceCount > 0:
		return "Apply " + ui.Plural(r.DifferenceCount, "difference")
	case r.Changes() > 0:
		return "Import " + ui.Plural(r.Changes(), "record")
	default:
		return ""
	}
}

// elementID names one control of a sheet's card.
func elementID(t *sheets.Table, control string) string {
	return control + "-" + url.PathEscape(t.Label)
}

// dropDown is a list with its field.
type dropDown struct {
	field   ui.Field
	options []ui.Option
}

func (d *dropDown) add(value, label string, current bool) {
	if current {
		d.field.Value = value
	}
	d.options = append(d.options, ui.Option{Value: value, Label: label})
}

func kindList(t *sheets.Table) (d dropDown) {
	d.field = ui.Field{Name: "kind", ID: elementID(t, "kind"), Label: "It holds"}
	if t.Kind == "" {
		d.add("", "Choose what it holds", true)
	}
	for _, kind := range append(slices.Clone(memory.ImportFiles), sheets.Skip) {
		d.add(sheets.Choice(t.Label, string(kind)), kindWords[kind], kind == t.Kind)
	}
	return d
}

func sheetList(t *sheets.Table) (d dropDown) {
	d.field = ui.Field{Name: "sheet", ID: elementID(t, "sheet"), Label: "Sheet"}
	if t.Sheet == "" {
		d.add("", "Choose a sheet", true)
	}
	for _, name := range t.Sheets {
		d.add(sheets.Choice(t.Label, name), name, name == t.Sheet)
	}
	return d
}

func headerList(t *sheets.Table) (d dropDown) {
	const offered, longest = 10, 50
	d.field = ui.Field{Name: "header", ID: elementID(t, "header"), Label: "Headings"}
	for i, row := range t.Top {
		if i < offered || row.Number == t.Header {
			cells := strings.Join(slices.DeleteFunc(slices.Clone(row.Cells), memory.IsBlank), ", ")
			label := fmt.Sprintf("Row %d: %s", row.Number, ui.Truncate(cells, longest))
			d.add(sheets.Choice(t.Label, strconv.Itoa(row.Number)), label, row.Number == t.Header)
		}
	}
	d.add(sheets.Choice(t.Label, "0"), "There are none", t.Header == 0)
	return d
}

// fieldControls is all that sets where one field comes from.
type fieldControls struct {
	lists []dropDown
	// text has a name if the field is given as a text.
	text ui.Field
}

// controlsOf gives a list for each column that a field reads, and one more if it can read another. An entry that is
// the default has no value, so that only what a person changed is sent, and the rest is guessed anew.
func controlsOf(t *sheets.Table, field sheets.Field, choices sheets.Choices) (c fieldControls) {
	subject := t.Subject(field)
	source := t.Sources[field.Name]
	usual := t.Defaults[field.Name]
	isText := len(source.Columns) == 0 &&
		(source.Text != "" || slices.Contains(choices.Columns, sheets.Choice(subject, sheets.TextHeading)))
	isUsual := slices.Equal(source.Columns, usual.Columns) && !isText && usual.Text == "" &&
		(!field.Many || !usual.IsSet())
	newList := func(number int, none, current string) dropDown {
		d := dropDown{field: ui.Field{Name: "column", ID: elementID(t, "column") + "-" + field.Name, Label: field.Label}}
		if number > 0 {
			d.field.ID += "-" + strconv.Itoa(number+1)
			d.field.Label = field.Label + ", column " + strconv.Itoa(number+1)
		}
		add := func(heading, label string) {
			value := sheets.Choice(subject, heading)
			if heading == current && isUsual {
				value = ""
			}
			d.add(value, label, heading == current)
		}
		add("", none)
		for _, heading := range t.Headings {
			add(heading, heading)
		}
		if number == 0 {
			add(sheets.TextHeading, "A fixed or made-up text…")
		}
		return d
	}
	for number, column := range source.Columns {
		c.lists = append(c.lists, newList(number, "Not used", t.Headings[column]))
	}
	switch {
	case isText:
		c.lists = []dropDown{newList(0, "Not used", sheets.TextHeading)}
		c.text = ui.Field{Name: TextPrefix + subject, ID: elementID(t, "text") + "-" + field.Name, Value: source.Text}
	case len(source.Columns) == 0:
		c.lists = []dropDown{newList(0, unsetWords(t, field), "")}
	case field.Many:
		c.lists = append(c.lists, newList(len(c.lists), "Add another column…", ""))
	}
	if field.Required && !source.IsSet() {
		c.lists[0].field.Error = "This one is needed."
	}
	return c
}

// unsetWords says what becomes of a field that has no column.
func unsetWords(t *sheets.Table, field sheets.Field) string {
	switch {
	case field.Required:
		return "Choose a column"
	case t.Kind == memory.EvidenceFile && field.Name == "id":
		return "Made from the row"
	case field.Name == "measures" && t.MeasuresByHeading():
		return "The result's heading"
	case t.Kind == memory.DecisionsFile && field.Name == "evidence":
		return "Every reading of its thing"
	default:
		return "Not used"
	}
}

// offeredFields leaves out those about the far end of a flow, while the sheet has no such flow.
func offeredFields(t *sheets.Table) []sheets.Field {
	return slices.DeleteFunc(slices.Clone(sheets.Fields[t.Kind]), func(field sheets.Field) bool {
		end, _, _ := strings.Cut(field.Name, "_")
		return (end == "from" || end == "to") && end != field.Name && !t.Sources[end].IsSet()
	})
}

// shownFields returns those that have a value in the table's first records.
func shownFields(t *sheets.Table) []sheets.Field {
	return slices.DeleteFunc(slices.Clone(sheets.Fields[t.Kind]), func(field sheets.Field) bool {
		return !slices.ContainsFunc(t.First, func(record sheets.Understood) bool { return record[field.Name] != "" })
	})
}

func shortLabel(field sheets.Field) string {
	label, _, _ := strings.Cut(field.Label, " (")
	return label
}

func orderOptions(t *sheets.Table) (options []ui.Option) {
	for _, reading := range t.Dates.Readings {
		option := ui.Option{Value: sheets.Choice(t.Label, string(reading.Order)), Label: reading.Order.Words()}
		if !reading.Day.IsZero() {
			option.Label += ": " + reading.Day.Format("2 January 2006")
		}
		options = append(options, option)
	}
	return options
}
