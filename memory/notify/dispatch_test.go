package notify_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"stale/memory"
	"stale/memory/background"
	"stale/memory/connect/connecttest"
	"stale/memory/memorytest"
	"stale/memory/notify"
)

func TestAMessageIsRetriedUnchangedAndLaterNewsFollowsIt(t *testing.T) {
	r := newRig(t)
	verifier, err := standardwebhooks.NewWebhook(r.add(notify.Webhook).Secret)
	require.NoError(t, err)
	r.Replace("price", "", "It costs $12,000.", memorytest.Team)
	r.answerWith(http.StatusServiceUnavailable, "", "Retry-After", "600")
	first := r.after(0)
	require.Len(t, first, 1)
	require.NoError(t, verifier.Verify(first[0].body, first[0].header))
	assert.Contains(t, r.target().Failure, "503")

	r.ApproveNow("pay")
	assert.Empty(t, r.after(9*time.Minute))
	r.answerWith(http.StatusTemporaryRedirect, "", "Location", "/elsewhere")
	assert.Len(t, r.after(time.Minute), 1, "a redirect is a failure, and is not followed")
	assert.Empty(t, r.after(notify.Interval), "the wait has not grown")

	r.answerWith(http.StatusNoContent, "")
	r.notify = r.server(r.Stores.Ledger, connecttest.Loopback())
	again := r.after(notify.Interval)
	require.Len(t, again, 1)
	assert.Equal(t, first[0].body, again[0].body)
	assert.Equal(t, first[0].header.Get("Webhook-Id"), again[0].header.Get("Webhook-Id"))
	assert.NotEqual(t, first[0].header.Get("Webhook-Timestamp"), again[0].header.Get("Webhook-Timestamp"))
	require.NoError(t, verifier.VerifyIgnoringTimestamp(again[0].body, again[0].header))
	assert.Empty(t, r.target().Failure)
	assert.Equal(t, []string{"approval.given Pay the invoice. "}, r.news(notify.Interval))
}

func TestServersShareTheWorkWithoutRepeatingIt(t *testing.T) {
	r := newRig(t)
	r.add(notify.Webhook)
	r.Fact("rumour", "The CFO agreed.", memorytest.Stranger)
	servers := []*notify.Service{
		r.notify,
		r.server(r.Stores.Ledger, connecttest.Loopback()),
		r.server(r.Stores.Ledger, connecttest.Loopback()),
	}
	var want []string
	for round := range 10 {
		var group errgroup.Group
		r.Stores.Advance(notify.Interval / 3)
		for _, server := range servers {
			group.Go(func() error { return server.Dispatch(t.Context()) })
		}
		want = append(
			want,
			"action.blocked "+r.Action(fmt.Sprint("wire", round), fmt.Sprint("Wire ", round), "rumour").Content+" tainted",
		)
		require.NoError(t, group.Wait())
	}
	assert.Equal(t, want, r.news(notify.Interval))
}

// dying is a server's store that fails at one save: the one before the send, or the one after.
type dying struct {
	notify.Store

	afterSend bool
	claim     notify.LeasedTarget
}

var errDied = errors.New("the server died")

func (d *dying) SaveTargetProgress(ctx context.Context, claim *notify.LeasedTarget, release bool) (bool, error) {
	d.claim = *claim
	if release == d.afterSend {
		return false, errDied
	}
	return d.Store.SaveTargetProgress(ctx, claim, release)
}

func TestAnotherServerFinishesWhatOneDiedDoing(t *testing.T) {
	r := newRig(t)
	r.add(notify.Webhook)
	r.Fact("rumour", "The CFO agreed.", memorytest.Stranger)
	for sent, afterSend := range []bool{false, true} {
		r.Stores.Advance(notify.Interval)
		r.Action(fmt.Sprint("wire", sent), fmt.Sprint("Wire ", sent), "rumour")
		store := &dying{Store: r.Stores.Ledger, afterSend: afterSend}
		require.ErrorIs(t, r.server(store, connecttest.Loopback()).Dispatch(t.Context()), errDied)
		early := r.after(notify.Interval)
		require.Len(t, early, sent)

		late := r.after(notify.Lease)
		require.Len(t, late, 1)
		assert.Equal(t, fmt.Sprint("wire", sent), r.headlines(late[0])[0].Items[0].ID)
		for _, repeated := range early {
			assert.Equal(t, repeated.header.Get("Webhook-Id"), late[0].header.Get("Webhook-Id"))
		}
		held, err := r.Stores.Ledger.SaveTargetProgress(t.Context(), &store.claim, true)
		require.NoError(t, err)
		assert.False(t, held, "a claim outlived its lease")
	}
}

