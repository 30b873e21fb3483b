package sheets

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"stale/memory"
	"stale/memory/importer"
	"stale/memory/ingest/files"
	"stale/memory/lists"
	"stale/memory/recall/policy"
)

const (
	// maxTitleRows is how many filled rows may come before the headings.
	maxTitleRows = 30
	maxHeadings  = 256
	maxHeading   = 80
)

// Table is how one sheet was read. All but Label and FileName may be missing from one that could not be.
type Table struct {
	// Label names it in choices and errors. It is the kind, for a file that was sent as one of the four kinds. Otherwise
	// it is the sheet's name, or the file's without its extension.
	Label    string
	FileName string
	// Kind is empty if it could not be told.
	Kind memory.ImportFile
	// Remembered says that its fields start as they were when a sheet with these headings was last imported.
	Remembered bool
	// Fault is what keeps it from being read.
	Fault *memory.Error

	// Sheets names the sheets to choose from, and Sheet is the one that was read. They are for a file of a fixed kind.
	Sheets []string
	Sheet  string
	// Top holds the first filled rows. Header is the number of the one with the headings, or zero.
	Top    []TopRow
	Header int
	// Headings names each of the sheet's columns, and no two alike.
	Headings []string
	// Sources says where each field comes from, and Defaults where it would if nothing were chosen for it.
	Sources, Defaults mapping
	Dates             Dates

	// Rows counts the rows that were read, and First holds a few of them as they were understood.
	Rows  int
	First []Understood
	// Skipped holds the numbers of the rows below the headings that were taken for notes or totals.
	Skipped []int

	fixedKind bool
	sheet     files.Sheet
	// start is the index of the first row below the headings.
	start int
	// given holds the headings as they were written.
	given      []string
	remembered importer.Mapping
}

// Understood holds the value of each field of one record, by its name.
type Understood map[string]string

type TopRow struct {
	Number int
	Cells  []string

	index int
}

// FixedKind reports whether the file was sent as one of the four kinds.
func (t *Table) FixedKind() bool { return t.fixedKind }

// Subject names one of the table's fields in a choice.
func (t *Table) Subject(field Field) string { return t.Label + "." + field.Name }

// place is where an error in one of the table's rows lies. Row zero is the whole sheet.
func (t *Table) place(row int) memory.RowError {
	if t.fixedKind {
		return memory.RowError{File: t.Kind, Row: row}
	}
	return memory.RowError{File: cmp.Or(t.Kind, memory.AnyFile), Sheet: t.Label, Row: row}
}

func filled(row []string) (count int) {
	for _, cell := range row {
		if memory.Trim(cell) != "" {
			count++
		}
	}
	return count
}

func topRows(sheet files.Sheet) (top []TopRow) {
	for i := 0; i < len(sheet.Rows) && len(top) <= maxTitleRows; i++ {
		if row := sheet.Rows[i]; filled(row) > 0 {
			cells := make([]string, min(len(row), maxHeadings))
			for at := range cells {
				cells[at] = memory.Storable(strings.Join(strings.Fields(memory.Trim(row[at])), " "), maxHeading)
			}
			top = append(top, TopRow{sheet.Number(i), cells, i})
		}
	}
	return top
}

func (t *Table) guesser(packs policy.Packs, headings, firstRow []string) guesser {
	names := []string{t.sheet.Name, strings.TrimSuffix(t.FileName, path.Ext(t.FileName))}
	return guesser{packs: packs, names: names, headings: headings, firstRow: firstRow, loose: !t.fixedKind}
}

// guessHeader returns the index in top of the row that most likely holds the headings.
func (t *Table) guessHeader(packs policy.Packs, top []TopRow) int {
	rows := lists.Map(top, func(row TopRow) []string { return withoutHeadingColons(row.Cells) })
	return files.GuessHeader(rows, func(row []string) int { return t.guesser(packs, row, nil).countKnown(t.Kind) })
}

// pickSheet is for a file of a fixed kind. It takes the sheet that is named for the kind, or else the only one that has
// its columns.
func (t *Table) pickSheet(sheets []files.Sheet, choices Choices, packs policy.Packs) error {
	var fitting []files.Sheet
	for _, sheet := range sheets {
		t.Sheets = append(t.Sheets, sheet.Name)
		if t.fits(sheet, packs) {
			fitting = append(fitting, sheet)
		}
	}
	name, given := chosen(choices.Sheets, t.Label)
	named := slices.IndexFunc(sheets, func(sheet files.Sheet) bool {
		if given {
			return sheet.Name == name
		}
		return strings.TrimSuffix(key(sheet.Name), "s") == strings.TrimSuffix(t.Label, "s")
	})
	switch {
	case named >= 0:
		t.sheet = sheets[named]
	case len(sheets) == 1:
		t.sheet = sheets[0]
	case len(fitting) == 1 && !given:
		t.sheet = fitting[0]
	default:
		const format = "The workbook has several sheets: %.200s. Choose the one with the %s."
		return memory.FieldErrorf(memory.Invalid, "sheet", format, strings.Join(t.Sheets, ", "), t.Kind)
	}
	t.Sheet = t.sheet.Name
	return nil
}

