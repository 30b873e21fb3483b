package falkor

import (
	"context"
	"fmt"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ledger"
)

// keysPerQuery bounds a reply, since one node can hold a third of a megabyte.
const keysPerQuery = 250

const readByKey = atLeast + `CALL { WITH m UNWIND $seqs AS seq WITH seq, toString(seq) AS key MATCH (n:%s {key: key})
RETURN collect([seq, %s]) AS found } RETURN found`

// nodesWithin leaves the texts in the server if they would pass $room, and gives their size in any case.
const nodesWithin = atLeast + `CALL { WITH m UNWIND $seqs AS seq WITH seq, toString(seq) AS key MATCH (n:Node {key: key})
RETURN collect([seq, ` + nodeFields + `]) AS found, sum(` + nodeSize + `) AS total }
RETURN CASE WHEN total > $room THEN [] ELSE found END, toInteger(total)`

const (
	nodeFields = `n.content, n.quote, n.author, n.url, n.observed_at, n.confidence, n.payload, n.note, n.trace`
	nodeSize   = `size(coalesce(n.content, "")) + size(coalesce(n.quote, "")) + size(coalesce(n.url, "")) +
size(coalesce(n.payload, "")) + size(coalesce(n.note, "")) + size(coalesce(n.trace, ""))`
)

func nodeText(f []any) memory.NodeText {
	return memory.NodeText{
		Content: text(f[0]), Quote: text(f[1]), Author: text(f[2]), URL: text(f[3]),
		ObservedAt: text(f[4]), Confidence: text(f[5]), Payload: text(f[6]), Note: text(f[7]), Trace: text(f[8]),
	}
}

func (s *Store) nodeTexts(
	ctx context.Context, workspace string, at ledger.Position, keys ledger.Keys,
) ([]memory.NodeText, error) {
	if keys.Budget == 0 {
		return byKey(ctx, s, workspace, at, keys.Versions, "Node", nodeFields, nodeText)
	}
	var counted, used int
	return gather(keys.Versions, "Node", nodeText, func(chunk []graph.Seq) ([]any, error) {
		args := guarded(at)
		numbers(args.named("seqs"), chunk)
		args.named("room").number(int64(keys.Budget - used))
		row, err := s.run(ctx, readOnly, workspace, args, nodesWithin)
		if err != nil {
			return nil, err
		}
		counted += len(chunk)
		used += int(number(row[1]))
		if used > keys.Budget {
			return nil, ledger.OverBudget(counted, used, keys.Budget)
		}
		return row, nil
	})
}

func (s *Store) Texts(
	ctx context.Context, workspace string, at ledger.Position, keys ledger.Keys,
) (texts ledger.Texts, err error) {
	texts.Sources, err = byKey(
		ctx, s, workspace, at, keys.Sources, "Source", `n.name, n.type, n.url`,
		func(f []any) memory.SourceText {
			return memory.SourceText{Name: text(f[0]), Type: text(f[1]), URL: text(f[2])}
		},
	)
	if err != nil {
		return texts, err
	}
	texts.Versions, err = s.nodeTexts(ctx, workspace, at, keys)
	if err != nil {
		return texts, err
	}
	texts.Things, err = byKey(
		ctx, s, workspace, at, keys.Things, "Thing", `n.name, n.email`,
		func(f []any) memory.ThingText {
			return memory.ThingText{Name: text(f[0]), Email: text(f[1])}
		},
	)
	if err != nil {
		return texts, err
	}
	texts.Marks, err = byKey(
		ctx, s, workspace, at, keys.Marks, "Mark", `n.note, n.idempotency_key, n.terms`,
		func(f []any) memory.MarkText {
			return memory.MarkText{Note: text(f[0]), Key: text(f[1]), Terms: text(f[2])}
		},
	)
	return texts, err
}

// byKey reads fields of the records with the given numbers, each once, and answers in their order.
func byKey[K ~int32, T any](
	ctx context.Context, s *Store, workspace string, at ledger.Position, keys []K, label, fields string,
	convert func([]any) T,
) ([]T, error) {
	return gather(keys, label, convert, func(chunk []K) ([]any, error) {
		args := guarded(at)
		numbers(args.named("seqs"), chunk)
		return s.run(ctx, readOnly, workspace, args, fmt.Sprintf(readByKey, label, fields))
	})
}

// gather has read fetch the records a few at a time. A row starts with the list of those found.
func gather[K ~int32, T any](
	keys []K,
	label string,
	convert func([]any) T,
	read func([]K) ([]any, error),
) ([]T, error) {
	found := make(map[K]T, len(keys))
	for chunk := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(keys))), keysPerQuery) {
		row, err := read(chunk)
		if err != nil {
			return nil, err
		}
		for _, entry := range list(row[0]) {
			values := list(entry)
			found[K(number(values[0]))] = convert(values[1:])
		}
	}
	ordered := make([]T, len(keys))
	for i, key := range keys {
		var present bool
		ordered[i], present = found[key]
		if !present {
			return nil, fmt.Errorf("%w: %s number %d is missing", ledger.ErrGraphDamaged, label, key)
		}
	}
	return ordered, nil
}

// Wiring names the relationship in its pattern. Otherwise FalkorDB reports two equal edges as one.
func (s *Store) Wiring(
	ctx context.Context, workspace string, at ledger.Position, versions []graph.Seq,
) ([]ledger.Wiring, error) {
	const fields = `n.terms, [(n)-[e]->(far) | [type(e), toInteger(far.key), e.role]], n.filed`
	return byKey(ctx, s, workspace, at, versions, "Node", fields, func(f []any) ledger.Wiring {
		ends := map[string][]any{}
		for _, edge := range list(f[1]) {
			sort := text(list(edge)[0])
			end := list(edge)[1]
			ends[sort] = append(ends[sort], end)
			if text(list(edge)[2]) == "supports" {
				ends["supports"] = append(ends["supports"], end)
			}
		}
		return ledger.Wiring{
			Terms:      append(decodeTerms(text(f[0])), decodeTerms(text(f[2]))...),
			Parents:    seqs[graph.Seq](ends["DEPENDS_ON"]),
			Supersedes: seqs[graph.Seq](ends["SUPERSEDES"]),
			From:       seqs[graph.SourceSeq](ends["FROM"]),
			By:         seqs[graph.SourceSeq](ends["BY"]),
			About:      seqs[graph.ThingSeq](ends["ABOUT"]),
			Supports:   seqs[graph.Seq](ends["supports"]),
			SetAside:   seqs[graph.Seq](ends["SET_ASIDE"]),
		}
	})
}

func (s *Store) Census(ctx context.Context, workspace string) (claimed, present graph.Counts, err error) {
	row, err := s.run(ctx, readOnly, workspace, nil, `CALL db.meta.stats() YIELD labels `+matchHead+
		`RETURN m.sources - m.base[0], m.versions - m.base[1], m.marks - m.base[2], m.things - m.base[3],
		labels.Source, labels.Node, labels.Mark, labels.Thing`)
	if err != nil {
		return claimed, present, err
	}
	return counts(row), counts(row[4:]), nil
}
