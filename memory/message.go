package memory

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"stale/memory/graph"
	"stale/memory/ingest/claims"
	"stale/memory/lists"
)

// Sender is whoever delivered a message, as they were when they did.
type Sender struct {
	Source, Name    string
	Person, Vouches bool
}

func (a Actor) Sender() Sender { return Sender{a.Source, a.Name, a.person, a.vouches} }

func (s Sender) in(workspace string) Caller {
	return Caller{Actor: Actor{Source: s.Source, Name: s.Name, Role: Member, person: s.Person, vouches: s.Vouches}, WorkspaceID: workspace}
}

type MessageState string

const (
	MessageWaiting MessageState = "waiting"
	MessageDone    MessageState = "done"
	MessageFailed  MessageState = "failed"
)

func (MessageState) Values() []string { return stringsOf(MessageWaiting, MessageDone, MessageFailed) }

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

// believes reports whether a message's word counts. That rests on its source and its sender, whoever is reading it.
func (r *reading) believes(m *MessageRecord) bool {
	trusted := m.Sender.Person || m.Sender.Vouches
	if source := r.FindSource(m.SourceID); source != 0 {
		trusted = r.Trusted(source)
	}
	return trusted && (m.Sender.Person || !r.Quarantined(r.FindSource(m.Sender.Source)))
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
	return stringsOf(ClaimAdded, ClaimConfirmed, ClaimUpdated, ClaimQueued, ClaimOutdated)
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
	ItemStatus          ItemStatus
	Result              graph.Seq
}

// supports returns the fact that the claim wrote or confirmed, or zero.
func (c ClaimRecord) supports() graph.Seq {
	if c.Outcome == ClaimOutdated {
		return 0
	}
	return cmp.Or(c.Result, c.Fact)
}

// echo records what a claim did to the nth of the other facts that it replaced, so that an edit or a
// deletion reaches those too. Its position is below zero, where no list of a message's claims looks.
func (c ClaimRecord) echo(nth int, did ClaimRecord) ClaimRecord {
	did.Message, did.Position = c.Message, -(c.Position*maxCandidates + nth)
	return did
}

// echoed returns the claim that an echo belongs to.
func (c ClaimRecord) echoed() claimPlace { return claimPlace{c.Message, -c.Position / maxCandidates} }

