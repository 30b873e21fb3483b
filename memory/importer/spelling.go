package importer

import (
	"cmp"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/graph"
)

// spellings finds the ids of one kind, stored or imported, that differ from a given one only by letter case.
type spellings struct {
	stored func(id string) bool
	// byLower holds at most two for each, which is enough to tell that there are several.
	// It leaves out the stored ids that are in lower case already, as most are.
	byLower map[string][]string
}

func storedSpellings[S ~int32](last S, idOf func(S) string, find func(string) S) spellings {
	s := spellings{func(id string) bool { return find(id) != 0 }, map[string][]string{}}
	for seq := S(1); seq <= last; seq++ {
		if id := idOf(seq); id != strings.ToLower(id) {
			s.add(id)
		}
	}
	return s
}

func (s spellings) add(id string) {
	lower := strings.ToLower(id)
	if known := s.byLower[lower]; len(known) < 2 && !slices.Contains(known, id) {
		s.byLower[lower] = append(known, id)
	}
}

// match returns the id itself if it is known or nothing is like it. Otherwise it returns one that is, and a rival if there are several.
func (s spellings) match(id string) (match, rival string) {
	lower := strings.ToLower(id)
	known := s.byLower[lower]
	if slices.Contains(known, id) || s.stored(id) {
		return id, ""
	}
	if lower != id && s.stored(lower) {
		known = append([]string{lower}, known...)
	}
	switch len(known) {
	case 0:
		return id, ""
	case 1:
		return known[0], ""
	default:
		return known[0], known[1]
	}
}

// firstSpellings gives ids that differ only by letter case the spelling that came first.
type firstSpellings map[string]string

func (f firstSpellings) of(id string) string {
	lower := strings.ToLower(id)
	f[lower] = cmp.Or(f[lower], id)
	return f[lower]
}

// respell returns a copy of the rows in which each reference is spelled as the id that it means.
func (m *run) respell(in Import) Import {
	in.Flows = slices.Clone(in.Flows)
	in.Evidence = slices.Clone(in.Evidence)
	in.Decisions = slices.Clone(in.Decisions)
	things := storedSpellings(m.Totals().Things, m.ThingID, m.FindThing)
	sources := storedSpellings(m.Totals().Sources, m.SourceID, m.FindSource)
	m.nodeIDs = storedSpellings(m.Totals().Versions, m.ID, func(id string) graph.Seq { return m.Find(id, 0) })
	for i, row := range in.Things {
		m.declare(rowRef{memory.ThingsFile, cmp.Or(row.Row, i+1)}, things, row.ID)
	}
	for i := range in.Flows {
		row := &in.Flows[i]
		at := rowRef{memory.FlowsFile, cmp.Or(row.Row, i+1)}
		row.From = m.refer(at, "from", things, row.From)
		row.To = m.refer(at, "to", things, row.To)
	}
	for i := range in.Evidence {
		row := &in.Evidence[i]
		at := rowRef{memory.EvidenceFile, cmp.Or(row.Row, i+1)}
		m.declare(at, m.nodeIDs, row.ID)
		row.Source = m.refer(at, "source", sources, row.Source)
		row.About = m.refer(at, "about", things, row.About)
		if !sources.stored(row.Source) {
			sources.add(row.Source)
		}
	}
	m.declareDecisions(in.Decisions)
	missing := firstSpellings{}
	for i := range in.Decisions {
		row := &in.Decisions[i]
		at := rowRef{memory.DecisionsFile, cmp.Or(row.Row, i+1)}
		row.About = m.refer(at, "about", things, row.About)
		row.Evidence = m.refer(at, "evidence", m.nodeIDs, row.Evidence)
		if !m.nodeIDs.stored(row.Evidence) && m.nodeIDs.byLower[strings.ToLower(row.Evidence)] == nil {
			row.Evidence = missing.of(row.Evidence)
		}
	}
	return in
}

// declareDecisions gives all the rows of a decision one spelling: the stored one if a row has it, or else the first.
func (m *run) declareDecisions(rows []DecisionRow) {
	first := firstSpellings{}
	for _, row := range rows {
		if m.nodeIDs.stored(row.ID) {
			first.of(row.ID)
		}
	}
	for i := range rows {
		if row := &rows[i]; !m.nodeIDs.stored(row.ID) {
			row.ID = first.of(row.ID)
			m.declare(rowRef{memory.DecisionsFile, cmp.Or(row.Row, i+1)}, m.nodeIDs, row.ID)
		}
	}
}

// declare takes a row's own id, and refuses a new one that a reference could not tell from another.
func (m *run) declare(at rowRef, known spellings, id string) {
	if known.stored(id) {
		return
	}
	if other, _ := known.match(id); other != id {
		m.refuse(
			at, memory.Invalid, "id",
			"%.80s differs from %.80s only by letter case. Spell them alike if they are one, or choose another id.",
			id, other,
		)
	}
	known.add(id)
}

// refer returns the id that a reference means, and refuses one that could mean several.
func (m *run) refer(at rowRef, column string, known spellings, id string) string {
	match, rival := known.match(id)
	if rival != "" {
		m.refuse(
			at, memory.Invalid, column,
			"%.80s could be %.80s or %.80s, which differ only by letter case. Spell it as the one that you mean.", id,
			match, rival,
		)
	}
	return match
}

// meant is for the ids that stored decisions name as missing, which may have arrived since in another case.
func (m *run) meant(id string) string {
	if match, rival := m.nodeIDs.match(id); rival == "" {
		return match
	}
	return id
}
