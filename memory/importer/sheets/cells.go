package sheets

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"stale/memory"
	"stale/memory/importer"
	"stale/memory/ingest/files"
	"stale/memory/lists"
)

// dataRows yields the rows below the headings that hold data, each with its number.
func (t *Table) dataRows(faults *importer.RowErrors) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		var header []string
		if t.start > 0 {
			header = t.sheet.Rows[t.start-1]
		}
		sameCell := func(a, b string) bool { return strings.EqualFold(memory.Trim(a), memory.Trim(b)) }
		t.Skipped = nil
		for i := t.start; i < len(t.sheet.Rows); i++ {
			row := t.sheet.Rows[i]
			number := t.sheet.Number(i)
			switch {
			case filled(row) == 0 || slices.EqualFunc(row, header, sameCell):
				continue
			case i == t.start && isUnits(row), t.isAside(row, t.sheet.Rows[i+1:]):
				t.Skipped = append(t.Skipped, number)
				continue
			case t.sheet.Separator != 0 && header != nil && len(row) > len(header) && filled(row[len(header):]) > 0:
				const format = "The row has %d cells, and there are %d headings. Put quotation marks round any value that contains %q."
				faults.Add(t.place(number), memory.Errorf(memory.Invalid, format, len(row), len(header), t.sheet.Separator))
			}
			if !yield(number, row) {
				return
			}
		}
	}
}

var unit = regexp.MustCompile(`(?i)^(?:[(\[]\D*[)\]]|[%°]\D*|(?:[kmµ]?[gl]|cfu)(?:/\D+)?|ppm|pcs|min|hh:mm)$`)

// isUnits reports whether a row holds nothing but units, such as a laboratory puts below its headings.
func isUnits(row []string) bool {
	return !slices.ContainsFunc(row, func(cell string) bool {
		cell = optional(memory.Trim(cell))
		return cell != "" && !unit.MatchString(cell)
	})
}

var totalLabel = regexp.MustCompile(`(?i)^(?:(?:grand )?totals?|sum|count):?$`)

// isAside reports whether a row is a remark on its own, or a last line of totals.
func (t *Table) isAside(row []string, below [][]string) bool {
	column := slices.IndexFunc(row, func(cell string) bool { return memory.Trim(cell) != "" })
	first := memory.Trim(row[column])
	dataFollows := func() bool { return slices.ContainsFunc(below, func(row []string) bool { return filled(row) > 1 }) }
	switch {
	case strings.HasPrefix(first, "# "):
		return true
	case totalLabel.MatchString(first):
		return !dataFollows()
	case filled(row) > 1 || !strings.Contains(first, " "):
		return false
	}
	// A thing may have nothing but its code, and a code may have spaces. Only the look of a sentence tells them apart.
	mayBeCode := t.Sources["type"].Text != "" && slices.Equal(t.Sources["id"].Columns, []int{column})
	return !mayBeCode || remark.MatchString(first)
}

var remark = regexp.MustCompile(
	`(?i)^(?:exported|printed|generated|created|page|notes?|source|end of)\b|: |(?:\S+ ){6}`,
)

// rowValues reads the fields of one row at a time.
type rowValues struct {
	table *Table
	row   []string
	// texts holds the parts of each field that is given as a text.
	texts map[string][]textPart
	// heading is that of the column whose reading is being read.
	heading string
}

func newRowValues(t *Table) *rowValues {
	v := &rowValues{table: t, texts: map[string][]textPart{}}
	for name, source := range t.Sources {
		if source.Text != "" {
			v.texts[name], _ = t.parseText(source.Text)
		}
	}
	return v
}

func (v *rowValues) cell(column int) string {
	if column >= len(v.row) {
		return ""
	}
	return memory.Trim(v.row[column])
}

