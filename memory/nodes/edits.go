package nodes

import (
	"cmp"
	"context"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/forecasts"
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
	return lists.Strings(
		EditConfirm, EditReplace, EditRewire, EditRetract, EditReject, EditEndorse, EditReinstate, EditBuild,
	)
}

func MayEdit(v *engine.View) bool { return !v.Past && memory.Editors.Check(v.Caller.Actor) == nil }

// OfferedEdits says which buttons to offer. Each operation still decides for itself.
func OfferedEdits(v *engine.View, s graph.Seq) []Edit {
	if !MayEdit(v) {
		return nil
	}
	var edits []Edit
	offer := func(edit Edit, possible bool) {
		if possible {
			edits = append(edits, edit)
		}
	}
	fact := v.Kind(s) == graph.Fact
	current := v.Current(s)
	open := v.Newest(s) == s && !v.HasRun(s)
	grounded := !slices.ContainsFunc(
		v.Parents(s), func(parent graph.Seq) bool { return v.Status(v.Newest(parent)) != graph.StatusValid },
	)
	offer(EditConfirm, v.Status(s) == graph.StatusStale && grounded)
	offer(EditEndorse, fact && current && !v.Endorsed(s) && !v.TrustedWhenRestored(v.From(s)))
	offer(EditReinstate, open && !current && grounded && !v.Erased(s))
	offer(EditReplace, open && grounded && !v.Erased(s))
	offer(EditRewire, open && !fact && !v.Erased(s))
	offer(EditRetract, open && current && v.Kind(s) != graph.Action)
	offer(EditReject, open && current && v.Kind(s) == graph.Action)
	offer(EditBuild, v.Status(s) == graph.StatusValid && (v.Kind(s) != graph.Action || v.HasRun(s)))
	return edits
}

// ForecastEdit is for an endorsement or else, since every other edit ends a version, for that.
func ForecastEdit(v *engine.View, s graph.Seq, edit Edit) *memory.Forecast {
	if edit == EditEndorse {
		return forecasts.OfTaint(v, v.EffectOfChanging(s), v.SupposingEndorsed(s))
	}
	return forecasts.OfChanging(v, s)
}

// VerbReinstated has the new version's ref as its subject.
const VerbReinstated memory.Verb = "node.reinstated"

type Reinstatement struct {
	ID    string `json:"id"`
	Note  string `json:"note,omitzero"  max:"32768"`
	Basis string `json:"basis,omitzero"`
}

// Reinstate undoes a retraction with a new version that says the same. A fact keeps its source
// and its writers, so it is no cleaner than it was. What rested on the old version stays stale.
func (s *Service) Reinstate(ctx context.Context, caller memory.Caller, in Reinstatement) (*memory.Change, error) {
	op := engine.Op{Who: memory.People("undo a retraction"), Input: in}
	return engine.Write(ctx, s.engine, caller, op, engine.WithChange(func(tx *engine.Tx) (engine.Decided, error) {
		old, err := tx.NewestNamed(in.ID)
		if err != nil {
			return engine.Decided{}, err
		}
		if err := tx.RequireBasis(tx.SubjectOf(old), in.Basis); err != nil {
			return engine.Decided{}, err
		}
		if tx.Current(old) {
			return engine.LeftAsItWas(old, "It is not retracted."), nil
		}
		now, err := reinstate(tx, old, in.Note)
		if err != nil {
			return engine.Decided{}, err
		}
		RecordVersions(tx, VerbReinstated, in.Note)
		return tx.AppliedTo(old, now), nil
	}))
}

func reinstate(tx *engine.Tx, old graph.Seq, note string) (graph.Seq, error) {
	if tx.Kind(old) != graph.Fact {
		text, err := tx.Text(old)
		if err != nil {
			return 0, err
		}
		return Recheck(tx, old, text, Resolution{Note: note})
	}
	if refusal := WhyNotBringBack(tx.View, old); refusal != nil {
		return 0, refusal
	}
	now := BringBack(tx, old, tx.Entry.Revision)
	err := tx.FetchTexts(tx.Ctx)
	tx.DraftedVersion(now).By = WritersKeeping(tx, old)
	tx.DraftedText(now).Note = note
	return now, err
}

// WhyNotBringBack keeps a suspect fact from returning as a new version, which its recall would not cover.
func WhyNotBringBack(v *engine.View, fact graph.Seq) *memory.Error {
	if recalls := v.SuspectedBy(fact); len(recalls) > 0 {
		return memory.Errorf(
			memory.Conflict,
			"%s is suspect in recall %s, so it cannot be brought back. Amend or cancel that recall first.", v.ID(fact),
			recalls[0],
		)
	}
	return nil
}

// BringBack writes a fact again as it stood before a revision. It has the same source, writers and
// endorsement, so taint is neither gained nor washed out. Its text arrives when the draft is filled.
func BringBack(tx *engine.Tx, old graph.Seq, revision int64) graph.Seq {
	was := tx.Version(old)
	back := tx.AddCopy(graph.Version{
		ID: memory.NewID(
			"fact",
		),
		Number:     1,
		Kind:       graph.Fact,
		Supersedes: tx.Newest(old),
		From:       was.From,
		By:         slices.Clone(was.By),
		Relevance:  was.Relevance,
	}, old, func(text *memory.NodeText) {
		text.ObservedAt = cmp.Or(text.ObservedAt, memory.TimeOf(was.At).Format(time.RFC3339Nano))
		text.Note = "Brought back by " + tx.Caller.Name + ", who undid a review decision."
	})
	if endorsement := tx.LastMark(old, graph.Endorsed); endorsement.Seq != 0 && endorsement.Revision < revision {
		// It stays the endorser's word, so that their quarantine still reaches it.
		tx.AddMark(graph.Mark{Kind: graph.Endorsed, Version: back})
		tx.Entry.Records.Marks[len(tx.Entry.Records.Marks)-1].By = endorsement.By
	}
	return back
}
