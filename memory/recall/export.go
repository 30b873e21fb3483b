package recall

import (
	"context"
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
	"stale/memory/recall/policy"
)

// Export is one edition of a recall's findings, whole. Its lists fetch their text a batch at a
// time. After a fault they all end early, and Err says why.
type Export struct {
	*Board

	MadeAt   time.Time
	Revision int64

	read func(use func(recallView)) error
	err  error

	units, others, lifted, raised []graph.ThingSeq
	facts                         []graph.Seq
	judgments                     []policy.Judgment
	questions                     []policy.Question
	notices                       []*notice
}

// textsAtOnce is about how many texts are fetched at once.
const textsAtOnce = 1000

// Export keeps ctx for the lists of what it returns.
func (s *Service) Export(ctx context.Context, caller memory.Caller, in memory.IDQuery) (*Export, error) {
	return readNotices(ctx, s, caller, in, in.ID, func(r recallView, notices []*notice) (*Export, error) {
		if !r.record.State.Judged() {
			return nil, memory.Errorf(
				memory.Conflict,
				"This recall is %s, so it has no findings to export. Only one that is ready or closed does.",
				r.record.State,
			)
		}
		pack := r.record.Pack
		record := r.record
		file := r.file
		reader := r.Caller
		return &Export{
			Board: r.board(notices), MadeAt: r.Now, Revision: r.Revision(), notices: notices,
			facts: r.suspectFacts(), judgments: file.Judgments, questions: slices.Concat(file.Questions, r.answeredInOrder()),
			lifted: slices.Sorted(maps.Keys(record.Rulings.Lifted)), raised: slices.Sorted(maps.Keys(record.Rulings.Raised)),
			units:  r.things(func(s graph.ThingSeq) bool { return r.Thing(s).Type == pack.Unit }),
			others: r.things(func(s graph.ThingSeq) bool { return r.Thing(s).Type != pack.Unit && file.Disposition(s).Stops() }),
			read: func(use func(recallView)) error {
				return s.engine.ReadThen(ctx, reader, func(v *engine.View) error {
					use(recallView{v, record, file})
					return nil
				}, nil)
			},
		}, nil
	})
}

func (r recallView) answeredInOrder() []policy.Question {
	answers := r.record.Rulings.Answers
	return slices.SortedFunc(slices.Values(r.answeredQuestions()), func(a, b policy.Question) int {
		return int(answers[a.Key()].Mark - answers[b.Key()].Mark)
	})
}

func (e *Export) Err() error { return e.err }

func inBatches[Key, Shown any](e *Export, keys []Key, show func(recallView, Key) Shown) iter.Seq[Shown] {
	return func(yield func(Shown) bool) {
		for rest := keys; len(rest) > 0 && e.err == nil; {
			var batch []Shown
			e.err = e.read(func(r recallView) {
				for batch = nil; len(batch) < len(rest) && r.TextsWanted() < textsAtOnce; {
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
func (e *Export) Units() iter.Seq[*Unit] { return inBatches(e, e.units, recallView.briefUnit) }

// UnitsWith is the part of Units that has one verdict.
func (e *Export) UnitsWith(disposition policy.Disposition) iter.Seq[*Unit] {
	rest := e.units
	for _, worse := range policy.Dispositions[:slices.Index(policy.Dispositions, disposition)] {
		rest = rest[*e.Counts.Of(worse):]
	}
	return inBatches(e, rest[:*e.Counts.Of(disposition)], recallView.briefUnit)
}

// Others lists the things of other types that are held or escalated, and counts them.
func (e *Export) Others() (iter.Seq[*Unit], int) {
	return inBatches(e, e.others, recallView.briefUnit), len(e.others)
}

func (e *Export) SuspectFacts() iter.Seq[*Evidence] {
	return inBatches(e, e.facts, recallView.showEvidence)
}

// Judgments lists each decision once, with all its evidence, after the decisions that it rests on.
func (e *Export) Judgments() iter.Seq[*Judged] {
	return inBatches(
		e, e.judgments, func(r recallView, j policy.Judgment) *Judged { return r.judgedWith(&j, math.MaxInt) },
	)
}

// AllQuestions lists the open ones and then those with an answer, and counts them. It leaves out what waits on each.
func (e *Export) AllQuestions() (iter.Seq[*Question], int) {
	return inBatches(e, e.questions, func(r recallView, q policy.Question) *Question {
		return r.question(policy.Question{Topic: q.Topic, ID: q.ID, Thing: q.Thing})
	}), len(e.questions)
}

// HoldRuling is a hold that was raised or lifted by hand.
type HoldRuling struct {
	*memory.Act

	ThingID string
	Lifted  bool
}

// HoldRulings lists the raised and then the lifted, and counts them.
func (e *Export) HoldRulings() (iter.Seq[HoldRuling], int) {
	type key struct {
		thing  graph.ThingSeq
		lifted bool
	}
	keys := slices.Concat(
		lists.Map(e.raised, func(s graph.ThingSeq) key { return key{s, false} }),
		lists.Map(e.lifted, func(s graph.ThingSeq) key { return key{s, true} }),
	)
	return inBatches(e, keys, func(r recallView, k key) HoldRuling {
		mark := r.record.Rulings.Raised[k.thing]
		if k.lifted {
			mark = r.record.Rulings.Lifted[k.thing].Mark
		}
		return HoldRuling{actOf(r.View, mark), r.ThingID(k.thing), k.lifted}
	}), len(keys)
}

func (e *Export) AllNotices() (iter.Seq[*NoticeRow], int) {
	return inBatches(
			e, e.notices, func(r recallView, n *notice) *NoticeRow { return fillNoticeRow(r.View, &NoticeRow{}, n) },
		), len(
			e.notices,
		)
}
