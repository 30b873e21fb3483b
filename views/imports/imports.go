// Package imports holds the pages that bring in records from spreadsheets.
package imports

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"stale/memory"
	"stale/memory/importer"
	"stale/memory/importer/sheets"
	"stale/views/ui"
)

const Page = "/recalls/import"

// Path is the address of an upload's preview, or with a further segment, of something to do with it.
func Path(w ui.Workspace, id string, choices sheets.Choices, segments ...string) string {
	path := w.Path(strings.Join(slices.Concat([]string{Page, id}, segments), "/"))
	if query := choices.Values().Encode(); query != "" {
		path += "?" + query
	}
	return path
}

// Preview is an upload as it was read. It has a report or a refusal.
type Preview struct {
	ID      string
	Choices sheets.Choices
	Reading *sheets.Reading
	Report  *sheets.ImportReport
	Refusal *memory.Error
}

var fileWords = map[memory.ImportFile]struct{ title, holds string }{
	memory.ThingsFile:    {"Things", "Lots, batches, shipments and customers."},
	memory.FlowsFile:     {"Flows", "What went into what: a lot into a batch, a batch into a shipment."},
	memory.EvidenceFile:  {"Evidence", "Readings and checks, each with its source and time."},
	memory.DecisionsFile: {"Decisions", "Releases, with a row for each piece of evidence that they rest on."},
}

func title(file memory.ImportFile) string { return fileWords[file].title }

func columnNames(file memory.ImportFile) (names []string) {
	for _, column := range sheets.Columns[file] {
		names = append(names, column.Name)
	}
	return names
}

type countRow struct {
	name string
	importer.ImportCount
}

func (p Preview) counts() []countRow {
	r := p.Report
	return slices.DeleteFunc(
		[]countRow{
			{"Things", r.Things},
			{"Flows", r.Flows},
			{"Evidence", r.Evidence},
			{"Decisions", r.Decisions},
			{"Sources", r.Sources},
		},
		func(row countRow) bool { return row.ImportCount == importer.ImportCount{} },
	)
}

// fileError returns what keeps a file from being read, if anything does.
func (p Preview) fileError(file memory.ImportFile) (fault memory.RowError) {
	if p.Refusal != nil {
		for _, row := range p.Refusal.Details.Rows {
			if row.File == file && row.Row == 0 {
				return row
			}
		}
	}
	return fault
}

func (p Preview) fileName(file memory.ImportFile) string {
	for _, table := range p.Reading.Tables {
		if table.File == file {
			return table.Name
		}
	}
	return ""
}

// choice is a list whose guessed entry has no value, so that only what a person changed is sent, and the rest is guessed anew.
type choice struct {
	field   ui.Field
	options []ui.Option
}

func (c *choice) add(value, label string, guessed, current bool) {
	if guessed {
		value = ""
	}
	if current {
		c.field.Value = value
	}
	c.options = append(c.options, ui.Option{Value: value, Label: label})
}

func sheetChoice(t *sheets.Table) (c choice) {
	c.field = ui.Field{Name: "sheet", ID: "sheet-" + string(t.File), Label: "Sheet"}
	if t.Sheet == "" {
		c.add("", "Choose a sheet", true, true)
	}
	for _, name := range t.Sheets {
		c.add(sheets.Choice(string(t.File), name), name, false, name == t.Sheet)
	}
	return c
}

func headerChoice(t *sheets.Table) (c choice) {
	const offered, longest = 10, 50
	c.field = ui.Field{Name: "header", ID: "header-" + string(t.File), Label: "Headings"}
	for i, row := range t.Top {
		if i < offered || row.Number == t.Header || row.Number == t.GuessedHeader {
			words := strings.Join(slices.DeleteFunc(slices.Clone(row.Cells), func(cell string) bool { return cell == "" }), ", ")
			label := fmt.Sprintf("Row %d: %s", row.Number, ui.Truncate(words, longest))
			c.add(
				sheets.Choice(string(t.File), strconv.Itoa(row.Number)), label, row.Number == t.GuessedHeader,
				row.Number == t.Header,
			)
		}
	}
	c.add(sheets.Choice(string(t.File), "0"), "There are none", false, t.Header == 0)
	return c
}

func columnChoice(t *sheets.Table, at int) (c choice) {
	column := sheets.Columns[t.File][at]
	subject := sheets.Subject(t.File, column)
	c.field = ui.Field{Name: "column", ID: "column-" + string(t.File) + "-" + column.Name, Label: column.Name}
	none := "Not used"
	if column.Required {
		none = "Choose a column"
	}
	c.add(sheets.Choice(subject, ""), none, t.Guessed[at] < 0, t.Places[at] < 0)
	for i, heading := range t.Headings {
		c.add(sheets.Choice(subject, heading), heading, t.Guessed[at] == i, t.Places[at] == i)
	}
	if column.Required && t.Places[at] < 0 {
		c.field.Error = "This one is needed."
	}
	return c
}

func orderOptions(dates sheets.Dates) (options []ui.Option) {
	for _, reading := range dates.Readings {
		option := ui.Option{Value: string(reading.Order), Label: reading.Order.Words()}
		if !reading.Day.IsZero() {
			option.Label += ": " + reading.Day.Format("2 January 2006")
		}
		options = append(options, option)
	}
	return options
}

// commonZones are suggested. Any other name can be typed.
var commonZones = strings.Fields(
	`UTC Europe/London Europe/Dublin Europe/Lisbon Europe/Paris Europe/Berlin Europe/Madrid Europe/Rome Europe/Amsterdam
	Europe/Warsaw Europe/Athens Europe/Istanbul America/New_York America/Chicago America/Denver America/Los_Angeles America/Toronto America/Mexico_City
	America/Sao_Paulo Africa/Lagos Africa/Johannesburg Asia/Dubai Asia/Kolkata Asia/Singapore Asia/Shanghai Asia/Tokyo Australia/Sydney Pacific/Auckland`,
)
