package memory

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"stale/memory/graph"
)

// Entry is one link of a ledger's chain, as it is stored.
//
// The chain covers the header and the body. The body holds the topology and, for each text,
// only a salted digest. Texts and their salts lie beside it, so one can be erased without
// breaking the chain or leaving anything to guess against.
type Entry struct {
	Event

	Previous string
	Body     []byte
	Texts    []byte
	// Totals is what the workspace adds up to with this entry. The head keeps it; a stored
	// entry has it in its body.
	Totals graph.Totals
}

// Texts holds the words of a run of records, in the same order.
type Texts struct {
	Sources  []SourceText
	Things   []ThingText
	Versions []NodeText
	Marks    []MarkText
}

type SourceText struct {
	Name string `json:"name"`
	Type string `json:"type,omitzero"`
	URL  string `json:"url,omitzero"`
}

type ThingText struct {
	Name  string `json:"name,omitzero"`
	Email string `json:"email,omitzero"`
}

type NodeText struct {
	Content string `json:"content"`
	Quote   string `json:"quote,omitzero"`
	Author  string `json:"author,omitzero"`
	URL     string `json:"url,omitzero"`
	// ObservedAt is RFC 3339 in UTC, a calendar.StoredDay if no more is known, and empty for the moment of arrival.
	ObservedAt string `json:"observed_at,omitzero"`
	// Confidence is a decimal number, kept as text because FalkorDB rounds to 15 digits.
	Confidence string `json:"confidence,omitzero"`
	Payload    string `json:"payload,omitzero"`
	Note       string `json:"note,omitzero"`
}

// fields is in the order in which a digest covers them.
func (t NodeText) fields() []string {
	return []string{t.Content, t.Quote, t.Author, t.URL, t.ObservedAt, t.Confidence, t.Payload, t.Note}
}

