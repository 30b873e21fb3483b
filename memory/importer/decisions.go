package importer

import (
	"cmp"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/graph"
)

// decisionPlan is what an import knows of one decision: one that its rows name, or a stored one that it bears on.
type decisionPlan struct {
	id string
	// stored is its newest version, if it has one, and now is the version that the import leaves.
	stored, now graph.Seq
	// row is the first that names it, and contentRow the first that words it.
	row, contentRow int
	content         string
	about           []graph.ThingSeq
	// links holds the evidence that its rows name, and then only what is new to it.
	links   []evidenceLink
	refused bool
	visit   visit
}

type evidenceLink struct {
	id       string
	requires bool
	// at is the row that makes the link, or that brings the evidence that a stored decision awaited.
	at rowRef
}

// addDecisions plans every decision first, since one may rest on another in a later row.
func (m *run) addDecisions(rows []DecisionRow) error {
	for i, row := range rows {
		row.Row = cmp.Or(row.Row, i+1)
		m.planRow(row)
	}
	for _, plan := range m.planned {
		m.checkPlan(plan)
	}
	m.planAwaiting()
	m.planDependents()
	return m.draftDecisions()
}

func (m *run) planFor(id string) *decisionPlan {
	plan := m.plans[id]
	if plan == nil {
		plan = &decisionPlan{id: id, stored: m.Find(id, 0)}
		plan.now, m.plans[id], m.planned = plan.stored, plan, append(m.planned, plan)
	}
	return plan
}

func (m *run) planRow(row DecisionRow) {
	at := rowRef{memory.DecisionsFile, row.Row}
	sound := m.wellFormed(at, row, "id", row.ID, "evidence", row.Evidence)
	if m.factsByID[row.ID] != nil {
		m.refuse(
			at, memory.Invalid, "id", "The id %.80s is also in the evidence file. Give the decision an id of its own.",
			row.ID,
		)
		return
	}
	if s := m.Find(row.ID, 0); s != 0 && m.Kind(s) != graph.Decision {
		m.refuseTaken(at, row.ID, m.Kind(s))
		return
	}
	plan := m.planFor(row.ID)
	plan.row = cmp.Or(plan.row, row.Row)
	if !sound {
		plan.refused = true
		return
	}
	switch {
	case memory.IsBlank(row.Content):
	case plan.content == "":
		plan.content = row.Content
		plan.contentRow = row.Row
	case plan.content != row.Content:
		m.refuse(
			at, memory.Invalid, "content", "Row %d words %s differently. Make the two agree, or leave one blank.",
			plan.contentRow, row.ID,
		)
	}
	if about := m.thingNamed(at, "about", row.About); about != 0 {
		plan.about = append(plan.about, about)
	}
	if row.Evidence != "" {
		plan.links = append(plan.links, evidenceLink{row.Evidence, row.Requires, at})
	}
}

// checkPlan refuses what a decision's rows leave out or contradict, and drops the links that it has had.
func (m *run) checkPlan(plan *decisionPlan) {
	at := rowRef{memory.DecisionsFile, plan.row}
	switch {
	case plan.refused:
	case plan.stored != 0 && m.Erased(plan.stored):
		plan.links = nil
		plan.about = nil
	case plan.stored == 0 && plan.content == "":
		m.refuse(at, memory.Invalid, "content", "%s has no content. Say what was decided, on any one of its rows.", plan.id)
	case plan.stored == 0 && len(plan.links) == 0:
		m.refuse(
			at, memory.Invalid, "evidence",
			"%s names no evidence. Give the id of what it rests on, even if that record is missing.", plan.id,
		)
	case plan.stored != 0 && plan.content != "" && !m.Erased(m.FirstVersion(plan.stored)) &&
		plan.content != m.storedNodes[plan.stored].Content && plan.content != m.storedNodes[m.FirstVersion(plan.stored)].Content:
		m.refuseChange(rowRef{memory.DecisionsFile, plan.contentRow}, plan.id, "content")
	}
	had := m.linksEver(plan.stored)
	named := make(map[string]evidenceLink, len(plan.links))
	plan.links = slices.DeleteFunc(plan.links, func(link evidenceLink) bool {
		key := m.lineID(link.id)
		if earlier, repeated := named[key]; repeated {
			if earlier.requires != link.requires {
				m.refuse(
					link.at, memory.Invalid, "role", "Row %d gives %s another role in %s. Keep one of the two.",
					earlier.at.row, link.id, plan.id,
				)
			} else if earlier.id != link.id {
				m.refuse(
					link.at, memory.Invalid, "evidence",
					"%s and %s, in row %d, are versions of one fact. Keep the one that %s rested on.", link.id,
					earlier.id, earlier.at.row, plan.id,
				)
			}
			return true
		}
		named[key] = link
		m.noteMissing(plan, link)
		same := had[roleOf{key, link.requires}]
		other := had[roleOf{key, !link.requires}]
		if other && !same {
			m.refuse(
				link.at, memory.Conflict, "role",
				"%s is already stored with another role for %s. An import never changes a link: match what is stored.",
				plan.id, link.id,
			)
		}
		return same || other
	})
}

