package notify_test

import (
	"bytes"
	"io"
	"mime"
	"mime/quotedprintable"
	"net/http"
	"net/mail"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/connect/connecttest"
	"stale/memory/importer"
	"stale/memory/memorytest"
	"stale/memory/notify"
	"stale/memory/recall"
)

// dairy is a rig with a recall that is ready.
type dairy struct {
	*rig

	id string
}

func newDairy(r *rig) *dairy {
	return &dairy{r, r.Judged(memorytest.Must(r.World, r.Recalls.Start, r.Reviewer, r.Dairy()))}
}

func (d *dairy) ref(recipient string) recall.NoticeRef {
	return recall.NoticeRef{ID: d.id, RecipientID: recipient}
}

func (d *dairy) notice(recipient string) *recall.Notice {
	d.T.Helper()
	return memorytest.Must(d.World, d.Recalls.Notice, d.Reviewer, d.ref(recipient))
}

func (d *dairy) approve(recipient string) *recall.Notice {
	d.T.Helper()
	return memorytest.Must(
		d.World, d.Recalls.ApproveNotice, d.Reviewer,
		recall.NoticeDecision{NoticeRef: d.ref(recipient), Basis: d.notice(recipient).Basis},
	)
}

func (d *dairy) amend(in recall.Amendment) {
	d.T.Helper()
	in.ID = d.id
	d.Judged(memorytest.Must(d.World, d.Recalls.Amend, d.Reviewer, in))
}

func (d *dairy) refuseLabResult() {
	d.T.Helper()
	d.Judged(
		memorytest.Must(
			d.World, d.Recalls.Answer, d.Reviewer,
			recall.Answer{ID: d.id, Question: "evidence:lab-b3", Sound: new(false), Note: "No record."},
		),
	)
}

func (d *dairy) lines() (lines []string) {
	d.T.Helper()
	for _, line := range memorytest.Must(d.World, d.Recalls.Status, d.Agent, recall.Query{ID: d.id}).Notices {
		lines = append(lines, line.Recipient+" "+strings.Join(line.Units, ",")+" "+string(line.State))
	}
	return lines
}

// sentAfter lets time pass, and returns the notices that then arrive.
func (d *dairy) sentAfter(pause time.Duration) []request {
	d.T.Helper()
	d.Stores.Advance(pause)
	require.NoError(d.T, d.notify.SendNotices(d.T.Context()))
	return d.arrived()
}

