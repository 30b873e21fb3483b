package erase

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/forecasts"
	"stale/memory/internal/paging"
	"stale/memory/lists"
)

// maxLosses is how many losses of one kind a preview lists.
const maxLosses = 50

// PreviewQuery names what would be erased. The page applies to Preview.MayRepeat.
type PreviewQuery struct {
	memory.Page

	ID string `json:"id"`
}

// Preview says what an erasure would do. After the erasure its Extent is zero, and it lists what is left to check.
type Preview struct {
	Extent

	// One of Node, Source, Thing, Recall and Observation is set.
	Node        *memory.Node
	Source      *memory.Source
	Thing       *memory.Thing
	Recall      string
	Observation string
	Basis       string
	// InScope holds the versions that would lose their text.
	InScope memory.Sample
	// Twins holds the actions that would be rejected because they repeat an action in scope.
	Twins memory.Sample
	// TakenOver holds the facts in scope that would be written again in the words of a source that confirmed them.
	TakenOver memory.Sample
	// Losses holds the first few texts of other people that would be erased too. MoreLosses counts the rest.
	Losses     []*Loss
	MoreLosses int
	// Namesakes holds the things that have the source's name, and would keep it.
	Namesakes []*memory.Thing
	Forecast  *memory.Forecast
	MayRepeat memory.NodeList
}

// LossKind says what sort of record a Loss is.
type LossKind string

const (
	LostMessage     LossKind = "message"
	LostUpload      LossKind = "upload"
	LostItem        LossKind = "review item"
	LostThing       LossKind = "thing"
	LostObservation LossKind = "observation"
	LostNote        LossKind = "note"
)

// Loss is someone else's text that is erased along with what was asked for.
type Loss struct {
	Kind LossKind
	// ID is empty for a note or an upload.
	ID string
	// SourceID and By say whose it is. Both are empty for a thing.
	SourceID, By string
	Text         string
}

// PreviewNode says what Node would do, and changes nothing.
func (s *Service) PreviewNode(ctx context.Context, caller memory.Caller, in PreviewQuery) (*Preview, error) {
	return s.preview(ctx, caller, in, scopeOfNode)
}

// PreviewSource says what Source would do, and changes nothing.
func (s *Service) PreviewSource(ctx context.Context, caller memory.Caller, in PreviewQuery) (*Preview, error) {
	return s.preview(ctx, caller, in, scopeOfSource)
}

// PreviewThing says what Thing would do, and changes nothing.
func (s *Service) PreviewThing(ctx context.Context, caller memory.Caller, in PreviewQuery) (*Preview, error) {
	return s.preview(ctx, caller, in, scopeOfThing)
}

// PreviewRecall says what Recall would do, and changes nothing.
func (s *Service) PreviewRecall(ctx context.Context, caller memory.Caller, in PreviewQuery) (*Preview, error) {
	return s.preview(ctx, caller, in, scopeOfRecall)
}

func (s *Service) preview(
	ctx context.Context, caller memory.Caller, in PreviewQuery, scopeOf scopeFinder,
) (*Preview, error) {
	if err := memory.Authorize(caller, memory.Erasers, in); err != nil {
		return nil, err
	}
	window, err := paging.WindowOf(in.Page)
	if err != nil {
		return nil, err
	}
	inspect := func(step func(*engine.View) error) error {
		read := func(v *engine.View) (struct{}, error) { return struct{}{}, step(v) }
		_, err := engine.Read(ctx, s.engine, caller, read)
		return err
	}
	plan, err := s.planErasure(ctx, caller.WorkspaceID, in.ID, scopeOf, inspect)
	if err != nil {
		return nil, err
	}
	copies, total, err := s.store.OthersCopies(ctx, caller.WorkspaceID, plan.Families, plan.ownerIDs, maxLosses)
	if err != nil {
		return nil, err
	}
	return engine.Read(ctx, s.engine, caller, func(v *engine.View) (*Preview, error) {
		preview := previewOf(v, plan)
		page, listing := paging.Cut(window, mayRepeat(v, plan), func(s graph.Seq) int64 { return int64(s) })
		preview.MayRepeat = memory.NodeList{Listing: listing, Nodes: lists.Map(page, v.ShowNode)}
		preview.MoreLosses = total - len(copies)
		for _, loss := range copies {
			preview.Losses = append(preview.Losses, withOwner(v, *loss, v.FindSource(loss.SourceID)))
		}
		listLostItems(v, preview, plan)
		listLostThings(v, preview, plan)
		listLostObservations(v, preview, plan)
		listLostNotes(v, preview, plan)
		return preview, nil
	})
}

