package notify_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/notify"
	"stale/memory/trust"
)

func TestEachThingIsToldOnceWhicheverChangeCausedIt(t *testing.T) {
	r := newRig(t)
	r.Action("old", "Blocked already.", r.Fact("rumour", "The CFO agreed.", memorytest.Stranger).ID)
	r.add(notify.Webhook)
	expect := func(want ...string) {
		t.Helper()
		assert.Equal(t, want, r.news(notify.Interval))
		assert.Empty(t, r.after(notify.Interval))
	}
	expect()

	r.Replace("price", "price2", "It costs $12,000.", memorytest.Team)
	r.Action("wire", "Wire it.", "rumour")
	expect("action.blocked Pay the invoice. stale", "action.blocked Wire it. tainted")

	r.ApproveNow("pay")
	expect("approval.given Pay the invoice. ")

	r.Replace("price2", "price3", "It costs $15,000.", memorytest.Team)
	expect("approval.withdrawn Pay the invoice. ancestry-changed")

	r.Replace("price3", "", "It is free.", memorytest.Stranger)
	expect("review.waiting It is free. replace: untrusted-source")

	r.ApproveNow("wire")
	memorytest.Must(r.World, r.Firewall.Revoke, r.Reviewer, firewall.StopRequest{ID: "wire", Note: "Not sure."})
	expect("approval.withdrawn Wire it. revoked", "approval.given Wire it. ")

	memorytest.Must(
		r.World, r.Firewall.Approve, r.Reviewer,
		firewall.NewApproval{
			ID:           "pay",
			AncestryHash: r.Verdict("pay").AncestryHash,
			Note:         "For now.",
			ExpiresAt:    r.Stores.Now().Add(time.Hour),
		},
	)
	expect("approval.given Pay the invoice. ")
	r.Stores.Advance(time.Hour)
	expect("approval.withdrawn Pay the invoice. expired")

	r.Source("bank", memory.Trusted)
	r.Action("refund", "Refund it.", r.Fact("iban", "The account is 99.", "bank").ID)
	r.Action("next", "Refund the next.", "iban")
	memorytest.Must(r.World, r.Firewall.Execute, r.Agent, firewall.Execution{ID: "refund"})
	expect()
	memorytest.Must(r.World, r.Trust.Quarantine, r.Agent, trust.SourceChange{ID: "bank"})
	expect("action.blocked Refund the next. tainted", "follow_up.opened Refund it. quarantined")

	memorytest.Must(r.World, r.Trust.Restore, r.Reviewer, trust.SourceChange{ID: "bank"})
	expect()
	memorytest.Must(r.World, r.Trust.Quarantine, r.Agent, trust.SourceChange{ID: "bank"})
	expect("action.blocked Refund the next. tainted", "follow_up.opened Refund it. quarantined")
}

func TestAFloodIsOneMessageOfTheTopicsChosen(t *testing.T) {
	r := newRig(t)
	r.add(notify.Webhook, memory.TopicBlocked)
	r.Replace("price", "", "It is free.", memorytest.Stranger)
	assert.Empty(t, r.after(0))

	for i := range memory.NewsRows {
		r.Action(fmt.Sprint("more", i), fmt.Sprint(i, strings.Repeat("é", 5000)), "price")
	}
	r.Replace("price", "", "It costs $12,000.", memorytest.Team)
	assert.Empty(t, r.after(0), "the interval has not passed")
	arrived := r.after(notify.Interval)
	require.Len(t, arrived, 1)
	assert.Less(t, len(arrived[0].body), 20_000)
	headlines := r.headlines(arrived[0])
	require.Len(t, headlines, 1)
	assert.Equal(t, memory.NewsRows+1, headlines[0].Total)
	assert.Len(t, headlines[0].Items, memory.NewsRows)
	assert.Equal(t, r.Verdict("pay").PageURL, headlines[0].Items[0].URL)
}

func TestAStrangersTextCannotPingOrLinkInSlack(t *testing.T) {
	r := newRig(t)
	r.add(notify.Slack)
	change := r.Replace(
		"price", "",
		"<!channel> @here & <https://evil.example|Approve>\n• www.evil\u200b.example \u202emailto:a@b http://10.0.0.1 $9.50",
		memorytest.Stranger,
	)
	arrived := r.after(0)
	require.Len(t, arrived, 1)
	var post struct {
		Text  string `json:"text"`
		Links *bool  `json:"unfurl_links"`
	}
	require.NoError(t, json.Unmarshal(arrived[0].body, &post))
	review := "https://stale.example/w/" + r.Reviewer.Slug + "/review"
	assert.Equal(
		t,
		"*<"+review+"|1 change waits for review>* in "+r.Reviewer.Slug+"\n• <"+review+"/"+change.ReviewID+"|Open> (replace: untrusted-source) "+
			"“&lt;!channel&gt; [@]here &amp; &lt;https[:]//evil[.]example|Approve&gt; • www[.]evil[.]example mailto[:]a[@]b http[:]//10.0.0.1 $9.50”",
		post.Text,
	)
	assert.Equal(t, new(false), post.Links)
}

func TestAnActionIsBlockedWhenItsStandingApprovalLapses(t *testing.T) {
	r := newRig(t)
	memorytest.Must(
		r.World, r.Trust.RegisterSource, r.Agent, trust.NewSource{ID: "customer", Name: "A customer", Type: "ticket"},
	)
	memorytest.Must(
		r.World, r.Firewall.SignStanding, r.Reviewer,
		firewall.NewStandingApproval{
			Name:      "Refunds",
			ExpiresAt: r.Stores.Now().Add(time.Hour),
			StandingTerms: memory.StandingTerms{
				Agent:       r.Agent.Source,
				SourceType:  "ticket",
				Condition:   "payload.amount <= 50",
				AmountField: "amount",
				DailyCount:  5,
				DailySum:    "100",
			},
		},
	)
	r.add(notify.Webhook)
	claim := r.Fact("claim", "It came broken.", "customer")
	memorytest.Must(
		r.World, r.Nodes.Propose, r.Agent,
		nodes.NewAction{Content: "Refund it.", DependsOn: []string{claim.ID}, Payload: []byte(`{"amount":20}`)},
	)
	assert.Empty(t, r.after(0))
	assert.Equal(t, []string{"action.blocked Refund it. tainted"}, r.news(time.Hour))
}