func TestAnApprovalCoversOnlyWhatWasShown(t *testing.T) {
	d := newDairy(newRig(t))
	require.Equal(t, []string{"cafe b1 draft", "deli b1 draft", "hotel b4 draft"}, d.lines())
	shown := d.notice("cafe")
	assert.Contains(t, shown.Wording.Body, "Dear Café Lune,")
	assert.Contains(t, shown.Wording.Body, "\n- Brie 1 (b1)\n\nWhy: The probe read high.")

	decision := recall.NoticeDecision{NoticeRef: d.ref("cafe"), Basis: shown.Basis}
	memorytest.Refused(d.World, memory.Forbidden, d.Recalls.ApproveNotice, d.Agent, decision)
	memorytest.Refused(
		d.World, memory.Conflict, d.Recalls.ApproveNotice, d.Reviewer,
		recall.NoticeDecision{NoticeRef: d.ref("deli"), Basis: shown.Basis},
	)
	memorytest.Refused(
		d.World, memory.Forbidden, d.Recalls.ApproveNotice, d.Reviewer,
		recall.NoticeDecision{NoticeRef: d.ref("school"), Basis: shown.Basis},
	)
	memorytest.Refused(d.World, memory.Conflict, d.Recalls.DownloadNotice, d.Reviewer, d.ref("cafe"))
	for _, recipient := range []string{"cafe", "cafe", "deli", "hotel"} {
		assert.Len(t, d.approve(recipient).Approvals, 1)
	}
	memorytest.Must(d.World, d.Recalls.DownloadNotice, d.Reviewer, d.ref("cafe"))
	memorytest.Must(d.World, d.Recalls.DownloadNotice, d.Reviewer, d.ref("hotel"))
	d.amend(recall.Amendment{Reason: "The probe read high."})
	assert.Equal(
		t, []string{"cafe b1 downloaded", "deli b1 approved", "hotel b4 downloaded"}, d.lines(),
		"judged again to the same end",
	)

	d.refuseLabResult()
	d.amend(recall.Amendment{Scope: recall.Scope{To: "2026-03-02"}})
	assert.Equal(t, []string{"cafe b1,b3 draft", "deli b1 approved", "hotel  unreached"}, d.lines())
	memorytest.Refused(d.World, memory.Conflict, d.Recalls.ApproveNotice, d.Reviewer, decision)
	memorytest.Refused(d.World, memory.Conflict, d.Recalls.DownloadNotice, d.Reviewer, d.ref("cafe"))
	told := d.notice("cafe").Approvals[0]
	assert.Equal(t, shown.Wording, told.Wording)
	assert.Equal(t, recall.NoticeDownloaded, told.State)
	assert.False(t, told.InForce)

	added := memorytest.Must(
		d.World, d.Recalls.AddToNotice, d.Agent,
		recall.NoticeAddition{NoticeRef: d.ref("deli"), Text: "Check {units} too."},
	)
	assert.Equal(t, recall.NoticeDraft, added.State)
	assert.True(t, added.Addition.ByAgent)
	assert.True(t, strings.HasSuffix(added.Wording.Body, ".\n\nCheck {units} too.\n"))
	memorytest.Must(
		d.World, d.Recalls.AddToNotice, d.Reviewer, recall.NoticeAddition{NoticeRef: d.ref("deli"), Text: "Call us."},
	)
	memorytest.Refused(
		d.World, memory.Forbidden, d.Recalls.AddToNotice, d.Agent, recall.NoticeAddition{NoticeRef: d.ref("deli")},
	)
	d.approve("deli")
	d.amend(recall.Amendment{Reason: "The probe read low."})
	assert.Equal(t, recall.NoticeDraft, d.notice("deli").State, "the wording is not what was approved")

	memorytest.Must(d.World, d.Recalls.Cancel, d.Reviewer, recall.Ending{ID: d.id})
	assert.Equal(t, []string{"cafe  unreached", "hotel  unreached"}, d.lines(), "nothing ever went to the deli")
}

