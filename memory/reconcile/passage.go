package reconcile

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"

	"stale/memory"
	"stale/memory/ingest/claims"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// Passage is a part of a message that a reviewer makes a fact.
type Passage struct {
	ID      string `json:"id"`
	Quote   string `json:"quote"            max:"32768"`
	Content string `json:"content,omitzero" max:"32768"`
}

// AddPassage settles a passage as one more claim of its message, from the message's source.
func (s *Service) AddPassage(
	ctx context.Context, caller memory.Caller, reader claims.Reader, in Passage,
) (*ClaimReport, error) {
	if err := memory.Authorize(caller, memory.People("make a passage a fact"), in); err != nil {
		return nil, err
	}
	for {
		message, err := s.FindMessage(ctx, caller, in.ID)
		if err != nil {
			return nil, err
		}
		claim, err := in.claim(message)
		if err != nil {
			return nil, err
		}
		rec := Begin(message, []claims.Claim{claim})
		c := rec.left[0]
		rec.picked = true
		for !rec.Over() {
			if _, err := s.reconcile(ctx, caller, reader, []*Reconciliation{rec}, 1); err != nil {
				return nil, err
			}
		}
		if rec.Err == nil {
			return engine.Read(
				ctx, s.engine, caller,
				func(v *engine.View) (*ClaimReport, error) { return claimReport(v, c.ClaimRecord), nil },
			)
		}
		if !errors.Is(rec.Err, ErrOvertaken) {
			return nil, rec.Err
		}
	}
}

// claim finds the passage however it is spaced, since a browser changes the line breaks of what is selected.
func (in Passage) claim(message *MessageRecord) (claims.Claim, error) {
	if message.State != MessageDone || message.Replaced {
		return claims.Claim{}, memory.Errorf(
			memory.Conflict,
			"This message has been changed since, or has not been read yet. Open its latest revision once it is done.",
		)
	}
	words := strings.Fields(in.Quote)
	pattern, err := regexp.Compile(strings.Join(lists.Map(words, regexp.QuoteMeta), `[\s\v\x{85}\pZ]+`))
	if err != nil {
		return claims.Claim{}, err
	}
	quote := pattern.FindString(message.Text)
	if quote == "" {
		return claims.Claim{}, memory.FieldErrorf(
			memory.Invalid, "quote",
			"These words are not in the message. Copy the passage exactly, and put your own wording in the fact.",
		)
	}
	in.Quote = quote
	content := cmp.Or(strings.TrimSpace(in.Content), strings.Join(words, " "))
	return claims.Claim{Content: content, Quote: quote, Confidence: 1}, memory.CheckFields(in)
}
