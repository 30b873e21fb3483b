// Package proxytest gives tests MCP servers to put behind the proxy, and an agent to put in front of it.
package proxytest

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
)

var Implementation = &sdk.Implementation{Name: "test", Version: "1"}

// Server is an MCP server on loopback, with sessions.
type Server struct {
	*sdk.Server

	HTTP *httptest.Server
}

func NewServer(t testing.TB) *Server {
	t.Helper()
	capabilities := &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{ListChanged: true}}
	server := sdk.NewServer(Implementation, &sdk.ServerOptions{Capabilities: capabilities})
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil)
	return &Server{server, Listen(t, handler)}
}

// Listen serves until the test ends, and does not wait for open streams then.
func Listen(t testing.TB, handler http.Handler) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(func() { Stop(server) })
	return server
}

// Stop drops a server's connections, as a crash would.
func Stop(server *httptest.Server) {
	_ = server.Listener.Close()
	server.CloseClientConnections()
}

// AddFunc adds a tool whose schemas come from its function's types.
func AddFunc[In, Out any](server *Server, name string, tool func(In) (Out, error)) {
	sdk.AddTool(server.Server, &sdk.Tool{Name: name},
		func(_ context.Context, _ *sdk.CallToolRequest, in In) (*sdk.CallToolResult, Out, error) {
			out, err := tool(in)
			return nil, out, err
		})
}

// AddRaw adds a tool that takes any arguments.
func (s *Server) AddRaw(name string, handler sdk.ToolHandler) {
	s.AddTool(&sdk.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)}, handler)
}

func Text(text string) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}
}

// TextOf returns all the text of a result.
func TextOf(result *sdk.CallToolResult) string {
	var texts []string
	for _, content := range result.Content {
		if text, ok := content.(*sdk.TextContent); ok {
			texts = append(texts, text.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// Agent is the official Go client.
type Agent struct {
	*sdk.ClientSession

	// Progress and ToolsChanged hold the notices that have come.
	Progress     chan *sdk.ProgressNotificationParams
	ToolsChanged chan struct{}

	t testing.TB
}

// Connect speaks the newest version of MCP if it is given none.
func Connect(t testing.TB, transport sdk.Transport, version string) *Agent {
	t.Helper()
	a := &Agent{Progress: make(chan *sdk.ProgressNotificationParams, 100), ToolsChanged: make(chan struct{}, 100), t: t}
	client := sdk.NewClient(Implementation, &sdk.ClientOptions{
		Capabilities:                &sdk.ClientCapabilities{},
		ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) { a.Progress <- r.Params },
		ToolListChangedHandler:      func(context.Context, *sdk.ToolListChangedRequest) { a.ToolsChanged <- struct{}{} },
	})
	var err error
	a.ClientSession, err = client.Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	require.NoError(t, err)
	t.Cleanup(func() { _ = a.Close() })
	return a
}

// Headers is a transport that adds them to each request.
type Headers map[string]string

func (h Headers) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for name, value := range h {
		r.Header.Set(name, value)
	}
	return http.DefaultTransport.RoundTrip(r)
}

// OverHTTP reaches the proxy with a key, in a run.
func OverHTTP(url, key, run string) sdk.Transport {
	headers := Headers{"Authorization": "Bearer " + key, "Stale-Run": run}
	return &sdk.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: headers}, MaxRetries: -1}
}

// Params is a call that asks for progress.
func Params(tool, arguments string) *sdk.CallToolParams {
	return &sdk.CallToolParams{Meta: sdk.Meta{"progressToken": "mine"}, Name: tool, Arguments: json.RawMessage(arguments)}
}

func (a *Agent) Call(tool, arguments string) *sdk.CallToolResult {
	a.t.Helper()
	result, err := a.CallTool(a.t.Context(), Params(tool, arguments))
	require.NoError(a.t, err)
	return result
}

// Start makes a call in the background. An error of the protocol arrives as a failed result.
func (a *Agent) Start(ctx context.Context, tool, arguments string) <-chan *sdk.CallToolResult {
	done := make(chan *sdk.CallToolResult, 1)
	go func() {
		result, err := a.CallTool(ctx, Params(tool, arguments))
		if err != nil {
			result = &sdk.CallToolResult{}
			result.SetError(err)
		}
		done <- result
	}()
	return done
}

// Must returns the text of a call that has to succeed.
func (a *Agent) Must(tool, arguments string) string {
	a.t.Helper()
	result := a.Call(tool, arguments)
	require.False(a.t, result.IsError, TextOf(result))
	return TextOf(result)
}

// Fails returns the text of a call that has to fail, and say so in these words.
func (a *Agent) Fails(because, tool, arguments string) string {
	a.t.Helper()
	result := a.Call(tool, arguments)
	require.True(a.t, result.IsError, TextOf(result))
	require.Contains(a.t, TextOf(result), because)
	return TextOf(result)
}

func (a *Agent) ToolNames() (names []string) {
	a.t.Helper()
	for tool, err := range a.Tools(a.t.Context(), nil) {
		require.NoError(a.t, err)
		names = append(names, tool.Name)
	}
	return names
}

// Await returns the next value of a channel, and fails the test if none comes.
func Await[T any](t testing.TB, values <-chan T) T {
	t.Helper()
	select {
	case value := <-values:
		return value
	case <-time.After(time.Minute):
		require.FailNow(t, "nothing came within a minute")
		return *new(T)
	}
}
