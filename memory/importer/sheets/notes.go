package sheets

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"stale/memory"
	"stale/memory/calendar"
	"stale/memory/lists"
)

// unusedColumns returns those that hold something in the first rows, and that no field reads.
func (t *Table) unusedColumns() (unused []int) {
	inText := map[int]bool{}
	for _, source := range t.Sources {
		parts, _ := t.parseText(source.Text)
		for _, part := range parts {
			inText[part.column] = true
		}
	}
	for column := range t.Headings {
		if !t.Sources.uses(column) && !inText[column] && len(t.firstCells(column)) > 0 {
			unused = append(unused, column)
		}
	}
	return unused
}

// firstCells returns what a column holds in the first rows below the headings.
func (t *Table) firstCells(column int) (cells []string) {
	for _, row := range t.Top {
		if row.index >= t.start && column < len(row.Cells) && row.Cells[column] != "" {
			cells = append(cells, row.Cells[column])
		}
	}
	return cells
}

// notes says what was assumed or left out, so that nothing is in silence.
func (t *Table) notes() (notes []string) {
	note := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	if t.Kind == Skip {
		return []string{"The sheet " + t.Label + " is skipped."}
	}
	if t.Kind == memory.EvidenceFile && !t.Sources["id"].IsSet() {
		note("In %s, each reading's code is made from its thing, measure, source and date.", t.Label)
	}
	if t.restsOnAllEvidence() {
		note("In %s, no column names evidence, so each decision is supported by every reading of its thing.", t.Label)
	}
	if unused := t.unusedColumns(); len(unused) > 0 {
		headings := lists.Map(unused, func(column int) string { return t.Headings[column] })
		note("In %s, these columns are not used: %.300s.", t.Label, strings.Join(headings, ", "))
	}
	if len(t.Skipped) > 0 {
		const shown = 20
		numbers := strings.Join(lists.Map(lists.First(t.Skipped, shown), strconv.Itoa), ", ")
		if more := len(t.Skipped) - shown; more > 0 {
			numbers += fmt.Sprintf(" and %d more", more)
		}
		note("In %s, these rows are skipped as notes or totals: %s.", t.Label, numbers)
	}
	return notes
}

func (t *Table) restsOnAllEvidence() bool {
	return t.Kind == memory.DecisionsFile && !t.Sources["evidence"].IsSet()
}

var (
	signOffHeading = regexp.MustCompile(`(?i)sign|verif|approv|checked|confirm|review|authori[sz]|witness|initials`)
	clockCell      = regexp.MustCompile(`^\d{1,2}:\d\d`)
	numberCell     = regexp.MustCompile(`^[\d.,]+$`)
)

// warnings points out an unused column that would change what a recall makes of the readings.
func (t *Table) warnings() (warnings []string) {
	if t.Kind != memory.EvidenceFile {
		return nil
	}
	isDate := func(cell string) bool {
		_, err := calendar.Parse(cell, t.Dates.fromDayNumber)
		return err == nil && (!numberCell.MatchString(cell) || strings.Count(cell, ".") == 2)
	}
	if !t.fixedKind && !t.Sources["measures"].IsSet() && !t.MeasuresByHeading() {
		const format = "In %s, nothing says what the readings measure. A recall then lets any of them stand in for another."
		warnings = append(warnings, fmt.Sprintf(format, t.Label))
	}
	dated := t.Sources["observed_at"].IsSet()
	for _, column := range t.unusedColumns() {
		heading := t.Headings[column]
		cells := t.firstCells(column)
		mostly := func(test func(string) bool) bool {
			return 2*len(slices.DeleteFunc(slices.Clone(cells), test)) < len(cells)
		}
		var looksLike string
		switch {
		case mostly(isDate) && !dated:
			looksLike = "a date. Without one, any recall of a source takes in all its readings"
		case mostly(isDate):
			looksLike = "a date. Check that the date in use is the one on which the reading was taken"
		case mostly(clockCell.MatchString) && !t.Sources["time"].IsSet():
			looksLike = "a time. Without it, a reading stands for its whole day"
		case signOffHeading.MatchString(heading) && !t.Sources["verified"].IsSet() && !t.Sources["signed_by"].IsSet():
			looksLike = "a sign-off. Without it, every reading counts as verified"
		default:
			continue
		}
		warnings = append(
			warnings,
			fmt.Sprintf("In %s, the column “%s” is not used, and looks like %s.", t.Label, heading, looksLike),
		)
	}
	return warnings
}
