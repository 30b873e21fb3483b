package sheets

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/calendar"
)

// Choices settles what the files leave open, and overrides what was guessed.
type Choices struct {
	DateOrder calendar.Order `json:"date_order,omitzero" jsonschema:"The order of day, month and year in dates such as 03/04/2026, when no row settles it."`
	TimeZone  string         `json:"time_zone,omitzero"  jsonschema:"The zone of times that name none, such as Europe/Berlin. The workspace's by default." max:"64"`
	Columns   []string       `json:"column,omitzero"     jsonschema:"Each is FILE.COLUMN=HEADING, such as things.id=Batch no. With no heading, the column is left out." max:"50"`
	Sheets    []string       `json:"sheet,omitzero"      jsonschema:"Each is FILE=NAME: the sheet to read from a workbook." max:"4"`
	Headers   []string       `json:"header,omitzero"     jsonschema:"Each is FILE=ROW: the number of the row of headings, or 0 if there is none." max:"4"`
}

// Values spells the choices as a form's fields.
func (c Choices) Values() url.Values {
	values := url.Values{
		"date_order": {string(c.DateOrder)},
		"time_zone":  {c.TimeZone},
		"column":     c.Columns,
		"sheet":      c.Sheets,
		"header":     c.Headers,
	}
	for name, list := range values {
		if strings.Join(list, "") == "" {
			delete(values, name)
		}
	}
	return values
}

// Choice spells one entry of Columns, Sheets or Headers.
func Choice(subject, value string) string { return subject + "=" + value }

func chosen(entries []string, subject string) (value string, found bool) {
	for _, entry := range entries {
		value, found = strings.CutPrefix(entry, Choice(subject, ""))
		if found {
			return value, true
		}
	}
	return "", false
}

// check refuses a choice that would otherwise be ignored, and returns the zone.
func (c Choices) check() (*time.Location, error) {
	if err := memory.CheckFields(c); err != nil {
		return nil, err
	}
	var columns []string
	files := memory.ImportFile("").Values()
	for _, file := range memory.ImportFiles {
		for _, column := range Columns[file] {
			columns = append(columns, Subject(file, column))
		}
	}
	if err := cmp.Or(
		checkSubjects("column", c.Columns, columns), checkSubjects("sheet", c.Sheets, files),
		checkSubjects("header", c.Headers, files),
	); err != nil {
		return nil, err
	}
	zone, found := calendar.Zone(strings.TrimSpace(c.TimeZone))
	if !found {
		return nil, memory.FieldErrorf(
			memory.Invalid, "time_zone",
			"There is no time zone %.64q. Name one such as UTC, Europe/Berlin or America/Chicago.", c.TimeZone,
		)
	}
	return zone, nil
}

// Subject names a column in a choice.
func Subject(file memory.ImportFile, column Column) string { return string(file) + "." + column.Name }

func checkSubjects(field string, entries, subjects []string) error {
	for _, entry := range entries {
		if subject, _, found := strings.Cut(entry, "="); !found || !slices.Contains(subjects, subject) {
			return memory.FieldErrorf(
				memory.Invalid, field, "%s cannot be %.80q. Write NAME=VALUE, where NAME is one of: %s.", field, entry,
				strings.Join(subjects, ", "),
			)
		}
	}
	return nil
}
