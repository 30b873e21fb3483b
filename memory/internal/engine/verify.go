package engine

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ledger"
	"stale/memory/lists"
)

// Verify checks a workspace's chain, and every record, text and edge of its graph against
// the ledger. A graph that is only behind, or missing, is brought up to date first; one that
// differs is left as it is, and the error wraps ErrGraphDamaged.
func (e *Engine) Verify(ctx context.Context, workspace string) (head memory.Head, err error) {
	err = e.retryAfterErasure(ctx, workspace, func() (err error) {
		head, err = e.verify(ctx, workspace)
		return err
	})
	return head, err
}

func (e *Engine) verify(ctx context.Context, workspace string) (memory.Head, error) {
	if err := e.verifyChain(ctx, workspace); err != nil {
		return memory.Head{}, err
	}
	var head memory.Head
	err := e.ledger.Exclusively(ctx, workspace, func() error {
		at, err := e.graphs.Position(ctx, workspace)
		if err == nil && at.Generation == "" {
			err = e.graphs.Reset(ctx, workspace)
		}
		if err != nil {
			return err
		}
		for err = ledger.ErrGraphMoved; errors.Is(err, ledger.ErrGraphMoved); {
			head, at, err = e.catchUp(ctx, workspace, "")
		}
		if err != nil {
			return err
		}
		return e.verifyGraph(ctx, workspace, head, at)
	})
	return head, err
}

func (e *Engine) verifyGraph(ctx context.Context, workspace string, head memory.Head, at ledger.Position) error {
	p := newProjector(ledger.Position{}, func(want ledger.Patch) error { return e.verifyPatch(ctx, workspace, at, want) })
	wholeLedger := func(add func(*ledger.OpenEntry) error) error { return e.replay(ctx, workspace, 0, head.Revision, add) }
	if _, err := p.project(wholeLedger); err != nil {
		return err
	}
	if err := e.verifyFlows(ctx, workspace, head, at); err != nil {
		return err
	}
	expected, present, err := e.graphs.Census(ctx, workspace)
	if err == nil && expected != present {
		return fmt.Errorf("%w: it holds %+v, and should hold %+v", ledger.ErrGraphDamaged, present, expected)
	}
	if err != nil {
		return err
	}
	return e.graphs.CheckLayout(ctx, workspace)
}

// verifyFlows compares the edges between things with the marks that stand for them, which are verified already.
func (e *Engine) verifyFlows(ctx context.Context, workspace string, head memory.Head, at ledger.Position) error {
	if head.Totals.Things == 0 {
		return nil
	}
	edges, err := e.graphs.Flows(ctx, workspace, at, ledger.Span(0, head.Totals.Things))
	if err != nil {
		return err
	}
	// The graph may have moved on, so its marks are read as far as it has got.
	now, err := e.graphs.Position(ctx, workspace)
	if err != nil {
		return err
	}
	records, err := e.graphs.Records(
		ctx, workspace, at, graph.Counts{}, graph.Counts{Things: now.Things, Marks: now.Marks},
	)
	if err != nil {
		return err
	}
	return compareFlows(edges, records, head.Totals.Marks)
}

// compareFlows skips a flow that has a mark after last, since its edge may have been read before or after that.
func compareFlows(edges []graph.Link, records graph.Records, last graph.MarkSeq) error {
	inForce := map[graph.Link]bool{}
	changedLater := map[graph.Link]bool{}
	for _, mark := range records.Marks {
		if mark.Kind == graph.Flowed || mark.Kind == graph.FlowRemoved {
			flow := graph.Link{From: int32(mark.Thing), To: int32(mark.Into)}
			inForce[flow] = mark.Kind == graph.Flowed
			changedLater[flow] = mark.Seq > last
		}
	}
	drawn := lists.Contains(edges)
	for flow, wanted := range inForce {
		if wanted && !changedLater[flow] && !drawn(flow) {
			return fmt.Errorf("%w: a flow from thing %s is missing", ledger.ErrGraphDamaged, records.Things[flow.From-1].ID)
		}
	}
	for _, flow := range edges {
		if !inForce[flow] && !changedLater[flow] {
			return fmt.Errorf(
				"%w: thing %s has a flow that the ledger does not", ledger.ErrGraphDamaged,
				records.Things[flow.From-1].ID,
			)
		}
	}
	return nil
}

func (e *Engine) verifyPatch(ctx context.Context, workspace string, at ledger.Position, want ledger.Patch) error {
	records, err := e.graphs.Records(ctx, workspace, at, want.From.Counts, want.To.Counts)
	if err != nil {
		return err
	}
	keys := want.Keys()
	texts, err := e.graphs.Texts(ctx, workspace, at, keys)
	if err != nil {
		return err
	}
	wiring, err := e.graphs.Wiring(ctx, workspace, at, keys.Versions)
	if err != nil {
		return err
	}
	for i, source := range want.Records.Sources {
		if source != records.Sources[i] || want.Texts.Sources[i] != texts.Sources[i] {
			return fmt.Errorf("%w: source %s differs", ledger.ErrGraphDamaged, source.ID)
		}
	}
	for i, thing := range want.Records.Things {
		if thing != records.Things[i] || want.Texts.Things[i] != texts.Things[i] {
			return fmt.Errorf("%w: thing %s differs", ledger.ErrGraphDamaged, thing.ID)
		}
	}
	for i, mark := range want.Records.Marks {
		if mark != records.Marks[i] || want.Texts.Marks[i] != texts.Marks[i] {
			return fmt.Errorf("%w: the %q mark of revision %d differs", ledger.ErrGraphDamaged, mark.Kind, mark.Revision)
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
		return fmt.Errorf("%w: %s@%d differs in its %s", ledger.ErrGraphDamaged, version.ID, version.Number, part)
	}
	return e.graphs.CheckRecords(ctx, workspace, at, keys)
}

func sameVersion(a, b graph.Version) bool {
	sameLists := slices.Equal(a.Parents, b.Parents) && a.RelevanceOrEmpty().Equal(b.RelevanceOrEmpty())
	a.Parents = nil
	b.Parents = nil
	a.Relevance = nil
	b.Relevance = nil
	return sameLists && reflect.DeepEqual(a, b)
}

func sameEdges(version graph.Version, have ledger.Wiring) bool {
	relevance := version.RelevanceOrEmpty()
	return sameSet(have.About, relevance.About...) &&
		sameSet(have.Supports, relevance.Supports...) &&
		sameSet(have.SetAside, relevance.SetAside...) &&
		sameSet(have.Parents, version.Parents...) &&
		sameSet(have.By, version.By...) &&
		sameSet(have.From, version.From) &&
		sameSet(have.Supersedes, version.Supersedes)
}

// sameSet ignores order, and a zero in want.
func sameSet[T ~int32](have []T, want ...T) bool {
	want = slices.DeleteFunc(slices.Sorted(slices.Values(want)), func(seq T) bool { return seq == 0 })
	return slices.Equal(slices.Sorted(slices.Values(have)), want)
}
