package memory

import (
	"slices"
	"strings"

	"stale/memory/graph"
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

// namedSources leaves out agents, which are often named after the system that they work with.
func (d *draft) namedSources(sources []graph.SourceSeq) ([]namedSource, error) {
	var named []namedSource
	for _, source := range sources {
		id := d.sourceID(source)
		if isAgent(id) {
			continue
		}
		d.withSourceText(source, func(text SourceText) {
			name := text.Name
			if voiceParts(id) != nil {
				who, _, _ := strings.Cut(name, nameSeparator)
				name = strings.TrimSuffix(who, outsideMark)
			}
			named = append(named, namedSource{seq: source, aliases: append(aliasesOf(name), id)})
		})
	}
	err := d.fill(d.ctx)
	return named, err
}

// nameIndex finds sources by the shapes of their names. It holds digests, so that no name outlasts its erasure here.
type nameIndex struct {
	// generation is that of the graph which it was read from. A restored ledger numbers its sources anew.
	generation string
	through    graph.SourceSeq
	byDigest   map[string][]graph.SourceSeq
}

// indexedNames returns the workspace's index, extended to the sources that have been added since its last use.
func (d *draft) indexedNames() (*nameIndex, error) {
	index := &d.service.workspace(d.caller.WorkspaceID).names
	if index.generation != d.position.Generation || index.through > d.Totals().Sources {
		*index = nameIndex{generation: d.position.Generation, byDigest: map[string][]graph.SourceSeq{}}
	}
	added, err := d.namedSources(span(index.through, d.Totals().Sources))
	if err != nil {
		return nil, err
	}
	for _, source := range added {
		for _, shape := range shapesOf(source.aliases) {
			digest := part(shape)
			index.byDigest[digest] = append(index.byDigest[digest], source.seq)
		}
	}
	index.through = d.Totals().Sources
	return index, nil
}

// namesakes returns the wanted sources whose name, mail address or id reads like the name, oldest first.
func (d *draft) namesakes(name string, wanted func(graph.SourceSeq) bool) ([]namedSource, error) {
	index, err := d.indexedNames()
	if err != nil {
		return nil, err
	}
	shapes := shapesOf(aliasesOf(name))
	var hits []graph.SourceSeq
	for _, shape := range shapes {
		hits = append(hits, index.byDigest[part(shape)]...)
	}
	hits = slices.DeleteFunc(sortedSet(hits), func(s graph.SourceSeq) bool { return !wanted(s) })
	// The names are read again, since one may have been erased after it was indexed.
	named, err := d.namedSources(hits)
	return slices.DeleteFunc(named, func(s namedSource) bool { return !overlap(shapesOf(s.aliases), shapes) }), err
}

// anyQuarantined lets a workspace with no quarantine do without the index.
func (r *reading) anyQuarantined() bool { return len(r.sourcesWhere(r.Quarantined)) > 0 }

// quarantineNamesakes starts each drafted source quarantined if it is named like one that is, so that
// registering or importing a name again cannot shed the alarm. Connectors' sources have circles for that.
func (d *draft) quarantineNamesakes() error {
	if len(d.entry.records.Sources) == 0 || !d.anyQuarantined() {
		return nil
	}
	for i, source := range d.entry.records.Sources {
		if reserved(source.ID) {
			continue
		}
		namesakes, err := d.namesakes(d.entry.sources[i].Name, d.Quarantined)
		if err != nil {
			return err
		}
		if len(namesakes) == 0 {
			continue
		}
		d.addMark(graph.Mark{Kind: graph.Quarantined, Source: source.Seq})
		if d.entry.Verb == VerbRegistered {
			d.entry.Note = "It is named like the quarantined source " + d.sourceID(namesakes[0].seq) + "."
		}
	}
	return nil
}

// outsiderNamed returns the quarantined or else untrusted source that an author names, or zero.
// A source with the very name rules out those that only look like it.
func (d *draft) outsiderNamed(author string) (graph.SourceSeq, error) {
	if blank(author) {
		return 0, nil
	}
	named, err := d.namesakes(author, func(s graph.SourceSeq) bool { return circleOf(d.sourceID(s)) == "" })
	if err != nil {
		return 0, err
	}
	if slices.ContainsFunc(named, func(s namedSource) bool { return s.spelledAs(author) }) {
		named = slices.DeleteFunc(named, func(s namedSource) bool { return !s.spelledAs(author) })
	}
	var untrusted graph.SourceSeq
	for _, source := range named {
		if d.Quarantined(source.seq) {
			return source.seq, nil
		}
		if !d.Trusted(source.seq) {
			untrusted = source.seq
		}
	}
	return untrusted, nil
}
