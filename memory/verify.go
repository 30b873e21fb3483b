package memory

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"stale/memory/graph"
)

// Verify checks a workspace's chain, and every record, text and edge of its graph against
// the ledger. A graph that is only behind, or missing, is brought up to date first; one that
// differs is left as it is, and the error wraps ErrGraphDamaged.
func (s *Service) Verify(ctx context.Context, workspace string) (head Head, err error) {
	err = s.despiteErasures(ctx, workspace, func() (err error) {
		head, err = s.verify(ctx, workspace)
		return err
	})
	return head, err
}

func (s *Service) verify(ctx context.Context, workspace string) (Head, error) {
	if err := s.verifyChain(ctx, workspace); err != nil {
		return Head{}, err
	}
	var head Head
	err := s.ledger.Exclusively(ctx, workspace, func() error {
		at, err := s.graphs.Position(ctx, workspace)
		if err == nil && at.Generation == "" {
			err = s.graphs.Reset(ctx, workspace)
		}
		if err != nil {
			return err
		}
		for err = ErrGraphMoved; errors.Is(err, ErrGraphMoved); {
			head, at, err = s.catchUp(ctx, workspace, "")
		}
		if err != nil {
			return err
		}
		return s.verifyGraph(ctx, workspace, head, at)
	})
	return head, err
}

func (s *Service) verifyGraph(ctx context.Context, workspace string, head Head, at Position) error {
	p := newProjector(Position{}, func(want Patch) error { return s.verifyPatch(ctx, workspace, at, want) })
	if _, err := p.project(func(add func(*contents) error) error { return s.replay(ctx, workspace, 0, head.Revision, add) }); err != nil {
		return err
	}
	if err := s.verifyFlows(ctx, workspace, head, at); err != nil {
		return err
	}
	claimed, present, err := s.graphs.Census(ctx, workspace)
	if err == nil && claimed != present {
		return fmt.Errorf("%w: it holds %+v, and should hold %+v", ErrGraphDamaged, present, claimed)
	}
	if err != nil {
		return err
	}
	return s.graphs.CheckLayout(ctx, workspace)
}

// verifyFlows compares the edges between things with the marks that stand for them, which are verified already.
func (s *Service) verifyFlows(ctx context.Context, workspace string, head Head, at Position) error {
	if head.Totals.Things == 0 {
		return nil
	}
	edges, err := s.graphs.Flows(ctx, workspace, at, span(0, head.Totals.Things))
	if err != nil {
		return err
	}
	// The graph may have moved on, so its marks are read as far as it has got.
	now, err := s.graphs.Position(ctx, workspace)
	if err != nil {
		return err
	}
	records, err := s.graphs.Records(ctx, workspace, at, graph.Counts{}, graph.Counts{Things: now.Things, Marks: now.Marks})
	if err != nil {
		return err
	}
	drawn, marked := among(edges), map[graph.Link]bool{}
	for _, mark := range records.Marks {
		flow := graph.Link{From: int32(mark.Thing), To: int32(mark.Into)}
		if marked[flow] = true; mark.Kind == graph.Flowed && mark.Seq <= head.Totals.Marks && !drawn(flow) {
			return fmt.Errorf("%w: a flow from thing %s is missing", ErrGraphDamaged, records.Things[flow.From-1].ID)
		}
	}
	for _, flow := range edges {
		if !marked[flow] {
			return fmt.Errorf("%w: thing %s has a flow that the ledger does not", ErrGraphDamaged, records.Things[flow.From-1].ID)
		}
	}
	return nil
}

func (s *Service) verifyPatch(ctx context.Context, workspace string, at Position, want Patch) error {
	records, err := s.graphs.Records(ctx, workspace, at, want.From.Counts, want.To.Counts)
	if err != nil {
		return err
	}
	keys := want.keys()
	texts, err := s.graphs.Texts(ctx, workspace, at, keys)
	if err != nil {
		return err
	}
	wiring, err := s.graphs.Wiring(ctx, workspace, at, keys.Versions)
	if err != nil {
		return err
	}
	for i, source := range want.Records.Sources {
		if source != records.Sources[i] || want.Texts.Sources[i] != texts.Sources[i] {
			return fmt.Errorf("%w: source %s differs", ErrGraphDamaged, source.ID)
		}
	}
	for i, thing := range want.Records.Things {
		if thing != records.Things[i] || want.Texts.Things[i] != texts.Things[i] {
			return fmt.Errorf("%w: thing %s differs", ErrGraphDamaged, thing.ID)
		}
	}
	for i, mark := range want.Records.Marks {
		if mark != records.Marks[i] || want.Texts.Marks[i] != texts.Marks[i] {
			return fmt.Errorf("%w: the %q mark of revision %d differs", ErrGraphDamaged, mark.Kind, mark.Revision)
		}
	}
	for i, version := range want.Records.Versions {
		var part string
		switch {
		case !sameVersion(version, records.Versions[i]):
			part = "properties"
		case want.Texts.Versions[i] != texts.Versions[i]:
			part = "text"
		case !slices.Equal(want.Terms[i], wiring[i].Terms):
			part = "search terms"
		case !sameEdges(version, wiring[i]):
			part = "edges"
		default:
			continue
		}
		return fmt.Errorf("%w: %s@%d differs in its %s", ErrGraphDamaged, version.ID, version.Number, part)
	}
	return s.graphs.CheckRecords(ctx, workspace, at, keys)
}

func sameVersion(a, b graph.Version) bool {
	sameLists := slices.Equal(a.Parents, b.Parents) && a.Borne().Equal(b.Borne())
	a.Parents, b.Parents, a.Bearing, b.Bearing = nil, nil, nil, nil
	return sameLists && reflect.DeepEqual(a, b)
}

func sameEdges(version graph.Version, have Wiring) bool {
	bearing := version.Borne()
	return sameSet(have.About, bearing.About...) && sameSet(have.Supports, bearing.Supports...) && sameSet(have.SetAside, bearing.SetAside...) &&
		sameSet(have.Parents, version.Parents...) && sameSet(have.By, version.By...) &&
		sameSet(have.From, version.From) && sameSet(have.Supersedes, version.Supersedes)
}

// sameSet ignores order, and a zero in want.
func sameSet[T ~int32](have []T, want ...T) bool {
	want = slices.DeleteFunc(slices.Sorted(slices.Values(want)), func(seq T) bool { return seq == 0 })
	return slices.Equal(slices.Sorted(slices.Values(have)), want)
}

// Rebuild makes a workspace's graph again from its ledger. It leaves the graph alone if the
// ledger is not sound, since the graph may then be the better copy.
func (s *Service) Rebuild(ctx context.Context, workspace string) (Head, error) {
	if err := s.despiteErasures(ctx, workspace, func() error { return s.verifyChain(ctx, workspace) }); err != nil {
		return Head{}, err
	}
	if err := s.ledger.Exclusively(ctx, workspace, func() error { return s.graphs.Reset(ctx, workspace) }); err != nil {
		return Head{}, err
	}
	head, _, err := s.align(ctx, workspace, "")
	return head, err
}
