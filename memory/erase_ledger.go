package memory

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"stale/memory/graph"
	"stale/memory/lists"
)

// erasure lists the texts that an entry took from earlier ones. The chain covers it, so no other text can go missing unnoticed.
type erasure struct {
	Sources  []graph.SourceSeq `json:"sources,omitempty"`
	Versions []graph.Seq       `json:"versions,omitempty"`
	// Notes holds the revisions whose note and key went, and Marks the marks that had copies of them.
	Notes []int64         `json:"notes,omitempty"`
	Marks []graph.MarkSeq `json:"marks,omitempty"`
}

// slot names one erasable text of a ledger. Just one of its fields is set.
type slot struct {
	note    int64
	source  graph.SourceSeq
	version graph.Seq
}

func (e erasure) slots() []slot {
	return slices.Concat(
		lists.Map(e.Notes, func(revision int64) slot { return slot{note: revision} }),
		lists.Map(e.Sources, func(s graph.SourceSeq) slot { return slot{source: s} }),
		lists.Map(e.Versions, func(s graph.Seq) slot { return slot{version: s} }))
}

// unpacked is an entry with its body and texts decoded.
type unpacked struct {
	*Entry

	body  entryBody
	texts entryTexts
}

// slot says what the digest at a position covers, and whether that text is empty.
func (u *unpacked) slot(at int) (name slot, empty bool) {
	switch source, version := at-1, at-1-len(u.texts.Sources); {
	case at == 0:
		return slot{note: u.Revision}, u.Note+u.texts.Key+u.texts.Terms == ""
	case version < 0:
		return slot{source: u.body.Sources[source].Seq}, u.texts.Sources[source].Name+u.texts.Sources[source].URL == ""
	case version < len(u.texts.Versions):
		return slot{version: u.body.Versions[version].Seq}, u.texts.Versions[version] == NodeText{}
	default:
		return slot{}, false
	}
}

// blanks returns the texts that are gone, salt and all. It is not ok if any other differs from its digest.
func (u *unpacked) blanks() (blank []slot, ok bool) {
	for at, digest := range u.texts.digests(u.Note) {
		if digest == u.body.Digests[at] {
			continue
		}
		name, empty := u.slot(at)
		if !empty || u.texts.Salts[at] != "" {
			return nil, false
		}
		blank = append(blank, name)
	}
	return blank, slices.Equal(typesOf(u.texts.Sources), u.body.Types)
}

func typesOf(sources []SourceText) []string {
	return lists.Map(sources, func(source SourceText) string { return source.Type })
}

// blankOut empties the wanted texts, and adds them to done. The terms of a standing approval and the reason for an erasure stay.
func (u *unpacked) blankOut(wanted func(slot) bool, done *erasure) (changed bool) {
	for at, salt := range u.texts.Salts {
		switch name, empty := u.slot(at); {
		case salt == "" || !wanted(name):
			continue
		case name.source != 0:
			u.texts.Sources[at-1], done.Sources = SourceText{Type: u.texts.Sources[at-1].Type}, append(done.Sources, name.source)
		case name.version != 0:
			u.texts.Versions[at-1-len(u.texts.Sources)], done.Versions = NodeText{}, append(done.Versions, name.version)
		case empty || u.texts.Terms != "" || u.Verb == VerbErased || u.Verb == VerbSourceErased:
			continue
		default:
			u.Note, u.texts.Key, done.Notes = "", "", append(done.Notes, u.Revision)
			done.Marks = append(done.Marks, lists.Map(u.body.Marks, func(m graph.Mark) graph.MarkSeq { return m.Seq })...)
		}
		u.texts.Salts[at], changed = "", true
	}
	return changed
}

// eraseFromLedger rewrites the entries that hold a doomed text, a page at a time.
func (d *draft) eraseFromLedger(ctx context.Context, doomed *Doomed, copies Copies) (done erasure, err error) {
	revisions := d.notedAbout(doomed, copies)
	wanted := among(erasure{Sources: doomed.named, Versions: doomed.Versions, Notes: revisions}.slots())
	for _, source := range doomed.named {
		revisions = append(revisions, d.Source(source).Revision)
	}
	slices.Sort(revisions)
	for revisions = slices.Compact(revisions); len(revisions) > 0; {
		// Entries that lie close together are read in one go.
		const stride = 200
		near, _ := slices.BinarySearch(revisions, revisions[0]+stride)
		entries, err := d.service.ledger.Entries(ctx, d.caller.WorkspaceID, revisions[0]-1, revisions[near-1])
		if err != nil {
			return done, err
		}
		if len(entries) == 0 || entries[0].Revision != revisions[0] {
			return done, &BrokenChainError{revisions[0], "is missing"}
		}
		var rewritten []Entry
		for i := range entries {
			if entries[i].Revision != revisions[0] {
				continue
			}
			revisions = revisions[1:]
			u, _, err := entries[i].unpack(d.caller.WorkspaceID)
			if err != nil {
				return done, err
			}
			if u.blankOut(wanted, &done) {
				if u.Texts, err = json.Marshal(u.texts); err != nil {
					return done, err
				}
				rewritten = append(rewritten, *u.Entry)
			}
		}
		if err := d.service.ledger.RewriteTexts(ctx, d.caller.WorkspaceID, rewritten); err != nil {
			return done, err
		}
	}
	return done, nil
}
