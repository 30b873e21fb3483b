package importer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"stale/memory"
)

// RowErrors keeps the first errors of each kind of sheet, and counts them all.
type RowErrors struct {
	listed map[memory.ImportFile][]memory.RowError
	count  int
	// codes counts the errors by their code.
	codes map[memory.Code]int
}

// Add takes the file, sheet and row from place, and the column from the refusal's field.
func (e *RowErrors) Add(place memory.RowError, refusal *memory.Error) {
	if e.listed == nil {
		e.listed = map[memory.ImportFile][]memory.RowError{}
		e.codes = map[memory.Code]int{}
	}
	e.count++
	e.codes[refusal.Code]++
	if len(e.listed[place.File]) < maxListed {
		place.Column = refusal.Details.Field
		place.Message = refusal.Message
		e.listed[place.File] = append(e.listed[place.File], place)
	}
}

// Refusal reports these errors together with any others. It is nil if there are none.
func (e *RowErrors) Refusal(others RowErrors) error {
	count := e.count + others.count
	if count == 0 {
		return nil
	}
	code := memory.Invalid
	for _, shared := range []memory.Code{memory.Conflict, memory.TooLarge} {
		if e.codes[shared]+others.codes[shared] == count {
			code = shared
		}
	}
	var rows []memory.RowError
	for _, file := range append([]memory.ImportFile{memory.AnyFile}, memory.ImportFiles...) {
		ofFile := slices.Concat(e.listed[file], others.listed[file])
		slices.SortStableFunc(ofFile, func(a, b memory.RowError) int {
			return cmp.Or(cmp.Compare(a.Sheet, b.Sheet), cmp.Compare(a.Row, b.Row))
		})
		rows = append(rows, ofFile...)
	}
	first := rows[0]
	more := ""
	if count > 1 {
		more = fmt.Sprintf(" There are %s errors in all; see details.rows.", humanize.Comma(int64(count)))
	}
	refusal := memory.Errorf(code, "Nothing was imported. In %s: %s%s", first.Place(), first.Message, more)
	return refusal.With(memory.Details{Field: string(first.File), Rows: rows, RowCount: count})
}
