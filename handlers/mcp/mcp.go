// Package mcp is the door for agents that speak the Model Context Protocol.
package mcp

import (
	"context"
	_ "embed"
	"log/slog"
	"net/http"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/labstack/echo/v4"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"stale/handlers/api"
	"stale/handlers/request"
	"stale/memory"
)

const (
	Path       = "/api/mcp"
	ServerName = "stale-memory"
)

//go:embed instructions.txt
var instructions string

// exchange is what a tool needs of the HTTP request that called it.
type exchange struct {
	reply

	caller memory.Caller
	// id is the one in the path, if it has one.
	id string
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange {
	x, _ := ctx.Value(exchangeKey{}).(*exchange)
	return x
}

// Routes serves the tools among the operations behind authenticate.
func Routes(e *echo.Echo, operations []api.Operation, authenticate echo.MiddlewareFunc, log *slog.Logger) error {
	server := newServer(ServerName, "Stale", instructions)
	for _, op := range operations {
		if !op.Tool {
			continue
		}
		tool, err := Describe(op)
		if err != nil {
			return err
		}
		// The SDK's typed tools would round a payload's long numbers, and word their errors differently from REST.
		server.AddTool(tool, call(op, log))
	}
	serve(e, Path, server, authenticate)
	return nil
}

func newServer(name, title, instructions string) *sdk.Server {
	return sdk.NewServer(&sdk.Implementation{Name: name, Title: title, Version: "1"}, &sdk.ServerOptions{
		Instructions: instructions,
		// There are no prompts or resources, but the SDK lists them anyway, and the protocol wants that declared.
		Capabilities: &sdk.ServerCapabilities{
			Tools:     &sdk.ToolCapabilities{},
			Prompts:   &sdk.PromptCapabilities{},
			Resources: &sdk.ResourceCapabilities{},
		},
	})
}

func serve(e *echo.Echo, path string, server *sdk.Server, admit ...echo.MiddlewareFunc) {
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: memory.MaxBody, PropagateRequestCancellation: true,
		// The SDK's own check of the host would refuse a reverse proxy on the same machine. Stale checks the host for
		// every route.
		DisableLocalhostProtection: true,
	})
	e.Match([]string{http.MethodPost, http.MethodGet, http.MethodDelete}, path, func(c echo.Context) error {
		r := c.Request()
		x := &exchange{reply{ResponseWriter: c.Response()}, request.Caller(c), request.ID(c)}
		handler.ServeHTTP(x, r.WithContext(context.WithValue(r.Context(), exchangeKey{}, x)))
		return nil
	}, append(admit, bounded)...)
}

// Describe returns an operation as MCP clients are offered it.
func Describe(op api.Operation) (*sdk.Tool, error) {
	schema, err := op.InputSchema()
	if err != nil {
		return nil, err
	}
	abridge(op.Name, schema)
	return describe(op, schema), nil
}

func describe(op api.Operation, schema *jsonschema.Schema) *sdk.Tool {
	readOnly := op.Method == http.MethodGet
	tool := &sdk.Tool{
		Name:        op.Name,
		Description: op.Summary,
		InputSchema: schema,
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: readOnly, OpenWorldHint: new(false)},
	}
	// The hint is true by default, and means nothing on a tool that only reads.
	if op.Harmless {
		tool.Annotations.DestructiveHint = new(false)
	}
	return tool
}

// call answers with the JSON that REST would, cut to a model's size, as text and, on success, as structured content too.
func call(op api.Operation, log *slog.Logger) sdk.ToolHandler {
	return func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		x := exchangeOf(ctx)
		encoded, failure := answer(ctx, op, x.caller, req.Params.Arguments)
		if failure != nil {
			var err error
			if encoded, err = fitRefusal(request.Refusal(ctx, log, op.Name, failure)); err != nil {
				return nil, err
			}
		}
		text, err := x.textPlaceholder(encoded)
		if err != nil {
			return nil, err
		}
		result := &sdk.CallToolResult{IsError: failure != nil, Content: []sdk.Content{&sdk.TextContent{Text: text}}}
		if failure == nil {
			result.StructuredContent = x.placeholder(encoded)
		}
		return result, nil
	}
}
