package graph

import (
	"slices"
	"strconv"
	"sync/atomic"
)

// topology is everything ever written, in append-only arrays that views of any revision share.
// Slot 0 of each array stands for "none".
type topology struct {
	versions []version
	links    []links
	parents  []Seq
	by       []SourceSeq
	children []childLink
	sources  []source
	things   []thing
	marks    []mark

	markDetails   []int64
	markKindNames []MarkKind
	// Only the first version with an id is indexed.
	ids, sourceIDs idList
	// items holds the Item of every mark, each once.
	items idList
	// sourceVersions holds what is from or by each source, and sourceMarks the marks on it.
	sourceVersions shortLists[Seq]
	sourceMarks    shortLists[MarkSeq]
	// endorsements holds the marks in which each source endorsed a fact.
	endorsements map[SourceSeq][]MarkSeq
	// signatures holds those in which it approved an action or signed a standing approval.
	signatures map[SourceSeq][]MarkSeq
	// callDigests has an entry for each version, which is zero unless it is an action's.
	callDigests []CallDigests

	// Wherever a Seq stands for a node through all its versions, it is the node's first version.
	nodeMarks         shortLists[MarkSeq]
	actions           []Seq
	twins             twinIndex
	signed            []MarkSeq
	standingApprovals map[MarkSeq]*standingApproval
	// decisions holds people's approvals, revocations and rejections. rejections holds the rejections alone.
	decisions, rejections callIndex
	// executions holds the Executed marks of calls that have been rejected.
	executions callIndex
	// holdMarks holds the marks that held or lifted each thing.
	holdMarks map[ThingSeq][]MarkSeq
	// pauses holds the marks that paused or resumed each agent, and under zero those of the workspace.
	pauses map[SourceSeq][]MarkSeq
	parts  []writePart
	// quarantines holds every Quarantined mark.
	quarantines []MarkSeq
	// alarms holds the marks that open follow-ups, and corrections the versions that do.
	alarms      []MarkSeq
	corrections []Seq
	// rules holds the marks that set the terms of a standing approval or of a tool's controls.
	rules []MarkSeq
	// controls holds the Controlled marks of each tool, and permitted the agents that each of those names.
	controls  map[int64][]MarkSeq
	permitted map[MarkSeq][]string
	// claims holds the versions that have done each deed, with the mark that made it known.
	claims map[int64][]filedMark
	// doers holds every version that does each deed, claimed or not.
	doers map[int64][]Seq

	relevances map[Seq]*Relevance
	awaiting   map[string][]Seq
	recalled   bool
	// setAsideBy holds, for a support, the versions that have set it aside.
	setAsideBy map[Seq][]Seq

	thingByID map[string]ThingSeq

	// spareTable is not in a sync.Pool, which would lose it at each collection and keep one for each core.
	spareTable atomic.Pointer[[]int32]
}

type version struct {
	Stamp

	number     int32
	supersedes Seq
	next       Seq
	kind       uint8
	correction bool
	traced     bool
	// hasTwin is set once any other version makes the same call. Most actions have none, and skip the search.
	hasTwin bool
}

// links is the part of a version that walks read, kept small so that they stay in cache.
type links struct {
	parentsEnd int32
	byEnd      int32
	lastChild  int32
	node       Seq
	from       SourceSeq
}

type childLink struct {
	child    Seq
	previous int32
}

type source struct {
	Stamp

	TypeKey   int64
	Registrar SourceSeq
	Trusted   bool
}

func newTopology() *topology {
	return &topology{
		versions:          make([]version, 1),
		links:             make([]links, 1),
		children:          make([]childLink, 1),
		sources:           make([]source, 1),
		things:            make([]thing, 1),
		marks:             make([]mark, 1),
		markKindNames:     make([]MarkKind, 1),
		ids:               idList{ends: make([]int, 1)},
		sourceIDs:         idList{ends: make([]int, 1)},
		items:             idList{ends: make([]int, 1)},
		callDigests:       make([]CallDigests, 1),
		endorsements:      map[SourceSeq][]MarkSeq{},
		signatures:        map[SourceSeq][]MarkSeq{},
		relevances:        map[Seq]*Relevance{},
		awaiting:          map[string][]Seq{},
		setAsideBy:        map[Seq][]Seq{},
		thingByID:         map[string]ThingSeq{},
		standingApprovals: map[MarkSeq]*standingApproval{},
		decisions:         callIndex{},
		rejections:        callIndex{},
		executions:        callIndex{},
		holdMarks:         map[ThingSeq][]MarkSeq{},
		pauses:            map[SourceSeq][]MarkSeq{},
		controls:          map[int64][]MarkSeq{},
		permitted:         map[MarkSeq][]string{},
		claims:            map[int64][]filedMark{},
		doers:             map[int64][]Seq{},
	}
}

