package falkor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"stale/memory/graph"
	"stale/memory/ledger"
)

// A node keeps its edges as properties too, because reading those back is seven times faster.
const (
	moveHead = matchHead + `
WHERE m.generation = $generation AND m.hash = $from[0] AND m.sources = $from[1] AND m.versions = $from[2] AND m.marks = $from[3] AND m.things = $from[4]
SET m.hash = $to[0], m.sources = $to[1], m.versions = $to[2], m.marks = $to[3], m.things = $to[4], m.revision = $to[5], m.partial = $to[6], m.erased = $to[7]
WITH m`

	createSources = `CREATE (:Source {key: toString(r[0]), revision: r[1], at: r[2], registrar: r[3], trusted_at_first: r[4],
	id: r[5], name: r[6], type: r[7], url: r[8], type_key: r[9]})`

	createThings = `CREATE (:Thing {key: toString(r[0]), revision: r[1], at: r[2], id: r[3], type: r[4], name: r[5], email: r[6]})`

	createVersions = `CREATE (:Node {key: toString(r[0]), revision: r[1], at: r[2], version: r[3],
	supersedes: r[4], source: r[5], text_key: r[6], payload_key: r[7], correction: r[8], by: r[9], parents: r[10], id: r[11], kind: r[12],
	content: r[13], quote: r[14], author: r[15], url: r[16], observed_at: r[17], confidence: r[18], payload: r[19], note: r[20], terms: r[21],
	bearing: r[22], traced: r[23], trace: r[24], filed: r[25]})`

	createMarks = `CREATE (:Mark {key: toString(r[0]), revision: r[1], at: r[2], by: r[3], node: r[4], source: r[5], until: r[6],
	kind: r[7], item: r[8], note: r[9], idempotency_key: r[10], terms: r[11],
	under: r[12], amount: r[13], daily_count: r[14], agent: r[15], type_key: r[16], thing: r[17], into: r[18],
	digest: r[19]})`

	// Keys are bound with WITH first; otherwise the match scans every node.
	createEdges = `WITH toString(r[0]) AS tail, toString(r[1]) AS head
MATCH (a:%s {key: tail}) MATCH (b:%s {key: head}) CREATE (a)-[:%s]->(b)`
)

// patchQuery is a write of several parts. Each is a subquery, so that it runs only if the
// guard held, and each is counted, since a MATCH that finds nothing reports success.
type patchQuery struct {
	args   *params
	cypher strings.Builder
	checks []string
	// base counts the records that are in the archive, and not in the graph.
	base graph.Counts
}

func part[T any](q *patchQuery, name, create string, entries []T, fill func(i int, entry *T)) {
	if len(entries) == 0 {
		return
	}
	rows(q.args.named(name), entries, fill)
	fmt.Fprintf(&q.cypher, "\nCALL { WITH m UNWIND $%s AS r %s RETURN count(*) AS %[1]s_made }", name, create)
	q.checks = append(q.checks, fmt.Sprintf("%s_made = size($%[1]s)", name))
}

// edges leaves out those that would have an end in the archive.
func (q *patchQuery) edges(name, tail, relation, head string, pairs [][2]int32) {
	archived := map[string]int32{
		"Source": int32(q.base.Sources),
		"Thing":  int32(q.base.Things),
		"Node":   int32(q.base.Versions),
	}
	pairs = slices.DeleteFunc(
		pairs,
		func(pair [2]int32) bool { return pair[0] <= archived[tail] || pair[1] <= archived[head] },
	)
	part(
		q, name, fmt.Sprintf(createEdges, tail, head, relation), pairs,
		func(_ int, pair *[2]int32) { q.args.number(int64(pair[0]), int64(pair[1])) },
	)
}

// Apply ends by dividing by zero if any count is wrong, which rolls the whole query back.
func (s *Store) Apply(ctx context.Context, workspace string, patch ledger.Patch) error {
	p := new(params)
	from := patch.From
	to := patch.To
	p.named("generation").text(from.Generation)
	p.named("from").list(func() {
		p.text(from.Hash).number(int64(from.Sources), int64(from.Versions), int64(from.Marks), int64(from.Things))
	})
	p.named("to").list(func() {
		p.text(to.Hash)
		p.number(int64(to.Sources), int64(to.Versions), int64(to.Marks), int64(to.Things), to.Revision)
		p.text(to.Partial).number(to.Erased)
	})
	q := &patchQuery{args: p, checks: []string{"true"}, base: from.Base}
	q.cypher.WriteString(moveHead)
	q.addRecords(patch)
	q.addEdges(patch.Records)
	q.erase(patch)
	fmt.Fprintf(&q.cypher, "\nRETURN 1 / CASE WHEN %s THEN 1 ELSE 0 END", strings.Join(q.checks, " AND "))
	_, err := s.run(ctx, writing, workspace, p, q.cypher.String())
	return err
}

