package memorytest

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/erase"
	"stale/memory/graph"
	"stale/memory/ingest"
	"stale/memory/nodes"
	"stale/memory/repair"
	"stale/memory/reports"
	"stale/memory/services"
)

// AfterAPriceRise returns a world in which a replaced price has left two beliefs and two actions stale.
func AfterAPriceRise(t *testing.T) *World {
	w := New(t)
	w.Fact("price", "The price is $9,000", Team)
	w.Fact("term", "The term is a year", Team)
	w.Fact("claim", "The CFO approved", Stranger)
	w.Belief("quote", "Quote the list price", "price")
	w.Belief("forecast", "Revenue holds", "quote", "term")
	w.Action("contract", "Draft the contract", "forecast")
	w.Action("wire", "Wire the deposit", "quote", "claim")
	w.Replace("price", "price2", "The price is $12,000", Team)
	return w
}

// GrowTangle adds nodes n0, n1 and so on. The first few are facts, and the rest are beliefs on the nodes that parents
// picks.
func GrowTangle(w *World, facts, size int, parents func(i int) []int) {
	w.T.Helper()
	var batch nodes.Batch
	for i := range size {
		node := nodes.Statement{ID: fmt.Sprint("n", i), Kind: graph.Fact, Content: fmt.Sprint("Node ", i), SourceID: Team}
		if i >= facts {
			node.Kind = graph.Belief
			node.SourceID = ""
			for _, parent := range parents(i) {
				node.DependsOn = append(node.DependsOn, fmt.Sprint("n", parent))
			}
		}
		batch.Nodes = append(batch.Nodes, nodes.NewNode{Statement: node})
	}
	Must(w, w.Nodes.AddBatch, w.Agent, batch)
}

// RecheckAsReviewer rechecks a node, and returns the request that would undo it.
func RecheckAsReviewer(w *World, in nodes.Resolution) repair.RecheckUndo {
	w.T.Helper()
	return repair.RecheckUndo{Revision: Must(w, w.Nodes.Resolve, w.Reviewer, in).Revision}
}

func BulkRecheckOf(w *World, scope repair.BulkScope) repair.BulkRecheck {
	w.T.Helper()
	return repair.BulkRecheck{
		BulkScope: scope,
		Reason:    "Checked.",
		Basis:     Must(w, w.Repair.PreviewMany, w.Reviewer, scope).Basis,
	}
}

func TraceOf(w *World, id string, shape ...func(*reports.TraceQuery)) *reports.Trace {
	w.T.Helper()
	in := reports.TraceQuery{NodeQuery: memory.NodeQuery{ID: id}}
	for _, change := range shape {
		change(&in)
	}
	return Must(w, w.Reports.Trace, w.Reviewer, in)
}

func EraseSource(w *World, id string) *erase.Result {
	w.T.Helper()
	return Must(w, w.Erase.Source, w.Reviewer, erase.Request{ID: id, Reason: "Asked for by its subject."})
}

// SendMessage has the agent deliver a message, and reads it at once.
func SendMessage(w *World, message ingest.Message) *ingest.Report {
	w.T.Helper()
	inbox := w.Stores.Inbox(w.T, w.Services, ingest.Options{})
	receipts := Must(w, inbox.Receive, w.Agent, []ingest.Message{message})
	_, err := inbox.Process(w.T.Context(), ingest.Job{Workspace: w.Agent.WorkspaceID, Message: receipts[0].ID})
	require.NoError(w.T, err)
	return Must(w, inbox.Status, w.Agent, ingest.Query{ID: receipts[0].ID})
}

func March(day int) time.Time { return time.Date(2026, time.March, day, 9, 0, 0, 0, time.UTC) }

func ProposeCall(w *World, id, payload, ground string) {
	w.T.Helper()
	action := nodes.NewAction{ID: id, Content: id, Payload: jsontext.Value(payload), DependsOn: []string{ground}}
	Must(w, w.Nodes.Propose, w.Agent, action)
}

var WireCall = memory.ToolCall{Tool: "wire", Input: jsontext.Value(`{"usd":9000}`)}

func ProposeWire(w *World, agent memory.Caller, id, content, grounds string) {
	w.T.Helper()
	Must(
		w, w.Nodes.Propose, agent,
		nodes.NewAction{
			ID:        id,
			Content:   content,
			DependsOn: []string{grounds},
			Payload:   jsontext.Value(`{"tool":"wire","input":{"usd":9000}}`),
		},
	)
}

// Sampled returns the ids in a sample.
func Sampled(s memory.Sample) []string {
	ids := []string{}
	for _, n := range s.First {
		ids = append(ids, n.ID)
	}
	return ids
}

func RefsOf(nodes []*memory.Node) (refs []string) {
	for _, node := range nodes {
		refs = append(refs, node.Ref)
	}
	return refs
}

// TwoServers returns a world, and two services that share its stores.
func TwoServers(t *testing.T) (*World, [2]*services.Services) {
	t.Helper()
	t.Parallel()
	w := New(t)
	return w, [2]*services.Services{w.Services, w.Stores.Service(t, services.Options{})}
}

// Together starts n calls at the same moment, and counts their outcomes. Success counts as code 0.
func Together(n int, call func(i int) error) map[memory.Code]int {
	start := make(chan struct{})
	errs := make([]error, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() {
			<-start
			errs[i] = call(i)
		})
	}
	close(start)
	group.Wait()
	outcomes := map[memory.Code]int{}
	for _, err := range errs {
		if err == nil {
			outcomes[0]++
		} else {
			outcomes[memory.AsError(err).Code]++
		}
	}
	return outcomes
}
