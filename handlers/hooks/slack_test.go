package hooks_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/handlers/web/webtest"
	"stale/memory"
	"stale/memory/connect"
	"stale/memory/memorytest"
	"stale/memory/notify"
)

const (
	signingSecret = "what-slack-signs-with"
	botToken      = "xoxb-what-slack-is-called-with" //nolint:gosec // Only the stand-in takes it.
	slackTime     = "1790000000.000100"
	priceMessage  = `{"type":"message","user":"U1","ts":"` + slackTime + `","text":"The Globex renewal price is $9,000."}`
	pricing       = `{"id":"C1","name":"pricing","is_channel":true,"is_member":true}`
)

var slackAnswers = map[string]string{
	"/auth.test":             `"team_id":"T1","team":"Acme","user":"stale","url":"https://acme.slack.com/"`,
	"/users.conversations":   `"channels":[` + pricing + `,{"id":"C2","name":"<b>general</b>"}]`,
	"/conversations.info":    `"channel":` + pricing,
	"/conversations.history": `"messages":[` + priceMessage + `]`,
	"/users.info":            `"user":{"id":"U1","team_id":"T1","name":"kim","is_restricted":false,"real_name":"Kim Lee"}`,
}

func postToSlackHook(t *testing.T, hookURL, body string) handlertest.Response {
	now, mac := fmt.Sprint(time.Now().Unix()), hmac.New(sha256.New, []byte(signingSecret))
	mac.Write([]byte("v0:" + now + ":" + body))
	client := handlertest.NewClient(t, hookURL)
	client.Header = http.Header{
		"X-Slack-Request-Timestamp": {now},
		"X-Slack-Signature":         {fmt.Sprintf("v0=%x", mac.Sum(nil))},
	}
	return client.Do(http.MethodPost, "", "application/json", strings.NewReader(body))
}

func TestASignedSlackEditOfAPriceBlocksTheAction(t *testing.T) {
	t.Parallel()
	var revoked atomic.Bool
	slack := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if revoked.Load() || r.Header.Get("Authorization") != "Bearer "+botToken {
			_, _ = fmt.Fprint(w, `{"ok":false,"error":"token_revoked"}`)
			return
		}
		_, _ = fmt.Fprint(w, `{"ok":true,`+slackAnswers[r.URL.Path]+`}`)
	}))
	t.Cleanup(slack.Close)
	s := handlertest.New(t).StartIntegrations()
	b := s.Browser(handlertest.Email)

	b.Go(handlertest.Path("/settings/integrations"))
	shoot(b, "integrations-none")
	b.Click(`a[href$="type=slack"]`)
	b.WaitText("Whose words are trusted?")
	shoot(b, "integration-new")
	b.Click("Continue")
	b.WaitText("Needs setting up")
	shoot(b, "integration-setup")
	ref := memorytest.Must(s.World, s.Integrations.List, s.Reviewer, struct{}{})[0]
	page, hookURL := handlertest.Path("/settings/integrations/"+ref.ID), s.URL+"/api/hooks/slack/"+ref.ID
	assert.Contains(t, b.Text("#steps"), `"request_url": "`+hookURL+`"`)
	const challenge = `{"type":"url_verification","challenge":"say this"}`
	postToSlackHook(t, hookURL, challenge).Expect(http.StatusUnauthorized)

	b.Fill("Signing secret", signingSecret)
	b.Fill("Bot token", botToken)
	b.Click("#more summary")
	b.Fill("API address", slack.URL)
	b.Click("Save")
	b.WaitText("Nothing received yet")
	assert.Equal(t, "say this", postToSlackHook(t, hookURL, challenge).Expect(http.StatusOK).Body)
	assert.NotContains(t, s.SignIn(handlertest.Email).Get(page).Expect(http.StatusOK).Body, "what-slack-")
	b.Click("Test")
	b.WaitText("The credentials work")
	b.Click("Pick channels")
	b.WaitText("<b>general</b>")
	shoot(b, "integration-places")
	b.Click("#place-C1")
	b.Click("Follow")
	b.WaitText("Followed channels")

	price := fact(s, "Globex")
	s.Action("quote", "Send Globex the renewal quote.", price.ID)
	assert.True(t, s.Verdict("quote").Allowed)
	edited := strings.Replace(priceMessage, `$9,000."`, `$12,000.","edited":{"user":"U1","ts":"1790000500.000000"}`, 1)
	postToSlackHook(
		t, hookURL,
		`{"type":"event_callback","event_id":"Ev1","team_id":"T1","event":{"type":"message","subtype":"message_changed",
		"channel":"C1","ts":"1790000500.000200","message":`+edited+`,"previous_message":`+priceMessage+`}}`,
	).Expect(http.StatusOK)
	eventually(t, func() bool { return !s.Verdict("quote").Allowed })
	b.Go(handlertest.Path("/actions/quote"))
	b.WaitText("Blocked")
	b.WaitText("12,000")

	b.Go(handlertest.Path("/sources/" + price.SourceID))
	shoot(b, "source-groups")
	b.Click("Quarantine the whole place…")
	b.WaitText("Each new source there starts quarantined")
	shoot(b, "source-group-preview")
	b.Click("Quarantine the whole place")
	b.WaitText("The whole place is quarantined")
	assert.True(t, s.Get(price.ID).Tainted)

	revoked.Store(true)
	b.Go(page)
	b.Click("Sync now")
	eventually(
		t, func() bool { return len(memorytest.Must(s.World, s.Integrations.Failing, s.Reviewer, struct{}{})) == 1 },
	)
	b.Go(page)
	b.Axe()
	shoot(b, "integration-failing")
	b.Go(handlertest.Path(""))
	b.WaitText("Slack is failing")
	shoot(b, "overview-failing")
	b.Click("See the integrations")
	b.WaitText("1 integration")
	shoot(b, "integrations")
	b.SetViewport(390, 800)
	b.Go(page)
	shoot(b, "integration-narrow")

	revoked.Store(false)
	stop := connect.PlaceSelection{ID: ref.ID, Places: []string{"C1"}}
	require.NoError(t, s.Integrations.Unfollow(t.Context(), s.Reviewer, stop))
	b.Go(page)
	b.WaitText("Follows nothing")
	b.WaitText("None, so nothing is read.")
	shoot(b, "integration-stopped")
}

