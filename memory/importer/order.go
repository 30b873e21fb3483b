package importer

import (
	"cmp"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/nodes"
)

type visit uint8

const (
	unvisited visit = iota
	visiting
	visited
)

// ordering drafts each planned decision after all that it rests on, and finds the links that would close a circle.
type ordering struct {
	*run

	// through holds the stored versions that have no plan, since a circle may pass through them.
	through map[graph.Seq]bool
}

func (m *run) draftDecisions() error {
	m.planDependents()
	o := ordering{run: m, through: map[graph.Seq]bool{}}
	cited := m.citedPlans()
	for i, plan := range m.planned {
		o.visitPlan(plan, nil)
		if plan.stored == 0 && !cited[plan] {
			// Nothing will ask for it again, and a million plans take as much memory as their versions.
			delete(m.plans, plan.id)
			m.planned[i] = nil
		}
		if err := m.fetchIfMany(); err != nil {
			return err
		}
	}
	m.report.Stale = m.countLeftStale()
	return m.fetch()
}

// citedPlans returns those of the decisions that another is to rest on.
func (m *run) citedPlans() map[*decisionPlan]bool {
	cited := map[*decisionPlan]bool{}
	for _, plan := range m.planned {
		m.Yield()
		for _, link := range plan.links {
			if evidence := m.plans[m.meant(link.id)]; evidence != nil {
				cited[evidence] = true
			}
		}
	}
	return cited
}

// planDependents carries people's decisions forward with what they rest on. Without that, a recall would trace less
// when the evidence came in a later import than when it came in the same one.
func (m *run) planDependents() {
	moving := slices.Clone(m.replaced)
	for _, plan := range m.planned {
		if !plan.anew && m.changes(plan) {
			moving = append(moving, plan.stored)
		}
	}
	seen := make(map[graph.Seq]bool, len(moving))
	for at := 0; at < len(moving); at++ {
		m.Yield()
		for _, link := range m.Follow(graph.ToDependents, int32(moving[at])) {
			child := graph.Seq(link.To)
			follows := m.Kind(child) == graph.Decision && m.Current(child) && m.belongsToPerson(child)
			if follows && !seen[child] && !m.unimported[child] {
				seen[child] = true
				moving = append(moving, m.planFor(m.ID(child)).stored)
			}
		}
	}
}

// changes reports whether the plan corrects a stored decision, or gives it a link that it has not had.
func (m *run) changes(plan *decisionPlan) bool {
	known := m.Relevance(plan.stored).About
	isNewSubject := func(thing graph.ThingSeq) bool {
		_, found := slices.BinarySearch(known, thing)
		return !found
	}
	return plan.correction != nil || len(plan.links) > 0 || slices.ContainsFunc(plan.about, isNewSubject)
}

// linkStep is the last new link on the way to a node, which is the one to blame for a circle.
type linkStep struct {
	from *decisionPlan
	link evidenceLink
}

func (o *ordering) visitPlan(plan *decisionPlan, last *linkStep) {
	if plan.visit == visiting && last != nil {
		o.refuse(
			last.link.at, memory.Invalid, "evidence",
			"%s cannot rest on %s, because it would then rest on itself. Take out a link of the circle.", last.from.id,
			last.link.id,
		)
	}
	if plan.visit != unvisited {
		return
	}
	plan.visit = visiting
	if !plan.anew {
		o.visitParents(plan.stored, last)
	}
	for _, link := range plan.links {
		if planned, s := o.evidenceNamed(link.id); planned != nil {
			o.visitPlan(planned, &linkStep{plan, link})
		} else if s != 0 && !o.Draft.IsNew(s) {
			o.visitParents(s, &linkStep{plan, link})
		}
	}
	plan.visit = visited
	if plan.anew {
		o.draftNew(plan)
	} else {
		o.draftRevised(plan)
	}
}

func (o *ordering) visitParents(s graph.Seq, last *linkStep) {
	for _, parent := range o.Parents(s) {
		if o.Kind(parent) == graph.Fact {
			continue
		}
		if plan := o.plans[o.ID(parent)]; plan != nil {
			o.visitPlan(plan, last)
		} else if !o.through[parent] {
			o.visitParents(parent, last)
			o.through[parent] = true
		}
	}
}

func (o *ordering) draftNew(plan *decisionPlan) {
	version := graph.Version{ID: plan.id, Number: 1, Kind: graph.Decision, By: []graph.SourceSeq{o.Self()}}
	if plan.stored != 0 {
		version.Number = o.Version(plan.stored).Number + 1
		version.Supersedes = plan.stored
		version.Correction = true
	}
	o.link(&version, graph.Relevance{}, plan)
	plan.now = o.AddVersion(version, memory.NodeText{Content: plan.content})
	o.report.Decisions.New++
}

