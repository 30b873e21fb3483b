package memory

import (
	"context"
	"slices"

	"stale/memory/lists"
)

var recallers = people("start or change a recall")

// MayRecall lets a page refuse a caller before it shows them a form.
func MayRecall(caller Caller) error { return recallers.check(caller.Actor) }

// RecallBoard is what every page of a recall leads with.
type RecallBoard struct {
	*Recall

	// Source, Thing or Facts is what the scope names. FactRefs holds all that Facts samples.
	Source   *Source
	Thing    *Thing
	Facts    Sample
	FactRefs []string
	// Marked counts the facts that are suspect now, and Holds the things of any type that are held now.
	Marked, Holds int
	// Lifted counts the held and escalated units that a person has released.
	Lifted VerdictCounts
	// Notices counts them by state.
	Notices map[NoticeState]int
	// Told counts the notices that are approved or may have gone out, even those that are drafts again.
	NoticesTotal, Told int
}

func (s *Service) RecallBoard(ctx context.Context, caller Caller, in ItemQuery) (*RecallBoard, error) {
	return readNotices(ctx, s, caller, in, in.ID, func(r recallReading, notices []*notice) (*RecallBoard, error) { return r.board(notices), nil })
}

func (r recallReading) board(notices []*notice) *RecallBoard {
	scope := r.record.Scope
	board := &RecallBoard{
		Recall: r.shown(), Facts: r.sample(scope.Facts), FactRefs: lists.Map(scope.Facts, r.Ref),
		Marked: len(r.Suspects(r.record.ID)), Holds: len(r.Holdings(r.record.ID)), Notices: map[NoticeState]int{}, NoticesTotal: len(notices),
	}
	if scope.Source != 0 {
		board.Source = r.source(scope.Source)
	}
	if scope.Thing != 0 {
		board.Thing = r.thing(scope.Thing)
	}
	for s := range r.record.Rulings.Lifted {
		if verdict := r.file.Verdict(s); verdict.Stops() && r.released(s) && r.Thing(s).Type == r.record.Pack.Unit {
			*board.Lifted.Of(verdict)++
		}
	}
	for _, n := range notices {
		board.Notices[n.state()]++
		if n.state() != NoticeDraft || n.mayHaveGone() {
			board.Told++
		}
	}
	return board
}

// RecallAgenda is the newest few of the recalls that are open, and counts them.
type RecallAgenda struct {
	Open  []*RecallBoard
	Total int
}

func (s *Service) RecallAgenda(ctx context.Context, caller Caller, _ struct{}) (*RecallAgenda, error) {
	if err := anyone.check(caller.Actor); err != nil {
		return nil, err
	}
	records, err := s.ledger.OpenRecalls(ctx, caller.WorkspaceID)
	if err != nil {
		return nil, err
	}
	slices.Reverse(records)
	agenda := &RecallAgenda{Total: len(records)}
	for _, record := range records[:min(len(records), AgendaRows)] {
		board, err := s.RecallBoard(ctx, caller, ItemQuery{ID: record.ID})
		if err != nil {
			return nil, err
		}
		agenda.Open = append(agenda.Open, board)
	}
	return agenda, nil
}

// recentRecalls is how many of the newest the pulse looks at.
const recentRecalls = 200

// RecallPulse changes whenever the revision does, and also when a recall takes a step, which may write nothing to the ledger.
func (s *Service) RecallPulse(ctx context.Context, caller Caller, _ struct{}) (int64, error) {
	revision, err := s.Revision(ctx, caller)
	if err != nil {
		return 0, err
	}
	records, _, err := s.ledger.Recalls(ctx, caller.WorkspaceID, 0, recentRecalls)
	return PulseOf(revision, lists.Map(records, func(record RecallRecord) int64 { return record.Turn })), err
}

// NextDraft returns the recipient of the draft that follows a notice, or else of the first. It is empty if there is no other.
func (s *Service) NextDraft(ctx context.Context, caller Caller, in NoticeRef) (*string, error) {
	return readNotices(ctx, s, caller, in, in.ID, func(r recallReading, notices []*notice) (*string, error) {
		shown := r.FindThing(in.RecipientID)
		drafts := slices.DeleteFunc(notices, func(n *notice) bool { return n.state() != NoticeDraft || n.Recipient == shown })
		if len(drafts) == 0 {
			return new(""), nil
		}
		next := max(0, slices.IndexFunc(drafts, func(n *notice) bool { return n.Recipient > shown }))
		return new(r.thingID(drafts[next].Recipient)), nil
	})
}
