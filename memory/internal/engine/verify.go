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
			err = e.resetGraph(ctx, workspace, workspace)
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
	if err := e.verifyRecords(ctx, workspace, at, head.Revision); err != nil {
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
	edges, err := e.graphs.Flows(ctx, workspace, at, ledger.Span(at.Base.Things, head.Totals.Things))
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
	return compareFlows(edges, records, at.Base.Things, head.Totals.Marks)
}

// compareFlows skips a flow that has a mark after last, since its edge may have been read before or after that.
// One with an end that is archived has no edge.
func compareFlows(edges []graph.Link, records graph.Records, archived graph.ThingSeq, last graph.MarkSeq) error {
	inForce := map[graph.Link]bool{}
	changedLater := map[graph.Link]bool{}
	for _, mark := range records.Marks {
		if mark.Kind == graph.Flowed || mark.Kind == graph.FlowRemoved {
			flow := graph.Link{From: int32(mark.Thing), To: int32(mark.Into)}
			inForce[flow] = mark.Kind == graph.Flowed && min(mark.Thing, mark.Into) > archived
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
	archived, inGraph := keys.Split(at.Base)
	firstWired := len(archived.Versions)
	wiring, err := e.graphs.Wiring(ctx, workspace, at, inGraph.Versions)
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
		case i >= firstWired && !slices.Equal(want.Terms[i], wiring[i-firstWired].Terms):
			part = "search terms"
		case i >= firstWired && !sameEdges(version, wiring[i-firstWired], at.Base):
			part = "edges"
		default:
			continue
		}
		return fmt.Errorf("%w: %s@%d differs in its %s", ledger.ErrGraphDamaged, version.ID, version.Number, part)
	}
	if err := e.ledger.CheckArchivedTerms(ctx, workspace, want.From.Versions, want.Terms[:firstWired]); err != nil {
		return err
	}
	return e.graphs.CheckRecords(ctx, workspace, at, inGraph)
}

// verifyArchive compares the whole archive with the ledger, and does not touch the graph.
func (e *Engine) verifyArchive(ctx context.Context, workspace string) error {
	at, err := e.ledger.ArchivePosition(ctx, workspace)
	if err != nil {
		return err
	}
	at.Base = at.Counts
	return e.verifyRecords(ctx, workspace, at, at.Revision)
}

// verifyRecords compares the records of each entry up to a revision with what is read at a position.
func (e *Engine) verifyRecords(ctx context.Context, workspace string, at ledger.Position, through int64) error {
	p := newProjector(ledger.Position{}, func(want ledger.Patch) error { return e.verifyPatch(ctx, workspace, at, want) })
	_, err := p.project(func(add func(*ledger.OpenEntry) error) error { return e.replay(ctx, workspace, 0, through, add) })
	return err
}

func sameVersion(a, b graph.Version) bool {
	sameLists := slices.Equal(a.Parents, b.Parents) && a.RelevanceOrEmpty().Equal(b.RelevanceOrEmpty())
	a.Parents = nil
	b.Parents = nil
	a.Relevance = nil
	b.Relevance = nil
	return sameLists && reflect.DeepEqual(a, b)
}

func sameEdges(version graph.Version, have ledger.Wiring, base graph.Counts) bool {
	relevance := version.RelevanceOrEmpty()
	return sameSet(have.About, base.Things, relevance.About...) &&
		sameSet(have.Supports, base.Versions, relevance.Supports...) &&
		sameSet(have.SetAside, base.Versions, relevance.SetAside...) &&
		sameSet(have.Parents, base.Versions, version.Parents...) &&
		sameSet(have.By, base.Sources, version.By...) &&
		sameSet(have.From, base.Sources, version.From) &&
		sameSet(have.Supersedes, base.Versions, version.Supersedes)
}

// sameSet ignores order, and any number in want that is zero or archived.
func sameSet[T ~int32](have []T, archived T, want ...T) bool {
	want = slices.DeleteFunc(slices.Sorted(slices.Values(want)), func(seq T) bool { return seq <= archived })
	return slices.Equal(slices.Sorted(slices.Values(have)), want)
}
