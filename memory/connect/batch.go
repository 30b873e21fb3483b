package connect

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"stale/memory"
	"stale/memory/ingest"
	"stale/memory/trust"
)

const (
	maxName = 255
	maxURL  = 8192
)

// storeBatch stores a batch and runs saveProgress in one transaction, unless the run has lost its lease.
// saveProgress is told how many of the messages were new.
func (r *run) storeBatch(ctx context.Context, batch Batch, saveProgress func(context.Context, int) error) error {
	caller := r.in.caller()
	skipped := batch.Skipped
	var messages []ingest.Message
	var speakers []trust.Speaker
	for _, message := range batch.Messages {
		blank := strings.TrimSpace(memory.Storable(message.Text, len(message.Text))) == "" && len(message.Attachments) == 0
		if blank && !message.Deleted && message.EditedAt.IsZero() {
			continue
		}
		// An edit that leaves nothing takes back what was said.
		message.Deleted = message.Deleted || blank
		converted := message.forIngest(caller.Source)
		if err := converted.Check(caller); err != nil {
			skipped = append(skipped, fmt.Sprintf("%s: %s", cmp.Or(converted.URL, converted.ExternalID), err))
			continue
		}
		messages = append(messages, converted)
		speakers = append(speakers, r.in.speakerOf(message))
	}
	tally := Tally{Skipped: len(skipped)}
	if len(skipped) > 0 {
		tally.LastSkipped = r.in.hideSecrets(skipped[len(skipped)-1])
	}
	notes := map[string]string{}
	for key, value := range batch.Notes {
		notes[digest(key)] = value
	}
	sources, err := r.memory.Trust.SourcesOf(ctx, caller, speakers)
	if err != nil {
		return memory.AsError(err)
	}
	for i := range messages {
		messages[i].SourceID = sources[i]
	}
	err = r.store.InTransaction(ctx, func(ctx context.Context) error {
		receipts, err := r.inbox.Receive(ctx, caller, messages)
		if err != nil {
			return err
		}
		for _, receipt := range receipts {
			if !receipt.Repeated {
				tally.Messages++
			}
		}
		if err := r.store.SaveIntegrationNotes(ctx, r.in.ID, notes); err != nil {
			return err
		}
		// The lane's row is locked late and briefly, since a hook's answer waits for it.
		if err := r.advance(ctx, tally); err != nil {
			return err
		}
		return saveProgress(ctx, tally.Messages)
	})
	if err != nil && !errors.Is(err, errLeaseLost) {
		return memory.AsError(err)
	}
	return err
}

func (m Message) forIngest(source string) ingest.Message {
	return ingest.Message{
		SourceID:    source,
		ExternalID:  storableID(m.ID),
		Text:        memory.Storable(m.Text, len(m.Text)),
		Author:      memory.Storable(cmp.Or(m.Author.Name, m.Author.ID), maxName),
		URL:         storableURL(m.URL),
		SentAt:      m.SentAt,
		EditedAt:    m.EditedAt,
		Deleted:     m.Deleted,
		Attachments: m.Attachments,
	}
}

func (in *integration) speakerOf(m Message) trust.Speaker {
	return trust.Speaker{
		Service:    in.Type,
		Place:      storableID(cmp.Or(m.Place.ID, in.ID)),
		PlaceName:  memory.Storable(cmp.Or(m.Place.Name, m.Place.ID, in.Name), maxName),
		URL:        storableURL(m.Place.URL),
		Sender:     storableID(m.Author.ID),
		SenderName: memory.Storable(m.Author.Name, maxName),
		Domain:     memory.Storable(m.Author.Domain, maxName),
		Team:       m.Author.Team && in.Trust == memory.Trusted,
	}
}

// storableID returns the id, or its digest if it cannot be stored as it is. Cutting it short could make two ids equal.
func storableID(id string) string {
	if id != memory.Storable(id, maxName) {
		return digest(id)
	}
	return id
}

func storableURL(address string) string {
	if address != memory.Storable(address, maxURL) {
		return ""
	}
	return address
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