// MarkText is shared by all the marks of an entry.
type MarkText struct {
	Note string `json:"note,omitzero"`
	// Key is the idempotency key of an execution, or the outside reference of an outcome.
	Key string `json:"key,omitzero"`
	// Terms is the JSON of a standing approval. Only the mark that signs it has them.
	Terms string `json:"terms,omitzero"`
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

type entryBody struct {
	Format int `json:"format,omitzero"`

	graph.Records

	Totals graph.Totals `json:"totals"`
	// Digests covers the note, then each source's text, then each version's, then each thing's.
	Digests []string `json:"digests"`
	// Types holds each source's type, which outlasts the erasure of its name.
	Types  []string `json:"types,omitempty"`
	Erases erasure  `json:"erases,omitzero"`
}

type entryTexts struct {
	Key      string       `json:"key,omitzero"`
	Terms    string       `json:"terms,omitzero"`
	Sources  []SourceText `json:"sources,omitempty"`
	Versions []NodeText   `json:"versions,omitempty"`
	Things   []ThingText  `json:"things,omitempty"`
	Salts    []string     `json:"salts"`
	// Remainders stands in for the body's digest of each version whose note was erased.
	Remainders []remainder `json:"remainders,omitempty"`
}

// digests hashes each text's fields with their lengths, so the result does not depend on how
// a JSON library spells them.
func (t entryTexts) digests(note string) []string {
	digests := make([]string, 0, len(t.Salts))
	add := func(fields ...string) { digests = append(digests, Digest(append(fields, t.Salts[len(digests)])...)) }
	add(note, t.Key, t.Terms)
	for _, s := range t.Sources {
		add(s.Name, s.Type, s.URL)
	}
	for _, v := range t.Versions {
		add(v.fields()...)
	}
	for _, s := range t.Things {
		add(s.Name, s.Email)
	}
	return digests
}

// Digest hashes fields with their lengths, so that no two lists give the same bytes.
func Digest(fields ...string) string {
	buf := make([]byte, 0, 256)
	for _, field := range fields {
		buf = append(append(strconv.AppendInt(buf, int64(len(field)), 10), ':'), field...)
	}
	sum := sha256.Sum256(buf)
	return hex.EncodeToString(sum[:])
}

func (e *Entry) chainHash(workspace string) string {
	return Digest(workspace, e.Previous, fmt.Sprint(e.Revision, e.At.UnixMicro(), e.Count),
		e.Actor, e.ActorName, string(e.Verb), e.Subject, string(e.Body))
}

// contents is an entry with its body and texts open.
type contents struct {
	Event

	previous string
	records  graph.Records
	sources  []SourceText
	things   []ThingText
	versions []NodeText
	key      string
	terms    string
	totals   graph.Totals

	// erases is what it took from earlier entries, and missing what later ones have taken from it.
	erases  erasure
	missing missingTexts
}

// seal chains c to the head and sets its hash and totals.
func (c *contents) seal(workspace string, head Head) (Entry, error) {
	if err := c.derive(); err != nil {
		return Entry{}, err
	}
	c.previous, c.totals = head.Hash, head.Totals.Plus(c.records)
	texts := entryTexts{Key: c.key, Terms: c.terms, Sources: c.sources, Versions: c.versions, Things: c.things}
	texts.Salts = make([]string, 1+len(c.sources)+len(c.versions)+len(c.things))
	for i := range texts.Salts {
		texts.Salts[i] = rand.Text()
	}
	body, bodyErr := json.Marshal(entryBody{Format: Format, Records: c.records, Totals: c.totals, Digests: texts.digests(c.Note), Types: typesOf(c.sources), Erases: c.erases})
	words, textsErr := json.Marshal(texts)
	entry := Entry{Event: c.Event, Previous: head.Hash, Body: body, Texts: words, Totals: c.totals}
	entry.Hash = entry.chainHash(workspace)
	c.Hash = entry.Hash
	return entry, errors.Join(bodyErr, textsErr)
}

// derive fills in what the body leaves out of its records.
func (c *contents) derive() error {
	stamp := graph.Stamp{Revision: c.Revision, At: c.At.UnixMicro()}
	for i := range c.records.Sources {
		c.records.Sources[i].Stamp, c.records.Sources[i].TypeKey = stamp, typeKey(c.sources[i].Type)
	}
	for i := range c.records.Things {
		c.records.Things[i].Stamp = stamp
	}
	for i := range c.records.Marks {
		c.records.Marks[i].Stamp = stamp
	}
	for i := range c.records.Versions {
		version := &c.records.Versions[i]
		version.Stamp = stamp
		if version.Kind == graph.Action && c.versions[i] != (NodeText{}) {
			var err error
			if version.Sameness, err = sameness(c.versions[i]); err != nil {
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

// unpack checks an entry against its hash and digests, and says which of its texts are gone.
func (e *Entry) unpack(workspace string) (*unpacked, missingTexts, error) {
	u := &unpacked{Entry: e}
	if e.chainHash(workspace) != e.Hash || json.Unmarshal(e.Body, &u.body) != nil || u.body.Format > Format {
		return nil, missingTexts{}, cmp.Or[error](e.checkFormat(), &BrokenChainError{e.Revision, "was altered"})
	}
	altered := &BrokenChainError{e.Revision, "has altered text"}
	if json.Unmarshal(e.Texts, &u.texts) != nil || len(u.texts.Sources) != len(u.body.Sources) || len(u.texts.Versions) != len(u.body.Versions) ||
		len(u.texts.Things) != len(u.body.Things) || len(u.texts.Salts) != len(u.body.Digests) {
		return nil, missingTexts{}, altered
	}
	missing, ok := u.missing()
	if !ok {
		return nil, missingTexts{}, altered
	}
	return u, missing, nil
}

func (e *Entry) open(workspace string) (*contents, error) {
	u, missing, err := e.unpack(workspace)
	if err != nil {
		return nil, err
	}
	body, texts := &u.body, &u.texts
	c := &contents{
		Event: e.Event, previous: e.Previous, records: body.Records, totals: body.Totals, erases: body.Erases, missing: missing,
		sources: texts.Sources, things: texts.Things, versions: texts.Versions, key: texts.Key, terms: texts.Terms,
	}
	if err := c.derive(); err != nil {
		return nil, err
	}
	return c, graph.CheckKinds(c.records.Marks)
}

func (c *contents) markText(kind graph.MarkKind) MarkText {
	switch {
	case kind == graph.Signed:
		return MarkText{Note: c.Note, Terms: c.terms}
	case !kind.HasText():
		return MarkText{}
	default:
		return MarkText{Note: c.Note, Key: c.key}
	}
}

func (c *contents) head() Head { return Head{Revision: c.Revision, Hash: c.Hash, Totals: c.totals} }

func timeOf(micros int64) time.Time { return time.UnixMicro(micros).UTC() }