// draftRevised keeps the parents and writers that the decision had, so that whatever is wrong with it stays wrong.
func (o *ordering) draftRevised(plan *decisionPlan) {
	old := plan.stored
	moves := func(link graph.Link) bool {
		s := graph.Seq(link.To)
		return o.followed(s) != s || o.unimported[s]
	}
	if !o.Current(old) && o.changes(plan) {
		const format = "%s is retracted, so it cannot change. Take out its new rows, or use a new id."
		o.refuse(plan.row, memory.Conflict, "id", format, plan.id)
	}
	if !o.Current(old) || !o.changes(plan) && !slices.ContainsFunc(o.Follow(graph.ToEvidence, int32(old)), moves) {
		if plan.row != (rowRef{}) {
			o.report.Decisions.Unchanged++
		}
		return
	}
	correction := cmp.Or(plan.correction, &decisionCorrection{})
	version := graph.Version{
		ID:         plan.id,
		Number:     o.Version(old).Number + 1,
		Kind:       graph.Decision,
		Supersedes: old,
		Correction: correction.content != "",
		By:         nodes.WritersKeeping(o.Tx, old),
	}
	relevance := graph.Relevance{About: lists.Without(o.Relevance(old).About, correction.droppedAbout)}
	for _, link := range o.linksOf(old) {
		switch {
		case correction.dropped[link.line]:
		case link.seq == 0 && !o.isMissing(link.id):
			// It has arrived, and the plan has a link to it.
		case link.seq == 0:
			addLink(&version, &relevance, 0, link.id, link.requires)
		case o.unimported[link.seq]:
			addLink(&version, &relevance, 0, codeOf(link.id), link.requires)
		case o.followed(link.seq) == link.seq && slices.Contains(o.Relevance(old).SetAside, link.seq):
			// A support that has moved is a parent again, until its recall has weighed it anew.
			relevance.SetAside = append(relevance.SetAside, link.seq)
		default:
			addLink(&version, &relevance, o.followed(link.seq), "", link.requires)
		}
	}
	o.link(&version, relevance, plan)
	plan.now = o.AddCopy(version, old, func(text *memory.NodeText) {
		text.Content = cmp.Or(correction.content, text.Content)
		text.Note = ""
	})
	o.replaced = append(o.replaced, old)
	o.report.Decisions.Revised++
}

// followed returns the version that this import puts in the place of a stored one, or else the same one.
func (m *run) followed(s graph.Seq) graph.Seq {
	if m.isReplaced(s) {
		return m.Draft.Successor(s)
	}
	return s
}

// addLink rests a version on a parent. If that is zero, it names the id as missing.
func addLink(version *graph.Version, relevance *graph.Relevance, parent graph.Seq, id string, requires bool) {
	switch {
	case parent == 0 && requires:
		relevance.MissingRequired = append(relevance.MissingRequired, id)
	case parent == 0:
		relevance.MissingSupports = append(relevance.MissingSupports, id)
	case requires:
		version.Parents = append(version.Parents, parent)
	default:
		version.Parents = append(version.Parents, parent)
		relevance.Supports = append(relevance.Supports, parent)
	}
}

// link gives a version a relevance, with the plan's links and things added to it.
func (o *ordering) link(version *graph.Version, relevance graph.Relevance, plan *decisionPlan) {
	for _, link := range plan.links {
		planned, parent := o.evidenceNamed(link.id)
		if planned != nil {
			parent = planned.now
		}
		addLink(version, &relevance, parent, link.id, link.requires)
	}
	relevance.About = lists.SortedSet(append(relevance.About, plan.about...))
	relevance.Supports = lists.SortedSet(relevance.Supports)
	version.Parents = lists.Distinct(version.Parents)
	version.Relevance = relevance.Stored()
}

// countLeftStale counts the valid nodes above the replaced versions that are not themselves replaced.
func (m *run) countLeftStale() (count int) {
	isReplaced := lists.Contains(m.replaced)
	seen := map[graph.Seq]bool{}
	for queue := slices.Clone(m.replaced); len(queue) > 0; queue = queue[1:] {
		m.Yield()
		for child := range m.Children(queue[0]) {
			if !seen[child] && !isReplaced(child) && m.Status(child) == graph.StatusValid {
				seen[child] = true
				queue = append(queue, child)
				count++
			}
		}
	}
	return count
}
