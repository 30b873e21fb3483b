package firewall_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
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

// helpdesk is a world whose agent refunds on the word of tickets.
type helpdesk struct {
	*memorytest.World

	orders int
}

func newHelpdesk(w *memorytest.World) *helpdesk {
	h := &helpdesk{World: w}
	h.tell("torn", "ticket")
	return h
}

// tell stores a fact from an untrusted source of its own, with the same id.
func (h *helpdesk) tell(id, sourceType string) {
	memorytest.Must(h.World, h.Trust.RegisterSource, h.Agent, trust.NewSource{ID: id, Name: id, Type: sourceType})
	h.Fact(id, id, id)
}

func (h *helpdesk) terms(count int, sum memory.Amount) memory.StandingTerms {
	return memory.StandingTerms{
		Agent:       h.Agent.Source,
		SourceType:  "ticket",
		Tool:        "refund",
		AmountField: "input.usd",
		MaxAmount:   "50",
		DailyCount:  count,
		DailySum:    sum,
	}
}

func (h *helpdesk) newApproval(terms memory.StandingTerms) firewall.NewStandingApproval {
	return firewall.NewStandingApproval{StandingTerms: terms, Name: "Refunds", ExpiresAt: h.Stores.Now().AddDate(0, 0, 7)}
}

func (h *helpdesk) sign(terms memory.StandingTerms) *memory.StandingApproval {
	return memorytest.Must(h.World, h.Firewall.SignStanding, h.Reviewer, h.newApproval(terms))
}

func (h *helpdesk) refund(usd, on string) string {
	h.orders++
	payload := fmt.Sprintf(`{"tool":"refund","input":{"order":%d,"usd":%s}}`, h.orders, usd)
	return memorytest.Must(
		h.World, h.Nodes.Propose, h.Agent,
		nodes.NewAction{Content: "Refund " + usd, DependsOn: []string{on}, Payload: jsontext.Value(payload)},
	).ID
}

func (h *helpdesk) run(id string) {
	memorytest.Must(h.World, h.Firewall.Execute, h.Agent, firewall.Execution{ID: id})
}

func TestFiftyRacingRefundsAgainstACapOfTenExecuteTen(t *testing.T) {
	w, servers := memorytest.TwoServers(t)
	for name, caps := range map[string]struct {
		count int
		sum   memory.Amount
	}{"count": {10, "1000"}, "sum": {1000, "1"}} {
		h := newHelpdesk(w.Stores.World(t, w.Services))
		signed := h.sign(h.terms(caps.count, caps.sum))
		var batch nodes.Batch
		for i := range 50 {
			batch.Nodes = append(batch.Nodes, nodes.NewNode{
				Statement: nodes.Statement{
					ID:        fmt.Sprint("r", i),
					Kind:      graph.Action,
					Content:   "Refund",
					DependsOn: []string{"torn"},
				},
				Payload: fmt.Appendf(nil, `{"tool":"refund","input":{"order":%d,"usd":0.1}}`, i),
			})
		}
		memorytest.Must(h.World, h.Nodes.AddBatch, h.Agent, batch)
		outcomes := memorytest.Together(50, func(i int) error {
			_, err := servers[i%2].Firewall.Execute(t.Context(), h.Agent, firewall.Execution{ID: fmt.Sprint("r", i)})
			return err
		})
		assert.Equal(t, map[memory.Code]int{0: 10, memory.Forbidden: 40}, outcomes, name)

		_, err := h.Rebuild(t.Context(), h.Agent.WorkspaceID)
		require.NoError(t, err)
		h.Services = w.Stores.Service(t, services.Options{})
		assert.Equal(t, 40, h.Counts().BlockedActions, name)
		query, seen := firewall.StandingQuery{ID: signed.ID, Page: memory.Page{Limit: 4}}, map[string]bool{}
		for range 3 {
			record := memorytest.Must(h.World, h.Firewall.StandingApproval, h.Agent, query)
			assert.Equal(t, "10 10 1", fmt.Sprintf("%d %d %s", record.Total, record.UsedCount, record.UsedSum), name)
			for _, run := range record.Ran {
				seen[run.Action.ID] = true
			}
			query.Cursor = record.NextCursor
		}
		assert.Len(t, seen, 10)
		assert.Empty(t, query.Cursor)
	}
}

