package memory

import (
	"context"
	"crypto/rand"
	"slices"

	"github.com/go-json-experiment/json"

	"stale/memory/graph"
	"stale/memory/lists"
)

// erasure lists the texts that an entry took from earlier ones. The chain covers it, so no other text can go missing unnoticed.
type erasure struct {
	Sources  []graph.SourceSeq `json:"sources,omitempty"`
	Things   []graph.ThingSeq  `json:"things,omitempty"`
	Versions []graph.Seq       `json:"versions,omitempty"`
	// Notes holds the revisions whose note and key went, and Marks the marks that had copies of them.
	Notes []int64         `json:"notes,omitempty"`
	Marks []graph.MarkSeq `json:"marks,omitempty"`
	// Reasons holds the versions that lost their note alone.
	Reasons []remainder `json:"reasons,omitempty"`
}

// remainder vouches for what is left of a version's text without its note. One digest covers both, so the
// entry that wrote the version can no longer do that.
type remainder struct {
	Version graph.Seq `json:"version"`
	Digest  string    `json:"digest"`
}

// slot names one erasable text of a ledger. Just one of its fields is set.
type slot struct {
	note    int64
	source  graph.SourceSeq
	version graph.Seq
	thing   graph.ThingSeq
}

func (e erasure) slots() []slot {
	return slices.Concat(
		lists.Map(e.Notes, func(revision int64) slot { return slot{note: revision} }),
		lists.Map(e.Sources, func(s graph.SourceSeq) slot { return slot{source: s} }),
		lists.Map(e.Versions, func(s graph.Seq) slot { return slot{version: s} }),
		lists.Map(e.Things, func(s graph.ThingSeq) slot { return slot{thing: s} }))
}

// unpacked is an entry with its body and texts decoded.
type unpacked struct {
	*Entry

	body  entryBody
	texts entryTexts
}

// slots says what each digest covers, in their order.
func (u *unpacked) slots() []slot {
	return erasure{
		Notes:    []int64{u.Revision},
		Sources:  lists.Map(u.body.Sources, func(s graph.Source) graph.SourceSeq { return s.Seq }),
		Versions: lists.Map(u.body.Versions, func(v graph.Version) graph.Seq { return v.Seq }),
		Things:   lists.Map(u.body.Things, func(t graph.Thing) graph.ThingSeq { return t.Seq }),
	}.slots()
}

// An entry numbers its records one after another, so a record's number gives the place of its text.

func (u *unpacked) sourceText(s graph.SourceSeq) *SourceText {
	return &u.texts.Sources[s-u.body.Sources[0].Seq]
}

func (u *unpacked) versionText(s graph.Seq) *NodeText {
	return &u.texts.Versions[s-u.body.Versions[0].Seq]
}

func (u *unpacked) thingText(s graph.ThingSeq) *ThingText {
	return &u.texts.Things[s-u.body.Things[0].Seq]
}

func (u *unpacked) isEmpty(name slot) bool {
	switch {
	case name.source != 0:
		return u.sourceText(name.source).Name+u.sourceText(name.source).URL == ""
	case name.version != 0:
		return *u.versionText(name.version) == NodeText{}
	case name.thing != 0:
		return *u.thingText(name.thing) == erasedThing
	default:
		return u.Note+u.texts.Key+u.texts.Terms == ""
	}
}

// missingTexts is what an entry has lost. Whether an erasure accounts for it is known only from later entries.
type missingTexts struct {
	blank   []slot
	reasons []remainder
}

// missing is not ok if a text differs from its digest in any way that an erasure would not leave.
func (u *unpacked) missing() (lost missingTexts, ok bool) {
	var slots []slot
	isRemainder := among(u.texts.Remainders)
	for at, digest := range u.texts.digests(u.Note) {
		if digest == u.body.Digests[at] {
			continue
		}
		if slots == nil {
			slots = u.slots()
		}
		name := slots[at]
		left := remainder{name.version, digest}
		switch {
		case u.isEmpty(name) && u.texts.Salts[at] == "":
			lost.blank = append(lost.blank, name)
		case isRemainder(left):
			lost.reasons = append(lost.reasons, left)
		default:
			return missingTexts{}, false
		}
	}
	return lost, slices.Equal(typesOf(u.texts.Sources), u.body.Types)
}

