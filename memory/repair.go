package memory

import (
	"context"
	"slices"

	"stale/memory/graph"
	"stale/memory/lists"
)

// RepairQuery asks for the work that one change caused. Its page is of that work.
type RepairQuery struct {
	Page

	// Cause is the ref of a version that changed, or of one that it made stale. If it is empty or fully
	// repaired, the oldest cause that holds up an action and can be worked on is opened, or else the oldest.
	Cause string `json:"cause,omitzero"`
	// From is the ref of the step that the person last worked on. The page that goes on from there is opened.
	From string `json:"from,omitzero"`
}

// Repair is the plan, divided by cause, with one cause opened.
type Repair struct {
	// Causes holds those around the open one, oldest first. Earlier and Later are the refs of the nearest left out.
	Causes         []Fallout
	CausesTotal    int
	Earlier, Later string
	// Stale counts the steps of all causes.
	Stale int
	// Open is nil when nothing is stale.
	Open *OpenFallout
}

// Fallout is a change, and how far its repair has come.
type Fallout struct {
	// Move has the version that the stale nodes rest on as its Node. For a fact, the rest is of its latest change.
	*Move

	Left, Done, Actions int
}

// OpenFallout is a Fallout with a page of its steps.
type OpenFallout struct {
	Fallout
	Listing

	// Newest is the last version of what changed, and nil if that is the one that was retracted.
	Newest *Node
	Layers []RepairLayer
	Shown  int
	// Current is the id of the step to work on next. It is empty when only steps that were passed over are left.
	Current   string
	Prospects Prospects
	// Basis covers the steps on this page.
	Basis string
	// MaySweep says that the caller could recheck some of its steps as they stand.
	MaySweep bool
}

type RepairLayer struct {
	Layer int32
	Cards []RepairCard
	// Total counts the layer's steps on all pages.
	Total int
}

type RepairCard struct {
	Step

	// Waits says that there is nothing to decide until a lower layer is done.
	Waits bool
	Edits []Edit
}

// Prospects says what would become of the actions that some work reaches.
type Prospects struct {
	// First holds a few of them, led by those that would be allowed.
	First        []Prospect
	Freed, Total int
}

type Prospect struct {
	Action *Node
	// Remains is a reason for which it would still be blocked, and empty if it would be allowed.
	Remains graph.Reason
}

const (
	causesAtOnce   = 20
	cardsAtOnce    = 15
	changesPerCard = 3
	maxProspects   = 6
)

func (s *Service) Repair(ctx context.Context, caller Caller, in RepairQuery) (*Repair, error) {
	in.Limit = cardsAtOnce
	return query(ctx, s, caller, in, func(r *reading) (*Repair, error) {
		page, err := in.window()
		fallouts := r.Fallouts()
		if err != nil || len(fallouts) == 0 {
			return &Repair{}, err
		}
		open := r.falloutOf(in.Cause)
		from := r.Find(splitRef(in.From))
		if open < 0 {
			urgent := func(f graph.Fallout) bool { return f.Actions > 0 && f.Steps[0].Layer == 0 }
			open, page.after = max(0, slices.IndexFunc(fallouts, urgent)), 0
			from = 0
		}
		start := open - open%causesAtOnce
		end := min(start+causesAtOnce, len(fallouts))
		repair := &Repair{
			Causes: lists.Map(fallouts[start:end], r.fallout), CausesTotal: len(fallouts),
			Stale: len(r.Plan()), Open: r.resumeFallout(fallouts[open], page, from),
		}
		if start > 0 {
			repair.Earlier = r.Ref(fallouts[start-1].Cause)
		}
		if end < len(fallouts) {
			repair.Later = r.Ref(fallouts[end].Cause)
		}
		return repair, nil
	})
}

// falloutOf returns the position of the fallout that has the version as its cause or as a step, or -1.
func (r *reading) falloutOf(ref string) int {
	named := r.Find(splitRef(ref))
	return slices.IndexFunc(r.Fallouts(), func(f graph.Fallout) bool {
		return f.Cause == named || r.Status(named) == graph.StatusStale && slices.ContainsFunc(f.Steps, func(step graph.Step) bool { return step.Seq == named })
	})
}