func TestANoticeIsSentUntilItIsAccepted(t *testing.T) {
	d := newDairy(newRig(t))
	memorytest.Refused(
		d.World, memory.Invalid, d.notify.Add, d.Reviewer,
		notify.NewTarget{Kind: notify.Slack, Name: "s", URL: d.url, Topics: []memory.Topic{memory.TopicNotice}},
	)
	d.add(notify.Slack)
	assert.False(t, d.approve("hotel").Queued)
	signer, err := standardwebhooks.NewWebhook(d.add(notify.Webhook, memory.TopicNotice).Secret)
	require.NoError(t, err)
	require.Empty(t, d.sentAfter(0), "neither a draft nor what was approved for download is sent")

	d.answerWith(http.StatusServiceUnavailable, "")
	approved := d.approve("cafe")
	first := d.sentAfter(0)
	require.Len(t, first, 1)
	assert.Equal(t, recall.NoticeFailed, d.notice("cafe").State)
	assert.Contains(t, d.notice("cafe").Failure, "503")

	d.Stores.Advance(notify.NoticeRetry)
	dying, err := d.Recalls.TakeNotice(t.Context(), notify.Lease)
	require.NoError(t, err)
	require.NotNil(t, dying)
	d.notify = d.server(d.Stores.Ledger, connecttest.Loopback())
	d.answerWith(http.StatusOK, "")
	require.Empty(t, d.sentAfter(0), "another server holds the lease")
	again := d.sentAfter(notify.Lease)
	require.Len(t, again, 1)
	assert.Equal(t, first[0].header.Get("Webhook-Id"), again[0].header.Get("Webhook-Id"))
	assert.Equal(t, first[0].body, again[0].body)
	require.NoError(t, signer.Verify(again[0].body, again[0].header))
	var event struct {
		Type string `json:"type"`
		Data struct {
			Recipient map[string]string `json:"recipient"`
			Body      string            `json:"body"`
		} `json:"data"`
	}
	require.NoError(t, json.Unmarshal(again[0].body, &event))
	assert.Equal(t, "stale.notice", event.Type)
	assert.Equal(t, "orders@lune.example", event.Data.Recipient["email"])
	assert.Equal(t, approved.Wording.Body, event.Data.Body)

	require.NoError(
		t, d.Recalls.SettleNotice(t.Context(), dying, recall.NoticeAttempt{Failure: "Late.", RetryAt: d.Stores.Now()}),
	)
	assert.Equal(t, recall.NoticeSent, d.approve("cafe").State)
	require.Empty(t, d.sentAfter(time.Hour))

	d.refuseLabResult()
	memorytest.Must(
		d.World, d.notify.Add, d.Reviewer,
		notify.NewTarget{
			Kind:   notify.Webhook,
			Name:   "other",
			URL:    d.url + "/down",
			Topics: []memory.Topic{memory.TopicNotice},
		},
	)
	d.answer = func(w http.ResponseWriter, got *http.Request) {
		if strings.HasSuffix(got.URL.Path, "/down") {
			w.WriteHeader(http.StatusBadGateway)
		}
	}
	d.approve("cafe")
	second := d.sentAfter(0)
	require.Len(t, second, 2)
	assert.NotEqual(t, first[0].header.Get("Webhook-Id"), second[0].header.Get("Webhook-Id"))
	assert.Equal(t, recall.NoticeFailed, d.notice("cafe").State)
	d.answerWith(http.StatusOK, "")
	require.Len(t, d.sentAfter(notify.NoticeRetry), 1, "the one that accepted it is left alone")
	assert.Equal(t, recall.NoticeSent, d.notice("cafe").State)
}

func TestAnOutdatedNoticeIsNeverSent(t *testing.T) {
	d := newDairy(newRig(t))
	d.add(notify.Webhook, memory.TopicNotice)
	d.approve("cafe")
	d.approve("hotel")
	d.refuseLabResult()
	d.amend(recall.Amendment{Scope: recall.Scope{To: "2026-03-02"}})
	require.Empty(t, d.sentAfter(0))
	d.amend(recall.Amendment{Scope: recall.Scope{To: "2026-03-03"}})
	assert.Equal(
		t, []string{"cafe b1,b3 draft", "deli b1 draft", "hotel b4 draft"}, d.lines(),
		"an approval that lapsed stays so",
	)

	d.answerWith(http.StatusBadGateway, "")
	d.approve("deli")
	require.Len(t, d.sentAfter(0), 1)
	memorytest.Must(d.World, d.Recalls.DownloadNotice, d.Reviewer, d.ref("deli"))
	require.Empty(t, d.sentAfter(time.Hour), "a person has taken it over")

	d.approve("cafe")
	memorytest.Must(
		d.World, d.Importer.Import, d.Reviewer, importer.Import{Flows: []importer.FlowRow{{From: "b4", To: "cafe"}}},
	)
	require.Empty(t, d.sentAfter(0), "the findings are outdated, though the recall has yet to be judged again")
	d.amend(recall.Amendment{})
	require.Empty(t, d.sentAfter(time.Minute))
	assert.Equal(t, []string{"b1", "b3", "b4"}, d.notice("cafe").Units)

	d.approve("hotel")
	memorytest.Must(d.World, d.Recalls.Cancel, d.Reviewer, recall.Ending{ID: d.id})
	require.Empty(t, d.sentAfter(time.Hour))
}

