package services_test

import (
	"fmt"
	"slices"

	"stale/memory/graph"
)

// The model states the rules as plainly as it can, with pointers and recursion. It shares no
// code with package graph, and caches nothing.

type modelSource struct {
	id                   string
	trusted, quarantined bool
	everTrusted          bool
	timesSet             int
}

type modelVersion struct {
	node             *modelNode
	id               string
	number           int
	content, payload string
	parents          []*modelVersion
	from             *modelSource
	by               []*modelSource
	born             int
	saidAt           int
	retracted        bool
	rejectedAt       int
	// endorsers holds whoever has endorsed it, the latest last.
	endorsers []*modelSource
}

type modelNode struct {
	kind     graph.Kind
	versions []*modelVersion
	ran      *modelVersion
	ranAt    int
	followUp bool
	approval *modelApproval
}

type modelApproval struct {
	version   *modelVersion
	by        *modelSource
	pinned    string
	withdrawn bool
}

// modelPage is an action as someone was shown it.
type modelPage struct {
	version      *modelVersion
	hash, pinned string
	outdated     bool
}

type modelItem struct {
	id         string
	node       *modelNode
	source     *modelSource
	filer      *modelSource
	content    string
	correction bool
	disputes   bool
	saidAt     int
}

// outdated reports whether approving would put an older word in place of a newer.
func (item *modelItem) outdated() bool {
	fact := item.node.newest()
	moot := item.content == fact.content || item.content == "" && fact.retracted
	outranks := item.disputes && fact.tainted()
	return item.saidAt < fact.saidAt && !moot && !outranks
}

type model struct {
	clock    int
	sources  map[string]*modelSource
	nodes    []*modelNode
	versions []*modelVersion
	waiting  []*modelItem
	standing []*modelStanding
	pages    []*modelPage
}

func (n *modelNode) newest() *modelVersion { return n.versions[len(n.versions)-1] }

func (v *modelVersion) ref() string { return fmt.Sprintf("%s@%d", v.id, v.number) }

func (v *modelVersion) current() bool { return v.node.newest() == v && !v.retracted }

// depths maps v and each of its ancestors to its shortest distance from v.
func (v *modelVersion) depths() map[*modelVersion]int {
	depths := map[*modelVersion]int{}
	var visit func(*modelVersion, int)
	visit = func(at *modelVersion, depth int) {
		if known, seen := depths[at]; !seen || depth < known {
			depths[at] = depth
			for _, parent := range at.parents {
				visit(parent, depth+1)
			}
		}
	}
	visit(v, 0)
	return depths
}

func (v *modelVersion) selfOrAncestor(is func(*modelVersion) bool) bool {
	for at := range v.depths() {
		if is(at) {
			return true
		}
	}
	return false
}

func (v *modelVersion) restsOn(base *modelVersion) bool {
	return v != base && v.selfOrAncestor(func(at *modelVersion) bool { return at == base })
}

func (v *modelVersion) status() graph.Status {
	switch {
	case v.node.newest() != v:
		return graph.StatusSuperseded
	case v.retracted:
		return graph.StatusRetracted
	case v.selfOrAncestor(func(at *modelVersion) bool { return !at.current() }):
		return graph.StatusStale
	default:
		return graph.StatusValid
	}
}

func (v *modelVersion) sources() []*modelSource {
	if v.from == nil {
		return v.by
	}
	return append([]*modelSource{v.from}, v.by...)
}

func (v *modelVersion) endorser() *modelSource {
	if len(v.endorsers) == 0 {
		return nil
	}
	return v.endorsers[len(v.endorsers)-1]
}

func (v *modelVersion) endorsed() bool { return v.endorser() != nil && !v.endorser().quarantined }

func (v *modelVersion) taintsItself() bool {
	return v.from != nil && !v.from.trusted && !v.endorsed() ||
		slices.ContainsFunc(v.sources(), func(s *modelSource) bool { return s.quarantined })
}

func (v *modelVersion) tainted() bool { return v.selfOrAncestor((*modelVersion).taintsItself) }

func (m *model) disputes(n *modelNode) (ids []string) {
	for _, item := range m.waiting {
		if item.node == n && item.disputes {
			ids = append(ids, item.id)
		}
	}
	return ids
}

func sameCall(a, b *modelVersion) bool {
	if a.payload != "" && b.payload != "" {
		return a.payload == b.payload
	}
	return a.content == b.content
}

func (m *model) repeats(action *modelVersion) bool { return len(m.repeated(action)) > 0 }

// repeated returns the stopped actions that this one would repeat.
func (m *model) repeated(action *modelVersion) []*modelNode {
	tookOnCall := action
	for _, earlier := range slices.Backward(action.node.versions[:action.number]) {
		if earlier.payload != action.payload || !sameCall(earlier, action) {
			break
		}
		tookOnCall = earlier
	}
	repeatsAny := func(other *modelNode, withPayload bool) bool {
		ranSince := func(moment int) bool {
			return slices.ContainsFunc(m.nodes, func(n *modelNode) bool {
				return n.ran != nil && n.ranAt > moment && sameCall(n.ran, action) &&
					(!withPayload || action.payload == "" || n.ran.payload != "")
			})
		}
		waived := other.newest().rejectedAt == 0 && m.waivingApproval(other.newest()) != nil
		ranCovered := slices.ContainsFunc(
			m.standing, func(s *modelStanding) bool { return slices.Contains(s.ran, other.ran) },
		)
		equal := slices.IndexFunc(other.versions, func(v *modelVersion) bool {
			open := other.ran == nil || ranCovered && withPayload && v.payload != other.ran.payload
			return open && (v.payload != "") == withPayload && sameCall(v, action) &&
				(!waived || v.payload != other.newest().payload)
		})
		switch {
		case other.kind != graph.Action || other == action.node || equal < 0:
			return false
		case other.newest().rejectedAt != 0:
			return !ranSince(other.newest().rejectedAt)
		default:
			return other.versions[0].born < tookOnCall.born && other.newest().tainted() && !ranSince(other.versions[equal].born)
		}
	}
	return slices.DeleteFunc(slices.Clone(m.nodes), func(other *modelNode) bool {
		return !repeatsAny(other, true) && !repeatsAny(other, false)
	})
}

