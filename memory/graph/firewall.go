package graph

import "slices"

// Reason says why an action is blocked.
type Reason string

const (
	ReasonStale      Reason = "stale"
	ReasonTainted    Reason = "tainted"
	ReasonDisputed   Reason = "disputed"
	ReasonRepeat     Reason = "repeat"
	ReasonHeld       Reason = "held"
	ReasonSuperseded Reason = "superseded"
	ReasonRetracted  Reason = "retracted"
	ReasonExecuted   Reason = "executed"
)

// MaxBlockers is how many causes are spelled out with a path. All are counted.
const MaxBlockers = 50

// Blocker is one cause, with a shortest path from the action to it.
type Blocker struct {
	Reason Reason
	Path   []Seq
	Source SourceSeq
	// Thing is the one that is held, for that reason.
	Thing ThingSeq
}

// Blockers lists the nearest causes and counts them all.
type Blockers struct {
	Nearest []Blocker
	Total   int
}

func (b *Blockers) add(reason Reason, source SourceSeq, path func() []Seq) {
	b.addCause(Blocker{Reason: reason, Source: source}, path)
}

func (b *Blockers) addCause(cause Blocker, path func() []Seq) {
	if b.Total++; b.Total <= MaxBlockers {
		cause.Path = path()
		b.Nearest = append(b.Nearest, cause)
	}
}

// State is where a version of an action stands with the firewall.
type State string

const (
	StateBlocked State = "blocked"
	// StateWithdrawn is blocked again after an approval.
	StateWithdrawn State = "withdrawn"
	// StateHeld is blocked by a recall's hold, which no approval overrides.
	StateHeld State = "held"
	// StateApproved is allowed only because a person said so.
	StateApproved State = "approved"
	// StateCovered is allowed only because a waiver waives its taint.
	StateCovered    State = "covered"
	StateAllowed    State = "allowed"
	StateExecuted   State = "executed"
	StateRejected   State = "rejected"
	StateRetracted  State = "retracted"
	StateSuperseded State = "superseded"
)

func (s State) Allowed() bool { return s == StateAllowed || s == StateApproved || s == StateCovered }

// Approvable reports whether a person's approval would let the action run.
func (s State) Approvable() bool { return s == StateBlocked || s == StateWithdrawn }

// Stopped reports whether the action waits for a person, to approve it or to lift a hold.
func (s State) Stopped() bool { return s.Approvable() || s == StateHeld }

// Firewall judges actions at one moment. It remembers what it learns about equal actions,
// so judging many takes time in proportion to their number. It is for one goroutine.
type Firewall struct {
	view       *View
	now        int64
	seen       map[twinKey]twinGroup
	taintTypes map[Seq]int64
}

// Firewall takes the time, in the unit of Stamp.At, because approvals expire.
func (v *View) Firewall(now int64) *Firewall { return &Firewall{view: v, now: now} }

// State is the one place that decides whether an action may run.
func (f *Firewall) State(action Seq) State {
	v := f.view
	flags := v.flags[action]
	switch {
	case flags.own&executed != 0:
		return StateExecuted
	case flags.own&superseded != 0:
		return StateSuperseded
	case v.rejection(action).Seq != 0:
		return StateRejected
	case flags.own&retracted != 0:
		return StateRetracted
	case flags.all()&held != 0:
		return StateHeld
	case flags.all()&blocking == 0 && !f.repeats(action):
		return StateAllowed
	}
	switch approval := f.Approval(action); {
	case approval == nil && flags.all()&blocking == tainted && f.Cover(action).waives() && !f.repeats(action):
		return StateCovered
	case approval == nil:
		return StateBlocked
	case approval.Withdrawal == "":
		return StateApproved
	default:
		return StateWithdrawn
	}
}

// Verdict is a state with its explanation.
type Verdict struct {
	State    State
	Blockers Blockers
	// AncestryHash is set whenever there are blockers.
	AncestryHash string
	Approval     *Approval
	Cover        Cover
	// Waiting counts the changes to ancestors that wait for review, trusted or not.
	Waiting int
}

