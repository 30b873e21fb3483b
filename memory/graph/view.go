package graph

import (
	"errors"
	"math/bits"
	"sort"
)

// View is the topology as of one revision. Any number of goroutines may read it at once,
// but none while Extend runs on it or on the view that it was made from.
type View struct {
	*topology

	revision   int64
	totals     Totals
	flags      pagedList[Seq, versionFlags]
	suspicions recallMarks[Seq]
	holds      recallMarks[ThingSeq]
	waiting    int
	tally      tally
	// staleCalls counts the traced actions that are stale and have not run.
	staleCalls int32
	dirty      dirtySet
	memo       memo
	deadlines  deadlineHeap
	// invalid holds the versions that are not valid, so that the repair plan need not look at the rest.
	invalid bitSet
	// Most nodes have one version and no mark, and need no stored state. Any other has one under its first version.
	nodeStates sparseList[Seq, nodeState]
	// Likewise, only a source that has been marked has one.
	sourceStates sparseList[SourceSeq, sourceState]
	// supposedEndorsed is a fact that a forecast takes as endorsed, although no mark says so.
	supposedEndorsed Seq
}

// nodeState is what has happened to a node.
type nodeState struct {
	// moved is the last revision that did something an approval above the node is pinned to.
	moved    int64
	newest   Seq
	ran      MarkSeq
	approval MarkSeq
	outcome  MarkSeq
	waiting  int32
	disputes int32
}

// ErrTotals reports records that do not add up to what the ledger says was written.
var ErrTotals = errors.New("the graph's records do not match the ledger's totals")

// New returns the view of an empty workspace.
func New() *View { return newView(newTopology()) }

func newView(t *topology) *View {
	v := &View{topology: t, suspicions: recallMarks[Seq]{}, holds: recallMarks[ThingSeq]{}}
	v.growTo(Counts{})
	return v
}

func (v *View) growTo(counts Counts) {
	v.flags.growTo(counts.Versions)
	v.nodeStates.growTo(counts.Versions)
	v.sourceStates.growTo(counts.Sources)
}

// Extend moves the view to a later revision by adding the records written since.
// It changes nothing unless they add up to want.
func (v *View) Extend(r Records, revision int64, want Totals) error {
	if v.totals.Plus(r) != want || r.losesCalls() {
		return ErrTotals
	}
	if err := CheckKinds(r.Marks); err != nil {
		return err
	}
	v.add(r)
	v.advance(revision, want.Counts)
	v.totals.Checksum = want.Checksum
	return nil
}

// countsAt returns how many records there were at a revision.
func (v *View) countsAt(revision int64) Counts {
	sources := sort.Search(int(v.totals.Sources), func(i int) bool { return v.sources[i+1].Revision > revision })
	things := sort.Search(int(v.totals.Things), func(i int) bool { return v.things[i+1].Revision > revision })
	versions := sort.Search(int(v.totals.Versions), func(i int) bool { return v.versions[i+1].Revision > revision })
	marks := sort.Search(int(v.totals.Marks), func(i int) bool { return v.marks[i+1].Revision > revision })
	return Counts{Sources: SourceSeq(sources), Things: ThingSeq(things), Versions: Seq(versions), Marks: MarkSeq(marks)}
}

func (v *View) Revision() int64 { return v.revision }

func (v *View) Totals() Totals { return v.totals }

