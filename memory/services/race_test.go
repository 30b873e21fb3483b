package services_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/trust"
)

func TestOneOfTwoReplacementsWins(t *testing.T) {
	w, servers := memorytest.TwoServers(t)
	for round := range 10 {
		fact := w.Fact("", "nine", memorytest.Team)
		outcomes := memorytest.Together(2, func(i int) error {
			_, err := servers[i*round%2].Nodes.Update(
				t.Context(), w.Agent, nodes.Update{ID: fact.ID, NewContent: fmt.Sprint("price ", i)},
			)
			return err
		})
		require.Equal(t, map[memory.Code]int{0: 1, memory.Conflict: 1}, outcomes)
	}
	require.Equal(t, 10, w.Counts().Valid)
}

func TestOneOfTwentyExecutesWins(t *testing.T) {
	w, servers := memorytest.TwoServers(t)
	w.Fact("price", "nine", memorytest.Team)
	for round := range 5 {
		action := w.Action("", fmt.Sprint("pay ", round), "price")
		outcomes := memorytest.Together(20, func(i int) error {
			_, err := servers[i%2].Firewall.Execute(
				t.Context(), w.Agent, firewall.Execution{ID: action.ID, IdempotencyKey: fmt.Sprint(i)},
			)
			return err
		})
		require.Equal(t, map[memory.Code]int{0: 1, memory.Conflict: 19}, outcomes)
	}
}

// Whichever comes first, the person never saw the replacement, so the action must end up blocked.
func TestApproveAgainstSupersede(t *testing.T) {
	w, servers := memorytest.TwoServers(t)
	w.Fact("claim", "the CFO said so", memorytest.Stranger)
	for round := range 15 {
		fact := w.Fact("", "nine", memorytest.Team)
		action := w.Action("", fmt.Sprint("pay ", round), "claim", fact.ID)
		var approveErr error
		memorytest.Together(2, func(i int) error {
			if i == round%2 {
				_, approveErr = servers[0].Firewall.Approve(
					t.Context(), w.Reviewer,
					firewall.NewApproval{ID: action.ID, AncestryHash: action.Verdict.AncestryHash, Note: "fine"},
				)
				return nil
			}
			_, err := servers[round/2%2].Nodes.Update(t.Context(), w.Agent, nodes.Update{ID: fact.ID, NewContent: "twelve"})
			assert.NoError(t, err)
			return nil
		})
		want := graph.StateWithdrawn
		if approveErr != nil {
			require.True(t, memory.Conflict.Is(approveErr), approveErr)
			want = graph.StateBlocked
		}
		require.Equal(t, want, w.Verdict(action.ID).State)
	}

	// The pin is all that stops it: the same late approval goes through with the hash of the moment.
	fact := w.Fact("", "nine", memorytest.Team)
	action := w.Action("late", "late", "claim", fact.ID)
	w.Replace(fact.ID, "", "twelve", memorytest.Team)
	memorytest.Refused(
		w, memory.Conflict, w.Firewall.Approve, w.Reviewer,
		firewall.NewApproval{ID: "late", AncestryHash: action.Verdict.AncestryHash, Note: "fine"},
	)
	require.True(t, w.ApproveNow("late").Allowed)
}

func TestExecuteAgainstQuarantine(t *testing.T) {
	w, servers := memorytest.TwoServers(t)
	for round := range 10 {
		source := fmt.Sprint("source", round)
		w.Source(source, memory.Trusted)
		action := w.Action("", source, w.Fact("", "nine", source).ID)
		var quarantine *memory.Change
		outcomes := memorytest.Together(2, func(i int) (err error) {
			if i == round%2 {
				quarantine, err = servers[0].Trust.Quarantine(t.Context(), w.Agent, trust.SourceChange{ID: source})
			} else {
				_, err = servers[1].Firewall.Execute(t.Context(), w.Agent, firewall.Execution{ID: action.ID})
			}
			return err
		})
		require.Equal(
			t, 1, outcomes[memory.Forbidden]+quarantine.AlreadyExecutedTotal,
			"it must either be stopped, or be reported as having run",
		)
	}
}

func TestWritersThatShareACommitKeepTheirIDsApart(t *testing.T) {
	w, servers := memorytest.TwoServers(t)
	// The agents are new, so their first writes also race to add their sources.
	outcomes := memorytest.Together(120, func(i int) error {
		agent := w.As(memory.Agent(fmt.Sprint("new", i%3), memory.Member, true))
		in := nodes.Statement{
			ID:       fmt.Sprint("fact", i/4),
			Kind:     graph.Fact,
			Content:  fmt.Sprint(i / 2),
			SourceID: memorytest.Team,
		}
		_, err := servers[i/60].Nodes.Remember(t.Context(), agent, in)
		return err
	})
	require.Equal(
		t, map[memory.Code]int{0: 60, memory.Conflict: 60}, outcomes,
		"of each id's four writers, two agree with the first",
	)
	require.Equal(t, 30, w.Counts().Valid)
	require.Equal(t, 6, memorytest.Must(w, w.Trust.Sources, w.Agent, trust.SourcesQuery{}).Total)
	_, err := w.Verify(t.Context(), w.Agent.WorkspaceID)
	require.NoError(t, err)
}

func TestEqualChangesFiledTogetherAreOneItem(t *testing.T) {
	w, servers := memorytest.TwoServers(t)
	w.Fact("bank", "4417", memorytest.Team)
	outcomes := memorytest.Together(20, func(i int) error {
		_, err := servers[i%2].Nodes.Update(
			t.Context(), w.Agent, nodes.Update{ID: "bank", NewContent: "0093", SourceID: memorytest.Stranger},
		)
		return err
	})
	require.Equal(t, map[memory.Code]int{0: 20}, outcomes)
	require.Equal(t, 1, w.Counts().PendingReviews)
}

func TestEveryServerSeesAnAcknowledgedChange(t *testing.T) {
	w, servers := memorytest.TwoServers(t)
	outcomes := memorytest.Together(6, func(i int) error {
		writer, reader := servers[i%2], servers[1-i%2]
		for round := range 8 {
			id := fmt.Sprint(i, "-", round)
			added := []nodes.NewNode{
				{Statement: nodes.Statement{ID: "f" + id, Kind: graph.Fact, Content: id, SourceID: memorytest.Team}},
				{Statement: nodes.Statement{ID: "a" + id, Kind: graph.Action, Content: id, DependsOn: []string{"f" + id}}},
			}
			if _, err := writer.Nodes.AddBatch(t.Context(), w.Agent, nodes.Batch{Nodes: added}); err != nil {
				return err
			}
			if _, err := reader.Nodes.Update(t.Context(), w.Agent, nodes.Update{ID: "f" + id, Retract: true}); err != nil {
				return err
			}
			verdict, err := writer.Firewall.Check(t.Context(), w.Agent, memory.NodeQuery{ID: "a" + id})
			if err != nil {
				return err
			}
			assert.False(t, verdict.Allowed)
		}
		return nil
	})
	require.Equal(t, map[memory.Code]int{0: 6}, outcomes)
}
