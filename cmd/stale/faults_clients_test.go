package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
	"stale/memory/graph"
)

const (
	clientsPerServer = 4
	// Few payments are open at once, so that the clients meet on them.
	openPayments = 3
	// A payment is retired after this many calls, or this many unknown ones, each of which doubles the checker's work.
	maxCalls, maxUnknown = 40, 4
)

var verbOdds = slices.Concat(
	slices.Repeat([]verb{checks}, 12),
	slices.Repeat([]verb{quarantines, restores}, 4), slices.Repeat([]verb{findsPayee, readsPrice, approves}, 2),
	[]verb{reprices, executes},
)

type payment struct {
	// id is made of letters, so that it is also a word to search for.
	id string

	mu       sync.Mutex
	history  []porcupine.Operation
	unknowns int
}

func (p *payment) record(op porcupine.Operation) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.history = append(p.history, op)
	if op.Output == unknown {
		p.unknowns++
	}
}

func (p *payment) retired() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.history) >= maxCalls || p.unknowns >= maxUnknown
}

// workload is the clients, and all that they were told.
type workload struct {
	t       *testing.T
	began   time.Time
	open    [openPayments]atomic.Pointer[payment]
	counter atomic.Int64

	mu       sync.Mutex
	payments []*payment
}

// client speaks to one server, as the agent and, where only a person may, as the reviewer.
type client struct {
	*workload

	number int
	server *member
	random *rand.Rand
}

// reply holds the fields that the model needs of any answer.
type reply struct {
	status int

	Error    string `json:"error"`
	Allowed  bool   `json:"allowed"`
	Replayed bool   `json:"replayed"`
	Outcome  result `json:"outcome"`
	Status   result `json:"status"`
	State    result `json:"state"`
	Hash     string `json:"ancestry_hash"`

	Blockers []memory.Blocker `json:"blockers"`
	// Nodes is a list in a search, and a count in a source.
	Nodes   jsontext.Value `json:"nodes"`
	Details struct {
		Recorded bool `json:"recorded"`
	} `json:"details"`
}

func (r reply) failed() bool { return r.status == 0 || r.status == http.StatusServiceUnavailable }

func (r reply) blockedAs(reason graph.Reason) bool {
	return slices.ContainsFunc(r.Blockers, func(b memory.Blocker) bool { return b.Reason == reason })
}

// run stops between calls, so that no write is left in flight.
func (c *client) run(ctx context.Context) {
	for ctx.Err() == nil && !c.t.Failed() {
		slot := &c.open[c.random.IntN(openPayments)]
		switch p, v := slot.Load(), verbOdds[c.random.IntN(len(verbOdds))]; {
		case p == nil || p.retired():
			if fresh := c.openPayment(ctx); fresh != nil {
				slot.Store(fresh)
			}
		case v == approves:
			if shown := c.perform(p, checks, reply{}); !shown.failed() && shown.Hash != "" {
				c.perform(p, approves, shown)
			}
		default:
			c.perform(p, v, reply{})
		}
	}
}

// witness checks each payment as soon as another server has acknowledged a change to it. It never
// writes, so it goes on asking while its server's writers are stuck.
func (c *client) witness(ctx context.Context, other *member) {
	for {
		select {
		case <-ctx.Done():
			return
		case p := <-other.acknowledged:
			c.perform(p, checks, reply{})
		}
	}
}

