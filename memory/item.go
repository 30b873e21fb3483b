package memory

import (
	"slices"
	"time"

	"stale/memory/graph"
	"stale/memory/lists"
)

// Reason says why a change waits for a person.
type Reason string

const (
	UntrustedSource  Reason = "untrusted-source"
	LowConfidence    Reason = "low-confidence"
	PossibleConflict Reason = "possible-conflict"
	Policy           Reason = "policy"
	ClearsTaint      Reason = "clears-taint"
)

func (Reason) Values() []string {
	return lists.Strings(UntrustedSource, LowConfidence, PossibleConflict, Policy, ClearsTaint)
}

// ItemKind says what approving a review item does.
type ItemKind string

const (
	ItemAdd     ItemKind = "add"
	ItemReplace ItemKind = "replace"
	ItemRetract ItemKind = "retract"
	ItemTrust   ItemKind = "trust"
	ItemRestore ItemKind = "restore"
)

func (ItemKind) Values() []string {
	return lists.Strings(ItemAdd, ItemReplace, ItemRetract, ItemTrust, ItemRestore)
}

// WritesFact reports whether approving an item of this kind stores a fact.
func (k ItemKind) WritesFact() bool { return k == ItemAdd || k == ItemReplace }

// AboutSource reports whether it is a request about a source, and not about a fact.
func (k ItemKind) AboutSource() bool { return k == ItemTrust || k == ItemRestore }

// Shown returns the wording of an item of this kind as people read it.
func (k ItemKind) Shown(content string) string {
	if content == "" && k.WritesFact() {
		return ErasedText
	}
	return content
}

type ItemStatus string

const (
	ItemPending  ItemStatus = "pending"
	ItemApproved ItemStatus = "approved"
	ItemRejected ItemStatus = "rejected"
	// ItemWithdrawn is for a claim whose message was edited or deleted before anyone decided.
	ItemWithdrawn ItemStatus = "withdrawn"
)

func (ItemStatus) Values() []string {
	return lists.Strings(ItemPending, ItemApproved, ItemRejected, ItemWithdrawn)
}

// Proposal is the part of a waiting change that becomes a fact. For every kind of item,
// Text.Note is the reason that its filer gave.
type Proposal struct {
	Text       NodeText  `json:"text"`
	NewID      string    `json:"new_id,omitzero"`
	Correction bool      `json:"correction,omitzero"`
	ValidFrom  time.Time `json:"valid_from,omitzero"`
	ValidUntil time.Time `json:"valid_until,omitzero"`
	// Message is the id of the ingested message that it comes from.
	Message string `json:"message,omitzero"`
	// Sender is the source of whoever delivered that message, who may not be its filer.
	Sender string `json:"sender,omitzero"`
}

// ItemRecord is a review item as it is stored.
type ItemRecord struct {
	Proposal

	ID      string
	Kind    ItemKind
	Reasons []Reason
	// Fact is the version that the change was filed against, and zero for a new fact or a request about a source.
	Fact graph.Seq
	// Candidates holds all that a possible conflict may be about. Fact is the likeliest, or the one that was chosen.
	Candidates []graph.Seq
	// Source is who says so, or the source that a request is about.
	Source graph.SourceSeq
	// Opened is the mark that filed it. Items sort by it.
	Opened      graph.MarkSeq
	Fingerprint string

	Status ItemStatus
	// Quiet says that it is pending outside the queue, until something is built on its fact.
	Quiet bool
	// Closed is the mark that decided it, and Result the version that this wrote.
	Closed graph.MarkSeq
	Result graph.Seq

	// Assignee is zero for nobody. A snoozed item is only out of sight: if it disputes, it still blocks.
	Assignee     Reviewer
	SnoozedUntil time.Time

	// Picked marks a passage that a reviewer chose from a message. It is not stored.
	Picked bool
}

// About returns the facts that the item waits on. A zero stands for none.
func (item ItemRecord) About() []graph.Seq {
	if len(item.Candidates) > 0 {
		return item.Candidates
	}
	return []graph.Seq{item.Fact}
}

// Disputes reports whether the item blocks what rests on its fact. An item from an untrusted source only warns.
func (item ItemRecord) Disputes() bool {
	return item.Fact != 0 && !slices.Contains(item.Reasons, UntrustedSource)
}

// Reviewer is a person who may decide items. ID is that of their source.
type Reviewer struct{ ID, Name string }

// Item is a change that waits, or waited, for a person.
type Item struct {
	ID      string     `json:"id"`
	Kind    ItemKind   `json:"kind"`
	Status  ItemStatus `json:"status"`
	Reasons []Reason   `json:"reasons"`
	// Quiet says that it is pending outside the queue, until something is built on its fact.
	Quiet bool `json:"quiet,omitzero"`
	// Old is the fact that approving would replace or retract: while the item waits, its newest version.
	Old *Node    `json:"old"`
	New ItemText `json:"new"`
	// Candidates holds, while a possible conflict waits, each fact that it may be about. Old is one of them.
	Candidates []*Node `json:"candidates,omitempty"`
	// Moved says that Old is not the version that the change was filed against.
	Moved bool `json:"moved,omitzero"`
	// Source is who says so, or the source that a request is about.
	Source *Source `json:"source"`
	// Disputes says that actions resting on Old are blocked while it waits.
	Disputes bool   `json:"disputes"`
	Affected int    `json:"affected"`
	Basis    string `json:"basis"`
	Filed    *Act   `json:"filed"`
	Decided  *Act   `json:"decided,omitzero"`
	// Result is the fact that approving it wrote.
	Result *Node `json:"result,omitzero"`
	// KeptBoth says that Result stands beside Old, and does not replace it.
	KeptBoth bool `json:"kept_both,omitzero"`
}

// ItemText is what a waiting change says.
type ItemText struct {
	Content    string    `json:"content"`
	Quote      string    `json:"quote"`
	Author     string    `json:"author"`
	URL        string    `json:"url"`
	SourceID   string    `json:"source_id"`
	ObservedAt time.Time `json:"observed_at,omitzero"`
	Correction bool      `json:"correction,omitzero"`
	ValidFrom  time.Time `json:"valid_from,omitzero"`
	ValidUntil time.Time `json:"valid_until,omitzero"`
	// MessageID names the ingested message that said it.
	MessageID string `json:"message_id,omitzero"`
}
