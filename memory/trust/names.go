package trust

import (
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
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

// aliasesOfSource leaves an agent with none, since agents are often named after the system that they work with.
func aliasesOfSource(id string, text memory.SourceText) []string {
	if memory.IsAgentID(id) {
		return nil
	}
	return append(aliasesOf(OwnName(id, text.Name)), id)
}

// namesakesOf returns the wanted sources of an index whose name, mail address or id reads like the name, oldest first.
func namesakesOf(
	tx *engine.Tx, indexOf func(*engine.View) (*nameIndex, sourceList), name string, wanted func(graph.SourceSeq) bool,
) ([]namedSource, error) {
	index, err := indexedNames(tx, indexOf)
	if err != nil {
		return nil, err
	}
	shapes := shapesOf(aliasesOf(name))
	var named []namedSource
	for _, source := range index.find(shapes) {
		if source > tx.Totals().Sources || !wanted(source) {
			continue
		}
		id := tx.SourceID(source)
		// The name is read again, since it may only share a hash, or have been erased after it was indexed.
		tx.WithSourceText(source, func(text memory.SourceText) {
			if aliases := aliasesOfSource(id, text); overlap(shapesOf(aliases), shapes) {
				named = append(named, namedSource{source, aliases})
			}
		})
	}
	err = tx.FetchTexts(tx.Ctx)
	return named, err
}

func quarantinedNamesakesOf(tx *engine.Tx, name string) ([]namedSource, error) {
	return namesakesOf(tx, quarantinedNames, name, tx.Quarantined)
}

// QuarantineNamesakes quarantines each source that the transaction adds if it is named like a quarantined one,
// so that registering or importing a name again does not escape a quarantine. Groups do the same job for
// connectors' sources.
func QuarantineNamesakes(tx *engine.Tx) error {
	if len(tx.Quarantines()) == 0 {
		return nil
	}
	for i, source := range tx.Entry.Records.Sources {
		if memory.IsReservedID(source.ID) {
			continue
		}
		namesakes, err := quarantinedNamesakesOf(tx, tx.Entry.Sources[i].Name)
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
	inNoGroup := func(s graph.SourceSeq) bool { return GroupOf(tx.SourceID(s)) == "" }
	named, err := namesakesOf(tx, allNames, author, inNoGroup)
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