type roleOf struct {
	evidence string
	requires bool
}

// linksEver returns the links of all a decision's versions, so that one that a recall or a person took out stays out.
func (m *run) linksEver(stored graph.Seq) map[roleOf]bool {
	if stored == 0 {
		return nil
	}
	had := map[roleOf]bool{}
	for _, s := range m.History(stored) {
		relevance := m.Relevance(s)
		for _, parent := range m.Parents(s) {
			_, supports := slices.BinarySearch(relevance.Supports, parent)
			had[roleOf{m.ID(m.FirstVersion(parent)), !supports}] = true
		}
		for _, id := range relevance.MissingSupports {
			had[roleOf{m.lineID(id), false}] = true
		}
		for _, id := range relevance.MissingRequired {
			had[roleOf{m.lineID(id), true}] = true
		}
	}
	return had
}

// lineID is the same for a fact and those that replaced it, and for every spelling of an id that is not stored.
func (m *run) lineID(id string) string {
	if s := m.Find(m.meant(id), 0); s != 0 {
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
	if fact := m.factsByID[id]; fact != nil {
		return nil, fact.seq
	}
	if s := m.Find(id, 0); s != 0 && m.Kind(s) != graph.Action {
		return nil, s
	}
	return nil, 0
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
		m.report.Missing = append(m.report.Missing, MissingEvidence{link.at.row, plan.id, link.id, link.requires})
	}
}

// planAwaiting links stored decisions to the evidence that they named as missing, and that is now here.
func (m *run) planAwaiting() {
	awaiting := map[*decisionPlan]rowRef{}
	arrive := func(id string, at rowRef) {
		for _, s := range m.Awaiting(id) {
			if m.Current(s) {
				awaiting[m.planFor(m.ID(s))] = at
			}
		}
	}
	for _, version := range m.Entry.Records.Versions {
		arrive(version.ID, rowRef{memory.EvidenceFile, m.factsByID[version.ID].Row})
	}
	for _, plan := range m.planned {
		if plan.stored == 0 {
			arrive(plan.id, rowRef{memory.DecisionsFile, plan.row})
		}
	}
	for _, plan := range m.planned {
		if plan.stored == 0 || !m.Current(plan.stored) {
			continue
		}
		relevance := m.Relevance(plan.stored)
		at := cmp.Or(awaiting[plan], rowRef{memory.DecisionsFile, plan.row})
		for i, id := range slices.Concat(relevance.MissingRequired, relevance.MissingSupports) {
			if !m.isMissing(id) {
				plan.links = append(plan.links, evidenceLink{id, i < len(relevance.MissingRequired), at})
			}
		}
	}
}

// planDependents carries people's decisions forward with those that they rest on. Without that, a
// recall would trace less when the evidence came in a later import than when it came in the same one.
func (m *run) planDependents() {
	var moving []*decisionPlan
	for _, plan := range m.planned {
		if plan.stored != 0 && m.gains(plan) {
			moving = append(moving, plan)
		}
	}
	seen := make(map[graph.Seq]bool, len(moving))
	for at := 0; at < len(moving); at++ {
		for child := range m.Children(moving[at].stored) {
			if !seen[child] && m.Kind(child) == graph.Decision && m.Current(child) &&
				memory.IsPersonID(m.SourceID(m.Owner(child))) {
				seen[child] = true
				moving = append(moving, m.planFor(m.ID(child)))
			}
		}
	}
	for _, plan := range moving {
		m.wantText(plan.stored)
	}
}

// gains reports whether a stored decision gets a link that it has not had.
func (m *run) gains(plan *decisionPlan) bool {
	known := m.Relevance(plan.stored).About
	return len(plan.links) > 0 || slices.ContainsFunc(plan.about, func(thing graph.ThingSeq) bool {
		_, found := slices.BinarySearch(known, thing)
		return !found
	})
}
