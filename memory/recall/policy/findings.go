package policy

import (
	"maps"
	"math"
	"slices"

	"stale/memory/graph"
)

type Disposition string

const (
	Held       Disposition = "held"
	Escalated  Disposition = "escalated"
	Reaffirmed Disposition = "reaffirmed"
	Unaffected Disposition = "unaffected"
)

// Dispositions runs from the worst to the best.
var Dispositions = []Disposition{Held, Escalated, Reaffirmed, Unaffected}

func (Disposition) Values() []string {
	return []string{string(Held), string(Escalated), string(Reaffirmed), string(Unaffected)}
}

func (v Disposition) WorseThan(other Disposition) bool {
	return slices.Index(Dispositions, v) < slices.Index(Dispositions, other)
}

// Stops reports whether actions about a thing with this verdict are blocked.
func (v Disposition) Stops() bool { return v == Held || v == Escalated }

// Cause says why a decision or a thing has its verdict.
type Cause string

// Causes of a decision's verdict.
const (
	// RequiresUnsound holds it for its Culprit, and TooFewSupports for one of its Tallies.
	RequiresUnsound Cause = "requires-unsound"
	TooFewSupports  Cause = "too-few-supports"
	// Doubted escalates it for evidence that is unverified, missing or escalated.
	Doubted Cause = "doubted"
	// NothingToMeasure escalates it: the suspect evidence measured nothing, or reaches it only through decisions that still stand.
	NothingToMeasure Cause = "nothing-to-measure"
	Supported        Cause = "supported"
	// Answered is a person's answer to a question about the decision or the unit itself.
	Answered Cause = "answered"
)

// Causes of a thing's verdict, as well as Answered.
const (
	// ByDecision is the verdict of its Decision, and ByFlow that of Via, which went into it.
	ByDecision Cause = "decision"
	ByFlow     Cause = "flow"
	// Alerted is the thing that the recall is of, and Raised one that somebody held by hand.
	Alerted Cause = "alerted"
	Raised  Cause = "raised"
	// Undecided is a unit reached sideways that has no decision.
	Undecided Cause = "undecided"
	// Passed is traced and unaffected: nothing held or escalated went into it, or it is a recipient.
	Passed Cause = "passed"
)

// Judgment is the verdict on a version of a decision.
type Judgment struct {
	Decision    graph.Seq   `json:"s"`
	Disposition Disposition `json:"v"`
	Cause       Cause       `json:"c"`
	Culprit     Evidence    `json:"x,omitzero"`
	Tallies     []Tally     `json:"t,omitempty"`
	// Suspect holds its supports that are suspect or rest on what is. They are set aside for as long as it is reaffirmed.
	Suspect []graph.Seq `json:"a,omitempty"`
}

// Counted returns the nodes that were counted for any measure.
func (j Judgment) Counted() (nodes []graph.Seq) {
	for _, tally := range j.Tallies {
		for _, evidence := range tally.Counted {
			if evidence.Node != 0 {
				nodes = append(nodes, evidence.Node)
			}
		}
	}
	return nodes
}

// Tally is the count for one measure. Counted holds the independent sound supports, up to the pack's minimum.
type Tally struct {
	Measure string     `json:"m,omitzero"`
	Counted []Evidence `json:"c,omitempty"`
}

// Outcome is the verdict on a traced thing, and the last step of the path that explains it.
type Outcome struct {
	Thing       graph.ThingSeq `json:"s"`
	Disposition Disposition    `json:"v"`
	Cause       Cause          `json:"c"`
	// Decision is the one that it took its verdict from, and Via the thing before it on the path.
	Decision graph.Seq      `json:"d,omitzero"`
	Via      graph.ThingSeq `json:"p,omitzero"`
	// Shared is set for a step sideways. It is the input that this and Via have in common.
	Shared graph.ThingSeq `json:"i,omitzero"`
	Hops   int32          `json:"h,omitzero"`
}

// Topic says what a question asks of a person.
type Topic string

const (
	// OnEvidence asks whether an unverified fact is sound, and OnMissing whether evidence that is not there is.
	OnEvidence Topic = "evidence"
	OnMissing  Topic = "missing"
	// OnDecision and OnUnit ask whether it still stands, where the policy has nothing to go by.
	OnDecision Topic = "decision"
	OnUnit     Topic = "unit"
)

// Key names the question on the node, missing evidence or thing with this id.
func (t Topic) Key(id string) string { return string(t) + ":" + id }

type Question struct {
	Topic Topic          `json:"topic"`
	ID    string         `json:"id"`
	Node  graph.Seq      `json:"node,omitzero"`
	Thing graph.ThingSeq `json:"thing,omitzero"`
	// Decisions holds those that wait on it directly.
	Decisions []graph.Seq `json:"decisions,omitempty"`
}

func (q Question) Key() string { return q.Topic.Key(q.ID) }

// Delivery lists what a recipient must be told of, oldest first. See HeldFlows.Named.
type Delivery struct {
	Recipient graph.ThingSeq   `json:"s"`
	Units     []graph.ThingSeq `json:"u"`
}

// Rulings holds what people and agents have decided in a recall. Each Mark keeps who, when and why.
type Rulings struct {
	// Answers is by the key of a question.
	Answers map[string]Answer                `json:"answers,omitempty"`
	Raised  map[graph.ThingSeq]graph.MarkSeq `json:"raised,omitempty"`
	Lifted  map[graph.ThingSeq]Lift          `json:"lifted,omitempty"`
	// Beside is that of the last findings for the same scope. It can be long, so it is stored only with those.
	Beside []graph.ThingSeq `json:"-"`
}

type Answer struct {
	Sound bool          `json:"sound"`
	Mark  graph.MarkSeq `json:"mark"`
}

