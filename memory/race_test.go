package memory_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
)

// twoServers returns a world, and two services that share its stores.
func twoServers(t *testing.T) (*memorytest.World, [2]*memory.Service) {
	t.Helper()
	t.Parallel()
	w := memorytest.New(t)
	return w, [2]*memory.Service{w.Service, w.Stores.Service(t, memory.Options{})}
}

// together starts n calls at the same moment, and counts their outcomes. Success counts as code 0.
func together(n int, call func(i int) error) map[memory.Code]int {
	start, errs := make(chan struct{}), make([]error, n)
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

func TestOneOfTwoReplacementsWins(t *testing.T) {
	w, servers := twoServers(t)
	for round := range 10 {
		fact := w.Fact("", "nine", memorytest.Team)
		outcomes := together(2, func(i int) error {
			_, err := servers[i*round%2].Update(t.Context(), w.Agent, memory.Update{ID: fact.ID, NewContent: fmt.Sprint("price ", i)})
			return err
		})
		require.Equal(t, map[memory.Code]int{0: 1, memory.Conflict: 1}, outcomes)
	}
	require.Equal(t, 10, w.Counts().Valid)
}

func TestOneOfTwentyExecutesWins(t *testing.T) {
	w, servers := twoServers(t)
	w.Fact("price", "nine", memorytest.Team)
	for round := range 5 {
		action := w.Action("", fmt.Sprint("pay ", round), "price")
		outcomes := together(20, func(i int) error {
			_, err := servers[i%2].Execute(t.Context(), w.Agent, memory.Execution{ID: action.ID, IdempotencyKey: fmt.Sprint(i)})
			return err
		})
		require.Equal(t, map[memory.Code]int{0: 1, memory.Conflict: 19}, outcomes)
	}
}

// Whichever comes first, the person never saw the replacement, so the action must end up blocked.
func TestApproveAgainstSupersede(t *testing.T) {
	w, servers := twoServers(t)
	w.Fact("claim", "the CFO said so", memorytest.Stranger)
	for round := range 15 {
		fact := w.Fact("", "nine", memorytest.Team)
		action := w.Action("", fmt.Sprint("pay ", round), "claim", fact.ID)
		var approveErr error
		together(2, func(i int) error {
			if i == round%2 {
				_, approveErr = servers[0].Approve(t.Context(), w.Reviewer, memory.NewApproval{ID: action.ID, AncestryHash: action.Verdict.AncestryHash, Note: "fine"})
				return nil
			}
			_, err := servers[round/2%2].Update(t.Context(), w.Agent, memory.Update{ID: fact.ID, NewContent: "twelve"})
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
	memorytest.Refused(w, memory.Conflict, w.Approve, w.Reviewer, memory.NewApproval{ID: "late", AncestryHash: action.Verdict.AncestryHash, Note: "fine"})
	require.True(t, w.ApproveNow("late").Allowed)
}

func TestExecuteAgainstQuarantine(t *testing.T) {
	w, servers := twoServers(t)
	for round := range 10 {
		source := fmt.Sprint("source", round)
		w.Source(source, memory.Trusted)
		action := w.Action("", source, w.Fact("", "nine", source).ID)
		var quarantine *memory.Change
		outcomes := together(2, func(i int) (err error) {
			if i == round%2 {
				quarantine, err = servers[0].Quarantine(t.Context(), w.Agent, memory.SourceChange{ID: source})
			} else {
				_, err = servers[1].Execute(t.Context(), w.Agent, memory.Execution{ID: action.ID})
			}
			return err
		})
		require.Equal(t, 1, outcomes[memory.Forbidden]+quarantine.AlreadyExecutedTotal, "it must either be stopped, or be reported as having run")
	}
}

func TestWritersThatShareACommitKeepTheirIDsApart(t *testing.T) {
	w, servers := twoServers(t)
	// The agents are new, so their first writes also race to add their sources.
	outcomes := together(120, func(i int) error {
		agent := w.As(memory.Agent(fmt.Sprint("new", i%3), memory.Member, true))
		in := memory.Statement{ID: fmt.Sprint("fact", i/4), Kind: graph.Fact, Content: fmt.Sprint(i / 2), SourceID: memorytest.Team}
		_, err := servers[i/60].Remember(t.Context(), agent, in)
		return err
	})
	require.Equal(t, map[memory.Code]int{0: 60, memory.Conflict: 60}, outcomes, "of each id's four writers, two agree with the first")
	require.Equal(t, 30, w.Counts().Valid)
	require.Equal(t, 6, memorytest.Must(w, w.Sources, w.Agent, memory.SourcesQuery{}).Total)
	_, err := w.Verify(t.Context(), w.Agent.WorkspaceID)
	require.NoError(t, err)
}

func TestEqualChangesFiledTogetherAreOneItem(t *testing.T) {
	w, servers := twoServers(t)
	w.Fact("bank", "4417", memorytest.Team)
	outcomes := together(20, func(i int) error {
		_, err := servers[i%2].Update(t.Context(), w.Agent, memory.Update{ID: "bank", NewContent: "0093", SourceID: memorytest.Stranger})
		return err
	})
	require.Equal(t, map[memory.Code]int{0: 20}, outcomes)
	require.Equal(t, 1, w.Counts().PendingReviews)
}

func TestEveryServerSeesAnAcknowledgedChange(t *testing.T) {
	w, servers := twoServers(t)
	outcomes := together(6, func(i int) error {
		writer, reader := servers[i%2], servers[1-i%2]
		for round := range 8 {
			id := fmt.Sprint(i, "-", round)
			nodes := []memory.NewNode{
				{Statement: memory.Statement{ID: "f" + id, Kind: graph.Fact, Content: id, SourceID: memorytest.Team}},
				{Statement: memory.Statement{ID: "a" + id, Kind: graph.Action, Content: id, DependsOn: []string{"f" + id}}},
			}
			if _, err := writer.AddBatch(t.Context(), w.Agent, memory.Batch{Nodes: nodes}); err != nil {
				return err
			}
			if _, err := reader.Update(t.Context(), w.Agent, memory.Update{ID: "f" + id, Retract: true}); err != nil {
				return err
			}
			verdict, err := writer.Check(t.Context(), w.Agent, memory.NodeQuery{ID: "a" + id})
			if err != nil {
				return err
			}
			assert.False(t, verdict.Allowed)
		}
		return nil
	})
	require.Equal(t, map[memory.Code]int{0: 6}, outcomes)
}
