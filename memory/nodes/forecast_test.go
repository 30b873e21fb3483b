package nodes_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/reports"
	"stale/memory/services"
	"stale/memory/trust"
)

// workbench is a small random workspace, whose actions often make the same call.
type workbench struct {
	*memorytest.World

	random *rand.Rand
	// facts holds each fact's newest id.
	facts, beliefs, actions []string
}

func (w *workbench) oneOf(ids ...string) string { return ids[w.random.IntN(len(ids))] }

func (w *workbench) payload() jsontext.Value {
	return jsontext.Value(`{"tool":"pay","input":{"amount":` + w.oneOf("10", "20", "30", "900") + `}}`)
}

func newWorkbench(world *memorytest.World, seed uint64) *workbench {
	w := &workbench{World: world, random: rand.New(rand.NewPCG(seed, 1))}
	memorytest.Must(
		w.World, w.Trust.RegisterSource, w.Agent, trust.NewSource{ID: "ticket", Name: "Ticket", Type: "ticket"},
	)
	for _, source := range []string{memorytest.Team, memorytest.Team, memorytest.Stranger, "ticket"} {
		fact := w.Fact("", "A fact", source).ID
		w.facts = append(w.facts, fact)
		w.beliefs = append(w.beliefs, w.Belief("", "A belief", fact).ID)
	}
	for range 5 {
		in := nodes.NewAction{Content: "Pay", Payload: w.payload(), DependsOn: w.grounds()}
		w.actions = append(w.actions, memorytest.Must(w.World, w.Nodes.Propose, w.Agent, in).ID)
	}
	memorytest.Must(w.World, w.Firewall.SignStanding, w.Reviewer, firewall.NewStandingApproval{
		Name: "Small payments", Note: "Too small to check.", ExpiresAt: time.Now().Add(time.Hour),
		StandingTerms: memory.StandingTerms{
			Agent: w.Agent.Source, SourceType: "ticket", Tool: "pay", AmountField: "input.amount",
			MaxAmount: "50", DailyCount: 1, DailySum: "400",
		},
	})
	return w
}

func (w *workbench) grounds() []string {
	return []string{w.oneOf(w.oneOf(w.facts...), w.oneOf(w.facts...), w.oneOf(w.beliefs...))}
}

// disturb makes something stale, approved or run.
func (w *workbench) disturb() {
	action := w.oneOf(w.actions...)
	switch state := w.Verdict(action).State; {
	case state == graph.StateCovered:
		memorytest.Must(w.World, w.Firewall.Execute, w.Agent, firewall.Execution{ID: action})
	case state.Approvable() && w.random.IntN(3) == 0:
		w.ApproveNow(action)
	default:
		at := w.random.IntN(2)
		in := nodes.Update{ID: w.facts[at], NewContent: fmt.Sprint("Fact ", w.random.Int())}
		w.facts[at] = memorytest.Must(w.World, w.Nodes.Update, w.Reviewer, in).Node.ID
	}
}

// edit fills in one of the forms that a node offers, and returns its forecast and what saves it.
func (w *workbench) edit(node *memory.Node, do nodes.Edit) (*memory.Forecast, func() error) {
	ctx := w.T.Context()
	in := nodes.Resolution{ID: node.ID}
	if do == nodes.EditReplace {
		in.NewContent = fmt.Sprint("Wording ", w.random.Int())
	}
	if do == nodes.EditReplace && node.Kind == graph.Action {
		in.Payload = w.payload()
	}
	if do == nodes.EditRewire {
		in.DependsOn = []string{w.oneOf(w.facts...)}
		in.NewContent = fmt.Sprint("Wording ", w.random.Int())
	}
	save := func() (err error) {
		switch do {
		case nodes.EditReject:
			_, err = w.Firewall.Reject(ctx, w.Reviewer, firewall.StopRequest{ID: node.ID, Note: "No."})
		case nodes.EditRetract:
			_, err = w.Nodes.Update(ctx, w.Reviewer, nodes.Update{ID: node.ID, Retract: true})
		case nodes.EditEndorse:
			_, err = w.Nodes.Endorse(ctx, w.Reviewer, nodes.Endorsement{ID: node.ID})
		case nodes.EditReinstate:
			_, err = w.Nodes.Reinstate(ctx, w.Reviewer, nodes.Reinstatement{ID: node.ID})
		default:
			_, err = w.Nodes.Resolve(ctx, w.Reviewer, in)
		}
		return err
	}
	if node.Kind == graph.Action {
		return memorytest.Must(
			w.World, w.Nodes.ForecastActionEdit, w.Reviewer, nodes.ActionEdit{Resolution: in, Do: do},
		), save
	}
	query := reports.TraceQuery{NodeQuery: memory.NodeQuery{ID: node.ID}, Do: do}
	return memorytest.Must(w.World, w.Reports.Trace, w.Reviewer, query).Forecast, save
}

func (w *workbench) allowed() map[string]bool {
	allowed := map[string]bool{}
	for _, id := range w.actions {
		allowed[id] = w.Verdict(id).Allowed
	}
	return allowed
}

func TestAFormsForecastIsWhatSavingItDoes(t *testing.T) {
	t.Parallel()
	stores := memorytest.NewStores(t)
	service := stores.Service(t, services.Options{})
	met := map[string]bool{}
	for seed := range uint64(12) {
		w := newWorkbench(stores.World(t, service), seed)
		for range 25 {
			if w.random.IntN(2) == 0 {
				w.disturb()
			}
			id := w.oneOf(w.oneOf(w.actions...), w.oneOf(w.actions...), w.oneOf(w.beliefs...), w.oneOf(w.facts...))
			trace := memorytest.Must(
				w.World, w.Reports.Trace, w.Reviewer, reports.TraceQuery{NodeQuery: memory.NodeQuery{ID: id}},
			)
			if len(trace.Edits) == 0 {
				continue
			}
			do := trace.Edits[w.random.IntN(len(trace.Edits))]
			if do == nodes.EditBuild || trace.Node.Kind == graph.Fact && do != nodes.EditEndorse {
				continue
			}
			before, revision := w.allowed(), w.Counts().Revision
			forecast, save := w.edit(trace.Node, do)
			require.Equal(t, revision, w.Counts().Revision, "a forecast writes nothing")
			require.NoError(t, save())

			var blocked, unblocked []string
			for action, allowed := range w.allowed() {
				if allowed && !before[action] {
					unblocked = append(unblocked, action)
					met[fmt.Sprint(do, " frees itself: ", action == id)] = true
				}
				if !allowed && before[action] {
					blocked = append(blocked, action)
					met[fmt.Sprint(do, " blocks itself: ", action == id)] = true
				}
			}
			require.ElementsMatch(t, unblocked, memorytest.Sampled(forecast.Unblocked), "seed %d, %s of %s", seed, do, id)
			require.ElementsMatch(t, blocked, memorytest.Sampled(forecast.Blocked), "seed %d, %s of %s", seed, do, id)
		}
	}
	for _, wanted := range []string{
		"confirm frees itself: true", "replace frees itself: true", "rewire frees itself: true",
		"rewire blocks itself: true", "reinstate frees itself: true", "rewire frees itself: false",
		"reject blocks itself: false", "endorse frees itself: false",
	} {
		require.Contains(t, met, wanted)
	}
}
