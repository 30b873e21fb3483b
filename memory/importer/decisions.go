package importer

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
)

// decisionPlan is what an import knows of one decision: one that its rows name, or a stored one that it bears on.
type decisionPlan struct {
	id      string
	content string
	about   []graph.ThingSeq
	// links holds the evidence that its rows name, and then only what is new to it.
	links []evidenceLink
	// correction is set for a stored decision that the import does more than add to.
	correction *decisionCorrection
	// stored is its newest version, if it has one, and now is the version that the import leaves.
	stored, now graph.Seq
	// row is the first that names it, and contentRow the first that words it.
	row, contentRow rowRef

	// anew says that it is written from the rows alone, since it is not stored or was unimported.
	anew          bool
	onAllEvidence bool
	refused       bool
	visit         visit
}

type decisionCorrection struct {
	content string
	// dropped holds the lineID of each piece of evidence to take out.
	dropped      map[string]bool
	droppedAbout []graph.ThingSeq
}

func (p *decisionPlan) correct() *decisionCorrection {
	if p.correction == nil {
		p.correction = &decisionCorrection{dropped: map[string]bool{}}
	}
	return p.correction
}

type evidenceLink struct {
	id       string
	requires bool
	// at is the row that makes the link, or that brings the evidence that a stored decision awaited.
	at rowRef
}

// planDecisions plans every decision before it looks at any evidence, since one may rest on another in a later row.
func (m *run) planDecisions() {
	ids := m.decisionIDs()
	for i := range m.in.Decisions {
		m.Yield()
		m.planRow(rowIn(decisionRows, i), ids(m.in.Decisions[i].ID), &m.in.Decisions[i])
	}
	readings := sync.OnceValue(m.draftedReadings)
	for _, plan := range m.planned {
		m.Yield()
		m.dropRepeatedLinks(plan)
		named := len(plan.links)
		if plan.onAllEvidence {
			m.linkAllEvidence(plan, readings())
		}
		m.checkPlan(plan, named)
	}
	m.planAwaiting()
}

// decisionIDs gives all the rows of a decision one spelling: the stored one if a row has it, or else the first.
func (m *run) decisionIDs() func(id string) string {
	first := map[uint64]string{}
	for i := range m.in.Decisions {
		m.Yield()
		if id := m.in.Decisions[i].ID; m.nodeIDs.stored(id) {
			first[spellingKey(id)] = id
		}
	}
	return func(id string) string {
		key := spellingKey(id)
		if m.nodeIDs.stored(id) {
			return id
		}
		if !strings.EqualFold(first[key], id) {
			first[key] = id
		}
		return first[key]
	}
}

func (m *run) planFor(id string) *decisionPlan {
	plan := m.plans[id]
	if plan == nil {
		stored := m.Find(id, 0)
		plan = &decisionPlan{id: id, stored: stored, now: stored}
		plan.anew = stored == 0 || m.isUnimported(stored) && !m.Erased(stored)
		m.plans[id] = plan
		m.planned = append(m.planned, plan)
	}
	return plan
}

// isUnimported reports whether a version is gone by the undoing of an import, earlier or in this entry.
func (m *run) isUnimported(s graph.Seq) bool {
	return m.unimported[s] || !m.Current(s) && m.Unimported(s)
}

func (m *run) planRow(at rowRef, id string, row *DecisionRow) {
	sound := m.accepts(at, checkTags(row), checkNodeCode("id", id), checkNodeCode("evidence", row.Evidence))
	m.declare(at, m.nodeIDs, id)
	if _, isEvidence := m.facts[id]; isEvidence {
		m.refuse(at, memory.Invalid, "id", "The id %.80s is also that of a reading. Give the decision an id of its own.", id)
		return
	}
	if s := m.Find(id, 0); s != 0 && m.Kind(s) != graph.Decision {
		m.refuseTaken(at, id, m.Kind(s))
		return
	}
	plan := m.planFor(id)
	plan.row = cmp.Or(plan.row, at)
	if !sound {
		plan.refused = true
		return
	}
	switch {
	case memory.IsBlank(row.Content), row.MadeContent && (!plan.anew || plan.content != ""):
	case plan.content == "":
		plan.content = row.Content
		plan.contentRow = at
	case plan.content != row.Content:
		const format = "%s is worded differently in %s. Make the two agree, or leave one blank."
		m.refuse(at, memory.Invalid, "content", format, id, m.in.place(plan.contentRow).Place())
	}
	about := m.thingNamed(at, "about", row.About)
	if about != 0 && (len(plan.about) == 0 || plan.about[len(plan.about)-1] != about) {
		plan.about = append(plan.about, about)
	}
	// A thing that is not there has been refused, and its readings would only be reported missing as well.
	plan.refused = plan.refused || row.OnAllEvidence && row.About != "" && about == 0
	plan.onAllEvidence = plan.onAllEvidence || row.OnAllEvidence
	if row.Evidence != "" {
		plan.links = append(plan.links, evidenceLink{row.Evidence, row.Requires, at})
	}
}

