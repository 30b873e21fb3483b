package memory

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"stale/memory/graph"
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

// ItemKind says what approving a review item does.
type ItemKind string

const (
	ItemAdd     ItemKind = "add"
	ItemReplace ItemKind = "replace"
	ItemRetract ItemKind = "retract"
	ItemTrust   ItemKind = "trust"
	ItemRestore ItemKind = "restore"
)

// WritesFact reports whether approving stores a claim.
func (k ItemKind) WritesFact() bool { return k == ItemAdd || k == ItemReplace }

// AboutSource reports whether it is a request about a source, and not about a fact.
func (k ItemKind) AboutSource() bool { return k == ItemTrust || k == ItemRestore }

type ItemStatus string

const (
	ItemPending  ItemStatus = "pending"
	ItemApproved ItemStatus = "approved"
	ItemRejected ItemStatus = "rejected"
	// ItemWithdrawn is for a claim whose message was edited or deleted before anyone decided.
	ItemWithdrawn ItemStatus = "withdrawn"
)

func (ItemStatus) Values() []string {
	return stringsOf(ItemPending, ItemApproved, ItemRejected, ItemWithdrawn)
}

// Proposal is the part of a waiting change that becomes a fact. For every kind of item,
// Text.Note is the reason that its filer gave.
type Proposal struct {
	Text       NodeText `json:"text"`
	NewID      string   `json:"new_id,omitzero"`
	Correction bool     `json:"correction,omitzero"`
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
	// Closed is the mark that decided it, and Result the version that this wrote.
	Closed graph.MarkSeq
	Result graph.Seq

	// Assignee is zero for nobody. A snoozed item is only out of sight: if it disputes, it still blocks.
	Assignee     Reviewer
	SnoozedUntil time.Time

	// picked marks a passage that a reviewer chose from a message. It is not stored.
	picked bool
}

// about returns the facts that the item waits on. A zero stands for none.
func (item ItemRecord) about() []graph.Seq {
	if len(item.Candidates) > 0 {
		return item.Candidates
	}
	return []graph.Seq{item.Fact}
}

// ItemFilter selects review items, oldest first.
type ItemFilter struct {
	Status ItemStatus
	After  graph.MarkSeq
	Limit  int
}

// Queue stores review items. A waiting change is no part of the graph.
type Queue interface {
	AddItem(ctx context.Context, workspace string, item ItemRecord) error
	// SaveItems stores each item's Status, Fact, Closed and Result.
	SaveItems(ctx context.Context, workspace string, items []ItemRecord) error
	// Item and PendingItem return nil when there is none.
	Item(ctx context.Context, workspace, id string) (*ItemRecord, error)
	PendingItem(ctx context.Context, workspace, fingerprint string) (*ItemRecord, error)
	// Items also counts all that have the status.
	Items(ctx context.Context, workspace string, filter ItemFilter) ([]ItemRecord, int, error)
}

// disputes reports whether the item blocks what rests on its fact. A stranger's only warns.
func (item ItemRecord) disputes() bool {
	return item.Fact != 0 && !slices.Contains(item.Reasons, UntrustedSource)
}

// fingerprint is the same for equal changes.
func (r *reading) fingerprint(item ItemRecord) string {
	return Digest(string(item.Kind), fmt.Sprint(r.Line(item.Fact), item.Source, item.disputes(), item.Correction), item.Text.Content)
}

// queue files a change for review, unless an equal one is waiting already.
func (d *draft) queue(item ItemRecord) (decided, error) {
	id, isNew, err := d.fileOnce(item)
	if err != nil {
		return decided{}, err
	}
	result := decided{Change: Change{Outcome: Queued, ReviewID: id, Reasons: item.Reasons, Reach: d.reach(d.effectOf(item))}}
	if item.Kind.AboutSource() {
		result.source = item.Source
	}
	if isNew {
		d.record(VerbReviewFiled, id, 1, item.Text.Note)
	}
	result.Message = fmt.Sprintf("Nothing has changed yet: this waits for a person (%s) at %s",
		strings.Join(stringsOf(item.Reasons...), ", "), d.service.PageURL(d.caller, "/review/"+id))
	return result, nil
}

// fileOnce returns the id of an equal item that waits, in the queue or in this draft, or else of a new one.
func (d *draft) fileOnce(item ItemRecord) (id string, isNew bool, err error) {
	fingerprint := d.fingerprint(item)
	if id := d.filed[fingerprint]; id != "" {
		return id, false, nil
	}
	switch waiting, err := d.service.ledger.PendingItem(d.ctx, d.caller.WorkspaceID, fingerprint); {
	case err != nil:
		return "", false, err
	case waiting != nil:
		return waiting.ID, false, nil
	}
	if d.filed == nil {
		d.filed = map[string]string{}
	}
	d.filed[fingerprint] = d.file(item)
	return d.filed[fingerprint], true, nil
}

// file adds an item to the queue, and returns its id.
func (d *draft) file(item ItemRecord) string {
	item.ID, item.Status, item.Fingerprint = NewID("review"), ItemPending, d.fingerprint(item)
	// A waiting fact keeps the time at which it arrived, however long the wait.
	if item.Kind.WritesFact() && item.Text.ObservedAt == "" {
		item.Text.ObservedAt = d.moment.Format(time.RFC3339Nano)
	}
	d.markWaiting(item)
	item.Opened = d.next.Marks
	d.also(func(ctx context.Context) error { return d.service.ledger.AddItem(ctx, d.caller.WorkspaceID, item) })
	return item.ID
}

func (d *draft) markWaiting(item ItemRecord) { d.markItem(item, graph.Filed, graph.Disputed) }

func (d *draft) markItem(item ItemRecord, kind, ifItDisputes graph.MarkKind) {
	if item.disputes() {
		kind = ifItDisputes
	}
	for _, fact := range item.about() {
		d.addMark(graph.Mark{Kind: kind, Version: fact, Item: item.ID})
	}
}

// closeItem ends an item's wait, and returns what is to be saved.
func (d *draft) closeItem(item ItemRecord, status ItemStatus, result graph.Seq) ItemRecord {
	d.markItem(item, graph.Closed, graph.Settled)
	item.Status, item.Closed, item.Result = status, d.next.Marks, result
	return item
}

func (d *draft) saveItems(items ...ItemRecord) {
	d.also(func(ctx context.Context) error { return d.service.ledger.SaveItems(ctx, d.caller.WorkspaceID, items) })
}

// effectOf returns what approving an item would reach. An item follows its fact to the newest version.
func (r *reading) effectOf(item ItemRecord) graph.Effect {
	if item.Kind.AboutSource() {
		return r.EffectOfSources(item.Source)
	}
	return r.EffectOfChanging(r.factsOf([]ItemRecord{item})...)
}

// subjectOfItem returns what a decision on one item, or on several at once, is about.
func (r *reading) subjectOfItem(items ...ItemRecord) graph.Subject {
	var subject graph.Subject
	for _, item := range items {
		for _, s := range item.about() {
			if s != 0 {
				fact := r.SubjectOf(s)
				subject.Versions, subject.Sources = append(subject.Versions, fact.Versions...), append(subject.Sources, fact.Sources...)
			}
		}
		subject.Sources = append(subject.Sources, item.Source, r.Mark(item.Opened).By)
	}
	return graph.Subject{Versions: distinct(subject.Versions), Sources: distinct(subject.Sources)}
}