func TestAnAddressIsFailingOnceItHasBeenDownForAWhile(t *testing.T) {
	r := newRig(t)
	r.add(notify.Webhook)
	failing := func() []notify.Target { return memorytest.Must(r.World, r.notify.Failing, r.Reviewer, struct{}{}) }
	r.Replace("price", "", "It costs $12,000.", memorytest.Team)
	r.answerWith(http.StatusServiceUnavailable, "")
	for range 6 {
		assert.Empty(t, failing())
		r.after(notify.MaxBackoff)
	}
	assert.Len(t, failing(), 1)
	r.answerWith(http.StatusOK, "")
	r.after(notify.MaxBackoff)
	assert.Empty(t, failing())
}

func TestAnAddressThatIsGoneKeepsItsNewsUntilATestArrives(t *testing.T) {
	r := newRig(t)
	id := r.add(notify.Slack).ID
	r.Replace("price", "", "It costs $12,000.", memorytest.Team)
	r.answerWith(http.StatusGone, "channel_is_archived")
	require.Len(t, r.after(0), 1)
	assert.Empty(t, r.after(2*notify.MaxBackoff))
	assert.True(t, r.target().Stopped)
	require.ErrorContains(t, r.notify.Test(t.Context(), r.Reviewer, id), "channel_is_archived")
	require.Len(t, r.after(0), 1)

	r.answerWith(http.StatusOK, "ok")
	require.NoError(t, r.notify.Test(t.Context(), r.Reviewer, id))
	arrived := r.after(0)
	require.Len(t, arrived, 2)
	assert.Contains(t, string(arrived[1].body), "1 action is blocked")

	require.NoError(t, r.notify.Remove(t.Context(), r.Reviewer, id))
	r.ApproveNow("pay")
	assert.Empty(t, r.after(notify.Interval))
}

func TestTheAddressIsSealedGuardedAndTheWorkspacesOwn(t *testing.T) {
	r := newRig(t)
	for _, change := range []func(*notify.NewTarget){
		func(in *notify.NewTarget) { in.URL = "hooks.slack.example/x" },
		func(in *notify.NewTarget) { in.URL = "http://hooks.slack.example/x" },
		func(in *notify.NewTarget) { in.Name = " " },
		func(in *notify.NewTarget) { in.Kind = "pigeon" },
		func(in *notify.NewTarget) { in.Topics = nil },
	} {
		in := notify.NewTarget{Kind: notify.Slack, Name: "Reviews", URL: r.url, Topics: memory.Topics}
		change(&in)
		memorytest.Refused(r.World, memory.Invalid, r.notify.Add, r.Reviewer, in)
	}
	added := r.add(notify.Webhook)
	twin := notify.NewTarget{Kind: notify.Slack, Name: added.Name, URL: r.url, Topics: memory.Topics}
	memorytest.Refused(r.World, memory.Conflict, r.notify.Add, r.Reviewer, twin)
	memorytest.Refused(r.World, memory.Forbidden, r.notify.Add, r.Agent, twin)

	people := r.people(r.Services)
	neighbour, err := people.AddUser(t.Context(), "other", "ben@example.com", "correct horse battery staple", memory.Admin)
	require.NoError(t, err)
	assert.True(t, memory.NotFound.Is(r.notify.Test(t.Context(), neighbour, added.ID)))
	assert.True(t, memory.NotFound.Is(r.notify.Remove(t.Context(), neighbour, added.ID)))

	r.notify = r.server(r.Stores.Ledger, nil)
	r.Replace("price", "", "It costs $12,000.", memorytest.Team)
	assert.Empty(t, r.after(0), "by default the server's own network is out of reach")
	assert.Contains(t, r.target().Failure, "not a public address")

	r.notify = r.server(r.Stores.Ledger, connecttest.Loopback())
	r.answer = func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	require.Len(t, r.after(notify.Interval), 1)
	stored := fmt.Sprintf("%s %s %s", r.target().SealedAddress, r.target().SealedSecret, r.target().Failure)
	assert.Contains(t, stored, "Could not reach")
	assert.NotContains(t, stored, secretPath)
	assert.NotContains(t, stored, strings.TrimPrefix(added.Secret, "whsec_"))
}

func TestStoppingLetsAMessageInFlightFinish(t *testing.T) {
	r := newRig(t)
	r.add(notify.Webhook)
	r.Replace("price", "", "It costs $12,000.", memorytest.Team)
	ctx, shutDown := context.WithCancel(t.Context())
	defer shutDown()
	r.answer = func(http.ResponseWriter, *http.Request) { shutDown() }
	stop := background.StartPolls(ctx, r.notify.Jobs())
	<-ctx.Done()
	stop()
	assert.Len(t, r.after(notify.Lease), 1)
	assert.False(t, r.target().SentAt.IsZero())
}
