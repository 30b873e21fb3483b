package ledger

import (
	"context"
	"slices"

	"stale/memory/graph"
	"stale/memory/internal/fulltext"
	"stale/memory/lists"
)

// Tiers reads each record from where it is: the archive up to a position's Base, and the graph after that.
// The methods that it does not define see the graph alone.
type Tiers struct {
	GraphStore

	Archive Archive
}

func (t Tiers) Records(
	ctx context.Context, workspace string, at Position, after, through graph.Counts,
) (graph.Records, error) {
	return t.records(ctx, workspace, at, after, through, t.GraphStore.Records)
}

func (t Tiers) PackedRecords(
	ctx context.Context, workspace string, at Position, after, through graph.Counts,
) (graph.Records, error) {
	return t.records(ctx, workspace, at, after, through, t.GraphStore.PackedRecords)
}

func (t Tiers) records(
	ctx context.Context, workspace string, at Position, after, through graph.Counts,
	fromGraph func(context.Context, string, Position, graph.Counts, graph.Counts) (graph.Records, error),
) (graph.Records, error) {
	border := graph.Counts{
		Sources:  between(after.Sources, through.Sources, at.Base.Sources),
		Things:   between(after.Things, through.Things, at.Base.Things),
		Versions: between(after.Versions, through.Versions, at.Base.Versions),
		Marks:    between(after.Marks, through.Marks, at.Base.Marks),
	}
	if border == after {
		return fromGraph(ctx, workspace, at, after, through)
	}
	all, err := t.Archive.ArchivedRecords(ctx, workspace, after, border)
	if err != nil || border == through {
		return all, err
	}
	recent, err := fromGraph(ctx, workspace, at, border, through)
	all.Sources = append(all.Sources, recent.Sources...)
	all.Things = append(all.Things, recent.Things...)
	all.Versions = append(all.Versions, recent.Versions...)
	all.Marks = append(all.Marks, recent.Marks...)
	return all, err
}

// between returns the number from low to high that is nearest to wanted.
func between[T ~int32](low, high, wanted T) T { return min(max(low, wanted), high) }

// Split returns the keys up to some counts, and those after them. Each part has the whole budget.
func (k Keys) Split(at graph.Counts) (upTo, after Keys) {
	upTo.Budget, after.Budget = k.Budget, k.Budget
	upTo.Sources, after.Sources = split(k.Sources, at.Sources)
	upTo.Things, after.Things = split(k.Things, at.Things)
	upTo.Versions, after.Versions = split(k.Versions, at.Versions)
	upTo.Marks, after.Marks = split(k.Marks, at.Marks)
	return upTo, after
}

func split[T ~int32](keys []T, last T) (upTo, after []T) {
	for _, key := range keys {
		if key <= last && last > 0 {
			upTo = append(upTo, key)
		} else {
			after = append(after, key)
		}
	}
	return upTo, after
}

func (t Tiers) Texts(ctx context.Context, workspace string, at Position, keys Keys) (Texts, error) {
	if at.Base == (graph.Counts{}) {
		return t.GraphStore.Texts(ctx, workspace, at, keys)
	}
	oldKeys, recentKeys := keys.Split(at.Base)
	recent, err := t.GraphStore.Texts(ctx, workspace, at, recentKeys)
	if err != nil {
		return Texts{}, err
	}
	old, err := t.Archive.ArchivedTexts(ctx, workspace, oldKeys)
	if err != nil {
		return Texts{}, err
	}
	return Texts{
		Sources:  join(keys.Sources, oldKeys.Sources, old.Sources, recent.Sources),
		Things:   join(keys.Things, oldKeys.Things, old.Things, recent.Things),
		Versions: join(keys.Versions, oldKeys.Versions, old.Versions, recent.Versions),
		Marks:    join(keys.Marks, oldKeys.Marks, old.Marks, recent.Marks),
	}, nil
}

// join puts the answers for the two parts of some keys back in the order of the keys.
func join[K ~int32, T any](keys, oldKeys []K, old, recent []T) []T {
	joined := make([]T, len(keys))
	for i, key := range keys {
		if len(oldKeys) > 0 && oldKeys[0] == key {
			joined[i] = old[0]
			oldKeys, old = oldKeys[1:], old[1:]
		} else {
			joined[i] = recent[0]
			recent = recent[1:]
		}
	}
	return joined
}

func (t Tiers) Terms(ctx context.Context, workspace string, at Position, after, through graph.Seq) ([][]string, error) {
	border := between(after, through, at.Base.Versions)
	recent, err := t.GraphStore.Terms(ctx, workspace, at, border, through)
	if err != nil || border == after {
		return recent, err
	}
	old, err := t.Archive.ArchivedTerms(ctx, workspace, after, border)
	return append(old, recent...), err
}

func (t Tiers) SearchThings(ctx context.Context, workspace string, at Position, text string) ([]graph.ThingSeq, error) {
	recent, err := t.GraphStore.SearchThings(ctx, workspace, at, text)
	if err != nil || at.Base.Things == 0 {
		return recent, err
	}
	old, err := t.Archive.ArchivedThingsNamed(ctx, workspace, at.Base.Things, text)
	return append(old, recent...), err
}

// Holders returns, for the term of each identifier, the versions that hold it, in no order. Where there are more than
// limit, it returns at least that many of the oldest, and some of the newest.
func (t Tiers) Holders(
	ctx context.Context,
	workspace string,
	at Position,
	terms []string,
	limit int,
) ([][]graph.Seq, error) {
	found, err := t.SearchEach(ctx, workspace, at, slices.Collect(slices.Chunk(terms, 1)), limit)
	if err != nil {
		return nil, err
	}
	for i, term := range terms {
		// A search that is cut short has only the oldest.
		for last := at.Versions; len(found[i]) == limit && last > at.Base.Versions; {
			var newest []graph.Seq
			if newest, last, err = t.Search(ctx, workspace, at, []string{term}, last); err != nil {
				return nil, err
			}
			found[i] = append(found[i], newest...)
		}
	}
	if at.Base.Versions == 0 || len(terms) == 0 {
		return found, nil
	}
	old, err := t.Archive.ArchivedHolders(ctx, workspace, at.Base.Versions, terms, limit)
	for i := range old {
		found[i] = append(found[i], old[i]...)
	}
	return found, err
}

// OverflowHolders returns, for each term, the versions in which it overflows, in no order: all that the graph has, and
// up to limit of the archive's newest.
func (t Tiers) OverflowHolders(
	ctx context.Context, workspace string, at Position, terms []string, limit int,
) ([][]graph.Seq, error) {
	terms = lists.Map(terms, fulltext.OverflowTerm)
	found, err := t.SearchEach(ctx, workspace, at, slices.Collect(slices.Chunk(terms, 1)), int(at.Versions))
	if err != nil || at.Base.Versions == 0 {
		return found, err
	}
	for i, term := range terms {
		old, err := t.Archive.ArchivedOverflowHolders(ctx, workspace, at.Base.Versions, term, limit)
		if err != nil {
			return nil, err
		}
		found[i] = append(found[i], old...)
	}
	return found, nil
}
