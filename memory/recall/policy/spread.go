package policy

import (
	"cmp"
	"maps"
	"slices"

	"stale/memory/graph"
)

// outcomes holds the verdict on each traced thing.
type outcomes map[graph.ThingSeq]Outcome

// offer keeps the worse verdict, and for equal ones the earlier offer. It reports whether it kept this one.
func (o outcomes) offer(outcome Outcome) bool {
	known, traced := o[outcome.Thing]
	if traced && !outcome.Disposition.WorseThan(known.Disposition) {
		return false
	}
	o[outcome.Thing] = outcome
	return true
}

// spread gives things the verdicts of their decisions, and carries those along the flows.
func (j *judge) spread() {
	found := outcomes{}
	for _, outcome := range j.before {
		if outcome.Disposition == Held {
			found.offer(outcome)
		}
	}
	if j.Root != 0 {
		found.offer(Outcome{Thing: j.Root, Disposition: Held, Cause: Alerted})
	}
	j.takeFromDecisions(found, j.findings.Judgments)
	if len(j.beside) > 0 {
		decided := outcomes{}
		j.takeFromDecisions(decided, j.settledJudgments())
		j.findings.Beside = slices.Sorted(maps.Keys(j.beside))
		for _, s := range j.findings.Beside {
			if decided[s].Thing == 0 && found[s].Disposition != Held {
				found.offer(j.undecided(j.beside[s]))
			}
		}
	}
	j.carry(found, Dispositions...)
	for s := range j.rulings.Raised {
		// One that was reached sideways waits for that step, so as not to start another.
		if outcome, traced := found[s]; traced || j.last && j.Thing(s) != nil {
			// Its path starts anew, since what flowed into it may now be held through it.
			outcome.Thing, outcome.Disposition, outcome.Cause = s, Held, Raised
			if outcome.Via != 0 {
				outcome.Via = 0
				outcome.Shared = 0
				outcome.Hops = 0
			}
			found.offer(outcome)
		}
	}
	if len(j.rulings.Raised) > 0 {
		j.carry(found, Held)
	}
	j.findings.Outcomes = slices.SortedFunc(
		maps.Values(found), func(a, b Outcome) int { return cmp.Compare(a.Thing, b.Thing) },
	)
	j.findings.Deliveries = j.deliveries(found)
}

func (j *judge) settledJudgments() []Judgment {
	return slices.DeleteFunc(
		slices.Clone(j.findings.Judgments),
		func(judgment Judgment) bool { return j.Node(judgment.Decision).Unsettled },
	)
}

func (j *judge) takeFromDecisions(found outcomes, judgments []Judgment) {
	for _, judgment := range judgments {
		node := j.Node(judgment.Decision)
		// A decision that was reached sideways has the path of the first unit by which it was.
		var entry Outcome
		if step := j.Step(node.Seq); step != nil {
			entry.Hops = step.Hops + 1
		} else {
			entry = j.beside[node.About[slices.IndexFunc(node.About, func(s graph.ThingSeq) bool { return j.beside[s].Thing != 0 })]]
		}
		for _, s := range node.About {
			outcome := cmp.Or(j.beside[s], entry)
			outcome.Thing = s
			outcome.Disposition = judgment.Disposition
			outcome.Cause = ByDecision
			outcome.Decision = node.Seq
			if j.Thing(s).Type == j.pack.Recipient {
				outcome.Disposition = Unaffected
				outcome.Cause = Passed
			}
			found.offer(outcome)
		}
	}
}

func (j *judge) undecided(outcome Outcome) Outcome {
	question := Question{Topic: OnUnit, ID: j.Thing(outcome.Thing).ID, Thing: outcome.Thing}
	switch j.rulings.grade(question.Key(), InQuestion) {
	case Sound:
		outcome.Disposition = Reaffirmed
		outcome.Cause = Answered
	case Refused:
		outcome.Disposition = Held
		outcome.Cause = Answered
	default:
		outcome.Disposition = Escalated
		outcome.Cause = Undecided
		j.ask(question, 0)
	}
	return outcome
}

// carry goes breadth first from the things that have each verdict, the worst verdict first.
// What does not stop a thing only traces the next.
func (j *judge) carry(found outcomes, verdicts ...Disposition) {
	for _, disposition := range verdicts {
		var queue []Outcome
		for i := range j.Things {
			if outcome := found[j.Things[i].Seq]; outcome.Disposition == disposition {
				queue = append(queue, outcome)
			}
		}
		slices.SortStableFunc(queue, func(a, b Outcome) int { return cmp.Compare(a.Hops, b.Hops) })
		for at := 0; at < len(queue); at++ {
			from := queue[at]
			if j.Thing(from.Thing).Type == j.pack.Recipient {
				continue
			}
			for _, s := range j.Thing(from.Thing).Into {
				next := Outcome{Thing: s, Disposition: disposition, Cause: ByFlow, Via: from.Thing, Hops: from.Hops + 1}
				if !disposition.Stops() || j.Thing(s).Type == j.pack.Recipient {
					next.Disposition = Unaffected
					next.Cause = Passed
				}
				if found.offer(next) && next.Disposition == disposition {
					queue = append(queue, next)
				}
			}
		}
	}
}

// stepSideways returns the units with no verdict that share an input with a held one. A verdict
// that comes only from unsettled decisions spares no unit the step, and nor does one that
// came after the step had reached it, which could otherwise take the place of a worse one.
func (j *judge) stepSideways() map[graph.ThingSeq]Outcome {
	file := NewFile(j.Case, j.findings)
	beside := map[graph.ThingSeq]Outcome{}
	settled := outcomes{}
	j.takeFromDecisions(settled, j.settledJudgments())
	j.carry(settled, Escalated)
	open := func(s graph.ThingSeq) bool {
		return has(j.rulings.Beside, s) ||
			file.Disposition(s) != Held && cmp.Or(settled[s].Disposition, Unaffected) == Unaffected
	}
	for _, input := range j.Things {
		units := slices.DeleteFunc(
			slices.Clone(input.Into), func(s graph.ThingSeq) bool { return j.Thing(s).Type != j.pack.Unit },
		)
		held := slices.DeleteFunc(slices.Clone(units), func(s graph.ThingSeq) bool { return file.Disposition(s) != Held })
		for _, s := range units {
			if at := slices.IndexFunc(
				held, func(other graph.ThingSeq) bool { return other != s },
			); at >= 0 && open(s) &&
				beside[s].Thing == 0 {
				beside[s] = Outcome{Thing: s, Via: held[at], Shared: input.Seq, Hops: file.Outcome(held[at]).Hops + 2}
			}
		}
	}
	return beside
}