func (t *topology) add(r Records) {
	for sources := range slices.Chunk(r.Sources, warmedAtOnce) {
		t.addSources(sources)
	}
	for _, s := range r.Things {
		t.addThing(s)
	}
	t.versions = slices.Grow(t.versions, len(r.Versions))
	t.links = slices.Grow(t.links, len(r.Versions))
	for versions := range slices.Chunk(r.Versions, warmedAtOnce) {
		t.addVersions(versions)
	}
	for _, m := range r.Marks {
		t.addMark(m)
	}
}

// warmedAtOnce is how many records have their places in the hash tables fetched together.
const warmedAtOnce = 64

func (t *topology) addSources(sources []Source) {
	ids := make([]uint32, 0, warmedAtOnce)
	for i := range sources {
		ids = append(ids, hashOfID(sources[i].ID))
	}
	t.sourceIDs.byHash.warm(ids)
	for _, s := range sources {
		t.sources = append(t.sources, source{Stamp: s.Stamp, TypeKey: s.TypeKey, Registrar: s.Registrar, Trusted: s.Trusted})
		t.sourceIDs.index(t.sourceIDs.add(s.ID))
	}
}

func (t *topology) addVersions(versions []Version) {
	ids, calls := make([]uint32, 0, warmedAtOnce), make([]uint32, 0, 2*warmedAtOnce)
	for i := range versions {
		v := &versions[i]
		ids = append(ids, hashOfID(v.ID))
		if v.Kind == Action {
			calls = append(calls, twinKey{digest: v.TextKey}.hash(), twinKey{digest: v.PayloadKey}.hash())
		}
	}
	t.ids.byHash.warm(ids)
	t.twins.filed.warm(calls)
	for i := range versions {
		t.addVersion(&versions[i])
	}
}

func (t *topology) addMark(m Mark) {
	t.storeMark(&m)
	t.addToStandingApproval(m)
	t.addToControls(m)
	traits := m.Kind.traits()
	if traits.decidesCall {
		t.addDecision(m)
	}
	if traits.opensFollowUps {
		t.alarms = append(t.alarms, m.Seq)
	}
	if traits.isRule {
		t.rules = append(t.rules, m.Seq)
	}
	switch m.Kind {
	case Noted:
		t.recalled = true
	case Continued, Completed:
		t.addPart(m)
	case Erased:
		t.forgetCall(m.Version)
	case Flowed, FlowRemoved, Edited, Removed:
		t.changeThing(m)
	case Held, Lifted:
		t.holdMarks[m.Thing] = append(t.holdMarks[m.Thing], m.Seq)
	case Paused, Resumed:
		t.pauses[m.Agent] = append(t.pauses[m.Agent], m.Seq)
	case Executed:
		t.addExecution(m)
	case Quarantined:
		t.quarantines = append(t.quarantines, m.Seq)
	case Approved, Signed, Countersigned:
		t.signatures[m.By] = append(t.signatures[m.By], m.Seq)
	case Endorsed:
		t.endorsements[m.By] = append(t.endorsements[m.By], m.Seq)
	default:
	}
	if m.Source != 0 {
		t.sourceMarks.add(t.knownSource(m.Source), m.Seq)
	}
	if node := t.links[m.Version].node; node != 0 {
		t.nodeMarks.add(int32(node), m.Seq)
	}
	if m.Kind.endsRun() {
		t.addEnding(m)
	}
}

func (t *topology) addVersion(v *Version) {
	node := v.Seq
	if v.Supersedes != 0 {
		node = t.links[v.Supersedes].node
		t.versions[v.Supersedes].next = v.Seq
	}
	number := t.ids.add(v.ID)
	if v.Number == 1 {
		t.ids.index(number)
	}
	t.callDigests = append(t.callDigests, v.CallDigests)
	for _, parent := range v.Parents {
		t.children = append(t.children, childLink{v.Seq, t.links[parent].lastChild})
		t.links[parent].lastChild = int32(len(t.children) - 1)
	}
	for _, by := range v.By {
		t.sourceVersions.add(t.knownSource(by), v.Seq)
	}
	if v.From != 0 && !slices.Contains(v.By, v.From) {
		t.sourceVersions.add(t.knownSource(v.From), v.Seq)
	}
	t.parents = append(t.parents, v.Parents...)
	t.by = append(t.by, v.By...)
	t.links = append(t.links, links{parentsEnd: int32(len(t.parents)), byEnd: int32(len(t.by)), node: node, from: v.From})
	t.versions = append(t.versions, version{
		Stamp: v.Stamp, number: v.Number, supersedes: v.Supersedes,
		kind: uint8(slices.Index(Kinds[:], v.Kind)), correction: v.Correction, traced: v.Traced,
	})
	if v.Correction {
		t.corrections = append(t.corrections, v.Seq)
	}
	if v.Relevance != nil {
		t.addRelevance(v.Seq, v.Relevance)
	}
	if v.Kind == Action {
		t.addAction(v)
	}
}

