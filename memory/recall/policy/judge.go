package policy

import (
	"slices"

	"stale/memory/graph"
)

// judge goes through a case once, root first.
type judge struct {
	*Case

	pack    Pack
	rulings Rulings
	// beside holds the units reached sideways, each with the last step of its path.
	beside map[graph.ThingSeq]Outcome
	// before holds the outcomes from before the step sideways. What was held then keeps its path, which the step's paths begin with.
	before []Outcome
	// last says that no step sideways follows.
	last bool

	findings Findings
	worths   []evidenceGrade
	missing  map[string]*evidenceGrade
	asked    map[string]int
	// searched holds the derived nodes whose doubts have been put as questions.
	searched map[graph.Seq]bool
}

// Judge gives each traced decision and thing its verdict.
func Judge(c *Case, pack Pack, sideways bool, rulings Rulings) Findings {
	j := (&judge{Case: c, pack: pack, rulings: rulings, last: !sideways}).run()
	if !sideways {
		return j.findings
	}
	return (&judge{Case: c, pack: pack, rulings: rulings, beside: j.stepSideways(), before: j.findings.Outcomes, last: true}).run().findings
}

func (j *judge) run() *judge {
	j.worths = make([]evidenceGrade, len(j.Nodes))
	j.missing = map[string]*evidenceGrade{}
	j.asked = map[string]int{}
	j.searched = map[graph.Seq]bool{}
	j.findings.Grades = make([]Grade, len(j.Nodes))
	for i := range j.Nodes {
		j.worths[i] = j.weigh(&j.Nodes[i])
		j.findings.Grades[i] = j.worths[i].grade
	}
	j.spread()
	return j
}

func (j *judge) weigh(n *Node) evidenceGrade {
	if n.Source != 0 {
		return j.weighFact(n)
	}
	evidence := j.evidenceOf(n)
	beside := slices.ContainsFunc(n.About, func(s graph.ThingSeq) bool { return j.beside[s].Thing != 0 })
	shaken := n.Reach == Later &&
		slices.ContainsFunc(evidence, func(s support) bool { return s.dirty || s.grade == Fallen || s.grade == InQuestion })
	if n.Reach == Exposed || beside || shaken {
		return j.weighDecision(n, evidence, beside)
	}
	w := evidenceGrade{grade: Sound.orWorse(n.Flaw)}
	for _, s := range evidence {
		if s.Role != graph.SetAside {
			w.grade = w.grade.orWorse(s.grade)
			w.dirty = w.dirty || s.dirty
			w.addSuspicion(s.evidenceGrade)
			w.addMeasures(s.evidenceGrade)
			w.addSources(s.evidenceGrade)
		}
	}
	return w
}

func (j *judge) weighFact(n *Node) evidenceGrade {
	w := evidenceGrade{grade: Sound.orWorse(n.Flaw), measures: []string{n.Measures}, sources: []graph.SourceSeq{n.Source}}
	if n.Unverified {
		w.grade = w.grade.orWorse(j.rulings.grade(OnEvidence.Key(n.ID), Unverified))
	}
	if w.grade == Suspect {
		w.suspect = w.measures
		w.open = w.measures
		w.dirty = true
	}
	return w
}

func (j *judge) evidenceOf(n *Node) []support {
	evidence := make([]support, len(n.Evidence))
	for i, e := range n.Evidence {
		if e.Node != 0 {
			evidence[i] = support{e, &j.worths[j.nodeAt[e.Node]]}
			continue
		}
		if j.missing[e.Missing] == nil {
			ownSource := graph.SourceSeq(-1 - len(j.missing))
			j.missing[e.Missing] = &evidenceGrade{
				grade:    j.rulings.grade(OnMissing.Key(e.Missing), Missing),
				anything: true,
				sources:  []graph.SourceSeq{ownSource},
			}
		}
		evidence[i] = support{e, j.missing[e.Missing]}
	}
	return evidence
}

// weighDecision judges a decision, and returns what it is then worth to those that rest on it.
func (j *judge) weighDecision(n *Node, evidence []support, beside bool) evidenceGrade {
	var w evidenceGrade
	for _, s := range evidence {
		w.addSuspicion(s.evidenceGrade)
	}
	asked := w
	if beside {
		asked.addSuspicion(&evidenceGrade{suspect: j.Measures, open: j.Measures})
	}
	judgment := j.decide(n, evidence, asked.suspect, asked.open, beside && j.Unmeasured)
	w.grade = map[Disposition]Grade{Held: Fallen, Escalated: InQuestion, Reaffirmed: Sound}[judgment.Disposition].orWorse(
		n.Flaw,
	)
	for _, s := range evidence {
		if s.grade == Sound || s.grade.doubtful() && judgment.Disposition == Escalated {
			w.addMeasures(s.evidenceGrade)
		}
		switch {
		case !s.dirty:
			w.addSources(s.evidenceGrade)
			// It stays a parent, so what makes it stale or tainted does the same to the decision.
			if s.Role != graph.SetAside &&
				(s.grade == Tainted || s.grade == Stale || s.grade == Retracted || s.grade == SuspectElsewhere) {
				w.grade = w.grade.orWorse(s.grade)
			}
		case s.Role == graph.Requires:
			w.dirty = true
		default:
			judgment.Suspect = append(judgment.Suspect, s.Node)
			w.dirty = w.dirty || judgment.Disposition != Reaffirmed
		}
	}
	if judgment.Disposition != Held {
		w.open = nil
	}
	j.findings.Judgments = append(j.findings.Judgments, judgment)
	return w
}

