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
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func TestQuarantiningAForgerySparesTheTeam(t *testing.T) {
	const first = "Message-ID: <1@a>\n\nA seat is $40."
	ctx, stores, s := t.Context(), memorytest.NewStores(t), newServer(t, "tls")
	w := &memorytest.World{Service: stores.Service(t, memory.Options{}), T: t, Stores: stores}
	people := access.New(stores.Ledger, w.Service, access.Options{CheapPasswords: true})
	admin, err := people.AddUser(ctx, "acme", "admin@acme.test", "correct horse battery staple", memory.Admin)
	require.NoError(t, err)
	w.Reviewer = admin
	w.Agent = w.As(memory.Agent("billing", memory.Member, true))
	service := connect.New(w.Service, people, stores.Inbox(t, w.Service, ingest.Options{}), stores.Ledger,
		connect.Options{Connectors: []connect.Connector{s.connector}, Network: connecttest.Loopback()})
	t.Cleanup(service.Close)
	s.values[sendersField], s.values[checkerField] = "acme.test", "mx.test"
	id := memorytest.Must(w, service.Create, admin, connect.NewIntegration{Type: "email", Name: "Mail", Secret: secret, Settings: s.values, Places: []string{"INBOX"}}).ID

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

	widen := func(circle memory.Circle) memory.Regrading {
		return memory.Regrading{Grade: memory.GradeQuarantine, IDs: []string{forgery}, Whole: circle}
	}
	memorytest.Refused(w, memory.Invalid, w.PreviewRegrade, admin, widen(memory.CircleDomain))
	for _, in := range []memory.Regrading{widen(memory.CircleSender), widen(memory.CirclePlace)} {
		memorytest.Must(w, w.Regrade, admin, memory.Regrade{Regrading: in, Basis: memorytest.Must(w, w.PreviewRegrade, admin, in).Basis})
	}
	assert.True(t, memorytest.Must(w, w.SourceProfile, admin, memory.ProfileQuery{ID: forgery}).Quarantined)
	assert.Equal(t, memory.Trusted, memorytest.Must(w, w.SourceProfile, admin, memory.ProfileQuery{ID: team}).Trust)
}
