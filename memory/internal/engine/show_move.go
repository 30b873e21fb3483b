package engine

import (
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
)

// maxMoves is how many of the earliest moves an answer spells out.
const maxMoves = 50

func (v *View) ShowMoves(moves []graph.Move) []*memory.Move {
	return lists.Map(lists.First(moves, maxMoves), v.ShowMove)
}

func (v *View) ShowMove(m graph.Move) *memory.Move {
	move := &memory.Move{What: m.Kind, ThingID: v.ThingID(m.Thing), ReviewID: m.Item, Undo: v.DecisionUndoneBy(m) != 0}
	if m.Kind.OfRecall() {
		move.ReviewID = ""
		move.RecallID = m.Item
	}
	if m.Source != 0 {
		move.Source = v.ShowSource(m.Source)
	}
	if m.Version != 0 {
		move.Node = v.ShowNode(m.Version)
	}
	if m.Kind == graph.Replaced || m.Kind == graph.Corrected {
		next := v.SupersededBy(m.Version)
		move.New = v.ShowNode(next)
		v.WithNodeText(next, func(t memory.NodeText) { move.Note = t.Note })
		if undoer := v.Undoer(next); undoer != 0 {
			m.By = undoer
			move.Undo = true
		}
	}
	move.Act = v.ShowAct(m)
	return move
}

// Undoer returns who wrote a version by taking back a review decision or a recheck, or zero.
func (v *View) Undoer(s graph.Seq) graph.SourceSeq {
	if v.undidRecheck(s) {
		writers := v.By(s)
		return writers[len(writers)-1]
	}
	undo, _ := v.UndoThatWrote(s)
	return undo.Mark.By
}

// undidRecheck reports whether a version rests on an older version of some parent than the one before it did. Every
// other change moves a node to newer parents, or leaves them as they are.
func (v *View) undidRecheck(s graph.Seq) bool {
	previous := v.Version(s).Supersedes
	if previous == 0 {
		return false
	}
	restedOn := map[graph.Seq]graph.Seq{}
	for _, parent := range v.Parents(previous) {
		restedOn[v.FirstVersion(parent)] = parent
	}
	isOlder := func(parent graph.Seq) bool { return parent < restedOn[v.FirstVersion(parent)] }
	return slices.ContainsFunc(v.Parents(s), isOlder)
}
