package falkor

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"stale/memory/graph"
	"stale/memory/ledger"
)

const (
	// recordsPerPage is read in some tens of milliseconds, far inside the server's time limit.
	recordsPerPage = ledger.PackSize
	pagesAtOnce    = 2
	// fewRecords is the number of records up to which they are looked up one by one.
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
	collectPage = ` RETURN toJSON(collect([toInteger(n.key), n.revision, n.at, %[2]s])) AS page } RETURN page`
)

// Each function reads the fields of the constant above it, in their order.

const sourceFields = `n.id, n.trusted_at_first, n.registrar, n.type_key`

func (p *page) source(s int32, stamp graph.Stamp) graph.Source {
	return graph.Source{
		Stamp:     stamp,
		Seq:       graph.SourceSeq(s),
		ID:        p.text(),
		Trusted:   p.flag(),
		Registrar: seq[graph.SourceSeq](p),
		TypeKey:   p.number(),
	}
}

const thingFields = `n.id, n.type`

func (p *page) thing(s int32, stamp graph.Stamp) graph.Thing {
	return graph.Thing{Stamp: stamp, Seq: graph.ThingSeq(s), ID: p.text(), Type: p.text()}
}

const versionFields = `n.id, n.version, n.kind, n.supersedes, n.correction, n.source, n.by, n.parents, n.text_key, n.payload_key, n.bearing, n.traced`

func (p *page) version(s int32, stamp graph.Stamp) graph.Version {
	return graph.Version{
		Stamp:       stamp,
		Seq:         graph.Seq(s),
		ID:          p.text(),
		Number:      seq[int32](p),
		Kind:        graph.Kind(p.text()),
		Supersedes:  seq[graph.Seq](p),
		Correction:  p.flag(),
		From:        seq[graph.SourceSeq](p),
		By:          listOf(p, seq[graph.SourceSeq]),
		Parents:     listOf(p, seq[graph.Seq]),
		CallDigests: graph.CallDigests{TextKey: p.number(), PayloadKey: p.number()},
		Relevance:   p.relevance(),
		Traced:      p.flag(),
	}
}

const markFields = `n.kind, n.node, n.source, n.thing, n.into, n.by, n.item, n.until, n.under, n.amount, n.daily_count, n.agent, n.type_key, n.digest`

func (p *page) mark(s int32, stamp graph.Stamp) graph.Mark {
	return graph.Mark{
		Stamp:   stamp,
		Seq:     graph.MarkSeq(s),
		Kind:    graph.MarkKind(p.text()),
		Version: seq[graph.Seq](p),
		Source:  seq[graph.SourceSeq](p),
		Thing:   seq[graph.ThingSeq](p),
		Into:    seq[graph.ThingSeq](p),
		By:      seq[graph.SourceSeq](p),
		Item:    p.text(),
		Until:   p.number(),
		StandingFields: graph.StandingFields{
			Under:   seq[graph.MarkSeq](p),
			Amount:  p.number(),
			Count:   p.number(),
			Agent:   seq[graph.SourceSeq](p),
			TypeKey: p.number(),
			Key:     p.number(),
		},
	}
}

type recordReader struct {
	*Store

	group     *errgroup.Group
	workspace string
	at        ledger.Position
	// packs holds the data of those that may be read in place of their records.
	packs map[string]string
}

func (s *Store) Records(
	ctx context.Context, workspace string, at ledger.Position, after, through graph.Counts,
) (graph.Records, error) {
	return s.records(ctx, workspace, at, after, through, nil)
}

func (s *Store) records(
	ctx context.Context, workspace string, at ledger.Position, after, through graph.Counts, packs map[string]string,
) (graph.Records, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(pagesAtOnce)
	r := recordReader{s, group, workspace, at, packs}
	records := graph.Records{
		Sources:  readPages(ctx, r, "Source", sourceFields, int(after.Sources), int(through.Sources), (*page).source),
		Things:   readPages(ctx, r, "Thing", thingFields, int(after.Things), int(through.Things), (*page).thing),
		Versions: readPages(ctx, r, "Node", versionFields, int(after.Versions), int(through.Versions), (*page).version),
		Marks:    readPages(ctx, r, "Mark", markFields, int(after.Marks), int(through.Marks), (*page).mark),
	}
	return records, group.Wait()
}

// readPages returns a list that is filled once the reader's group is done.
func readPages[T any](
	ctx context.Context, r recordReader, label, fields string, after, through int,
	record func(*page, int32, graph.Stamp) T,
) []T {
	records := make([]T, through-after)
	for end := 0; end < len(records); {
		// Pages end where packs do.
		start := end
		end = min(start+recordsPerPage-(after+start)%recordsPerPage, len(records))
		into := records[start:end]
		r.group.Go(func() error {
			first := int64(after + start + 1)
			last := int64(after + start + len(into))
			if key := packKey(label, after+start); r.packs[key] != "" {
				if !decodePack(into, r.packs[key], int32(first)) {
					return fmt.Errorf("%w: the pack %q is malformed", ledger.ErrGraphDamaged, key)
				}
				return nil
			}
			queries := []string{scanRange, readRange}
			if len(into) <= fewRecords {
				queries = queries[1:]
			}
			for _, query := range queries {
				row, err := r.run(
					ctx, readOnly, r.workspace, guarded(r.at).named("first").number(first).named("last").number(last),
					fmt.Sprintf(query, label, fields),
				)
				if err != nil || fill(into, &page{rest: text(row[0])}, int32(first), record) {
					return err
				}
			}
			return fmt.Errorf(
				"%w: a %s numbered from %d to %d is missing, doubled or malformed", ledger.ErrGraphDamaged, label,
				first, last,
			)
		})
	}
	return records
}

// fill reports whether the page held exactly the records asked for, in order.
func fill[T any](into []T, p *page, first int32, record func(*page, int32, graph.Stamp) T) bool {
	p.expect("[")
	for i := range into {
		p.expect("[")
		s := seq[int32](p)
		into[i] = record(p, s, graph.Stamp{Revision: p.number(), At: p.number()})
		p.expect("]")
		if p.malformed || s != first+int32(i) {
			return false
		}
	}
	return p.rest == "]"
}
