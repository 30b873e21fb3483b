// Package index finds the rows of a run's results in which a value may stand.
//
// It holds hashes and no text, so nothing outlasts its erasure here. A hit is only a hint, and must be checked against
// the stored result.
package index

import (
	"cmp"
	"hash/maphash"
	"slices"

	"stale/memory/records"
	"stale/memory/values"
)

// Part says whose words are searched.
type Part uint32

const (
	ToolsWords Part = iota
	OutsidersWords
)

// Row names one row of one result. Results are numbered from 0 in the order in which they were added.
type Row struct{ Result, Row int }

// Index is for one goroutine. Its zero value is empty.
type Index struct {
	lists map[uint32]list
	// postings holds every list, each linked from its newest entry to its oldest. Position 0 ends a list.
	postings []posting
	rows     []row
	results  []result
	// inputs counts the hashes of all the results' inputs.
	inputs int
}

type list struct{ newest, length int32 }

type posting struct{ row, older int32 }

// row has the position in Index.rows of the row around it, or -1.
type row struct{ result, around int32 }

type result struct {
	firstRow int32
	// input holds the hashes of the tokens of its call's input, sorted.
	input []uint32
}

var seed = maphash.MakeSeed()

func hash(token string, part Part) uint32 {
	return uint32(maphash.String(seed, token))<<1 | uint32(part)
}

// Add indexes a result, and returns its number. input holds what was sent in its call, apart from keys.
func (x *Index) Add(rows []records.Row, input []string) int {
	if x.lists == nil {
		x.lists = map[uint32]list{}
		x.postings = make([]posting, 1)
	}
	added := result{firstRow: int32(len(x.rows))}
	for _, text := range input {
		for token := range values.Tokens(text) {
			added.input = append(added.input, hash(token, ToolsWords))
		}
	}
	slices.Sort(added.input)
	added.input = slices.Clone(slices.Compact(added.input))
	x.inputs += len(added.input)
	for _, r := range rows {
		around := int32(-1)
		if r.Parent >= 0 {
			around = added.firstRow + int32(r.Parent)
		}
		x.rows = append(x.rows, row{int32(len(x.results)), around})
		for _, field := range r.Fields {
			x.addField(field)
		}
	}
	x.results = append(x.results, added)
	return len(x.results) - 1
}

func (x *Index) addField(field records.Field) {
	if !field.IsSearched() {
		return
	}
	part := ToolsWords
	if field.Outsider {
		part = OutsidersWords
	}
	last := int32(len(x.rows) - 1)
	for token := range values.Tokens(field.Text) {
		key := hash(token, part)
		l := x.lists[key]
		if l.length > 0 && x.postings[l.newest].row == last {
			continue
		}
		x.postings = append(x.postings, posting{last, l.newest})
		x.lists[key] = list{int32(len(x.postings) - 1), l.length + 1}
	}
}

// Bytes estimates the memory that the index holds.
func (x *Index) Bytes() int {
	const perList, perEntry, perResult, perInput = 24, 10, 40, 4
	return perList*len(x.lists) + perEntry*(len(x.postings)+len(x.rows)) + perResult*len(x.results) + perInput*x.inputs
}

// Around returns the row around another, and false for a whole result.
func (x *Index) Around(r Row) (Row, bool) {
	around := x.rows[x.results[r.Result].firstRow+int32(r.Row)].around
	if around < 0 {
		return Row{}, false
	}
	return x.rowAt(around), true
}

func (x *Index) rowAt(position int32) Row {
	number := x.rows[position].result
	return Row{int(number), int(position - x.results[number].firstRow)}
}

// Query describes the rows to find.
type Query struct {
	Value values.Value
	Part  Part
	// Wanted says which results count.
	Wanted func(result int) bool
	// SkipEchoes leaves out the results whose input holds the value.
	SkipEchoes bool
}

// These bound a search for a common value, so that it takes no longer in a long run than in a short one.
const (
	maxRows = 64
	// maxMisses is how many rows are passed over, once one has been found.
	maxMisses = 256
	// maxTokens is how many of a value's tokens are looked up, the rarest first.
	maxTokens = 3
)

// Find returns the newest few rows that may hold a value: later results first, and within a result the first row first.
func (x *Index) Find(q Query) []Row {
	var found []Row
	for _, tokens := range q.Value.Searches() {
		found = append(found, x.search(q, tokens)...)
	}
	slices.SortFunc(found, func(a, b Row) int { return cmp.Or(b.Result-a.Result, a.Row-b.Row) })
	return slices.Compact(found)
}

func (x *Index) search(q Query, tokens []string) (found []Row) {
	lists := make([]list, len(tokens))
	asInput := make([]uint32, len(tokens))
	for i, token := range tokens {
		lists[i] = x.lists[hash(token, q.Part)]
		asInput[i] = hash(token, ToolsWords)
	}
	slices.SortFunc(lists, func(a, b list) int { return cmp.Compare(a.length, b.length) })
	others := lists[1:min(len(lists), maxTokens)]
	misses := 0
	for at := lists[0].newest; at != 0 && len(found) < maxRows && misses < maxMisses; at = x.postings[at].older {
		position := x.postings[at].row
		r := x.rowAt(position)
		isEcho := q.SkipEchoes && x.results[r.Result].wasSent(asInput)
		if !isEcho && q.Wanted(r.Result) && x.inAll(others, position) {
			found = append(found, r)
		} else if len(found) > 0 {
			misses++
		}
	}
	return found
}

func (r result) wasSent(tokens []uint32) bool {
	return !slices.ContainsFunc(tokens, func(token uint32) bool {
		_, sent := slices.BinarySearch(r.input, token)
		return !sent
	})
}

// inAll reports whether a row is in every list. It moves each list on to that row, so rows must be asked about from
// the newest to the oldest.
func (x *Index) inAll(lists []list, position int32) bool {
	for i := range lists {
		for lists[i].newest != 0 && x.postings[lists[i].newest].row > position {
			lists[i].newest = x.postings[lists[i].newest].older
		}
		if lists[i].newest == 0 || x.postings[lists[i].newest].row != position {
			return false
		}
	}
	return true
}
