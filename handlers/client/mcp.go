package client

import (
	"context"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stale/handlers/mcp"
)

type toolRequest struct {
	Version string     `json:"jsonrpc"`
	ID      int        `json:"id"`
	Method  string     `json:"method"`
	Params  toolParams `json:"params"`
}

type toolParams struct {
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments"`
}

// CallTool calls one of Stale's own MCP tools, and returns its MCP result. Stale's MCP server keeps no sessions, so
// one request is enough.
func (c *Client) CallTool(ctx context.Context, name string, arguments jsontext.Value) (jsontext.Value, error) {
	// The minute is for check_action, which may wait for a person.
	ctx, cancel := context.WithTimeout(ctx, timeout+time.Minute)
	defer cancel()
	var response struct {
		Result jsontext.Value `json:"result"`
	}
	request := toolRequest{"2.0", 1, "tools/call", toolParams{name, arguments}}
	if err := c.post(ctx, mcp.Path, request, &response); err != nil {
		return nil, err
	}
	if response.Result == nil {
		return nil, notStale(http.StatusOK)
	}
	return response.Result, nil
}
