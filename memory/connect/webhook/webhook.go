// Package webhook takes messages from any system that can sign them as Standard Webhooks.
package webhook

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"stale/memory"
	"stale/memory/connect"
)

type Connector struct{}

func (Connector) Kind() connect.Kind {
	return connect.Kind{
		Type: "webhook", Title: "Webhook", Untrusted: true,
		Summary: "Signed messages from any system of your own.",
		Trusts:  "Whatever is signed with the secret, unless the payload says that it is untrusted.",
		Steps: []string{
			"Give the sending system the address and the secret.",
			"Have it sign each request as a Standard Webhook, with the headers webhook-id, webhook-timestamp and webhook-signature.",
			"Post JSON with text, and optionally source, author, url, id and observed_at. The same id with other text is an edit.",
		},
		Fields: []connect.Field{
			{
				Name:      connect.SecretField,
				Label:     "Signing secret",
				Secret:    true,
				Generated: true,
				Optional:  true,
				Help:      "whsec_ and then a key in base64.",
			},
		},
		Headers: []string{standardwebhooks.HeaderWebhookID},
		Check:   CheckSecret,
	}
}

// CheckSecret refuses a secret that cannot sign a Standard Webhook.
func CheckSecret(values connect.Values) error {
	const shortest = 16
	secret := values[connect.SecretField]
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
	if secret != "" &&
		(err != nil || len(key) < shortest) {
		return memory.FieldErrorf(
			memory.Invalid, connect.SecretField,
			"The secret must be whsec_ and then at least %d bytes in base64. Leave it out, and Stale makes one.",
			shortest,
		)
	}
	return nil
}

// CheckSignature returns connect.ErrUnsigned unless the delivery is a recent Standard Webhook, signed with the secret.
func CheckSignature(session *connect.Session, delivery connect.Delivery) error {
	verifier, err := standardwebhooks.NewWebhook(session.Values[connect.SecretField])
	if err != nil || verifier.Verify(delivery.Body, delivery.Header) != nil {
		return connect.ErrUnsigned
	}
	return nil
}

type payload struct {
	Text       string       `json:"text,omitzero" max:"1048576"`
	Source     string       `json:"source,omitzero"`
	Author     string       `json:"author,omitzero"`
	URL        string       `json:"url,omitzero" max:"8192"`
	ID         string       `json:"id,omitzero"`
	ObservedAt time.Time    `json:"observed_at,omitzero"`
	EditedAt   time.Time    `json:"edited_at,omitzero"`
	Deleted    bool         `json:"deleted,omitzero"`
	Trust      memory.Trust `json:"trust,omitzero"`
}

func parse(body []byte) (payload, error) {
	var p payload
	if err := connect.Decode(body, &p); err != nil {
		return p, memory.Errorf(
			memory.Invalid,
			"The body must be a JSON object whose text, source, author, url and id are strings, and whose observed_at is in RFC 3339.",
		)
	}
	switch {
	case p.Deleted && p.ID == "":
		return p, memory.FieldErrorf(memory.Invalid, "id", "id is required with deleted, to say which message it was.")
	case !p.Deleted && strings.TrimSpace(p.Text) == "":
		return p, memory.FieldErrorf(memory.Invalid, "text", "text is required, and cannot be blank.")
	}
	return p, memory.CheckFields(p)
}

// Verify also refuses a malformed payload, while its sender can still be told.
func (Connector) Verify(session *connect.Session, delivery connect.Delivery) (connect.Verification, error) {
	if err := CheckSignature(session, delivery); err != nil {
		return connect.Verification{}, err
	}
	_, err := parse(delivery.Body)
	return connect.Verification{Key: delivery.Header.Get(standardwebhooks.HeaderWebhookID)}, err
}

func (Connector) Read(_ context.Context, session *connect.Session, delivery connect.Delivery) (connect.Batch, error) {
	p, err := parse(delivery.Body)
	if err != nil {
		return connect.Batch{}, connect.Unreadable("%s", err)
	}
	// Names are the sender's to choose, so they are kept apart from every other integration's.
	own := func(name string) string { return session.ID + "/" + name }
	message := connect.Message{
		ID: cmp.Or(p.ID, delivery.Header.Get(standardwebhooks.HeaderWebhookID)), Text: p.Text, URL: p.URL, Deleted: p.Deleted,
		SentAt: cmp.Or(p.ObservedAt, delivery.ReceivedAt), EditedAt: p.EditedAt,
		Place:  connect.Place{ID: own(p.Source), Name: cmp.Or(p.Source, session.Name)},
		Author: connect.Author{ID: own(p.Author), Name: cmp.Or(p.Author, session.Name), Team: p.Trust != memory.Untrusted},
	}
	if p.Source != "" {
		message.ID = fmt.Sprintf("%q/%s", p.Source, message.ID)
	}
	return connect.Batch{Messages: []connect.Message{message}}, nil
}
