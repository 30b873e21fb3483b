package falkor

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"stale/memory/graph"
	"stale/memory/ledger"
)

// thingsPerQuery keeps a query far inside the server's time limit.
const thingsPerQuery = 2000

const readFlows = atLeast + `CALL { WITH m UNWIND $seqs AS seq WITH seq, toString(seq) AS key
MATCH (a:Thing {key: key})-[:FLOWS_TO]->(b)
RETURN toJSON(collect([seq, toInteger(b.key)])) AS found } RETURN found`

func (s *Store) Flows(
	ctx context.Context, workspace string, at ledger.Position, from []graph.ThingSeq,
) ([]graph.Link, error) {
	var links []graph.Link
	for chunk := range slices.Chunk(from, thingsPerQuery) {
		args := guarded(at)
		numbers(args.named("seqs"), chunk)
		row, err := s.run(ctx, readOnly, workspace, args, readFlows)
		if err != nil {
			return nil, err
		}
		var pairs [][2]int32
		if err := json.Unmarshal([]byte(text(row[0])), &pairs); err != nil {
			return nil, fmt.Errorf("%w: an edge leads to something with no number", ledger.ErrGraphDamaged)
		}
		for _, pair := range pairs {
			links = append(links, graph.Link{From: pair[0], To: pair[1]})
		}
	}
	return links, nil
}
