package connect_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/access"
	"stale/memory/connect"
	"stale/memory/memorytest"
)

func (w *world) deliver(ref connect.Ref, secret, body string) error {
	_, err := w.service.Deliver(w.T.Context(), "forum", ref.ID, http.Header{"Secret": {secret}}, []byte(body))
	return err
}

func TestADeliveryIsStoredAtOnceAndABadOneHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ref := w.add()
	require.ErrorIs(t, w.deliver(ref, "wrong", "c"), connect.ErrUnsigned)
	for _, body := range []string{"nonsense", "a", "panic", "b", "b"} {
		require.NoError(t, w.deliver(ref, "secret-of-the-hook", body))
	}
	assert.Empty(t, w.pages(), "the answer waited for the service")

	w.onPage(failAt("/a?from=0", http.StatusBadGateway))
	detail := w.work(ref, connect.LanePush)
	assert.Equal(t, []string{"a0", "b0"}, w.pages())
	assert.Equal(t, connect.Tally{Messages: 2, Skipped: 1, LastSkipped: "This is nonsense, [hidden]."}, detail.Lanes[0].Tally)
	assert.Contains(t, detail.Failure, "502")
	assert.NotZero(t, detail.RefusedAt)

	w.onPage(nil)
	require.NoError(t, w.deliver(ref, "secret-of-the-hook", "b"))
	w.Stores.Advance(time.Minute)
	assert.Equal(t, "panic: a bug in the connector", w.work(ref, connect.LanePush).Failure)
	assert.Equal(t, []string{"a0"}, w.pages())
	w.Stores.Advance(4 * 24 * time.Hour)
	detail = w.work(ref, connect.LanePush)
	assert.Equal(t, connect.HealthWorking, detail.Health)
	assert.Equal(t, 2, detail.Lanes[0].Skipped)
}

func TestAServiceMaySendItsSecretOnceWhileAnAdminWaits(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ref := connect.Ref{ID: memorytest.Must(w.World, w.service.Create, w.Reviewer, connect.NewIntegration{Type: "forum", Name: "Forum"}).ID}
	w.Stores.Advance(time.Hour)
	require.ErrorIs(t, w.deliver(ref, "", "too late"), connect.ErrUnsigned, "an empty secret is never valid")

	memorytest.Must(w.World, w.service.RenewSecret, w.Reviewer, ref)
	assert.True(t, w.detail(ref).Listening)
	require.NoError(t, w.deliver(ref, "", "first"))
	require.ErrorIs(t, w.deliver(ref, "", "second"), connect.ErrUnsigned)
	assert.Equal(t, "first", w.detail(ref).Offered)
	w.Stores.Advance(time.Hour)
	assert.Empty(t, w.detail(ref).Offered)
	require.NoError(t, w.deliver(ref, "first", "a"))
}

func TestCredentialsAreSealedAndEveryChangeIsLogged(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ref, ctx := w.add(), t.Context()
	assert.Equal(t, "Acme's forum", memorytest.Must(w.World, w.service.Test, w.Reviewer, ref))
	record, err := w.Stores.Ledger.Integration(ctx, ref.ID)
	require.NoError(t, err)
	assert.NotContains(t, fmt.Sprintf("%s %+v", record, w.detail(ref)), "-of-the-")

	moved := connect.Change{ID: ref.ID, Settings: connect.Values{"url": w.url + "/elsewhere", "token": ""}}
	require.ErrorContains(t, w.service.Change(ctx, w.Reviewer, moved), "Enter this again")
	require.NoError(t, w.service.Change(ctx, w.Reviewer, connect.Change{ID: ref.ID, Settings: connect.Values{"url": w.url, "token": ""}}))
	require.NoError(t, w.service.Change(ctx, w.Reviewer, connect.Change{ID: ref.ID, Trust: memory.Untrusted}))
	require.ErrorContains(t, w.service.Follow(ctx, w.Reviewer, connect.Picking{ID: ref.ID, Places: []string{"z"}}), `does not list "z"`)
	require.NoError(t, w.service.Follow(ctx, w.Reviewer, connect.Picking{ID: ref.ID, Places: []string{"b"}}))
	assert.Equal(t, []connect.Place{{ID: "a", Name: "Accounts"}}, memorytest.Must(w.World, w.service.Choices, w.Reviewer, connect.PlacesQuery{ID: ref.ID}).Places)
	assert.Equal(t, 5, w.work(ref, connect.LanePull).Messages)
	for _, message := range w.messages() {
		assert.Equal(t, memory.Untrusted, memorytest.Must(w.World, w.SourceProfile, w.Reviewer, memory.ProfileQuery{ID: message.SourceID}).Trust)
	}

	otherKey := w.server(access.New(w.Stores.Ledger, w.Service, access.Options{}))
	assert.Contains(t, memorytest.Must(w.World, otherKey.Detail, w.Reviewer, ref).Failure, "another secret key")
	memorytest.Refused(w.World, memory.NotFound, w.service.Detail, w.admin("other"), ref)
	memorytest.Refused(w.World, memory.Forbidden, w.service.Test, w.Agent, ref)
	memorytest.Refused(w.World, memory.Invalid, w.service.Create, w.Reviewer, connect.NewIntegration{Type: "forum", Name: "x", Settings: connect.Values{"tokn": "x"}})

	require.NoError(t, w.service.Unfollow(ctx, w.Reviewer, connect.Picking{ID: ref.ID, Places: []string{"b"}}))
	moved.Forget = []string{"token"}
	require.NoError(t, w.service.Change(ctx, w.Reviewer, moved))
	require.NoError(t, w.service.Remove(ctx, w.Reviewer, ref))
	assert.True(t, memory.NotFound.Is(w.deliver(ref, "secret-of-the-hook", "a")))
	assert.Len(t, w.messages(), 5)
	assert.Equal(t, []string{
		"integration.added Forum, trusted.", "integration.changed Changed: trust (now untrusted).", "integration.changed Follows Billing.",
		"integration.changed No longer follows Billing.", "integration.changed Changed: Address, Token.", "integration.removed ",
	}, w.log())
}
