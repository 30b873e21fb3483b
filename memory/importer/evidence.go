package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/calendar"
	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/nodes"
)

// importedFact is a fact that the rows name. row is the index of the first.
type importedFact struct {
	row int32
	// seq is the version that decisions are to rest on.
	seq graph.Seq
}

func (m *run) addEvidence() error {
	// moreAbout holds the things of a fact's later rows.
	moreAbout := map[string][]graph.ThingSeq{}
	for i := range m.in.Evidence {
		m.Yield()
		m.noteEvidenceRow(i, moreAbout)
	}
	m.ReserveVersions(len(m.facts) + m.countDecisions())
	redated, err := m.findRedated()
	if err != nil {
		return err
	}
	for i := range m.in.Evidence {
		m.Yield()
		id := m.in.Evidence[i].ID
		if m.facts[id].row == int32(i) {
			m.facts[id] = importedFact{int32(i), m.addFact(i, moreAbout[id], redated[id])}
		}
	}
	return nil
}

// countDecisions is exact when the rows of each decision lie together, and otherwise too high.
func (m *run) countDecisions() (count int) {
	for i := range m.in.Decisions {
		if i == 0 || m.in.Decisions[i].ID != m.in.Decisions[i-1].ID {
			count++
		}
	}
	return count
}

func (m *run) noteEvidenceRow(index int, moreAbout map[string][]graph.ThingSeq) {
	at := rowIn(evidenceRows, index)
	id := m.in.Evidence[index].ID
	m.declare(at, m.nodeIDs, id)
	source := m.refer(at, "source", m.sourceIDs, m.in.Evidence[index].Source)
	if !m.sourceIDs.stored(source) {
		m.sourceIDs.add(source)
	}
	earlier, repeated := m.facts[id]
	if !repeated {
		m.facts[id] = importedFact{row: int32(index)}
		return
	}
	row, err := m.evidenceRow(index)
	first, _ := m.evidenceRow(int(earlier.row))
	if changed := changedFields(first, row); m.accepts(at, err) && len(changed) > 0 {
		place := m.in.place(rowIn(evidenceRows, int(earlier.row))).Place()
		const format = "%s has another %s in %s. Make the two agree, or give one another id."
		m.refuse(at, memory.Invalid, changed[0].name, format, id, changed[0].name, place)
	}
	if thing := m.thingNamed(at, "about", row.About); thing != 0 {
		moreAbout[id] = append(moreAbout[id], thing)
	}
}

// evidenceRow returns a row as it is to be stored, and what is wrong with it.
func (m *run) evidenceRow(index int) (EvidenceRow, error) {
	row := m.in.Evidence[index]
	row.Measures = sameOr(row.Measures, nodes.MeasureKey(row.Measures))
	row.Source, _ = m.sourceIDs.match(row.Source)
	err := cmp.Or(checkTags(&row), checkNodeCode("id", row.ID), memory.CheckCode("source", row.Source))
	if err != nil {
		return row, err
	}
	if memory.IsReservedID(row.Source) {
		return row, memory.FieldErrorf(
			memory.Invalid, "source", "Source ids that begin with %s, %s or %s are reserved. Choose another.",
			memory.AgentPrefix, memory.PersonPrefix, memory.ConnectorPrefix,
		)
	}
	if row.ObservedAt == "" {
		return row, nil
	}
	first, last, err := calendar.ParsePeriod(row.ObservedAt)
	if year := first.UTC().Year(); err != nil || year < 1 || year > 9999 {
		const format = "%.80q is not a time. Write it as 2026-03-04 or 2026-03-04T09:30:00Z."
		return row, memory.FieldErrorf(memory.Invalid, "observed_at", format, row.ObservedAt)
	}
	if first.Equal(last) {
		row.ObservedAt = sameOr(row.ObservedAt, first.UTC().Format(time.RFC3339Nano))
	}
	return row, nil
}

// sameOr keeps the text that a row has if tidying changed nothing, which saves a copy for each of a million rows.
func sameOr(given, tidied string) string {
	if tidied == given {
		return given
	}
	return tidied
}

func changedFields(before, after EvidenceRow) []fieldPair {
	verified := func(row EvidenceRow) string {
		if row.Unverified {
			return "no"
		}
		return "yes"
	}
	var changed []fieldPair
	for _, field := range [...]fieldPair{
		{"source", before.Source, after.Source},
		{"content", before.Content, after.Content},
		{"observed_at", before.ObservedAt, after.ObservedAt},
		{"measures", before.Measures, after.Measures},
		{"verified", verified(before), verified(after)},
	} {
		if field.before != field.after {
			changed = append(changed, field)
		}
	}
	return changed
}

