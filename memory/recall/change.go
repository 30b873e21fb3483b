package recall

import (
	"context"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/recall/policy"
)

// changeRecall saves the record that decide returns with its entry, and sets any steps going.
func (s *Service) changeRecall(
	ctx context.Context, caller memory.Caller, who memory.Permission, input any,
	decide func(*engine.Tx) (*Record, error),
) (*Recall, error) {
	op := engine.Op{Who: who, Input: input}
	changed, err := engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*Recall], error) {
		record, err := decide(tx)
		if err != nil {
			return nil, err
		}
		s.saveRecall(tx, record)
		return func(v *engine.View) *Recall { return showRecall(v, record) }, nil
	})
	if err == nil && changed.State == Running {
		s.runRecall(caller.WorkspaceID, changed.ID)
	}
	return changed, err
}

// lockRecall finds a recall that a decision is about. An empty basis asks for no check.
func (s *Service) lockRecall(tx *engine.Tx, id, basis string) (*Record, error) {
	record, err := s.findRecall(tx.Ctx, tx.Caller.WorkspaceID, id)
	if err == nil && basis != "" && basis != record.basis() {
		err = memory.FieldErrorf(
			memory.Conflict, "basis",
			"This recall has been judged again since it was shown. Nothing was applied; look at it again and decide anew.",
		)
	}
	return record, err
}

func (s *Service) openRecall(tx *engine.Tx, id, basis string) (*Record, error) {
	record, err := s.lockRecall(tx, id, basis)
	if err == nil && !record.State.Open() {
		err = memory.Errorf(memory.Conflict, "This recall is %s, and not open. Start a new one instead.", record.State)
	}
	return record, err
}

// currentFindings returns a recall's file for a decision that rests on it, and refuses while it is being judged or is outdated.
func (s *Service) currentFindings(tx *engine.Tx, record *Record) (*policy.File, error) {
	stillRunning := memory.Errorf(
		memory.Conflict, "This recall is being judged. Nothing was applied; try again once it is ready.",
	)
	switch record.State {
	case Running:
		return nil, stillRunning
	case Cancelled:
		return nil, memory.Errorf(memory.Conflict, "This recall is cancelled, and holds nothing.")
	case Mock:
		return nil, memory.Errorf(
			memory.Conflict,
			"This is a mock recall, so it holds nothing and tells nobody. Start a real one.",
		)
	default:
	}
	file, err := s.recallFile(tx.Ctx, record)
	if err != nil || record.State == Closed {
		return file, err
	}
	outdated := checkOutdated(tx.View, record, file)
	if err := tx.FetchTexts(tx.Ctx); err != nil {
		return nil, err
	}
	if outdated() {
		s.runRecall(record.Workspace, record.ID)
		return nil, stillRunning
	}
	return file, nil
}

// restartOthers has the other open recalls judged again when a source comes under a recall or out
// of one, since none may count its facts as support in between.
func (s *Service) restartOthers(tx *engine.Tx, record *Record, sourceChanged bool) error {
	if !sourceChanged {
		return nil
	}
	open, err := s.store.OpenRecalls(tx.Ctx, record.Workspace)
	for _, other := range open {
		if other.ID != record.ID {
			other.restartAt(StepMark)
			s.saveRecall(tx, &other)
		}
	}
	return err
}

// addNote records an entry about a recall, and returns the mark that keeps its note.
func addNote(tx *engine.Tx, verb memory.Verb, record *Record, note string) graph.MarkSeq {
	return addNoteOn(tx, verb, record.ID, 0, note)
}

// addNoteOn is addNote for an entry about one thing in the recall.
func addNoteOn(tx *engine.Tx, verb memory.Verb, id string, thing graph.ThingSeq, note string) graph.MarkSeq {
	tx.Record(verb, id, 1, note)
	tx.AddMark(graph.Mark{Kind: graph.Noted, Item: id, Thing: thing})
	return tx.Next.Marks
}

// requireMayLoosen is for a decision whose effect the entry does not show, since the recall's later steps carry it out.
func requireMayLoosen(tx *engine.Tx, id string) error {
	if tx.MayRelease() {
		return nil
	}
	stopped := tx.Suspects(id)
	for _, thing := range tx.Holdings(id) {
		stopped = append(stopped, tx.VersionsAbout(thing)...)
	}
	return tx.RefuseRelease(tx.Rules().WaitingAbove(stopped))
}
