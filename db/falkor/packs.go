package falkor

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"

	"stale/db/packs"
	"stale/memory/graph"
	"stale/memory/ledger"
	"stale/memory/lists"
)

// A pack is a node that holds a copy of the topology of ledger.PackSize records, which is read far faster than
// they are. It is emptied and not deleted, since scanRange is slow once FalkorDB uses an id again.
const (
	listPacks = atLeast + `CALL { WITH m MATCH (p:Pack) WHERE p.data <> "" RETURN collect(p.key) AS found } RETURN found`

	readPacks = atLeast + `CALL { WITH m MATCH (p:Pack) WHERE p.key IN $keys RETURN collect([p.key, p.data]) AS found }
RETURN found`

	// A pack has the digests of actions, so it must not be written once one of them may have been erased.
	writePack = atLeast + `AND coalesce(m.erased, 0) = $erased WITH m MERGE (p:Pack {key: $key}) SET p.data = $data RETURN 1`

	emptyPacks = `
CALL { WITH m MATCH (p:Pack) WHERE p.key IN $erased_packs SET p.data = "" RETURN count(*) AS packs_emptied }`
)

// packKey names the pack of the records of one label that follow a number.
func packKey(label string, after int) string { return fmt.Sprint(label, " ", after) }

// pack is the place of one pack.
type pack struct {
	key            string
	after, through graph.Counts
}

// packsBetween returns the places that lie wholly after one count and up to another.
func packsBetween(after, through graph.Counts) (places []pack) {
	add := func(label string, after, through int, counts func(int) graph.Counts) {
		const size = ledger.PackSize
		for start := (after + size - 1) / size * size; start+size <= through; start += size {
			places = append(places, pack{packKey(label, start), counts(start), counts(start + size)})
		}
	}
	add("Source", int(after.Sources), int(through.Sources),
		func(n int) graph.Counts { return graph.Counts{Sources: graph.SourceSeq(n)} })
	add("Thing", int(after.Things), int(through.Things),
		func(n int) graph.Counts { return graph.Counts{Things: graph.ThingSeq(n)} })
	add("Node", int(after.Versions), int(through.Versions),
		func(n int) graph.Counts { return graph.Counts{Versions: graph.Seq(n)} })
	add("Mark", int(after.Marks), int(through.Marks),
		func(n int) graph.Counts { return graph.Counts{Marks: graph.MarkSeq(n)} })
	return places
}

func (s *Store) PackedRecords(
	ctx context.Context, workspace string, at ledger.Position, after, through graph.Counts,
) (graph.Records, error) {
	found, err := s.packed(ctx, workspace, at, packsBetween(after, through)...)
	if err != nil {
		return graph.Records{}, err
	}
	return s.records(ctx, workspace, at, after, through, found)
}

// packed returns the data of the packs, by key. That of a missing one is empty.
func (s *Store) packed(
	ctx context.Context,
	workspace string,
	at ledger.Position,
	places ...pack,
) (map[string]string, error) {
	data := map[string]string{}
	if len(places) == 0 {
		return data, nil
	}
	args := guarded(at)
	args.named("keys").list(func() { args.text(lists.Map(places, func(p pack) string { return p.key })...) })
	row, err := s.run(ctx, readOnly, workspace, args, readPacks)
	if err != nil {
		return nil, err
	}
	for _, found := range list(row[0]) {
		data[text(list(found)[0])] = text(list(found)[1])
	}
	return data, nil
}

func (s *Store) Pack(ctx context.Context, workspace string, at ledger.Position) error {
	if at.Partial != "" {
		// The rest of an erasure would not move at.Erased.
		return ledger.ErrGraphMoved
	}
	row, err := s.run(ctx, readOnly, workspace, guarded(at), listPacks)
	if err != nil {
		return err
	}
	isPacked := lists.Contains(lists.Map(list(row[0]), text))
	for _, p := range packsBetween(at.Base, at.Counts) {
		if isPacked(p.key) {
			continue
		}
		data, err := s.dataFor(ctx, workspace, at, p)
		if err != nil {
			return err
		}
		args := guarded(at).named("erased").number(at.Erased).named("key").text(p.key).named("data").text(data)
		if _, err := s.run(ctx, writing, workspace, args, writePack); err != nil {
			return err
		}
	}
	return nil
}

// dataFor returns what a pack should hold.
func (s *Store) dataFor(ctx context.Context, workspace string, at ledger.Position, p pack) (string, error) {
	records, err := s.Records(ctx, workspace, at, p.after, p.through)
	// Just one of the lists has any.
	return encodePack(records.Sources) + encodePack(records.Things) + encodePack(records.Versions) +
		encodePack(records.Marks), err
}

func encodePack[T any](records []T) string {
	return base64.StdEncoding.EncodeToString(packs.Encode(records))
}

// decodePack reports whether the data held just enough records to fill the list.
func decodePack[T any](into []T, encoded string, first int32) bool {
	data, err := base64.StdEncoding.DecodeString(encoded)
	return err == nil && packs.Decode(into, data, first)
}

// emptyPacksOf empties the packs that have the digests of versions which are erased.
func (q *patchQuery) emptyPacksOf(erased []graph.Seq, last graph.Seq) {
	var keys []string
	for _, version := range erased {
		if after := int(version-1) / ledger.PackSize * ledger.PackSize; after+ledger.PackSize <= int(last) {
			keys = append(keys, packKey("Node", after))
		}
	}
	if len(keys) > 0 {
		q.args.named("erased_packs").list(func() { q.args.text(lists.SortedSet(keys)...) })
		q.cypher.WriteString(emptyPacks)
	}
}

// checkPacks compares each pack with the records that it copies.
func (s *Store) checkPacks(ctx context.Context, workspace string) error {
	at, err := s.Position(ctx, workspace)
	if err != nil {
		return err
	}
	for places := range slices.Chunk(packsBetween(at.Base, at.Counts), pagesAtOnce) {
		stored, err := s.packed(ctx, workspace, at, places...)
		if err != nil {
			return err
		}
		for _, p := range places {
			if stored[p.key] == "" {
				continue
			}
			want, err := s.dataFor(ctx, workspace, at, p)
			if err != nil {
				return err
			}
			if stored[p.key] != want {
				return fmt.Errorf("%w: the pack %q differs from its records", ledger.ErrGraphDamaged, p.key)
			}
		}
	}
	return nil
}