// observedBy blanks a time that had not come when the row arrived, which leaves the reading undated.
func (row EvidenceRow) observedBy(arrived time.Time) string {
	if first, _, _ := calendar.ParsePeriod(row.ObservedAt); first.Before(arrived) {
		return row.ObservedAt
	}
	return ""
}

// findRedated is for sheets with no ids. It pairs a new row with a stored reading that the rows lack, and that has the
// same thing, source, measure and wording. The two may be one reading whose date was corrected.
func (m *run) findRedated() (map[string]graph.Seq, error) {
	type reading struct {
		thing    graph.ThingSeq
		source   graph.SourceSeq
		measures string
	}
	unnamed := map[reading][]graph.Seq{}
	searched := map[graph.ThingSeq]bool{}
	var newRows []int
	for i := range m.in.Evidence {
		row := &m.in.Evidence[i]
		thing := m.FindThing(row.About)
		if !row.MadeID || thing == 0 || m.Find(row.ID, 0) != 0 {
			continue
		}
		newRows = append(newRows, i)
		if searched[thing] {
			continue
		}
		searched[thing] = true
		for _, s := range m.importedReadings(thing) {
			if !m.rowsName(s) {
				key := reading{thing, m.From(s), m.Relevance(s).Measures}
				unnamed[key] = append(unnamed[key], s)
				m.wantText(s)
			}
		}
		if err := m.fetchIfMany(); err != nil {
			return nil, err
		}
	}
	err := m.fetch()
	redated := map[string]graph.Seq{}
	for _, i := range newRows {
		m.Yield()
		row, _ := m.evidenceRow(i)
		key := reading{m.FindThing(row.About), m.FindSource(row.Source), row.Measures}
		at := slices.IndexFunc(unnamed[key], func(s graph.Seq) bool { return m.storedNodes[s].content == row.Content })
		if at >= 0 {
			redated[row.ID] = unnamed[key][at]
			unnamed[key] = slices.Delete(unnamed[key], at, at+1)
		}
	}
	return redated, err
}

// importedReadings returns the current facts about a stored thing that a person brought in.
func (m *run) importedReadings(thing graph.ThingSeq) []graph.Seq {
	return slices.DeleteFunc(slices.Clone(m.VersionsAbout(thing)), func(s graph.Seq) bool {
		return m.Kind(s) != graph.Fact || !m.Current(s) || !m.belongsToPerson(s)
	})
}

func (m *run) belongsToPerson(s graph.Seq) bool { return memory.IsPersonID(m.SourceID(m.Owner(s))) }

// rowsName reports whether a row has the id of any version of a stored fact.
func (m *run) rowsName(fact graph.Seq) bool {
	return slices.ContainsFunc(m.History(fact), func(s graph.Seq) bool {
		_, named := m.facts[m.ID(s)]
		return named
	})
}

// addFact takes the first row with an id, and returns the version that stands for it after the import.
func (m *run) addFact(index int, about []graph.ThingSeq, redated graph.Seq) graph.Seq {
	at := rowIn(evidenceRows, index)
	row, err := m.evidenceRow(index)
	sound := m.accepts(at, err)
	if thing := m.thingNamed(at, "about", row.About); thing != 0 {
		about = append(about, thing)
	}
	slices.Sort(about)
	about = slices.Compact(about)
	stored := m.Find(row.ID, 0)
	if stored != 0 && m.Kind(stored) != graph.Fact {
		m.refuseTaken(at, row.ID, m.Kind(stored))
		return stored
	}
	if stored == 0 {
		if redated != 0 && m.differs(at, m.ID(redated), "observed_at", m.storedNodes[redated].observedAt, row.ObservedAt) {
			m.report.Evidence.Revised++
			return m.writeFact(at, row, about, redated)
		}
		m.report.Evidence.New++
		return m.writeFact(at, row, about, 0)
	}
	last := m.LastCopy(stored)
	switch {
	case m.Erased(stored) || m.Erased(last):
	case m.isUnimported(last) && m.Newest(last) == last:
		m.report.Evidence.New++
		return m.writeFact(at, row, about, last)
	case sound && m.correctsFact(at, row, about, last):
		m.report.Evidence.Revised++
		if len(about) == 0 {
			about = m.Relevance(last).About
		}
		return m.writeFact(at, row, about, last)
	default:
		m.sourceNamed(m.SourceID(m.From(last)))
	}
	m.report.Evidence.Unchanged++
	return last
}

