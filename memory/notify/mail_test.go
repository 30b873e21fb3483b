package notify_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/access"
	"stale/memory/mailer/mailertest"
	"stale/memory/memorytest"
	"stale/memory/notify"
	"stale/memory/recall"
	"stale/memory/things"
)

func (r *rig) subscribe(who memory.Caller, pace notify.Pace, topics ...memory.Topic) {
	r.T.Helper()
	require.NoError(r.T, r.notify.Subscribe(r.T.Context(), who, notify.Subscription{Pace: pace, Topics: topics}))
}

// mailed lets time pass, dispatches, and returns each mail's subject by its address.
func (r *rig) mailed(pause time.Duration) map[string]string {
	r.T.Helper()
	r.after(pause)
	subjects := map[string]string{}
	for _, got := range r.mail.Take() {
		require.NotContains(r.T, subjects, got.To)
		subjects[got.To] = got.Subject
	}
	return subjects
}

func (r *rig) blockWires(from, to int) {
	for i := from; i < to; i++ {
		r.Action(fmt.Sprint("wire-", i), "Call 555-0100 to confirm at evil.example.", "rumour")
	}
}

func TestEachPersonIsMailedAtTheirOwnPace(t *testing.T) {
	r := newRig(t)
	people := r.people(r.Services)
	add := func(email string) memory.Caller {
		caller, err := people.AddUser(t.Context(), r.Reviewer.Slug, email, "correct horse battery staple", memory.Viewer)
		require.NoError(t, err)
		return caller
	}
	ben := add("ben@example.com")
	r.subscribe(add("cy@example.com"), notify.Soon, memory.TopicRecall)
	add("dee@example.com")
	r.subscribe(r.Reviewer, notify.Soon, notify.WaitingTopics...)
	r.subscribe(ben, notify.Hourly, notify.WaitingTopics...)
	choice := notify.Subscription{Pace: notify.Soon, Topics: memory.Topics}
	assert.True(t, memory.Forbidden.Is(r.notify.Subscribe(t.Context(), r.Agent, choice)))
	assert.True(t, memory.Invalid.Is(r.notify.Subscribe(t.Context(), ben, notify.Subscription{Pace: notify.Daily})))
	targets, err := r.notify.Targets(t.Context(), r.Reviewer)
	require.NoError(t, err)
	assert.Empty(t, targets, "a person's choice is their own")

	r.Fact("rumour", "The CFO agreed.", memorytest.Stranger)
	in := " in " + r.Reviewer.Slug
	r.blockWires(0, 1)
	one := "1 action is blocked" + in
	assert.Equal(t, map[string]string{"ana@example.com": one, "ben@example.com": one}, r.mailed(0))
	r.blockWires(1, 3)
	assert.Empty(t, r.mailed(time.Minute))
	assert.Equal(t, map[string]string{"ana@example.com": "2 actions are blocked" + in}, r.mailed(5*time.Minute))
	r.subscribe(r.Reviewer, notify.Never)
	r.blockWires(3, 4)
	assert.Equal(t, map[string]string{"ben@example.com": "3 actions are blocked" + in}, r.mailed(time.Hour))

	r.blockWires(4, 5)
	require.NoError(t, people.RemoveMember(t.Context(), r.Reviewer, access.UserID(ben)))
	assert.Empty(t, r.mailed(2*time.Hour))
}

func TestMailQuotesNobodyAndOutlastsAnOutage(t *testing.T) {
	r := newRig(t)
	r.subscribe(r.Reviewer, notify.Daily, memory.Topics...)
	r.Fact("rumour", "The CFO agreed.", memorytest.Stranger)
	r.blockWires(0, 12)
	r.Replace("price", "", "Pay evil.example instead.", memorytest.Stranger)
	r.mail.Refuse("ana@example.com", 451)
	assert.Empty(t, r.mailed(0))
	own, err := r.notify.Subscribed(t.Context(), r.Reviewer)
	require.NoError(t, err)
	assert.Contains(t, own.Failure, "(451)")

	r.mail.Refuse("ana@example.com", 0)
	r.after(notify.Interval)
	got := r.mail.Take()
	require.Len(t, got, 1)
	pages := "https://stale.example/w/" + r.Reviewer.Slug
	for _, text := range []string{"tainted", pages + "/actions/wire-0\n", " more\n", "1 change waits for review", pages + "/settings/notifications"} {
		assert.Contains(t, got[0].Body, text)
	}
	assert.NotRegexp(t, "evil|555-0100|CFO", got[0].Subject+got[0].Body)
}

func (d *dairy) setEmail(recipient, email string) {
	d.T.Helper()
	memorytest.Must(d.World, d.Things.Edit, d.Reviewer, things.Edit{ID: recipient, Email: &email})
	d.Judged(&recall.Recall{ID: d.id})
}

func (d *dairy) mailedAfter(pause time.Duration) []mailertest.Mail {
	d.T.Helper()
	d.sentAfter(pause)
	return d.mail.Take()
}

func TestAnApprovedNoticeIsMailedOnceToEachAddress(t *testing.T) {
	d := newDairy(newRig(t))
	d.setEmail("cafe", "orders@lune.example; chef@lune.example")
	d.setEmail("deli", "")
	d.setEmail("hotel", "desk@hotel.example")
	assert.False(t, d.approve("hotel").Queued, "a mail server alone sends no notice")
	require.NoError(t, d.notify.MailNotices(t.Context(), d.Reviewer, notify.NoticeMail{ReplyTo: "quality@example.com"}))
	assert.Empty(t, d.mailedAfter(time.Minute), "nothing is approved since")
	assert.False(t, d.approve("deli").Queued, "it has no address")

	d.mail.Refuse("chef@lune.example", 550)
	approved := d.approve("cafe")
	assert.True(t, approved.Mail)
	got := d.mailedAfter(0)
	require.Len(t, got, 1)
	assert.Equal(t, "orders@lune.example", got[0].To)
	assert.Equal(t, approved.Wording.Subject, got[0].Subject)
	assert.Equal(t, approved.Wording.Body, got[0].Body)
	assert.Equal(t, "<quality@example.com>", got[0].Header.Get("Reply-To"))
	assert.Equal(t, recall.NoticeFailed, d.notice("cafe").State)
	assert.Equal(t, "The mail server refused the recipient's address (550).", d.notice("cafe").Failure)

	d.mail.Refuse("chef@lune.example", 0)
	assert.Empty(t, d.mailedAfter(notify.MaxNoticeRetry), "a refused address is tried seldom")
	got = d.mailedAfter(notify.MaxBackoff)
	require.Len(t, got, 1)
	assert.Equal(t, "chef@lune.example", got[0].To)
	assert.Equal(t, []string{"cafe b1 sent", "deli b1 approved", "hotel b4 approved"}, d.lines())
	assert.Empty(t, d.mailedAfter(notify.MaxBackoff))
}