func TestNamesStayTextInAnEmail(t *testing.T) {
	d := newDairy(newRig(t))
	names := map[string]string{
		"plain": "Lune, <boss@example.com>",
		"lines": "Zoë \"Z\"\r\nBcc: spy@example.com",
		"coded": "=?utf-8?q?Boss?=",
		"long":  strings.Repeat("é", 90),
	}
	var in importer.Import
	for id, name := range names {
		in.Things = append(in.Things, importer.ThingRow{ID: id, Type: "customer", Name: name, Email: id + "@example.com"})
		in.Flows = append(in.Flows, importer.FlowRow{From: "b4", To: id})
	}
	memorytest.Must(d.World, d.Importer.Import, d.Reviewer, in)
	d.amend(recall.Amendment{Reason: "Too warm.\n\nBcc: spy@example.com\n" + strings.Repeat("=", 2000)})
	for id, name := range names {
		wording := d.approve(id).Wording
		message, err := mail.ReadMessage(
			bytes.NewReader(memorytest.Must(d.World, d.Recalls.DownloadNotice, d.Reviewer, d.ref(id)).Content),
		)
		require.NoError(t, err)
		to, err := message.Header.AddressList("To")
		require.NoError(t, err, id)
		assert.Equal(t, []*mail.Address{{Name: strings.ReplaceAll(name, "\r\n", " "), Address: id + "@example.com"}}, to)
		assert.Empty(t, message.Header.Get("Bcc"))
		assert.Equal(t, "1", message.Header.Get("X-Unsent"))
		subject, err := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
		require.NoError(t, err)
		assert.Equal(t, wording.Subject, subject)
		body, err := io.ReadAll(quotedprintable.NewReader(message.Body))
		require.NoError(t, err)
		assert.Equal(t, wording.Body, strings.ReplaceAll(string(body), "\r\n", "\n"))
	}
}

func TestAnEmailGoesToEachOfARecipientsAddresses(t *testing.T) {
	d := newDairy(newRig(t))
	memorytest.Must(d.World, d.Importer.Import, d.Reviewer, importer.Import{
		Things: []importer.ThingRow{
			{ID: "inn", Type: "customer", Name: "The Inn", Email: "chef@inn.example; Bo <bo@inn.example>"},
		},
		Flows: []importer.FlowRow{{From: "b4", To: "inn"}},
	})
	d.amend(recall.Amendment{})
	d.approve("inn")
	message, err := mail.ReadMessage(
		bytes.NewReader(memorytest.Must(d.World, d.Recalls.DownloadNotice, d.Reviewer, d.ref("inn")).Content),
	)
	require.NoError(t, err)
	to, err := message.Header.AddressList("To")
	require.NoError(t, err)
	assert.Equal(
		t,
		[]*mail.Address{{Name: "The Inn", Address: "chef@inn.example"}, {Name: "The Inn", Address: "bo@inn.example"}},
		to,
	)
}

func TestTheTeamHearsOfARecall(t *testing.T) {
	r := newRig(t)
	r.add(notify.Webhook, memory.TopicRecall, memory.TopicRecallWaiting)
	d := newDairy(r)
	require.Equal(
		t,
		[]string{
			"recall.started The probe read high. ",
			"recall.waiting The probe read high. 1 question to answer, 3 notices to approve",
		},
		d.news(0),
	)
	d.approve("deli")
	d.amend(recall.Amendment{})
	require.Empty(t, d.news(notify.Interval))
	memorytest.Must(
		d.World, d.Recalls.AddToNotice, d.Agent, recall.NoticeAddition{NoticeRef: d.ref("hotel"), Text: "Call us."},
	)
	require.Equal(
		t, []string{"recall.waiting The probe read high. 1 question to answer, 2 notices to approve"},
		d.news(notify.Interval),
	)
	d.refuseLabResult()
	require.Equal(t, []string{"recall.waiting The probe read high. 2 notices to approve"}, d.news(notify.Interval))
}
