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

type PreviewQuery struct {
	memory.Page

	ID string `json:"id"`
}

// Preview is what an erasure would do or, once its Extent is zero, what is left to look at.
type Preview struct {
	Extent

	// One of Node, Source, Thing and Recall is set.
	Node   *memory.Node
	Source *memory.Source
	Thing  *memory.Thing
	Recall string
	Basis  string
	// InScope holds the versions that would lose their text, and Twins the actions that would be rejected as repeats of them.
	InScope, Twins memory.Sample
	// TakenOver holds the doomed facts that would live on in the words of a source that confirmed them.
	TakenOver memory.Sample
	// Losses holds the first of what would go though it is someone else's, and MoreLosses counts the rest.
	Losses     []*Loss
	MoreLosses int
	// Namesakes holds the things that have the source's name, and would keep it.
	Namesakes []*memory.Thing
	Forecast  *memory.Forecast
	MayRepeat memory.NodeList
}

type LossKind string

const (
	LostMessage LossKind = "message"
	LostUpload  LossKind = "upload"
	LostItem    LossKind = "review item"
	LostThing   LossKind = "thing"
	LostNote    LossKind = "note"
)

// Loss is something of someone else's that an erasure takes with what was asked for.
type Loss struct {
	Kind LossKind
	// ID is empty for a note or an upload.
	ID string
	// SourceID and By say whose it is. Both are empty for a thing.
	SourceID, By string
	Text         string
}

func (s *Service) PreviewNode(ctx context.Context, caller memory.Caller, in PreviewQuery) (*Preview, error) {
	return s.previewErase(ctx, caller, in, scopeOfNode)
}

func (s *Service) PreviewSource(ctx context.Context, caller memory.Caller, in PreviewQuery) (*Preview, error) {
	return s.previewErase(ctx, caller, in, scopeOfSource)
}

func (s *Service) PreviewThing(ctx context.Context, caller memory.Caller, in PreviewQuery) (*Preview, error) {
	return s.previewErase(ctx, caller, in, scopeOfThing)
}

func (s *Service) PreviewRecall(ctx context.Context, caller memory.Caller, in PreviewQuery) (*Preview, error) {
	return s.previewErase(ctx, caller, in, scopeOfRecall)
}

func (s *Service) previewErase(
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
		_, err := engine.Read(ctx, s.engine, caller, func(v *engine.View) (struct{}, error) { return struct{}{}, step(v) })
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
			preview.Losses = append(preview.Losses, credit(v, *loss, v.FindSource(loss.SourceID)))
		}
		listLostItems(v, preview, plan)
		listLostThings(v, preview, plan)
		listLostNotes(v, preview, plan)
		return preview, nil
	})
}

func previewOf(v *engine.View, plan *erasurePlan) *Preview {
	versions := unerased(v, plan.Versions)
	named := engine.Decided{Node: plan.node, Source: plan.source}.Answer(v)
	preview := &Preview{
		Extent: extentOf(v, plan), Node: named.Node, Source: named.Source, Recall: plan.recall,
		Basis:     v.Basis(subjectOf(v, plan.Scope)),
		InScope:   v.ShowSample(versions),
		Twins:     v.ShowSample(v.Rules().Repeating(versions)),
		TakenOver: v.ShowSample(lists.Map(plan.takeovers, func(t *takeover) graph.Seq { return t.fact })),
		Namesakes: lists.Map(lists.First(plan.namesakes, maxLosses), v.ShowThing),
		Forecast:  forecasts.OfChanging(v, versions...),
	}
	if plan.thing != 0 {
		preview.Thing = v.ShowThing(plan.thing)
	}
	return preview
}

// credit names whose a loss is, once the reading is filled.
func credit(v *engine.View, loss Loss, source graph.SourceSeq) *Loss {
	if source != 0 {
		loss.SourceID = v.SourceID(source)
		v.WithSourceText(
			source, func(text memory.SourceText) { loss.By = cmp.Or(text.Name, memory.ErasedName(loss.SourceID)) },
		)
	}
	return &loss
}

// add lists a loss, or only counts it once there are many of its kind.
func (p *Preview) add(loss *Loss) {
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
			preview.add(credit(v, Loss{Kind: LostItem, ID: item.ID, Text: text}, item.Source))
		}
	}
}

func listLostThings(v *engine.View, preview *Preview, plan *erasurePlan) {
	for _, thing := range plan.things {
		if thing != plan.thing {
			loss := &Loss{Kind: LostThing, ID: v.ThingID(thing)}
			v.WithThingText(thing, func(text memory.ThingText) { loss.Text = strings.TrimSpace(text.Name + " " + text.Email) })
			preview.add(loss)
		}
	}
}

// listLostNotes lists each wording once, since one note is kept with everything that it was given for.
func listLostNotes(v *engine.View, preview *Preview, plan *erasurePlan) {
	seen := map[string]bool{"": true}
	collect := func(writer graph.SourceSeq) func(note string) {
		if slices.Contains(plan.ownerIDs, v.SourceID(writer)) {
			return func(string) {}
		}
		loss := credit(v, Loss{Kind: LostNote}, writer)
		return func(note string) {
			if !seen[note] {
				seen[note] = true
				loss.Text = note
				preview.add(loss)
			}
		}
	}
	for _, s := range plan.reasons {
		writers := v.Version(s).By
		add := collect(writers[len(writers)-1])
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
			add := collect(mark.By)
			v.WithMarkText(m, func(text memory.MarkText) { add(text.Note) })
		}
	}
}
