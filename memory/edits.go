package memory

import (
	"context"
	"slices"

	"stale/memory/graph"
	"stale/memory/lists"
)

// Edit is something that a person can do to a node by hand.
type Edit string

const (
	// EditConfirm rechecks a stale node as it stands.
	EditConfirm Edit = "confirm"
	// EditReplace gives a node new words, and EditRewire other grounds.
	EditReplace   Edit = "replace"
	EditRewire    Edit = "rewire"
	EditRetract   Edit = "retract"
	EditReject    Edit = "reject"
	EditEndorse   Edit = "endorse"
	EditReinstate Edit = "reinstate"
	// EditBuild rests a new node on it.
	EditBuild Edit = "build"
)

func (Edit) Values() []string {
	return stringsOf(EditConfirm, EditReplace, EditRewire, EditRetract, EditReject, EditEndorse, EditReinstate, EditBuild)
}

var editors = people("change memory by hand")

func (r *reading) mayEdit() bool { return !r.past && editors.check(r.caller.Actor) == nil }

// edits says which buttons to offer. Each operation still decides for itself.
func (r *reading) edits(s graph.Seq) []Edit {
	if !r.mayEdit() {
		return nil
	}
	var edits []Edit
	offer := func(edit Edit, possible bool) {
		if possible {
			edits = append(edits, edit)
		}
	}
	fact, current, open := r.Kind(s) == graph.Fact, r.Current(s), r.Newest(s) == s && !r.HasRun(s)
	grounded := !slices.ContainsFunc(r.Parents(s), func(parent graph.Seq) bool { return r.Status(r.Newest(parent)) != graph.StatusValid })
	offer(EditConfirm, r.Status(s) == graph.StatusStale && grounded)
	offer(EditEndorse, fact && current && !r.Endorsed(s) && !r.TrustedWhenRestored(r.From(s)))
	offer(EditReinstate, open && !current && grounded && !r.Erased(s))
	offer(EditReplace, open && grounded && !r.Erased(s))
	offer(EditRewire, open && !fact && !r.Erased(s))
	offer(EditRetract, open && current && r.Kind(s) != graph.Action)
	offer(EditReject, open && current && r.Kind(s) == graph.Action)
	offer(EditBuild, r.Status(s) == graph.StatusValid && (r.Kind(s) != graph.Action || r.HasRun(s)))
	return edits
}

// Sample is the nearest few of some nodes.
type Sample struct {
	First []*Node
	Total int
}

const sampleSize = 5

func (r *reading) sample(versions []graph.Seq) Sample {
	return Sample{lists.Map(versions[:min(len(versions), sampleSize)], r.node), len(versions)}
}

// forecastEdit is for an endorsement or else, since every other edit ends a version, for that.
func (r *reading) forecastEdit(s graph.Seq, edit Edit) *Forecast {
	if edit == EditEndorse {
		return r.forecastTaint(r.EffectOfChanging(s), r.SupposingEndorsed(s))
	}
	return r.forecastChanging(s)
}

// VerbReinstated has the new version's ref as its subject.
const VerbReinstated Verb = "node.reinstated"

type Reinstatement struct {
	ID    string `json:"id"`
	Note  string `json:"note,omitzero"  max:"32768"`
	Basis string `json:"basis,omitzero"`
}

// Reinstate undoes a retraction with a new version that says the same. A fact keeps its source
// and its writers, so it is no cleaner than it was. What rested on the old version stays stale.
func (s *Service) Reinstate(ctx context.Context, caller Caller, in Reinstatement) (*Change, error) {
	return change(ctx, s, caller, operation{who: people("undo a retraction"), input: in}, changing(func(d *draft) (decided, error) {
		old, err := d.findNewest(in.ID)
		if err != nil {
			return decided{}, err
		}
		if err := d.requireBasis(d.SubjectOf(old), in.Basis); err != nil {
			return decided{}, err
		}
		if d.Current(old) {
			return unchangedNode(old, "It is not retracted."), nil
		}
		now, err := d.reinstate(old, in.Note)
		if err != nil {
			return decided{}, err
		}
		d.recordVersions(VerbReinstated, in.Note)
		return d.appliedTo(old, now), nil
	}))
}

func (d *draft) reinstate(old graph.Seq, note string) (graph.Seq, error) {
	if d.Kind(old) != graph.Fact {
		text, err := d.text(old)
		if err != nil {
			return 0, err
		}
		return d.recheck(old, text, Resolution{Note: note})
	}
	if refusal := d.whyNotBringBack(old); refusal != nil {
		return 0, refusal
	}
	now := d.bringBack(old, d.entry.Revision)
	err := d.fill(d.ctx)
	d.draftedVersion(now).By = d.writersKeeping(old)
	d.draftedText(now).Note = note
	return now, err
}
