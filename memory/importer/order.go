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
	// revised holds the versions that the import supersedes.
	revised []graph.Seq
}

func (m *run) draftDecisions() error {
	if err := m.FetchTexts(m.Ctx); err != nil {
		return err
	}
	o := ordering{run: m, through: map[graph.Seq]bool{}}
	for _, plan := range m.planned {
		o.visitPlan(plan, nil)
	}
	m.report.Stale = o.leftStale()
	return nil
}

// step is the last new link on the way to a node, which is the one to blame for a circle.
type step struct {
	from *decisionPlan
	link evidenceLink
}

func (o *ordering) visitPlan(plan *decisionPlan, last *step) {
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
	if plan.stored != 0 {
		o.visitParents(plan.stored, last)
	}
	for _, link := range plan.links {
		if planned, s := o.evidenceNamed(link.id); planned != nil {
			o.visitPlan(planned, &step{plan, link})
		} else if s != 0 && !o.Draft.IsNew(s) {
			o.visitParents(s, &step{plan, link})
		}
	}
	plan.visit = visited
	if plan.stored == 0 {
		o.draftNew(plan)
	} else {
		o.draftRevised(plan)
	}
}

func (o *ordering) visitParents(s graph.Seq, last *step) {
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
	o.link(&version, graph.Relevance{}, plan)
	plan.now = o.AddVersion(version, memory.NodeText{Content: plan.content})
	o.report.Decisions.New++
}

// draftRevised keeps the parents and writers that the decision had, so that whatever is wrong with it stays wrong.
func (o *ordering) draftRevised(plan *decisionPlan) {
	old := plan.stored
	parents := lists.Map(o.Parents(old), o.followed)
	if !o.Current(old) && o.gains(plan) {
		o.refuse(
			rowRef{memory.DecisionsFile, plan.row}, memory.Conflict, "id",
			"%s is retracted, so it cannot gain links. Take out its new rows, or use a new id.", plan.id,
		)
	}
	if !o.Current(old) || !o.gains(plan) && slices.Equal(parents, o.Parents(old)) {
		if plan.row != 0 {
			o.report.Decisions.Unchanged++
		}
		return
	}
	relevance := o.Relevance(old)
	stillMissing := func(ids []string) []string {
		return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !o.isMissing(id) })
	}
	version := graph.Version{
		ID:         plan.id,
		Number:     o.Version(old).Number + 1,
		Kind:       graph.Decision,
		Supersedes: old,
		By:         nodes.WritersKeeping(o.Tx, old),
		Parents:    parents,
	}
	o.link(&version, graph.Relevance{
		About: slices.Clone(
			relevance.About,
		),
		Supports:        lists.Map(relevance.Supports, o.followed),
		SetAside:        relevance.SetAside,
		MissingSupports: stillMissing(relevance.MissingSupports),
		MissingRequired: stillMissing(relevance.MissingRequired),
	}, plan)
	text := o.storedNodes[old]
	text.Note = ""
	plan.now = o.AddVersion(version, text)
	o.revised = append(o.revised, old)
	o.report.Decisions.Revised++
}

// followed returns the version that this import puts in the place of a parent, or else the parent.
func (o *ordering) followed(parent graph.Seq) graph.Seq {
	return cmp.Or(o.Draft.Successor(parent), parent)
}

// link gives a version the plan's links, on top of a bearing whose slices it may extend.
func (o *ordering) link(version *graph.Version, relevance graph.Relevance, plan *decisionPlan) {
	for _, link := range plan.links {
		planned, parent := o.evidenceNamed(link.id)
		if planned != nil {
			parent = planned.now
		}
		switch {
		case parent == 0 && link.requires:
			relevance.MissingRequired = append(relevance.MissingRequired, link.id)
		case parent == 0:
			relevance.MissingSupports = append(relevance.MissingSupports, link.id)
		case link.requires:
			version.Parents = append(version.Parents, parent)
		default:
			version.Parents = append(version.Parents, parent)
			relevance.Supports = append(relevance.Supports, parent)
		}
	}
	relevance.About = lists.SortedSet(append(relevance.About, plan.about...))
	relevance.Supports = lists.SortedSet(relevance.Supports)
	version.Parents = lists.Distinct(version.Parents)
	version.Relevance = relevance.Stored()
}

// leftStale counts the valid nodes above the revised decisions that are not themselves revised.
func (o *ordering) leftStale() (count int) {
	isRevised := lists.Contains(o.revised)
	seen := map[graph.Seq]bool{}
	for queue := slices.Clone(o.revised); len(queue) > 0; queue = queue[1:] {
		for child := range o.Children(queue[0]) {
			if !seen[child] && !isRevised(child) && o.Status(child) == graph.StatusValid {
				seen[child] = true
				queue = append(queue, child)
				count++
			}
		}
	}
	return count
}
