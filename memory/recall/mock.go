package recall

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/recall/policy"
)

// trialRun is a recall that has been traced and judged, with nothing stored.
type trialRun struct {
	inquiry policy.Inquiry
	file    *policy.File
}

func (s *Service) runTrial(ctx context.Context, caller memory.Caller, in Request) (*trialRun, error) {
	pack, err := s.findPack(in.Pack)
	if err != nil {
		return nil, err
	}
	settings, err := s.engine.ReadSettings(ctx, caller)
	if err != nil {
		return nil, err
	}
	var suspects *[]graph.Seq
	inquiry, err := engine.Read(ctx, s.engine, caller, func(v *engine.View) (policy.Inquiry, error) {
		scope, err := readScope(v, in, pack, settings.TimeZone)
		if err == nil {
			suspects = factsInScope(v, scope)
		}
		return policy.Inquiry{Pack: pack, Scope: scope, Settled: v.Revision(), Known: v.Totals().Counts}, err
	})
	if err != nil {
		return nil, err
	}
	inquiry.Suspects = *suspects
	c, err := s.trace(ctx, caller, inquiry)
	if err != nil {
		return nil, err
	}
	findings := s.options.Judge(c, pack, in.Sideways, policy.Rulings{})
	return &trialRun{inquiry, policy.NewFile(c, findings)}, nil
}

// Preview traces and judges as a recall would, and stores nothing.
func (s *Service) Preview(ctx context.Context, caller memory.Caller, in Request) (*Summary, error) {
	if err := memory.Authorize(caller, memory.People("preview a recall"), in); err != nil {
		return nil, err
	}
	trial, err := s.runTrial(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*Summary, error) {
		return new(summarize(v, trial.inquiry.Pack, trial.file, v.Totals().Things)), nil
	})
}

// Mock stores the findings that a recall would have now, for practice or for an audit. It marks and holds nothing, and
// its notices cannot be approved.
func (s *Service) Mock(ctx context.Context, caller memory.Caller, in Request) (*Recall, error) {
	if err := memory.Authorize(caller, memory.People("run a mock recall"), in); err != nil {
		return nil, err
	}
	trial, err := s.runTrial(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	encodedCase, caseErr := json.Marshal(trial.file.Case)
	encodedFindings, findingsErr := json.Marshal(trial.file.Findings)
	if err := errors.Join(caseErr, findingsErr); err != nil {
		return nil, err
	}
	documents := Documents{Case: encodedCase, Findings: encodedFindings}
	op := engine.Op{Who: recallers}
	return engine.Write(ctx, s.engine, caller, op, func(tx *engine.Tx) (engine.Answer[*Recall], error) {
		inquiry := trial.inquiry
		record := &Record{
			Workspace: caller.WorkspaceID,
			ID:        memory.NewID("recall"),
			State:     Mock,
			Pack:      inquiry.Pack,
			Scope:     inquiry.Scope,
			Seen:      inquiry.Known,
			Edition:   documents.edition(),
			Summary:   summarize(tx.View, inquiry.Pack, trial.file, inquiry.Known.Things),
		}
		record.Opened = addNote(tx, VerbMocked, record, in.Reason)
		record.Reason = record.Opened
		put(&record.Details, record.Opened, scopeDetail(record.Scope))
		tx.OnCommit(func(ctx context.Context) error { return s.store.SaveRecall(ctx, record, documents) })
		return func(v *engine.View) *Recall { return showRecall(v, record) }, nil
	})
}
