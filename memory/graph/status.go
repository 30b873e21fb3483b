package graph

import "slices"

type Status string

const (
	StatusValid      Status = "valid"
	StatusStale      Status = "stale"
	StatusSuperseded Status = "superseded"
	StatusRetracted  Status = "retracted"
	// StatusExpired is to a fact what stale is to the other kinds: it is current, and nothing can be built on it.
	StatusExpired Status = "expired"
)

// Statuses lists every status. The last has no statusIndex of its own: no fact is stale, so it shares that one.
var Statuses = [...]Status{StatusValid, StatusStale, StatusSuperseded, StatusRetracted, StatusExpired}

// flag is something true of one version. Flags are a cache in the process and are never stored. The property test
// compares them with a plain walk.
type flag uint16

const (
	superseded flag = 1 << iota
	retracted
	tainted
	disputed
	held
	waiting
	endorsed
	executed
	expired

	gone = superseded | retracted
	// lapsed makes all that rests on a version stale.
	lapsed = gone | expired
)

// inherited is every flag that passes from a version to what rests on it.
var inherited = blocking | waiting

type versionFlags struct {
	// marked holds what marks on this very version have set.
	marked flag
	own    flag
	// below is the union of the inherited flags of all its ancestors.
	below flag
}

func (f versionFlags) all() flag { return f.own | f.below }

func (v *View) ownFlags(s Seq) flag {
	own := v.flags.at(s).marked
	node := v.nodeState(s)
	if node.newest != s {
		own |= superseded
	}
	if node.disputes > 0 || len(v.suspicions) > 0 && len(v.suspicions[s]) > 0 {
		own |= disputed
	}
	if len(v.heldThings(s)) > 0 {
		own |= held
	}
	if node.waiting > 0 {
		own |= waiting
	}
	if node.ran != 0 {
		own |= executed
	}
	if v.taintedByOrigin(s) || slices.ContainsFunc(v.By(s), v.Quarantined) {
		own |= tainted
	}
	return own
}

// taintedByOrigin reports whether a fact's source is quarantined, or is untrusted with no endorsement of the fact.
func (v *View) taintedByOrigin(s Seq) bool {
	from := v.From(s)
	origin := v.sourceState(from)
	return from != 0 && (origin.quarantined || !origin.trusted && !v.Endorsed(s))
}

// statusIndex returns the position of a version's status in Statuses.
func (v *View) statusIndex(s Seq) int {
	switch f := v.flags.at(s); {
	case f.own&superseded != 0:
		return 2
	case f.own&retracted != 0:
		return 3
	case f.all()&lapsed != 0:
		return 1
	default:
		return 0
	}
}

func statusAt(index int, kind Kind) Status {
	if Statuses[index] == StatusStale && kind == Fact {
		return StatusExpired
	}
	return Statuses[index]
}

func (v *View) Status(s Seq) Status { return statusAt(v.statusIndex(s), v.Kind(s)) }

func (v *View) Tainted(s Seq) bool { return v.flags.at(s).all()&tainted != 0 }

// InDispute reports whether a trusted change to s or an ancestor is waiting for review, or a recall suspects one of
// them.
func (v *View) InDispute(s Seq) bool { return v.flags.at(s).all()&disputed != 0 }

// Current reports whether s is neither superseded nor retracted.
func (v *View) Current(s Seq) bool { return v.flags.at(s).own&gone == 0 }

// HasRun reports whether any version of the action has been executed.
func (v *View) HasRun(s Seq) bool { return v.flags.at(s).own&executed != 0 }

func (v *View) openAction(s Seq) bool { return v.Kind(s) == Action && !v.HasRun(s) }

// Execution returns the mark that executed the action, with a zero Seq if it has not run.
func (v *View) Execution(s Seq) Mark { return v.Mark(v.nodeState(s).ran) }

// Trusted reports whether a source is trusted and not quarantined.
func (v *View) Trusted(s SourceSeq) bool { return v.TrustedWhenRestored(s) && !v.Quarantined(s) }

// TrustedWhenRestored reports the trust that a source has apart from any quarantine.
func (v *View) TrustedWhenRestored(s SourceSeq) bool { return v.sourceState(s).trusted }

func (v *View) Quarantined(s SourceSeq) bool {
	state, _ := v.sourceStates.at(s)
	return state.quarantined
}

// Waiting counts the workspace's open review items.
func (v *View) Waiting() int { return v.waiting }

// WaitingOn counts the open review items about a node.
func (v *View) WaitingOn(s Seq) int { return int(v.nodeState(s).waiting) }
