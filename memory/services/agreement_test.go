package services_test

import (
	"fmt"
	"slices"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/reports"
)

// compare holds check, why, impact, the overview, search, follow-ups and the plan to the model.
func (m *machine) compare(t *rapid.T) {
	m.tick()
	want := reports.Overview{PendingReviews: len(m.waiting)}
	var stale []string
	for _, n := range m.nodes {
		v := n.newest()
		if isStale(v) {
			stale = append(stale, v.ref())
		}
		want.FollowUps += count(n.followUp)
		if n.ran == nil && v.current() {
			want.Valid, want.Stale, want.Tainted = want.Valid+count(isValid(v)), want.Stale+count(
				isStale(v),
			), want.Tainted+count(v.tainted())
			want.BlockedActions += count(isAction(v) && !m.allowed(v))
		}
		if isAction(v) && n.ran == nil && v.current() {
			m.compareVerdict(t, v, ask(t, m, m.Firewall.Check, memory.NodeQuery{ID: v.id}))
		}
	}
	overview := ask(t, m, m.Reports.Overview, struct{}{})
	want.ToRepair = want.Stale
	want.Revision = overview.Revision
	require.Equal(t, want, *overview)
	m.met["follow-up"] = m.met["follow-up"] || want.FollowUps > 0

	listed := ask(
		t, m, m.Nodes.Search,
		nodes.Search{Status: graph.StatusStale, IncludeTainted: new(true), Page: memory.Page{Limit: memory.MaxLimit}},
	)
	require.ElementsMatch(t, stale, memorytest.RefsOf(listed.Nodes))
	require.Equal(t, len(stale), listed.Total)

	m.comparePlan(t)
	if len(m.versions) > 0 {
		m.compareVersion(t, m.versions[m.clock*7%len(m.versions)])
	}
}

func count(is bool) int {
	if is {
		return 1
	}
	return 0
}

func (m *machine) version(ref string) *modelVersion {
	return m.versions[slices.IndexFunc(m.versions, func(v *modelVersion) bool { return v.ref() == ref })]
}

func (m *machine) comparePlan(t *rapid.T) {
	got := map[string]int{}
	for _, layer := range ask(t, m, m.Repair.Plan, memory.Page{Limit: memory.MaxLimit}).Layers {
		for _, step := range layer.Nodes {
			got[step.Ref] = int(layer.Layer)
			needsPerson := slices.ContainsFunc(
				m.version(step.Ref).followedParents(), func(parent *modelVersion) bool { return parent.retracted },
			)
			require.Equal(t, needsPerson, step.NeedsPerson, step.Ref)
			require.NotEmpty(t, step.Changes, step.Ref)
			m.met["needs person"], m.met["deep plan"] = m.met["needs person"] ||
				needsPerson, m.met["deep plan"] ||
				layer.Layer > 1
		}
	}
	require.Equal(t, m.plan(), got)
}

func (m *machine) compareVersion(t *rapid.T, v *modelVersion) {
	query := nodes.LineageQuery{NodeQuery: memory.NodeQuery{ID: v.ref()}, Page: memory.Page{Limit: memory.MaxLimit}}
	why := ask(t, m, m.Nodes.Why, query)
	want, got := map[string]string{}, map[string]string{}
	for at, depth := range v.depths() {
		want[at.ref()] = fmt.Sprint(at.content, at.status(), at.tainted(), depth)
	}
	for _, node := range append(why.Ancestors, why.Node) {
		got[node.Ref] = fmt.Sprint(node.Content, node.Status, node.Tainted, node.Depth)
	}
	require.Equal(t, want, got)
	require.Equal(t, len(want)-1, why.Total)
	if isAction(v) {
		m.compareVerdict(t, v, why.Verdict)
	}
	dependents, _ := m.dependents(v)
	require.Equal(t, dependents, ask(t, m, m.Nodes.Impact, query).Total, "impact of %s", v.ref())
}

func nearestCauses(verdict *memory.Verdict) map[graph.Reason]int {
	nearest := map[graph.Reason]int{}
	for _, blocker := range slices.Backward(verdict.Blockers) {
		nearest[blocker.Reason] = len(blocker.Path) - 1
	}
	return nearest
}

func (m *machine) compareVerdict(t *rapid.T, action *modelVersion, verdict *memory.Verdict) {
	blockers := m.blockers(action)
	require.Equal(t, blockers, nearestCauses(verdict), action.ref())
	require.Equal(t, m.allowed(action), verdict.Allowed, action.ref())
	require.Equal(t, len(blockers) > 0, verdict.AncestryHash != "")
	for _, blocker := range verdict.Blockers {
		m.met[string(blocker.Reason)] = true
		if blocker.Reason == graph.ReasonRepeat {
			continue
		}
		at := action
		for _, id := range blocker.Path[1:] {
			next := slices.IndexFunc(at.parents, func(parent *modelVersion) bool { return parent.id == id })
			require.GreaterOrEqual(t, next, 0, "the path %v follows no edge to %s", blocker.Path, id)
			at = at.parents[next]
		}
		require.Equal(t, at.ref(), blocker.Ref)
		require.Len(t, blocker.Path, action.depths()[at]+1, "not a shortest path")
	}
	waiting := 0
	for _, item := range m.waiting {
		waiting += count(action.selfOrAncestor(func(v *modelVersion) bool { return v.node == item.node }))
	}
	require.Equal(t, waiting, verdict.PendingReviews)

	m.compareStandingMatch(t, action, verdict)

	approval := action.node.approval
	require.Equal(t, approval != nil, verdict.Approval != nil)
	if approval != nil {
		m.met[string(verdict.Approval.State)] = true
		require.Equal(
			t, !approval.withdrawn && approval.version == action, verdict.Approval.State == memory.ApprovalActive,
			action.ref(),
		)
		if verdict.Approval.Cause == graph.WithdrawnMoved && approval.version == action {
			require.NotEmpty(t, verdict.Approval.Moved, "a withdrawn approval must say what moved")
		}
	}
	m.past = append(m.past, verdict)
}

// comparePast asks again, as of their revisions, for some of the verdicts that were given along the way.
func (m *machine) comparePast(t *rapid.T) {
	for i := 0; i < len(m.past); i += 11 {
		then := m.past[i]
		now := ask(t, m, m.Firewall.Check, memory.NodeQuery{ID: then.Ref, AsOf: memory.AsOf(fmt.Sprint(then.Revision))})
		require.False(t, now.Allowed)
		now.Allowed, now.WasAllowed = *now.WasAllowed, nil
		if now.Approval != nil {
			require.Equal(t, then.Approval.State, now.Approval.State)
			now.Approval = then.Approval
		}
		require.Equal(t, then, now)
	}
}
