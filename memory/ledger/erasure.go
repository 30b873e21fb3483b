package ledger

import (
	"crypto/rand"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
)

// Erasure lists the texts that an entry took from earlier ones. The chain covers it, so no other text can go missing unnoticed.
type Erasure struct {
	Sources  []graph.SourceSeq `json:"sources,omitempty"`
	Things   []graph.ThingSeq  `json:"things,omitempty"`
	Versions []graph.Seq       `json:"versions,omitempty"`
	// Notes holds the revisions whose note and key went, and Marks the marks that had copies of them.
	Notes []int64         `json:"notes,omitempty"`
	Marks []graph.MarkSeq `json:"marks,omitempty"`
	// Reasons holds the versions that lost their note alone.
	Reasons []Remainder `json:"reasons,omitempty"`
}

// Remainder vouches for what is left of a version's text without its note. One digest covers both, so the
// entry that wrote the version can no longer do that.
type Remainder struct {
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

func (e Erasure) Slots() []slot {
	return slices.Concat(
		lists.Map(e.Notes, func(revision int64) slot { return slot{note: revision} }),
		lists.Map(e.Sources, func(s graph.SourceSeq) slot { return slot{source: s} }),
		lists.Map(e.Versions, func(s graph.Seq) slot { return slot{version: s} }),
		lists.Map(e.Things, func(s graph.ThingSeq) slot { return slot{thing: s} }))
}

// DecodedEntry is an entry with its body and texts decoded.
type DecodedEntry struct {
	*Entry

	decodedBody EntryBody
	Words       EntryTexts
}

// slots says what each digest covers, in their order.
func (u *DecodedEntry) slots() []slot {
	return Erasure{
		Notes:    []int64{u.Revision},
		Sources:  lists.Map(u.decodedBody.Sources, func(s graph.Source) graph.SourceSeq { return s.Seq }),
		Versions: lists.Map(u.decodedBody.Versions, func(v graph.Version) graph.Seq { return v.Seq }),
		Things:   lists.Map(u.decodedBody.Things, func(t graph.Thing) graph.ThingSeq { return t.Seq }),
	}.Slots()
}

// An entry numbers its records one after another, so a record's number gives the place of its text.

func (u *DecodedEntry) sourceText(s graph.SourceSeq) *memory.SourceText {
	return &u.Words.Sources[s-u.decodedBody.Sources[0].Seq]
}

func (u *DecodedEntry) versionText(s graph.Seq) *memory.NodeText {
	return &u.Words.Versions[s-u.decodedBody.Versions[0].Seq]
}

func (u *DecodedEntry) thingText(s graph.ThingSeq) *memory.ThingText {
	return &u.Words.Things[s-u.decodedBody.Things[0].Seq]
}

func (u *DecodedEntry) isEmpty(name slot) bool {
	switch {
	case name.source != 0:
		return u.sourceText(name.source).Name+u.sourceText(name.source).URL == ""
	case name.version != 0:
		return *u.versionText(name.version) == memory.NodeText{}
	case name.thing != 0:
		return *u.thingText(name.thing) == memory.ErasedThing
	default:
		return u.Note+u.Words.Key+u.Words.Terms == ""
	}
}

// missingTexts is what an entry has lost. Whether an erasure accounts for it is known only from later entries.
type missingTexts struct {
	blank   []slot
	reasons []Remainder
}

// missing is not ok if a text differs from its digest in any way that an erasure would not leave.
func (u *DecodedEntry) missing() (lost missingTexts, ok bool) {
	var slots []slot
	isRemainder := lists.Contains(u.Words.Remainders)
	for at, digest := range u.Words.digests(u.Note) {
		if digest == u.decodedBody.Digests[at] {
			continue
		}
		if slots == nil {
			slots = u.slots()
		}
		name := slots[at]
		left := Remainder{name.version, digest}
		switch {
		case u.isEmpty(name) && u.Words.Salts[at] == "":
			lost.blank = append(lost.blank, name)
		case isRemainder(left):
			lost.reasons = append(lost.reasons, left)
		default:
			return missingTexts{}, false
		}
	}
	return lost, slices.Equal(typesOf(u.Words.Sources), u.decodedBody.Types)
}

func typesOf(sources []memory.SourceText) []string {
	return lists.Map(sources, func(source memory.SourceText) string { return source.Type })
}

// BlankOut empties the wanted texts, and adds them to done. The terms of a standing approval and the reason for an erasure stay.
func (u *DecodedEntry) BlankOut(wanted func(slot) bool, done *Erasure) (changed bool) {
	for at, name := range u.slots() {
		switch {
		case u.Words.Salts[at] == "" || !wanted(name):
			continue
		case name.source != 0:
			text := u.sourceText(name.source)
			*text = memory.SourceText{Type: text.Type}
			done.Sources = append(done.Sources, name.source)
		case name.version != 0:
			*u.versionText(name.version) = memory.NodeText{}
			done.Versions = append(done.Versions, name.version)
		case name.thing != 0:
			*u.thingText(name.thing) = memory.ErasedThing
			done.Things = append(done.Things, name.thing)
		case u.isEmpty(name) || u.Words.Terms != "" || u.Verb.IsErasure():
			continue
		default:
			u.Note = ""
			u.Words.Key = ""
			done.Notes = append(done.Notes, u.Revision)
			done.Marks = append(done.Marks, lists.Map(u.decodedBody.Marks, func(m graph.Mark) graph.MarkSeq { return m.Seq })...)
		}
		u.Words.Salts[at] = ""
		changed = true
	}
	return changed
}

// DropReasons takes the notes of the wanted versions. The rest gets a new salt, or a note could be guessed against the old digest.
func (u *DecodedEntry) DropReasons(wanted func(graph.Seq) bool, done *Erasure) (changed bool) {
	for at, name := range u.slots() {
		if name.version == 0 || !wanted(name.version) {
			continue
		}
		text := u.versionText(name.version)
		text.Note = ""
		u.Words.Salts[at] = rand.Text()
		left := Remainder{name.version, memory.Digest(append(text.Fields(), u.Words.Salts[at])...)}
		u.Words.Remainders = append(u.Words.Remainders, left)
		done.Reasons = append(done.Reasons, left)
		changed = true
	}
	return changed
}
