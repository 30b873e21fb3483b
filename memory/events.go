package memory

import (
	"context"
	"slices"
	"time"

	"stale/memory/graph"
	"stale/memory/lists"
)

// Verb says what a ledger entry did. Other packages add verbs of their own through Record.
type Verb string

// The subject of these is a node's ref: the new version's, where one was written.
const (
	VerbRemembered Verb = "node.remembered"
	VerbProposed   Verb = "action.proposed"
	VerbReplaced   Verb = "fact.replaced"
	VerbCorrected  Verb = "fact.corrected"
	VerbEndorsed   Verb = "fact.endorsed"
	VerbRechecked  Verb = "node.rechecked"
	VerbRetracted  Verb = "node.retracted"
	VerbExecuted   Verb = "action.executed"
	VerbApproved   Verb = "action.approved"
	VerbRevoked    Verb = "action.revoked"
	VerbRejected   Verb = "action.rejected"
	VerbHandled    Verb = "action.handled"
)

// The subject of these is a source's id.
const (
	VerbRegistered  Verb = "source.registered"
	VerbTrusted     Verb = "source.trusted"
	VerbDistrusted  Verb = "source.distrusted"
	VerbQuarantined Verb = "source.quarantined"
	VerbRestored    Verb = "source.restored"
)

// The subject of these is a review item's id.
const (
	VerbReviewFiled    Verb = "review.filed"
	VerbReviewApproved Verb = "review.approved"
	VerbReviewRejected Verb = "review.rejected"
	VerbReviewKept     Verb = "review.kept-both"
	VerbReviewUndone   Verb = "review.undone"
	// The notes of these say to whom, and until when.
	VerbReviewAssigned Verb = "review.assigned"
	VerbReviewSnoozed  Verb = "review.snoozed"
	VerbReviewWoken    Verb = "review.woken"
)

// VerbSettingsChanged has no subject. Its note says what changed.
const VerbSettingsChanged Verb = "settings.changed"

// Event is a ledger entry as the activity log shows it.
type Event struct {
	Revision int64     `json:"revision"`
	At       time.Time `json:"at"`
	// Actor is the id of the source of whoever did it.
	Actor     string `json:"actor"`
	ActorName string `json:"actor_name"`
	Verb      Verb   `json:"verb"`
	// Subject is the first of Count things that it was done to.
	Subject string `json:"subject"`
	Count   int    `json:"count"`
	Note    string `json:"note"`
	Hash    string `json:"hash"`
}

// EventFilter selects entries. Its zero fields select all.
type EventFilter struct {
	Actor string
	// Revisions is in ascending order. It selects none when it is empty but not nil.
	Revisions []int64
	// Since is the first revision that is selected, and Until the first that no longer is.
	Since, Until int64
	// Before and Limit cut a page from those that are selected, and do not change their count.
	Before int64
	Limit  int
	// Uncounted spares a count whose cost grows with the ledger.
	Uncounted bool
}

type EventsQuery struct {
	Page

	Actor  string `json:"actor,omitzero"  jsonschema:"Only what this agent or person did, by source id, such as agent:billing."`
	Node   string `json:"node,omitzero"   jsonschema:"Only what happened to any version of this node."`
	Source string `json:"source,omitzero" jsonschema:"Only what happened to this source, and what it said or wrote."`
	From   string `json:"from,omitzero" jsonschema:"Only what happened on or after this day in UTC, such as 2027-01-31."`
	To     string `json:"to,omitzero" jsonschema:"Only what happened on or before this day in UTC."`
	// Zone is that of the days, and UTC if nil.
	Zone *time.Location `json:"-"`
}

type EventList struct {
	Listing

	Events []*Event `json:"events"`
}