func typesOf(sources []SourceText) []string {
	return lists.Map(sources, func(source SourceText) string { return source.Type })
}

// blankOut empties the wanted texts, and adds them to done. The terms of a standing approval and the reason for an erasure stay.
func (u *unpacked) blankOut(wanted func(slot) bool, done *erasure) (changed bool) {
	for at, name := range u.slots() {
		switch {
		case u.texts.Salts[at] == "" || !wanted(name):
			continue
		case name.source != 0:
			text := u.sourceText(name.source)
			*text = SourceText{Type: text.Type}
			done.Sources = append(done.Sources, name.source)
		case name.version != 0:
			*u.versionText(name.version) = NodeText{}
			done.Versions = append(done.Versions, name.version)
		case name.thing != 0:
			*u.thingText(name.thing) = erasedThing
			done.Things = append(done.Things, name.thing)
		case u.isEmpty(name) || u.texts.Terms != "" || u.Verb.isErasure():
			continue
		default:
			u.Note = ""
			u.texts.Key = ""
			done.Notes = append(done.Notes, u.Revision)
			done.Marks = append(done.Marks, lists.Map(u.body.Marks, func(m graph.Mark) graph.MarkSeq { return m.Seq })...)
		}
		u.texts.Salts[at] = ""
		changed = true
	}
	return changed
}

// dropReasons takes the notes of the wanted versions. The rest gets a new salt, or a note could be guessed against the old digest.
func (u *unpacked) dropReasons(wanted func(graph.Seq) bool, done *erasure) (changed bool) {
	for at, name := range u.slots() {
		if name.version == 0 || !wanted(name.version) {
			continue
		}
		text := u.versionText(name.version)
		text.Note = ""
		u.texts.Salts[at] = rand.Text()
		left := remainder{name.version, Digest(append(text.fields(), u.texts.Salts[at])...)}
		u.texts.Remainders = append(u.texts.Remainders, left)
		done.Reasons = append(done.Reasons, left)
		changed = true
	}
	return changed
}

// eraseFromLedger rewrites the entries that hold a doomed text.
func (d *draft) eraseFromLedger(ctx context.Context, plan *erasurePlan) (erasure, error) {
	noted := d.notedAbout(plan)
	wanted := among(erasure{Sources: plan.named, Things: plan.things, Versions: plan.Versions, Notes: noted}.slots())
	losesReason := among(plan.reasons)
	revisions := sortedSet(slices.Concat(noted,
		lists.Map(plan.named, func(s graph.SourceSeq) int64 { return d.Source(s).Revision }),
		lists.Map(plan.things, func(s graph.ThingSeq) int64 { return d.Thing(s).Revision })))
	var done erasure
	err := d.rewriteEntries(ctx, revisions, func(u *unpacked) bool {
		blanked := u.blankOut(wanted, &done)
		dropped := u.dropReasons(losesReason, &done)
		return blanked || dropped
	})
	return done, err
}

// rewriteEntries stores each of the entries that edit changes, a page at a time. The revisions are in ascending order.
func (d *draft) rewriteEntries(ctx context.Context, revisions []int64, edit func(*unpacked) bool) error {
	for len(revisions) > 0 {
		// Entries that lie close together are read in one go.
		const stride = 200
		near, _ := slices.BinarySearch(revisions, revisions[0]+stride)
		entries, err := d.service.ledger.Entries(ctx, d.caller.WorkspaceID, revisions[0]-1, revisions[near-1])
		if err != nil {
			return err
		}
		if len(entries) == 0 || entries[0].Revision != revisions[0] {
			return &BrokenChainError{revisions[0], "is missing"}
		}
		var rewritten []Entry
		for i := range entries {
			if entries[i].Revision != revisions[0] {
				continue
			}
			revisions = revisions[1:]
			u, _, err := entries[i].unpack(d.caller.WorkspaceID)
			if err != nil {
				return err
			}
			if !edit(u) {
				continue
			}
			u.Texts, err = json.Marshal(u.texts)
			if err != nil {
				return err
			}
			rewritten = append(rewritten, *u.Entry)
		}
		if err := d.service.ledger.RewriteTexts(ctx, d.caller.WorkspaceID, rewritten); err != nil {
			return err
		}
	}
	return nil
}
