package notify

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"stale/memory/connect"
)

// failure is an attempt that was not accepted. Its reason is shown, so it never holds the address.
type failure struct {
	reason     string
	retryAfter time.Duration
	// gone says that the address will never work again.
	gone bool
}

const maxRetryAfter = 24 * time.Hour

// slackErrorCode matches Slack's error codes. No other part of a response is ever shown.
var slackErrorCode = regexp.MustCompile(`^[a-z_]+$`)

func (s *Service) send(ctx context.Context, target Target, batch Batch) *failure {
	if target.Kind == Person {
		return s.mailBatch(ctx, target, batch)
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	request, err := s.request(ctx, target, batch)
	if err != nil {
		return &failure{
			reason: "The address cannot be read with this server's secret key. Restore the key, or add the address again.",
		}
	}
	response, err := s.client.Do(request)
	if err != nil {
		return &failure{reason: connect.Unreachable(target.Host, err).Error()}
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode/100 == 2 {
		return nil
	}
	failed := &failure{
		reason: (&connect.StatusError{Host: target.Host, Status: response.StatusCode}).Error(),
		gone:   response.StatusCode == http.StatusGone,
	}
	if response.Header.Get("Retry-After") != "" {
		failed.retryAfter = min(connect.RetryAfter(response.Header, s.now()), maxRetryAfter)
	}
	const longest = 64
	code, _ := io.ReadAll(io.LimitReader(response.Body, longest))
	if target.Kind == Slack &&
		slackErrorCode.Match(code) {
		failed.reason = strings.TrimSuffix(failed.reason, ".") + " (" + string(code) + ")."
		failed.gone = failed.gone || response.StatusCode == http.StatusForbidden || response.StatusCode == http.StatusNotFound
	}
	return failed
}

func (s *Service) request(ctx context.Context, target Target, batch Batch) (*http.Request, error) {
	address, addressErr := s.access.Unseal(target.purpose("address"), target.SealedAddress)
	secret, secretErr := s.access.Unseal(target.purpose("secret"), target.SealedSecret)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(batch.Body))
	if err := cmp.Or(addressErr, secretErr, err); err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Stale")
	if target.Kind == Slack {
		return request, nil
	}
	signer, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return nil, err
	}
	now := s.now()
	signature, err := signer.Sign(batch.ID, now, batch.Body)
	request.Header.Set(standardwebhooks.HeaderWebhookID, batch.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return request, err
}

// purpose is part of the encryption, so that one target's secrets cannot be decrypted as another's.
func (t Target) purpose(of string) string { return "notification " + of + " " + t.ID }
