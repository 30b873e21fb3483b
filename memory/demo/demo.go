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

// Stage is where the story is played. Both services must tell the time by Clock.
type Stage struct {
	Memory   *services.Services
	Access   *access.Service
	Inbox    *ingest.Service
	Reviewer memory.Caller
	Clock    *Clock
}

// The first and the last node that the story writes.
const firstID, lastID = "hp-list-price", "hp-holiday-notice"

// Seed writes the story, unless it is there already. If it was cut short, it is finished.
func Seed(ctx context.Context, stage Stage) error {
	has := func(id string) (bool, error) {
		_, err := stage.Memory.Nodes.Get(ctx, stage.Reviewer, memory.NodeQuery{ID: id})
		if memory.NotFound.Is(err) {
			return false, nil
		}
		return err == nil, err
	}
	if done, err := has(lastID); done || err != nil {
		return err
	}
	p := &play{Stage: stage, ctx: ctx}
	p.resuming, p.err = has(firstID)
	p.story()
	return p.err
}

// play keeps the first error, so that the story reads without a check on every line.
type play struct {
	Stage

	ctx      context.Context
	resuming bool
	err      error
}

func do[In, Out any](
	p *play, operation func(context.Context, memory.Caller, In) (*Out, error), caller memory.Caller, in In,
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

func (p *play) daysAgo(days float64) { p.Clock.set(time.Duration(days * float64(day))) }

// agent is one of the story's agents.
type agent struct {
	*play

	caller memory.Caller
}

func (p *play) agent(name string, vouches bool) agent {
	a := agent{play: p}
	if p.err == nil {
		a.caller, p.err = p.Access.EnrolAgent(p.ctx, p.Reviewer, name, vouches)
	}
	return a
}

// said is where a fact came from.
type said struct{ source, author, quote, url string }

func (s said) attribution() nodes.Attribution {
	return nodes.Attribution{Quote: s.quote, Author: s.author, URL: s.url}
}

func (a agent) source(id, name, kind string, level memory.Trust) {
	do(a.play, a.Memory.Trust.RegisterSource, a.caller, trust.NewSource{ID: id, Name: name, Type: kind, Trust: level})
}

func (a agent) fact(id, content string, from said) {
	do(
		a.play, a.Memory.Nodes.Remember, a.caller,
		nodes.Statement{ID: id, Kind: graph.Fact, Content: content, SourceID: from.source, Attribution: from.attribution()},
	)
}

func (a agent) believe(id, content string, on ...string) {
	do(
		a.play, a.Memory.Nodes.Remember, a.caller,
		nodes.Statement{ID: id, Kind: graph.Belief, Content: content, DependsOn: on},
	)
}

func (a agent) decide(id, content string, on ...string) {
	do(
		a.play, a.Memory.Nodes.Remember, a.caller,
		nodes.Statement{ID: id, Kind: graph.Decision, Content: content, DependsOn: on},
	)
}

func (a agent) propose(id, content, payload string, on ...string) {
	do(
		a.play, a.Memory.Nodes.Propose, a.caller,
		nodes.NewAction{ID: id, Content: content, Payload: jsontext.Value(payload), DependsOn: on},
	)
}

func (a agent) execute(id string) {
	do(a.play, a.Memory.Firewall.Execute, a.caller, firewall.Execution{ID: id})
}

func (a agent) report(id string, outcome memory.Ending, reference, note string) {
	do(
		a.play, a.Memory.Firewall.ReportOutcome, a.caller,
		firewall.Report{ID: id, Outcome: outcome, ExternalRef: reference, Note: note},
	)
}

func (a agent) update(in nodes.Update, from said) memory.Change {
	in.SourceID = from.source
	in.Attribution = from.attribution()
	return do(a.play, a.Memory.Nodes.Update, a.caller, in)
}

func (p *play) approve(id, note string) {
	verdict := do(p, p.Memory.Firewall.Check, p.Reviewer, memory.NodeQuery{ID: id})
	if verdict.State.Approvable() {
		do(
			p, p.Memory.Firewall.Approve, p.Reviewer,
			firewall.NewApproval{ID: id, AncestryHash: verdict.AncestryHash, Note: note},
		)
	}
}

func (p *play) rule(queued memory.Change, ruling review.Answer, note string) {
	if queued.ReviewID != "" {
		item := do(p, p.Memory.Review.Item, p.Reviewer, memory.IDQuery{ID: queued.ReviewID})
		do(
			p, p.Memory.Review.Decide, p.Reviewer,
			review.Decision{ID: item.ID, Basis: item.Basis, Decision: ruling, Note: note},
		)
	}
}
