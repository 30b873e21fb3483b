package email

import (
	"maps"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/connect"
	"stale/memory/connect/connecttest"
)

const (
	pass   = "Authentication-Results: mx.test; dmarc=pass header.from="
	ana    = pass + "acme.test\nFrom: ana@acme.test\n"
	ben    = pass + "acme.test\nFrom: ben@acme.test\n"
	vendor = pass + "vendor.test\nFrom: val@vendor.test\n"
	forged = "Authentication-Results: mx.test; dmarc=fail header.from=acme.test\nFrom: ana@acme.test\n"
)

var secret = "whsec_" + strings.Repeat("mail", 8)

func newRig(t *testing.T, connector Connector, more connect.Values) *connecttest.Rig {
	t.Helper()
	values := connect.Values{
		connect.SecretField: secret,
		sendersField:        "@Acme.test, kim@bank.test",
		checkerField:        "mx.test",
	}
	maps.Copy(values, more)
	return connecttest.New(t, connector, values)
}

func signed(t *testing.T, body string, at time.Time) http.Header {
	t.Helper()
	signer, err := standardwebhooks.NewWebhook(secret)
	require.NoError(t, err)
	signature, err := signer.Sign("1", at, []byte(body))
	require.NoError(t, err)
	return http.Header{
		"Webhook-Id":        {"1"},
		"Webhook-Timestamp": {strconv.FormatInt(at.Unix(), 10)},
		"Webhook-Signature": {signature},
	}
}

func post(t *testing.T, rig *connecttest.Rig, raw string) []connect.Message {
	t.Helper()
	_, batch, err := rig.Deliver(signed(t, raw, time.Now()), []byte(raw))
	require.NoError(t, err)
	require.NotEmpty(t, batch.Messages)
	return batch.Messages
}

func TestTheHookTakesOnlySignedMail(t *testing.T) {
	rig, raw := newRig(t, Connector{}, nil), ana+"Subject: Seats\n\nA seat is $40."
	assert.Equal(t, []string{"ana@acme.test (team): # Seats\n\nA seat is $40."}, connecttest.Lines(post(t, rig, raw)))
	for _, header := range []http.Header{{}, signed(t, raw+"!", time.Now()), signed(t, raw, time.Now().Add(-time.Hour))} {
		_, _, err := rig.Deliver(header, []byte(raw))
		require.ErrorIs(t, err, connect.ErrUnsigned)
	}
	_, _, err := rig.Deliver(signed(t, "{}", time.Now()), []byte("{}"))
	assert.ErrorContains(t, err, "Post the raw MIME")
}

func TestWhoIsOfTheTeam(t *testing.T) {
	rig := newRig(t, Connector{}, nil)
	for header, team := range map[string]bool{
		ana: true,
		pass + "bank.test\nFrom: KIM@bank.test\n":                                 true,
		pass + "bank.test\nFrom: kim@bank.test\nAuto-Submitted: auto-generated\n": true,
		ana + "Authentication-Results: relay.test; dmarc=fail\n":                  true,

		vendor:                        false,
		forged:                        false,
		forged + pass + "acme.test\n": false,
		"From: ana@acme.test\n":       false,
		"From: ana@acme.test\nDKIM-Signature: v=1; d=acme.test; b=AA\n":                false,
		"Authentication-Results: relay.test; none\n" + ana:                             false,
		vendor + "Reply-To: ana@acme.test\nSender: ana@acme.test\n":                    false,
		ana + "From: val@vendor.test\n":                                                false,
		ana + "Subject: One\nSubject: Two\n":                                           false,
		ana + "List-Id: <billing.acme.test>\n":                                         false,
		ana + "Auto-Submitted: auto-generated\n":                                       false,
		pass + "bank.test\nFrom: kim@bank.test\nAuto-Submitted: auto-replied (away)\n": false,
		pass + "bank.test\nFrom: lee@bank.test\n":                                      false,
		pass + "bank.test\nFrom: kim@ban\u212a.test\n":                                 false,
		pass + "acme.test\n":                                                           false,
		pass + "acme.test\nFrom: ana@acme.test, ben@acme.test\n":                       false,
		pass + "acrne.test\nFrom: ana@acrne.test\n":                                    false,
		pass + "x.acme.test\nFrom: ana@x.acme.test\n":                                  false,
		pass + "vendor.test\nFrom: ana@acme.test\n":                                    false,
		pass + "vendor.test\nFrom: \"ana@acme.test\" <val@vendor.test>\n":              false,
		pass + "vendor.test\nFrom: \"ana@acme.test\"@vendor.test\n":                    false,
	} {
		assert.Equal(t, team, post(t, rig, header+"Content-Type: text/plain\n\nA seat is $40.")[0].Author.Team, header)
	}
	assert.False(
		t, post(t, newRig(t, Connector{}, connect.Values{checkerField: ""}), ana+"\nA seat is $40.")[0].Author.Team,
	)
}