func (q *patchQuery) addRecords(patch ledger.Patch) {
	p := q.args
	part(q, "sources", createSources, patch.Records.Sources, func(i int, s *graph.Source) {
		t := patch.Texts.Sources[i]
		p.number(int64(s.Seq), s.Revision, s.At, int64(s.Registrar))
		p.flag(s.Trusted)
		p.text(s.ID, t.Name)
		p.optionalText(t.Type, t.URL)
		p.optionalNumber(s.TypeKey)
	})
	part(q, "things", createThings, patch.Records.Things, func(i int, s *graph.Thing) {
		t := patch.Texts.Things[i]
		p.number(int64(s.Seq), s.Revision, s.At).text(s.ID, s.Type).optionalText(t.Name, t.Email)
	})
	part(q, "versions", createVersions, patch.Records.Versions, func(i int, v *graph.Version) {
		t := patch.Texts.Versions[i]
		p.number(int64(v.Seq), v.Revision, v.At, int64(v.Number))
		p.optionalNumber(int64(v.Supersedes), int64(v.From), v.TextKey, v.PayloadKey).optionalFlag(v.Correction)
		numbers(p, v.By)
		if len(v.Parents) == 0 {
			p.null()
		} else {
			numbers(p, v.Parents)
		}
		p.text(v.ID, string(v.Kind), t.Content)
		p.optionalText(t.Quote, t.Author, t.URL, t.ObservedAt, t.Confidence, t.Payload, t.Note)
		loaded, filed := ledger.SplitTerms(patch.Terms[i])
		p.text(encodeTerms(loaded, ""))
		p.relevance(v.Relevance)
		p.optionalFlag(v.Traced)
		p.optionalText(t.Trace, encodeFiled(filed, v.Seq))
	})
	part(q, "marks", createMarks, patch.Records.Marks, func(i int, m *graph.Mark) {
		t := patch.Texts.Marks[i]
		p.number(int64(m.Seq), m.Revision, m.At, int64(m.By)).optionalNumber(int64(m.Version), int64(m.Source), m.Until)
		p.text(string(m.Kind)).optionalText(m.Item, t.Note, t.Key, t.Terms)
		p.optionalNumber(int64(m.Under), m.Amount, m.Count, int64(m.Agent), m.TypeKey, int64(m.Thing), int64(m.Into))
		p.optionalNumber(m.Key)
	})
}

func (q *patchQuery) addEdges(records graph.Records) {
	var requires, supports, setAside, about, supersedes, from, by [][2]int32
	for i := range records.Versions {
		v := &records.Versions[i]
		relevance := v.RelevanceOrEmpty()
		for _, parent := range v.Parents {
			if _, only := slices.BinarySearch(relevance.Supports, parent); only {
				supports = append(supports, [2]int32{int32(v.Seq), int32(parent)})
			} else {
				requires = append(requires, [2]int32{int32(v.Seq), int32(parent)})
			}
		}
		for _, support := range relevance.SetAside {
			setAside = append(setAside, [2]int32{int32(v.Seq), int32(support)})
		}
		for _, thing := range relevance.About {
			about = append(about, [2]int32{int32(v.Seq), int32(thing)})
		}
		for _, writer := range v.By {
			by = append(by, [2]int32{int32(v.Seq), int32(writer)})
		}
		if v.Supersedes != 0 {
			supersedes = append(supersedes, [2]int32{int32(v.Seq), int32(v.Supersedes)})
		}
		if v.From != 0 {
			from = append(from, [2]int32{int32(v.Seq), int32(v.From)})
		}
	}
	q.edges("requirements", "Node", "DEPENDS_ON", "Node", requires)
	q.edges("supports", "Node", `DEPENDS_ON {role: "supports"}`, "Node", supports)
	q.edges("asides", "Node", "SET_ASIDE", "Node", setAside)
	q.edges("subjects", "Node", "ABOUT", "Thing", about)
	q.edges("replacements", "Node", "SUPERSEDES", "Node", supersedes)
	q.edges("origins", "Node", "FROM", "Source", from)
	q.edges("writers", "Node", "BY", "Source", by)
	q.changeFlows(records.Marks)
}
