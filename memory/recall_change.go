package memory

import (
	"context"

	"stale/memory/graph"
	"stale/memory/recall"
)

// changeRecall saves the record that decide returns with its entry, and sets any steps going.
func (s *Service) changeRecall(ctx context.Context, caller Caller, who permission, input any, decide func(*draft) (*RecallRecord, error)) (*Recall, error) {
	changed, err := change(ctx, s, caller, operation{who: who, input: input}, func(d *draft) (answer[*Recall], error) {
		record, err := decide(d)
		if err != nil {
			return nil, err
		}
		d.saveRecall(record)
		return func(r *reading) *Recall { return r.recall(record) }, nil
	})
	if err == nil && changed.State == RecallRunning {
		s.runRecall(caller.WorkspaceID, changed.ID)
	}
	return changed, err
}

// lockRecall finds a recall that a decision is about. An empty basis asks for no check.
func (d *draft) lockRecall(id, basis string) (*RecallRecord, error) {
	record, err := d.service.findRecall(d.ctx, d.caller.WorkspaceID, id)
	if err == nil && basis != "" && basis != record.basis() {
		err = FieldErrorf(Conflict, "basis", "This recall has been judged again since it was shown. Nothing was applied; look at it again and decide anew.")
	}
	return record, err
}

func (d *draft) openRecall(id, basis string) (*RecallRecord, error) {
	record, err := d.lockRecall(id, basis)
	if err == nil && !record.State.Open() {
		err = Errorf(Conflict, "This recall is %s. Start a new one instead.", record.State)
	}
	return record, err
}

// findings returns a recall's file for a decision that rests on it, and refuses while it is being judged or is outdated.
func (d *draft) findings(record *RecallRecord) (*recall.File, error) {
	stillRunning := Errorf(Conflict, "This recall is being judged. Nothing was applied; try again once it is ready.")
	switch record.State {
	case RecallRunning:
		return nil, stillRunning
	case RecallCancelled:
		return nil, Errorf(Conflict, "This recall is cancelled, and holds nothing.")
	default:
	}
	file, err := d.service.recallFile(d.ctx, record)
	if err != nil || record.State == RecallClosed {
		return file, err
	}
	outdated := d.outdated(record, file)
	if err := d.fill(d.ctx); err != nil {
		return nil, err
	}
	if outdated() {
		d.service.runRecall(record.Workspace, record.ID)
		return nil, stillRunning
	}
	return file, nil
}

// restartOthers has the other open recalls judged again when a source comes under a recall or out
// of one, since none may count its facts as support in between.
func (d *draft) restartOthers(record *RecallRecord, sourceChanged bool) error {
	if !sourceChanged {
		return nil
	}
	open, err := d.service.ledger.OpenRecalls(d.ctx, record.Workspace)
	for _, other := range open {
		if other.ID != record.ID {
			other.restartAt(StepMark)
			d.saveRecall(&other)
		}
	}
	return err
}

// note records an entry about a recall, and returns the mark that keeps its note.
func (d *draft) note(verb Verb, record *RecallRecord, note string) graph.MarkSeq {
	d.record(verb, record.ID, 1, note)
	d.addMark(graph.Mark{Kind: graph.Noted, Item: record.ID})
	return d.next.Marks
}
