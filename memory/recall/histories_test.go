package recall_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/db/postgres"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/importer"
	"stale/memory/lists"
	"stale/memory/memorytest"
	"stale/memory/recall"
	"stale/memory/recall/policy"
	"stale/memory/services"
)

var histories = flag.Int("histories", 3, "how many random histories of recalls to play")

const (
	historySteps = 24
	// mostSaves bounds the steps that the recalls may take between two moves.
	mostSaves = 100
)

// turnstile lets only the test run a recall's steps, so that the seed alone decides their order.
type turnstile struct{ *postgres.Store }

// savesLeft is the key of a count in the context of the test's own runs.
type savesLeft struct{}

func (l turnstile) Exclusively(ctx context.Context, name string, work func() error) error {
	if strings.HasPrefix(name, "recall ") && ctx.Value(savesLeft{}) == nil {
		return nil
	}
	return l.Store.Exclusively(ctx, name, work)
}

func (l turnstile) Recall(ctx context.Context, workspace, id string) (recall.Record, error) {
	if left, counted := ctx.Value(savesLeft{}).(*int); counted {
		*left--
		if *left < 0 {
			return recall.Record{}, errors.New("the recalls do not settle")
		}
	}
	return l.Store.Recall(ctx, workspace, id)
}

// history is a bakery in which people and an agent do things at random.
type history struct {
	*bakery
	*rand.Rand

	things, facts, decisions []string
	flows                    map[string][]string
	recalls                  []*followed
	// lastFlow is the flow that the last move added, if it did.
	lastFlow importer.FlowRow
	log      []string
}

// followed is a recall as it was last seen, with what people have done in it.
type followed struct {
	findings

	id string
	// lifted holds all that a person ever lifted, and raised what is held by hand.
	lifted, raised map[string]bool
}

// findings leaves out what is unaffected.
type findings struct {
	State recall.State
	// Of is the thing that it is a recall of, if any.
	Of             string
	Verdicts       map[string]policy.Disposition
	Held, Released map[string]bool
	Questions      []string
	Told           map[string][]string
}

func (f findings) verdict(thing string) policy.Disposition {
	if verdict, found := f.Verdicts[thing]; found {
		return verdict
	}
	return policy.Unaffected
}

func TestRandomHistoriesKeepTheRulesOfRecalls(t *testing.T) {
	t.Parallel()
	stores := memorytest.NewStores(t)
	// A write of more than about five records takes several entries.
	service := services.New(turnstile{stores.Ledger}, stores.Graphs, services.Options{PartWeight: 2000})
	t.Cleanup(service.Close)
	for seed := *firstSeed; seed < *firstSeed+uint64(*histories); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			h := &history{
				bakery: &bakery{World: stores.World(t, service)},
				Rand:   rand.New(rand.NewPCG(seed, 0)),
				flows:  map[string][]string{},
			}
			defer func() {
				if t.Failed() {
					t.Log("after:\n" + strings.Join(h.log, "\n"))
				}
			}()
			h.stock()
			for range historySteps {
				h.step()
			}
			h.cancelAll()
			_, err := h.Verify(t.Context(), h.Reviewer.WorkspaceID)
			require.NoError(t, err)
			require.NoError(t, h.Forget(t.Context(), h.Reviewer.WorkspaceID))
		})
	}
}

func (h *history) step() {
	h.lastFlow = importer.FlowRow{}
	move := h.nextMove()
	for !move.make(h) {
		move = h.nextMove()
	}
	h.settle()
	touched := map[string]bool{draw(h, h.things): true}
	for _, r := range h.recalls {
		before := r.findings
		if before.State == recall.Cancelled {
			continue
		}
		r.findings = h.look(r.id)
		h.checkChange(move.kind, r, before)
		h.checkHolds(r)
		h.checkNotices(r)
		for _, thing := range h.things {
			touched[thing] = touched[thing] || before.Held[thing] != r.Held[thing]
		}
	}
	h.checkActions(slices.DeleteFunc(slices.Clone(h.things), func(thing string) bool { return !touched[thing] }))
}

// settle runs the recalls, in any order, until a round of them writes nothing.
func (h *history) settle() {
	ctx := context.WithValue(h.T.Context(), savesLeft{}, new(mostSaves))
	for before, now := int64(-1), h.Counts().Revision; before != now; before, now = now, h.Counts().Revision {
		open := h.open()
		for _, i := range h.Perm(len(open)) {
			require.NoError(h.T, h.Recalls.Finish(ctx, h.Reviewer.WorkspaceID, open[i].id))
		}
	}
}

func (h *history) look(id string) findings {
	page := memory.Page{Limit: memory.MaxLimit}
	status := memorytest.Must(h.World, h.Recalls.Status, h.Reviewer, recall.Query{ID: id, Page: page})
	require.NotEqual(h.T, recall.Running, status.State)
	f := findings{
		State:    status.State,
		Of:       status.ThingID,
		Verdicts: map[string]policy.Disposition{},
		Held:     map[string]bool{},
		Released: map[string]bool{},
		Told:     map[string][]string{},
	}
	for _, notice := range status.Notices {
		f.Told[notice.Recipient] = slices.Sorted(slices.Values(notice.Units))
	}
	for _, thing := range memorytest.Must(h.World, h.Recalls.Things, h.Reviewer, recall.ThingsQuery{ID: id, Page: page}).Things {
		if thing.Disposition != policy.Unaffected {
			f.Verdicts[thing.ID] = thing.Disposition
			require.False(h.T, thing.Abridged(), "the path of %s loops", thing.ID)
		}
		if thing.Lifted != nil {
			f.Released[thing.ID] = true
		}
	}
	for _, thing := range memorytest.Must(h.World, h.Recalls.Things, h.Reviewer, recall.ThingsQuery{ID: id, Page: page, Holding: true}).Things {
		f.Held[thing.ID] = true
	}
	for _, question := range memorytest.Must(h.World, h.Recalls.Questions, h.Reviewer, recall.QuestionQuery{ID: id, Page: page}).Questions {
		f.Questions = append(f.Questions, question.ID)
	}
	slices.Sort(f.Questions)
	return f
}

