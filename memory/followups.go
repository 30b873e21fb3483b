package memory

import (
	"cmp"
	"context"
	"slices"

	"stale/memory/graph"
	"stale/memory/lists"
)

// FollowUp is an action that ran on something that later failed.
type FollowUp struct {
	ID string `json:"id"`
	// Action is the version that ran.
	Action *Node `json:"action"`
	// Cause is the latest retraction, correction or quarantine beneath it.
	Cause *Move `json:"cause"`
}

type FollowUpList struct {
	Listing

	Items    []FollowUp `json:"items"`
	Revision int64      `json:"revision"`
}

// FollowUps lists those that are not yet handled, oldest cause first.
func (s *Service) FollowUps(ctx context.Context, caller Caller, in Page) (*FollowUpList, error) {
	return query(ctx, s, caller, in, func(r *reading) (*FollowUpList, error) {
		window, err := in.window()
		if err != nil {
			return nil, err
		}
		key := func(f graph.FollowUp) int64 { return pairKey(int32(f.Cause.Revision), f.Action) }
		open := r.FollowUps()
		slices.SortFunc(open, func(a, b graph.FollowUp) int { return cmp.Compare(key(a), key(b)) })
		page, listing := pageOf(window, open, key)
		return &FollowUpList{listing, lists.Map(page, r.followUp), r.Revision()}, nil
	})
}

func (r *reading) followUp(f graph.FollowUp) FollowUp {
	return FollowUp{ID: r.ID(f.Action), Action: r.node(f.Action), Cause: r.followUpCause(f)}
}

// followUpCause gives a correction, as New, the words that are now held to have been right.
func (r *reading) followUpCause(f graph.FollowUp) *Move {
	cause := r.move(f.Cause)
	if f.Cause.Kind == graph.Corrected {
		cause.New = r.node(r.CorrectedTo(f.Cause.Version))
	}
	return cause
}

type Handling struct {
	IDs      []string `json:"ids"               jsonschema:"The actions that have been dealt with." max:"10000"`
	Note     string   `json:"note,omitzero"     max:"32768"`
	Revision int64    `json:"revision,omitzero" jsonschema:"The revision of the list that you saw. If one of them has a newer cause, nothing is applied."`
}

type Handled struct {
	// Handled leaves out those that were not open follow-ups.
	Handled int `json:"handled"`
}

// MarkHandled closes follow-ups. A later failure beneath the same action opens it again.
func (s *Service) MarkHandled(ctx context.Context, caller Caller, in Handling) (*Handled, error) {
	return change(ctx, s, caller, operation{who: closesFollowUps, input: in}, func(d *draft) (answer[*Handled], error) {
		open := map[graph.Seq]graph.FollowUp{}
		for _, f := range d.FollowUps() {
			open[d.Line(f.Action)] = f
		}
		var handled []graph.Seq
		for _, id := range in.IDs {
			action, err := d.findAction(id)
			if err != nil {
				return nil, err
			}
			f, isOpen := open[d.Line(action)]
			if !isOpen {
				continue
			}
			if in.Revision != 0 && f.Cause.Revision > in.Revision {
				return nil, Errorf(Conflict, "Something else that %s ran on has failed since this list was shown. Nothing was marked; look at it again.", d.ID(action)).
					with(Details{Field: "revision", Moved: []*Move{d.move(f.Cause)}})
			}
			delete(open, d.Line(action))
			handled = append(handled, f.Action)
		}
		return d.markHandled(handled, in.Note), nil
	})
}

var closesFollowUps = people("mark a follow-up as handled")

func (d *draft) markHandled(ran []graph.Seq, note string) answer[*Handled] {
	for _, action := range ran {
		d.addMark(graph.Mark{Kind: graph.Handled, Version: action})
	}
	if len(ran) > 0 {
		d.record(VerbHandled, d.Ref(ran[0]), len(ran), note)
	}
	return func(*reading) *Handled { return &Handled{len(ran)} }
}
