package email

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/memory"
	"stale/memory/access"
	"stale/memory/connect"
	"stale/memory/connect/connecttest"
	"stale/memory/ingest"
	"stale/memory/memorytest"
	"stale/memory/reports"
	"stale/memory/services"
	"stale/memory/trust"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func TestQuarantiningAForgerySparesTheTeam(t *testing.T) {
	const first = "Message-ID: <1@a>\n\nA seat is $40."
	ctx, stores, s := t.Context(), memorytest.NewStores(t), newServer(t, "tls")
	w := &memorytest.World{Services: stores.Service(t, services.Options{}), T: t, Stores: stores}
	people := access.New(stores.Ledger, w.Services, access.Options{CheapPasswords: true})
	admin, err := people.AddUser(ctx, "acme", "admin@acme.test", "correct horse battery staple", memory.Admin)
	require.NoError(t, err)
	w.Reviewer = admin
	w.Agent = w.As(memory.Agent("billing", memory.Member, true))
	service := connect.New(w.Services, people, stores.Inbox(t, w.Services, ingest.Options{}), stores.Ledger,
		connect.Options{Connectors: []connect.Connector{s.connector}, Network: connecttest.Loopback()})
	s.values[sendersField], s.values[checkerField] = "acme.test", "mx.test"
	id := memorytest.Must(
		w, service.Create, admin,
		connect.NewIntegration{Type: "email", Name: "Mail", Secret: secret, Settings: s.values, Places: []string{"INBOX"}},
	).ID

	s.receive(t, forged+first)
	s.receive(t, ana+first)
	s.receive(t, ben+"References: <1@a>\n\nA desk is $90.")
	require.NoError(t, service.Work(ctx, connect.Job{Integration: id, Lane: connect.LanePull}))
	_, err = service.Deliver(ctx, "email", id, signed(t, ana+first, time.Now()), []byte(ana+first))
	require.NoError(t, err)
	require.NoError(t, service.Work(ctx, connect.Job{Integration: id, Lane: connect.LanePush}))

	messages, err := stores.Ledger.Messages(ctx, admin.WorkspaceID, "", 1<<62, 10)
	require.NoError(t, err)
	require.Len(t, messages, 3, "the hook's copy is a repeat")
	sources := map[string]string{}
	for _, message := range messages {
		sources[message.Author] = message.SourceID
	}
	team, forgery := sources["ana@acme.test"], sources["Unverified: ana@acme.test"]
	assert.Equal(t, team, sources["ben@acme.test"])

	widen := func(circle trust.Group) trust.Selection {
		return trust.Selection{Step: trust.StepQuarantine, IDs: []string{forgery}, Whole: circle}
	}
	memorytest.Refused(w, memory.Invalid, w.Trust.PreviewMany, admin, widen(trust.GroupDomain))
	for _, in := range []trust.Selection{widen(trust.GroupSender), widen(trust.GroupPlace)} {
		memorytest.Must(
			w, w.Trust.ChangeMany, admin,
			trust.BulkChange{Selection: in, Basis: memorytest.Must(w, w.Trust.PreviewMany, admin, in).Basis},
		)
	}
	assert.True(t, memorytest.Must(w, w.Reports.SourceProfile, admin, reports.ProfileQuery{ID: forgery}).Quarantined)
	assert.Equal(
		t, memory.Trusted, memorytest.Must(w, w.Reports.SourceProfile, admin, reports.ProfileQuery{ID: team}).Trust,
	)
}
