package main

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/db/postgres"
	"stale/handlers/handlertest"
	"stale/memory/connect"
	"stale/memory/reports"
)

// requireServersActAsOne relies on the balancer, which gives no two requests in a row to the same server.
func (f *fleet) requireServersActAsOne() {
	t := f.t
	revision := func() int64 {
		return handlertest.Decoded[reports.Overview](f.agent.API("GET", "/overview", "").Expect(http.StatusOK)).Revision
	}
	live := handlertest.Path(fmt.Sprint("/live?revision=", revision()))
	for range f.members {
		f.reviewer.Get(live).Expect(http.StatusNoContent)
	}

	// One server encrypts the secret, and each must read it to check a signature.
	response := f.reviewer.API("POST", "/integrations", `{"type": "webhook", "name": "Billing", "trust": "trusted"}`)
	hook := handlertest.Decoded[connect.Created](response.Expect(http.StatusOK))
	signer, err := standardwebhooks.NewWebhook(hook.Secret)
	require.NoError(t, err)
	const body = `{"text": "The Globex renewal price is $9,000."}`
	now, sender := time.Now(), handlertest.NewClient(t, hook.WebhookURL)
	signature, err := signer.Sign("once", now, []byte(body))
	require.NoError(t, err)
	sender.Header = http.Header{
		"Webhook-Id":        {"once"},
		"Webhook-Timestamp": {strconv.FormatInt(now.Unix(), 10)},
		"Webhook-Signature": {signature},
	}
	for range f.members {
		sender.Do(http.MethodPost, "", "application/json", strings.NewReader(body)).Expect(http.StatusOK)
	}

	// Both work the queue, and a message that both received is stored once.
	for _, m := range f.members {
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			_, found := m.fetch(m.key, http.MethodGet, "/api/v1/nodes?match=all&query=Globex", "")
			assert.Contains(c, found, `"total":1,`)
		}, untilStuck, 20*time.Millisecond)
	}
	for range f.members {
		f.reviewer.Get(live).Expect(http.StatusOK)
	}

	// A session that one server has ended is of no use at either, though its cookie was kept.
	site, err := url.Parse(hook.WebhookURL)
	require.NoError(t, err)
	session := f.reviewer.HTTP.Jar.Cookies(site)
	f.reviewer.Post("/logout", nil).Expect(http.StatusOK)
	for range f.members {
		f.reviewer.HTTP.Jar.SetCookies(site, session)
		f.reviewer.API("GET", "/overview", "").Expect(http.StatusUnauthorized)
	}
}

func TestAServerSaysWhenItsSecretKeyIsNotTheOthers(t *testing.T) {
	t.Parallel()
	ledger, err := postgres.Open(t.Context(), dbtest.DatabaseURL(t))
	require.NoError(t, err)
	defer ledger.Close()
	logOfStart := func(secret string) string {
		var log strings.Builder
		in := &installation{ledger: ledger, secret: []byte(secret), log: slog.New(slog.NewTextHandler(&log, nil))}
		require.NoError(t, in.compareSecretKey(t.Context()))
		return log.String()
	}
	require.Empty(t, logOfStart("one"))
	require.Empty(t, logOfStart("one"))
	require.Contains(t, logOfStart("another"), "STALE_SECRET_KEY")
	require.Empty(t, logOfStart("another"))
}