func TestRefusedDeliveriesAndStoppedNotificationsReachTheOverview(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	hook := addWebhook(s, `{"type":"webhook","name":"Billing"}`)
	hook.send("1", `{}`).Expect(http.StatusBadRequest)

	gone := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusGone)
	}))
	t.Cleanup(gone.Close)
	pager := notify.NewTarget{Kind: notify.Webhook, Name: "Pager", URL: gone.URL, Topics: memory.Topics}
	memorytest.Must(s.World, s.Notify.Add, s.Reviewer, pager)
	s.Action("pay", "Pay it.", s.Fact("price", "It costs $9,000.", memorytest.Team).ID)
	s.Replace("price", "", "It costs $12,000.", memorytest.Team)
	require.NoError(t, s.Notify.Dispatch(t.Context()))

	b := s.Browser(handlertest.Email)
	for _, width := range []int{1280, 390} {
		b.SetViewport(width, 800)
		b.Go(handlertest.Path(""))
		b.WaitText("Billing is failing")
		b.WaitText("Notifications are not reaching Pager.")
		b.Axe()
		shoot(b, fmt.Sprint("overview-refusing-", width))
		b.Go(handlertest.Path("/settings/integrations/" + hook.ID))
		assert.Contains(t, b.Text("#refusal"), "The last delivery was refused with this answer: “text is required")
		shoot(b, fmt.Sprint("integration-refusing-", width))
	}
}

func TestAnIntegrationsFormShowsAllItsFaultsAtOnce(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	mail := connect.NewIntegration{Type: "email", Name: "Mail", Settings: connect.Values{"password": "the-old-one"}}
	id := memorytest.Must(s.World, s.Integrations.Create, s.Reviewer, mail).ID
	b := s.Browser(handlertest.Email)
	b.AllowErrors("400", "413")
	b.Go(handlertest.Path("/settings/integrations/" + id))
	b.Fill("Name", strings.Repeat("x", 201))
	b.Fill("Trusted senders", "everyone")
	b.Fill("IMAP server", "imaps://mail.example")
	b.Click("#more summary")
	b.Fill("OAuth token address", "login.example")
	b.Click("Save")
	b.WaitText("“Name” is 201 bytes")
	for _, fault := range []string{
		`"everyone" is not an address or a domain`, "Give the IMAP server as a name",
		"The token address must start with https://", "Enter this again",
	} {
		assert.Contains(t, b.Text("#settings"), fault)
	}
	assert.Equal(t, 5, b.Count(".field-error"))
	assert.Equal(t, "everyone", b.Value("Trusted senders"))
	b.Axe()
	shoot(b, "integration-faults")
	stored := memorytest.Must(s.World, s.Integrations.Detail, s.Reviewer, connect.Ref{ID: id})
	assert.Equal(t, "Mail", stored.Name)
	assert.NotContains(t, fmt.Sprint(stored.Settings), "everyone")
}

// shoot takes a picture when STALE_SCREENSHOTS names a folder.
func shoot(b *webtest.Browser, name string) {
	if folder := os.Getenv("STALE_SCREENSHOTS"); folder != "" {
		b.Screenshot(filepath.Join(folder, name+".png"), true)
	}
}