// knownSource panics as an array would if a damaged record names a source that is not there. A list would grow instead.
func (t *topology) knownSource(s SourceSeq) int32 {
	_ = t.sources[s]
	return int32(s)
}

func (t *topology) addAction(v *Version) {
	if v.Supersedes == 0 {
		t.actions = append(t.actions, v.Seq)
	}
	if v.lost() {
		return
	}
	for _, key := range v.twinsUnder() {
		if t.pairTwins(key) {
			t.versions[v.Seq].hasTwin = true
		}
	}
	for _, key := range v.filedUnder() {
		t.fileTwin(key, v.Seq)
	}
}

func (t *topology) ID(s Seq) string { return t.ids.at(int32(s)) }

func (t *topology) Ref(s Seq) string {
	return t.ID(s) + "@" + strconv.Itoa(int(t.versions[s].number))
}

func (t *topology) Kind(s Seq) Kind { return Kinds[t.versions[s].kind] }

// Traced reports whether Stale wrote s from what happened in a run.
func (t *topology) Traced(s Seq) bool { return t.versions[s].traced }

// IsTracedGround reports whether s is a record or an exposure, which Stale wrote for something else to rest on.
func (t *topology) IsTracedGround(s Seq) bool { return t.Traced(s) && t.Kind(s) != Action }

// Parents returns what s depends on. The caller must not change the slice.
func (t *topology) Parents(s Seq) []Seq {
	return t.parents[t.links[s-1].parentsEnd:t.links[s].parentsEnd:t.links[s].parentsEnd]
}

// By returns the sources of those who wrote s, the latest last. The caller must not change the slice.
func (t *topology) By(s Seq) []SourceSeq {
	return t.by[t.links[s-1].byEnd:t.links[s].byEnd:t.links[s].byEnd]
}

// From returns the source of a fact, and zero for any other kind.
func (t *topology) From(s Seq) SourceSeq { return t.links[s].from }

// FirstVersion returns the first version of the node that s is a version of.
func (t *topology) FirstVersion(s Seq) Seq { return t.links[s].node }

// Owner returns the source of the node's first writer.
func (t *topology) Owner(s Seq) SourceSeq { return t.By(t.FirstVersion(s))[0] }

func (t *topology) Version(s Seq) Version {
	v := &t.versions[s]
	return Version{
		Stamp:       v.Stamp,
		CallDigests: t.callDigests[s],
		Seq:         s,
		ID:          t.ID(s),
		Number:      v.number,
		Kind:        t.Kind(s),
		Supersedes:  v.supersedes,
		Correction:  v.correction,
		From:        t.From(s),
		By:          t.By(s),
		Parents:     t.Parents(s),
		Relevance:   t.relevances[s],
		Traced:      v.traced,
	}
}

func (t *topology) Source(s SourceSeq) Source {
	stored := &t.sources[s]
	return Source{
		Stamp: stored.Stamp, Seq: s, ID: t.sourceIDs.at(int32(s)), Trusted: stored.Trusted, Registrar: stored.Registrar,
		TypeKey: stored.TypeKey,
	}
}

// marksOfNode takes a node's first version.
func (t *topology) marksOfNode(node Seq) []MarkSeq { return t.nodeMarks.of(int32(node)) }

// Bytes estimates the memory that a snapshot of this size holds, with the state of one view.
func (t *topology) Bytes() int64 {
	const perVersion, perEdge, perAction, perSource, perMark, perDetail, perOther, fixed = 82, 12, 36, 36, 32, 8, 192, 64 << 10
	indexes := t.ids.bytes() + t.sourceIDs.bytes() + t.items.bytes() + t.twins.filed.bytes()
	lists := t.nodeMarks.bytes() + t.sourceVersions.bytes() + t.sourceMarks.bytes()
	records := perVersion*len(t.versions) + perEdge*len(t.parents) + perAction*len(t.actions) + perSource*len(t.sources) +
		perMark*len(t.marks) + perDetail*len(t.markDetails) + perOther*(len(t.things)+len(t.relevances))
	return int64(fixed + indexes + lists + records)
}
