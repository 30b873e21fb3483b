package recall

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/recall/policy"
)

// maxNamed is how many decisions or pieces of evidence a reason names, so that its length is bounded.
const maxNamed = 5

// reason words why a thing has its verdict. It names things and nodes by their ids, so it needs no text.
func (r View) reason(s graph.ThingSeq) string {
	outcome := r.File.Outcome(s)
	switch {
	case delivers(r.Record.LateDeliveries, s):
		return "Something held reached it after the recall was closed, so it is to be told."
	case r.heldLate(s) && outcome == nil:
		return "The recall never traced it. It is held because something held went into it after the recall was closed."
	case r.heldLate(s):
		return fmt.Sprintf(
			"The recall found it %s. It is held because something held went into it after the recall was closed.",
			outcome.Disposition,
		)
	case !r.Record.State.Open() && s > r.lastThing():
		return "It was recorded after the findings were fixed, and so was never judged."
	case outcome == nil:
		return r.untracedReason(s)
	}
	var sideways string
	if outcome.Shared != 0 {
		sideways = fmt.Sprintf("It shares %s with %s, which is held. ", r.ThingID(outcome.Shared), r.ThingID(outcome.Via))
	}
	switch outcome.Cause {
	case policy.ByDecision:
		return sideways + r.decidedReason(outcome)
	case policy.ByFlow:
		return fmt.Sprintf("%s went into it, and is %s.", r.ThingID(outcome.Via), outcome.Disposition)
	case policy.Alerted:
		return fmt.Sprintf("It is the %s that this recall is of.", r.Thing(s).Type)
	case policy.Raised:
		return "It was held by hand, whatever the policy finds."
	case policy.Undecided:
		return sideways + "It has no decision to judge, so a person must say whether it stands."
	case policy.Answered:
		return sideways + "A person answered that it " + standsOrNot(outcome.Disposition) + "."
	default:
		return r.passedReason(outcome)
	}
}

func (r View) untracedReason(s graph.ThingSeq) string {
	reason := "No decision about it, or about anything that went into it, rests on a suspect fact."
	if r.File.Root != 0 {
		reason = fmt.Sprintf("Nothing of %s went into it. %s", r.ThingID(r.File.Root), reason)
	}
	if _, touched := slices.BinarySearch(r.File.Blanket, s); touched {
		reason += " A blanket recall would have taken it."
	}
	return reason
}

func (r View) passedReason(outcome *policy.Outcome) string {
	pack := r.Record.Pack
	switch {
	case r.Thing(outcome.Thing).Type != pack.Recipient:
		return fmt.Sprintf("It was traced through %s, and nothing held or escalated went into it.", r.ThingID(outcome.Via))
	case r.isTold(outcome.Thing):
		return "Something held reached it, so it is to be told."
	default:
		return "Nothing held reached it, so it gets no notice."
	}
}

func (r View) isTold(recipient graph.ThingSeq) bool {
	return delivers(r.File.Deliveries, recipient) || delivers(r.Record.LateDeliveries, recipient)
}

func delivers(deliveries []policy.Delivery, recipient graph.ThingSeq) bool {
	byRecipient := func(d policy.Delivery, s graph.ThingSeq) int { return cmp.Compare(d.Recipient, s) }
	_, found := slices.BinarySearchFunc(deliveries, recipient, byRecipient)
	return found
}

// decidedReason needs one decision to stop a thing, and all of them to let it stand.
func (r View) decidedReason(outcome *policy.Outcome) string {
	if outcome.Disposition.Stops() {
		return r.judgmentReason(r.File.Judgment(outcome.Decision))
	}
	all := r.File.JudgmentsAbout(outcome.Thing)
	sentences := lists.Map(lists.First(all, maxNamed), r.judgmentReason)
	if more := len(all) - len(sentences); more > 0 {
		sentences = append(sentences, "It has "+english.Plural(more, "more reaffirmed decision", "")+".")
	}
	return strings.Join(sentences, " ")
}

