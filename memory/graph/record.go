package graph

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
	// TypeKey is a digest of its type. Like CallDigests, it is derived from erasable text and is not in the ledger.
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
	// Traced says that Stale wrote it from what an agent read or called in a run, and that nobody declared it.
	Traced bool `json:"traced,omitzero"`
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
	// Until is when an approval or a fact expires, or a change starts, in the unit of At.
	Until int64 `json:"until,omitzero"`
}

// Records is a run of consecutive records of each sort.
type Records struct {
	Sources  []Source  `json:"sources,omitempty"`
	Things   []Thing   `json:"things,omitempty"`
	Versions []Version `json:"versions,omitempty"`
	Marks    []Mark    `json:"marks,omitempty"`
}