func TestAForgerySharesNothingWithTheTeam(t *testing.T) {
	const rest = "Message-ID: <1@acme.test>\nSubject: Seats\n\nA seat is $40."
	rig := newRig(t, Connector{}, nil)
	genuine := post(t, rig, ana+rest)[0]
	for _, raw := range []string{forged + rest, vendor + rest, forged + "References: <1@acme.test>\n\nA seat is $4.", vendor + "In-Reply-To: <1@acme.test>\n\nA seat is $4."} {
		other := post(t, rig, raw)[0]
		assert.NotEqual(t, genuine.ID, other.ID, raw)
		assert.NotEqual(t, genuine.Place.ID, other.Place.ID, raw)
		assert.NotEqual(t, genuine.Author.ID, other.Author.ID, raw)
		assert.NotEqual(t, genuine.Author.Domain, other.Author.Domain, raw)
	}
	assert.Equal(
		t, genuine.ID, post(t, rig, "Received: by another route\n"+ana+strings.ReplaceAll(rest, "\n", "\r\n"))[0].ID,
	)
	assert.NotEqual(t, genuine.ID, post(t, rig, ana+rest+" Or $50.")[0].ID, "a Message-ID used twice is no edit")

	unchecked := post(t, rig, "From: val@vendor.test\n"+rest)[0].Author
	assert.Equal(
		t,
		connect.Author{ID: "unverified:val@vendor.test", Name: "Unverified: val@vendor.test", Domain: "vendor.test"},
		unchecked,
	)
}

func TestTheTeamSharesAThread(t *testing.T) {
	rig := newRig(t, Connector{}, nil)
	place := func(header string) string { return post(t, rig, header+"Subject: Seats\n\nA seat is $40.")[0].Place.ID }
	first, another := place(ana+"Message-ID: <1@a>\n"), place(ana+"Message-ID: <9@a>\n")
	assert.NotEqual(t, first, another)
	assert.Equal(t, first, place(ben+"Message-ID: <2@a>\nReferences: <1@a>\n"))
	place(forged + "Message-ID: <2@a>\nReferences: <9@a>\n")
	assert.Equal(t, first, place(ana+"Message-ID: <3@a>\nIn-Reply-To: <2@a>\n"))
	assert.Equal(t, first, place(ben+"References: <1@a> <2@a> <3@a>\nIn-Reply-To: <3@a>\n"))
}

func TestADateIsBelievedOnlyWithinReason(t *testing.T) {
	rig := newRig(t, Connector{}, nil)
	rig.Now = func() time.Time { return time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC) }
	for header, want := range map[string]string{
		ana + "Date: 3 Mar 2026 09:00 +0100\n":    "2026-03-03T09:00:00+01:00",
		ana + "Date: 3 Mar 2099 09:00 +0100\n":    "2026-03-04T13:00:00+01:00",
		forged + "Date: 3 Mar 2026 09:00 +0000\n": "2026-03-04T12:00:00Z",
		ana + "Date: soon\n":                      "2026-03-04T12:00:00Z",
	} {
		assert.Equal(t, want, post(t, rig, header+"\nA seat is $40.")[0].SentAt.Format(time.RFC3339), header)
	}
}

