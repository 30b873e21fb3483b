package ledger

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/payloads"
)

// Entry is one link of a ledger's chain, as it is stored.
//
// The chain covers the header and the body. The body holds the topology and, for each text,
// only a salted digest. Texts and their salts lie beside it, so one can be erased without
// breaking the chain or leaving anything to guess against.
type Entry struct {
	memory.Event

	Previous string
	Body     []byte
	Texts    []byte
	// Totals is what the workspace adds up to with this entry. The head keeps it; a stored
	// entry has it in its body.
	Totals graph.Totals
}

// Texts holds the words of a run of records, in the same order.
type Texts struct {
	Sources  []memory.SourceText
	Things   []memory.ThingText
	Versions []memory.NodeText
	Marks    []memory.MarkText
}

// Format is the number of the format in which entries are written. Raise it with any change that an older
// server would misread. Format 1 has no number in its entries. Format 2 can erase a thing's text, or a note alone.
const Format = 2

// NewerFormatError names an entry that a newer version of Stale wrote.
type NewerFormatError struct {
	Revision int64
	Format   int
}

func (e *NewerFormatError) Error() string {
	return fmt.Sprintf("ledger entry %d has format %d, and this version of Stale reads up to %d: upgrade it",
		e.Revision, e.Format, Format)
}

// checkFormat reads nothing but the number, since a newer format may differ in any other way.
func (e *Entry) checkFormat() error {
	var body struct {
		Format int `json:"format"`
	}
	if json.Unmarshal(e.Body, &body) == nil && body.Format > Format {
		return &NewerFormatError{Revision: e.Revision, Format: body.Format}
	}
	return nil
}

type EntryBody struct {
	Format int `json:"format,omitzero"`

	graph.Records

	Totals graph.Totals `json:"totals"`
	// Digests covers the note, then each source's text, then each version's, then each thing's.
	Digests []string `json:"digests"`
	// Types holds each source's type, which outlasts the erasure of its name.
	Types  []string `json:"types,omitempty"`
	Erases Erasure  `json:"erases,omitzero"`
}

type EntryTexts struct {
	Key      string              `json:"key,omitzero"`
	Terms    string              `json:"terms,omitzero"`
	Sources  []memory.SourceText `json:"sources,omitempty"`
	Versions []memory.NodeText   `json:"versions,omitempty"`
	Things   []memory.ThingText  `json:"things,omitempty"`
	Salts    []string            `json:"salts"`
	// Remainders stands in for the body's digest of each version whose note was erased.
	Remainders []Remainder `json:"remainders,omitempty"`
}

// digests hashes each text's fields with their lengths, so the result does not depend on how
// a JSON library spells them.
func (t EntryTexts) digests(note string) []string {
	digests := make([]string, 0, len(t.Salts))
	add := func(fields ...string) {
		digests = append(digests, memory.Digest(append(fields, t.Salts[len(digests)])...))
	}
	add(note, t.Key, t.Terms)
	for _, s := range t.Sources {
		add(s.Name, s.Type, s.URL)
	}
	for _, v := range t.Versions {
		add(v.Fields()...)
	}
	for _, s := range t.Things {
		add(s.Name, s.Email)
	}
	return digests
}

func (e *Entry) chainHash(workspace string) string {
	return memory.Digest(workspace, e.Previous, fmt.Sprint(e.Revision, e.At.UnixMicro(), e.Count),
		e.Actor, e.ActorName, string(e.Verb), e.Subject, string(e.Body))
}

// OpenEntry is an entry as the engine works with it: decoded from the store, or not yet sealed.
type OpenEntry struct {
	memory.Event

	Previous string
	Records  graph.Records
	Sources  []memory.SourceText
	Things   []memory.ThingText
	Versions []memory.NodeText
	Key      string
	Terms    string
	Totals   graph.Totals

	// Erases lists the texts that it erased from earlier entries, and missing those of its own that are gone.
	Erases  Erasure
	missing MissingTexts
}

