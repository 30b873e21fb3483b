package network_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/graph"
	"stale/memory/recall/network"
	"stale/memory/recall/policy"
)

// incident has a reading, a decision and a shipment for each batch, and a lot and a customer for every twenty.
func incident(batches int) (*policy.File, []policy.Thing) {
	random, c := rand.New(rand.NewPCG(1, 2)), &policy.Case{}
	thing := func(kind string, into ...graph.ThingSeq) graph.ThingSeq {
		s := graph.ThingSeq(len(c.Things) + 1)
		c.Things = append(c.Things, policy.Thing{Seq: s, ID: fmt.Sprint(kind, s), Type: kind, Into: into})
		return s
	}
	lots := make([]policy.Thing, batches/20)
	for i := range lots {
		thing("customer")
		lots[i] = policy.Thing{Seq: graph.ThingSeq(3*batches + i), ID: fmt.Sprint("lot", i), Type: "lot"}
	}
	for i := range batches {
		batch, fact := thing("batch", thing("shipment", graph.ThingSeq(1+random.IntN(len(lots))))), graph.Seq(2*i+1)
		lot := &lots[random.IntN(len(lots))]
		lot.Into = append(lot.Into, batch)
		c.Steps = append(c.Steps, policy.Step{Seq: fact}, policy.Step{Seq: fact + 1, Via: fact, Hops: 1})
		c.Nodes = append(
			c.Nodes, policy.Node{Seq: fact, ID: fmt.Sprint("reading", i), Source: 1, Flaw: policy.Suspect},
			policy.Node{
				Seq:      fact + 1,
				ID:       fmt.Sprint("decision", i),
				Reach:    policy.Exposed,
				About:    []graph.ThingSeq{batch},
				Evidence: []policy.Evidence{{Node: fact, Role: graph.Supports}},
			},
		)
	}
	c.Index()
	food, _ := policy.Shipped().Find("food")
	return policy.NewFile(c, policy.Judge(c, food, false, policy.Rulings{})), lots
}

func TestBetweennessIsOnlyForSmallIncidents(t *testing.T) {
	assert.True(t, network.Of(incident(400)).AllowsBetweenness())
	assert.False(t, network.Of(incident(1000)).AllowsBetweenness())
}

func TestPageRankIsTheSameEachTime(t *testing.T) {
	n := network.Of(incident(100))
	first := n.Central(network.PageRank)
	require.Contains(t, n.Vertices[first[0].Vertex].ID, "lot")
	assert.Equal(t, first, n.Central(network.PageRank))
}

func TestAnEmptyIncidentHasNoShape(t *testing.T) {
	n := network.Of(incident(0))
	assert.Empty(t, n.Central(network.PageRank))
	assert.Empty(t, n.Components())
}

// BenchmarkNetwork includes building the network, as each question does.
func BenchmarkNetwork(b *testing.B) {
	for _, c := range []struct {
		name    string
		batches int
		ask     func(*network.Network)
	}{
		{"path", 100_000, func(n *network.Network) { n.Path(0, int32(len(n.Vertices)-1)) }},
		{"pagerank", 100_000, func(n *network.Network) { n.Central(network.PageRank) }},
		{"components", 100_000, func(n *network.Network) { n.Components() }},
		{"betweenness", 540, func(n *network.Network) { n.Central(network.Betweenness) }},
	} {
		b.Run(fmt.Sprint(c.name, "/", c.batches), func(b *testing.B) {
			file, lots := incident(c.batches)
			b.ReportAllocs()
			for b.Loop() {
				c.ask(network.Of(file, lots))
			}
		})
	}
}