// advance applies the topology's records up to the given counts, and recomputes the flags that they change.
func (v *View) advance(revision int64, to Counts) {
	from := v.totals.Counts
	v.revision = revision
	v.totals.Counts = to

	v.growTo(to)
	v.invalid = v.invalid.through(to.Versions)
	v.dirty.reset(to.Versions)
	for s := from.Versions + 1; s <= to.Versions; s++ {
		v.makeNewest(s)
		if old := v.versions[s].supersedes; old != 0 {
			v.dirty.add(old)
		}
		if v.memo.alarms != nil && (v.versions[s].correction || v.originalOf(s) != 0) {
			v.memo.dropAlarms()
		}
	}
	touchedNodes := map[Seq]bool{}
	touchedSources := map[SourceSeq]bool{}
	for m := range v.marksBetween(from.Marks, to.Marks) {
		traits := m.Kind.traits()
		if traits.opensItem != 0 {
			v.waiting += v.itemsOpened(m.Seq)
		}
		if traits.opensFollowUps {
			v.memo.dropAlarms()
		}
		if m.Kind == Handled {
			v.memo.followUps = nil
		}
		if traits.rejudgesAll {
			v.memo.actionStates = nil
		}
		switch {
		case m.Thing != 0:
			v.markThing(m)
		case m.Kind == LifetimeSet:
			v.markSource(m)
		case m.Source != 0:
			v.markSource(m)
			touchedSources[m.Source] = true
		case v.markVersion(m) && v.FirstVersion(m.Version) <= from.Versions:
			// Every version of a newer node is dirty already.
			touchedNodes[v.FirstVersion(m.Version)] = true
		}
	}
	for node := range touchedNodes {
		for s := node; s != 0; s = v.SupersededBy(s) {
			v.dirty.add(s)
		}
	}
	for source := range touchedSources {
		v.dirty.add(v.versionsRelyingOn(source)...)
	}
	v.recomputeFlags(from.Versions)
	v.noteDeadlines(from)
}

// makeNewest makes s the newest version of its node.
func (v *View) makeNewest(s Seq) {
	if s != v.FirstVersion(s) {
		node := v.editNodeState(s)
		node.newest = s
		node.moved = v.versions[s].Revision
	}
	v.dirty.add(s)
}

// markVersion applies m, and reports whether the flags of the node's versions need another look.
func (v *View) markVersion(m Mark) bool {
	if m.Version == 0 {
		return false
	}
	traits := m.Kind.traits()
	flags := v.flags.edit(m.Version)
	flags.marked |= traits.sets
	flags.marked &^= traits.clears
	node := v.editNodeState(m.Version)
	node.waiting += traits.opensItem
	if traits.disputes {
		node.disputes += traits.opensItem
	}
	if traits.withdrawsApprovals {
		node.moved = max(node.moved, m.Revision)
	}
	switch m.Kind {
	case Suspected, Cleared:
		v.suspicions.set(m.Version, m.Item, m.Kind == Suspected)
	case Executed:
		node.ran = m.Seq
	case Approved:
		node.approval = m.Seq
	case Succeeded, Failed:
		node.outcome = m.Seq
	default:
	}
	return true
}

func (v *View) itemsOpened(m MarkSeq) int {
	if v.continues(m) {
		return 0
	}
	return int(v.markKind(m).traits().opensItem)
}

// continues reports whether a mark does to one more fact what the mark before it did, for the same review item.
func (v *View) continues(m MarkSeq) bool {
	mark := v.Mark(m)
	before := v.Mark(m - 1)
	return mark.Item != "" && mark.Item == before.Item && mark.Kind == before.Kind
}

// recomputeFlags recomputes the flags of each dirty version, oldest first, and of whatever that
// changes above it. Versions after known are new.
func (v *View) recomputeFlags(known Seq) {
	for word := v.dirty.first; word < len(v.dirty.words); word++ {
		for v.dirty.words[word] != 0 {
			s := Seq(word*64 + bits.TrailingZeros64(v.dirty.words[word]))
			v.dirty.words[word] &= v.dirty.words[word] - 1

			flags := v.flags.edit(s)
			before := *flags
			if s <= known {
				v.addToTally(s, -1)
			}
			flags.own = v.ownFlags(s)
			flags.below = 0
			for _, parent := range v.Parents(s) {
				flags.below |= v.flags.at(parent).all() & inherited
			}
			v.addToTally(s, 1)
			v.invalid.set(s, flags.all()&lapsed != 0)
			v.dropOutdatedAnswers(s, before)
			if s <= known && (before.all()^flags.all())&inherited != 0 {
				for child := range v.Children(s) {
					v.dirty.add(child)
				}
			}
		}
	}
}

func (v *View) nodeState(s Seq) nodeState {
	node := v.links[s].node
	if state, stored := v.nodeStates.at(node); stored {
		return *state
	}
	return v.firstState(node)
}

func (v *View) firstState(node Seq) nodeState {
	return nodeState{moved: v.versions[node].Revision, newest: node}
}

func (v *View) editNodeState(s Seq) *nodeState {
	return v.nodeStates.edit(v.links[s].node, v.firstState)
}
