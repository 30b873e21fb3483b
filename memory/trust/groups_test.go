package trust_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/reports"
	"stale/memory/services"
	"stale/memory/trust"
)

// mailroom is a workspace with a connector that hears mail.
type mailroom struct {
	*memorytest.World

	connector memory.Caller
}

func newMailroom(t *testing.T) mailroom {
	t.Parallel()
	w := memorytest.New(t)
	return mailroom{w, w.As(memory.Connector("int_mail", "Mail"))}
}

func mailSpeaker(thread, address string, team bool) trust.Speaker {
	_, domain, _ := strings.Cut(address, "@")
	return trust.Speaker{Service: "email", Place: thread, PlaceName: thread, Sender: address, Domain: domain, Team: team}
}

func (m mailroom) hear(thread, address string, team bool) string {
	return memorytest.Must(m.World, m.Trust.SourcesOf, m.connector, []trust.Speaker{mailSpeaker(thread, address, team)})[0]
}

func (m mailroom) profile(id string) *reports.SourceProfile {
	return memorytest.Must(m.World, m.Reports.SourceProfile, m.Reviewer, reports.ProfileQuery{ID: id})
}

// quarantineWhole returns the group's own source.
func (m mailroom) quarantineWhole(group trust.Group, source string) string {
	in := trust.Selection{Step: trust.StepQuarantine, IDs: []string{source}, Whole: group}
	preview := memorytest.Must(m.World, m.Trust.PreviewMany, m.Reviewer, in)
	memorytest.Must(m.World, m.Trust.ChangeMany, m.Reviewer, trust.BulkChange{Selection: in, Basis: preview.Basis})
	return preview.Group.ID
}

func (m mailroom) quarantined(ids ...string) (states []bool) {
	for _, id := range ids {
		states = append(states, m.profile(id).Quarantined)
	}
	return states
}

func TestTheTeamSharesASourceAndEveryoneElseHasTheirOwn(t *testing.T) {
	m := newMailroom(t)
	team, outsider := m.hear("Invoice", "ana@acme.test", true), m.hear("Invoice", "mal@evil.test", false)
	assert.Equal(t, team, m.hear("Invoice", "bo@acme.test", true))
	assert.NotContains(t, []string{team, outsider}, m.hear("Lunch", "ana@acme.test", true))
	assert.NotContains(t, []string{team, outsider}, m.hear("Invoice", "eve@evil.test", false))
	assert.Equal(t, memory.Trusted, m.profile(team).Trust)
	assert.Equal(t, memory.Untrusted, m.profile(outsider).Trust)
	assert.Equal(t, memory.Untrusted, m.profile(m.hear("Invoice", "", true)).Trust, "nobody knows who this is")
	require.NoError(t, memory.CheckID("id", outsider))

	impostor := memorytest.Must(
		m.World, m.Trust.SourcesOf, m.connector,
		[]trust.Speaker{{Service: "slack", Place: "C1", PlaceName: "#ops", Sender: "U9", SenderName: "Team · #ops"}},
	)
	assert.Equal(t, "Team - #ops (outside) · #ops", m.profile(impostor[0]).Name)

	memorytest.Must(
		m.World, m.Trust.SetLevel, m.Reviewer,
		trust.LevelChange{SourceChange: trust.SourceChange{ID: team}, Trust: memory.Untrusted},
	)
	memorytest.Must(m.World, m.Trust.Quarantine, m.Agent, trust.SourceChange{ID: outsider})
	before := m.Counts().Revision
	assert.Equal(t, memory.Untrusted, m.profile(m.hear("Invoice", "ana@acme.test", true)).Trust)
	assert.True(t, m.profile(m.hear("Invoice", "mal@evil.test", false)).Quarantined)
	assert.Equal(t, before, m.Counts().Revision)

	memorytest.Refused(
		m.World, memory.Forbidden, m.Trust.SourcesOf, m.Agent,
		[]trust.Speaker{mailSpeaker("Invoice", "me@acme.test", true)},
	)
	memorytest.Refused(
		m.World, memory.Forbidden, m.Nodes.Remember, m.Agent,
		nodes.Statement{Kind: graph.Fact, Content: "Net 5.", SourceID: team},
	)
	memorytest.Refused(
		m.World, memory.Forbidden, m.Nodes.Remember, m.connector,
		nodes.Statement{Kind: graph.Fact, Content: "Net 5.", SourceID: m.Agent.Source},
	)
}

