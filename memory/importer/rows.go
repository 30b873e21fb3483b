package importer

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/calendar"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/nodes"
)

// run drafts an import. It goes on past an error, so that one report has them all, and a
// row that it refuses still takes its id, so that what refers to it is not refused too.
type run struct {
	*engine.Tx

	service *Service
	report  *Imported
	faults  RowErrors

	storedThings map[graph.ThingSeq]memory.ThingText
	storedNodes  map[graph.Seq]memory.NodeText

	nodeIDs     spellings
	thingsByID  map[string]*importedThing
	factsByID   map[string]*importedFact
	sourcesByID map[string]graph.SourceSeq
	plans       map[string]*decisionPlan
	planned     []*decisionPlan
}

type importedThing struct {
	ThingRow

	seq graph.ThingSeq
}

type importedFact struct {
	EvidenceRow

	seq graph.Seq
	// erased says that nothing is left to compare its rows with.
	erased bool
}

// rowRef is a row of a file.
type rowRef struct {
	file memory.ImportFile
	row  int
}

func (m *run) refuse(at rowRef, code memory.Code, column, format string, args ...any) {
	m.faults.Add(at.file, at.row, memory.FieldErrorf(code, column, format, args...))
}

// wellFormed holds a row to its tags, and the given pairs of a column and its value to the form of an id.
func (m *run) wellFormed(at rowRef, row any, ids ...string) bool {
	refusal := memory.CheckStruct(reflect.ValueOf(row))
	for ; len(ids) >= 2 && refusal == nil; ids = ids[2:] {
		if err := memory.CheckID(ids[0], ids[1]); err != nil {
			refusal = memory.AsError(err)
		}
	}
	if refusal != nil {
		m.faults.Add(at.file, at.row, refusal)
	}
	return refusal == nil
}

// fetchStored gets the texts that rows with known ids are compared with.
func (m *run) fetchStored(in Import) error {
	m.storedThings = map[graph.ThingSeq]memory.ThingText{}
	m.storedNodes = map[graph.Seq]memory.NodeText{}
	for _, row := range in.Things {
		if s := m.FindThing(row.ID); s != 0 {
			m.WithThingText(s, func(t memory.ThingText) { m.storedThings[s] = t })
		}
	}
	for _, row := range in.Evidence {
		m.wantText(m.Find(row.ID, 0))
	}
	for _, row := range in.Decisions {
		if s := m.Find(row.ID, 0); s != 0 && m.wantText(s) {
			m.wantText(m.FirstVersion(s))
		}
	}
	return m.FetchTexts(m.Ctx)
}

// wantText reports whether the version's text had not been asked for.
func (m *run) wantText(s graph.Seq) bool {
	if _, asked := m.storedNodes[s]; asked || s == 0 {
		return false
	}
	m.storedNodes[s] = memory.NodeText{}
	m.WithNodeText(s, func(t memory.NodeText) { m.storedNodes[s] = t })
	return true
}

func (m *run) addThings(rows []ThingRow) {
	types := m.service.recalls.Packs().Types()
	for i, row := range rows {
		row.Row = cmp.Or(row.Row, i+1)
		row.Type = strings.ToLower(row.Type)
		at := rowRef{memory.ThingsFile, row.Row}
		sound := m.wellFormed(at, row, "id", row.ID, "type", row.Type) && m.validEmail(at, row.Email)
		if earlier := m.thingsByID[row.ID]; earlier != nil {
			if column := row.differsFrom(earlier.ThingRow); sound && column != "" {
				m.refuse(
					at, memory.Invalid, column,
					"Row %d gives %s another %s. Make the two agree, or give one another id.", earlier.Row, row.ID,
					column,
				)
			}
			continue
		}
		thing := &importedThing{row, m.FindThing(row.ID)}
		m.thingsByID[row.ID] = thing
		if thing.seq == 0 {
			if sound && !slices.Contains(types, row.Type) {
				m.refuse(
					at, memory.Invalid, "type",
					"No recall pack has the type %q. Write one of: %s. A pack of your own can add more.", row.Type,
					strings.Join(types, ", "),
				)
			}
			thing.seq = m.AddThing(graph.Thing{ID: row.ID, Type: row.Type}, memory.ThingText{Name: row.Name, Email: row.Email})
			m.report.Things.New++
			continue
		}
		text := m.storedThings[thing.seq]
		if text == memory.ErasedThing {
			// The row may still hold what was erased. That is no conflict, and does not come back.
			text = memory.ThingText{Name: row.Name, Email: row.Email}
		}
		if column := row.differsFrom(
			ThingRow{Type: m.Thing(thing.seq).Type, Name: text.Name, Email: text.Email},
		); sound &&
			column != "" {
			m.refuseChange(at, row.ID, column)
		}
		m.report.Things.Unchanged++
	}
}