// dropRepeatedLinks keeps one link to each piece of evidence, and refuses two that disagree.
func (m *run) dropRepeatedLinks(plan *decisionPlan) {
	named := make(map[string]evidenceLink, len(plan.links))
	kept := plan.links[:0]
	for _, link := range plan.links {
		link.id = m.refer(link.at, "evidence", m.nodeIDs, link.id)
		key := m.lineID(link.id)
		switch earlier, repeated := named[key]; {
		case !repeated:
			named[key] = link
			kept = append(kept, link)
			m.noteMissing(plan, link)
		case earlier.requires != link.requires:
			const format = "%s has another role for %s in %s. Keep one of the two."
			m.refuse(link.at, memory.Invalid, "role", format, link.id, plan.id, m.in.place(earlier.at).Place())
		case !strings.EqualFold(earlier.id, link.id):
			const format = "%s and %s are versions of one fact. Keep the one that %s rested on."
			m.refuse(link.at, memory.Invalid, "evidence", format, link.id, earlier.id, plan.id)
		}
	}
	plan.links = kept
}

// draftedReadings returns the ids of the rows whose facts the entry adds, by the things that they are about.
func (m *run) draftedReadings() map[graph.ThingSeq][]string {
	readings := map[graph.ThingSeq][]string{}
	for i := range m.in.Evidence {
		id := m.in.Evidence[i].ID
		if fact := m.facts[id]; fact.row == int32(i) && m.Draft.IsNew(fact.seq) {
			for _, thing := range m.DraftedVersion(fact.seq).RelevanceOrEmpty().About {
				readings[thing] = append(readings[thing], id)
			}
		}
	}
	return readings
}

// linkAllEvidence has a decision supported by each reading of its things that its rows do not name already.
func (m *run) linkAllEvidence(plan *decisionPlan, drafted map[graph.ThingSeq][]string) {
	linked := map[string]bool{}
	for _, link := range plan.links {
		linked[m.lineID(link.id)] = true
	}
	for _, thing := range lists.SortedSet(plan.about) {
		var ids []string
		if m.isStoredThing(thing) {
			ids = lists.Map(slices.DeleteFunc(m.importedReadings(thing), m.isReplaced), m.ID)
		}
		for _, id := range append(ids, drafted[thing]...) {
			if key := m.lineID(id); !linked[key] {
				linked[key] = true
				plan.links = append(plan.links, evidenceLink{id: id, at: plan.row})
			}
		}
	}
}

func (m *run) isReplaced(s graph.Seq) bool { return len(m.replaced) > 0 && m.Draft.Successor(s) != 0 }

// checkPlan refuses what a decision's rows leave out. named counts the links that the rows give by id.
func (m *run) checkPlan(plan *decisionPlan, named int) {
	switch {
	case plan.refused:
	case !plan.anew && m.Erased(plan.stored):
		plan.links = nil
		plan.about = nil
	case !plan.anew:
		m.compareWording(plan)
		m.compareLinks(plan, named)
		m.compareAbout(plan)
	case plan.content == "":
		const format = "%s has no content. Say what was decided, on any one of its rows."
		m.refuse(plan.row, memory.Invalid, "content", format, plan.id)
	case len(plan.links) == 0 && plan.onAllEvidence:
		// It is kept, so that a recall can ask a person about it. Its readings are linked when it is imported again.
		plan.links = []evidenceLink{{id: readingsOf(plan.id), at: plan.row}}
		m.noteMissing(plan, plan.links[0])
	case len(plan.links) == 0:
		const format = "%s names no evidence. Give the id of what it rests on, even if that record is missing."
		m.refuse(plan.row, memory.Invalid, "evidence", format, plan.id)
	}
}

// readingsOf is the missing evidence of a decision that is to rest on all the readings of its things, if they have none.
func readingsOf(decision string) string { return "Readings for " + decision }

