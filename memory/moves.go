package memory

import (
	"stale/memory/graph"
	"stale/memory/lists"
)

// Move is a change beneath a decision, an approval or an executed action.
type Move struct {
	*Act

	// What is replaced, corrected, retracted, rejected, endorsed, disputed, settled, suspected or cleared for a
	// node, approved or revoked for an action, held or lifted for the thing that a node is about, and
	// trusted, distrusted, quarantined or restored for a source.
	What graph.MarkKind `json:"what"`
	Node *Node          `json:"node,omitzero"`
	// New is the version that replaced Node.
	New      *Node   `json:"new,omitzero"`
	Source   *Source `json:"source,omitzero"`
	ThingID  string  `json:"thing_id,omitzero"`
	ReviewID string  `json:"review_id,omitzero"`
	RecallID string  `json:"recall_id,omitzero"`
	// Undo says that By took back a recheck, or a review decision, which brought a fact back or a dispute with it.
	Undo bool `json:"undo,omitzero"`
}

// maxMoves is how many of the earliest moves an answer spells out.
const maxMoves = 50

func (r *reading) moves(moves []graph.Move) []*Move {
	return lists.Map(moves[:min(len(moves), maxMoves)], r.move)
}

func (r *reading) move(m graph.Move) *Move {
	move := &Move{What: m.Kind, ThingID: r.thingID(m.Thing), ReviewID: m.Item, Undo: r.DecisionUndoneBy(m) != 0}
	if m.Kind.OfRecall() {
		move.ReviewID, move.RecallID = "", m.Item
	}
	if m.Source != 0 {
		move.Source = r.source(m.Source)
	}
	if m.Version != 0 {
		move.Node = r.node(m.Version)
	}
	if m.Kind == graph.Replaced || m.Kind == graph.Corrected {
		next := r.SupersededBy(m.Version)
		move.New = r.node(next)
		r.withNodeText(next, func(t NodeText) { move.Note = t.Note })
		if undoer := r.undoer(next); undoer != 0 {
			m.By = undoer
			move.Undo = true
		}
	}
	move.Act = r.act(m)
	return move
}

// requireBasis refuses a decision that was made on something that has since moved. An empty
// basis asks for no check.
func (r *reading) requireBasis(subject graph.Subject, basis string) error {
	if basis == "" || basis == r.Basis(subject) {
		return nil
	}
	details := Details{Field: "basis", Moved: r.moves(r.MovesSinceBasis(subject, basis))}
	if len(subject.Versions) > 0 {
		details.Current = r.node(subject.Versions[0])
	}
	return Errorf(Conflict, "What this decision was about has changed since it was shown. Nothing was applied; look at it again and decide anew.").with(details)
}

// undoer returns who wrote a version by taking back a review decision or a recheck, or zero.
func (r *reading) undoer(s graph.Seq) graph.SourceSeq {
	if r.undidRecheck(s) {
		writers := r.By(s)
		return writers[len(writers)-1]
	}
	undo, _ := r.UndoThatWrote(s)
	return undo.Mark.By
}