// openPayment sends each request until it is acknowledged, as the ids make safe.
func (c *client) openPayment(ctx context.Context) *payment {
	id := "q" + strings.Map(
		func(digit rune) rune { return rune("bcfghjkmnp"[digit-'0']) }, fmt.Sprint(c.counter.Add(1)),
	) + "x"
	for _, request := range [][2]string{
		{"/sources", `{"id": "@", "name": "@", "trust": "trusted"}`},
		{"/nodes/batch", `{"nodes": [
			{"id": "@-payee", "kind": "fact", "content": "The payee is @", "source_id": "@"},
			{"id": "@-price", "kind": "fact", "content": "The price is nine", "source_id": "prices"},
			{"id": "@-plan", "kind": "decision", "content": "Settle the invoice", "depends_on": ["@-payee", "@-price"]},
			{"id": "@", "kind": "action", "content": "Pay @", "depends_on": ["@-plan"]}]}`},
	} {
		var got reply
		for got.failed() {
			if ctx.Err() != nil {
				return nil
			}
			got = c.send(c.server.key, http.MethodPost, request[0], strings.ReplaceAll(request[1], "@", id))
		}
		if got.status != http.StatusOK {
			c.t.Errorf("%s of %s was refused with %d: %s", request[0], id, got.status, got.Error)
			return nil
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	p := &payment{id: id}
	c.payments = append(c.payments, p)
	return p
}

func (c *client) perform(p *payment, v verb, shown reply) reply {
	began := time.Since(c.began)
	got := c.request(p.id, v, shown.Hash)
	ended := time.Since(c.began)
	if got.failed() && v.reads() {
		return got
	}
	if got.status == http.StatusOK && !v.reads() {
		c.server.writes.Add(1)
		select {
		case c.server.acknowledged <- p:
		default:
		}
	}
	p.record(
		operation(
			call{v, c.number, alarms{shown.blockedAs(graph.ReasonTainted), shown.blockedAs(graph.ReasonStale)}},
			got.result(v), began, ended,
		),
	)
	return got
}

func (c *client) request(id string, v verb, hash string) reply {
	agent, person := c.server.key, ""
	switch v {
	case checks:
		return c.send(agent, http.MethodGet, "/actions/"+id+"/check", "")
	case findsPayee:
		return c.send(agent, http.MethodGet, "/nodes?match=all&kind=fact&include_tainted=true&query="+id, "")
	case readsPrice:
		return c.send(agent, http.MethodGet, "/nodes/"+id+"-price", "")
	case quarantines:
		return c.send(agent, http.MethodPost, "/sources/"+id+"/quarantine", "{}")
	case restores:
		return c.send(person, http.MethodPost, "/sources/"+id+"/restore", "{}")
	case reprices:
		return c.send(
			agent, http.MethodPost, "/nodes/"+id+"-price/supersede",
			`{"new_content": "The price is twelve", "new_id": "`+id+`-new"}`,
		)
	case approves:
		return c.send(person, http.MethodPost, "/actions/"+id+"/approve", `{"note": "Checked", "ancestry_hash": "`+hash+`"}`)
	default:
		return c.send(agent, http.MethodPost, "/actions/"+id+"/execute", fmt.Sprintf(`{"idempotency_key": "%d"}`, c.number))
	}
}

func (r reply) result(v verb) result {
	switch {
	case r.Details.Recorded:
		return applied
	case r.failed():
		return unknown
	case r.status != http.StatusOK:
		return refused(r.status)
	case v == checks:
		return either(r.Allowed, allowed, either(r.State == executed, executed, blocked))
	case v == findsPayee:
		var found []struct {
			Tainted bool `json:"tainted"`
		}
		if json.Unmarshal(r.Nodes, &found) != nil || len(found) != 1 {
			return result(fmt.Sprint(len(found), " found"))
		}
		return either(found[0].Tainted, tainted, clean)
	case v == readsPrice:
		return r.Status
	case v == approves || v == executes || v == reprices && r.Outcome == unchanged:
		return either(r.Replayed, replayed, applied)
	default:
		return r.Outcome
	}
}

// send backs off after a failure, as a real client would.
func (c *client) send(key, method, route, body string) (got reply) {
	status, text := c.server.fetch(key, method, "/api/v1"+route, body)
	if json.Unmarshal([]byte(text), &got) == nil {
		got.status = status
	}
	if got.failed() {
		c.server.lastFailure.Store(text)
		time.Sleep(40 * time.Millisecond)
	}
	return got
}
