package sheets

import (
	"fmt"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/importer"
	"stale/memory/nodes"
)

const (
	// shownRows is how many records a preview shows of each sheet.
	shownRows = 3
	// maxText bounds the text of all the rows together, since a fixed value is repeated in each.
	maxText = 160 << 20
)

// rowReader turns one table's rows into those that the importer takes.
type rowReader struct {
	*Reading
	*rowValues

	// sheet and number say where the row is.
	sheet  string
	number int
	// byHeading says that the headings of the results name what they measure.
	byHeading bool
}

func (r *Reading) readRows(t *Table) error {
	reader := &rowReader{Reading: r, rowValues: newRowValues(t), sheet: t.place(0).Sheet, byHeading: t.MeasuresByHeading()}
	read := map[memory.ImportFile]func(){
		memory.ThingsFile:    reader.readThing,
		memory.FlowsFile:     reader.readFlows,
		memory.EvidenceFile:  reader.readEvidence,
		memory.DecisionsFile: reader.readDecision,
	}[t.Kind]
	r.makeRoom(t.Kind, min(len(t.sheet.Rows), importer.MaxImportRows))
	for number, row := range t.dataRows(&r.rows.Unread) {
		reader.number = number
		reader.row = row
		read()
		t.Rows++
		if r.rows.Len() > importer.MaxImportRows {
			return importer.TooManyRows()
		}
		if r.textBytes > maxText {
			return memory.Errorf(memory.TooLarge, "The rows hold more than %d MB of text. Import fewer at a time.", maxText>>20)
		}
	}
	t.sheet.Rows = nil
	t.sheet.Lines = nil
	return nil
}

func (r *Reading) makeRoom(kind memory.ImportFile, rows int) {
	switch kind {
	case memory.ThingsFile:
		r.rows.Things = slices.Grow(r.rows.Things, rows)
	case memory.FlowsFile:
		r.rows.Flows = slices.Grow(r.rows.Flows, rows)
	case memory.EvidenceFile:
		r.rows.Evidence = slices.Grow(r.rows.Evidence, rows)
	default:
		r.rows.Decisions = slices.Grow(r.rows.Decisions, rows)
	}
}

func (r *rowReader) refuse(field, format string, args ...any) {
	r.rows.Unread.Add(r.table.place(r.number), memory.FieldErrorf(memory.Invalid, field, format, args...))
}

// show keeps the table's first few records for the preview. It calls understood only for those.
func (r *rowReader) show(understood func() Understood) {
	if len(r.table.First) < shownRows {
		r.table.First = append(r.table.First, understood())
	}
}

func (r *rowReader) isMapped(field string) bool { return r.table.Sources[field].IsSet() }

// orBlank gives a list at least one entry.
func orBlank(codes []string) []string {
	if len(codes) == 0 {
		return []string{""}
	}
	return codes
}

func (r *rowReader) email(field string) string {
	return strings.TrimPrefix(optional(r.one(field)), "mailto:")
}

func (r *rowReader) readThing() {
	thing := importer.ThingRow{
		Sheet: r.sheet,
		Row:   r.number,
		ID:    r.code("id", r.one("id")),
		Type:  keyword(r.one("type")),
		Name:  r.one("name"),
		Email: r.email("email"),
	}
	if r.isMapped("from") {
		thing.Lists |= importer.Inputs
	}
	if r.isMapped("to") {
		thing.Lists |= importer.Outputs
	}
	r.rows.Things = append(r.rows.Things, thing)
	r.textBytes += len(thing.ID) + len(thing.Name) + len(thing.Email)
	from := r.codes("from")
	to := r.codes("to")
	if thing.ID != "" {
		r.addFlows(from, []string{thing.ID}, importer.Inputs)
		r.addFlows([]string{thing.ID}, to, importer.Outputs)
	}
	r.addUnlisted(from, to)
	r.show(func() Understood {
		return Understood{
			"id": thing.ID, "type": thing.Type, "name": thing.Name, "email": thing.Email,
			"from": strings.Join(from, "; "), "to": strings.Join(to, "; "),
		}
	})
}

func (r *rowReader) readFlows() {
	from := r.codes("from")
	to := r.codes("to")
	r.addFlows(orBlank(from), orBlank(to), 0)
	r.addUnlisted(from, to)
	r.show(func() Understood { return Understood{"from": strings.Join(from, "; "), "to": strings.Join(to, "; ")} })
}

func (r *rowReader) addFlows(from, to []string, side importer.Side) {
	for _, input := range from {
		for _, output := range to {
			if r.rows.Len() > importer.MaxImportRows {
				return
			}
			row := importer.FlowRow{Sheet: r.sheet, Row: r.number, From: input, To: output, Side: side}
			r.rows.Flows = append(r.rows.Flows, row)
		}
	}
}

// addUnlisted adds the things at the far end of a row's flows, if the sheet gives their type.
func (r *rowReader) addUnlisted(from, to []string) {
	add := func(codes []string, thingType, email string) {
		for _, code := range codes {
			row := importer.ThingRow{ID: code, Type: keyword(thingType), Email: email, Implied: true}
			if row.Type == "" || r.implied[row] {
				continue
			}
			r.implied[row] = true
			row.Sheet = r.sheet
			row.Row = r.number
			r.rows.Things = append(r.rows.Things, row)
		}
	}
	add(from, r.one(fromType.Name), "")
	add(to, r.one(toType.Name), r.email(toEmail.Name))
}

