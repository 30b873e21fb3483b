package policy

import (
	"slices"

	"stale/memory/graph"
)

// Grade says what a piece of evidence is good for. A derived node has the worst grade of what it rests on.
type Grade string

const (
	Sound Grade = "sound"

	// These would be sound if a person said so.
	Unverified Grade = "unverified"
	Missing    Grade = "missing"
	InQuestion Grade = "escalated"

	// These are no support. Refused is what a person has said is not sound.
	UnderRecall Grade = "under-recall"
	Refused     Grade = "refused"
	Tainted     Grade = "tainted"
	Stale       Grade = "stale"

	// These also hold any decision that requires them.
	SuspectElsewhere Grade = "suspect-elsewhere"
	Retracted        Grade = "retracted"
	Fallen           Grade = "held"
	Suspect          Grade = "suspect"
)

// grades runs from the best to the worst.
var grades = []Grade{
	Sound,
	Unverified,
	Missing,
	InQuestion,
	UnderRecall,
	Refused,
	Tainted,
	Stale,
	SuspectElsewhere,
	Retracted,
	Fallen,
	Suspect,
}

func (g Grade) rank() int { return slices.Index(grades, g) }

func (g Grade) doubtful() bool { return g == Unverified || g == Missing || g == InQuestion }

func (g Grade) hopeful() bool { return g == Sound || g.doubtful() }

func (g Grade) fatal() bool { return g.rank() >= SuspectElsewhere.rank() }

func (g Grade) orWorse(other Grade) Grade {
	if other.rank() > g.rank() {
		return other
	}
	return g
}

// evidenceGrade is what a node comes to, as evidence for those above it.
type evidenceGrade struct {
	grade Grade
	// suspect holds what its suspect evidence measures, at any depth. Of those, open holds the
	// ones that no decision on the way has answered for.
	suspect, open []string
	// measures holds what its facts measure. Missing evidence may measure anything.
	measures []string
	anything bool
	// sources is numbered below zero for missing evidence. It is nil once there are too many to list.
	sources []graph.SourceSeq
	crowded bool
	// dirty says that it still rests on a suspect fact once the reaffirmed decisions are rebased.
	dirty bool
}

// maxSources keeps a long chain from costing the square of its length. A node with more is
// taken to share a source with every other, which can only hold more.
const maxSources = 256

func (w *evidenceGrade) addSuspicion(other *evidenceGrade) {
	w.suspect = union(w.suspect, other.suspect)
	w.open = union(w.open, other.open)
}

func (w *evidenceGrade) addMeasures(other *evidenceGrade) {
	w.measures = union(w.measures, other.measures)
	w.anything = w.anything || other.anything
}

func (w *evidenceGrade) addSources(other *evidenceGrade) {
	w.sources = union(w.sources, other.sources)
	w.crowded = w.crowded || other.crowded || len(w.sources) > maxSources
	if w.crowded {
		w.sources = nil
	}
}

func (w *evidenceGrade) speaksTo(measure string) bool { return w.anything || has(w.measures, measure) }

func (w *evidenceGrade) sharesSourceWith(other *evidenceGrade) bool {
	return w.crowded || other.crowded ||
		slices.ContainsFunc(w.sources, func(s graph.SourceSeq) bool { return has(other.sources, s) })
}

// support is a decision's evidence with its worth.
type support struct {
	Evidence
	*evidenceGrade
}

// independent returns up to want of the supports, no two of which share a source, and as many as there are.
func independent(supports []support, want int) []support {
	// Those with one source come first, and a second from the same source can add nothing.
	var candidates []support
	alone := map[graph.SourceSeq]bool{}
	for _, s := range supports {
		if len(s.sources) == 1 && !alone[s.sources[0]] {
			alone[s.sources[0]], candidates = true, append(candidates, s)
			if len(candidates) == want {
				return candidates
			}
		}
	}
	for _, s := range supports {
		if len(s.sources) != 1 &&
			!slices.ContainsFunc(s.sources, func(source graph.SourceSeq) bool { return alone[source] }) {
			candidates = append(candidates, s)
		}
	}
	// Packing sets is hard in general. Giving up finds too few, which can only hold more.
	patience := 1 << 20
	var best []support
	var extend func(chosen, rest []support)
	extend = func(chosen, rest []support) {
		if len(chosen) > len(best) {
			best = slices.Clone(chosen)
		}
		for i := 0; len(chosen)+len(rest)-i > len(best) && len(best) < want && patience > 0; i++ {
			patience--
			if !slices.ContainsFunc(chosen, func(s support) bool { return s.sharesSourceWith(rest[i].evidenceGrade) }) {
				extend(append(chosen, rest[i]), rest[i+1:])
			}
		}
	}
	extend(nil, candidates)
	return best
}
