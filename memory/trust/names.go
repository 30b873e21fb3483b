package trust

import (
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/ledger"
	"stale/memory/lists"
)

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(entry string) bool { return entry != "" && slices.Contains(b, entry) })
}

// namedSource is a source with all that it may be called.
type namedSource struct {
	seq     graph.SourceSeq
	aliases []string
}

// spelledAs reports whether the name is the source's own, and not only a look-alike.
func (s namedSource) spelledAs(name string) bool {
	return overlap(lists.Map(s.aliases, plainSpelling), lists.Map(aliasesOf(name), plainSpelling))
}

// OwnName returns a source's name without what Stale adds to a speaker's.
func OwnName(sourceID, name string) string {
	if SpeakerParts(sourceID) == nil {
		return name
	}
	who, _, _ := strings.Cut(name, NameSeparator)
	return strings.TrimSuffix(who, OutsideMark)
}

// namedSources fetches the sources' names. It leaves out agents, which are often named after the system that
// they work with.
func namedSources(tx *engine.Tx, sources []graph.SourceSeq) ([]namedSource, error) {
	var named []namedSource
	for _, source := range sources {
		id := tx.SourceID(source)
		if memory.IsAgentID(id) {
			continue
		}
		tx.WithSourceText(source, func(text memory.SourceText) {
			named = append(named, namedSource{seq: source, aliases: append(aliasesOf(OwnName(id, text.Name)), id)})
		})
	}
	err := tx.FetchTexts(tx.Ctx)
	return named, err
}

// nameIndex finds sources by the shapes of their names. It holds digests, so that no name outlasts its erasure here.
type nameIndex struct {
	through  graph.SourceSeq
	byDigest map[string][]graph.SourceSeq
}

// indexedNames returns the workspace's index, extended to the sources that have been added since its last use.
func indexedNames(tx *engine.Tx) (*nameIndex, error) {
	index := engine.Cached[nameIndex](tx)
	if index.byDigest == nil || index.through > tx.Totals().Sources {
		*index = nameIndex{byDigest: map[string][]graph.SourceSeq{}}
	}
	added, err := namedSources(tx, ledger.Span(index.through, tx.Totals().Sources))
	if err != nil {
		return nil, err
	}
	for _, source := range added {
		for _, shape := range shapesOf(source.aliases) {
			digest := part(shape)
			index.byDigest[digest] = append(index.byDigest[digest], source.seq)
		}
	}
	index.through = tx.Totals().Sources
	return index, nil
}

// namesakesOf returns the wanted sources whose name, mail address or id reads like the name, oldest first.
func namesakesOf(tx *engine.Tx, name string, wanted func(graph.SourceSeq) bool) ([]namedSource, error) {
	index, err := indexedNames(tx)
	if err != nil {
		return nil, err
	}
	shapes := shapesOf(aliasesOf(name))
	var hits []graph.SourceSeq
	for _, shape := range shapes {
		hits = append(hits, index.byDigest[part(shape)]...)
	}
	hits = slices.DeleteFunc(lists.SortedSet(hits), func(s graph.SourceSeq) bool { return !wanted(s) })
	// The names are read again, since one may have been erased after it was indexed.
	named, err := namedSources(tx, hits)
	return slices.DeleteFunc(named, func(s namedSource) bool { return !overlap(shapesOf(s.aliases), shapes) }), err
}

// anyQuarantined reports whether any source is quarantined. If none is, the name index need not be built.
func anyQuarantined(v *engine.View) bool { return len(v.QuarantinedSources()) > 0 }

// QuarantineNamesakes quarantines each source that the transaction adds if it is named like a quarantined one,
// so that registering or importing a name again does not escape a quarantine. Groups do the same job for
// connectors' sources.
func QuarantineNamesakes(tx *engine.Tx) error {
	if len(tx.Entry.Records.Sources) == 0 || !anyQuarantined(tx.View) {
		return nil
	}
	for i, source := range tx.Entry.Records.Sources {
		if memory.IsReservedID(source.ID) {
			continue
		}
		namesakes, err := namesakesOf(tx, tx.Entry.Sources[i].Name, tx.Quarantined)
		if err != nil {
			return err
		}
		if len(namesakes) == 0 {
			continue
		}
		tx.AddMark(graph.Mark{Kind: graph.Quarantined, Source: source.Seq})
		if tx.Entry.Verb == memory.VerbRegistered {
			tx.Entry.Note = "It is named like the quarantined source " + tx.SourceID(namesakes[0].seq) + "."
		}
	}
	return nil
}

// OutsiderNamed returns the quarantined or else untrusted source that an author names, or zero.
// A source with the very name rules out those that only look like it.
func OutsiderNamed(tx *engine.Tx, author string) (graph.SourceSeq, error) {
	if memory.IsBlank(author) {
		return 0, nil
	}
	named, err := namesakesOf(tx, author, func(s graph.SourceSeq) bool { return GroupOf(tx.SourceID(s)) == "" })
	if err != nil {
		return 0, err
	}
	if slices.ContainsFunc(named, func(s namedSource) bool { return s.spelledAs(author) }) {
		named = slices.DeleteFunc(named, func(s namedSource) bool { return !s.spelledAs(author) })
	}
	var untrusted graph.SourceSeq
	for _, source := range named {
		if tx.Quarantined(source.seq) {
			return source.seq, nil
		}
		if !tx.Trusted(source.seq) {
			untrusted = source.seq
		}
	}
	return untrusted, nil
}