func (c ClaimRecord) text() NodeText {
	return NodeText{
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

// Saying is the last time that a source firmly confirmed a fact.
type Saying struct {
	Fact   graph.Seq
	Source graph.SourceSeq
	Sender string
	At     time.Time
}

// ClaimStore keeps what messages said, and what became of it.
type ClaimStore interface {
	// Message returns nil when there is none.
	Message(ctx context.Context, workspace, id string) (*MessageRecord, error)
	Progress(ctx context.Context, workspace string, messages []string) ([]Progress, error)
	// SaveProgress adds or replaces the claims, and clears the messages' failures.
	SaveProgress(ctx context.Context, workspace string, progress []Progress, claims []ClaimRecord) error
	// EarlierClaims returns the settled claims, not yet withdrawn, of the revisions before this one.
	// For a deletion it returns the withdrawn ones too, since a fact can outlast the edit that dropped it.
	EarlierClaims(ctx context.Context, workspace string, message *MessageRecord) ([]ClaimRecord, error)
	WithdrawEarlierClaims(ctx context.Context, workspace string, message *MessageRecord) error
	// ClaimsAbout returns the claims that name one of the facts or items, or whose item wrote one
	// of the facts, latest said first. It leaves out those that were outdated.
	ClaimsAbout(ctx context.Context, workspace string, facts []graph.Seq, items []string, limit int) ([]ClaimRecord, error)
	LastSaid(ctx context.Context, workspace string, facts []graph.Seq) ([]Saying, error)
	// OutdatedBy returns the wordings of the claims, not withdrawn, that came too late for the fact.
	OutdatedBy(ctx context.Context, workspace string, fact graph.Seq, limit int) ([]string, error)
	// RejectedItem returns the last item with the fingerprint to be rejected, or nil.
	RejectedItem(ctx context.Context, workspace, fingerprint string) (*ItemRecord, error)
	// RefileItem stores a waiting item's Kind, Fact, Candidates and Reasons.
	RefileItem(ctx context.Context, workspace string, item ItemRecord) error
}

// CheckCitation refuses a caller who may not say that something came from the source, by the rule that Remember applies.
func (s *Service) CheckCitation(ctx context.Context, caller Caller, sourceID string) error {
	if err := members.check(caller.Actor); err != nil {
		return err
	}
	check := func(settings Settings) error {
		_, err := read(ctx, s, caller, func(r *reading) (graph.SourceSeq, error) {
			return (&draft{reading: r, settings: settings}).cite(sourceID)
		})
		return err
	}
	// Settings can only allow more, so most calls are spared reading them.
	if err := check(Settings{}); !Forbidden.Is(err) {
		return err
	}
	settings, err := s.ledger.Settings(ctx, caller.WorkspaceID)
	if err != nil {
		return err
	}
	return check(settings)
}

// ClaimReport is a claim with what became of it.
type ClaimReport struct {
	Content string       `json:"content"`
	Quote   string       `json:"quote"`
	Outcome ClaimOutcome `json:"outcome"`
	// NodeID is the fact that it wrote, confirmed or came too late for.
	NodeID       string     `json:"node_id"`
	ReviewID     string     `json:"review_id"`
	ReviewStatus ItemStatus `json:"review_status,omitzero"`
	Confidence   float64    `json:"confidence"`
	Withdrawn    bool       `json:"withdrawn,omitzero"`

	Position int `json:"-"`
	// Node is that fact as it stands, and Old the one that it replaced. They are set only when a person is reading.
	Node *Node `json:"-"`
	Old  *Node `json:"-"`
}

// ReportClaims takes claims just read from the store.
func (s *Service) ReportClaims(ctx context.Context, caller Caller, records []ClaimRecord) ([]*ClaimReport, error) {
	return query(ctx, s, caller, nil, func(r *reading) ([]*ClaimReport, error) { return lists.Map(records, r.claimReport), nil })
}

func (r *reading) claimReport(c ClaimRecord) *ClaimReport {
	report := &ClaimReport{
		Content: c.Content, Quote: c.Quote, Outcome: c.Outcome, ReviewID: c.Item, ReviewStatus: c.ItemStatus,
		Confidence: c.Confidence, Withdrawn: c.Withdrawn, Position: c.Position,
	}
	if c.ItemStatus == ItemRejected {
		report.Outcome = ClaimOutdated
	}
	fact := cmp.Or(c.Result, c.Fact)
	if report.NodeID = r.ID(fact); fact != 0 && r.caller.person {
		report.Node = r.node(fact)
		if old := r.Version(fact).Supersedes; old != 0 && (c.Outcome == ClaimUpdated || c.Result != 0) {
			report.Old = r.node(old)
		}
	}
	return report
}

// SourcesByID leaves out the ids that name no source.
func (s *Service) SourcesByID(ctx context.Context, caller Caller, ids []string) (map[string]*Source, error) {
	return query(ctx, s, caller, nil, func(r *reading) (map[string]*Source, error) {
		sources := map[string]*Source{}
		for _, id := range ids {
			if source := r.FindSource(id); source != 0 && sources[id] == nil {
				sources[id] = r.source(source)
			}
		}
		return sources, nil
	})
}

// Connector is the actor under which a connector delivers messages. It vouches, since it knows who is on the team.
func Connector(id, name string) Actor {
	return Actor{Source: ConnectorPrefix + id, Name: name, Role: Member, vouches: true}
}

// MayRead and MayWrite are the permissions of operations that live in other packages.
func MayRead(caller Caller, input any) error { return admit(caller, anyone, input) }

func MayWrite(caller Caller, input any) error { return admit(caller, members, input) }

// Now is the service's clock, to the microsecond that the stores keep.
func (s *Service) Now() time.Time { return s.now() }

func (s *Service) BaseURL() string { return s.options.BaseURL }

// PageURL returns the address of a page of the caller's workspace, such as "/review".
func (s *Service) PageURL(caller Caller, page string) string {
	return s.options.BaseURL + "/w/" + caller.Slug + page
}