// Seal chains the entry to the head, sets its hash and totals, and returns it as it is stored.
func (o *OpenEntry) Seal(workspace string, head memory.Head) (Entry, error) {
	if err := o.Derive(); err != nil {
		return Entry{}, err
	}
	o.Previous = head.Hash
	o.Totals = head.Totals.Plus(o.Records)
	texts := EntryTexts{Key: o.Key, Terms: o.Terms, Sources: o.Sources, Versions: o.Versions, Things: o.Things}
	texts.Salts = make([]string, 1+len(o.Sources)+len(o.Versions)+len(o.Things))
	for i := range texts.Salts {
		texts.Salts[i] = rand.Text()
	}
	body, bodyErr := json.Marshal(EntryBody{
		Format:  Format,
		Records: o.Records,
		Totals:  o.Totals,
		Digests: texts.digests(o.Note),
		Types:   typesOf(o.Sources),
		Erases:  o.Erases,
	})
	encodedTexts, textsErr := json.Marshal(texts)
	entry := Entry{Event: o.Event, Previous: head.Hash, Body: body, Texts: encodedTexts, Totals: o.Totals}
	entry.Hash = entry.chainHash(workspace)
	o.Hash = entry.Hash
	return entry, errors.Join(bodyErr, textsErr)
}

// Derive sets the fields of the records that are not stored: their stamps, type keys and call digests.
func (o *OpenEntry) Derive() error {
	stamp := graph.Stamp{Revision: o.Revision, At: o.At.UnixMicro()}
	for i := range o.Records.Sources {
		o.Records.Sources[i].Stamp = stamp
		o.Records.Sources[i].TypeKey = payloads.TypeKey(o.Sources[i].Type)
	}
	for i := range o.Records.Things {
		o.Records.Things[i].Stamp = stamp
	}
	for i := range o.Records.Marks {
		o.Records.Marks[i].Stamp = stamp
	}
	for i := range o.Records.Versions {
		version := &o.Records.Versions[i]
		version.Stamp = stamp
		if version.Kind == graph.Action && o.Versions[i] != (memory.NodeText{}) {
			var err error
			version.CallDigests, err = payloads.CallDigests(o.Versions[i])
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// BrokenChainError names the first entry of a ledger that is missing or was altered.
type BrokenChainError struct {
	Revision int64
	Fault    string
}

func (e *BrokenChainError) Error() string {
	return fmt.Sprintf("ledger entry %d %s", e.Revision, e.Fault)
}

// Decode checks an entry against its hash and digests, and says which of its texts are gone.
func (e *Entry) Decode(workspace string) (*DecodedEntry, MissingTexts, error) {
	d := &DecodedEntry{Entry: e}
	if e.chainHash(workspace) != e.Hash || json.Unmarshal(e.Body, &d.body) != nil || d.body.Format > Format {
		return nil, MissingTexts{}, cmp.Or[error](e.checkFormat(), &BrokenChainError{e.Revision, "was altered"})
	}
	altered := &BrokenChainError{e.Revision, "has altered text"}
	if json.Unmarshal(e.Texts, &d.Words) != nil || !d.hasEveryText() {
		return nil, MissingTexts{}, altered
	}
	missing, ok := d.missing()
	if !ok {
		return nil, MissingTexts{}, altered
	}
	return d, missing, nil
}

// hasEveryText reports whether there is one text for each record, and one salt for each digest.
func (d *DecodedEntry) hasEveryText() bool {
	return len(d.Words.Sources) == len(d.body.Sources) &&
		len(d.Words.Versions) == len(d.body.Versions) &&
		len(d.Words.Things) == len(d.body.Things) &&
		len(d.Words.Salts) == len(d.body.Digests)
}

// Open checks an entry, and returns its records and texts.
func (e *Entry) Open(workspace string) (*OpenEntry, error) {
	d, missing, err := e.Decode(workspace)
	if err != nil {
		return nil, err
	}
	body := &d.body
	texts := &d.Words
	o := &OpenEntry{
		Event:    e.Event,
		Previous: e.Previous,
		Records:  body.Records,
		Totals:   body.Totals,
		Erases:   body.Erases,
		missing:  missing,
		Sources:  texts.Sources,
		Things:   texts.Things,
		Versions: texts.Versions,
		Key:      texts.Key,
		Terms:    texts.Terms,
	}
	if err := o.Derive(); err != nil {
		return nil, err
	}
	return o, graph.CheckKinds(o.Records.Marks)
}

func (o *OpenEntry) MarkText(kind graph.MarkKind) memory.MarkText {
	switch {
	case kind == graph.Signed || kind == graph.Controlled:
		return memory.MarkText{Note: o.Note, Terms: o.Terms}
	case !kind.HasText():
		return memory.MarkText{}
	default:
		return memory.MarkText{Note: o.Note, Key: o.Key}
	}
}

func (o *OpenEntry) Head() memory.Head {
	return memory.Head{Revision: o.Revision, Hash: o.Hash, Totals: o.Totals}
}