func (r *reading) fallout(f graph.Fallout) Fallout {
	change := f.Move
	if r.Kind(f.Cause) == graph.Fact {
		// The fact may have changed again, and a recheck rests on what it says now.
		change = r.LatestChange(f.Cause)
	}
	move := r.move(change)
	if change.Version != f.Cause {
		move.Node = r.node(f.Cause)
	}
	return Fallout{Move: move, Left: len(f.Steps), Done: f.Done, Actions: f.Actions}
}

// resumeFallout opens a fallout where the work on a version left off, or at the window if that is zero.
func (r *reading) resumeFallout(f graph.Fallout, w window, from graph.Seq) *OpenFallout {
	if from == 0 {
		open := r.openFallout(f, w)
		open.Current = open.Layers[0].Cards[0].ID
		return open
	}
	next := r.placeAfter(f.Steps, from)
	pageStart := min(next, len(f.Steps)-1) / w.limit * w.limit
	w.after = 0
	if pageStart > 0 {
		w.after = stepKey(f.Steps[pageStart-1])
	}
	open := r.openFallout(f, w)
	if next < len(f.Steps) {
		open.Current = r.ID(f.Steps[next].Seq)
	}
	return open
}

// placeAfter returns the position of a node that is still to do, or else of the step that followed it
// in the first layer. The steps before that one were passed over.
func (r *reading) placeAfter(steps []graph.Step, from graph.Seq) int {
	newest := r.Newest(from)
	if at := slices.IndexFunc(steps, func(step graph.Step) bool { return step.Seq == newest }); at >= 0 {
		return at
	}
	at, _ := slices.BinarySearchFunc(steps, graph.Step{Seq: from}, graph.Step.Compare)
	return at
}

func (r *reading) openFallout(f graph.Fallout, w window) *OpenFallout {
	steps, listing := pageOf(w, f.Steps, stepKey)
	if len(steps) == 0 {
		steps, listing = pageOf(window{limit: w.limit}, f.Steps, stepKey)
	}
	open := &OpenFallout{
		Fallout: r.fallout(f), Listing: listing, Shown: len(steps), Prospects: r.prospects(r.firewall().AfterRecheck(f.Steps)),
		Basis:    r.Basis(r.subjectOfSteps(steps)),
		MaySweep: r.mayEdit() && slices.ContainsFunc(layerOf(f.Steps, 0), func(step graph.Step) bool { return !step.NeedsPerson }),
	}
	if newest := r.Newest(f.Cause); newest != f.Cause {
		open.Newest = r.node(newest)
	}
	for i, planned := range steps {
		if i == 0 || planned.Layer != steps[i-1].Layer {
			open.Layers = append(open.Layers, RepairLayer{Layer: planned.Layer, Total: len(layerOf(f.Steps, planned.Layer))})
		}
		layer := &open.Layers[len(open.Layers)-1]
		layer.Cards = append(layer.Cards, RepairCard{r.stepWith(planned, changesPerCard), planned.Layer > 0 && !planned.NeedsPerson, r.edits(planned.Seq)})
	}
	return open
}

func layerOf(steps []graph.Step, layer int32) []graph.Step {
	start, _ := slices.BinarySearchFunc(steps, graph.Step{Layer: layer}, graph.Step.Compare)
	end, _ := slices.BinarySearchFunc(steps, graph.Step{Layer: layer + 1}, graph.Step.Compare)
	return steps[start:end]
}

func (r *reading) subjectOfSteps(steps []graph.Step) graph.Subject {
	var versions []graph.Seq
	for _, step := range steps {
		versions = append(versions, r.SubjectOf(step.Seq).Versions...)
	}
	return graph.Subject{Versions: distinct(versions)}
}

func (r *reading) prospects(all []graph.Prospect) Prospects {
	prospects := Prospects{Total: len(all)}
	for i, p := range all {
		if p.Remains == "" {
			prospects.Freed++
		}
		if i < maxProspects {
			prospects.First = append(prospects.First, Prospect{r.node(p.Action), p.Remains})
		}
	}
	return prospects
}
