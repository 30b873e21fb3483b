package falkor

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"stale/memory"
	"stale/memory/graph"
)

const (
	// recordsPerPage is read in some tens of milliseconds, far inside the server's time limit.
	recordsPerPage = 5000
	pagesAtOnce    = 2
	// fewRecords are looked up one by one.
	fewRecords = 100
)

// Topology comes back through toJSON, which is much faster than rows. It does not escape
// strings, so only ids and numbers may go through it.
const (
	readRange = atLeast + `CALL { WITH m UNWIND range($first, $last) AS seq WITH toString(seq) AS key MATCH (n:%[1]s {key: key})` + collectPage
	// scanRange is three times faster. It relies on FalkorDB's own ids being in the order of creation, which
	// they are unless a write was rolled back and its ids were used again.
	scanRange = atLeast + `CALL { WITH m WITH toString($first) AS first, toString($last) AS last MATCH (a:%[1]s {key: first}) MATCH (z:%[1]s {key: last})
WITH id(a) AS low, id(z) AS high MATCH (n:%[1]s) WHERE id(n) >= low AND id(n) <= high` + collectPage
	collectPage = ` RETURN toJSON(collect({s: toInteger(n.key), %[2]s})) AS page } RETURN page`

	sourceFields  = `r: n.revision, t: n.at, i: n.id, o: n.trusted_at_first, f: n.registrar, y: n.type_key`
	thingFields   = `r: n.revision, t: n.at, i: n.id, k: n.type`
	versionFields = `r: n.revision, t: n.at, i: n.id, o: n.correction, f: n.source, k: n.kind, v: n.version, n: n.supersedes,
	x: n.text_key, y: n.payload_key, b: n.by, p: n.parents, e: n.bearing`
	markFields = `r: n.revision, t: n.at, i: n.item, f: n.source, k: n.kind, n: n.node, w: n.by, x: n.until,
	u: n.under, a: n.amount, v: n.daily_count, g: n.agent, y: n.type_key, h: n.thing, j: n.into`
)

// recordRow has short names because a million of them cross the socket at each start.
type recordRow struct {
	Seq      int32             `json:"s"`
	Revision int64             `json:"r"`
	At       int64             `json:"t"`
	ID       string            `json:"i"`
	Flag     bool              `json:"o"`
	Source   graph.SourceSeq   `json:"f"`
	Kind     string            `json:"k"`
	Number   int32             `json:"v"`
	Node     graph.Seq         `json:"n"`
	X        int64             `json:"x"`
	Y        int64             `json:"y"`
	Writer   graph.SourceSeq   `json:"w"`
	Under    graph.MarkSeq     `json:"u"`
	Amount   int64             `json:"a"`
	Agent    graph.SourceSeq   `json:"g"`
	By       []graph.SourceSeq `json:"b"`
	Parents  []graph.Seq       `json:"p"`
	Bearing  *bearingRow       `json:"e"`
	Thing    graph.ThingSeq    `json:"h"`
	Into     graph.ThingSeq    `json:"j"`
}

func (r *recordRow) stamp() graph.Stamp { return graph.Stamp{Revision: r.Revision, At: r.At} }

func (r *recordRow) source() graph.Source {
	return graph.Source{Stamp: r.stamp(), Seq: graph.SourceSeq(r.Seq), ID: r.ID, Trusted: r.Flag, Registrar: r.Source, TypeKey: r.Y}
}

func (r *recordRow) thing() graph.Thing {
	return graph.Thing{Stamp: r.stamp(), Seq: graph.ThingSeq(r.Seq), ID: r.ID, Type: r.Kind}
}

func (r *recordRow) version() graph.Version {
	return graph.Version{
		Stamp: r.stamp(), Sameness: graph.Sameness{TextKey: r.X, PayloadKey: r.Y}, Seq: graph.Seq(r.Seq), ID: r.ID, Number: r.Number,
		Kind: graph.Kind(r.Kind), Supersedes: r.Node, Correction: r.Flag, From: r.Source, By: r.By, Parents: r.Parents, Bearing: (*graph.Bearing)(r.Bearing),
	}
}

func (r *recordRow) mark() graph.Mark {
	return graph.Mark{
		Stamp: r.stamp(), Seq: graph.MarkSeq(r.Seq), Kind: graph.MarkKind(r.Kind), Version: r.Node, Source: r.Source, By: r.Writer, Item: r.ID, Until: r.X,
		Thing: r.Thing, Into: r.Into,
		Grant: graph.Grant{Under: r.Under, Amount: r.Amount, Count: int64(r.Number), Agent: r.Agent, TypeKey: r.Y},
	}
}

type recordReader struct {
	*Store

	group     *errgroup.Group
	workspace string
	at        memory.Position
}

func (s *Store) Records(ctx context.Context, workspace string, at memory.Position, after, through graph.Counts) (graph.Records, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(pagesAtOnce)
	r := recordReader{s, group, workspace, at}
	records := graph.Records{
		Sources:  readPages(ctx, r, "Source", sourceFields, int(after.Sources), int(through.Sources), (*recordRow).source),
		Things:   readPages(ctx, r, "Thing", thingFields, int(after.Things), int(through.Things), (*recordRow).thing),
		Versions: readPages(ctx, r, "Node", versionFields, int(after.Versions), int(through.Versions), (*recordRow).version),
		Marks:    readPages(ctx, r, "Mark", markFields, int(after.Marks), int(through.Marks), (*recordRow).mark),
	}
	return records, group.Wait()
}

// readPages returns a list that is filled once the reader's group is done.
func readPages[T any](ctx context.Context, r recordReader, label, fields string, after, through int, convert func(*recordRow) T) []T {
	records := make([]T, through-after)
	for start := 0; start < len(records); start += recordsPerPage {
		page := records[start:min(start+recordsPerPage, len(records))]
		r.group.Go(func() error {
			first := after + start + 1
			var found []recordRow
			var err error
			if len(page) > fewRecords {
				found, err = r.page(ctx, fmt.Sprintf(scanRange, label, fields), first, len(page))
			}
			if found == nil && err == nil {
				found, err = r.page(ctx, fmt.Sprintf(readRange, label, fields), first, len(page))
			}
			if found == nil && err == nil {
				return fmt.Errorf("%w: a %s numbered from %d to %d is missing, doubled or malformed", memory.ErrGraphDamaged, label, first, first+len(page)-1)
			}
			for i := range found {
				page[i] = convert(&found[i])
			}
			return err
		})
	}
	return records
}

// page returns nil unless the query finds exactly the records asked for, in order.
func (r recordReader) page(ctx context.Context, query string, first, size int) ([]recordRow, error) {
	row, err := r.run(ctx, readOnly, r.workspace, guarded(r.at).named("first").number(int64(first)).named("last").number(int64(first+size-1)), query)
	if err != nil {
		return nil, err
	}
	found := make([]recordRow, 0, size)
	whole := json.Unmarshal([]byte(text(row[0])), &found, jsontext.AllowDuplicateNames(true)) == nil && len(found) == size
	for i := 0; i < len(found) && whole; i++ {
		whole = int(found[i].Seq) == first+i
	}
	if !whole {
		return nil, nil
	}
	return found, nil
}
