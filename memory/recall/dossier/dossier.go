// Package dossier reads the whole record of a recall: its findings, all that was done in it, and what has changed
// since it was closed.
package dossier

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/ledger"
	"stale/memory/recall"
	"stale/memory/recall/policy"
)

// Store is what this package needs of Postgres.
type Store interface {
	Events(ctx context.Context, workspace string, filter ledger.EventFilter) ([]*memory.Event, int, error)
}

// Service holds the operations. It is safe for concurrent use.
type Service struct {
	engine  *engine.Engine
	store   Store
	recalls *recall.Service
}

func New(e *engine.Engine, store Store, recalls *recall.Service) *Service {
	return &Service{engine: e, store: store, recalls: recalls}
}

// Export is one edition of a recall's record. Its lists fetch their text a batch at a time. After a fault they all
// end early, and Err says why.
type Export struct {
	*recall.Board

	MadeAt   time.Time
	Revision int64
	// Changes is what has happened to its records since its findings were fixed.
	Changes *Changes

	read func(use func(recall.View)) error
	err  error

	units, others []graph.ThingSeq
	facts         []graph.Seq
	judgments     []policy.Judgment
	questions     []policy.Question
	notices       int
	history       []historyKey
}

// textsAtOnce is about how many texts are fetched at once.
const textsAtOnce = 1000

// Export keeps ctx for the lists of what it returns. A cancelled recall has its history and notices, and no findings.
func (s *Service) Export(ctx context.Context, caller memory.Caller, in memory.IDQuery) (*Export, error) {
	export, err := recall.ReadWithNotices(ctx, s.recalls, caller, in, in.ID, func(r recall.View) (*Export, error) {
		if r.Record.State == recall.Running {
			return nil, r.Record.RequireFindings()
		}
		return newExport(r, func(use func(recall.View)) error {
			return s.engine.ReadThen(ctx, caller, func(v *engine.View) error {
				later := r
				later.View = v
				use(later)
				return nil
			}, nil)
		}), nil
	})
	if err != nil {
		return nil, err
	}
	export.Changes, err = s.Changes(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	return export, s.addVerbs(ctx, caller, export.history)
}

func newExport(r recall.View, read func(func(recall.View)) error) *Export {
	isUnit := func(s graph.ThingSeq) bool { return r.Thing(s).Type == r.Record.Pack.Unit }
	isOther := func(s graph.ThingSeq) bool { return !isUnit(s) && r.File.Disposition(s).Stops() }
	answers := r.Record.Rulings.Answers
	answered := slices.SortedFunc(slices.Values(r.AnsweredQuestions()), func(a, b policy.Question) int {
		return cmp.Compare(answers[a.Key()].Mark, answers[b.Key()].Mark)
	})
	return &Export{
		Board:     r.Board(),
		MadeAt:    r.Now,
		Revision:  r.Revision(),
		read:      read,
		units:     r.ThingsByVerdict(isUnit),
		others:    r.ThingsByVerdict(isOther),
		facts:     r.SuspectFacts(),
		judgments: r.File.Judgments,
		questions: slices.Concat(r.File.Questions, answered),
		notices:   r.NoticeCount(),
		history:   historyOf(r),
	}
}

func (e *Export) Err() error { return e.err }

func inBatches[Key, Shown any](e *Export, keys []Key, show func(recall.View, Key) Shown) iter.Seq[Shown] {
	return func(yield func(Shown) bool) {
		for rest := keys; len(rest) > 0 && e.err == nil; {
			var batch []Shown
			e.err = e.read(func(r recall.View) {
				batch = nil
				for len(batch) < len(rest) && r.TextsWanted() < textsAtOnce {
					batch = append(batch, show(r, rest[len(batch)]))
				}
			})
			for _, shown := range batch {
				if e.err != nil || !yield(shown) {
					return
				}
			}
			rest = rest[len(batch):]
		}
	}
}

// Units lists every thing of the pack's unit type, the worst verdict first.
func (e *Export) Units() iter.Seq[*recall.Unit] { return inBatches(e, e.units, recall.View.BriefUnit) }

// UnitsWith is the part of Units that has one verdict.
func (e *Export) UnitsWith(disposition policy.Disposition) iter.Seq[*recall.Unit] {
	rest := e.units
	for _, worse := range policy.Dispositions[:slices.Index(policy.Dispositions, disposition)] {
		rest = rest[*e.Counts.Of(worse):]
	}
	return inBatches(e, rest[:*e.Counts.Of(disposition)], recall.View.BriefUnit)
}

// Others lists the things of other types that are held or escalated, and counts them.
func (e *Export) Others() (iter.Seq[*recall.Unit], int) {
	return inBatches(e, e.others, recall.View.BriefUnit), len(e.others)
}

func (e *Export) SuspectFacts() iter.Seq[*recall.Evidence] {
	return inBatches(e, e.facts, recall.View.ShowEvidence)
}

// Judgments lists each decision once, with all its evidence, after the decisions that it rests on.
func (e *Export) Judgments() iter.Seq[*recall.Judged] {
	return inBatches(e, e.judgments, func(r recall.View, j policy.Judgment) *recall.Judged {
		return r.ShowJudgment(&j, math.MaxInt)
	})
}

// AllQuestions lists the open ones and then those with an answer, and counts them. It leaves out what waits on each.
func (e *Export) AllQuestions() (iter.Seq[*recall.Question], int) {
	show := func(r recall.View, q policy.Question) *recall.Question {
		return r.ShowQuestion(policy.Question{Topic: q.Topic, ID: q.ID, Thing: q.Thing})
	}
	return inBatches(e, e.questions, show), len(e.questions)
}

// AllNotices lists every notice with each approval that it has had, and counts them.
func (e *Export) AllNotices() (iter.Seq[*recall.Notice], int) {
	indexes := make([]int, e.notices)
	for i := range indexes {
		indexes[i] = i
	}
	return inBatches(e, indexes, recall.View.ShowNotice), e.notices
}
