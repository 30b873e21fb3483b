package graph

import (
	"encoding/binary"
	"hash/fnv"
)

// Counts says how many records of each sort there are.
type Counts struct {
	Sources  SourceSeq `json:"sources"`
	Things   ThingSeq  `json:"things,omitzero"`
	Versions Seq       `json:"versions"`
	Marks    MarkSeq   `json:"marks"`
}

// Total counts the records of all sorts.
func (c Counts) Total() int { return int(c.Sources) + int(c.Things) + int(c.Versions) + int(c.Marks) }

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
		if v.Traced {
			buf = append(buf, "traced"...)
		}
		sum(string(v.Kind), v.ID)
	}
	for _, m := range r.Marks {
		put(m.Revision, m.At, int64(m.Seq), int64(m.Version), int64(m.Source), int64(m.By), m.Until)
		if m.StandingFields != (StandingFields{}) {
			put(int64(m.Under), m.Amount, m.Count, int64(m.Agent), m.TypeKey)
		}
		if m.Key != 0 {
			put(m.Key)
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

// appendTo writes each list with its length, so that different values never give the same bytes.
func (r *Relevance) appendTo(buf []byte) []byte {
	buf = append(buf, byte(bit(r.Unverified)), byte(bit(r.Rebased)))
	buf = appendSeqs(buf, r.About)
	buf = appendSeqs(buf, r.Supports)
	buf = appendSeqs(buf, r.SetAside)
	for _, names := range [...][]string{{r.Measures}, r.MissingSupports, r.MissingRequired} {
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