// Events lists the ledger, newest first.
func (s *Service) Events(ctx context.Context, caller Caller, in EventsQuery) (*EventList, error) {
	if err := admit(caller, anyone, in); err != nil {
		return nil, err
	}
	window, err := in.window()
	if err != nil {
		return nil, err
	}
	filter, err := s.eventFilter(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	filter.Before = window.after
	filter.Limit = window.limit + 1
	list := &EventList{}
	if list.Events, list.Total, err = s.ledger.Events(ctx, caller.WorkspaceID, filter); err != nil {
		return nil, err
	}
	if len(list.Events) > window.limit {
		list.Events = list.Events[:window.limit]
		list.NextCursor = cursor(list.Events[window.limit-1].Revision)
	}
	return list, nil
}

// eventFilter turns all of a query but its page into revisions, by which the ledger is indexed.
func (s *Service) eventFilter(ctx context.Context, caller Caller, in EventsQuery) (EventFilter, error) {
	filter := EventFilter{Actor: in.Actor}
	start, end, err := parseDays(in.From, in.To, in.Zone)
	if err != nil {
		return filter, err
	}
	if in.From != "" {
		filter.Since, err = s.firstRevisionFrom(ctx, caller, start)
		if err != nil {
			return filter, err
		}
	}
	if in.To != "" {
		filter.Until, err = s.firstRevisionFrom(ctx, caller, end)
		if err != nil {
			return filter, err
		}
	}
	if in.Node != "" || in.Source != "" {
		filter.Revisions, err = read(ctx, s, caller, in.revisions)
	}
	return filter, err
}

// firstRevisionFrom returns the first revision that was written at or after a moment, or else the next to be written.
func (s *Service) firstRevisionFrom(ctx context.Context, caller Caller, moment time.Time) (int64, error) {
	before, err := s.ledger.RevisionAt(ctx, caller.WorkspaceID, moment.Add(-time.Microsecond))
	return before + 1, err
}

// revisions finds the entries about a node or a source in the snapshot, so the ledger needs no index of them.
func (in EventsQuery) revisions(r *reading) ([]int64, error) {
	revisionsOf := func(versions []graph.Seq, marks []graph.MarkSeq, more ...int64) []int64 {
		revisions := slices.Concat(more,
			lists.Map(versions, func(s graph.Seq) int64 { return r.Version(s).Revision }),
			lists.Map(marks, func(m graph.MarkSeq) int64 { return r.Mark(m).Revision }))
		slices.Sort(revisions)
		return slices.Compact(revisions)
	}
	var revisions []int64
	if in.Node != "" {
		node, err := r.find("node", in.Node)
		if err != nil {
			return nil, err
		}
		revisions = revisionsOf(r.History(node), r.MarksOn(node))
	}
	if in.Source != "" {
		source, err := r.findSource("source", in.Source)
		if err != nil {
			return nil, err
		}
		ofSource := revisionsOf(r.VersionsOf(source), r.MarksOnSource(source), r.Source(source).Revision)
		if in.Node == "" {
			return ofSource, nil
		}
		revisions = slices.DeleteFunc(revisions, func(revision int64) bool {
			_, both := slices.BinarySearch(ofSource, revision)
			return !both
		})
	}
	return revisions, nil
}

// Happening is a change outside memory that belongs in the activity log, such as to people or keys.
type Happening struct {
	Verb    Verb   `json:"verb"`
	Subject string `json:"subject,omitzero"`
	Note    string `json:"note,omitzero"`
	// Enrol gives an agent its source at once, so that it can be quarantined before it writes.
	Enrol *Actor `json:"-"`
}

// Record runs do, and logs what it returns, in one transaction under the workspace's lock.
// Calls to the store with do's context join that transaction, and an error undoes them.
// Whoever calls Record decides who may: it checks no permission.
func (s *Service) Record(ctx context.Context, caller Caller, do func(context.Context) (Happening, error)) error {
	_, err := s.write(ctx, &command{caller: caller, decide: func(d *draft) error {
		d.record("pending", "", 1, "")
		d.also(func(ctx context.Context) error {
			happening, err := do(ctx)
			if err != nil {
				return err
			}
			if happening.Enrol != nil {
				d.enrol(*happening.Enrol)
			}
			d.record(happening.Verb, happening.Subject, 1, happening.Note)
			return CheckFields(happening)
		})
		return nil
	}})
	return err
}