func TestCapsSlideOverTwentyFourHours(t *testing.T) {
	t.Parallel()
	h := newHelpdesk(memorytest.New(t))
	h.sign(h.terms(9, "60"))
	first, second, large, small := h.refund("30", "torn"), h.refund(
		"20", "torn",
	), h.refund("10.000001", "torn"), h.refund(
		"10", "torn",
	)
	h.run(first)
	h.Stores.Advance(12 * time.Hour)
	h.run(second)
	assert.True(t, h.Verdict(small).Allowed)
	assert.Contains(
		t,
		memorytest.Refused(h.World, memory.Forbidden, h.Firewall.Execute, h.Agent, firewall.Execution{ID: large}).Message,
		"daily cap",
	)
	full := h.Verdict(large)

	h.Stores.Advance(12*time.Hour - time.Minute)
	assert.Equal(t, 1, h.Counts().BlockedActions)
	h.Stores.Advance(time.Minute)
	assert.Zero(t, h.Counts().BlockedActions, "room comes back with no new revision")
	then := memorytest.Must(
		h.World, h.Firewall.Check, h.Agent, memory.NodeQuery{ID: large, AsOf: memory.AsOf(fmt.Sprint(full.Revision))},
	)
	assert.False(t, *then.WasAllowed)
	assert.Equal(t, full.Standing, then.Standing)

	h.Stores.Advance(7 * 24 * time.Hour)
	assert.Equal(t, 2, h.Counts().BlockedActions, "it expires with no new revision")
	dossier := memorytest.Must(h.World, h.Reports.Dossier, h.Reviewer, reports.DossierQuery{ID: second})
	assert.Equal(t, graph.StateCovered, dossier.State)
	assert.Equal(t, memory.Amount("30"), dossier.Verdict.Standing.UsedSum)
	assert.Equal(t, firewall.VerbStandingSigned, dossier.Entries[0].Verb)
}

func TestOnlyPlainPayloadsWithinTheTermsAreCovered(t *testing.T) {
	t.Parallel()
	h := newHelpdesk(memorytest.New(t))
	terms := h.terms(100, "1000")
	terms.MinAmount = "0.5"
	terms.Condition = `payload.input.to in [7, 9007199254740993] && (!has(payload.input.tags) || payload.input.tags.all(a, payload.input.tags.all(b, a <= b + 1.0)))`
	h.sign(terms)
	amounts := map[string]memory.Amount{
		`"to":7,"usd":50`:                                     "50",
		`"to":7.0,"usd":5e1`:                                  "50",
		`"to":7,"usd":0.50`:                                   "0.5",
		`"to":7,"usd":19.999999`:                              "19.999999",
		`"to":9007199254740993,"usd":1`:                       "1",
		`"to":7,"usd":2,"tags":[1,1],"memo":null,"rush":true`: "2",
	}
	for _, input := range []string{
		`"to":7`, `"usd":5`, `"to":8,"usd":5`, `"to":"7","usd":5`, `"to":9007199254740992,"usd":5`, `"to":7.00000000000000000001,"usd":5`,
		`"to":7,"usd":50.000001`, `"to":7,"usd":50.00000000000000000001`, `"to":7,"usd":0.49`, `"to":7,"usd":1.0000001`,
		`"to":7,"usd":-5`, `"to":7,"usd":0`, `"to":7,"usd":"5"`, `"to":7,"usd":null`, `"to":7,"usd":[5]`, `"to":7,"usd":true`,
		`"to":7,"usd":1e999999999`, `"to":7,"usd":1e-999999999999`, `"to":7,"usd":18446744073709.551617`, `"to":7,"usd":5,"USD":5000`,
		`"to":7,"usd":5,"tags":[1` + strings.Repeat(",1", 200) + `]`,
	} {
		amounts[input] = ""
	}
	payloads := map[string]memory.Amount{
		"":   "",
		"{}": "",
		`{"tool":"wire","input":{"to":7,"usd":5}}`: "",
		`{"tool":"refund","input":5}`:              "",
	}
	for input, amount := range amounts {
		payloads[`{"tool":"refund","input":{`+input+`}}`] = amount
	}
	for payload, amount := range payloads {
		verdict := memorytest.Must(
			h.World, h.Nodes.Propose, h.Agent,
			nodes.NewAction{Content: "Refund " + payload, DependsOn: []string{"torn"}, Payload: jsontext.Value(payload)},
		).Verdict
		if assert.Equal(t, amount != "", verdict.Allowed, payload) && verdict.Allowed {
			assert.Equal(t, amount, verdict.Standing.Amount, payload)
		}
	}
}

