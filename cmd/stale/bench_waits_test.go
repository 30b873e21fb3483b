package main

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"stale/handlers/api"
	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/graph"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/views/imports"
)

// pagesAfterRestart are opened once each, when nothing that they need has been worked out yet.
var pagesAfterRestart = []string{
	"", "/actions", "/actions?state=executed", "/causes", "/follow-ups", "/repair", "/review", "/inbox", "/activity",
	"/memory", "/memory?query=urgent", "/sources", "/sources?query=customer", "/sources/" + team, "/agents",
	"/agents/billing", "/runs", "/tools", "/standing-approvals/new", "/recalls", "/settings", "/pause",
	"/nodes/waiting-0", "/nodes/waiting-0/reject", "/nodes/rumour/endorse", "/nodes/rumour/retract",
	"/nodes/rumour?as_of=200", "/nodes/" + refundPolicy,
}

// timeWaits finds how long each thing that a person does holds up the agents in a long history.
func (h *helpdesk) timeWaits() {
	h.archive()
	h.restart()
	require.False(h, h.allowed("waiting-0"))
	table := h.table(
		"Among "+count(h.filled)+" tickets, in milliseconds",
		"Work",
		"Itself",
		"Longest check",
		"Longest claim",
	)
	var checks, claims samples
	during := func(work string, job func()) {
		took, waits := memorytest.WaitsDuring(h.B, job, h.checkOnce, h.claimOnce())
		check, claim := slices.Max(waits[0]), slices.Max(waits[1])
		checks, claims = append(checks, check), append(claims, claim)
		table.add(work, milliseconds(took), milliseconds(check), milliseconds(claim))
	}
	for _, path := range pagesAfterRestart {
		during("The page /"+h.slug+path, func() { h.page(path) })
	}

	source, fact := memory.NewID("source"), memory.NewID("fact")
	h.register(source, memory.Trusted)
	h.post("/nodes", nodes.Statement{ID: fact, Kind: graph.Fact, Content: "Parcels leave at noon", SourceID: source})
	asPerson := func(work, method, route, body string) {
		during(work+", and the overview", func() {
			h.reviewer.API(method, route, body).Expect(http.StatusOK)
			h.page("")
		})
	}
	asPerson("A retraction", http.MethodPost, "/nodes/"+fact+"/supersede", `{"retract":true}`)
	asPerson("A quarantine", http.MethodPost, "/sources/"+source+"/quarantine", `{}`)
	asPerson("A new source", http.MethodPost, "/sources", `{"name":"A newcomer"}`)
	fact = memory.NewID("fact")
	h.post("/nodes", nodes.Statement{ID: fact, Kind: graph.Fact, Content: "Vans leave at six", SourceID: team})
	during("An agent's change that names its author", func() {
		change := nodes.Update{ID: fact, NewContent: "Vans leave at five", Attribution: nodes.Attribution{Author: "Ann"}}
		h.post("/nodes/"+fact+"/supersede", change)
	})
	asPerson("An erasure", http.MethodPost, "/sources/"+source+"/erase", `{"reason":"They asked."}`)
	asPerson("A tool's controls", http.MethodPut, "/tools/"+source+"/controls", `{"approvals":2}`)
	during("An import's preview", func() {
		files := []string{"things.csv", "id,type\nlot-1,lot\n"}
		h.reviewer.Upload("/w/"+h.slug+imports.Page, files...).Expect(http.StatusOK)
	})
	h.judge("Longest check while a person works", atMost("%s ms", checks.p(100), 100))
	h.judge("Longest claim while a person works", atMost("%s ms", claims.p(100), 250))
}

func milliseconds(d time.Duration) string { return figure(d.Seconds() * 1e3) }

func (h *helpdesk) checkOnce() error {
	return refusalIn(h.agent.Get(api.Prefix + "/actions/waiting-0/check"))
}

// claimOnce returns a call that proposes an action, and the next time claims it.
func (h *helpdesk) claimOnce() func() error {
	var proposed string
	return func() error {
		if claimed := proposed; claimed != "" {
			proposed = ""
			return refusalIn(h.agent.API(http.MethodPost, "/actions/"+claimed+"/execute", `{}`))
		}
		proposed = memory.NewID("action")
		action := nodes.Statement{ID: proposed, Kind: graph.Action, Content: proposed, DependsOn: []string{"terms"}}
		return refusalIn(h.agent.API(http.MethodPost, "/nodes", h.encode(action)))
	}
}

func refusalIn(response handlertest.Response) error {
	if response.Status != http.StatusOK {
		return fmt.Errorf("status %d: %s", response.Status, response.Body)
	}
	return nil
}
