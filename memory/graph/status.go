package graph

import "slices"

type Status string

const (
	StatusValid      Status = "valid"
	StatusStale      Status = "stale"
	StatusSuperseded Status = "superseded"
	StatusRetracted  Status = "retracted"
)

// Statuses lists every status. The first two are those of current versions.
var Statuses = [...]Status{StatusValid, StatusStale, StatusSuperseded, StatusRetracted}

// flag is something true of one version. Flags are a cache in the process and are never
// stored: the property test holds them to a plain walk.
type flag uint8

const (
	superseded flag = 1 << iota
	retracted
	tainted
	disputed
	held
	waiting
	endorsed
	executed

	gone = superseded | retracted
)

// inherited is every flag that passes from a version to what rests on it.
var inherited = blocking | waiting

type flagPair struct {
	// marked holds what marks on this very version have set for good.
	marked flag
	own    flag
	// below is the union of the inherited flags of all its ancestors.
	below flag
}

func (f flagPair) all() flag { return f.own | f.below }

func (v *View) ownFlags(s Seq) flag {
	own := v.flags[s].marked
	line := v.line(s)
	if line.newest != s {
		own |= superseded
	}
	if line.disputes > 0 || len(v.suspicions) > 0 && len(v.suspicions[s]) > 0 {
		own |= disputed
	}
	if len(v.heldThings(s)) > 0 {
		own |= held
	}
	if line.waiting > 0 {
		own |= waiting
	}
	if line.ran != 0 {
		own |= executed
	}
	if v.taintedByOrigin(s) || slices.ContainsFunc(v.By(s), v.Quarantined) {
		own |= tainted
	}
	return own
}

func (v *View) taintedByOrigin(s Seq) bool {
	from := v.From(s)
	return from != 0 && (v.trust[from].quarantined || !v.trust[from].trusted && !v.Endorsed(s))
}

func (v *View) statusIndex(s Seq) int {
	switch f := v.flags[s]; {
	case f.own&superseded != 0:
		return 2
	case f.own&retracted != 0:
		return 3
	case f.below&gone != 0:
		return 1
	default:
		return 0
	}
}

func (v *View) Status(s Seq) Status { return Statuses[v.statusIndex(s)] }

func (v *View) Tainted(s Seq) bool { return v.flags[s].all()&tainted != 0 }

// InDispute reports whether a trusted change to s or an ancestor is waiting for review, or a recall suspects one of them.
func (v *View) InDispute(s Seq) bool { return v.flags[s].all()&disputed != 0 }

// Current reports whether s is neither superseded nor retracted.
func (v *View) Current(s Seq) bool { return v.flags[s].own&gone == 0 }

// HasRun reports whether any version of the action has been executed.
func (v *View) HasRun(s Seq) bool { return v.flags[s].own&executed != 0 }

// Execution returns the mark that claimed the action, with a zero Seq if it has not run.
func (v *View) Execution(s Seq) Mark { return v.marks[v.line(s).ran] }

// Trusted reports whether a source is trusted and not quarantined.
func (v *View) Trusted(s SourceSeq) bool { return v.trust[s].trusted && !v.trust[s].quarantined }

// TrustedWhenRestored reports the trust that a source has apart from any quarantine.
func (v *View) TrustedWhenRestored(s SourceSeq) bool { return v.trust[s].trusted }

func (v *View) Quarantined(s SourceSeq) bool { return v.trust[s].quarantined }

// Waiting counts the workspace's open review items.
func (v *View) Waiting() int { return v.waiting }

// WaitingOn counts the open review items about a node.
func (v *View) WaitingOn(s Seq) int { return int(v.line(s).waiting) }

// Class is what lists filter on and the overview counts by.
type Class struct {
	Kind    Kind
	Status  Status
	Tainted bool
	HasRun  bool
}

// tally counts versions by class, so that totals need no scan.
type tally [len(Kinds) * len(Statuses) * 4]int32

func (v *View) class(s Seq) int {
	return int(v.versions[s].kind)<<4 | v.statusIndex(s)<<2 | int(bit(v.Tainted(s)))<<1 | int(bit(v.HasRun(s)))
}

// Selection is a set of classes.
type Selection uint64

func Select(wanted func(Class) bool) Selection {
	var selection Selection
	for i := range len(tally{}) {
		if wanted(Class{Kinds[i>>4], Statuses[i>>2&3], i&2 != 0, i&1 != 0}) {
			selection |= 1 << i
		}
	}
	return selection
}

func (v *View) Selected(selection Selection, s Seq) bool { return selection>>v.class(s)&1 != 0 }

func (v *View) Count(selection Selection) int {
	total := 0
	for i, count := range v.tally {
		if selection>>i&1 != 0 {
			total += int(count)
		}
	}
	return total
}

func (c Class) Current() bool { return c.Status == StatusValid || c.Status == StatusStale }