func TestAQuarantineCoversAWholeGroupAndItsFutureSources(t *testing.T) {
	m := newMailroom(t)
	mal, team, eve, kim := m.hear("Invoice", "mal@evil.test", false), m.hear(
		"Invoice", "ana@acme.test", true,
	), m.hear("Lunch", "eve@evil.test", false), m.hear(
		"Lunch", "kim@fine.test", false,
	)
	m.Action(
		"pay", "Pay it.",
		memorytest.Must(
			m.World, m.Nodes.Remember, m.connector,
			nodes.Statement{Kind: graph.Fact, Content: "Net 30.", SourceID: team},
		).ID,
	)
	memorytest.Must(m.World, m.Trust.Quarantine, m.Agent, trust.SourceChange{ID: eve})

	before := m.Counts().Revision
	place := m.quarantineWhole(trust.GroupPlace, mal)
	assert.Equal(t, before+1, m.Counts().Revision)
	assert.False(t, m.Verdict("pay").Allowed)
	domain := m.quarantineWhole(trust.GroupDomain, mal)
	assert.Equal(
		t, []string{"Everyone in Invoice", "All mail from evil.test"},
		[]string{m.profile(place).Name, m.profile(domain).Name},
	)
	newcomer, cousin := m.hear("Invoice", "new@fine.test", false), m.hear("Other", "cousin@evil.test", false)
	all := []string{mal, team, eve, kim, newcomer, cousin}
	assert.Equal(t, []bool{true, true, true, false, true, true}, m.quarantined(all...))

	assert.Equal(
		t, memory.Queued, memorytest.Must(m.World, m.Trust.Restore, m.Agent, trust.SourceChange{ID: place}).Outcome,
	)
	memorytest.Must(m.World, m.Trust.Restore, m.Reviewer, trust.SourceChange{ID: place})
	assert.Equal(
		t, []bool{true, false, true, false, false, true}, m.quarantined(all...), "the domain still covers its own",
	)
	assert.True(t, m.Verdict("pay").Allowed)

	restore := trust.Selection{Step: trust.StepRestore, IDs: []string{domain}}
	memorytest.Must(
		m.World, m.Trust.ChangeMany, m.Reviewer,
		trust.BulkChange{Selection: restore, Basis: memorytest.Must(m.World, m.Trust.PreviewMany, m.Reviewer, restore).Basis},
	)
	assert.Equal(
		t, []bool{false, false, true, false, false, false}, m.quarantined(all...),
		"one was quarantined on its own account",
	)

	memorytest.Must(m.World, m.Trust.Quarantine, m.Agent, trust.SourceChange{ID: place})
	assert.Equal(t, []bool{true, true, true, false, true, false}, m.quarantined(all...))
	memorytest.Refused(
		m.World, memory.Invalid, m.Trust.PreviewMany, m.Reviewer,
		trust.Selection{Step: trust.StepQuarantine, IDs: []string{memorytest.Team}, Whole: trust.GroupPlace},
	)
}

func TestAQuarantinedSenderCannotSpeakAsTheTeam(t *testing.T) {
	m := newMailroom(t)
	team := m.hear("Invoice", "ana@acme.test", true)
	m.quarantineWhole(trust.GroupSender, m.hear("Shared", "bo@acme.test", false))
	assert.Equal(t, []bool{true, false}, m.quarantined(m.hear("Invoice", "bo@acme.test", true), team))
}

func TestNoNewSourceSlipsPastAQuarantineOfItsGroup(t *testing.T) {
	m := newMailroom(t)
	first, other := m.hear("Invoice", "mal@evil.test", false), m.Stores.Service(t, services.Options{})
	ids := make([]string, 24)
	var flood sync.WaitGroup
	for i := range ids {
		flood.Go(func() {
			added, err := other.Trust.SourcesOf(
				t.Context(), m.connector, []trust.Speaker{mailSpeaker(fmt.Sprint(i), "mal@evil.test", false)},
			)
			if assert.NoError(t, err) {
				ids[i] = added[0]
			}
		})
	}
	m.quarantineWhole(trust.GroupSender, first)
	flood.Wait()
	assert.NotContains(t, m.quarantined(ids...), false)
}
