package importer

import (
	"cmp"
	"hash/maphash"
	"strings"
	"unicode"

	"stale/memory"
)

// spellings finds the ids of one kind, stored or imported, that differ from a given one only by letter case.
type spellings struct {
	stored func(id string) bool
	// first and second hold two ids for each hash of a lower-case spelling, which is enough to tell that there are
	// several. They leave out the stored ids that are in lower case already.
	first, second map[uint64]string
}

var spellingSeed = maphash.MakeSeed()

func spellingKey(id string) uint64 { return maphash.String(spellingSeed, strings.ToLower(id)) }

func storedSpellings[S ~int32](m *run, last S, idOf func(S) string, find func(string) S) *spellings {
	s := &spellings{
		stored: func(id string) bool { return find(id) != 0 },
		first:  map[uint64]string{},
		second: map[uint64]string{},
	}
	for seq := S(1); seq <= last; seq++ {
		m.Yield()
		if id := idOf(seq); strings.ContainsFunc(id, unicode.IsUpper) {
			s.add(id)
		}
	}
	return s
}

func (s *spellings) add(id string) {
	switch key := spellingKey(id); {
	case s.first[key] == "":
		s.first[key] = id
	case s.first[key] != id && s.second[key] == "":
		s.second[key] = id
	}
}

// match returns the id itself if it is known or nothing is like it. Otherwise it returns one that is like it, and
// another if there are several.
func (s *spellings) match(id string) (match, other string) {
	if s.stored(id) {
		return id, ""
	}
	key := spellingKey(id)
	if s.first[key] == id || s.second[key] == id {
		return id, ""
	}
	var alike []string
	if lower := strings.ToLower(id); lower != id && s.stored(lower) {
		alike = append(alike, lower)
	}
	for _, known := range [...]string{s.first[key], s.second[key]} {
		if strings.EqualFold(known, id) {
			alike = append(alike, known)
		}
	}
	alike = append(alike, "", "")
	return cmp.Or(alike[0], id), alike[1]
}

// declare takes a row's own id, and refuses a new one that a reference could not tell from another.
func (m *run) declare(at rowRef, known *spellings, id string) {
	if known.stored(id) {
		return
	}
	if other, _ := known.match(id); other != id {
		const format = "%.80s differs from %.80s only by letter case. Spell them alike if they are one, or choose another id."
		m.refuse(at, memory.Invalid, "id", format, id, other)
	}
	known.add(id)
}

// refer returns the id that a reference means, and refuses one that could mean several.
func (m *run) refer(at rowRef, column string, known *spellings, id string) string {
	match, other := known.match(id)
	if other != "" {
		const format = "%.80s could be %.80s or %.80s, which differ only by letter case. Spell it as the one that you mean."
		m.refuse(at, memory.Invalid, column, format, id, match, other)
	}
	return match
}

// meant is refer for an id that has been checked, or that a stored decision names as missing.
func (m *run) meant(id string) string {
	if match, other := m.nodeIDs.match(id); other == "" {
		return match
	}
	return id
}
