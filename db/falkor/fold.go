package falkor

import (
	"context"
	"math/bits"

	"stale/memory/ledger"
)

// FalkorDB keeps new edges of each type in a side matrix, copies that at every write, and folds it
// into the main one only when a read traverses the type. Stale seldom traverses, so at a million
// nodes each write would take 20 ms for each type of edge. This read matches nothing, and folds them all.
const foldEdges = `MATCH (:Meta)-[:DEPENDS_ON|SUPERSEDES|SET_ASIDE|FROM|BY|ABOUT|FLOWS_TO]->(far) RETURN count(far)`

// Settle folds each time that a graph has grown by about a thirtieth, since folding copies all its edges.
func (s *Store) Settle(ctx context.Context, workspace string, from, to ledger.Position) error {
	const leastStep, growth = 12, 5
	before := uint(from.Versions-from.Base.Versions) + uint(from.Marks-from.Base.Marks)
	after := uint(to.Versions-to.Base.Versions) + uint(to.Marks-to.Base.Marks)
	if step := max(leastStep, bits.Len(after)-growth); before>>step == after>>step {
		return nil
	}
	_, err := s.run(ctx, readOnly, workspace, nil, foldEdges)
	return err
}
