package client

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stale/handlers/api"
	"stale/memory"
	"stale/memory/runs"
)

// Question asks the guard about a call.
type Question struct {
	memory.ToolCall

	// Wait is how many seconds a blocked call may wait for a person.
	Wait      int  `json:"wait,omitzero"`
	CanReread bool `json:"can_reread,omitzero"`
}

// Guard returns nil if the call may go ahead, with the id of the action that it claimed. A read has no id.
func (c *Client) Guard(ctx context.Context, question Question) (actionID string, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout+time.Duration(question.Wait)*time.Second)
	defer cancel()
	in := struct {
		Question

		Run string `json:"run,omitzero"`
	}{question, c.run}
	var pass struct {
		Read      bool   `json:"read"`
		ID        string `json:"id"`
		GuardedAt string `json:"guarded_at"`
	}
	if err := c.post(ctx, api.Prefix+"/guard", in, &pass); err != nil {
		return "", err
	}
	if !pass.Read && pass.GuardedAt == "" {
		return "", notStale(http.StatusOK)
	}
	return pass.ID, nil
}

// Observation is a tool's result, a message from the agent's user, or only the run's parent.
type Observation struct {
	Tool     string         `json:"tool,omitzero"`
	Input    jsontext.Value `json:"input,omitzero"`
	Result   jsontext.Value `json:"result,omitzero"`
	Failed   bool           `json:"failed,omitzero"`
	ActionID string         `json:"action_id,omitzero"`
	// Reread says that the model is not shown the result.
	Reread bool `json:"reread,omitzero"`
	// CanFilter says that the model is shown the receipt's result, if that has one.
	CanFilter bool    `json:"can_filter,omitzero"`
	User      *string `json:"user,omitzero"`
	Parent    string  `json:"parent,omitzero"`
}

// Receipt is the answer to an observation. If records were removed, Result is what is left.
type Receipt struct {
	ID      string         `json:"id"`
	Removed int            `json:"removed"`
	Result  jsontext.Value `json:"result"`
}

// Observe reports what the model of the client's run is about to read.
func (c *Client) Observe(ctx context.Context, observation Observation) (Receipt, error) {
	// Stale hangs up on a request that is far too large, so its refusal could be lost, and an action's outcome with it.
	// It refuses this blank for its size in the same way, and exposes the run.
	if len(observation.Result) > runs.MaxResult {
		observation.Result = jsontext.Value(`"` + strings.Repeat(" ", runs.MaxResult) + `"`)
	}
	var receipt Receipt
	err := c.call(ctx, "/runs/"+url.PathEscape(c.run)+"/observations", observation, &receipt)
	return receipt, err
}

// Tool is a tool as its server describes it.
type Tool struct {
	Name        string         `json:"name"`
	Description string         `json:"description,omitzero"`
	InputSchema jsontext.Value `json:"input_schema,omitzero"`
	ReadOnly    bool           `json:"read_only,omitzero"`
}

// ReportTools tells Stale which tools the agent is offered, so that an admin can describe them.
func (c *Client) ReportTools(ctx context.Context, tools []Tool) error {
	in := struct {
		Tools []Tool `json:"tools"`
	}{tools}
	return c.call(ctx, "/tools/seen", in, &struct{}{})
}