// differsFrom names the first column in which the rows disagree.
func (row ThingRow) differsFrom(other ThingRow) string {
	switch {
	case row.Type != other.Type:
		return "type"
	case row.Name != other.Name:
		return "name"
	case row.Email != other.Email:
		return "email"
	}
	return ""
}

func (m *run) refuseChange(at rowRef, id, column string) {
	m.refuse(
		at, memory.Conflict, column,
		"%s is already stored, and its %s differs. An import never changes a record: match what is stored, or use a new id.",
		id, column,
	)
}

func (m *run) validEmail(at rowRef, email string) bool {
	if email == "" {
		return true
	}
	_, err := memory.ParseAddresses(email)
	if err != nil {
		m.refuse(at, memory.Invalid, "email", "%.80q is not an email address. Correct it, or leave it blank.", email)
	}
	return err == nil
}

// thingNamed returns zero for a blank id, and for an unknown one, which it refuses.
func (m *run) thingNamed(at rowRef, column, id string) graph.ThingSeq {
	if id == "" {
		return 0
	}
	if thing := m.thingsByID[id]; thing != nil {
		return thing.seq
	}
	s := m.FindThing(id)
	if s == 0 {
		m.refuse(at, memory.Invalid, column, "There is no thing %.80q. Add it to the things file, or correct the id.", id)
	}
	return s
}

func (m *run) addFlows(rows []FlowRow) {
	type flow struct{ from, into graph.ThingSeq }
	seen := make(map[flow]bool, len(rows))
	stored := map[flow]bool{}
	loaded := map[graph.ThingSeq]bool{}
	for i, row := range rows {
		at := rowRef{memory.FlowsFile, cmp.Or(row.Row, i+1)}
		if !m.wellFormed(at, row) {
			continue
		}
		f := flow{m.thingNamed(at, "from", row.From), m.thingNamed(at, "to", row.To)}
		if f.from == 0 || f.into == 0 || seen[f] {
			continue
		}
		seen[f] = true
		if f.from <= m.Totals().Things && !loaded[f.from] {
			loaded[f.from] = true
			for _, into := range m.FlowsFrom(f.from) {
				stored[flow{f.from, into}] = true
			}
		}
		switch {
		case f.from == f.into:
			m.refuse(at, memory.Invalid, "to", "%s cannot flow into itself. Correct one of the two ids.", row.From)
		case stored[f]:
			m.report.Flows.Unchanged++
		default:
			m.AddMark(graph.Mark{Kind: graph.Flowed, Thing: f.from, Into: f.into})
			m.report.Flows.New++
		}
	}
}

func (m *run) addEvidence(rows []EvidenceRow) {
	for i, row := range rows {
		row.Row = cmp.Or(row.Row, i+1)
		row.Measures = nodes.MeasureKey(row.Measures)
		at := rowRef{memory.EvidenceFile, row.Row}
		sound := m.wellFormed(at, row, "id", row.ID, "source", row.Source) && m.settleTime(at, &row)
		if sound && memory.IsReservedID(row.Source) {
			m.refuse(
				at, memory.Invalid, "source", "Source ids that begin with %s, %s or %s are reserved. Choose another.",
				memory.AgentPrefix, memory.PersonPrefix, memory.ConnectorPrefix,
			)
		}
		fact := m.factsByID[row.ID]
		if fact == nil {
			fact = m.addFact(row, sound)
		} else if column := row.differsFrom(fact.EvidenceRow); sound && column != "" {
			m.refuse(
				at, memory.Invalid, column, "Row %d gives %s another %s. Make the two agree, or give one another id.",
				fact.Row, row.ID, column,
			)
		}
		switch about := m.thingNamed(at, "about", row.About); {
		case about == 0 || fact.erased:
		case m.Draft.IsNew(fact.seq):
			relevance := m.DraftedVersion(fact.seq).Relevance
			relevance.About = append(relevance.About, about)
		default:
			if _, known := slices.BinarySearch(m.Relevance(fact.seq).About, about); !known && m.Kind(fact.seq) == graph.Fact {
				m.refuseChange(at, row.ID, "about")
			}
		}
	}
	for i := range m.Entry.Records.Versions {
		version := &m.Entry.Records.Versions[i]
		version.Relevance.About = lists.SortedSet(version.Relevance.About)
		version.Relevance = version.Relevance.Stored()
	}
}

