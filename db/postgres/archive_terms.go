package postgres

import (
	"context"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"stale/db/postgres/queries"
	"stale/memory/graph"
	"stale/memory/ledger"
	"stale/memory/lists"
)

// storedTerms is a version's search terms as the archive has them.
type storedTerms struct {
	loaded, identifiers string
	overflow            []int64
}

func storedTermsOf(workspace string, all []string) storedTerms {
	loaded, filed := ledger.SplitTerms(all)
	identifiers, overflow := ledger.SplitFiled(filed)
	return storedTerms{strings.Join(loaded, " "), strings.Join(identifiers, " "), hashTerms(workspace, overflow)}
}

// hashTerms takes in the workspace, so that a search reads none of another's rows. The hashes are stored.
func hashTerms(workspace string, terms []string) []int64 {
	return lists.Map(terms, func(term string) int64 {
		hash := fnv.New64a()
		_, _ = hash.Write([]byte(workspace + " " + term))
		return int64(hash.Sum64())
	})
}

func (s *Store) ArchivedOverflowHolders(
	ctx context.Context, workspace string, through graph.Seq, term string, limit int,
) ([]graph.Seq, error) {
	found, err := s.queries(ctx).ArchivedOverflowHolders(ctx, queries.ArchivedOverflowHoldersParams{
		WorkspaceID: workspace, Through: int32(through), Term: hashTerms(workspace, []string{term})[0], Most: int32(limit),
	})
	if err != nil {
		return nil, err
	}
	return renumbered[graph.Seq](found), s.requireArchived(ctx, workspace, graph.Counts{Versions: through})
}

func (s *Store) CheckArchivedTerms(ctx context.Context, workspace string, after graph.Seq, terms [][]string) error {
	if len(terms) == 0 {
		return nil
	}
	rows, err := s.queries(ctx).AllArchivedTerms(ctx, queries.AllArchivedTermsParams{
		WorkspaceID: workspace, After: int32(after), Through: int32(after) + int32(len(terms)),
	})
	if err != nil {
		return err
	}
	if len(rows) != len(terms) {
		return errArchiveLacks
	}
	for i, row := range rows {
		want := storedTermsOf(workspace, terms[i])
		if row.Terms != want.loaded || row.Identifiers != want.identifiers || !slices.Equal(row.Overflow, want.overflow) {
			return fmt.Errorf("%w: version number %d differs in its search terms", ledger.ErrGraphDamaged, int(after)+i+1)
		}
	}
	return nil
}
