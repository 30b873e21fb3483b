package sheets

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"stale/memory"
	"stale/memory/importer"
)

// record is one row, with its cells in the order of the file's Columns.
type record struct {
	number int
	cells  []string
}

// records yields the rows below the headings that hold data. Each record's cells last until the next.
func (t *Table) records(faults *importer.RowErrors) iter.Seq[record] {
	return func(yield func(record) bool) {
		var header []string
		if t.start > 0 {
			header = t.sheet.Rows[t.start-1]
		}
		cells := make([]string, len(t.Places))
		t.Skipped = nil
		for i := t.start; i < len(t.sheet.Rows); i++ {
			row := t.sheet.Rows[i]
			number := t.sheet.Number(i)
			for column, at := range t.Places {
				cells[column] = ""
				if at != unmapped && at < len(row) {
					cells[column] = trim(row[at])
				}
			}
			switch count := filled(row); {
			case count == 0 || slices.EqualFunc(row, header, func(a, b string) bool { return strings.EqualFold(trim(a), trim(b)) }):
				continue
			case isAside(row, count, t.sheet.Rows[i+1:]):
				t.Skipped = append(t.Skipped, number)
				continue
			case t.sheet.Separator != 0 && header != nil && len(row) > len(header) && filled(row[len(header):]) > 0:
				faults.Add(t.File, number, memory.Errorf(
					memory.Invalid,
					"The row has %d cells, and there are %d headings. Put quotation marks round any value that contains %q.",
					len(row), len(header), t.sheet.Separator,
				))
			}
			if !yield(record{number, cells}) {
				return
			}
		}
	}
}

var totalLabel = regexp.MustCompile(`(?i)^(?:(?:grand )?totals?|sum|count):?$`)

// isAside reports whether a row is words on their own, or a last line of totals. A lone id is neither.
func isAside(row []string, count int, below [][]string) bool {
	first := trim(row[slices.IndexFunc(row, func(cell string) bool { return trim(cell) != "" })])
	if count == 1 && strings.Contains(first, " ") || strings.HasPrefix(first, "# ") {
		return true
	}
	return totalLabel.MatchString(first) && !slices.ContainsFunc(below, func(row []string) bool { return filled(row) > 1 })
}

// shown is how many rows a preview shows of each file.
const shown = 3

// rowReader turns one table's records into typed rows.
type rowReader struct {
	*Reading

	table  *Table
	number int
}

func (r *Reading) readRows(t *Table) error {
	reader := rowReader{Reading: r, table: t}
	for record := range t.records(&r.rows.Unread) {
		reader.number = record.number
		reader.read(record.cells)
		t.Rows++
		if t.Rows <= shown {
			t.First = append(t.First, slices.Clone(record.cells))
		}
		if r.rows.Len() > importer.MaxImportRows {
			return importer.TooManyRows()
		}
	}
	return nil
}

// read leaves each cell as it was understood.
func (r *rowReader) read(c []string) {
	in := &r.rows
	switch r.table.File {
	case memory.ThingsFile:
		c[0], c[1], c[3] = r.id("id", c[0]), keyword(c[1]), strings.TrimPrefix(optional(c[3]), "mailto:")
		in.Things = append(in.Things, importer.ThingRow{Row: r.number, ID: c[0], Type: c[1], Name: c[2], Email: c[3]})
	case memory.FlowsFile:
		c[0], c[1] = r.id("from", c[0]), r.id("to", c[1])
		in.Flows = append(in.Flows, importer.FlowRow{Row: r.number, From: c[0], To: c[1]})
	case memory.EvidenceFile:
		c[0], c[1], c[3], c[4], c[6] = r.id(
			"id", c[0],
		), r.id(
			"source", c[1],
		), r.moment(
			c[3],
		), keyword(
			optional(c[4]),
		), r.word(
			"verified", c[6], verifiedWords,
		)
		for _, about := range r.ids("about", optional(c[5])) {
			in.Evidence = append(in.Evidence, importer.EvidenceRow{
				Row:        r.number,
				ID:         c[0],
				Source:     c[1],
				Content:    c[2],
				ObservedAt: c[3],
				Measures:   c[4],
				About:      about,
				Unverified: c[6] == verifiedWords.other,
			})
		}
	case memory.DecisionsFile:
		c[0], c[4] = r.id("id", c[0]), r.word("role", c[4], roleWords)
		about := r.ids("about", optional(c[2]))
		evidence := r.ids("evidence", c[3])
		for i := range max(len(about), len(evidence)) {
			in.Decisions = append(in.Decisions, importer.DecisionRow{
				Row:      r.number,
				ID:       c[0],
				Content:  c[1],
				About:    about[min(i, len(about)-1)],
				Evidence: evidence[min(i, len(evidence)-1)],
				Requires: c[4] == roleWords.other,
			})
		}
	}
}