func TestFaultyTermsAreRefusedByField(t *testing.T) {
	t.Parallel()
	h := newHelpdesk(memorytest.New(t))
	type draft = firewall.NewStandingApproval
	for field, faults := range map[string][]func(*draft){
		"agent":        {func(d *draft) { d.Agent = "agent:nobody" }, func(d *draft) { d.Agent = memorytest.Team }},
		"source_type":  {func(d *draft) { d.SourceType = " " }},
		"tool":         {func(d *draft) { d.Tool = "" }},
		"amount_field": {func(d *draft) { d.AmountField = "" }, func(d *draft) { d.AmountField = "input..usd" }},
		"min_amount":   {func(d *draft) { d.MinAmount = "51" }},
		"max_amount":   {func(d *draft) { d.MaxAmount = "1,000" }, func(d *draft) { d.MaxAmount = "-1" }},
		"daily_count":  {func(d *draft) { d.DailyCount = 0 }, func(d *draft) { d.DailyCount = 1 << 31 }},
		"daily_sum":    {func(d *draft) { d.DailySum = "" }, func(d *draft) { d.DailySum = "1e13" }},
		"expires_at":   {func(d *draft) { d.ExpiresAt = time.Time{} }, func(d *draft) { d.ExpiresAt = d.ExpiresAt.AddDate(1, 0, 0) }},
		"condition": {
			func(d *draft) { d.Condition = "payload.tool ==" }, func(d *draft) { d.Condition = "amount < 5" },
			func(d *draft) { d.Condition = "size(payload)" }, func(d *draft) { d.Condition = `payload.tool.matches("(")` },
		},
	} {
		for _, fault := range faults {
			in := h.newApproval(h.terms(5, "100"))
			fault(&in)
			assert.Equal(
				t, field,
				memorytest.Refused(h.World, memory.Invalid, h.Firewall.SignStanding, h.Reviewer, in).Details.Field,
			)
		}
	}
	memorytest.Must(h.World, h.Settings.Change, h.Reviewer, memory.SettingsChange{Approvers: []string{"person:bo"}})
	memorytest.Refused(h.World, memory.Forbidden, h.Firewall.SignStanding, h.Reviewer, h.newApproval(h.terms(5, "100")))
}

func TestAReplayJudgesEachActionAsThingsStoodThen(t *testing.T) {
	t.Parallel()
	h := newHelpdesk(memorytest.New(t))
	h.tell("forged", "ticket")
	h.tell("mailed", "email")
	h.Fact("policy", "policy", memorytest.Team)
	ancient := h.refund("1", "torn")
	h.Stores.Advance(31 * 24 * time.Hour)
	forged, rejected := h.refund("10.10", "forged"), h.refund("20.20", "torn")
	over := h.refund("3", "torn")
	h.Stores.Advance(24 * time.Hour)
	memorytest.Must(h.World, h.Trust.Quarantine, h.Agent, trust.SourceChange{ID: "forged"})
	memorytest.Must(h.World, h.Firewall.Reject, h.Reviewer, firewall.StopRequest{ID: rejected, Note: "No."})
	fine, large, text := h.refund("4", "torn"), h.refund("51", "torn"), h.refund(`"5"`, "torn")
	mailed, late := h.refund("6", "mailed"), h.refund("7", "forged")
	h.refund("8", "policy")

	before := h.Counts().Revision
	replay := memorytest.Must(
		h.World, h.Firewall.ReplayStanding, h.Reviewer, firewall.ProposedTerms{StandingTerms: h.terms(2, "100")},
	)
	assert.Equal(t, before, h.Counts().Revision)
	ids := func(tally firewall.Tally) (ids []string) {
		for _, node := range tally.Examples {
			ids = append(ids, node.ID)
		}
		assert.Len(t, ids, tally.Total)
		return ids
	}
	assert.Equal(t, []string{fine, rejected, forged}, ids(replay.Covered))
	assert.Equal(t, []string{rejected, forged}, ids(replay.Regretted))
	assert.Equal(t, []string{over}, ids(replay.OverCap))
	assert.Equal(t, []string{large}, ids(replay.Outside))
	assert.Equal(t, []string{text}, ids(replay.Unreadable))
	assert.Equal(t, []string{late, mailed}, ids(replay.OtherTaint))
	assert.Equal(t, []string{fine, over, ancient}, ids(replay.Released))
	assert.Equal(
		t, "8 34.3 2 30.3",
		fmt.Sprintf("%d %s %d %s", replay.Tainted, replay.CoveredSum, replay.PeakCount, replay.PeakSum),
	)

	in := h.newApproval(h.terms(3, "100"))
	in.Replayed = replay.Basis
	memorytest.Refused(h.World, memory.Conflict, h.Firewall.SignStanding, h.Reviewer, in)
	in.DailyCount = 2
	memorytest.Must(h.World, h.Firewall.SignStanding, h.Reviewer, in)
	assert.Equal(
		t, replay.Released.Total,
		memorytest.Must(h.World, h.Reports.Actions, h.Reviewer, reports.ActionsQuery{Group: reports.CoveredActions}).Total,
	)
}
