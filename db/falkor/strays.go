package falkor

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"stale/memory/ledger"
)

// leadsTo holds the types of edge that each label may have, and the label at the other end.
var leadsTo = map[string]map[string]string{
	"Node": {
		"DEPENDS_ON": "Node",
		"SUPERSEDES": "Node",
		"SET_ASIDE":  "Node",
		"FROM":       "Source",
		"BY":         "Source",
		"ABOUT":      "Thing",
	},
	"Thing": {"FLOWS_TO": "Thing"},
}

func (s *Store) CheckRecords(ctx context.Context, workspace string, at ledger.Position, keys ledger.Keys) error {
	return cmp.Or(
		checkRecords(ctx, s, workspace, at, keys.Sources, "Source"),
		checkRecords(ctx, s, workspace, at, keys.Things, "Thing"),
		checkRecords(ctx, s, workspace, at, keys.Versions, "Node"),
		checkRecords(ctx, s, workspace, at, keys.Marks, "Mark"),
	)
}

func checkRecords[K ~int32](
	ctx context.Context, s *Store, workspace string, at ledger.Position, keys []K, label string,
) error {
	strays, err := byKey(
		ctx, s, workspace, at, keys, label, `size(labels(n)), [(n)-[e]->(far) | [type(e), labels(far)[0]]]`,
		func(f []any) bool {
			return number(f[0]) != 1 || slices.ContainsFunc(list(f[1]), func(edge any) bool {
				end, known := leadsTo[label][text(list(edge)[0])]
				return !known || end != text(list(edge)[1])
			})
		},
	)
	if first := slices.Index(strays, true); first >= 0 {
		return fmt.Errorf(
			"%w: %s number %d has a label or an edge that Stale did not write", ledger.ErrGraphDamaged, label,
			keys[first],
		)
	}
	return err
}

// written holds the name of every property that Stale sets.
var written = append(
	regexp.MustCompile(`\w+: `).FindAllString(createSources+createThings+createVersions+createMarks, -1),
	"format: ",
	"generation: ",
	"hash: ",
	"partial: ",
	"erased: ",
	"sources: ",
	"versions: ",
	"marks: ",
	"things: ",
	"base: ", "role: ", "data: ",
)

func (s *Store) CheckLayout(ctx context.Context, workspace string) error {
	row, err := s.run(ctx, readOnly, workspace, nil, `CALL db.meta.stats() YIELD nodeCount, labels
CALL { CALL db.propertyKeys() YIELD propertyKey RETURN collect(propertyKey) AS names }
CALL { CALL db.indexes() YIELD properties RETURN sum(size(properties)) AS indexed }
MATCH (first:Meta)-[m:HEAD]->(last:Ledger)
RETURN nodeCount - coalesce(labels.Pack, 0) - m.sources - m.versions - m.marks - m.things + m.base[0] + m.base[1] + m.base[2] + m.base[3],
	outdegree(first) + outdegree(last), toInteger(indexed), names`)
	switch {
	case err != nil:
		return err
	case number(row[0]) != 2 || number(row[1]) != 1:
		return fmt.Errorf("%w: it has a node that is no record, or an edge that belongs to none", ledger.ErrGraphDamaged)
	case number(row[2]) < int64(len(indexes)):
		return fmt.Errorf("%w: it lacks an index", ledger.ErrGraphDamaged)
	}
	for _, name := range list(row[3]) {
		if !slices.ContainsFunc(written, func(known string) bool { return strings.TrimSuffix(known, ": ") == text(name) }) {
			return fmt.Errorf("%w: it has the property %.80q, which Stale does not write", ledger.ErrGraphDamaged, text(name))
		}
	}
	return s.checkPacks(ctx, workspace)
}
