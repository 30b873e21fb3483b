package ingest

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/ingest/files"
	"stale/memory/reconcile"
	"stale/memory/trust"
)

// Message is what every door and connector delivers.
type Message struct {
	Text       string    `json:"text,omitzero"        jsonschema:"What was said. Required, unless deleted is set." max:"1048576"`
	SourceID   string    `json:"source_id"            jsonschema:"The source that said it."`
	Author     string    `json:"author,omitzero"      jsonschema:"Who said it."`
	URL        string    `json:"url,omitzero"         jsonschema:"A link to where it was said." max:"8192"`
	SentAt     time.Time `json:"observed_at,omitzero" jsonschema:"When it was said, in RFC 3339. Words such as tomorrow are read in its time zone."`
	ExternalID string    `json:"external_id,omitzero" jsonschema:"Its id where it was said. Sent again, the same message changes nothing, and other text is an edit."`
	EditedAt   time.Time `json:"edited_at,omitzero"   jsonschema:"When it was edited or deleted, so that an older delivery that comes late is ignored."`
	Deleted    bool      `json:"deleted,omitzero"     jsonschema:"The message with this external_id has been deleted."`

	// Attachments each become a message of their own, from the same source. In an edit, nil leaves
	// the earlier ones as they are; any other list, even an empty one, deletes those that it lacks.
	Attachments []files.Attachment `json:"-"`
	// Source is registered under SourceID if there is no such source yet.
	Source *trust.NewSource `json:"-"`
}

// Receipt names the stored message that stands for a delivery.
type Receipt struct {
	// ID is the first attachment's when there is no text.
	ID string
	// Repeated says that nothing new was stored.
	Repeated bool
	// Parts counts the text and the attachments.
	Parts int

	// late says that a newer edit or a deletion had already arrived.
	late bool
	// unreadable says that it is an edit of an erased message.
	unreadable bool
}

// Receive stores all the messages or none, and answers in their order without waiting for them to be read.
func (s *Service) Receive(ctx context.Context, caller memory.Caller, messages []Message) ([]Receipt, error) {
	return s.receive(ctx, caller, messages, false)
}

func (s *Service) receive(
	ctx context.Context, caller memory.Caller, messages []Message, urgent bool,
) ([]Receipt, error) {
	cited := map[string]bool{}
	for _, message := range messages {
		if err := message.Check(caller); err != nil {
			return nil, err
		}
		if !cited[message.SourceID] {
			if err := s.cite(ctx, caller, message); err != nil {
				return nil, err
			}
			cited[message.SourceID] = true
		}
	}
	receipts := make([]Receipt, len(messages))
	in := &intake{Service: s, workspace: caller.WorkspaceID, urgent: urgent}
	err := s.store.InTransaction(ctx, func(ctx context.Context) (err error) {
		for i, message := range messages {
			receipts[i], err = in.take(ctx, message.record(caller, s.memory.Now()), message.Attachments)
			if err != nil {
				return err
			}
		}
		return s.enqueue(ctx, in.jobs)
	})
	if err == nil && len(in.jobs) == 1 {
		s.hurry(in.jobs[0])
	}
	return receipts, err
}

// LastHeard returns when the message that a connector knows by this id was said, or last edited or deleted.
// It is zero if the connector has delivered no such message.
func (s *Service) LastHeard(ctx context.Context, connector memory.Caller, externalID string) (time.Time, error) {
	latest, err := s.store.LatestMessage(ctx, connector.WorkspaceID, digest(connector.Source, externalID))
	if err != nil || latest == nil {
		return time.Time{}, err
	}
	return changedAt(latest), nil
}

// Check returns the refusal that Receive would give for what the message holds.
func (m Message) Check(caller memory.Caller) error {
	if err := memory.MayWrite(caller, m); err != nil {
		return err
	}
	for field, moment := range map[string]time.Time{"observed_at": m.SentAt, "edited_at": m.EditedAt} {
		if moment.UTC().Year() < 1 {
			return memory.FieldErrorf(
				memory.Invalid, field, "%s is before the year 1. Give the time at which it happened.", field,
			)
		}
	}
	switch {
	case m.Deleted && m.ExternalID == "":
		return memory.FieldErrorf(
			memory.Invalid, "external_id", "external_id is required with deleted, to say which message it was.",
		)
	case !m.Deleted && strings.TrimSpace(m.Text) == "" && len(m.Attachments) == 0:
		return memory.FieldErrorf(memory.Invalid, "text", "text is required, and cannot be blank.")
	case slices.ContainsFunc(m.Attachments, func(file files.Attachment) bool { return len(file.Data) > files.MaxFile }):
		return memory.FieldErrorf(
			memory.TooLarge, "file", "A file can be %d MB at most. Split it, or send the part that matters.",
			files.MaxFile>>20,
		)
	}
	return nil
}

func (s *Service) cite(ctx context.Context, caller memory.Caller, message Message) error {
	err := s.memory.Trust.CheckCitation(ctx, caller, message.SourceID)
	if message.Source == nil || !memory.NotFound.Is(err) {
		return err
	}
	source := *message.Source
	source.ID = message.SourceID
	// A conflict means that another delivery registered it first.
	if _, err := s.memory.Trust.RegisterSource(ctx, caller, source); err != nil && !memory.Conflict.Is(err) {
		return err
	}
	return s.memory.Trust.CheckCitation(ctx, caller, message.SourceID)
}

func digest(fields ...string) string { return memory.Digest(fields...)[:32] }

// fromConnector reports whether a message is known by its connector and its id there.
func fromConnector(sender, externalID string) bool {
	return externalID != "" && strings.HasPrefix(sender, memory.ConnectorPrefix)
}

func (m Message) record(caller memory.Caller, now time.Time) reconcile.MessageRecord {
	record := reconcile.MessageRecord{
		Sender: reconcile.SenderOf(
			caller.Actor,
		),
		SourceID:   m.SourceID,
		ExternalID: m.ExternalID,
		Author:     m.Author,
		URL:        m.URL,
		Text:       m.Text,
		Deleted:    m.Deleted,
		SentAt:     m.SentAt.Truncate(time.Microsecond),
		EditedAt:   m.EditedAt.Truncate(time.Microsecond),
		ReceivedAt: now,
	}
	switch {
	case fromConnector(caller.Source, m.ExternalID):
		// An edit by an outsider has another source than the message that it changes.
		record.Key = digest(caller.Source, m.ExternalID)
	case m.ExternalID != "":
		record.Key = digest(m.SourceID, m.ExternalID)
	case !m.SentAt.IsZero() && len(m.Attachments) == 0:
		record.Key = digest(m.SourceID, m.Text, m.Author, m.URL, fmt.Sprint(m.SentAt.UnixMicro()))
	default:
		// With no id and no time, the same words may be a value that has come back.
		record.Key = rand.Text()
	}
	return record
}
