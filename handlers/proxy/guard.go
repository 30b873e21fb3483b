package proxy

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"stale/handlers/client"
	"stale/memory"
	"stale/memory/graph"
)

const (
	// noticeEvery is the longest time between two progress notices to a client whose call waits for a person.
	noticeEvery = 10 * time.Second
	// maxRereads limits how many times the reads of one call are repeated.
	maxRereads = 5
)

// guard returns nil when the call may go ahead, with the id of its action if it is one.
func (p *Proxy) guard(ctx context.Context, r *run, call memory.ToolCall, notices *progress) (string, error) {
	if !call.Input.IsValid() {
		return "", memory.Errorf(
			memory.Invalid,
			"The arguments repeat a name or hold half of a character, so they could be read in two ways.",
		)
	}
	deadline := time.Now().Add(p.options.Wait)
	question := client.Question{ToolCall: call, CanReread: true}
	for rereads := 0; ; {
		actionID, err := r.stale.Guard(ctx, question)
		if err == nil {
			return actionID, nil
		}
		refusal := client.Refused(err, memory.Forbidden, memory.Conflict)
		switch {
		case refusal == nil:
			return "", p.uncheckable(err)
		case len(refusal.Details.Reread) > 0 && rereads < maxRereads:
			rereads++
			if err := p.reread(ctx, r, refusal.Details.Reread); err != nil {
				return "", err
			}
			question.Wait = 0
		case needsPerson(refusal.Details) && time.Now().Before(deadline):
			notices.reportWaiting(refusal.Details.PageURL)
			question.Wait = int(math.Ceil(min(time.Until(deadline), noticeEvery).Seconds()))
		default:
			return "", refusal
		}
	}
}

// needsPerson reports whether waiting is of use. A stale call is for the model to work out again, so it is told at once.
func needsPerson(denial *client.Details) bool {
	return len(denial.Reasons) > 0 && !slices.Contains(denial.Reasons, string(graph.ReasonStale))
}

// reread repeats reads for Stale alone. The model is not shown their results.
func (p *Proxy) reread(ctx context.Context, r *run, reads []memory.ToolCall) error {
	for _, read := range reads {
		result, err := p.repeat(ctx, r, read)
		if err != nil || result.IsError {
			return memory.Errorf(memory.Unavailable,
				"The call was not made, because what it rests on could not be read again with %s. Try again later.",
				read.Tool,
			)
		}
		observation := client.Observation{Tool: read.Tool, Input: read.Input, Result: result.observed(), Reread: true}
		if _, err := r.stale.Observe(ctx, observation); err != nil {
			return p.uncheckable(err)
		}
	}
	return nil
}

func (p *Proxy) repeat(ctx context.Context, r *run, read memory.ToolCall) (*result, error) {
	u := p.serverOf(read.Tool)
	if u == nil {
		return nil, errNotSent
	}
	if err := r.reportTools(ctx, u); err != nil {
		return nil, err
	}
	switch strings.TrimPrefix(read.Tool, u.qualified("")) {
	case listResources:
		return u.listedResources(), nil
	case readResource:
		return u.readResource(ctx, read.Input)
	case getPrompt:
		return u.getPrompt(ctx, read.Input)
	default:
		return u.callTool(ctx, read, nil)
	}
}
