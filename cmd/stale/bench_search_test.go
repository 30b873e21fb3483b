package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/meaning"
	"stale/memory/meaning/meaningtest"
	"stale/memory/nodes"
	"stale/memory/search"
)

var (
	benchQuestions = flag.String("questions", "", "file of conversations, each with facts and questions")
	benchFacts     = flag.String("facts", "0 1000 100000 1000000", "facts to search among; 0 is each conversation alone")
	benchPeerFacts = flag.Int("peer-facts", 100000, "the most facts that other memories are given")
)

const (
	// fillerMeanings is how many different vectors the filler has. Computing a million would take most of an hour.
	fillerMeanings = 500
	// sampledQuestions is about how many are asked among filler, where a peer's search takes seconds.
	sampledQuestions = 100
)

type benchFact struct {
	ID      string `json:"id"`
	Content string `json:"content"`
	// Meaning is another text, whose vector stands in for this one's.
	Meaning string `json:"meaning,omitempty"`
}

type benchQuestion struct {
	Question string   `json:"question"`
	Answers  []string `json:"answers"`
}

type conversation struct {
	ID        string          `json:"id"`
	Facts     []benchFact     `json:"facts"`
	Questions []benchQuestion `json:"questions"`
}

// readConversations makes the ids of facts distinct across them.
func (r *rig) readConversations(path string) (all []conversation) {
	file, err := os.ReadFile(path)
	require.NoError(r, err)
	for line := range strings.Lines(string(file)) {
		var c conversation
		require.NoError(r, json.Unmarshal([]byte(line), &c))
		distinct := func(id string) string { return "c" + c.ID + "-" + id }
		for i, fact := range c.Facts {
			c.Facts[i].ID = distinct(fact.ID)
		}
		for i, question := range c.Questions {
			c.Questions[i].Answers = lists.Map(question.Answers, distinct)
		}
		all = append(all, c)
	}
	return all
}

func (r *rig) timeSearch(path string) {
	conversations := r.readConversations(path)
	searchers := []searcher{&ownMemory{rig: r, spaces: map[string]*tenant{}}}
	if *benchPeerFacts > 0 {
		searchers = append(searchers, r.startPeerMemories()...)
	}
	for field := range strings.FieldsSeq(*benchFacts) {
		size, err := strconv.Atoi(field)
		require.NoError(r, err)
		// The server keeps the vectors of recent questions, and each size asks the same ones.
		r.restart()
		sets := conversations
		if size > 0 {
			sets = []conversation{together(conversations, size)}
		}
		for _, set := range sets {
			if size > *benchPeerFacts {
				r.compareSearches(searchers[:1], set)
			} else {
				r.compareSearches(searchers, set)
			}
		}
	}
}

// together has every conversation's facts, and filler up to a size. The filler is about the same people, so that
// their names match it too.
func together(conversations []conversation, size int) conversation {
	all := conversation{ID: "all"}
	for _, c := range conversations {
		all.Facts = append(all.Facts, c.Facts...)
		all.Questions = append(all.Questions, c.Questions...)
	}
	if len(all.Facts) >= size {
		return all
	}
	filler := make([]benchFact, size-len(all.Facts))
	for i := range filler {
		like := i % fillerMeanings
		name, _, _ := strings.Cut(all.Facts[like*len(all.Facts)/fillerMeanings].Content, " ")
		says := name + " noted that "
		filler[i] = benchFact{fmt.Sprint("filler-", i), says + accountFact(i, 40), says + accountFact(like, 40)}
	}
	all.Facts = append(filler, all.Facts...)
	var sample []benchQuestion
	for some := range slices.Chunk(all.Questions, max(1, len(all.Questions)/sampledQuestions)) {
		sample = append(sample, some[0])
	}
	all.Questions = sample
	return all
}

// showing is how one memory did.
type showing struct {
	first, inTen float64
	times        samples
}

