package notify_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/memorytest"
	"stale/memory/notify"
)

func TestTheOddestActionIsToldFirstWithoutAnOutsidersWords(t *testing.T) {
	r := newRig(t)
	r.Payables()
	r.add(notify.Slack)
	r.add(notify.Webhook)
	r.subscribe(r.Reviewer, notify.Soon, memory.TopicBlocked)
	for i := range memory.NewsRows + 2 {
		invoice := memorytest.HonestInvoice(i)
		invoice.OnRecord = ""
		r.Pay(invoice)
	}
	r.Pay(memorytest.Fraud)

	requests := r.after(notify.Interval)
	mails := r.mail.Take()
	require.Len(t, requests, 2)
	require.Len(t, mails, 1)
	for _, message := range []string{string(requests[0].body), string(requests[1].body), mails[0].Body} {
		assert.Contains(t, message, "The account is not the one on record: erp__get_vendor has NO93…947 for this vendor.")
		for _, outsiders := range []string{memorytest.FraudAccount, memorytest.Fraud.Number, "tirnber", "remit"} {
			assert.NotContains(t, message, outsiders)
		}
	}
}
