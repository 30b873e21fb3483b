package reconcile

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ingest/claims"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

// Sender is whoever delivered a message, as they were when they did.
type Sender struct {
	Source, Name    string
	Person, Vouches bool
}

func (s Sender) in(workspace string) memory.Caller {
	return memory.Caller{Actor: memory.StoredActor(s.Source, s.Name, s.Person, s.Vouches), WorkspaceID: workspace}
}

type MessageState string

const (
	MessageWaiting MessageState = "waiting"
	MessageDone    MessageState = "done"
	MessageFailed  MessageState = "failed"
)

func (MessageState) Values() []string {
	return lists.Strings(MessageWaiting, MessageDone, MessageFailed)
}

// MessageRecord is one revision of a raw message, as it is stored.
type MessageRecord struct {
	ID     string
	Number int64
	// Key is shared by all revisions, and Parent is the key of the message that it was attached to.
	Key, Parent string
	Revision    int32
	// Digest is equal for two deliveries that say the same.
	Digest string
	// Replaced says that a later revision has arrived.
	Replaced bool
	// Erased says that only its key, its source and its times are left.
	Erased bool

	Sender                  Sender
	SourceID, ExternalID    string
	Author, URL             string
	FileName, Text          string
	Deleted                 bool
	SentAt, EditedAt        time.Time
	ReceivedAt              time.Time
	State                   MessageState
	Failure                 string
	Attempts                int
	ClaimsFound, ClaimsDone int
}

// isTrusted reports whether a message is trusted. That depends on its source and its sender, and not on the
// caller.
func isTrusted(v *engine.View, m *MessageRecord) bool {
	trusted := m.Sender.Person || m.Sender.Vouches
	if source := v.FindSource(m.SourceID); source != 0 {
		trusted = v.Trusted(source)
	}
	return trusted && (m.Sender.Person || !v.Quarantined(v.FindSource(m.Sender.Source)))
}

// Dated reports whether the message came with a time of its own.
func (m *MessageRecord) Dated() bool { return !m.SentAt.IsZero() || !m.EditedAt.IsZero() }

// SaidAt is never later than the message's arrival, so that a date in the future cannot outrank what follows.
func (m *MessageRecord) SaidAt() time.Time {
	if stated := cmp.Or(m.EditedAt, m.SentAt); !stated.IsZero() && stated.Before(m.ReceivedAt) {
		return stated
	}
	return m.ReceivedAt
}

// ClaimOutcome says what became of a claim. It is empty until the claim is settled.
type ClaimOutcome string

const (
	ClaimAdded     ClaimOutcome = "added"
	ClaimConfirmed ClaimOutcome = "confirmed"
	ClaimUpdated   ClaimOutcome = "updated"
	ClaimQueued    ClaimOutcome = "queued"
	ClaimOutdated  ClaimOutcome = "outdated"
)

func (ClaimOutcome) Values() []string {
	return lists.Strings(ClaimAdded, ClaimConfirmed, ClaimUpdated, ClaimQueued, ClaimOutdated)
}

// ClaimRecord is one claim of a message, as it is stored.
type ClaimRecord struct {
	claims.Claim

	Message  string
	Position int
	Outcome  ClaimOutcome
	// Fact is the one that it wrote, confirmed or came too late for.
	Fact   graph.Seq
	Item   string
	Source graph.SourceSeq
	SaidAt time.Time
	// Firm says that it was made without a hedge by someone trusted at the time.
	Firm bool
	// Withdrawn says that a later revision of its message has taken its place.
	Withdrawn bool

	// The store reads these from the claim's message and item.
	Sender, Author, URL string
	ItemStatus          memory.ItemStatus
	ItemQuiet           bool
	Result              graph.Seq
}

// supports returns the fact that the claim wrote or confirmed, or zero.
func (c ClaimRecord) supports() graph.Seq {
	if c.Outcome == ClaimOutdated {
		return 0
	}
	return cmp.Or(c.Result, c.Fact)
}

// extraOutcome records what a claim did to the nth of the other facts that it replaced, so that an edit or a
// deletion reaches those too. Its position is below zero, where no list of a message's claims looks.
func (c ClaimRecord) extraOutcome(nth int, did ClaimRecord) ClaimRecord {
	did.Message = c.Message
	did.Position = -(c.Position*maxCandidates + nth)
	return did
}

// mainOutcome returns the place of the claim that an extra outcome belongs to.
func (c ClaimRecord) mainOutcome() claimPlace {
	return claimPlace{c.Message, -c.Position / maxCandidates}
}

func (c ClaimRecord) Text() memory.NodeText {
	return memory.NodeText{
		Content: c.Content, Quote: c.Quote, Author: c.Author, URL: c.URL,
		ObservedAt: c.SaidAt.UTC().Format(time.RFC3339Nano), Confidence: strconv.FormatFloat(c.Confidence, 'g', -1, 64),
	}
}

// Progress says how far the claims of a message have been settled.
type Progress struct {
	Message     string
	Found, Done int
	State       MessageState
	// Replaced and Erased are only read.
	Replaced, Erased bool
}

// Confirmation is the last time that a source firmly confirmed a fact.
type Confirmation struct {
	Fact   graph.Seq
	Source graph.SourceSeq
	Sender string
	At     time.Time
}

func SenderOf(a memory.Actor) Sender { return Sender{a.Source, a.Name, a.IsPerson(), a.Vouches()} }

// FindMessage reads one stored revision of a message.
func (s *Service) FindMessage(ctx context.Context, caller memory.Caller, id string) (*MessageRecord, error) {
	if err := memory.Authorize(caller, memory.Viewers, memory.IDQuery{ID: id}); err != nil {
		return nil, err
	}
	message, err := s.store.Message(ctx, caller.WorkspaceID, id)
	if err == nil && message == nil {
		return nil, memory.FieldErrorf(
			memory.NotFound, "id", "There is no message %.80q in this workspace. The Inbox lists them all.", id,
		)
	}
	return message, err
}