// settleTime spells the row's time as it is stored.
func (m *run) settleTime(at rowRef, row *EvidenceRow) bool {
	if row.ObservedAt == "" {
		return true
	}
	first, last, err := calendar.ParsePeriod(row.ObservedAt)
	if year := first.UTC().Year(); err != nil || year < 1 || year > 9999 {
		m.refuse(
			at, memory.Invalid, "observed_at", "%.80q is not a time. Write it as 2026-03-04 or 2026-03-04T09:30:00Z.",
			row.ObservedAt,
		)
		return false
	}
	if first.Equal(last) {
		row.ObservedAt = first.UTC().Format(time.RFC3339Nano)
	}
	return true
}

// observedBy blanks a time that had not come when the row arrived, which leaves the moment of arrival.
func (row EvidenceRow) observedBy(arrived time.Time) string {
	if first, _, _ := calendar.ParsePeriod(row.ObservedAt); first.Before(arrived) {
		return row.ObservedAt
	}
	return ""
}

// addFact takes the first row with an id.
func (m *run) addFact(row EvidenceRow, sound bool) *importedFact {
	at := rowRef{memory.EvidenceFile, row.Row}
	fact := &importedFact{EvidenceRow: row, seq: m.Find(row.ID, 0)}
	m.factsByID[row.ID] = fact
	fact.erased = fact.seq != 0 && m.Kind(fact.seq) == graph.Fact && m.Erased(fact.seq)
	if fact.erased {
		m.report.Evidence.Unchanged++
		return fact
	}
	from := m.sourceNamed(row.Source)
	if fact.seq == 0 {
		fact.seq = m.AddVersion(graph.Version{
			ID: row.ID, Number: 1, Kind: graph.Fact, From: from, By: []graph.SourceSeq{m.Self()},
			Relevance: &graph.Relevance{Measures: row.Measures, Unverified: row.Unverified},
		}, memory.NodeText{Content: row.Content, ObservedAt: row.observedBy(m.Now)})
		m.report.Evidence.New++
		return fact
	}
	m.report.Evidence.Unchanged++
	text := m.storedNodes[fact.seq]
	relevance := m.Relevance(fact.seq)
	if text.ObservedAt == "" {
		row.ObservedAt = row.observedBy(memory.TimeOf(m.Version(fact.seq).At))
	}
	column := row.differsFrom(EvidenceRow{
		Source: m.SourceID(
			m.From(fact.seq),
		),
		Content:    text.Content,
		ObservedAt: text.ObservedAt,
		Measures:   relevance.Measures,
		Unverified: relevance.Unverified,
	})
	if kind := m.Kind(fact.seq); kind != graph.Fact {
		m.refuseTaken(at, row.ID, kind)
	} else if sound && column != "" {
		m.refuseChange(at, row.ID, column)
	}
	return fact
}

func (m *run) refuseTaken(at rowRef, id string, by graph.Kind) {
	m.refuse(at, memory.Conflict, "id", "The id %s is taken by a node of another kind (%s). Choose another id.", id, by)
}

func (row EvidenceRow) differsFrom(other EvidenceRow) string {
	switch {
	case row.Source != other.Source:
		return "source"
	case row.Content != other.Content:
		return "content"
	case row.ObservedAt != other.ObservedAt:
		return "observed_at"
	case row.Measures != other.Measures:
		return "measures"
	case row.Unverified != other.Unverified:
		return "verified"
	}
	return ""
}

// sourceNamed adds an unknown source as trusted: the person who imports it vouches for it.
func (m *run) sourceNamed(id string) graph.SourceSeq {
	if s := m.sourcesByID[id]; s != 0 {
		return s
	}
	s := m.FindSource(id)
	if s != 0 {
		m.report.Sources.Unchanged++
	} else {
		s = m.AddSource(graph.Source{ID: id, Trusted: true, Registrar: m.Self()}, memory.SourceText{Name: id, Type: "import"})
		m.report.Sources.New++
		if len(m.report.NewSources) < maxListed {
			m.report.NewSources = append(m.report.NewSources, id)
		}
	}
	m.sourcesByID[id] = s
	return s
}
