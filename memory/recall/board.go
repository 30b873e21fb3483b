package recall

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/lists"
)

var recallers = memory.People("start or change a recall")

// MayStart lets a page refuse a caller before it shows them a form.
func MayStart(caller memory.Caller) error { return recallers.Check(caller.Actor) }

// Board is what every page of a recall leads with.
type Board struct {
	*Recall

	// Source, Thing or Facts is what the scope names. FactRefs holds all that Facts samples.
	Source   *memory.Source
	Thing    *memory.Thing
	Facts    memory.Sample
	FactRefs []string
	// Marked counts the facts that are suspect now, and Holds the things of any type that are held now.
	Marked, Holds int
	// Lifted counts the held and escalated units that a person has released.
	Lifted DispositionCounts
	// Notices counts them by state.
	Notices map[NoticeState]int
	// Told counts the notices that are approved or may have gone out, even those that are drafts again.
	NoticesTotal, Told int
}

func (s *Service) Board(ctx context.Context, caller memory.Caller, in memory.IDQuery) (*Board, error) {
	return ReadWithNotices(ctx, s, caller, in, in.ID, func(r View) (*Board, error) { return r.Board(), nil })
}

// Board needs a view from ReadWithNotices.
func (r View) Board() *Board {
	scope := r.Record.Scope
	notices := r.listedNotices()
	board := &Board{
		Recall:       r.shown(),
		Facts:        r.ShowSample(scope.Facts),
		FactRefs:     lists.Map(scope.Facts, r.Ref),
		Marked:       len(r.Suspects(r.Record.ID)),
		Holds:        len(r.Holdings(r.Record.ID)),
		Notices:      map[NoticeState]int{},
		NoticesTotal: len(notices),
	}
	if scope.Source != 0 {
		board.Source = r.ShowSource(scope.Source)
	}
	if scope.Thing != 0 {
		board.Thing = r.ShowThing(scope.Thing)
	}
	for s := range r.Record.Rulings.Lifted {
		disposition := r.File.Disposition(s)
		if disposition.Stops() && r.released(s) && r.Thing(s).Type == r.Record.Pack.Unit {
			*board.Lifted.Of(disposition)++
		}
	}
	for _, n := range notices {
		board.Notices[n.state()]++
		if n.state().Approved() || n.mayHaveGone() {
			board.Told++
		}
	}
	return board
}

// OpenBoards holds the newest few of the recalls that may need a person, and counts them all.
// A closed one is among them while a recipient that it reached after closing has yet to be told.
type OpenBoards struct {
	Open  []*Board
	Total int
}

func (s *Service) OpenBoards(ctx context.Context, caller memory.Caller, _ struct{}) (*OpenBoards, error) {
	if err := memory.Viewers.Check(caller.Actor); err != nil {
		return nil, err
	}
	records, err := s.store.ActiveRecalls(ctx, caller.WorkspaceID)
	if err != nil {
		return nil, err
	}
	boards := &OpenBoards{}
	for _, record := range slices.Backward(records) {
		hasRoom := len(boards.Open) < memory.OverviewRows
		if record.State.Open() && !hasRoom {
			boards.Total++
			continue
		}
		board, err := s.Board(ctx, caller, memory.IDQuery{ID: record.ID})
		if err != nil {
			return nil, err
		}
		if !record.State.Open() && board.Notices[NoticeDraft]+board.Notices[NoticeApproved]+board.Notices[NoticeFailed] == 0 {
			continue
		}
		boards.Total++
		if hasRoom {
			boards.Open = append(boards.Open, board)
		}
	}
	return boards, nil
}

// recentRecalls is how many of the newest the pulse looks at.
const recentRecalls = 200

// ChangeToken changes whenever the revision does, and also when a recall takes a step, which may write nothing to the ledger.
func (s *Service) ChangeToken(ctx context.Context, caller memory.Caller, _ struct{}) (int64, error) {
	revision, err := s.engine.Revision(ctx, caller)
	if err != nil {
		return 0, err
	}
	records, _, err := s.store.Recalls(ctx, caller.WorkspaceID, 0, recentRecalls)
	return memory.ChangeToken(revision, lists.Map(records, func(record Record) int64 { return record.Turn })), err
}

// NextDraft returns the recipient of the draft that follows a notice, or else of the first. It is empty if there is no other.
func (s *Service) NextDraft(ctx context.Context, caller memory.Caller, in NoticeRef) (*string, error) {
	return ReadWithNotices(ctx, s, caller, in, in.ID, func(r View) (*string, error) {
		notices := r.listedNotices()
		shown := r.FindThing(in.RecipientID)
		drafts := slices.DeleteFunc(notices, func(n *notice) bool { return n.state() != NoticeDraft || n.Recipient == shown })
		if len(drafts) == 0 {
			return new(""), nil
		}
		next := max(0, slices.IndexFunc(drafts, func(n *notice) bool { return n.Recipient > shown }))
		return new(r.ThingID(drafts[next].Recipient)), nil
	})
}
