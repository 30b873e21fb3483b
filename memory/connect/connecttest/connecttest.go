// Package connecttest drives a connector as package connect does, with no stores.
package connecttest

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"stale/memory/connect"
)

// Loopback lets a connector reach a test's own servers.
func Loopback() *connect.Network {
	return connect.NewNetwork(netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("::1/128"))
}

// Rig is one integration. It keeps notes between calls.
type Rig struct {
	// Picked and Now go into each new session. With Picked nil, every place is followed.
	Picked []connect.Place
	Now    func() time.Time

	tb        testing.TB
	connector connect.Connector
	values    connect.Values
	notes     map[string]string
	heard     map[string]time.Time
}

func New(tb testing.TB, connector connect.Connector, given connect.Values) *Rig {
	tb.Helper()
	kind := connector.Kind()
	values := connect.Values{}
	for _, field := range kind.Fields {
		values[field.Name] = cmp.Or(given[field.Name], field.Default)
	}
	for name := range given {
		require.Contains(tb, values, name, "the kind has no such field")
	}
	if kind.Check != nil {
		require.NoError(tb, kind.Check(values))
	}
	return &Rig{
		Now: time.Now, tb: tb, connector: connector, values: values,
		notes: map[string]string{}, heard: map[string]time.Time{},
	}
}

// Session starts a new one, with nothing cached.
func (r *Rig) Session() *connect.Session {
	return &connect.Session{
		ID: "int_test", Name: "Test", Values: r.values, Picked: r.Picked, Network: Loopback(), Now: r.Now,
		ReadNote:  func(_ context.Context, key string) (string, error) { return r.notes[key], nil },
		LastHeard: func(_ context.Context, id string) (time.Time, error) { return r.heard[id], nil },
		Rotate: func(_ context.Context, field, value string) error {
			r.values[field] = value
			return nil
		},
		Everywhere: r.Picked == nil,
	}
}

func (r *Rig) keep(batch connect.Batch) {
	maps.Copy(r.notes, batch.Notes)
	for _, message := range batch.Messages {
		r.heard[message.ID] = cmp.Or(message.EditedAt, message.SentAt, r.Now())
	}
}

// Deliver verifies a delivery and, unless it is refused or ignored, reads it.
func (r *Rig) Deliver(header http.Header, body []byte) (connect.Verification, connect.Batch, error) {
	r.tb.Helper()
	receiver, receives := r.connector.(connect.Receiver)
	require.True(r.tb, receives, "the connector is no Receiver")
	delivery := connect.Delivery{Header: header, Body: body, ReceivedAt: r.Now()}
	verification, err := receiver.Verify(r.Session(), delivery)
	if err != nil || verification.Ignore {
		return verification, connect.Batch{}, err
	}
	delivery.Header = r.connector.Kind().KeptHeaders(header)
	batch, err := receiver.Read(r.tb.Context(), r.Session(), delivery)
	if err == nil {
		r.keep(batch)
	}
	return verification, batch, err
}

// Run is all that one run of a pull or an import gave.
type Run struct {
	Messages []connect.Message
	Skipped  []string
	Cursor   string
	// Waits are the rate limits that it met, and Failures the other errors. Each was followed by a new session.
	Waits    []time.Duration
	Failures []error
}

// Pull follows a place to its last page.
func (r *Rig) Pull(place connect.Place, cursor string) Run {
	r.tb.Helper()
	puller, pulls := r.connector.(connect.Puller)
	require.True(r.tb, pulls, "the connector is no Puller")
	return r.Drain(cursor, func(session *connect.Session, cursor string) (connect.Page, error) {
		return puller.Pull(r.tb.Context(), session, place, cursor)
	})
}

// Drain asks for pages until there are no more, trying again at once after an error.
func (r *Rig) Drain(cursor string, next func(*connect.Session, string) (connect.Page, error)) Run {
	r.tb.Helper()
	const mostFailures = 20
	run := Run{Cursor: cursor}
	session := r.Session()
	for more := true; more; {
		page, err := next(session, run.Cursor)
		if err != nil {
			if limit, limited := errors.AsType[*connect.RateLimitError](err); limited {
				run.Waits = append(run.Waits, limit.Wait)
			} else {
				run.Failures = append(run.Failures, err)
			}
			require.Less(r.tb, len(run.Failures)+len(run.Waits), mostFailures, "it keeps failing: %v", err)
			session = r.Session()
			continue
		}
		require.False(r.tb, page.More && page.Cursor == run.Cursor, "there is more, but the cursor has not moved")
		r.keep(page.Batch)
		run.Messages = append(run.Messages, page.Messages...)
		run.Skipped = append(run.Skipped, page.Skipped...)
		run.Cursor = page.Cursor
		more = page.More
	}
	return run
}
