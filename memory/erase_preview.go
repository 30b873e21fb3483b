package memory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"stale/memory/graph"
	"stale/memory/lists"
)

// maxLosses is how many losses of one kind a preview lists.
const maxLosses = 50

type ErasePreviewQuery struct {
	Page

	ID string `json:"id"`
}

// ErasePreview is what an erasure would do or, once its Extent is zero, what is left to look at.
type ErasePreview struct {
	Extent

	// One of Node, Source, Thing and Recall is set.
	Node   *Node
	Source *Source
	Thing  *Thing
	Recall string
	Basis  string
	// Doomed holds the versions that would lose their text, and Twins the actions that would be rejected as repeats of them.
	Doomed, Twins Sample
	// TakenOver holds the doomed facts that would live on in the words of a source that confirmed them.
	TakenOver Sample
	// Losses holds the first of what would go though it is someone else's, and MoreLosses counts the rest.
	Losses     []*Loss
	MoreLosses int
	// Namesakes holds the things that have the source's name, and would keep it.
	Namesakes []*Thing
	Forecast  *Forecast
	MayRepeat NodeList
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

func (s *Service) PreviewEraseNode(ctx context.Context, caller Caller, in ErasePreviewQuery) (*ErasePreview, error) {
	return s.previewErase(ctx, caller, in, (*reading).doomNode)
}

func (s *Service) PreviewEraseSource(ctx context.Context, caller Caller, in ErasePreviewQuery) (*ErasePreview, error) {
	return s.previewErase(ctx, caller, in, (*reading).doomSource)
}

func (s *Service) PreviewEraseThing(ctx context.Context, caller Caller, in ErasePreviewQuery) (*ErasePreview, error) {
	return s.previewErase(ctx, caller, in, (*reading).doomThing)
}

func (s *Service) PreviewEraseRecall(ctx context.Context, caller Caller, in ErasePreviewQuery) (*ErasePreview, error) {
	return s.previewErase(ctx, caller, in, (*reading).doomRecall)
}

func (s *Service) previewErase(ctx context.Context, caller Caller, in ErasePreviewQuery, doom dooming) (*ErasePreview, error) {
	if err := admit(caller, erasers, in); err != nil {
		return nil, err
	}
	window, err := in.window()
	if err != nil {
		return nil, err
	}
	inspect := func(step func(*reading) error) error {
		_, err := read(ctx, s, caller, func(r *reading) (struct{}, error) { return struct{}{}, step(r) })
		return err
	}
	plan, err := s.planErasure(ctx, caller.WorkspaceID, in.ID, doom, inspect)
	if err != nil {
		return nil, err
	}
	copies, total, err := s.ledger.OthersCopies(ctx, caller.WorkspaceID, plan.Families, plan.ownerIDs, maxLosses)
	if err != nil {
		return nil, err
	}
	return read(ctx, s, caller, func(r *reading) (*ErasePreview, error) {
		preview := r.erasePreview(plan)
		page, listing := pageOf(window, r.mayRepeat(plan), func(s graph.Seq) int64 { return int64(s) })
		preview.MayRepeat = NodeList{listing, lists.Map(page, r.node)}
		preview.MoreLosses = total - len(copies)
		for _, loss := range copies {
			preview.Losses = append(preview.Losses, r.credit(*loss, r.FindSource(loss.SourceID)))
		}
		r.listLostItems(preview, plan)
		r.listLostThings(preview, plan)
		r.listLostNotes(preview, plan)
		return preview, nil
	})
}

func (r *reading) erasePreview(plan *erasurePlan) *ErasePreview {
	versions := r.unerased(plan.Versions)
	named := decided{node: plan.node, source: plan.source}.answer(r)
	preview := &ErasePreview{
		Extent: r.extent(plan), Node: named.Node, Source: named.Source, Recall: plan.recall,
		Basis:     r.Basis(r.subjectOfDoomed(plan.Doomed)),
		Doomed:    r.sample(versions),
		Twins:     r.sample(r.firewall().Repeating(versions)),
		TakenOver: r.sample(lists.Map(plan.takeovers, func(t *takeover) graph.Seq { return t.fact })),
		Namesakes: lists.Map(plan.namesakes[:min(len(plan.namesakes), maxLosses)], r.thing),
		Forecast:  r.forecastChanging(versions...),
	}
	if plan.thing != 0 {
		preview.Thing = r.thing(plan.thing)
	}
	return preview
}

// credit names whose a loss is, once the reading is filled.
func (r *reading) credit(loss Loss, source graph.SourceSeq) *Loss {
	if source != 0 {
		loss.SourceID = r.sourceID(source)
		r.withSourceText(source, func(text SourceText) { loss.By = cmp.Or(text.Name, erasedName(loss.SourceID)) })
	}
	return &loss
}

// add lists a loss, or only counts it once there are many of its kind.
func (p *ErasePreview) add(loss *Loss) {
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

func (r *reading) listLostItems(preview *ErasePreview, plan *erasurePlan) {
	for _, item := range plan.Items {
		if !slices.Contains(plan.ownerIDs, r.sourceID(item.Source)) {
			text := cmp.Or(item.Text.Content, item.Text.Note, string(item.Kind))
			preview.add(r.credit(Loss{Kind: LostItem, ID: item.ID, Text: text}, item.Source))
		}
	}
}

func (r *reading) listLostThings(preview *ErasePreview, plan *erasurePlan) {
	for _, thing := range plan.things {
		if thing != plan.thing {
			loss := &Loss{Kind: LostThing, ID: r.thingID(thing)}
			r.withThingText(thing, func(text ThingText) { loss.Text = strings.TrimSpace(text.Name + " " + text.Email) })
			preview.add(loss)
		}
	}
}

// listLostNotes lists each wording once, since one note is kept with everything that it was given for.
func (r *reading) listLostNotes(preview *ErasePreview, plan *erasurePlan) {
	seen := map[string]bool{"": true}
	collect := func(writer graph.SourceSeq) func(note string) {
		if slices.Contains(plan.ownerIDs, r.sourceID(writer)) {
			return func(string) {}
		}
		loss := r.credit(Loss{Kind: LostNote}, writer)
		return func(note string) {
			if !seen[note] {
				seen[note] = true
				loss.Text = note
				preview.add(loss)
			}
		}
	}
	for _, s := range plan.reasons {
		writers := r.Version(s).By
		add := collect(writers[len(writers)-1])
		r.withNodeText(s, func(text NodeText) { add(text.Note) })
	}
	marks := r.marksAbout(plan)
	// The reason for an earlier erasure stays.
	erasures := map[int64]bool{}
	for _, m := range marks {
		if r.Mark(m).Kind == graph.Erased {
			erasures[r.Mark(m).Revision] = true
		}
	}
	for _, m := range marks {
		if mark := r.Mark(m); !erasures[mark.Revision] {
			add := collect(mark.By)
			r.withMarkText(m, func(text MarkText) { add(text.Note) })
		}
	}
}
