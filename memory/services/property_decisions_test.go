package services_test

import (
	"cmp"
	"slices"

	"pgregory.net/rapid"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/trust"
)

func (m *machine) changeSource(t *rapid.T) {
	source := m.sources[pick(t, "source", memorytest.Stranger, memorytest.Team, "ticket", m.callers[2].Source, m.Agent.Source, m.deputy.Source)]
	caller := pick(t, "caller", m.Reviewer, m.Reviewer, m.member)
	in, before := trust.SourceChange{ID: source.id}, *source
	switch pick(t, "change", "restore", "quarantine", "trust", "restore", "distrust") {
	case "quarantine":
		ask(t, m, m.Trust.Quarantine, in)
		source.quarantined = true
		if !before.quarantined {
			m.quarantined(source)
		}
	case "distrust":
		ask(t, m, m.Trust.SetLevel, trust.LevelChange{SourceChange: in, Trust: memory.Untrusted})
		source.trusted = false
	case "restore":
		expected := m.refuseMember(caller, func(v *modelVersion) bool {
			return source.quarantined && (slices.Contains(v.sources(), source) || slices.Contains(v.endorsers, source))
		})
		if _, ok := try(t, m.Trust.Restore, caller, in, expected); ok {
			source.quarantined = false
		}
	case "trust":
		expected := m.refuseMember(
			caller, func(v *modelVersion) bool { return !source.trusted && v.from == source && !v.endorsed() },
		)
		if _, ok := try(
			t, m.Trust.SetLevel, caller, trust.LevelChange{SourceChange: in, Trust: memory.Trusted}, expected,
		); ok {
			source.trusted = true
		}
	}
	if *source != before {
		source.everTrusted = source.everTrusted || source.trusted
		source.timesSet++
	}
}

// refuseMember expects a refusal if the member would clear a version that holds up an action.
func (m *machine) refuseMember(caller memory.Caller, cleared func(*modelVersion) bool) *refusal {
	return refuse(caller.Source == m.member.Source && m.holdsUp(cleared), memory.Forbidden)
}

func (m *machine) endorse(t *rapid.T) {
	fact := m.pickVersion(t, isFact, (*modelVersion).tainted)
	caller := pick(t, "caller", m.deputy, m.Reviewer, m.member)
	endorser := m.sources[caller.Source]
	needed := fact.current() && !fact.from.trusted && !fact.endorsed()
	expected := m.refuseMember(caller, func(v *modelVersion) bool { return needed && v == fact }).
		when(!fact.current(), memory.Conflict).when(needed && endorser.quarantined, memory.Forbidden)
	if _, ok := try(t, m.Nodes.Endorse, caller, nodes.Endorsement{ID: fact.id}, expected); ok && needed {
		fact.endorsers = append(fact.endorsers, endorser)
	}
}

func (m *machine) approvable(v *modelVersion) bool {
	return v.current() && v.node.ran == nil && !m.allowed(v)
}

func (m *machine) openPage(t *rapid.T) {
	action := m.pickVersion(t, isAction, m.approvable)
	hash := ask(t, m, m.Firewall.Check, memory.NodeQuery{ID: action.ref()}).AncestryHash
	page := &modelPage{version: action, hash: cmp.Or(hash, "none"), pinned: m.pin(action)}
	// An approved action shows the hash that its approval used up.
	page.outdated = hash == "" || action.node.approval != nil && !action.node.approval.withdrawn
	m.pages = append(m.pages, page)
}

func (m *machine) approve(t *rapid.T) {
	m.openPage(t)
	m.approveOn(t, m.pages[len(m.pages)-1])
}

func (m *machine) approveFromPage(t *rapid.T) { m.approveOn(t, pick(t, "page", m.pages...)) }

func (m *machine) approveOn(t *rapid.T, page *modelPage) {
	action := page.version
	caller := pick(t, "caller", m.deputy, m.Reviewer)
	approver := m.sources[caller.Source]
	in := firewall.NewApproval{ID: action.ref(), Note: "fine", AncestryHash: page.hash}
	expected := refuse(!m.approvable(action) || page.outdated, memory.Conflict)
	expected = expected.when(approver.quarantined, memory.Forbidden)
	if _, ok := try(t, m.Firewall.Approve, caller, in, expected); ok {
		action.node.approval = &modelApproval{version: action, by: approver, pinned: m.pin(action)}
		m.decidedOn(action)
	}
}

func (m *machine) revoke(t *rapid.T) {
	revocable := func(v *modelVersion) bool {
		return isNewest(v) && v.node.ran == nil && v.node.approval != nil && !v.node.approval.withdrawn
	}
	action := m.pickVersion(t, isAction, revocable)
	if _, ok := try(
		t, m.Firewall.Revoke, m.Reviewer, firewall.StopRequest{ID: action.ref(), Note: "no"},
		refuse(!revocable(action), memory.Conflict),
	); ok {
		action.node.approval.withdrawn = true
		m.decidedOn(action)
	}
}

func (m *machine) execute(t *rapid.T) {
	m.executeVersion(t, m.pickVersion(t, isAction, m.allowed))
}

func (m *machine) executeVersion(t *rapid.T, action *modelVersion) {
	expected := refuse(action.node.ran != nil || !isNewest(action), memory.Conflict)
	expected = expected.when(!m.allowed(action), memory.Forbidden)
	cover := m.neededApproval(action)
	expected.when(cover != nil && cover.agent.id != m.Agent.Source, memory.Forbidden)
	expected.when(m.sources[m.Agent.Source].quarantined && !m.owns(m.Agent, action), memory.Forbidden)
	if _, ok := try(t, m.Firewall.Execute, m.Agent, firewall.Execution{ID: action.ref()}, expected); ok {
		if cover != nil {
			cover.ran = append(cover.ran, action)
		}
		action.node.ran, action.node.ranAt = action, m.clock
	}
}

func (m *machine) handle(t *rapid.T) {
	action := m.pickVersion(t, isAction, func(v *modelVersion) bool { return v.node.followUp })
	try(t, m.Firewall.MarkHandled, m.Reviewer, firewall.Handling{IDs: []string{action.id}}, new(refusal))
	action.node.followUp = false
}
