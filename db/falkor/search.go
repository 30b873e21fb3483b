package falkor

import (
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"stale/memory/graph"
	"stale/memory/ledger"
)

// The index yields matches oldest first, and counting a common word in a large graph is slow.
// So each node is also indexed under the bucket of its age, and such a word is searched one
// bucket at a time, newest first.
const (
	bucketSize    = 8192
	maxCandidates = 2 * bucketSize
	fewCandidates = 2000
)

func bucketOf(s graph.Seq) string { return "b" + strconv.Itoa(int(s)/bucketSize) }

// encodeTerms leaves only letters and digits, so that no typed text is ever search syntax.
func encodeTerms(terms []string, bucket string) string {
	var encoded strings.Builder
	for _, term := range terms {
		if strings.ContainsFunc(term, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }) {
			encoded.WriteString("x" + hex.EncodeToString([]byte(term)) + " ")
		} else {
			encoded.WriteString("t" + term + " ")
		}
	}
	return encoded.String() + bucket
}

// encodeFiled is empty for most versions, which then cost the index nothing.
func encodeFiled(filed []string, version graph.Seq) string {
	if len(filed) == 0 {
		return ""
	}
	return encodeTerms(filed, bucketOf(version))
}

// exactly makes a search for encoded terms. It quotes each, since FalkorDB stems a term that is not in quotes even
// though the index is told not to.
func exactly(encoded string) string { return `"` + strings.Join(strings.Fields(encoded), `" "`) + `"` }

func decodeTerms(encoded string) []string {
	var terms []string
	for word := range strings.FieldsSeq(encoded) {
		if word[0] == 't' {
			terms = append(terms, word[1:])
		} else if term, err := hex.DecodeString(word[1:]); err == nil && word[0] == 'x' {
			terms = append(terms, string(term))
		}
	}
	return terms
}

func (s *Store) Search(
	ctx context.Context, workspace string, at ledger.Position, terms []string, last graph.Seq,
) ([]graph.Seq, graph.Seq, error) {
	var found []graph.Seq
	var next graph.Seq
	var err error
	// Most searches match little, and are done in one query.
	if last == at.Versions {
		found, err = s.candidates(ctx, workspace, at, encodeTerms(terms, ""), fewCandidates)
	}
	if err == nil && (last != at.Versions || len(found) == fewCandidates) {
		found, err = s.candidates(ctx, workspace, at, encodeTerms(terms, bucketOf(last)), maxCandidates)
		next = max(0, last-last%bucketSize-1)
	}
	found = slices.DeleteFunc(found, func(s graph.Seq) bool { return s > last })
	slices.SortFunc(found, func(a, b graph.Seq) int { return int(b - a) })
	return found, next, err
}

func (s *Store) candidates(
	ctx context.Context, workspace string, at ledger.Position, search string, limit int64,
) ([]graph.Seq, error) {
	row, err := s.run(
		ctx, readOnly, workspace, guarded(at).named("search").text(exactly(search)).named("limit").number(limit),
		atLeast+`CALL { WITH m CALL db.idx.fulltext.queryNodes("Node", $search) YIELD node WITH node LIMIT $limit
		RETURN collect(toInteger(node.key)) AS found } RETURN found`,
	)
	if err != nil {
		return nil, err
	}
	return seqs[graph.Seq](row[0]), nil
}

// searchesPerQuery is fixed, so that the server plans the query once.
const searchesPerQuery = 8

// searchSeveral gives each search a subquery of its own. Under UNWIND, a search that LIMIT cut
// short goes on yielding its matches for the next row.
var searchSeveral = func() string {
	var calls, keys []string
	for i := range searchesPerQuery {
		calls = append(
			calls,
			fmt.Sprintf(`CALL { WITH m CALL db.idx.fulltext.queryNodes("Node", $search%d) YIELD node WITH node LIMIT $limit
		RETURN collect(toInteger(node.key)) AS found%[1]d }`, i),
		)
		keys = append(keys, fmt.Sprint("found", i))
	}
	return atLeast + strings.Join(calls, "\n") + "\nRETURN " + strings.Join(keys, ", ")
}()

func (s *Store) SearchEach(
	ctx context.Context, workspace string, at ledger.Position, searches [][]string, limit int,
) ([][]graph.Seq, error) {
	found := make([][]graph.Seq, 0, len(searches))
	for chunk := range slices.Chunk(searches, searchesPerQuery) {
		args := guarded(at).named("limit").number(int64(limit))
		for i := range searchesPerQuery {
			// No encoded term begins with n.
			search := "nothing"
			if i < len(chunk) {
				search = exactly(encodeTerms(chunk[i], ""))
			}
			args.named(fmt.Sprint("search", i)).text(search)
		}
		row, err := s.run(ctx, readOnly, workspace, args, searchSeveral)
		if err != nil {
			return nil, err
		}
		for i := range chunk {
			found = append(found, seqs[graph.Seq](row[i]))
		}
	}
	return found, nil
}

func (s *Store) SearchThings(
	ctx context.Context, workspace string, at ledger.Position, part string,
) ([]graph.ThingSeq, error) {
	const query = atLeast + `CALL { WITH m WITH toLower($part) AS part MATCH (n:Thing) WHERE toLower(n.name) CONTAINS part
		RETURN collect(toInteger(n.key)) AS found } RETURN found`
	row, err := s.run(ctx, readOnly, workspace, guarded(at).named("part").text(part), query)
	if err != nil {
		return nil, err
	}
	return seqs[graph.ThingSeq](row[0]), nil
}

// termsPerQuery bounds a reply, since one node can have a third of a megabyte of terms.
const termsPerQuery = 1000

// Terms can go through toJSON, since encoded terms hold only letters, digits and spaces.
func (s *Store) Terms(
	ctx context.Context, workspace string, at ledger.Position, after, through graph.Seq,
) ([][]string, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(pagesAtOnce)
	r := recordReader{s, group, workspace, at, nil}
	terms := func(p *page, _ int32, _ graph.Stamp) []string { return decodeTerms(p.text()) }
	var pages [][][]string
	for start := int(after); start < int(through); start += termsPerQuery {
		pages = append(pages, readPages(ctx, r, "Node", "n.terms", start, min(start+termsPerQuery, int(through)), terms))
	}
	err := group.Wait()
	return slices.Concat(pages...), err
}
