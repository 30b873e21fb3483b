package importer

import (
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
)

// lastWordedByPerson returns the version whose wording a row should have. That is the first, unless it was corrected.
// An agent's recheck may have reworded the decision since.
func (m *run) lastWordedByPerson(s graph.Seq) graph.Seq {
	for {
		version := m.Version(s)
		byPerson := memory.IsPersonID(m.SourceID(version.By[len(version.By)-1]))
		if version.Supersedes == 0 || version.Correction && byPerson {
			return s
		}
		s = version.Supersedes
	}
}

func (m *run) compareWording(plan *decisionPlan) {
	worded := m.lastWordedByPerson(plan.stored)
	stored := m.storedNodes[plan.stored].content
	if plan.content == "" || m.Erased(worded) || plan.content == stored || plan.content == m.storedNodes[worded].content {
		return
	}
	if m.contradicts(plan.contentRow, plan.id, "content", stored, plan.content) {
		plan.correct().content = plan.content
	}
}

// storedLink is a piece of evidence that a stored decision rests on, has set aside or names as missing.
type storedLink struct {
	// seq is zero for missing evidence.
	seq      graph.Seq
	id       string
	line     string
	requires bool
}

func (m *run) linksOf(decision graph.Seq) []storedLink {
	var links []storedLink
	for _, edge := range m.Follow(graph.ToEvidence, int32(decision)) {
		s := graph.Seq(edge.To)
		links = append(links, storedLink{s, m.ID(s), m.ID(m.FirstVersion(s)), edge.Role == graph.Requires})
	}
	relevance := m.Relevance(decision)
	for i, id := range slices.Concat(relevance.MissingRequired, relevance.MissingSupports) {
		links = append(links, storedLink{0, id, m.lineID(id), i < len(relevance.MissingRequired)})
	}
	return links
}

func byLine(links []storedLink) map[string]storedLink {
	found := make(map[string]storedLink, len(links))
	for _, link := range links {
		found[link.line] = link
	}
	return found
}

func roleWord(requires bool) string {
	if requires {
		return "requires"
	}
	return "supports"
}

// compareLinks leaves in the plan only the links that the decision is to gain. A link that a person took out comes
// back, and one that the rows lack goes, only as a correction. named counts the links that the rows give by id.
func (m *run) compareLinks(plan *decisionPlan, named int) {
	stored := m.linksOf(plan.stored)
	has := byLine(stored)
	had := map[string]bool{}
	for _, s := range m.History(plan.stored) {
		if !m.Unimported(s) {
			for _, link := range m.linksOf(s) {
				had[link.line] = true
			}
		}
	}
	mayCorrect := m.Current(plan.stored)
	inRows := map[string]bool{}
	var gained []evidenceLink
	for i, link := range plan.links {
		line := m.lineID(link.id)
		inRows[line] = true
		switch old, linked := has[line]; {
		case !had[line]:
			gained = append(gained, link)
		case i >= named || !mayCorrect:
		case !linked:
			if m.differs(link.at, plan.id, "evidence", "", link.id) {
				gained = append(gained, link)
			}
		case old.requires != link.requires:
			was := roleWord(old.requires) + ": " + link.id
			if m.contradicts(link.at, plan.id, "role", was, roleWord(link.requires)+": "+link.id) {
				plan.correct().dropped[line] = true
				gained = append(gained, link)
			}
		}
	}
	for _, old := range stored {
		switch {
		case inRows[old.line] || len(plan.links) == 0 || !mayCorrect:
		case old.id == readingsOf(plan.id):
			plan.correct().dropped[old.line] = true
		case plan.onAllEvidence && !m.isReadingOfOthers(old.seq, plan.about):
		case m.differs(plan.row, plan.id, "evidence", old.id, ""):
			plan.correct().dropped[old.line] = true
		}
	}
	plan.links = gained
}

// isReadingOfOthers reports whether a fact, as the import leaves it, is about things and about none of these.
func (m *run) isReadingOfOthers(s graph.Seq, things []graph.ThingSeq) bool {
	if s == 0 || m.Kind(s) != graph.Fact {
		return false
	}
	version := m.Draft.Version(m.followed(s))
	about := version.RelevanceOrEmpty().About
	return len(about) > 0 && !slices.ContainsFunc(about, lists.Contains(things))
}

func (m *run) compareAbout(plan *decisionPlan) {
	if len(plan.about) == 0 || !m.Current(plan.stored) {
		return
	}
	for _, thing := range lists.Without(m.Relevance(plan.stored).About, plan.about) {
		if m.differs(plan.row, plan.id, "about", m.ThingID(thing), "") {
			correction := plan.correct()
			correction.droppedAbout = append(correction.droppedAbout, thing)
		}
	}
}