func previewOf(v *engine.View, plan *erasurePlan) *Preview {
	versions := unerased(v, plan.Versions)
	named := engine.Decided{Node: plan.node, Source: plan.source}.Answer(v)
	preview := &Preview{
		Extent:      extentOf(v, plan),
		Node:        named.Node,
		Source:      named.Source,
		Recall:      plan.recall,
		Observation: plan.observation,
		Basis:       v.Basis(subjectOf(v, plan.Scope)),
		InScope:     v.ShowSample(versions),
		Twins:       v.ShowSample(v.Rules().Repeating(versions)),
		TakenOver:   v.ShowSample(lists.Map(plan.takeovers, func(t *takeover) graph.Seq { return t.fact })),
		Namesakes:   lists.Map(lists.First(plan.namesakes, maxLosses), v.ShowThing),
		Forecast:    forecasts.OfChanging(v, versions...),
	}
	if plan.thing != 0 {
		preview.Thing = v.ShowThing(plan.thing)
	}
	return preview
}

// withOwner returns a copy of the loss that names the source as its owner. By is set when the view fetches texts.
func withOwner(v *engine.View, loss Loss, source graph.SourceSeq) *Loss {
	if source != 0 {
		loss.SourceID = v.SourceID(source)
		v.WithSourceText(source, func(text memory.SourceText) {
			loss.By = cmp.Or(text.Name, memory.ErasedName(loss.SourceID))
		})
	}
	return &loss
}

// addLoss lists a loss, or only counts it once maxLosses of its kind are listed.
func (p *Preview) addLoss(loss *Loss) {
	listed := 0
	for _, other := range p.Losses {
		if other.Kind == loss.Kind {
			listed++
		}
	}
	if listed < maxLosses {
		p.Losses = append(p.Losses, loss)
	} else {
		p.MoreLosses++
	}
}

func listLostItems(v *engine.View, preview *Preview, plan *erasurePlan) {
	for _, item := range plan.Items {
		if !slices.Contains(plan.ownerIDs, v.SourceID(item.Source)) {
			text := cmp.Or(item.Text.Content, item.Text.Note, string(item.Kind))
			preview.addLoss(withOwner(v, Loss{Kind: LostItem, ID: item.ID, Text: text}, item.Source))
		}
	}
}

func listLostThings(v *engine.View, preview *Preview, plan *erasurePlan) {
	for _, thing := range plan.things {
		if thing != plan.thing {
			loss := &Loss{Kind: LostThing, ID: v.ThingID(thing)}
			v.WithThingText(thing, func(text memory.ThingText) { loss.Text = strings.TrimSpace(text.Name + " " + text.Email) })
			preview.addLoss(loss)
		}
	}
}

// listLostNotes lists each wording once, since one note is kept with everything that it was given for.
func listLostNotes(v *engine.View, preview *Preview, plan *erasurePlan) {
	seen := map[string]bool{"": true}
	// collector returns a function that lists a note by the writer, unless the writer's words were asked for.
	collector := func(writer graph.SourceSeq) func(note string) {
		if slices.Contains(plan.ownerIDs, v.SourceID(writer)) {
			return func(string) {}
		}
		loss := withOwner(v, Loss{Kind: LostNote}, writer)
		return func(note string) {
			if !seen[note] {
				seen[note] = true
				loss.Text = note
				preview.addLoss(loss)
			}
		}
	}
	for _, s := range plan.reasons {
		writers := v.Version(s).By
		add := collector(writers[len(writers)-1])
		v.WithNodeText(s, func(text memory.NodeText) { add(text.Note) })
	}
	marks := marksAbout(v, plan)
	// The reason for an earlier erasure stays.
	erasures := map[int64]bool{}
	for _, m := range marks {
		if v.Mark(m).Kind == graph.Erased {
			erasures[v.Mark(m).Revision] = true
		}
	}
	for _, m := range marks {
		if mark := v.Mark(m); !erasures[mark.Revision] {
			add := collector(mark.By)
			v.WithMarkText(m, func(text memory.MarkText) { add(text.Note) })
		}
	}
}
