package memory

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
)

// RowError is what is wrong with one row of a file. Row is zero when it is about the whole file.
type RowError struct {
	File    ImportFile `json:"file"`
	Row     int        `json:"row,omitzero"`
	Column  string     `json:"column,omitzero"`
	Message string     `json:"error"`
}

// RowErrors keeps the first errors of each file, and counts them all.
type RowErrors struct {
	listed map[ImportFile][]RowError
	count  int
	// codes counts the errors by their code.
	codes map[Code]int
}

// Add takes the column from the refusal's field.
func (e *RowErrors) Add(file ImportFile, row int, refusal *Error) {
	if e.listed == nil {
		e.listed, e.codes = map[ImportFile][]RowError{}, map[Code]int{}
	}
	e.count++
	e.codes[refusal.Code]++
	if len(e.listed[file]) < maxListed {
		e.listed[file] = append(e.listed[file], RowError{file, row, refusal.Details.Field, refusal.Message})
	}
}

// Refusal reports these errors together with any others. It is nil if there are none.
func (e *RowErrors) Refusal(others RowErrors) error {
	count, code := e.count+others.count, Invalid
	if count == 0 {
		return nil
	}
	for _, shared := range []Code{Conflict, TooLarge} {
		if e.codes[shared]+others.codes[shared] == count {
			code = shared
		}
	}
	var rows []RowError
	for _, file := range ImportFiles {
		rows = append(rows, slices.SortedStableFunc(slices.Values(slices.Concat(e.listed[file], others.listed[file])),
			func(a, b RowError) int { return cmp.Compare(a.Row, b.Row) })...)
	}
	first := rows[0]
	place, more := string(first.File), ""
	if first.Row > 0 {
		place += fmt.Sprint(", row ", first.Row)
	}
	if count > 1 {
		more = fmt.Sprintf(" There are %s errors in all; see details.rows.", humanize.Comma(int64(count)))
	}
	return Errorf(code, "Nothing was imported. In %s: %s%s", place, first.Message, more).with(Details{Field: string(first.File), Rows: rows, RowCount: count})
}
