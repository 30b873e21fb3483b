package services_test

import (
	"fmt"
	"slices"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/memorytest"
	"stale/memory/trust"
)

// The machine's two untrusted sources that have a type. The World's Stranger has none.
var typedSources = []string{"ticket", "email"}

var modelAmounts = map[string]int{`{"pay":1}`: 1, `{"pay":2}`: 2, `{"pay":3}`: 3}

type modelStanding struct {
	id, sourceType      string
	agent, signer       *modelSource
	largest, count, sum int
	signedAt            int
	// waiting holds the actions that were open when it was signed.
	waiting []*modelVersion
	ran     []*modelVersion
	revoked bool
}

func (s *modelStanding) waives(action *modelVersion) bool {
	amount, spent := modelAmounts[action.payload], 0
	for _, ran := range s.ran {
		spent += modelAmounts[ran.payload]
	}
	otherTaint := action.selfOrAncestor(func(v *modelVersion) bool {
		return slices.ContainsFunc(v.sources(), func(s *modelSource) bool { return s.quarantined }) ||
			v.taintsItself() && (v.from.id != s.sourceType || v.from.everTrusted)
	})
	return !s.revoked && !otherTaint && !s.agent.quarantined && action.node.versions[0].by[0] == s.agent &&
		(action.born > s.signedAt || slices.Contains(s.waiting, action)) &&
		amount > 0 && amount <= s.largest && len(s.ran) < s.count && spent+amount <= s.sum
}

// waivingApproval returns the oldest standing approval that waives an action's taint.
func (m *model) waivingApproval(action *modelVersion) *modelStanding {
	at := slices.IndexFunc(m.standing, func(s *modelStanding) bool { return s.waives(action) })
	if approval := action.node.approval; at < 0 || !action.tainted() || approval != nil && approval.withdrawn {
		return nil
	}
	return m.standing[at]
}

// neededApproval returns the standing approval that an action needs, and has, to run.
func (m *model) neededApproval(action *modelVersion) *modelStanding {
	if action.node.approval != nil || len(m.blockers(action)) != 1 {
		return nil
	}
	return m.waivingApproval(action)
}

func (m *machine) addTypedSources() {
	for _, id := range typedSources {
		memorytest.Must(m.World, m.Trust.RegisterSource, m.Agent, trust.NewSource{ID: id, Name: id, Type: id})
		m.sources[id] = &modelSource{id: id}
	}
}

func (m *machine) sign(t *rapid.T) {
	s := &modelStanding{
		agent:      m.sources[pick(t, "agent", m.Agent.Source, m.Agent.Source, m.callers[2].Source)],
		sourceType: pick(t, "type", "ticket", "ticket", "email"),
		largest:    pick(t, "largest", 3, 2),
		count:      pick(t, "count", 2, 1, 9),
		sum:        pick(t, "sum", 3, 4, 20),
		signedAt:   m.clock,
	}
	in := firewall.NewStandingApproval{
		Name:      "n",
		ExpiresAt: m.Stores.Now().AddDate(0, 0, 1),
		StandingTerms: memory.StandingTerms{
			Agent:       s.agent.id,
			SourceType:  s.sourceType,
			Condition:   fmt.Sprint("payload.pay <= ", s.largest),
			AmountField: "pay",
			DailyCount:  s.count,
			DailySum:    memory.Amount(fmt.Sprint(s.sum)),
		},
	}
	caller := pick(t, "signer", m.Reviewer, m.deputy)
	s.signer = m.sources[caller.Source]
	duplicate := slices.ContainsFunc(m.standing, func(o *modelStanding) bool {
		return !o.revoked && o.agent == s.agent && o.sourceType == s.sourceType && o.largest == s.largest &&
			o.count == s.count &&
			o.sum == s.sum
	})
	if signed, ok := try(
		t, m.Firewall.SignStanding, caller, in,
		refuse(duplicate, memory.Conflict).when(s.signer.quarantined, memory.Forbidden),
	); ok {
		s.id, s.waiting = signed.ID, slices.DeleteFunc(
			slices.Clone(m.versions), func(v *modelVersion) bool { return !v.current() },
		)
		m.standing = append(m.standing, s)
	}
}

func (m *machine) cancel(t *rapid.T) {
	s := pick(t, "standing approval", m.standing...)
	try(
		t, m.Firewall.RevokeStanding, m.Reviewer, firewall.StandingRevocation{ID: s.id},
		refuse(s.revoked, memory.Conflict),
	)
	s.revoked = true
}

// refund proposes an action straight on a ticket, which random parents seldom do.
func (m *machine) refund(t *rapid.T) {
	fact := m.pickVersion(t, isFact, func(v *modelVersion) bool { return isValid(v) && v.from.id == "ticket" })
	m.addOn(t, m.Agent, "action", pickPayload(t), []*modelVersion{fact}, []string{fact.ref()})
}

func (m *machine) refundAndExecute(t *rapid.T) {
	m.refund(t)
	m.tick()
	if last := m.versions[len(m.versions)-1]; isAction(last) {
		m.executeVersion(t, last)
	}
}

func (m *machine) compareStandingMatch(t *rapid.T, action *modelVersion, verdict *memory.Verdict) {
	want := m.neededApproval(action)
	if ran := slices.IndexFunc(
		m.standing, func(s *modelStanding) bool { return slices.Contains(s.ran, action.node.ran) },
	); ran >= 0 {
		want = m.standing[ran]
	}
	require.Equal(t, want != nil, verdict.Standing != nil && verdict.Standing.Applies, action.ref())
	if want != nil {
		require.Equal(t, want.id, verdict.Standing.ID, action.ref())
		m.met[string(verdict.State)+" under a standing approval"] = true
	} else if verdict.Standing != nil {
		m.met[string(verdict.Standing.Cause)] = true
	}
}
