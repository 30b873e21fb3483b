// Package graph holds the rules of memory as pure functions over a workspace's topology.
// It knows no text and does no I/O.
package graph

import (
	"encoding/binary"
	"hash/fnv"
)

// Records are numbered from 1 in the order they were written, and zero means none.
// Parents are older than their children, so Seq order is a topological order.
type (
	Seq       int32
	SourceSeq int32
	MarkSeq   int32
	ThingSeq  int32
)

type Kind string

const (
	Fact     Kind = "fact"
	Belief   Kind = "belief"
	Decision Kind = "decision"
	Action   Kind = "action"
)

// Kinds lists every kind, from evidence to effect.
var Kinds = [...]Kind{Fact, Belief, Decision, Action}

// Stamp says when a record was written. The ledger keeps it once for a whole entry.
type Stamp struct {
	Revision int64
	// At is in microseconds since the Unix epoch.
	At int64
}

// Source is someone or something that says facts or writes nodes.
type Source struct {
	Stamp `json:"-"`

	Seq SourceSeq `json:"seq"`
	ID  string    `json:"id"`
	// Trusted is the trust it started with. Marks change it.
	Trusted bool `json:"trusted,omitzero"`
	// Registrar is the source of the agent or person who registered it.
	Registrar SourceSeq `json:"registrar,omitzero"`
	// TypeKey is a digest of its type, derived as Sameness is.
	TypeKey int64 `json:"-"`
}

// Version is one immutable version of a node.
type Version struct {
	Stamp       `json:"-"`
	CallDigests `json:"-"`

	Seq        Seq         `json:"seq"`
	ID         string      `json:"id"`
	Number     int32       `json:"number"`
	Kind       Kind        `json:"kind"`
	Supersedes Seq         `json:"supersedes,omitzero"`
	Correction bool        `json:"correction,omitzero"`
	From       SourceSeq   `json:"from,omitzero"`
	By         []SourceSeq `json:"by"`
	Parents    []Seq       `json:"parents,omitempty"`
	Relevance  *Relevance  `json:"bearing,omitzero"`
}

// CallDigests holds the digests by which one action is known to repeat another. They are
// unsalted, so they are derived from the erasable text and stay out of the ledger's chain.
type CallDigests struct {
	TextKey    int64
	PayloadKey int64
}

// Mark is something that happened to a version, a source or a thing.
type Mark struct {
	Stamp          `json:"-"`
	StandingFields `json:"grant,omitzero"`

	Seq     MarkSeq   `json:"seq"`
	Kind    MarkKind  `json:"kind"`
	Version Seq       `json:"version,omitzero"`
	Source  SourceSeq `json:"source,omitzero"`
	Thing   ThingSeq  `json:"thing,omitzero"`
	// Into is where Thing flowed.
	Into ThingSeq  `json:"into,omitzero"`
	By   SourceSeq `json:"by"`
	// Item names the review item that the mark opens or ends, or the recall that made it.
	Item string `json:"item,omitzero"`
	// Until is when an approval expires, in the unit of At.
	Until int64 `json:"until,omitzero"`
}

// Records is a run of consecutive records of each sort.
type Records struct {
	Sources  []Source  `json:"sources,omitempty"`
	Things   []Thing   `json:"things,omitempty"`
	Versions []Version `json:"versions,omitempty"`
	Marks    []Mark    `json:"marks,omitempty"`
}

// Counts says how many records of each sort there are.
type Counts struct {
	Sources  SourceSeq `json:"sources"`
	Things   ThingSeq  `json:"things,omitzero"`
	Versions Seq       `json:"versions"`
	Marks    MarkSeq   `json:"marks"`
}

// Totals fingerprints a whole topology. A lost edge would make an action look valid, so a
// snapshot is used only when its totals equal the ledger's.
type Totals struct {
	Counts

	Checksum int64 `json:"checksum"`
}

// Plus returns the totals once r is added. The checksum is a sum, so it does not depend on
// how the records were divided into runs.
func (t Totals) Plus(r Records) Totals {
	var buf []byte
	hash := fnv.New64a()
	put := func(values ...int64) {
		for _, value := range values {
			buf = binary.AppendVarint(buf, value)
		}
	}
	sum := func(sort, name string) {
		buf = append(append(buf, sort...), name...)
		hash.Reset()
		_, _ = hash.Write(buf)
		t.Checksum += int64(hash.Sum64())
		buf = buf[:0]
	}
	for _, s := range r.Sources {
		put(s.Revision, s.At, int64(s.Seq), bit(s.Trusted), int64(s.Registrar))
		sum("source", s.ID)
	}
	for _, s := range r.Things {
		put(s.Revision, s.At, int64(s.Seq))
		sum("thing "+s.Type+" ", s.ID)
	}
	for i := range r.Versions {
		v := &r.Versions[i]
		put(
			v.Revision, v.At, int64(v.Seq), int64(v.Number), int64(v.Supersedes), bit(v.Correction), int64(v.From),
			int64(len(v.By)),
		)
		for _, by := range v.By {
			put(int64(by))
		}
		for _, parent := range v.Parents {
			put(int64(parent))
		}
		if v.Relevance != nil {
			buf = v.Relevance.appendTo(buf)
		}
		sum(string(v.Kind), v.ID)
	}
	for _, m := range r.Marks {
		put(m.Revision, m.At, int64(m.Seq), int64(m.Version), int64(m.Source), int64(m.By), m.Until)
		if m.StandingFields != (StandingFields{}) {
			put(int64(m.Under), m.Amount, m.Count, int64(m.Agent), m.TypeKey)
		}
		if m.Thing != 0 {
			put(int64(m.Thing), int64(m.Into))
		}
		sum(string(m.Kind), m.Item)
	}
	t.Sources += SourceSeq(len(r.Sources))
	t.Things += ThingSeq(len(r.Things))
	t.Versions += Seq(len(r.Versions))
	t.Marks += MarkSeq(len(r.Marks))
	return t
}

// appendTo writes each list with its length, so that no two bearings give the same bytes.
func (b *Relevance) appendTo(buf []byte) []byte {
	buf = appendSeqs(
		appendSeqs(appendSeqs(append(buf, byte(bit(b.Unverified)), byte(bit(b.Rebased))), b.About), b.Supports),
		b.SetAside,
	)
	for _, names := range [...][]string{{b.Measures}, b.MissingSupports, b.MissingRequired} {
		buf = binary.AppendVarint(buf, int64(len(names)))
		for _, name := range names {
			buf = append(append(buf, name...), 0)
		}
	}
	return buf
}

func appendSeqs[T ~int32](buf []byte, seqs []T) []byte {
	buf = binary.AppendVarint(buf, int64(len(seqs)))
	for _, s := range seqs {
		buf = binary.AppendVarint(buf, int64(s))
	}
	return buf
}

func bit(set bool) int64 {
	if set {
		return 1
	}
	return 0
}
