package memory

import (
	"context"
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/recall"
)

// RecallExport is one edition of a recall's findings, whole. Its lists fetch their text a batch at a
// time. After a fault they all end early, and Err says why.
type RecallExport struct {
	*RecallBoard

	MadeAt   time.Time
	Revision int64

	read func(use func(recallReading)) error
	err  error

	units, others, lifted, raised []graph.ThingSeq
	facts                         []graph.Seq
	judgments                     []recall.Judgment
	questions                     []recall.Question
	notices                       []*notice
}

// textsAtOnce is about how many texts are fetched at once.
const textsAtOnce = 1000

// ExportRecall keeps ctx for the lists of what it returns.
func (s *Service) ExportRecall(ctx context.Context, caller Caller, in ItemQuery) (*RecallExport, error) {
	return readNotices(ctx, s, caller, in, in.ID, func(r recallReading, notices []*notice) (*RecallExport, error) {
		if !r.record.State.Judged() {
			return nil, Errorf(Conflict, "This recall is %s, so it has no findings to export. Only one that is ready or closed does.", r.record.State)
		}
		pack, record, file, reader := r.record.Pack, r.record, r.file, r.caller
		return &RecallExport{
			RecallBoard: r.board(notices), MadeAt: r.moment, Revision: r.Revision(), notices: notices,
			facts: r.suspectFacts(), judgments: file.Judgments, questions: slices.Concat(file.Questions, r.answeredInOrder()),
			lifted: slices.Sorted(maps.Keys(record.Rulings.Lifted)), raised: slices.Sorted(maps.Keys(record.Rulings.Raised)),
			units:  r.things(func(s graph.ThingSeq) bool { return r.Thing(s).Type == pack.Unit }),
			others: r.things(func(s graph.ThingSeq) bool { return r.Thing(s).Type != pack.Unit && file.Verdict(s).Stops() }),
			read: func(use func(recallReading)) error {
				return s.readThen(ctx, reader, func(r *reading) error {
					use(recallReading{r, record, file})
					return nil
				}, nil)
			},
		}, nil
	})
}

func (r recallReading) answeredInOrder() []recall.Question {
	answers := r.record.Rulings.Answers
	return slices.SortedFunc(slices.Values(r.answeredQuestions()), func(a, b recall.Question) int {
		return int(answers[a.Key()].Mark - answers[b.Key()].Mark)
	})
}

func (e *RecallExport) Err() error { return e.err }

func inBatches[Key, Shown any](e *RecallExport, keys []Key, show func(recallReading, Key) Shown) iter.Seq[Shown] {
	return func(yield func(Shown) bool) {
		for rest := keys; len(rest) > 0 && e.err == nil; {
			var batch []Shown
			e.err = e.read(func(r recallReading) {
				for batch = nil; len(batch) < len(rest) && len(r.keys.Versions)+len(r.keys.Things)+len(r.keys.Marks) < textsAtOnce; {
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
func (e *RecallExport) Units() iter.Seq[*Unit] { return inBatches(e, e.units, recallReading.briefUnit) }

// UnitsWith is the part of Units that has one verdict.
func (e *RecallExport) UnitsWith(verdict recall.Verdict) iter.Seq[*Unit] {
	rest := e.units
	for _, worse := range recall.Verdicts[:slices.Index(recall.Verdicts, verdict)] {
		rest = rest[*e.Counts.Of(worse):]
	}
	return inBatches(e, rest[:*e.Counts.Of(verdict)], recallReading.briefUnit)
}

// Others lists the things of other types that are held or escalated, and counts them.
func (e *RecallExport) Others() (iter.Seq[*Unit], int) {
	return inBatches(e, e.others, recallReading.briefUnit), len(e.others)
}

func (e *RecallExport) SuspectFacts() iter.Seq[*Exhibit] {
	return inBatches(e, e.facts, recallReading.exhibit)
}

// Judgments lists each decision once, with all its evidence, after the decisions that it rests on.
func (e *RecallExport) Judgments() iter.Seq[*Judged] {
	return inBatches(e, e.judgments, func(r recallReading, j recall.Judgment) *Judged { return r.judgedWith(&j, math.MaxInt) })
}

// AllQuestions lists the open ones and then those with an answer, and counts them. It leaves out what waits on each.
func (e *RecallExport) AllQuestions() (iter.Seq[*RecallQuestion], int) {
	return inBatches(e, e.questions, func(r recallReading, q recall.Question) *RecallQuestion {
		return r.question(recall.Question{Topic: q.Topic, ID: q.ID, Thing: q.Thing})
	}), len(e.questions)
}

// HoldRuling is a hold that was raised or lifted by hand.
type HoldRuling struct {
	*Act

	ThingID string
	Lifted  bool
}

// HoldRulings lists the raised and then the lifted, and counts them.
func (e *RecallExport) HoldRulings() (iter.Seq[HoldRuling], int) {
	type key struct {
		thing  graph.ThingSeq
		lifted bool
	}
	keys := slices.Concat(lists.Map(e.raised, func(s graph.ThingSeq) key { return key{s, false} }), lists.Map(e.lifted, func(s graph.ThingSeq) key { return key{s, true} }))
	return inBatches(e, keys, func(r recallReading, k key) HoldRuling {
		mark := r.record.Rulings.Raised[k.thing]
		if k.lifted {
			mark = r.record.Rulings.Lifted[k.thing].Mark
		}
		return HoldRuling{r.actOf(mark), r.thingID(k.thing), k.lifted}
	}), len(keys)
}

func (e *RecallExport) AllNotices() (iter.Seq[*NoticeRow], int) {
	return inBatches(e, e.notices, func(r recallReading, n *notice) *NoticeRow { return r.fillNoticeRow(&NoticeRow{}, n) }), len(e.notices)
}