func (f *Firewall) Verdict(action Seq) Verdict {
	v := f.view
	verdict := Verdict{State: f.State(action), Approval: f.Approval(action)}
	verdict.Cover = f.explainCover(action, verdict.State)
	if verdict.State == StateAllowed && v.flags[action].below&waiting == 0 {
		return verdict
	}
	w := v.ancestry(0, action)
	defer w.done()

	blockers := &verdict.Blockers
	named, namedThings := map[SourceSeq]bool{}, map[ThingSeq]bool{}
	var waitedOn []Seq
	if v.HasRun(action) {
		blockers.add(ReasonExecuted, 0, func() []Seq { return []Seq{action} })
	}
	for at, r := range w.reached {
		own := v.flags[r.Seq].own
		path := func() []Seq { return w.path(at) }
		if own&held != 0 {
			v.addHolds(blockers, r.Seq, namedThings, path)
		}
		if own&gone != 0 && (at == 0 || v.Current(action)) {
			blockers.add(v.goneReason(r), v.From(r.Seq), path)
		}
		if own&tainted != 0 {
			v.addTaint(blockers, r.Seq, named, path)
		}
		if own&disputed != 0 {
			blockers.add(ReasonDisputed, v.From(r.Seq), path)
		}
		if own&waiting != 0 {
			waitedOn = append(waitedOn, v.Line(r.Seq))
		}
		if at == 0 && !v.HasRun(action) && v.Current(action) {
			for other := range f.repeated(action) {
				blockers.add(ReasonRepeat, 0, func() []Seq { return []Seq{action, other} })
			}
		}
	}
	verdict.Waiting = v.waitingOnAny(waitedOn)
	if blockers.Total > 0 {
		decision := v.pinnedDecision(action, verdict.Approval)
		verdict.AncestryHash = v.ancestryHash(action, max(v.lastMove(w), decision.Revision))
	}
	return verdict
}

// waitingOnAny counts the open review items about any of the lines. An item with several
// candidates opens and ends with a run of marks, of which only the first on one of the lines counts.
func (v *View) waitingOnAny(lines []Seq) (count int) {
	if len(lines) == 1 {
		return v.WaitingOn(lines[0])
	}
	lines = slices.Compact(slices.Sorted(slices.Values(lines)))
	counted := func(m MarkSeq) bool {
		for ; v.continues(m); m-- {
			if _, among := slices.BinarySearch(lines, v.Line(v.marks[m-1].Version)); among {
				return true
			}
		}
		return false
	}
	for _, line := range lines {
		for _, m := range v.MarksOn(line) {
			if opens := v.marks[m].Kind.opens(); opens != 0 && !counted(m) {
				count += int(opens)
			}
		}
	}
	return count
}

func (v *View) goneReason(r Reached) Reason {
	switch {
	case r.Depth > 0:
		return ReasonStale
	case v.Status(r.Seq) == StatusSuperseded:
		return ReasonSuperseded
	default:
		return ReasonRetracted
	}
}

// addTaint names each tainted fact, since each can be endorsed alone, but a quarantined
// writer only once, at the nearest thing it wrote.
func (v *View) addTaint(blockers *Blockers, s Seq, named map[SourceSeq]bool, path func() []Seq) {
	if v.taintedByOrigin(s) {
		named[v.From(s)] = true
		blockers.add(ReasonTainted, v.From(s), path)
	}
	for _, by := range v.By(s) {
		if v.Quarantined(by) && !named[by] {
			named[by] = true
			blockers.add(ReasonTainted, by, path)
		}
	}
}

// addHolds names each held thing once, at the nearest node about it.
func (v *View) addHolds(blockers *Blockers, s Seq, named map[ThingSeq]bool, path func() []Seq) {
	for _, thing := range v.heldThings(s) {
		if !named[thing] {
			named[thing] = true
			blockers.addCause(Blocker{Reason: ReasonHeld, Thing: thing}, path)
		}
	}
}

// WhyNotValid explains what keeps any of the versions from being built on.
func (v *View) WhyNotValid(versions ...Seq) Blockers {
	w := v.ancestry(0, versions...)
	defer w.done()
	var blockers Blockers
	for at, r := range w.reached {
		if !v.Current(r.Seq) {
			blockers.add(v.goneReason(r), v.From(r.Seq), func() []Seq { return w.path(at) })
		}
	}
	return blockers
}

// rejection returns the mark by which a person retracted this version, with a zero Seq if none did.
func (v *View) rejection(action Seq) Mark {
	if v.flags[action].own&retracted == 0 {
		return Mark{}
	}
	return v.LastMark(action, Rejected)
}