func (r View) judgmentReason(j *policy.Judgment) string {
	decision := "Decision " + r.ID(j.Decision)
	needed := r.Record.Pack.MinIndependent
	switch j.Cause {
	case policy.RequiresUnsound:
		return fmt.Sprintf(
			"%s requires %s, which is %s.", decision, r.evidenceID(j.Culprit),
			GradeWords(r.File.Grade(j.Culprit, r.Record.Rulings)),
		)
	case policy.TooFewSupports:
		short := slices.DeleteFunc(slices.Clone(j.Tallies), func(t policy.Tally) bool { return len(t.Counted) >= needed })
		return fmt.Sprintf(
			"%s needs %s, and has %s.", decision, english.Plural(needed, "independent sound support", ""),
			series(short, r.tallyWords),
		)
	case policy.Doubted:
		return fmt.Sprintf(
			"%s would stand if its doubtful evidence were sound: %s.", decision,
			series(r.doubts(j), func(e policy.Evidence) string {
				return r.evidenceID(e) + " is " + GradeWords(r.File.Grade(e, r.Record.Rulings))
			}),
		)
	case policy.NothingToMeasure:
		return decision + " gives the policy nothing to count, so a person must say whether it stands."
	case policy.Answered:
		return decision + " " + standsOrNot(j.Disposition) + ", as a person answered."
	default:
		return fmt.Sprintf("%s stands on independent sound supports: %s.", decision, series(j.Tallies, r.tallyWords))
	}
}

// whyUncounted says why the policy made nothing of a sound support.
func (r View) whyUncounted(j *policy.Judgment, e policy.Evidence) string {
	tallies := j.Tallies
	node := r.File.Node(e.Node)
	fact := node != nil && node.Source != 0
	if fact {
		at := slices.IndexFunc(tallies, func(t policy.Tally) bool { return t.Measure == node.Measures })
		if at < 0 {
			return "Not counted: it says nothing of " + series(
				tallies, func(t policy.Tally) string { return MeasureWords(t.Measure) },
			)
		}
		tallies = tallies[at : at+1]
		for _, counted := range tallies[0].Counted {
			if other := r.File.Node(counted.Node); other != nil && other.Source == node.Source {
				return "Not counted: it has the same source as " + other.ID
			}
		}
	}
	switch {
	case !slices.ContainsFunc(tallies, func(t policy.Tally) bool { return len(t.Counted) < r.Record.Pack.MinIndependent }):
		return "Not needed: enough others were counted"
	case fact:
		return "Not counted: it shares a source with one that was"
	default:
		return "Not counted: it shares a source with one that was, or measures something else"
	}
}

// doubts leaves out a supporting fact that could not make up any shortfall.
func (r View) doubts(j *policy.Judgment) []policy.Evidence {
	return slices.DeleteFunc(slices.Clone(r.File.Node(j.Decision).Evidence), func(e policy.Evidence) bool {
		if grade := r.File.Grade(
			e, r.Record.Rulings,
		); grade != policy.Unverified && grade != policy.Missing &&
			grade != policy.InQuestion {
			return true
		}
		node := r.File.Node(e.Node)
		return e.Role != graph.Requires && node != nil && node.Source != 0 &&
			!slices.ContainsFunc(j.Tallies, func(t policy.Tally) bool {
				return t.Measure == node.Measures && len(t.Counted) < r.Record.Pack.MinIndependent
			})
	})
}

func (r View) tallyWords(t policy.Tally) string {
	if len(t.Counted) == 0 {
		return "none for " + MeasureWords(t.Measure)
	}
	return fmt.Sprintf(
		"%d for %s (%s)", len(t.Counted), MeasureWords(t.Measure),
		strings.Join(lists.Map(t.Counted, r.evidenceID), ", "),
	)
}

func (r View) evidenceID(e policy.Evidence) string {
	if e.Node == 0 {
		return e.Missing
	}
	return r.ID(e.Node)
}

func series[T any](all []T, word func(T) string) string {
	words := lists.Map(lists.First(all, maxNamed), word)
	if more := len(all) - len(words); more > 0 {
		words = append(words, fmt.Sprint(more, " more"))
	}
	return english.WordSeries(words, "and")
}

func standsOrNot(disposition policy.Disposition) string {
	if disposition.Stops() {
		return "does not stand"
	}
	return "stands"
}

// MeasureWords names a measure, which may be blank.
func MeasureWords(measure string) string { return cmp.Or(measure, "the unnamed measure") }

var gradeWords = map[policy.Grade]string{
	policy.UnderRecall:      "from a source under recall",
	policy.Refused:          "refused by a person",
	policy.SuspectElsewhere: "suspect in another recall",
}

// GradeWords completes "it is".
func GradeWords(grade policy.Grade) string { return cmp.Or(gradeWords[grade], string(grade)) }
