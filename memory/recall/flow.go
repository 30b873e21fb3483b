package recall

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/recall/policy"
)

// Flow is a recall in groups: its suspect facts, then its decisions and each of the pack's types by
// verdict. Its size depends on the pack alone.
type Flow struct {
	// Groups is by stage, and then the worst verdict first.
	Groups []*FlowGroup
	// Links joins groups, by their places, along the stored paths. Each leads to a later stage.
	Links [][2]int
	// Undrawn counts the traced things whose type is not one of the pack's.
	Undrawn int
}

// The stages before those of the pack's types.
const (
	FactStage = iota
	DecisionStage
	firstThingStage
)

type FlowGroup struct {
	Stage int
	// Noun is fact, decision or a type of thing.
	Noun string
	// Disposition is held for the suspect facts, and for the recipients that something held reached.
	Disposition policy.Disposition
	Count       int
	// First holds the ids of its first few.
	First []string
}

const flowExamples = 3

func (s *Service) Flow(ctx context.Context, caller memory.Caller, in memory.IDQuery) (*Flow, error) {
	return Read(ctx, s, caller, in, in.ID, func(r View) (*Flow, error) { return r.flow(), nil })
}

// flowPlace orders the groups. Its rank is the verdict's place in policy.Verdicts.
type flowPlace struct{ stage, rank int }

func placeFor(stage int, disposition policy.Disposition) flowPlace {
	return flowPlace{stage, slices.Index(policy.Dispositions, disposition)}
}

func (p flowPlace) compare(other flowPlace) int {
	return cmp.Or(p.stage-other.stage, p.rank-other.rank)
}

type flowBuilder struct {
	groups map[flowPlace]*FlowGroup
	links  map[[2]flowPlace]bool
}

func (b flowBuilder) add(at flowPlace, noun, id string) {
	if b.groups[at] == nil {
		b.groups[at] = &FlowGroup{Stage: at.stage, Noun: noun, Disposition: policy.Dispositions[at.rank]}
	}
	group := b.groups[at]
	group.Count++
	if group.Count <= flowExamples {
		group.First = append(group.First, id)
	}
}

func (b flowBuilder) link(from, to flowPlace) {
	if from.stage < to.stage {
		b.links[[2]flowPlace{from, to}] = true
	}
}

func (r View) flow() *Flow {
	flow := &Flow{}
	b := flowBuilder{map[flowPlace]*FlowGroup{}, map[[2]flowPlace]bool{}}
	facts := placeFor(FactStage, policy.Held)
	for _, fact := range r.SuspectFacts() {
		b.add(facts, string(graph.Fact), r.ID(fact))
	}
	for _, judgment := range r.File.Judgments {
		at := placeFor(DecisionStage, judgment.Disposition)
		b.add(at, string(graph.Decision), r.ID(judgment.Decision))
		if r.File.Step(judgment.Decision) != nil {
			b.link(facts, at)
		}
	}
	for _, s := range r.ThingsByVerdict(func(graph.ThingSeq) bool { return true }) {
		at, drawn := r.flowPlace(s)
		if !drawn {
			flow.Undrawn++
			continue
		}
		b.add(at, r.Thing(s).Type, r.ThingID(s))
		outcome := r.File.Outcome(s)
		if outcome == nil {
			continue
		}
		if judgment := r.File.Judgment(outcome.Decision); judgment != nil {
			b.link(placeFor(DecisionStage, judgment.Disposition), at)
		}
		if from, drawn := r.flowPlace(outcome.Via); drawn {
			b.link(from, at)
		}
	}
	places := slices.SortedFunc(maps.Keys(b.groups), flowPlace.compare)
	for i, from := range places {
		flow.Groups = append(flow.Groups, b.groups[from])
		for j, to := range places {
			if b.links[[2]flowPlace{from, to}] {
				flow.Links = append(flow.Links, [2]int{i, j})
			}
		}
	}
	return flow
}

func (r View) flowPlace(s graph.ThingSeq) (at flowPlace, drawn bool) {
	stage := slices.Index(r.Record.Pack.Types, r.Thing(s).Type)
	disposition := r.File.Disposition(s)
	if r.isTold(s) {
		disposition = policy.Held
	}
	return placeFor(firstThingStage+stage, disposition), stage >= 0
}

// SuspectFacts reads the stored paths, since a closed recall has no marks left.
func (r View) SuspectFacts() []graph.Seq {
	var facts []graph.Seq
	for _, step := range r.File.Steps {
		if step.Hops == 0 {
			facts = append(facts, step.Seq)
		}
	}
	return facts
}
