package importer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"stale/memory"
)

// RowErrors keeps the first errors of each file, and counts them all.
type RowErrors struct {
	listed map[memory.ImportFile][]memory.RowError
	count  int
	// codes counts the errors by their code.
	codes map[memory.Code]int
}

// Add takes the column from the refusal's field.
func (e *RowErrors) Add(file memory.ImportFile, row int, refusal *memory.Error) {
	if e.listed == nil {
		e.listed = map[memory.ImportFile][]memory.RowError{}
		e.codes = map[memory.Code]int{}
	}
	e.count++
	e.codes[refusal.Code]++
	if len(e.listed[file]) < maxListed {
		e.listed[file] = append(
			e.listed[file],
			memory.RowError{File: file, Row: row, Column: refusal.Details.Field, Message: refusal.Message},
		)
	}
}

// Refusal reports these errors together with any others. It is nil if there are none.
func (e *RowErrors) Refusal(others RowErrors) error {
	count := e.count + others.count
	code := memory.Invalid
	if count == 0 {
		return nil
	}
	for _, shared := range []memory.Code{memory.Conflict, memory.TooLarge} {
		if e.codes[shared]+others.codes[shared] == count {
			code = shared
		}
	}
	var rows []memory.RowError
	for _, file := range memory.ImportFiles {
		rows = append(rows, slices.SortedStableFunc(slices.Values(slices.Concat(e.listed[file], others.listed[file])),
			func(a, b memory.RowError) int { return cmp.Compare(a.Row, b.Row) })...)
	}
	first := rows[0]
	place := string(first.File)
	more := ""
	if first.Row > 0 {
		place += fmt.Sprint(", row ", first.Row)
	}
	if count > 1 {
		more = fmt.Sprintf(" There are %s errors in all; see details.rows.", humanize.Comma(int64(count)))
	}
	return memory.Errorf(
		code, "Nothing was imported. In %s: %s%s", place, first.Message, more,
	).With(
		memory.Details{Field: string(first.File), Rows: rows, RowCount: count},
	)
}
