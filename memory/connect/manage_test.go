package connect_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/access"
	"stale/memory/connect"
	"stale/memory/memorytest"
	"stale/memory/reports"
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
	assert.Equal(
		t, connect.Tally{Messages: 2, Skipped: 1, LastSkipped: "This is nonsense, [hidden]."}, detail.Lanes[0].Tally,
	)
	assert.Contains(t, detail.Failure, "502")
	assert.NotZero(t, detail.RefusedAt)

	w.onPage(nil)
	require.NoError(t, w.deliver(ref, "secret-of-the-hook", "b"))
	w.Stores.Advance(time.Minute)
	const bug = "Stale could not make sense of what Forum sent. The server's log has the cause."
	assert.Equal(t, bug, w.work(ref, connect.LanePush).Failure)
	assert.Equal(t, []string{"a0"}, w.pages())
	w.Stores.Advance(4 * 24 * time.Hour)
	detail = w.work(ref, connect.LanePush)
	assert.Equal(t, connect.HealthWorking, detail.Health)
	assert.Equal(t, 2, detail.Lanes[0].Skipped)
}

func TestAServiceMaySendItsSecretOnceWhileAnAdminWaits(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ref := connect.Ref{
		ID: memorytest.Must(w.World, w.service.Create, w.Reviewer, connect.NewIntegration{Type: "forum", Name: "Forum"}).ID,
	}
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
	assert.NotContains(t, fmt.Sprintf("%+v %s %+v", record, record.Sealed, w.detail(ref)), "-of-the-")

	moved := connect.Change{ID: ref.ID, Settings: connect.Values{"url": w.url + "/elsewhere", "token": ""}}
	require.ErrorContains(t, w.service.Change(ctx, w.Reviewer, moved), "Enter this again")
	require.NoError(
		t,
		w.service.Change(ctx, w.Reviewer, connect.Change{ID: ref.ID, Settings: connect.Values{"url": w.url, "token": ""}}),
	)
	require.NoError(t, w.service.Change(ctx, w.Reviewer, connect.Change{ID: ref.ID, Trust: memory.Untrusted}))
	require.ErrorContains(
		t, w.service.Follow(ctx, w.Reviewer, connect.PlaceSelection{ID: ref.ID, Places: []string{"z"}}), `does not list "z"`,
	)
	require.NoError(t, w.service.Follow(ctx, w.Reviewer, connect.PlaceSelection{ID: ref.ID, Places: []string{"b"}}))
	assert.Equal(
		t, []connect.Place{{ID: "a", Name: "Accounts"}},
		memorytest.Must(w.World, w.service.Choices, w.Reviewer, connect.PlacesQuery{ID: ref.ID}).Places,
	)
	assert.Equal(t, 5, w.work(ref, connect.LanePull).Messages)
	for _, message := range w.messages() {
		assert.Equal(
			t, memory.Untrusted,
			memorytest.Must(w.World, w.Reports.SourceProfile, w.Reviewer, reports.ProfileQuery{ID: message.SourceID}).Trust,
		)
	}

	otherKey := w.server(access.New(w.Stores.Ledger, w.Services, access.Options{}))
	assert.Contains(t, memorytest.Must(w.World, otherKey.Detail, w.Reviewer, ref).Failure, "another secret key")
	memorytest.Refused(w.World, memory.NotFound, w.service.Detail, w.admin("other"), ref)
	memorytest.Refused(w.World, memory.Forbidden, w.service.Test, w.Agent, ref)
	memorytest.Refused(
		w.World, memory.Invalid, w.service.Create, w.Reviewer,
		connect.NewIntegration{Type: "forum", Name: "x", Settings: connect.Values{"tokn": "x"}},
	)

	require.NoError(t, w.service.Unfollow(ctx, w.Reviewer, connect.PlaceSelection{ID: ref.ID, Places: []string{"b"}}))
	moved.Forget = []string{"token"}
	require.NoError(t, w.service.Change(ctx, w.Reviewer, moved))
	require.NoError(t, w.service.Remove(ctx, w.Reviewer, ref))
	assert.True(t, memory.NotFound.Is(w.deliver(ref, "secret-of-the-hook", "a")))
	assert.Len(t, w.messages(), 5)
	assert.Equal(t, []string{
		"integration.added Forum, trusted.",
		"integration.changed Changed: trust (now untrusted).",
		"integration.changed Follows Billing.",
		"integration.changed No longer follows Billing.",
		"integration.changed Changed: Address, Token.",
		"integration.removed ",
	}, w.log())
}

func TestStoppingTheLastPlaceReadsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ref := w.add("a")
	picking := connect.PlaceSelection{ID: ref.ID, Places: []string{"a"}}
	require.NoError(t, w.service.Unfollow(t.Context(), w.Reviewer, picking))
	require.NoError(t, w.deliver(ref, "secret-of-the-hook", "a"))
	require.NoError(t, w.deliver(ref, "secret-of-the-hook", "b"))
	assert.Equal(t, connect.HealthStopped, w.work(ref, connect.LanePush).Health)
	assert.Empty(t, w.messages())
	require.ErrorContains(t, w.service.Import(t.Context(), w.Reviewer, connect.Upload{ID: ref.ID}), "Pick some first")

	require.NoError(t, w.service.Follow(t.Context(), w.Reviewer, picking))
	require.NoError(t, w.deliver(ref, "secret-of-the-hook", "a1"))
	require.NoError(t, w.deliver(ref, "secret-of-the-hook", "b1"))
	assert.Equal(t, 2, w.work(ref, connect.LanePush).Messages)
}

