package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/handlers/api"
	"stale/memory"
)

// RecentCalls returns the calls of the newest 50 actions that mention a tool, and are calls of it.
func (c *Client) RecentCalls(ctx context.Context, tool string) ([]memory.ToolCall, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var found struct {
		Nodes []struct {
			Payload jsontext.Value `json:"payload"`
		} `json:"nodes"`
	}
	query := url.Values{"kind": {"action"}, "query": {tool}, "include_tainted": {"true"}, "limit": {"50"}}
	if err := c.do(ctx, http.MethodGet, api.Prefix+"/nodes?"+query.Encode(), nil, &found); err != nil {
		return nil, err
	}
	var calls []memory.ToolCall
	for _, node := range found.Nodes {
		var call memory.ToolCall
		if json.Unmarshal(node.Payload, &call) == nil && call.Tool == tool {
			calls = append(calls, call)
		}
	}
	return calls, nil
}