// one returns a field's text, or its first cell. A text whose columns are all blank is blank itself.
func (v *rowValues) one(field string) string {
	source := v.table.Sources[field]
	if len(source.Columns) > 0 {
		return v.cell(source.Columns[0])
	}
	parts := v.texts[field]
	if len(parts) <= 1 {
		return source.Text
	}
	var text strings.Builder
	blank := true
	for _, part := range parts {
		text.WriteString(part.words)
		cell := ""
		if part.column == ownHeading {
			cell = v.heading
		} else if part.column != noColumn {
			cell = withoutTextMarks(optional(v.cell(part.column)))
		}
		// The limit keeps a text that repeats a long cell from filling the memory. The import refuses it as too long.
		if text.Len() <= maxMadeText {
			text.WriteString(cell)
		}
		blank = blank && cell == ""
	}
	if blank {
		return ""
	}
	return memory.Trim(text.String())
}

const maxMadeText = 32 << 10

// each returns a field's text, or the cell of each of its columns.
func (v *rowValues) each(field string) []string {
	if columns := v.table.Sources[field].Columns; len(columns) > 0 {
		return lists.Map(columns, v.cell)
	}
	return []string{v.one(field)}
}

// awaitedResult leaves out "n.d.", which in a lab means that nothing was detected.
var awaitedResult = regexp.MustCompile(
	`(?i)^(?:na|tb[acd]|pending|awaited|awaiting.*|not (?:tested|done|measured)|no result)$`,
)

func isNoResult(cell string) bool {
	return files.IsPlaceholder(cell) || awaitedResult.MatchString(cell)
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

// withoutTextMarks drops the marks by which a spreadsheet is told to keep a number as text.
func withoutTextMarks(cell string) string {
	if strings.HasPrefix(cell, `="`) && strings.HasSuffix(cell[2:], `"`) {
		return cell[2 : len(cell)-1]
	}
	return strings.TrimPrefix(cell, "'")
}

// tidyCode evens out what nobody can see: the kind and number of spaces, and how an accent is stored.
func tidyCode(cell string) string {
	cell = withoutTextMarks(cell)
	isPlain := !strings.Contains(cell, "  ") &&
		!strings.ContainsFunc(cell, func(r rune) bool { return r < ' ' || r > '~' })
	if isPlain {
		return cell
	}
	return norm.NFC.String(strings.Join(strings.Fields(cell), " "))
}

var roundedNumber = regexp.MustCompile(`^\d[.,]\d+E\+\d+$`)

func (r *rowReader) code(field, cell string) string {
	if strings.Contains(cell, "E+") && roundedNumber.MatchString(cell) {
		r.refuse(field, "%.40s is a long number that a spreadsheet has rounded. "+
			"Format the column as text, enter the ids again, and save it anew.", cell)
	}
	return tidyCode(cell)
}

// madeCode turns text into a code that a node can have. One that is too long ends in a digest of the whole.
func madeCode(text string) string {
	code := strings.Map(func(r rune) rune {
		if r == '@' || memory.IsBarredFromCodes(r) {
			return '_'
		}
		return r
	}, tidyCode(text))
	const room = memory.MaxCode - 30
	if len(code) > room {
		return memory.Storable(code, room) + "…" + memory.Digest(code)[:8]
	}
	return code
}

// maxCodesInCell leaves a longer list in one piece, to be refused as a code.
const maxCodesInCell = 1000

// codes returns those in all of a field's cells, each of which may hold a list. A known code is never split.
func (r *rowReader) codes(field string) (codes []string) {
	separators := ";|\n,"
	if r.isMapped(field + "_type") {
		// These need not be known, so "Smith, Jones & Co" could not be told from a list.
		separators = ";|\n"
	}
	for _, cell := range r.each(field) {
		parts := r.splitList(optional(cell), separators)
		if len(parts) > maxCodesInCell {
			parts = []string{cell}
		}
		for _, part := range parts {
			codes = append(codes, r.code(field, part))
		}
	}
	return codes
}

// splitList cuts at the first of the separators, and then each part at the others.
func (r *rowReader) splitList(cell, separators string) (parts []string) {
	switch {
	case cell == "":
		return nil
	case !strings.ContainsAny(cell, separators) || roundedNumber.MatchString(cell) || r.commaCodes[strings.ToLower(tidyCode(cell))]:
		return []string{cell}
	}
	for part := range strings.SplitSeq(cell, separators[:1]) {
		parts = append(parts, r.splitList(memory.Trim(part), separators[1:])...)
		if len(parts) > maxCodesInCell {
			break
		}
	}
	return parts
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