// compareSearches has the memories take turns on each question. The first of them is Stale.
func (r *rig) compareSearches(searchers []searcher, set conversation) {
	space := strings.ReplaceAll(memory.NewID("facts"), "_", "")
	for _, s := range searchers {
		took := timed(func() {
			s.store(space, set.Facts)
			s.search(space, "Is the index warm?")
		})
		fmt.Printf("giving %s %s facts took %.0f s\n", s.name(), count(len(set.Facts)), took.Seconds())
	}
	showings := make([]showing, len(searchers))
	share := 100 / float64(len(set.Questions))
	for _, question := range set.Questions {
		for i, s := range searchers {
			ids, took := s.search(space, question.Question)
			showings[i].times = append(showings[i].times, took)
			place := slices.IndexFunc(ids, func(id string) bool { return slices.Contains(question.Answers, id) })
			if place >= 0 {
				showings[i].inTen += share
			}
			if place == 0 {
				showings[i].first += share
			}
		}
	}
	table := r.table("Search", "Conversation", "Facts", "Questions", "Memory", "First, %", "In ten, %", "p50 / p95, ms")
	for i, s := range showings {
		table.add(set.ID, count(len(set.Facts)), count(len(set.Questions)), searchers[i].name(),
			figure(s.first), figure(s.inTen), s.times.spread(95))
	}
	if set.ID == "all" {
		r.judgeSearch(len(set.Facts), searchers, showings)
	}
}

func (r *rig) judgeSearch(facts int, searchers []searcher, showings []showing) {
	own := showings[0]
	goals := []goal{atMost("p95 of %s ms", own.times.p(95), 50)}
	for i, peer := range showings[1:] {
		name := searchers[i+1].name()
		goals = append(goals,
			atLeast("%s points more answers first than "+name, own.first-peer.first, 0.1),
			atLeast("%s points more in ten than "+name, own.inTen-peer.inTen, 0.1),
			atMost("%s of "+name+"'s time", own.times.p(50)/peer.times.p(50), 0.5))
	}
	r.judge("Search among "+count(facts)+" facts", goals...)
}

// ownMemory is Stale, over HTTP.
type ownMemory struct {
	*rig

	spaces map[string]*tenant
}

func (*ownMemory) name() string { return "Stale" }

// store needs the facts that borrow a vector to come first.
func (m *ownMemory) store(space string, facts []benchFact) {
	t := m.newTenant(space)
	m.spaces[space] = t
	t.register(team, memory.Trusted)
	load := func(facts []benchFact) {
		t.load(len(facts), func(i int) nodes.NewNode {
			fact := nodes.Statement{ID: facts[i].ID, Kind: graph.Fact, Content: facts[i].Content, SourceID: team}
			return nodes.NewNode{Statement: fact}
		})
	}
	if filler := slices.IndexFunc(facts, func(fact benchFact) bool { return fact.Meaning == "" }); filler > 0 {
		meanings := lists.Map(lists.First(facts[:filler], fillerMeanings), func(f benchFact) string { return f.Meaning })
		vectors, err := meaningtest.Models(m).Embed(m.Context(), meanings)
		require.NoError(m, err)
		load(facts[:filler])
		t.lendVectors(func(version graph.Seq) meaning.Vector { return vectors[int(version-1)%len(vectors)] })
		facts = facts[filler:]
	}
	load(facts)
	for t.backlog() != 0 {
		time.Sleep(100 * time.Millisecond)
	}
}

func (m *ownMemory) search(space, question string) ([]string, time.Duration) {
	var response handlertest.Response
	took := timed(func() { response = m.spaces[space].get("/nodes?limit=10&query=" + url.QueryEscape(question)) })
	return lists.Map(
		handlertest.Decoded[memory.NodeList](response).Nodes,
		func(n *memory.Node) string { return n.ID },
	), took
}

// backlog returns how many versions the workspace has, or zero if none waits for its vector.
func (t *tenant) backlog() graph.Seq {
	backlogs, err := t.ledger.Backlogs(t.Context())
	require.NoError(t, err)
	for _, backlog := range backlogs {
		if backlog.Workspace == t.id {
			return backlog.Versions
		}
	}
	return 0
}

// lendVectors gives one to every version that waits, so that the server is not left computing them.
func (t *tenant) lendVectors(vectorOf func(graph.Seq) meaning.Vector) {
	for last := t.backlog(); last != 0; last = t.backlog() {
		_, err := t.ledger.ExtendEmbeddings(t.Context(), t.id, func(after graph.Seq) ([]search.Embedding, error) {
			var embeddings []search.Embedding
			for version := after + 1; version <= min(last, after+50000); version++ {
				embeddings = append(embeddings, search.NewEmbedding(version, vectorOf(version)))
			}
			return embeddings, nil
		})
		require.NoError(t, err)
	}
}

func randomVector(version graph.Seq) meaning.Vector {
	random := rand.New(rand.NewPCG(*benchSeed, uint64(version)))
	vector := make(meaning.Vector, meaning.Dimensions)
	for i := range vector {
		vector[i] = random.Float32() - 0.5
	}
	return vector
}