func (h *history) checkChange(kind moveKind, r *followed, before findings) {
	if kind == idle {
		require.Equal(h.T, before, r.findings, "judging %s again changed it", r.id)
	}
	if before.State == recall.Closed {
		require.Equal(h.T, before.Verdicts, r.Verdicts, "a closed recall's findings are fixed")
	}
	for _, thing := range h.things {
		was, now := before.verdict(thing), r.verdict(thing)
		if kind == byAgent {
			require.False(h.T, was.WorseThan(now), "an agent took %s from %s to %s in %s", thing, was, now, r.id)
			require.False(h.T, before.Held[thing] && !r.Held[thing], "an agent freed %s", thing)
		}
		for _, next := range h.flows[thing] {
			news := !before.Held[thing] || h.lastFlow == importer.FlowRow{From: thing, To: next}
			require.False(
				h.T, news && r.Held[thing] && !r.Held[next] && !isCustomer(next), "the lift of %s outlasts news of %s",
				next, thing,
			)
		}
		if now.Stops() && now.WorseThan(was) {
			require.True(h.T, r.Held[thing], "%s went from %s to %s, and is not held", thing, was, now)
		}
	}
}

func (h *history) checkHolds(r *followed) {
	if r.State == recall.Cancelled {
		require.Empty(h.T, r.Held)
		return
	}
	for _, thing := range h.things {
		verdict := r.verdict(thing)
		require.True(h.T, !r.Released[thing] || r.lifted[thing], "nobody lifted %s", thing)
		require.True(h.T, !r.raised[thing] || verdict == policy.Held, "%s was held by hand, and is %s", thing, verdict)
		if verdict.Stops() || r.State.Open() {
			require.Equal(
				h.T, verdict.Stops() && !r.Released[thing], r.Held[thing], "the hold on %s, which is %s", thing,
				verdict,
			)
		}
		if isCustomer(thing) {
			require.False(h.T, r.Held[thing] || verdict != policy.Unaffected, "%s is a recipient", thing)
			continue
		}
		for _, next := range slices.DeleteFunc(slices.Clone(h.flows[thing]), isCustomer) {
			require.True(h.T, !r.Held[thing] || r.Held[next] || r.Released[next], "%s is held, and %s is free", thing, next)
			if r.State.Open() && verdict.Stops() {
				require.False(
					h.T, verdict.WorseThan(r.verdict(next)), "%s is %s, and %s only %s", thing, verdict, next,
					r.verdict(next),
				)
			}
		}
	}
}

// checkNotices requires a notice for exactly the customers that something held flowed to. It must name each held
// batch that reached them, and may name anything else held that did.
func (h *history) checkNotices(r *followed) {
	if !r.State.Open() {
		return
	}
	reached := map[string][]string{}
	for _, held := range slices.Sorted(maps.Keys(r.Verdicts)) {
		if r.Verdicts[held] != policy.Held {
			continue
		}
		for at, onward := 0, []string{held}; at < len(onward); at++ {
			thing := onward[at]
			if isCustomer(thing) {
				reached[thing] = append(reached[thing], held)
			} else {
				onward = append(onward, lists.Without(h.flows[thing], onward)...)
			}
		}
	}
	require.ElementsMatch(h.T, slices.Collect(maps.Keys(reached)), slices.Collect(maps.Keys(r.Told)))
	for customer, held := range reached {
		require.NotEmpty(h.T, r.Told[customer], customer)
		require.Subset(h.T, held, r.Told[customer], customer)
		batches := slices.DeleteFunc(held, func(thing string) bool { return !isBatch(thing) })
		require.Subset(h.T, r.Told[customer], batches, customer)
	}
}

func (h *history) checkActions(things []string) {
	for _, thing := range things {
		want := graph.StateAllowed
		if slices.ContainsFunc(h.recalls, func(r *followed) bool { return r.Held[thing] }) {
			want = graph.StateHeld
		}
		require.Equal(h.T, want, h.Verdict("ship-"+thing).State, thing)
	}
}

func (h *history) cancelAll() {
	h.checkActions(h.things)
	for _, r := range h.open() {
		memorytest.Must(h.World, h.Recalls.Cancel, h.Reviewer, recall.Ending{ID: r.id})
		r.findings = h.look(r.id)
		h.checkHolds(r)
	}
	h.checkActions(h.things)
	for _, id := range h.facts {
		// A change that waits for a person leaves a fact disputed too, and the agent's are all that can.
		if node := h.Get(id); node.Disputed {
			require.True(
				h.T,
				slices.ContainsFunc(h.log, func(line string) bool { return strings.Contains(line, `update {"id":"`+id+`"`) }),
				"%s is still suspect", id,
			)
		}
	}
}
