package memory

import (
	"context"

	"stale/memory/graph"
	"stale/memory/lists"
)

type ErasePreviewQuery struct {
	Page

	ID string `json:"id"`
}

// ErasePreview is what erasing a node or a source would do or, once its Extent is zero, what is left to look at.
type ErasePreview struct {
	Extent

	// One of Node and Source is set.
	Node   *Node
	Source *Source
	Basis  string
	// Doomed holds the versions that would lose their text, and Twins the actions that would be rejected as repeats of them.
	Doomed, Twins Sample
	Forecast      *Forecast
	MayRepeat     NodeList
}

func (s *Service) PreviewEraseNode(ctx context.Context, caller Caller, in ErasePreviewQuery) (*ErasePreview, error) {
	return s.previewErase(ctx, caller, in, (*reading).doomNode)
}

func (s *Service) PreviewEraseSource(ctx context.Context, caller Caller, in ErasePreviewQuery) (*ErasePreview, error) {
	return s.previewErase(ctx, caller, in, (*reading).doomSource)
}

func (s *Service) previewErase(ctx context.Context, caller Caller, in ErasePreviewQuery, doom dooming) (*ErasePreview, error) {
	if err := admit(caller, erasers, in); err != nil {
		return nil, err
	}
	window, err := in.window()
	if err != nil {
		return nil, err
	}
	doomed, err := read(ctx, s, caller, func(r *reading) (*Doomed, error) { return doom(r, in.ID) })
	if err != nil {
		return nil, err
	}
	copies, err := s.ledger.Copies(ctx, caller.WorkspaceID, *doomed)
	if err != nil {
		return nil, err
	}
	return read(ctx, s, caller.afterQuery(), func(r *reading) (*ErasePreview, error) {
		versions := r.unerased(doomed.Versions)
		page, listing := pageOf(window, r.mayRepeat(doomed, copies), func(s graph.Seq) int64 { return int64(s) })
		named := decided{node: doomed.node, source: doomed.source}.answer(r)
		return &ErasePreview{
			Extent: r.extent(doomed, copies), Node: named.Node, Source: named.Source, Basis: r.Basis(r.subjectOfDoomed(doomed)),
			Doomed: r.sample(versions), Twins: r.sample(r.firewall().Repeating(versions)), Forecast: r.forecastChanging(versions...),
			MayRepeat: NodeList{listing, lists.Map(page, r.node)},
		}, nil
	})
}
