package packs

import (
	"encoding/binary"
	"strings"

	"stale/memory/graph"
)

// codec writes a run of records as bytes, or reads them back. One function for each sort of record does both, so the
// two cannot disagree.
type codec struct {
	reading   bool
	data      []byte
	malformed bool
	// whole is a copy of the data that is being read, and next is how much of it has been.
	whole string
	next  int
	// The lists of versions are cut from these, since each has only an entry or two.
	spareSources  []graph.SourceSeq
	spareVersions []graph.Seq

	// Stamps are written as differences, and a word that comes again as its position.
	last  graph.Stamp
	words []string
	known map[string]int64
}

// record takes a pointer to a source, a thing, a version or a mark. Its number is not stored.
func (c *codec) record(record any, number int32) {
	switch r := record.(type) {
	case *graph.Source:
		r.Seq = graph.SourceSeq(number)
		c.stamp(&r.Stamp)
		c.id(&r.ID)
		c.flag(&r.Trusted)
		codeNumber(c, &r.Registrar)
		codeNumber(c, &r.TypeKey)
	case *graph.Thing:
		r.Seq = graph.ThingSeq(number)
		c.stamp(&r.Stamp)
		c.text(&r.ID)
		codeWord(c, &r.Type)
	case *graph.Version:
		r.Seq = graph.Seq(number)
		c.version(r)
	case *graph.Mark:
		r.Seq = graph.MarkSeq(number)
		c.mark(r)
	default:
		c.malformed = true
	}
}

func (c *codec) version(v *graph.Version) {
	c.stamp(&v.Stamp)
	c.id(&v.ID)
	codeWord(c, &v.Kind)
	codeNumber(c, &v.Number)
	codeNumber(c, &v.Supersedes)
	codeNumber(c, &v.From)
	codeNumber(c, &v.TextKey)
	codeNumber(c, &v.PayloadKey)
	codeNumbers(c, &v.By, &c.spareSources)
	codeNumbers(c, &v.Parents, &c.spareVersions)
	c.flag(&v.Correction)
	c.flag(&v.Traced)
	hasRelevance := v.Relevance != nil
	c.flag(&hasRelevance)
	if !hasRelevance {
		return
	}
	if c.reading {
		v.Relevance = &graph.Relevance{}
	}
	r := v.Relevance
	codeList(c, &r.About, codeNumber)
	codeList(c, &r.Supports, codeNumber)
	codeList(c, &r.SetAside, codeNumber)
	codeList(c, &r.MissingSupports, (*codec).text)
	codeList(c, &r.MissingRequired, (*codec).text)
	codeWord(c, &r.Measures)
	c.flag(&r.Unverified)
	c.flag(&r.Rebased)
}

func (c *codec) mark(m *graph.Mark) {
	c.stamp(&m.Stamp)
	codeWord(c, &m.Kind)
	codeNumber(c, &m.Version)
	codeNumber(c, &m.By)
	// Most marks have nothing more.
	hasMore := !c.reading && *m != graph.Mark{Stamp: m.Stamp, Seq: m.Seq, Kind: m.Kind, Version: m.Version, By: m.By}
	c.flag(&hasMore)
	if !hasMore {
		return
	}
	codeNumber(c, &m.Source)
	codeNumber(c, &m.Thing)
	codeNumber(c, &m.Into)
	codeWord(c, &m.Item)
	codeNumber(c, &m.Until)
	codeNumber(c, &m.Under)
	codeNumber(c, &m.Amount)
	codeNumber(c, &m.Count)
	codeNumber(c, &m.Agent)
	codeNumber(c, &m.TypeKey)
	codeNumber(c, &m.Key)
}

// exchange writes a number and returns it, or returns the next one that it reads.
func (c *codec) exchange(number int64) int64 {
	if !c.reading {
		c.data = binary.AppendVarint(c.data, number)
		return number
	}
	number, size := binary.Varint(c.data[c.next:])
	if size <= 0 {
		c.malformed = true
		return 0
	}
	c.next += size
	return number
}

// length is exchange for a count of what follows, which cannot be more than the bytes that are left.
func (c *codec) length(length int) int {
	length = int(c.exchange(int64(length)))
	if c.reading && (length < 0 || length > len(c.data)-c.next) {
		c.malformed = true
		return 0
	}
	return length
}

func codeNumber[T ~int32 | ~int64](c *codec, number *T) { *number = T(c.exchange(int64(*number))) }

func (c *codec) stamp(s *graph.Stamp) {
	s.Revision = c.last.Revision + c.exchange(s.Revision-c.last.Revision)
	s.At = c.last.At + c.exchange(s.At-c.last.At)
	c.last = *s
}

func (c *codec) flag(set *bool) {
	var bit int64
	if *set {
		bit = 1
	}
	*set = c.exchange(bit) != 0
}

// id reads without copying, so what it gives keeps the whole pack in memory.
func (c *codec) id(text *string) {
	length := c.length(len(*text))
	if !c.reading {
		c.data = append(c.data, *text...)
		return
	}
	*text = c.whole[c.next:][:length]
	c.next += length
}

func (c *codec) text(text *string) {
	if c.id(text); c.reading {
		*text = strings.Clone(*text)
	}
}

// codeWord is for a text that many records share.
func codeWord[T ~string](c *codec, word *T) {
	text := string(*word)
	var position int64
	if !c.reading {
		position = c.known[text]
	}
	position = c.exchange(position)
	switch {
	case position == 0:
		c.text(&text)
		c.words = append(c.words, text)
		if !c.reading {
			c.known[text] = int64(len(c.words))
		}
	case position < 0 || position > int64(len(c.words)):
		c.malformed = true
	default:
		text = c.words[position-1]
	}
	*word = T(text)
}

func codeList[T any](c *codec, list *[]T, entry func(*codec, *T)) {
	if length := c.length(len(*list)); c.reading && length > 0 {
		*list = make([]T, length)
	}
	for i := range *list {
		entry(c, &(*list)[i])
	}
}

// codeNumbers writes what codeList would, but reads into spare room.
func codeNumbers[T ~int32](c *codec, list, spare *[]T) {
	const roomAtOnce = 1024
	if length := c.length(len(*list)); c.reading && length > 0 {
		if len(*spare) < length {
			*spare = make([]T, max(length, roomAtOnce))
		}
		*list, *spare = (*spare)[:length:length], (*spare)[length:]
	}
	for i := range *list {
		codeNumber(c, &(*list)[i])
	}
}