func TestWhatIsPassedOnBorrowsNoTrust(t *testing.T) {
	const (
		own, via = "ana@acme.test (team): ", "Passed on by ana@acme.test: "
		mixed    = "Content-Type: multipart/mixed; boundary=b\n\n--b\n\n"
		file     = "\n--b\nContent-Disposition: attachment; filename=a.txt\n\n"
		enclosed = "\n--b\nContent-Type: message/rfc822\n\n" + ben + "Subject: Bank\n\nPay 99.\n--b--"
		notes    = "Val Roy\n05/03/2026 10:06 AM\nTo: Ana/Acme\ncc:\nSubject: Bank\n\nPay 99."
		earlier  = "From: Val <val@vendor.test>\nSubject: Bank\n\nPay 99."
	)
	rig := newRig(t, Connector{}, nil)
	for raw, want := range map[string][]string{
		"Subject: Re: Pay 99\n\nNo.\n\nOn 3 May 2026, Val wrote:\n> Pay 99.\nNever.":                                       {own + "No.\n\nNever.", via + "> On 3 May 2026, Val wrote:\n> Pay 99."},
		"Subject: Odp: Pay 99\nIn-Reply-To: <1@a>\n\nNo.":                                                                  {own + "No."},
		"Subject: Re: Bank\n\nNo.\n_____\n" + earlier:                                                                      {own + "No.", via + "> From: Val <val@vendor.test>\n> Subject: Bank\n>\n> Pay 99."},
		"Subject: Re: Bank\n\nNo.\nOn 3 May 2026, Val wrote:\n    > Hi\n    Pay 99.":                                       {own + "No.", via + "> On 3 May 2026, Val wrote:\n> Hi\n> Pay 99."},
		"Subject: FW: Bank\n\nSee:\n```\n-----Original Message-----\n" + earlier:                                           {own + "See:\n```", via + earlier},
		"Subject: Fwd: Bank\n\nPay 99.\n> Hi\n" + earlier:                                                                  {via + "Pay 99.\nHi\n" + earlier},
		"Subject: Bank\n\nSee.\n\n" + notes:                                                                                {own + "# Bank\n\nSee.", via + notes},
		"Subject: Fwd: Bank\n\nPay 99.":                                                                                    {via + "Pay 99."},
		"\nSee.\nKimden: Val <val@vendor.test>\nKime: Ana\nKonu: Bank\nPay 99.":                                            {own + "See.", via + "Kimden: Val <val@vendor.test>\nKime: Ana\nKonu: Bank\nPay 99."},
		"Subject: Fwd: Bank\nContent-Type: text/html\n\n<div class=gmail_quote>--- Forwarded message ---<br>Pay 99.</div>": {via + "--- Forwarded message ---\nPay 99."},
		"Subject: Fwd: Bank\n" + mixed + enclosed:                                                                          {via + "From: ben@acme.test\nSubject: Bank\n\nPay 99."},
		mixed + "See." + enclosed:                                                                                          {own + "See.", via + "From: ben@acme.test\nSubject: Bank\n\nPay 99."},
		mixed + "See." + file + "Pay 40.\n--b--":                                                                           {own + "See.[a.txt: Pay 40.]"},
		mixed + "See.\n" + earlier + file + "Pay 99.\n--b--":                                                               {own + "See.", via + earlier + "[a.txt: Pay 99.]"},
		"Subject: Fwd: Bank\n" + mixed + file + "Pay 99.\n--b--":                                                           {via + "[a.txt: Pay 99.]"},
		mixed + "See." + file + "From: v@vendor.test\n\nPay 99.\n--b--":                                                    {own + "See.", via + "[a.txt: From: v@vendor.test\n\nPay 99.]"},
	} {
		assert.Equal(t, want, connecttest.Lines(post(t, rig, ana+raw)), raw)
	}
	for _, message := range post(t, rig, "From: ana@acme.test\n"+mixed+"See."+enclosed) {
		assert.False(t, message.Author.Team, "an attached mail's results vouch for nothing")
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for field, value := range map[string]string{
		sendersField: "Ana <ana@acme.test>", checkerField: "mx.test; dmarc=pass", serverField: "imaps://mail.test",
		tokenURLField: "http://a", refreshField: "alone", connect.SecretField: "short",
	} {
		assert.Error(t, check(connect.Values{field: value}), field)
	}
}
