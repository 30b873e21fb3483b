package falkor

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"stale/memory"
	"stale/memory/graph"
)

// startsPerQuery keeps a step of a walk far inside the server's time limit.
const startsPerQuery = 2000

// A walk takes one step in each query: a pattern of variable length would enumerate paths.
const followEdges = atLeast + `CALL { WITH m UNWIND $seqs AS seq WITH seq, toString(seq) AS key MATCH (a:%s {key: key})%s(b)
RETURN toJSON(collect([seq, toInteger(b.key), %s])) AS found } RETURN found`

// role numbers a dependency as graph.Role does.
const role = `CASE WHEN type(e) = "SET_ASIDE" THEN 2 WHEN e.role = "supports" THEN 1 ELSE 0 END`

var edges = map[graph.Edge]struct{ start, pattern, role string }{
	graph.ToEvidence:   {"Node", "-[e:DEPENDS_ON|SET_ASIDE]->", role},
	graph.ToDependents: {"Node", "<-[e:DEPENDS_ON|SET_ASIDE]-", role},
	graph.ToThings:     {"Node", "-[:ABOUT]->", "0"},
	graph.ToNodes:      {"Thing", "<-[:ABOUT]-", "0"},
	graph.Downstream:   {"Thing", "-[:FLOWS_TO]->", "0"},
	graph.Upstream:     {"Thing", "<-[:FLOWS_TO]-", "0"},
}

func (s *Store) Follow(ctx context.Context, workspace string, at memory.Position, along graph.Edge, from []int32) ([]graph.Link, error) {
	edge := edges[along]
	query := fmt.Sprintf(followEdges, edge.start, edge.pattern, edge.role)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(pagesAtOnce)
	chunks := slices.Collect(slices.Chunk(from, startsPerQuery))
	pages := make([][][3]int32, len(chunks))
	for i, chunk := range chunks {
		group.Go(func() error {
			args := guarded(at)
			numbers(args.named("seqs"), chunk)
			row, err := s.run(ctx, readOnly, workspace, args, query)
			if err == nil && json.Unmarshal([]byte(text(row[0])), &pages[i]) != nil {
				return fmt.Errorf("%w: an edge leads to something with no number", memory.ErrGraphDamaged)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var links []graph.Link
	for _, found := range slices.Concat(pages...) {
		links = append(links, graph.Link{From: found[0], To: found[1], Role: graph.Role(found[2])})
	}
	return links, nil
}
