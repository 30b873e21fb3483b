package falkor

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"stale/memory/graph"
	"stale/memory/ledger"
	"stale/memory/lists"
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

const deleteFlows = `WITH toString(r[0]) AS tail, toString(r[1]) AS head
MATCH (a:Thing {key: tail}) MATCH (b:Thing {key: head}) MATCH (a)-[e:FLOWS_TO]->(b) DELETE e`

// changeFlows applies the net effect of the marks, since one patch may both add a flow and remove it.
func (q *patchQuery) changeFlows(marks []graph.Mark) {
	var touched [][2]int32
	net := map[[2]int32]int{}
	for _, m := range marks {
		pair := [2]int32{int32(m.Thing), int32(m.Into)}
		switch m.Kind {
		case graph.Flowed:
			net[pair]++
		case graph.FlowRemoved:
			net[pair]--
		default:
			continue
		}
		touched = append(touched, pair)
	}
	var added, removed [][2]int32
	for _, pair := range lists.Distinct(touched) {
		if net[pair] > 0 {
			added = append(added, pair)
		} else if net[pair] < 0 && min(pair[0], pair[1]) > int32(q.base.Things) {
			removed = append(removed, pair)
		}
	}
	q.edges("flows", "Thing", "FLOWS_TO", "Thing", added)
	part(q, "removed_flows", deleteFlows, removed, func(_ int, pair *[2]int32) {
		q.args.number(int64(pair[0]), int64(pair[1]))
	})
}
