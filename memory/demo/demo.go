// Package demo fills a workspace with a month in the life of Harbor & Pine, an invented coffee
// wholesaler, and another with a recall at an invented bakery. It uses only the operations that any agent or reviewer has.
package demo

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory"
	"stale/memory/access"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/ingest"
	"stale/memory/nodes"
	"stale/memory/review"
	"stale/memory/services"
	"stale/memory/trust"
)

// Clock tells the story's time, which runs from a month ago up to now.
type Clock struct{ ago atomic.Int64 }

func NewClock() *Clock {
	clock := &Clock{}
	clock.set(28 * day)
	return clock
}

const day = 24 * time.Hour

func (c *Clock) Now() time.Time { return time.Now().Add(-time.Duration(c.ago.Load())) }

func (c *Clock) set(ago time.Duration) { c.ago.Store(int64(max(0, ago))) }

// Setup holds what the demo is written with. All its services must take their time from Clock.
type Setup struct {
	Memory   *services.Services
	Access   *access.Service
	Inbox    *ingest.Service
	Reviewer memory.Caller
	Clock    *Clock
}

// The first and the last node that the story writes.
const firstID, lastID = "hp-list-price", "hp-holiday-notice"

// Seed writes the story, unless it is there already. If it was cut short, it is finished.
func Seed(ctx context.Context, setup Setup) error {
	has := func(id string) (bool, error) {
		_, err := setup.Memory.Nodes.Get(ctx, setup.Reviewer, memory.NodeQuery{ID: id})
		if memory.NotFound.Is(err) {
			return false, nil
		}
		return err == nil, err
	}
	if done, err := has(lastID); done || err != nil {
		return err
	}
	p := &seeder{Setup: setup, ctx: ctx}
	p.resuming, p.err = has(firstID)
	p.story()
	return p.err
}

// seeder keeps the first error, so that the story reads without a check on every line.
type seeder struct {
	Setup

	ctx      context.Context
	resuming bool
	err      error
}

// do runs an operation a few minutes later on the clock. A conflict is ignored when a demo that was cut short is resumed.
func do[In, Out any](
	p *seeder, operation func(context.Context, memory.Caller, In) (*Out, error), caller memory.Caller, in In,
) Out {
	var out Out
	if p.err != nil {
		return out
	}
	const between = 7 * time.Minute
	p.Clock.set(time.Duration(p.Clock.ago.Load()) - between)
	result, err := operation(p.ctx, caller, in)
	switch {
	case err == nil:
		out = *result
	case !p.resuming || !memory.Conflict.Is(err):
		p.err = fmt.Errorf("write the demo: %w", err)
	}
	return out
}

func (p *seeder) daysAgo(days float64) { p.Clock.set(time.Duration(days * float64(day))) }

// agent is one of the story's agents.
type agent struct {
	*seeder

	caller memory.Caller
}

func (p *seeder) agent(name string, vouches bool) agent {
	a := agent{seeder: p}
	if p.err == nil {
		a.caller, p.err = p.Access.EnrolAgent(p.ctx, p.Reviewer, name, vouches)
	}
	return a
}

// origin is where a fact came from.
type origin struct{ source, author, quote, url string }

func (s origin) attribution() nodes.Attribution {
	return nodes.Attribution{Quote: s.quote, Author: s.author, URL: s.url}
}

func (a agent) source(id, name, kind string, level memory.Trust) {
	do(a.seeder, a.Memory.Trust.RegisterSource, a.caller, trust.NewSource{ID: id, Name: name, Type: kind, Trust: level})
}

func (a agent) fact(id, content string, from origin) {
	do(
		a.seeder, a.Memory.Nodes.Remember, a.caller,
		nodes.Statement{ID: id, Kind: graph.Fact, Content: content, SourceID: from.source, Attribution: from.attribution()},
	)
}

func (a agent) believe(id, content string, on ...string) {
	do(
		a.seeder, a.Memory.Nodes.Remember, a.caller,
		nodes.Statement{ID: id, Kind: graph.Belief, Content: content, DependsOn: on},
	)
}

func (a agent) decide(id, content string, on ...string) {
	do(
		a.seeder, a.Memory.Nodes.Remember, a.caller,
		nodes.Statement{ID: id, Kind: graph.Decision, Content: content, DependsOn: on},
	)
}

func (a agent) propose(id, content, payload string, on ...string) {
	do(
		a.seeder, a.Memory.Nodes.Propose, a.caller,
		nodes.NewAction{ID: id, Content: content, Payload: jsontext.Value(payload), DependsOn: on},
	)
}

func (a agent) execute(id string) {
	do(a.seeder, a.Memory.Firewall.Execute, a.caller, firewall.Execution{ID: id})
}

func (a agent) report(id string, outcome memory.Ending, reference, note string) {
	do(
		a.seeder, a.Memory.Firewall.ReportOutcome, a.caller,
		firewall.Report{ID: id, Outcome: outcome, ExternalRef: reference, Note: note},
	)
}

func (a agent) update(in nodes.Update, from origin) memory.Change {
	in.SourceID = from.source
	in.Attribution = from.attribution()
	return do(a.seeder, a.Memory.Nodes.Update, a.caller, in)
}

func (p *seeder) approve(id, note string) {
	verdict := do(p, p.Memory.Firewall.Check, p.Reviewer, memory.NodeQuery{ID: id})
	if verdict.State.Approvable() {
		do(
			p, p.Memory.Firewall.Approve, p.Reviewer,
			firewall.NewApproval{ID: id, AncestryHash: verdict.AncestryHash, Note: note},
		)
	}
}

func (p *seeder) decideReview(queued memory.Change, answer review.Answer, note string) {
	if queued.ReviewID != "" {
		item := do(p, p.Memory.Review.Item, p.Reviewer, memory.IDQuery{ID: queued.ReviewID})
		do(
			p, p.Memory.Review.Decide, p.Reviewer,
			review.Decision{ID: item.ID, Basis: item.Basis, Decision: answer, Note: note},
		)
	}
}