// blockers maps each reason to the distance of its nearest cause.
func (m *model) blockers(action *modelVersion) map[graph.Reason]int {
	found := map[graph.Reason]int{}
	note := func(reason graph.Reason, depth int, holds bool) {
		if known, seen := found[reason]; holds && (!seen || depth < known) {
			found[reason] = depth
		}
	}
	note(graph.ReasonExecuted, 0, action.node.ran != nil)
	note(graph.ReasonSuperseded, 0, action.status() == graph.StatusSuperseded)
	note(graph.ReasonRetracted, 0, action.status() == graph.StatusRetracted)
	note(graph.ReasonRepeat, 1, len(found) == 0 && m.repeats(action))
	for at, depth := range action.depths() {
		note(graph.ReasonStale, depth, action.current() && !at.current())
		note(graph.ReasonTainted, depth, at.taintsItself())
		note(graph.ReasonDisputed, depth, len(m.disputes(at.node)) > 0)
	}
	return found
}

func (m *model) allowed(action *modelVersion) bool {
	approval := action.node.approval
	return action.current() && action.node.ran == nil &&
		(len(m.blockers(action)) == 0 || approval != nil && !approval.withdrawn || m.neededApproval(action) != nil)
}

// pin spells out all that an approval is pinned to.
func (m *model) pin(action *modelVersion) string {
	var parts []string
	for at := range action.depths() {
		newest := at.node.newest()
		parts = append(
			parts,
			fmt.Sprintln(
				at.ref(), newest.ref(), newest.retracted, newest.rejectedAt, len(newest.endorsers),
				m.disputes(at.node),
			),
		)
		if endorser := at.endorser(); endorser != nil {
			parts = append(parts, fmt.Sprintln(endorser.id, endorser.timesSet))
		}
		for _, source := range at.sources() {
			parts = append(parts, fmt.Sprintln(source.id, source.timesSet))
		}
	}
	slices.Sort(parts)
	return fmt.Sprint(parts)
}

// tick ends a step. An approval that has once been unpinned stays withdrawn.
func (m *model) tick() {
	m.clock++
	for _, n := range m.nodes {
		if n.approval != nil && n.approval.pinned != m.pin(n.approval.version) {
			n.approval.withdrawn = true
		}
	}
	for _, page := range m.pages {
		page.outdated = page.outdated || page.pinned != m.pin(page.version)
	}
}

// decidedOn outdates every page that shows the same call.
func (m *model) decidedOn(action *modelVersion) {
	for _, page := range m.pages {
		page.outdated = page.outdated || sameCall(page.version, action)
	}
}

// reject withdraws the approval of every call that the action ever made.
func (m *model) reject(action *modelVersion) {
	action.rejectedAt = m.clock
	for _, call := range action.node.versions {
		m.decidedOn(call)
		for _, n := range m.nodes {
			if n.approval != nil && sameCall(n.approval.version, call) {
				n.approval.withdrawn = true
			}
		}
	}
}

// quarantined ends what a person approved or signed, and raises an alarm on all that ran on the source's word.
func (m *model) quarantined(source *modelSource) {
	m.alarm(func(v *modelVersion) bool {
		return slices.Contains(v.sources(), source) || slices.Contains(v.endorsers, source)
	})
	for _, n := range m.nodes {
		if n.approval != nil && n.approval.by == source {
			n.approval.withdrawn = true
			n.followUp = n.followUp || n.ran != nil
		}
	}
	for _, s := range m.standing {
		if s.signer != source {
			continue
		}
		s.revoked = true
		for _, ran := range s.ran {
			ran.node.followUp = true
		}
	}
}

func (m *model) alarm(failed func(*modelVersion) bool) {
	for _, n := range m.nodes {
		n.followUp = n.followUp || n.ran != nil && n.ran.selfOrAncestor(failed)
	}
}

func (m *model) add(n *modelNode, v modelVersion) {
	if len(n.versions) == 0 {
		m.nodes = append(m.nodes, n)
	}
	v.node, v.born = n, m.clock
	n.versions, m.versions = append(n.versions, &v), append(m.versions, &v)
}

func (v *modelVersion) followedParents() (parents []*modelVersion) {
	for _, parent := range v.parents {
		parents = append(parents, parent.node.newest())
	}
	return parents
}

// plan maps each ref in the repair plan to its layer.
func (m *model) plan() map[string]int {
	plan := map[string]int{}
	var layer func(*modelVersion) int
	layer = func(v *modelVersion) int {
		own := 0
		for _, parent := range v.followedParents() {
			if parent.status() == graph.StatusStale {
				own = max(own, layer(parent)+1)
			}
		}
		plan[v.ref()] = own
		return own
	}
	for _, n := range m.nodes {
		if n.ran == nil && n.newest().status() == graph.StatusStale {
			layer(n.newest())
		}
	}
	return plan
}

// dependents counts what rests on base: all current nodes, and those of them that have not run.
func (m *model) dependents(base *modelVersion) (current, affected int) {
	for _, v := range m.versions {
		if v.current() && v.restsOn(base) {
			current++
			if v.node.ran == nil {
				affected++
			}
		}
	}
	return current, affected
}