// correctsFact notes how a row differs from the stored fact, and reports whether it is to take its place.
func (m *run) correctsFact(at rowRef, row EvidenceRow, about []graph.ThingSeq, stored graph.Seq) (corrects bool) {
	text := m.storedNodes[stored]
	relevance := m.Relevance(stored)
	if text.observedAt == "" {
		row.ObservedAt = row.observedBy(memory.TimeOf(m.Version(stored).At))
	}
	changed := changedFields(EvidenceRow{
		Source:     m.SourceID(m.From(stored)),
		Content:    text.content,
		ObservedAt: text.observedAt,
		Measures:   relevance.Measures,
		Unverified: relevance.Unverified,
	}, row)
	isNewSubject := func(thing graph.ThingSeq) bool { return !slices.Contains(relevance.About, thing) }
	if slices.ContainsFunc(about, isNewSubject) {
		changed = append(changed, fieldPair{"about", m.thingList(relevance.About), m.thingList(about)})
	}
	if len(changed) > 0 && m.in.Update && !m.Draft.Current(stored) {
		m.warnings.overtaken.add(func() string { return row.ID })
		return false
	}
	for _, field := range changed {
		corrects = m.contradicts(at, row.ID, field.name, field.before, field.after)
	}
	return corrects
}

func (m *run) thingList(things []graph.ThingSeq) string {
	return strings.Join(lists.Map(things, func(s graph.ThingSeq) string { return m.Draft.Thing(s).ID }), ", ")
}

// writeFact drafts a row. Unless miscopied is zero, the fact is a corrected copy of that one.
func (m *run) writeFact(at rowRef, row EvidenceRow, about []graph.ThingSeq, miscopied graph.Seq) graph.Seq {
	text := memory.NodeText{Content: row.Content, ObservedAt: row.observedBy(m.Now)}
	if text.ObservedAt != row.ObservedAt {
		m.warnings.future.add(func() string {
			first, _, _ := calendar.ParsePeriod(row.ObservedAt)
			return first.In(m.Settings.Zone()).Format("2 January 2006, 15:04 MST") + " (" + m.in.place(at).Place() + ")"
		})
	}
	version := graph.Version{
		ID:        row.ID,
		Number:    1,
		Kind:      graph.Fact,
		From:      m.sourceNamed(row.Source),
		By:        []graph.SourceSeq{m.Self()},
		Relevance: graph.Relevance{About: about, Measures: row.Measures, Unverified: row.Unverified}.Stored(),
	}
	if miscopied == 0 {
		return m.AddVersion(version, text)
	}
	copied := m.addCopy(version, miscopied)
	*m.DraftedText(copied) = text
	return copied
}

var copyNumber = regexp.MustCompile(`~\d+$`)

// codeOf returns the id of a fact without the number that a corrected copy has, as in "lab-7~2".
func codeOf(id string) string { return copyNumber.ReplaceAllString(id, "") }

// addCopy drafts a fact in the place of one that was copied down wrongly, with no text yet. A replaced fact needs an id
// of its own, so one that is taken gets a number.
func (m *run) addCopy(version graph.Version, miscopied graph.Seq) graph.Seq {
	code := codeOf(version.ID)
	taken := m.Find(version.ID, 0) != 0
	for number := 2; taken; number++ {
		version.ID = fmt.Sprint(code, "~", number)
		_, inRows := m.facts[version.ID]
		taken = inRows || m.Draft.Find(version.ID, 0) != 0
	}
	version.Supersedes = miscopied
	version.Correction = true
	version.By = nodes.WritersKeeping(m.Tx, miscopied)
	copied := m.AddVersion(version, memory.NodeText{})
	m.AddMark(graph.Mark{Kind: graph.Recopied, Version: copied})
	m.replaced = append(m.replaced, miscopied)
	return copied
}

// sourceNamed adds an unknown source as trusted: the person who imports it vouches for it.
func (m *run) sourceNamed(id string) graph.SourceSeq {
	if s := m.sources[id]; s != 0 {
		return s
	}
	s := m.FindSource(id)
	if s != 0 {
		m.report.Sources.Unchanged++
	} else {
		source := graph.Source{ID: id, Trusted: true, Registrar: m.Self()}
		s = m.AddSource(source, memory.SourceText{Name: id, Type: "import"})
		m.report.Sources.New++
		if len(m.report.NewSources) < maxListed {
			m.report.NewSources = append(m.report.NewSources, id)
		}
	}
	m.sources[id] = s
	return s
}

func (m *run) refuseTaken(at rowRef, id string, by graph.Kind) {
	m.refuse(at, memory.Conflict, "id", "The id %s is taken by a node of another kind (%s). Choose another id.", id, by)
}