func TestRefusedDeliveriesAreAFailureUntilOneIsAcceptedOrTheSecretChanges(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ref := w.add()
	require.NoError(t, w.deliver(ref, "secret-of-the-hook", "a"))
	require.Equal(t, connect.HealthWorking, w.work(ref, connect.LanePush).Health)
	pulse := memorytest.Must(w.World, w.service.Pulse, w.Reviewer, struct{}{})

	require.ErrorIs(t, w.deliver(ref, "another", "b"), connect.ErrUnsigned)
	failing := memorytest.Must(w.World, w.service.Failing, w.Reviewer, struct{}{})
	require.Len(t, failing, 1)
	assert.Contains(t, failing[0].Failure, "same secret")
	assert.NotEqual(t, pulse, memorytest.Must(w.World, w.service.Pulse, w.Reviewer, struct{}{}))
	vitals, err := w.Stores.Ledger.Vitals(t.Context(), 1)
	require.NoError(t, err)
	assert.EqualValues(t, 1, vitals.Failing[0].Failing)

	require.NoError(t, w.deliver(ref, "secret-of-the-hook", "ping"))
	assert.Equal(t, connect.HealthWorking, w.detail(ref).Health)
	require.ErrorIs(t, w.deliver(ref, "another", "b"), connect.ErrUnsigned)
	assert.Equal(t, connect.HealthFailing, w.detail(ref).Health)

	pasted := connect.Values{connect.SecretField: "\ufeff another\u00a0\u200b\n"}
	require.NoError(t, w.service.Change(t.Context(), w.Reviewer, connect.Change{ID: ref.ID, Settings: pasted}))
	assert.Equal(t, connect.HealthWorking, w.detail(ref).Health)
	require.NoError(t, w.deliver(ref, "another", "b"), "what came with the pasted secret is no part of it")
}

func TestARotatedCredentialIsStoredAndAStoredMessageIsKnown(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ref := w.add()
	spent := connect.Change{ID: ref.ID, Settings: connect.Values{"token": "spent"}}
	require.NoError(t, w.service.Change(t.Context(), w.Reviewer, spent))
	read := func(body string) string {
		require.NoError(t, w.deliver(ref, "secret-of-the-hook", body))
		return w.work(ref, connect.LanePush).Lanes[0].LastSkipped
	}
	read("rotate")
	assert.Equal(t, "Acme's forum", memorytest.Must(w.World, w.server(w.people).Test, w.Reviewer, ref))

	assert.Equal(t, "heard: false", read("heard1"))
	read("a")
	assert.Equal(t, "heard: true", read("heard2"))
}

func TestFailuresAreSentences(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ref := w.add()
	serve := func(handler http.HandlerFunc) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server.URL
	}
	uncertified := httptest.NewTLSServer(nil)
	defer uncertified.Close()
	moveTo := func(address string) error {
		settings := connect.Values{"url": address, "token": forumToken}
		return w.service.Change(t.Context(), w.Reviewer, connect.Change{ID: ref.ID, Settings: settings})
	}
	notJSON := func(out http.ResponseWriter, _ *http.Request) { _, _ = out.Write([]byte("<html>")) }
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	for address, want := range map[string]string{
		uncertified.URL: `^Could not reach [\d.:]+ its certificate [\w ,]+\.$`,
		serve(hangUp):   `^Could not reach [\d.:]+ it hung up without answering\.$`,
		serve(notJSON):  `^The answer is not in the form that the service uses\. Check the address in the settings\.$`,
	} {
		require.NoError(t, moveTo(address))
		assert.Regexp(t, want, memorytest.Refused(w.World, memory.Invalid, w.service.Test, w.Reviewer, ref).Message)
	}
	refusal := memory.AsError(moveTo("forum.example"))
	assert.Equal(t, "Address must be a whole address, starting with https://.", refusal.Message)
}

// wiki is a forum that lists only its first boards, and finds any by its id.
type wiki struct{ forum }

func (wiki) Search(_ context.Context, _ *connect.Session, query string) ([]connect.Place, bool, error) {
	if query == "z" {
		return []connect.Place{{ID: "z", Name: "Zoning"}}, false, nil
	}
	return nil, true, nil
}

func TestAPlaceThatOnlyASearchFindsCanBeFollowed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	options := connect.Options{Connectors: []connect.Connector{wiki{}}}
	w.service = connect.New(w.Services, w.people, w.inbox, w.Stores.Ledger, options)
	ref := w.add()
	choices := func(query string) *connect.Choices {
		return memorytest.Must(w.World, w.service.Choices, w.Reviewer, connect.PlacesQuery{ID: ref.ID, Query: query})
	}
	follow := func(places ...string) error {
		return w.service.Follow(t.Context(), w.Reviewer, connect.PlaceSelection{ID: ref.ID, Places: places})
	}
	assert.True(t, choices("").More)
	assert.Len(t, choices("z").Places, 1)
	require.ErrorContains(t, follow("y", "z"), `does not list "y"`)
	require.NoError(t, follow("a", "z"))
	assert.Len(t, w.detail(ref).Feeds, 2)
	assert.Empty(t, choices("z").Places)
}