// MeasuresByHeading is true of several columns of results, and of one that is headed by a quantity, as "Moisture (%)" is.
// Without its unit, a heading could be another word for "Result".
func (t *Table) MeasuresByHeading() bool {
	columns := t.Sources["content"].Columns
	if len(columns) != 1 || t.fixedKind || t.Sources["measures"].IsSet() {
		return len(columns) > 1
	}
	heading := t.given[columns[0]]
	isGeneral := (guesser{headings: []string{heading}}).bySynonyms(memory.EvidenceFile)["content"].IsSet()
	return !isGeneral && strings.ContainsAny(heading, "(%°")
}

// readEvidence reads a row as one reading, or as one for each filled column that is headed by a measure.
func (r *rowReader) readEvidence() {
	date := r.one("observed_at")
	observedAt, wall, err := r.table.Dates.read(date, r.one("time"))
	if err != nil {
		r.refuse("observed_at", "%.60q %s", strings.TrimSpace(date+" "+r.one("time")), err)
	}
	unsigned := r.isMapped("signed_by") && optional(r.one("signed_by")) == ""
	row := importer.EvidenceRow{
		Sheet:      r.sheet,
		Row:        r.number,
		ObservedAt: observedAt,
		Unverified: r.word("verified", r.one("verified"), verifiedWords) == verifiedWords.other || unsigned,
		MadeID:     !r.isMapped("id"),
	}
	about := r.codes("about")
	if !r.byHeading {
		row.Content = r.one("content")
		r.addReading(row, row.Content, about, wall)
		return
	}
	for _, column := range r.table.Sources["content"].Columns {
		if result := optional(r.cell(column)); result != "" {
			r.heading = r.table.Headings[column]
			row.Content = r.heading + ": " + result
			r.addReading(row, result, about, wall)
		}
	}
}

// addReading completes a row that has its content and its time.
func (r *rowReader) addReading(row importer.EvidenceRow, result string, about []string, wall string) {
	// A test that gave no result must not be what a release stands on.
	row.Unverified = row.Unverified || isNoResult(result)
	row.Source = r.code("source", r.one("source"))
	row.Measures = keyword(optional(r.one("measures")))
	if !r.isMapped("measures") {
		// "Moisture (%)" and "Moisture %" measure the same thing.
		measure, _, _ := strings.Cut(r.heading, "(")
		row.Measures = strings.TrimRight(measure, " %")
	}
	switch row.ID = r.code("id", r.one("id")); {
	case row.MadeID:
		parts := []string{strings.Join(about, "+"), nodes.MeasureKey(row.Measures), row.Source, wall}
		row.ID = r.uniqueCode(madeCode(strings.Join(slices.DeleteFunc(parts, memory.IsBlank), " · ")))
	case r.heading != "" && row.ID != "" && !strings.Contains(r.table.Sources["id"].Text, "{column}"):
		row.ID = madeCode(row.ID + " · " + r.heading)
	}
	r.textBytes += len(row.ID) + len(row.Content)
	for _, row.About = range orBlank(about) {
		r.rows.Evidence = append(r.rows.Evidence, row)
	}
	r.show(func() Understood {
		verified := verifiedWords.usual
		if row.Unverified {
			verified = verifiedWords.other
		}
		return Understood{
			"id": row.ID, "source": row.Source, "content": row.Content, "observed_at": row.ObservedAt,
			"measures": row.Measures, "about": strings.Join(about, "; "), "verified": verified,
		}
	})
}

// uniqueCode numbers the second and later readings that would have the same made code, as a retest on one day does.
func (r *Reading) uniqueCode(code string) string {
	lower := strings.ToLower(code)
	r.madeCodes[lower]++
	if count := r.madeCodes[lower]; count > 1 {
		return fmt.Sprintf("%s (%d)", code, count)
	}
	return code
}

func (r *rowReader) readDecision() {
	sources := r.table.Sources
	row := importer.DecisionRow{
		Sheet:         r.sheet,
		Row:           r.number,
		ID:            r.code("id", r.one("id")),
		Content:       r.one("content"),
		MadeContent:   sources["content"].Text != "" && sources["content"].Text == r.table.madeText("content"),
		OnAllEvidence: r.table.restsOnAllEvidence(),
	}
	if sources["id"].Text != "" {
		row.ID = madeCode(row.ID)
	}
	r.textBytes += len(row.ID) + len(row.Content)
	about := orBlank(r.codes("about"))
	supports := r.codes("evidence")
	required := r.codes("required")
	if r.word("role", r.one("role"), roleWords) == roleWords.other {
		required = append(supports, required...)
		supports = nil
	}
	evidence := orBlank(slices.Concat(supports, required))
	for i := range max(len(about), len(evidence)) {
		link := min(i, len(evidence)-1)
		row.About = about[min(i, len(about)-1)]
		row.Evidence = evidence[link]
		row.Requires = len(required) > 0 && link >= len(supports)
		r.rows.Decisions = append(r.rows.Decisions, row)
	}
	r.show(func() Understood {
		understood := Understood{
			"id": row.ID, "content": row.Content, "about": strings.Join(about, "; "),
			"evidence": strings.Join(supports, "; "), "required": strings.Join(required, "; "),
		}
		if row.OnAllEvidence {
			understood["evidence"] = "(every reading of it)"
		}
		return understood
	})
}
