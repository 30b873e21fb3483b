package ledger

import (
	"crypto/rand"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
)

// Erasure lists the texts that an entry erased from earlier ones. The chain covers it, so no other text can go
// missing unnoticed.
type Erasure struct {
	Sources  []graph.SourceSeq `json:"sources,omitempty"`
	Things   []graph.ThingSeq  `json:"things,omitempty"`
	Versions []graph.Seq       `json:"versions,omitempty"`
	// Notes holds the revisions whose note and key were erased, and Marks the marks that had copies of them.
	Notes []int64         `json:"notes,omitempty"`
	Marks []graph.MarkSeq `json:"marks,omitempty"`
	// Reasons holds the versions that lost their note alone.
	Reasons []Remainder `json:"reasons,omitempty"`
}

// Remainder is the digest of a version's text after its note alone was erased. The original digest covered the note
// too, so it can no longer verify the rest.
type Remainder struct {
	Version graph.Seq `json:"version"`
	Digest  string    `json:"digest"`
}

// Slot names one erasable text of a ledger. Just one of its fields is set.
type Slot struct {
	note    int64
	source  graph.SourceSeq
	version graph.Seq
	thing   graph.ThingSeq
}

func (e Erasure) Slots() []Slot {
	return slices.Concat(
		lists.Map(e.Notes, func(revision int64) Slot { return Slot{note: revision} }),
		lists.Map(e.Sources, func(s graph.SourceSeq) Slot { return Slot{source: s} }),
		lists.Map(e.Versions, func(s graph.Seq) Slot { return Slot{version: s} }),
		lists.Map(e.Things, func(s graph.ThingSeq) Slot { return Slot{thing: s} }))
}

// DecodedEntry is an entry with its body and texts decoded.
type DecodedEntry struct {
	*Entry

	body  EntryBody
	Words EntryTexts
}

// slots says what each digest covers, in their order.
func (d *DecodedEntry) slots() []Slot {
	return Erasure{
		Notes:    []int64{d.Revision},
		Sources:  lists.Map(d.body.Sources, func(s graph.Source) graph.SourceSeq { return s.Seq }),
		Versions: lists.Map(d.body.Versions, func(v graph.Version) graph.Seq { return v.Seq }),
		Things:   lists.Map(d.body.Things, func(t graph.Thing) graph.ThingSeq { return t.Seq }),
	}.Slots()
}

// An entry numbers its records one after another, so a record's number gives the place of its text.

func (d *DecodedEntry) sourceText(s graph.SourceSeq) *memory.SourceText {
	return &d.Words.Sources[s-d.body.Sources[0].Seq]
}

func (d *DecodedEntry) versionText(s graph.Seq) *memory.NodeText {
	return &d.Words.Versions[s-d.body.Versions[0].Seq]
}

func (d *DecodedEntry) thingText(s graph.ThingSeq) *memory.ThingText {
	return &d.Words.Things[s-d.body.Things[0].Seq]
}

func (d *DecodedEntry) isEmpty(name Slot) bool {
	switch {
	case name.source != 0:
		return d.sourceText(name.source).Name+d.sourceText(name.source).URL == ""
	case name.version != 0:
		return *d.versionText(name.version) == memory.NodeText{}
	case name.thing != 0:
		return *d.thingText(name.thing) == memory.ErasedThing
	default:
		return d.Note+d.Words.Key+d.Words.Terms == ""
	}
}

// MissingTexts is what an entry has lost. Whether an erasure accounts for it is known only from later entries.
type MissingTexts struct {
	blank   []Slot
	reasons []Remainder
}

// missing returns the texts that the entry has lost. ok is false if a text differs from its digest in a way that no
// erasure could explain.
func (d *DecodedEntry) missing() (lost MissingTexts, ok bool) {
	var slots []Slot
	isRemainder := lists.Contains(d.Words.Remainders)
	for at, digest := range d.Words.digests(d.Note) {
		if digest == d.body.Digests[at] {
			continue
		}
		if slots == nil {
			slots = d.slots()
		}
		name := slots[at]
		left := Remainder{name.version, digest}
		switch {
		case d.isEmpty(name) && d.Words.Salts[at] == "":
			lost.blank = append(lost.blank, name)
		case isRemainder(left):
			lost.reasons = append(lost.reasons, left)
		default:
			return MissingTexts{}, false
		}
	}
	return lost, slices.Equal(typesOf(d.Words.Sources), d.body.Types)
}

func typesOf(sources []memory.SourceText) []string {
	return lists.Map(sources, func(source memory.SourceText) string { return source.Type })
}

// BlankOut empties the wanted texts, and adds them to done. The terms of a standing approval and the reason for an
// erasure stay.
func (d *DecodedEntry) BlankOut(wanted func(Slot) bool, done *Erasure) (changed bool) {
	for at, name := range d.slots() {
		switch {
		case d.Words.Salts[at] == "" || !wanted(name):
			continue
		case name.source != 0:
			text := d.sourceText(name.source)
			*text = memory.SourceText{Type: text.Type}
			done.Sources = append(done.Sources, name.source)
		case name.version != 0:
			*d.versionText(name.version) = memory.NodeText{}
			done.Versions = append(done.Versions, name.version)
		case name.thing != 0:
			*d.thingText(name.thing) = memory.ErasedThing
			done.Things = append(done.Things, name.thing)
		case d.isEmpty(name) || d.Words.Terms != "" || d.Verb.IsErasure():
			continue
		default:
			d.Note = ""
			d.Words.Key = ""
			done.Notes = append(done.Notes, d.Revision)
			done.Marks = append(done.Marks, lists.Map(d.body.Marks, func(m graph.Mark) graph.MarkSeq { return m.Seq })...)
		}
		d.Words.Salts[at] = ""
		changed = true
	}
	return changed
}

// DropReasons erases the notes of the wanted versions. The rest of each text gets a new salt, or the note could be
// guessed against the old digest.
func (d *DecodedEntry) DropReasons(wanted func(graph.Seq) bool, done *Erasure) (changed bool) {
	for at, name := range d.slots() {
		if name.version == 0 || !wanted(name.version) {
			continue
		}
		text := d.versionText(name.version)
		text.Note = ""
		d.Words.Salts[at] = rand.Text()
		left := Remainder{name.version, memory.Digest(append(text.Fields(), d.Words.Salts[at])...)}
		d.Words.Remainders = append(d.Words.Remainders, left)
		done.Reasons = append(done.Reasons, left)
		changed = true
	}
	return changed
}
