package firewall

import (
	"cmp"
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/paging"
	"stale/memory/lists"
)

// FollowUp is an action that ran on something that later failed.
type FollowUp struct {
	ID string `json:"id"`
	// Action is the version that ran.
	Action *memory.Node `json:"action"`
	// Cause is the latest retraction, correction or quarantine beneath it.
	Cause *memory.Move `json:"cause"`
}

type FollowUpList struct {
	memory.Listing

	Items    []FollowUp `json:"items"`
	Revision int64      `json:"revision"`
}

// FollowUps lists the follow-ups that are not yet handled, oldest cause first.
func (s *Service) FollowUps(ctx context.Context, caller memory.Caller, in memory.Page) (*FollowUpList, error) {
	return engine.Query(ctx, s.engine, caller, in, func(v *engine.View) (*FollowUpList, error) {
		window, err := paging.WindowOf(in)
		if err != nil {
			return nil, err
		}
		key := func(f graph.FollowUp) int64 { return paging.PairKey(int32(f.Cause.Revision), f.Action) }
		open := v.FollowUps()
		slices.SortFunc(open, func(a, b graph.FollowUp) int { return cmp.Compare(key(a), key(b)) })
		page, listing := paging.Cut(window, open, key)
		return &FollowUpList{listing, lists.MapWith(v, page, followUp), v.Revision()}, nil
	})
}

func followUp(v *engine.View, f graph.FollowUp) FollowUp {
	return FollowUp{ID: v.ID(f.Action), Action: v.ShowNode(f.Action), Cause: FollowUpCause(v, f)}
}

// FollowUpCause describes the cause of a follow-up. For a correction, New is the version that is now held to
// have been right.
func FollowUpCause(v *engine.View, f graph.FollowUp) *memory.Move {
	cause := v.ShowMove(*f.Cause)
	if f.Cause.Kind == graph.Corrected {
		cause.New = v.ShowNode(v.CorrectedTo(f.Cause.Version))
	}
	return cause
}

type Handling struct {
	IDs      []string `json:"ids"               jsonschema:"The actions that have been dealt with." max:"10000"`
	Note     string   `json:"note,omitzero"     max:"32768"`
	Revision int64    `json:"revision,omitzero" jsonschema:"The revision of the list that you saw. If one of them has a newer cause, nothing is applied."`
}

type Handled struct {
	// Handled counts the follow-ups that were closed. It leaves out ids that were not open follow-ups.
	Handled int `json:"handled"`
}

// MarkHandled closes follow-ups. A later failure beneath the same action opens it again.
func (s *Service) MarkHandled(ctx context.Context, caller memory.Caller, in Handling) (*Handled, error) {
	op := engine.Op{Who: closesFollowUps, Input: in}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*Handled], error) {
		open := map[graph.Seq]graph.FollowUp{}
		for _, f := range tx.FollowUps() {
			open[tx.FirstVersion(f.Action)] = f
		}
		var handled []graph.Seq
		for _, id := range in.IDs {
			action, err := tx.ActionNamed(id)
			if err != nil {
				return nil, err
			}
			f, isOpen := open[tx.FirstVersion(action)]
			if !isOpen {
				continue
			}
			if in.Revision != 0 && f.Cause.Revision > in.Revision {
				return nil, memory.Errorf(
					memory.Conflict,
					"Something else that %s ran on has failed since this list was shown. "+
						"Nothing was marked; look at it again.",
					tx.ID(action),
				).With(memory.Details{Field: "revision", Moved: []*memory.Move{tx.ShowMove(*f.Cause)}})
			}
			delete(open, tx.FirstVersion(action))
			handled = append(handled, f.Action)
		}
		return markHandled(tx, handled, in.Note), nil
	})
}

var closesFollowUps = memory.People("mark a follow-up as handled")

func markHandled(tx *engine.Tx, ran []graph.Seq, note string) engine.Answer[*Handled] {
	for _, action := range ran {
		tx.AddMark(graph.Mark{Kind: graph.Handled, Version: action})
	}
	if len(ran) > 0 {
		tx.Record(memory.VerbHandled, tx.Ref(ran[0]), len(ran), note)
	}
	return func(*engine.View) *Handled { return &Handled{len(ran)} }
}
