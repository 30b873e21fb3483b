package importer

import (
	"cmp"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/graph"
)

// importedThing is a thing that the rows name. row is the index of the first.
type importedThing struct {
	row int32
	seq graph.ThingSeq
}

func (m *run) addThings() {
	// filledIn holds each thing that has several rows, as they give it together.
	filledIn := map[string]ThingRow{}
	var firstRows []int
	for _, implied := range []bool{false, true} {
		for i := range m.in.Things {
			m.Yield()
			if m.in.Things[i].Implied == implied && m.noteThingRow(i, filledIn) {
				firstRows = append(firstRows, i)
			}
		}
	}
	m.Entry.Records.Things = slices.Grow(m.Entry.Records.Things, len(firstRows))
	m.Entry.Things = slices.Grow(m.Entry.Things, len(firstRows))
	types := m.packs.Types()
	for _, i := range firstRows {
		m.Yield()
		row := m.thingRow(i)
		m.things[row.ID] = importedThing{int32(i), m.addThing(rowIn(thingRows, i), cmp.Or(filledIn[row.ID], row), types)}
	}
}

// thingRow returns a row as it is to be stored.
func (m *run) thingRow(index int) ThingRow {
	row := m.in.Things[index]
	row.Type = strings.ToLower(row.Type)
	if row.Implied {
		row.ID, _ = m.thingIDs.match(row.ID)
	}
	return row
}

// noteThingRow reports whether a row is the first with its id. A later one fills in the blanks of those before it.
func (m *run) noteThingRow(index int, filledIn map[string]ThingRow) (isFirst bool) {
	at := rowIn(thingRows, index)
	row := m.thingRow(index)
	m.declare(at, m.thingIDs, row.ID)
	earlier, repeated := m.things[row.ID]
	if !repeated {
		m.things[row.ID] = importedThing{row: int32(index)}
		return true
	}
	merged := cmp.Or(filledIn[row.ID], m.thingRow(int(earlier.row)))
	if row.Implied && !merged.Implied || !m.accepts(at, checkThingRow(&row)) {
		return false
	}
	for _, field := range thingFields(merged, row) {
		if field.before != "" && field.after != "" && field.before != field.after {
			place := m.in.place(rowIn(thingRows, int(earlier.row))).Place()
			const format = "%s has another %s in %s. Make the two agree, or give one another id."
			m.refuse(at, memory.Invalid, field.name, format, row.ID, field.name, place)
			return false
		}
	}
	merged.Name = cmp.Or(merged.Name, row.Name)
	merged.Email = cmp.Or(merged.Email, row.Email)
	filledIn[row.ID] = merged
	return false
}

func checkThingRow(row *ThingRow) error {
	return cmp.Or(
		checkTags(row), memory.CheckCode("id", row.ID), memory.CheckID("type", row.Type), memory.CheckEmail(row.Email),
	)
}

// fieldPair is one field of two records.
type fieldPair struct{ name, before, after string }

func thingFields(before, after ThingRow) [3]fieldPair {
	return [...]fieldPair{
		{"type", before.Type, after.Type}, {"name", before.Name, after.Name}, {"email", before.Email, after.Email},
	}
}

func (m *run) addThing(at rowRef, row ThingRow, types []string) graph.ThingSeq {
	sound := m.accepts(at, checkThingRow(&row))
	stored := m.FindThing(row.ID)
	isNew := stored == 0 || m.ThingRemoved(stored)
	if row.Implied && !isNew {
		// A mention says nothing of a stored thing's type, but may correct its address.
		if row.Email == "" {
			return stored
		}
		row.Type = m.Thing(stored).Type
	}
	// What is stored outlives its pack.
	if sound && (isNew || row.Type != m.Thing(stored).Type) {
		sound = m.accepts(at, CheckType(types, row.Type))
	}
	if !isNew {
		m.compareThing(at, row, stored, sound)
		return stored
	}
	m.report.Things.New++
	if row.Implied {
		m.warnings.implied.add(func() string { return "the " + row.Type + " " + row.ID })
	}
	text := memory.ThingText{Name: row.Name, Email: row.Email}
	if stored == 0 {
		return m.AddThing(graph.Thing{ID: row.ID, Type: row.Type}, text)
	}
	if m.storedThings[stored] == memory.ErasedThing {
		text = memory.ErasedThing
	}
	m.editThing(stored, row.Type, text)
	return stored
}

func (m *run) compareThing(at rowRef, row ThingRow, stored graph.ThingSeq, sound bool) {
	text := m.storedThings[stored]
	if text == memory.ErasedThing {
		// The row may still hold what was erased. That is no conflict, and does not come back.
		row.Name = ""
		row.Email = ""
	}
	corrected := false
	for _, field := range thingFields(ThingRow{Type: m.Thing(stored).Type, Name: text.Name, Email: text.Email}, row) {
		if sound && field.after != "" && field.after != field.before {
			corrected = m.contradicts(at, row.ID, field.name, field.before, field.after)
		}
	}
	if !corrected {
		m.report.Things.Unchanged++
		return
	}
	m.editThing(
		stored,
		row.Type,
		memory.ThingText{Name: cmp.Or(row.Name, text.Name), Email: cmp.Or(row.Email, text.Email)},
	)
	m.report.Things.Revised++
}

func (m *run) editThing(s graph.ThingSeq, thingType string, text memory.ThingText) {
	m.EditThing(s, thingType, text)
	m.editedTypes[s] = thingType
}

// typeOf returns the type that a thing has after the import.
func (m *run) typeOf(s graph.ThingSeq) string { return cmp.Or(m.editedTypes[s], m.Draft.Thing(s).Type) }

func (m *run) isStoredThing(s graph.ThingSeq) bool { return s != 0 && s <= m.Totals().Things }

// thingNamed returns zero for a blank id, and for an unknown one, which it refuses.
func (m *run) thingNamed(at rowRef, column, id string) graph.ThingSeq {
	if id == "" {
		return 0
	}
	if thing, imported := m.things[id]; imported {
		return thing.seq
	}
	id = m.refer(at, column, m.thingIDs, id)
	if thing, imported := m.things[id]; imported {
		return thing.seq
	}
	s := m.FindThing(id)
	if s == 0 || m.ThingRemoved(s) {
		m.refuse(at, memory.Invalid, column, "There is no thing %.80q. Add the sheet that lists it, or correct the code.", id)
		return 0
	}
	return s
}

// CheckType refuses a type of thing that no pack names, since no recall would judge or tell it.
func CheckType(known []string, thingType string) error {
	if slices.Contains(known, thingType) {
		return nil
	}
	const format = "No recall pack has the type %q. Write one of: %s. A pack of your own can add more."
	return memory.FieldErrorf(memory.Invalid, "type", format, thingType, strings.Join(known, ", "))
}
