package oddity

import (
	"context"
	"iter"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/lists"
)

const (
	// marksAtOnce bounds the text that is held, and the time for which the snapshot is locked, while it reads them.
	marksAtOnce = 1000
	// nearBeneath is how many nodes beneath a past call are looked at for its senders.
	nearBeneath = 32
)

// history indexes the calls that have run, and those that people have decided. It holds their values as digests.
type history struct {
	mu sync.RWMutex
	// through is the last mark that it has taken in.
	through graph.MarkSeq
	// ran holds calls in the order in which they ran. The maps hold positions in it, in the same order.
	ran      []pastCall
	byTool   map[string][]int32
	byValue  map[digest][]int32
	bySender map[graph.SourceSeq][]int32
	// rejectedValues and rejectedSenders hold the first rejection of a call with each destination and sender.
	rejectedValues  map[digest]graph.MarkSeq
	rejectedSenders map[graph.SourceSeq]graph.MarkSeq
	decisions       []Decision

	size atomic.Int64
}

type pastCall struct {
	mark     graph.MarkSeq
	action   graph.Seq
	at       int64
	currency digest
	values   []pastValue
	// hasNewSender says that no earlier call had rested on the words of one of its senders.
	hasSender, hasNewSender bool
}

type pastValue struct {
	pathKey, valueKey digest
	amount            int64
	// isNew says that no earlier call had it.
	isNew bool
}

// Decision is a person's approval or rejection of a call.
type Decision struct {
	Action   graph.Seq
	Tool     string
	Approved bool
	At       time.Time
}

func isOfHistory(v *engine.View, mark graph.Mark) bool {
	isOfKind := mark.Kind == graph.Executed || mark.Kind == graph.Approved || mark.Kind == graph.Rejected
	return isOfKind && hasPayload(v, mark.Version)
}

func hasPayload(v *engine.View, action graph.Seq) bool { return v.Version(action).PayloadKey != 0 }

// historyStart returns the mark after which a new history begins.
func (s *Service) historyStart(v *engine.View) graph.MarkSeq {
	at := v.Totals().Marks
	for loaded := 0; at > 0 && loaded < s.recent; at-- {
		if isOfHistory(v, v.Mark(at)) {
			loaded++
		}
	}
	return at
}

// extendHistory takes in the marks up to last. Only the holder of the index's turn may call it.
func (s *Service) extendHistory(ctx context.Context, caller memory.Caller, x *index, last graph.MarkSeq) error {
	h := &x.history
	for h.through < last {
		var through graph.MarkSeq
		var additions []func()
		err := s.readBeside(ctx, caller, x, func(v *engine.View) {
			additions = nil
			through = h.through
			if through == 0 {
				through = s.historyStart(v)
			}
			for through < last && len(additions) < marksAtOnce {
				through++
				if mark := v.Mark(through); isOfHistory(v, mark) {
					additions = append(additions, h.askToAdd(v, mark))
				}
			}
		})
		if err != nil {
			return err
		}
		h.mu.Lock()
		for _, add := range additions {
			add()
		}
		h.through = through
		h.mu.Unlock()
	}
	return nil
}

// askToAdd returns the function that adds a mark's call, once the texts are fetched.
func (h *history) askToAdd(v *engine.View, mark graph.Mark) func() {
	senders := lists.Distinct(lists.Map(factsBeneath(v, mark.Version, nearBeneath), v.From))
	senders = slices.DeleteFunc(senders, func(s graph.SourceSeq) bool { return !isSender(v.SourceID(s)) })
	var payload string
	v.WithNodeText(mark.Version, func(text memory.NodeText) { payload = text.Payload })
	return func() {
		if c, _, ok := readCall(payload); ok {
			h.add(mark, c, senders)
		}
	}
}

func (h *history) add(mark graph.Mark, c call, senders []graph.SourceSeq) {
	if h.byTool == nil {
		h.byTool = map[string][]int32{}
		h.byValue = map[digest][]int32{}
		h.bySender = map[graph.SourceSeq][]int32{}
		h.rejectedValues = map[digest]graph.MarkSeq{}
		h.rejectedSenders = map[graph.SourceSeq]graph.MarkSeq{}
	}
	const perCall, perValue = 100, 80
	h.size.Add(int64(perCall + perValue*len(c.arguments)))
	if mark.Kind == graph.Executed {
		h.addRun(mark, c, senders)
		return
	}
	if mark.Kind == graph.Rejected {
		h.addRejection(mark, c, senders)
	}
	h.decisions = append(h.decisions, Decision{mark.Version, c.tool, mark.Kind == graph.Approved, memory.TimeOf(mark.At)})
}

func (h *history) addRun(mark graph.Mark, c call, senders []graph.SourceSeq) {
	position := int32(len(h.ran))
	past := pastCall{mark: mark.Seq, action: mark.Version, at: mark.At, currency: c.currency, hasSender: len(senders) > 0}
	for _, a := range c.arguments {
		earlier := h.byValue[a.valueKey]
		if len(earlier) > 0 && earlier[len(earlier)-1] == position {
			continue
		}
		past.values = append(past.values, pastValue{a.pathKey, a.valueKey, a.amount, len(earlier) == 0})
		h.byValue[a.valueKey] = append(earlier, position)
	}
	for _, source := range senders {
		past.hasNewSender = past.hasNewSender || len(h.bySender[source]) == 0
		h.bySender[source] = append(h.bySender[source], position)
	}
	h.byTool[c.tool] = append(h.byTool[c.tool], position)
	h.ran = append(h.ran, past)
}

func (h *history) addRejection(mark graph.Mark, c call, senders []graph.SourceSeq) {
	for _, a := range c.arguments {
		if a.form.isDestination() && h.rejectedValues[a.valueKey] == 0 {
			h.rejectedValues[a.valueKey] = mark.Seq
		}
	}
	for _, source := range senders {
		if h.rejectedSenders[source] == 0 {
			h.rejectedSenders[source] = mark.Seq
		}
	}
}

// past is a history as it was before a mark. Its maker holds the history's lock.
type past struct {
	*history

	before graph.MarkSeq
}

// earlier leaves out the calls that had not run yet.
func (p past) earlier(positions []int32) []int32 {
	return positions[:sort.Search(len(positions), func(i int) bool { return p.ran[positions[i]].mark >= p.before })]
}

// recentCalls is how many calls a comparison looks at, so that it costs the same however many there are.
const recentCalls = 50

// recent returns the last few of the earlier calls, oldest first.
func (p past) recent(positions []int32) []int32 {
	earlier := p.earlier(positions)
	return earlier[max(0, len(earlier)-recentCalls):]
}

func (p past) use(positions []int32) Use {
	earlier := p.earlier(positions)
	if len(earlier) == 0 {
		return Use{}
	}
	return Use{len(earlier), memory.TimeOf(p.ran[earlier[0]].at), memory.TimeOf(p.ran[earlier[len(earlier)-1]].at)}
}

func (p past) happened(mark graph.MarkSeq) bool { return mark != 0 && mark < p.before }

// valuesAt yields what some calls had at a path.
func (h *history) valuesAt(positions []int32, pathKey digest) iter.Seq[pastValue] {
	return func(yield func(pastValue) bool) {
		for _, position := range positions {
			for _, value := range h.ran[position].values {
				if value.pathKey == pathKey && !yield(value) {
					return
				}
			}
		}
	}
}
