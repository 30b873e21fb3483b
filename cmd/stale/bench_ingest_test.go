package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ingest"
	"stale/memory/memorytest"
)

var accountFacts = []string{
	"%s's renewal price is $%d per year.", "%s has %d seats.", "The credit limit for %s is $%d.",
	"%s pays within %d days.", "The support plan of %s includes %d hours.",
}

// accountFact is the nth of the facts about invented customers, five to a customer.
func accountFact(n, value int) string {
	syllables := []string{"ba", "cor", "del", "fi", "gan", "ho", "jur", "ka", "lom", "mi", "nor", "pa", "quil", "ra", "sol", "tu"}
	var name string
	// An odd factor keeps the names distinct, and neighbours from reading as each other's misspellings.
	for rest, i := n/len(accountFacts)*0x9E3779B1, 0; i < 6; rest, i = rest/len(syllables), i+1 {
		name += syllables[rest%len(syllables)]
	}
	return fmt.Sprintf(accountFacts[n%len(accountFacts)], strings.ToUpper(name[:1])+name[1:], value+100*(n%len(accountFacts)))
}

// BenchmarkIngest posts short messages and waits for each answer. In the full workspace a third
// confirm a fact, a third change one and a third are new.
func BenchmarkIngest(b *testing.B) {
	for _, size := range []int{0, 100000} {
		b.Run(fmt.Sprint("facts=", size), func(b *testing.B) {
			s := newBench(b)
			s.StartInbox()
			nodes := make([]memory.NewNode, size)
			for i := range nodes {
				nodes[i].Statement = memory.Statement{Kind: graph.Fact, SourceID: memorytest.Team, Content: accountFact(i, 40)}
			}
			s.load(nodes)
			var sent atomic.Int64
			for _, clients := range []int{1, 32} {
				b.Run(fmt.Sprint("clients=", clients), func(b *testing.B) { s.timeIngest(b, size, clients, &sent) })
			}
		})
	}
}

func (s *bench) timeIngest(b *testing.B, size, clients int, sent *atomic.Int64) {
	b.Helper()
	var all sync.WaitGroup
	var left, expected atomic.Int64
	left.Store(int64(b.N))
	for range clients {
		all.Go(func() {
			for left.Add(-1) >= 0 {
				n := int(sent.Add(1))
				text, want := accountFact(size+n, 40), memory.ClaimAdded
				// The stride is coprime to the size, so no fact is visited twice.
				if known := n * 7919 % max(size, 1); size > 0 && n%3 == 1 {
					text, want = accountFact(known, 40), memory.ClaimConfirmed
				} else if size > 0 && n%3 == 2 {
					text, want = accountFact(known, 55), memory.ClaimUpdated
				}
				response := s.agent.API(http.MethodPost, "/ingest", fmt.Sprintf(`{"text":%q,"source_id":"team","external_id":"m%d"}`, text, n))
				if !assert.Equal(b, http.StatusOK, response.Status, response.Body) {
					return
				}
				if claims := handlertest.Decoded[ingest.Report](response).Claims; len(claims) == 1 && claims[0].Outcome == want {
					expected.Add(1)
				}
			}
		})
	}
	all.Wait()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "messages/s")
	b.ReportMetric(100*float64(expected.Load())/float64(b.N), "%-as-expected")
}
