package ingest

import (
	"context"
	"strings"
	"unicode/utf8"

	"stale/memory"
	"stale/memory/ingest/files"
	"stale/memory/reconcile"
)

// textPart is how much of a text one page shows.
const textPart = 48 << 10

type DetailQuery struct {
	ID string `json:"id"`
	// From is the position of the first claim, and Offset the byte at which the text starts.
	From   int `json:"from,omitzero"`
	Offset int `json:"offset,omitzero"`
}

// Span is a stretch of a message's text. Quoted says that a claim was taken from it.
type Span struct {
	Text   string
	Quoted bool
}

type Detail struct {
	*Summary

	Claims []*reconcile.ClaimReport
	Spans  []Span
	// NextOffset is where the text goes on, and zero at its end.
	NextOffset int
	// Latest is the id of the message's latest revision.
	Latest string
	// Difference is nil for a first revision.
	Difference *Difference
}

func (s *Service) Detail(ctx context.Context, caller memory.Caller, in DetailQuery) (*Detail, error) {
	message, err := s.memory.Reconcile.FindMessage(ctx, caller, in.ID)
	if err != nil {
		return nil, err
	}
	detail := &Detail{Summary: &Summary{MessageRecord: message}, Latest: message.ID}
	if message.Replaced {
		latest, err := s.store.LatestMessage(ctx, caller.WorkspaceID, message.Key)
		if err != nil {
			return nil, err
		}
		detail.Latest = latest.ID
	}
	detail.Claims, err = s.claims(ctx, caller, message, max(0, in.From), memory.DefaultLimit)
	if err != nil {
		return nil, err
	}
	all, err := s.store.MessageClaims(ctx, caller.WorkspaceID, message.ID, 0, message.ClaimsFound)
	if err != nil {
		return nil, err
	}
	detail.Difference, err = s.difference(ctx, caller.WorkspaceID, message, all)
	if err != nil {
		return nil, err
	}
	start := runeStart(message.Text, max(0, in.Offset))
	end := runeStart(message.Text, start+textPart)
	detail.Spans = spans(message.Text, start, end, all)
	if end < len(message.Text) {
		detail.NextOffset = end
	}
	return detail, s.nameSources(ctx, caller, detail.Summary)
}

func runeStart(text string, at int) int {
	for at < len(text) && !utf8.RuneStart(text[at]) {
		at++
	}
	return min(at, len(text))
}

// spans divides text[start:end] into what the claims quote and what they leave.
func spans(text string, start, end int, claims []reconcile.ClaimRecord) []Span {
	quoted := make([]bool, end-start)
	from := 0
	for _, claim := range claims {
		at := strings.Index(text[from:], claim.Quote)
		if at < 0 {
			from = 0
			at = strings.Index(text, claim.Quote)
		}
		if at < 0 {
			continue
		}
		for i := max(start, from+at); i < min(end, from+at+len(claim.Quote)); i++ {
			quoted[i-start] = true
		}
		from += at + len(claim.Quote)
	}
	var found []Span
	for first, i := 0, 1; i <= len(quoted); i++ {
		if i == len(quoted) || quoted[i] != quoted[first] {
			found = append(found, Span{text[start+first : start+i], quoted[first]})
			first = i
		}
	}
	return found
}

// File returns a message's file as it was delivered.
func (s *Service) File(ctx context.Context, caller memory.Caller, in Query) (*files.Attachment, error) {
	message, err := s.memory.Reconcile.FindMessage(ctx, caller, in.ID)
	if err != nil {
		return nil, err
	}
	if message.FileName == "" {
		return nil, memory.Errorf(memory.NotFound, "This message has no file.")
	}
	data, err := s.store.MessageFile(ctx, caller.WorkspaceID, message.ID)
	return &files.Attachment{Name: message.FileName, Data: data}, err
}