// Lift lasts until the thing's verdict is worse than the one that was lifted.
type Lift struct {
	Disposition Disposition   `json:"verdict"`
	Mark        graph.MarkSeq `json:"mark"`
}

// Holds reports whether a thing with this verdict is to be held.
func (r Rulings) Holds(thing graph.ThingSeq, disposition Disposition) bool {
	lift, lifted := r.Lifted[thing]
	return disposition.Stops() && (!lifted || disposition.WorseThan(lift.Disposition))
}

// Ease brings each lift down to its thing's verdict, and ends it if there is nothing left to lift, so that it covers no later hold.
// It forgets a hold by hand on a unit that an amendment has left out.
func (r Rulings) Ease(file *File) {
	maps.DeleteFunc(r.Raised, func(unit graph.ThingSeq, _ graph.MarkSeq) bool { return file.Outcome(unit) == nil })
	for thing, lift := range r.Lifted {
		if disposition := file.Disposition(thing); !disposition.Stops() {
			delete(r.Lifted, thing)
		} else if lift.Disposition.WorseThan(disposition) {
			r.Lifted[thing] = Lift{disposition, lift.Mark}
		}
	}
}

// Stopped returns the things that the recall holds by these findings.
func (r Rulings) Stopped(file *File) (things []graph.ThingSeq) {
	for _, outcome := range file.Outcomes {
		if r.Holds(outcome.Thing, outcome.Disposition) {
			things = append(things, outcome.Thing)
		}
	}
	return things
}

// EndLifts ends those on the things, and on all that they went into.
func (r Rulings) EndLifts(file *File, things ...graph.ThingSeq) {
	for _, thing := range file.Onward(things...) {
		delete(r.Lifted, thing)
	}
}

// Findings is what Judge makes of a Case.
type Findings struct {
	// Judgments is in the order of the case's nodes, and Grades holds the grade of each of those nodes.
	Judgments []Judgment `json:"judgments"`
	Grades    []Grade    `json:"grades"`
	// Outcomes holds every traced thing. All others are unaffected.
	Outcomes []Outcome `json:"outcomes"`
	// Questions holds those with no answer yet.
	Questions  []Question `json:"questions"`
	Deliveries []Delivery `json:"deliveries"`
	// Beside holds the units reached sideways, oldest first.
	Beside []graph.ThingSeq `json:"beside,omitempty"`
}

// File is a case with its findings. It is never changed, so any number may read it.
type File struct {
	*Case
	Findings

	judgmentAt map[graph.Seq]int32
	outcomeAt  map[graph.ThingSeq]int32
	judgedFor  map[graph.ThingSeq][]*Judgment
}

func NewFile(c *Case, findings Findings) *File {
	f := &File{
		Case: c, Findings: findings, judgedFor: map[graph.ThingSeq][]*Judgment{},
		judgmentAt: positions(findings.Judgments, func(j *Judgment) graph.Seq { return j.Decision }),
		outcomeAt:  positions(findings.Outcomes, func(o *Outcome) graph.ThingSeq { return o.Thing }),
	}
	for i := range f.Judgments {
		for _, thing := range c.Node(f.Judgments[i].Decision).About {
			f.judgedFor[thing] = append(f.judgedFor[thing], &f.Judgments[i])
		}
	}
	return f
}

// Judgment and Outcome return nil for what was not traced.
func (f *File) Judgment(s graph.Seq) *Judgment    { return lookUp(f.Judgments, f.judgmentAt, s) }
func (f *File) Outcome(s graph.ThingSeq) *Outcome { return lookUp(f.Outcomes, f.outcomeAt, s) }

// JudgmentsAbout returns those of the traced decisions about a thing.
func (f *File) JudgmentsAbout(s graph.ThingSeq) []*Judgment { return f.judgedFor[s] }

func (f *File) Disposition(s graph.ThingSeq) Disposition {
	if outcome := f.Outcome(s); outcome != nil {
		return outcome.Disposition
	}
	return Unaffected
}

// Grade returns that of a decision's evidence.
func (f *File) Grade(evidence Evidence, rulings Rulings) Grade {
	if evidence.Node == 0 {
		return rulings.grade(OnMissing.Key(evidence.Missing), Missing)
	}
	return f.Grades[f.nodeAt[evidence.Node]]
}

func (r Rulings) grade(question string, unanswered Grade) Grade {
	switch answer, answered := r.Answers[question]; {
	case !answered:
		return unanswered
	case answer.Sound:
		return Sound
	default:
		return Refused
	}
}

// Hop is a node or a thing on a path.
type Hop struct {
	ID    string
	Node  graph.Seq
	Thing graph.ThingSeq
}

// Path runs from a suspect fact, or the thing that the recall is of, to a thing. It is empty if that was not traced.
func (f *File) Path(s graph.ThingSeq) []Hop { return f.PathEnd(s, math.MaxInt) }

// PathEnd is the last hops of Path, and costs no more than their number.
func (f *File) PathEnd(s graph.ThingSeq, most int) []Hop {
	var path []Hop
	for outcome := f.Outcome(s); outcome != nil && len(path) < most; outcome = f.Outcome(outcome.Via) {
		path = append(path, Hop{ID: f.Thing(outcome.Thing).ID, Thing: outcome.Thing})
		if outcome.Shared != 0 {
			path = append(path, Hop{ID: f.Thing(outcome.Shared).ID, Thing: outcome.Shared})
		}
		if outcome.Via == 0 {
			for step := f.Step(outcome.Decision); step != nil && len(path) < most; step = f.Step(step.Via) {
				path = append(path, Hop{ID: step.ID, Node: step.Seq})
			}
		}
	}
	slices.Reverse(path)
	return path
}
