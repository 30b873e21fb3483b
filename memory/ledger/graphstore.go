package ledger

import (
	"context"
	"errors"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/fulltext"
	"stale/memory/lists"
)

// Position says how much of a ledger a graph holds.
type Position struct {
	graph.Counts

	// Base counts the records that come before the graph's first, and are read from the archive.
	Base graph.Counts
	// Generation is new each time the graph is started again from nothing.
	Generation string
	Revision   int64
	Hash       string
	// Partial is the hash of the entry after Revision, if some of it is applied.
	Partial string
	// Erased is the last revision that has begun to erase the text of a source or a version.
	Erased int64
}

// PackSize is how many records of one sort a graph store packs together.
const PackSize = 4096

// Patch takes a graph from one position to the next, whole or not at all.
type Patch struct {
	From, To Position
	Records  graph.Records
	Texts    Texts
	// Terms holds the search terms of each version, with those that are filed last.
	Terms [][]string
	// Erase names the records that lose their text, once the others are added.
	Erase Keys
	// EraseNotes names the versions that lose their note alone.
	EraseNotes []graph.Seq
}

func (p Patch) Keys() Keys {
	return Keys{
		Sources:  Span(p.From.Sources, p.To.Sources),
		Things:   Span(p.From.Things, p.To.Things),
		Versions: Span(p.From.Versions, p.To.Versions),
		Marks:    Span(p.From.Marks, p.To.Marks),
	}
}

// Keys names records whose text is wanted.
type Keys struct {
	Sources  []graph.SourceSeq
	Things   []graph.ThingSeq
	Versions []graph.Seq
	Marks    []graph.MarkSeq
	// Budget, unless it is zero, is the most text that the versions may have. More gives a *memory.PageTooLarge.
	Budget int
}

// OverBudget says how many versions may fit a budget, of which so many have used so much. A tenth is left for what an
// answer shows beside its page.
func OverBudget(versions, used, budget int) error {
	return &memory.PageTooLarge{Fits: versions * budget / used * 9 / 10}
}

// SplitTerms parts a version's terms into those that the search index loads, and those under which the stores file it.
func SplitTerms(all []string) (loaded, filed []string) {
	isFiled := func(term string) bool { return fulltext.IsIdentifierTerm(term) || fulltext.IsOverflowTerm(term) }
	if first := slices.IndexFunc(all, isFiled); first >= 0 {
		return all[:first], all[first:]
	}
	return all, nil
}

// SplitFiled parts filed terms into those of accounts, addresses and links, each once, and those that overflow.
func SplitFiled(filed []string) (identifiers, overflow []string) {
	identifiers = lists.SortedSet(slices.DeleteFunc(slices.Clone(filed), fulltext.IsOverflowTerm))
	return identifiers, slices.DeleteFunc(slices.Clone(filed), fulltext.IsIdentifierTerm)
}

// Span returns the numbers after one and up to another.
func Span[T ~int32](after, through T) []T {
	seqs := make([]T, through-after)
	for i := range seqs {
		seqs[i] = after + 1 + T(i)
	}
	return seqs
}

// Wiring is a version's edges and search terms, as the graph has them.
type Wiring struct {
	Parents, Supersedes []graph.Seq
	Supports, SetAside  []graph.Seq
	About               []graph.ThingSeq
	From, By            []graph.SourceSeq
	Terms               []string
}

var (
	// ErrGraphMoved means that a graph is not at, or past, the position that a query expected.
	ErrGraphMoved = errors.New("the graph is not where it was expected to be")
	// ErrGraphDamaged means that a graph cannot be brought to the ledger's head without starting again.
	ErrGraphDamaged = errors.New("the graph does not match the ledger")
	// ErrGraphDown means that the store took no query, so the failure says nothing of what was asked.
	ErrGraphDown = errors.New("the graph store is down")
)

// GraphStore is what the engine needs of FalkorDB. A method that takes a Position fails with ErrGraphMoved, rather
// than answer from a graph that holds less.
type GraphStore interface {
	// Position is zero for a workspace with no usable graph.
	Position(ctx context.Context, workspace string) (Position, error)
	// Reset replaces the graph with an empty one of a new generation, whose Base is a position of the archive.
	Reset(ctx context.Context, workspace string, start Position) error
	Drop(ctx context.Context, workspace string) error
	// Spare names a second graph, in which the workspace's can be made again. The other methods take it as a workspace.
	Spare(workspace string) string
	// PromoteSpare puts the spare in the place of the workspace's graph, or fails with ErrGraphMoved if there is none.
	PromoteSpare(ctx context.Context, workspace string) error
	Apply(ctx context.Context, workspace string, patch Patch) error
	// Settle keeps later writes fast, once a graph has moved from one position to another. Now and then it takes long.
	Settle(ctx context.Context, workspace string, from, to Position) error
	// Scrub removes what the server keeps of erased text beside the graph: in its logs of queries, and in its saved
	// file.
	Scrub(ctx context.Context, workspace string) error

	// Records returns the topology after one count and up to another.
	Records(ctx context.Context, workspace string, at Position, after, through graph.Counts) (graph.Records, error)
	// PackedRecords is Records, but reads a run of PackSize from its pack if it has one. Each of after should be a
	// multiple of that.
	PackedRecords(ctx context.Context, workspace string, at Position, after, through graph.Counts) (graph.Records, error)
	// Pack makes the packs that are missing up to a position. It stops with ErrGraphMoved at a later erasure.
	Pack(ctx context.Context, workspace string, at Position) error
	// Texts answers in the order of keys.
	Texts(ctx context.Context, workspace string, at Position, keys Keys) (Texts, error)
	// Search returns the newest few of the versions up to last that are filed under every term, newest
	// first, and the last to ask for next: zero when there are no more.
	Search(
		ctx context.Context, workspace string, at Position, terms []string, last graph.Seq,
	) (found []graph.Seq, next graph.Seq, err error)
	// SearchEach returns, for each search, up to limit of the versions that are filed under all of its terms.
	SearchEach(ctx context.Context, workspace string, at Position, searches [][]string, limit int) ([][]graph.Seq, error)
	// Terms returns the search terms of each version after one and up to another, but for those that are filed.
	Terms(ctx context.Context, workspace string, at Position, after, through graph.Seq) ([][]string, error)

	// SearchThings returns the records of things whose name contains text, in any letter case.
	SearchThings(ctx context.Context, workspace string, at Position, text string) ([]graph.ThingSeq, error)

	Wiring(ctx context.Context, workspace string, at Position, versions []graph.Seq) ([]Wiring, error)
	// Flows returns each edge that leaves the things, in no order.
	Flows(ctx context.Context, workspace string, at Position, from []graph.ThingSeq) ([]graph.Link, error)
	// CheckRecords returns ErrGraphDamaged if one of the records has a label or a sort of edge that it should not.
	CheckRecords(ctx context.Context, workspace string, at Position, keys Keys) error
	// CheckLayout returns ErrGraphDamaged if the graph lacks an index, or has a node or a property that no record
	// could account for, or a pack that differs from its records.
	CheckLayout(ctx context.Context, workspace string) error
	// Census returns the counts in the graph's position, less its Base, and, from the same instant, those of the records that are
	// really there.
	Census(ctx context.Context, workspace string) (expected, present graph.Counts, err error)
}