func (r *rowReader) refuse(column, format string, args ...any) {
	r.rows.Unread.Add(r.table.File, r.number, memory.FieldErrorf(memory.Invalid, column, format, args...))
}

var placeholders = []string{"-", "--", "–", "—", "n/a", "null", `\n`}

// optional blanks what people and databases write for nothing.
func optional(cell string) string {
	if slices.ContainsFunc(placeholders, func(placeholder string) bool { return strings.EqualFold(cell, placeholder) }) {
		return ""
	}
	return cell
}

// keyword undoes slips of typing, since a recall would pass over a thing of the type "batch.".
func keyword(cell string) string { return strings.TrimRight(width.Fold.String(cell), ".") }

var roundedNumber = regexp.MustCompile(`^\d[.,]\d+E\+\d+$`)

// id drops the marks by which a spreadsheet is told to keep a number as text.
func (r *rowReader) id(column, cell string) string {
	if strings.HasPrefix(cell, `="`) && strings.HasSuffix(cell[2:], `"`) {
		return cell[2 : len(cell)-1]
	}
	if strings.Contains(cell, "E+") && roundedNumber.MatchString(cell) {
		r.refuse(
			column,
			"%.40s is a long number that a spreadsheet has rounded. Format the column as text, enter the ids again, and save it anew.",
			cell,
		)
	}
	return strings.TrimPrefix(cell, "'")
}

// maxIDsInCell leaves a longer list in one piece, to be refused as an id.
const maxIDsInCell = 1000

// ids splits a list in one cell. It returns at least one, which may be blank.
func (r *rowReader) ids(column, cell string) (ids []string) {
	if !strings.ContainsAny(cell, ",;|\n") || roundedNumber.MatchString(cell) {
		return []string{r.id(column, cell)}
	}
	for part := range strings.FieldsFuncSeq(cell, func(r rune) bool { return strings.ContainsRune(",;|\n", r) }) {
		ids = append(ids, r.id(column, trim(part)))
		if len(ids) > maxIDsInCell {
			break
		}
	}
	if len(ids) == 0 || len(ids) > maxIDsInCell {
		return []string{cell}
	}
	return ids
}

// wordPair is a column with two values, each with its spellings. A blank cell is the usual one.
type wordPair struct {
	usual, other       string
	sayUsual, sayOther []string
}

var (
	verifiedWords = wordPair{
		"yes",
		"no",
		strings.Fields("yes y true t 1 1.0 x ✓ ✔ ☑ ok verified confirmed ja j oui si sí sim wahr vrai verdadero waar"),
		strings.Fields(
			"no n false f 0 0.0 ✗ ✘ ☐ unverified notverified unconfirmed pending unknown nein nee nej non não falsch faux falso onwaar",
		),
	}
	roleWords = wordPair{
		"supports", "requires",
		strings.Fields("supports support supporting supported optional"),
		strings.Fields("requires require required requirement mandatory"),
	}
)

func (r *rowReader) word(column, cell string, words wordPair) string {
	switch said := strings.ReplaceAll(strings.ToLower(keyword(cell)), " ", ""); {
	case cell == "" || slices.Contains(words.sayUsual, said):
		return words.usual
	case slices.Contains(words.sayOther, said):
		return words.other
	}
	r.refuse(
		column, "%s cannot be %.40q. Write %s or %s; a blank cell means %[3]s.", column, cell, words.usual,
		words.other,
	)
	return words.usual
}

func (r *rowReader) moment(cell string) string {
	stored, err := r.Dates.read(cell)
	if err != nil {
		r.refuse("observed_at", "%.60q %s", cell, err)
	}
	return stored
}
