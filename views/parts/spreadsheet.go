package parts

import "regexp"

const (
	CSVType = "text/csv; charset=utf-8"
	// ByteOrderMark begins a CSV file. Without it Excel misreads UTF-8.
	ByteOrderMark = "\ufeff"
	// Unfinished ends an export that could not be completed.
	Unfinished = "INCOMPLETE: Stale could not finish this export. Discard this file and export again."
)

// formulaStart also looks inside a cell, because a spreadsheet that splits at semicolons or tabs ignores the quotes.
var formulaStart = regexp.MustCompile(`(^|[;\t\r\n])([ "]*[=+\-@＝＋－＠])`)

// AsText keeps a spreadsheet from running a user's words as a formula.
func AsText(cell string) string { return formulaStart.ReplaceAllString(cell, "$1'$2") }