// fullFields holds the fields by which a sheet is told from the others in its workbook.
var fullFields = map[memory.ImportFile][]string{
	memory.ThingsFile:    {"id", "type"},
	memory.FlowsFile:     {"from", "to"},
	memory.EvidenceFile:  {"id", "source", "content"},
	memory.DecisionsFile: {"id", "evidence"},
}

func (t *Table) fits(sheet files.Sheet, packs policy.Packs) bool {
	top := topRows(sheet)
	found := t.guesser(packs, top[t.guessHeader(packs, top)].Cells, nil).bySynonyms(t.Kind)
	return !slices.ContainsFunc(fullFields[t.Kind], func(name string) bool { return !found[name].IsSet() })
}

// understand finds the sheet's headings and its kind, and where each field comes from.
func (t *Table) understand(choices Choices, background *importer.Background) error {
	t.Top = topRows(t.sheet)
	if kind, given := chosen(choices.Kinds, t.Label); given && !t.fixedKind {
		t.Kind = memory.ImportFile(kind)
		if t.Kind != Skip && Fields[t.Kind] == nil {
			t.Kind = ""
			const format = "A sheet cannot hold %.40q. Choose things, flows, evidence, decisions or skip."
			return memory.FieldErrorf(memory.Invalid, "kind", format, kind)
		}
	}
	if err := t.pickHeader(choices, background); err != nil {
		return err
	}
	var firstRow []string
	if below := slices.IndexFunc(t.Top, func(row TopRow) bool { return row.index >= t.start }); below >= 0 {
		firstRow = t.Top[below].Cells
	}
	guess := t.guesser(background.Packs, t.given, firstRow)
	if !t.fixedKind {
		t.remembered = findMapping(background.Mappings, guess)
	}
	t.Kind = cmp.Or(t.Kind, t.remembered.Kind, guess.kind())
	t.Remembered = t.Kind != "" && t.Kind == t.remembered.Kind
	isTable := firstRow != nil && filled(t.given) > 1
	switch {
	case t.Kind == "" && (isTable || t.sheet.Separator != 0):
		const format = "Stale cannot tell what this sheet holds. Its headings are: %.300s. Choose its kind, or skip it."
		return memory.FieldErrorf(memory.Invalid, "kind", format, strings.Join(t.Headings, ", "))
	case t.Kind == "" || t.Kind == Skip:
		t.Kind = Skip
		return nil
	case t.Remembered:
		t.Defaults = t.rememberedSources()
	default:
		t.Defaults = guess.mapping(t.Kind)
	}
	return t.mapFields(choices)
}

func (t *Table) pickHeader(choices Choices, background *importer.Background) error {
	at := t.guessHeader(background.Packs, t.Top)
	for i, row := range t.Top {
		headings := headingsDigest(row.Cells)
		isKnown := func(mapping importer.Mapping) bool { return mapping.Headings == headings }
		if !t.fixedKind && slices.ContainsFunc(background.Mappings, isKnown) {
			at = i
			break
		}
	}
	if number, given := chosen(choices.Headers, t.Label); given {
		at = slices.IndexFunc(t.Top, func(row TopRow) bool { return strconv.Itoa(row.Number) == number })
		if at < 0 && number != "0" {
			const format = "Row %.20q cannot hold the headings. Choose one of the first %d rows that are not empty."
			return memory.FieldErrorf(memory.Invalid, "header", format, number, maxTitleRows)
		}
	}
	columns := 0
	for _, row := range t.Top[max(at, 0):] {
		columns = max(columns, len(row.Cells))
	}
	t.given = make([]string, columns)
	if at >= 0 {
		t.Header = t.Top[at].Number
		t.start = t.Top[at].index + 1
		copy(t.given, t.Top[at].Cells)
	}
	t.Headings = slices.Clone(t.given)
	for i, heading := range t.given {
		if heading == "" || slices.Contains(t.given[:i], heading) {
			letter, _ := excelize.ColumnNumberToName(i + 1)
			t.Headings[i] = strings.TrimSpace(heading + " (column " + letter + ")")
		}
	}
	return nil
}
