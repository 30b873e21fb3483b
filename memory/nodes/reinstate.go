package nodes

import (
	"cmp"
	"context"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
)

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
// endorsement, so its taint stays the same. Its text is copied when the transaction next fetches texts.
func BringBack(tx *engine.Tx, old graph.Seq, revision int64) graph.Seq {
	was := tx.Version(old)
	version := graph.Version{
		ID:         memory.NewID("fact"),
		Number:     1,
		Kind:       graph.Fact,
		Supersedes: tx.Newest(old),
		From:       was.From,
		By:         slices.Clone(was.By),
		Parents:    slices.Clone(was.Parents),
		Relevance:  was.Relevance,
	}
	back := tx.AddCopy(version, old, func(text *memory.NodeText) {
		text.ObservedAt = cmp.Or(text.ObservedAt, memory.TimeOf(was.At).Format(time.RFC3339Nano))
		text.Note = "Brought back by " + tx.Caller.Name + ", who undid a review decision."
	})
	setExpiry(tx, back, OwnExpiry(tx.View, old))
	if announced := tx.LastMark(old, graph.Announced, graph.TookEffect); announced.Kind == graph.Announced {
		Announce(tx, back, memory.TimeOf(announced.Until), announced.Item)
	}
	KeepEndorsement(tx, old, back, revision)
	return back
}

// KeepEndorsement gives the copy of a fact the endorsement that the fact had before a revision.
func KeepEndorsement(tx *engine.Tx, fact, copied graph.Seq, revision int64) {
	endorsement := tx.LastMark(fact, graph.Endorsed)
	if endorsement.Seq != 0 && endorsement.Revision < revision {
		// It stays the endorser's word, so that their quarantine still reaches it.
		tx.AddMark(graph.Mark{Kind: graph.Endorsed, Version: copied})
		tx.Entry.Records.Marks[len(tx.Entry.Records.Marks)-1].By = endorsement.By
	}
}