// lineID is the same for a fact and those that replaced it, and for every spelling of an id that is not stored.
func (m *run) lineID(id string) string {
	id = m.meant(id)
	s := m.Find(id, 0)
	if fact, imported := m.facts[id]; imported && s == 0 {
		s = m.Draft.Version(fact.seq).Supersedes
	}
	if s != 0 {
		return m.ID(m.FirstVersion(s))
	}
	return strings.ToLower(id)
}

// evidenceNamed returns a planned decision, or else a version, or neither if the evidence is missing.
func (m *run) evidenceNamed(id string) (*decisionPlan, graph.Seq) {
	id = m.meant(id)
	if plan := m.plans[id]; plan != nil {
		return plan, 0
	}
	if fact, imported := m.facts[id]; imported {
		return nil, fact.seq
	}
	s := m.Find(id, 0)
	if s == 0 || m.Kind(s) == graph.Action || m.isUnimported(m.LastCopy(s)) {
		return nil, 0
	}
	return nil, m.followed(m.LastCopy(s))
}

func (m *run) isMissing(id string) bool {
	plan, s := m.evidenceNamed(id)
	return plan == nil && s == 0
}

func (m *run) noteMissing(plan *decisionPlan, link evidenceLink) {
	if !m.isMissing(link.id) {
		return
	}
	m.report.MissingCount++
	if len(m.report.Missing) < maxListed {
		missing := MissingEvidence{
			Row:      m.in.place(link.at).Row,
			Decision: plan.id,
			Evidence: link.id,
			Required: link.requires,
		}
		m.report.Missing = append(m.report.Missing, missing)
	}
}

// planAwaiting links stored decisions to the evidence that they named as missing, and that is now here.
func (m *run) planAwaiting() {
	awaiting := map[*decisionPlan]rowRef{}
	arrive := func(id string, at rowRef) {
		m.Yield()
		for _, s := range m.Awaiting(id) {
			if m.Current(s) {
				awaiting[m.planFor(m.ID(s))] = at
			}
		}
	}
	for i := range m.in.Evidence {
		if id := m.in.Evidence[i].ID; m.Draft.IsNew(m.facts[id].seq) {
			arrive(id, rowIn(evidenceRows, i))
		}
	}
	for _, plan := range m.planned {
		if plan.anew {
			arrive(plan.id, plan.row)
		}
	}
	for _, plan := range m.planned {
		m.Yield()
		if plan.anew || !m.Current(plan.stored) {
			continue
		}
		relevance := m.Relevance(plan.stored)
		for i, id := range slices.Concat(relevance.MissingRequired, relevance.MissingSupports) {
			if !m.isMissing(id) && !m.drops(plan, id) {
				link := evidenceLink{id, i < len(relevance.MissingRequired), cmp.Or(awaiting[plan], plan.row)}
				plan.links = append(plan.links, link)
			}
		}
	}
}

func (m *run) drops(plan *decisionPlan, evidenceID string) bool {
	return plan.correction != nil && plan.correction.dropped[m.lineID(evidenceID)]
}

// warnOfUnlinkedEvidence finds the new readings of things that were decided on before, if no decision rests on them.
func (m *run) warnOfUnlinkedEvidence() {
	drafted := m.Entry.Records.Versions
	linked := make([]bool, len(drafted))
	for i := range drafted {
		for _, parent := range drafted[i].Parents {
			if m.Draft.IsNew(parent) {
				linked[parent-drafted[0].Seq] = true
			}
		}
	}
	decided := map[graph.ThingSeq]bool{}
	wasDecided := func(thing graph.ThingSeq) bool {
		if _, known := decided[thing]; !known && m.isStoredThing(thing) {
			isDecision := func(s graph.Seq) bool { return m.Kind(s) == graph.Decision && m.Current(s) }
			decided[thing] = slices.ContainsFunc(m.VersionsAbout(thing), isDecision)
		}
		return decided[thing]
	}
	for i := range drafted {
		m.Yield()
		fact := &drafted[i]
		isNewReading := fact.Kind == graph.Fact && (fact.Supersedes == 0 || m.isUnimported(fact.Supersedes))
		if isNewReading && !linked[i] && slices.ContainsFunc(fact.RelevanceOrEmpty().About, wasDecided) {
			m.warnings.unlinked.add(func() string { return fact.ID })
		}
	}
}