// decide is the policy. measures holds what the decision's suspect evidence measures, and open
// those of them that no decision beneath it has answered for. If unmeasured, counting cannot reaffirm it without a person's word.
func (j *judge) decide(n *Node, evidence []support, measures, open []string, unmeasured bool) Judgment {
	judgment := Judgment{Decision: n.Seq}
	rule := func(disposition Disposition, cause Cause) Judgment {
		judgment.Disposition = disposition
		judgment.Cause = cause
		return judgment
	}
	required := Sound
	var doubts []support
	for _, s := range evidence {
		if s.Role == graph.Requires && s.grade.rank() > required.rank() {
			required = s.grade
			judgment.Culprit = s.Evidence
		}
		if s.Role == graph.Requires && s.grade.doubtful() {
			doubts = append(doubts, s)
		}
	}
	if required.fatal() || !required.hopeful() && len(measures) > 0 {
		return rule(Held, RequiresUnsound)
	}
	hopeless := false
	unmeasured = unmeasured || len(measures) == 0
	stands := j.rulings.grade(OnDecision.Key(n.ID), InQuestion) == Sound
	for _, measure := range measures {
		hoped := slices.DeleteFunc(slices.Clone(evidence), func(s support) bool {
			return s.Role == graph.Requires || !s.grade.hopeful() || !s.speaksTo(measure)
		})
		counted := independent(
			slices.DeleteFunc(slices.Clone(hoped), func(s support) bool { return s.grade != Sound }),
			j.pack.MinIndependent,
		)
		tally := Tally{Measure: measure}
		for _, s := range counted {
			tally.Counted = append(tally.Counted, s.Evidence)
		}
		judgment.Tallies = append(judgment.Tallies, tally)
		switch {
		case len(counted) == j.pack.MinIndependent:
		case stands && !has(open, measure):
			// It would stand if the doubtful supports were refused, so they are no reason to ask.
			unmeasured = true
		case len(independent(hoped, j.pack.MinIndependent)) == j.pack.MinIndependent:
			doubts = append(doubts, slices.DeleteFunc(hoped, func(s support) bool { return s.grade == Sound })...)
		case has(open, measure):
			hopeless = true
		default:
			unmeasured = true
		}
	}
	said := Sound
	if unmeasured {
		said = j.rulings.grade(OnDecision.Key(n.ID), InQuestion)
	}
	switch {
	case hopeless:
		return rule(Held, TooFewSupports)
	case said == Refused:
		return rule(Held, Answered)
	case said == Sound && !required.hopeful():
		return rule(Held, RequiresUnsound)
	}
	j.askAbout(doubts, n.Seq)
	switch {
	case said == InQuestion:
		j.ask(Question{Topic: OnDecision, ID: n.ID, Node: n.Seq}, n.Seq)
		return rule(Escalated, NothingToMeasure)
	case len(doubts) > 0:
		return rule(Escalated, Doubted)
	case unmeasured:
		return rule(Reaffirmed, Answered)
	default:
		return rule(Reaffirmed, Supported)
	}
}

// askAbout puts a question on each unverified or missing piece beneath the doubts. An escalated
// decision among them has asked its own.
func (j *judge) askAbout(doubts []support, decision graph.Seq) {
	for len(doubts) > 0 {
		doubt := doubts[0]
		doubts = doubts[1:]
		switch node := j.Node(doubt.Node); {
		case !doubt.grade.doubtful():
		case node == nil:
			j.ask(Question{Topic: OnMissing, ID: doubt.Missing}, decision)
		case node.Source != 0:
			j.ask(Question{Topic: OnEvidence, ID: node.ID, Node: node.Seq}, decision)
		case !j.searched[node.Seq]:
			j.searched[node.Seq] = true
			doubts = append(doubts, j.evidenceOf(node)...)
		}
	}
	j.searched[decision] = true
}

func (j *judge) ask(question Question, decision graph.Seq) {
	at, asked := j.asked[question.Key()]
	if !asked {
		at = len(j.findings.Questions)
		j.asked[question.Key()] = len(j.findings.Questions)
		j.findings.Questions = append(j.findings.Questions, question)
	}
	if waiting := &j.findings.Questions[at].Decisions; decision != 0 &&
		(len(*waiting) == 0 || (*waiting)[len(*waiting)-1] != decision) {
		*waiting = append(*waiting, decision)
	}
}
