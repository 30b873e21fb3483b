package handlertest

import (
	"encoding/json"
	"net/http"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"stale/handlers/mcp"
)

// MCPClient is the official Go client, connected with an API key.
type MCPClient struct {
	*sdk.ClientSession

	t testing.TB
}

type bearer string

func (key bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(key))
	return http.DefaultTransport.RoundTrip(r)
}

func ConnectMCP(t testing.TB, baseURL, key string) *MCPClient {
	t.Helper()
	return ConnectMCPAt(t, baseURL+mcp.Path, key)
}

func ConnectMCPAt(t testing.TB, endpoint, key string) *MCPClient {
	t.Helper()
	transport := &sdk.StreamableClientTransport{Endpoint: endpoint, HTTPClient: &http.Client{Transport: bearer(key)}}
	client := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), transport, nil)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, session.Close()) })
	return &MCPClient{session, t}
}

// Call returns a tool's result as a Response, with 200 for success and 400 for isError.
func (c *MCPClient) Call(tool, arguments string) Response {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	require.NoError(c.t, err)
	require.Len(c.t, result.Content, 1)
	text, ok := result.Content[0].(*sdk.TextContent)
	require.True(c.t, ok)
	require.Equal(c.t, result.IsError, result.StructuredContent == nil, "only a success has structured content")
	response := Response{Status: http.StatusOK, Body: text.Text, Path: tool, t: c.t}
	if result.IsError {
		response.Status = http.StatusBadRequest
	}
	return response
}

// Must calls a tool that has to succeed.
func (c *MCPClient) Must(tool, arguments string) Response {
	c.t.Helper()
	return c.Call(tool, arguments).Expect(http.StatusOK)
}
