package mcp

import (
	"context"
	_ "embed"
	"errors"
	"log/slog"
	"slices"

	"github.com/labstack/echo/v4"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"stale/handlers/api"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/recall"
	"stale/memory/services"
)

const (
	// RecallPath is followed by a recall's id.
	RecallPath       = Path + "/recalls/"
	RecallServerName = "stale-recall"
)

//go:embed recall_instructions.txt
var recallInstructions string

// recallEndpoint serves the tools of one recall, and lists only those that its findings leave a use for. A call to
// any other still reaches memory, which refuses it and says why.
type recallEndpoint struct {
	memory *services.Services
	tools  []api.RecallTool
	log    *slog.Logger
}

// RecallRoutes serves each recall's tools behind authenticate.
func RecallRoutes(e *echo.Echo, service *services.Services, authenticate echo.MiddlewareFunc, log *slog.Logger) error {
	door := &recallEndpoint{service, api.RecallTools(service), log}
	server := newServer(RecallServerName, "Stale recall", recallInstructions)
	for _, tool := range door.tools {
		described, err := describeFor(tool, &recall.AllowedTools{})
		if err != nil {
			return err
		}
		server.AddTool(described, call(door.forRecall(tool.Operation), log))
	}
	server.AddReceivingMiddleware(door.offering)
	serve(e, RecallPath+":id", server, authenticate, door.known)
	return nil
}

func (d *recallEndpoint) known(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := d.memory.Recalls.Check(c.Request().Context(), request.Caller(c), request.ID(c)); err != nil {
			return err
		}
		return next(c)
	}
}

// forRecall sets an operation's id to that of the recall in the path. It first waits for the recall to be judged,
// since each hold starts the judging again.
func (d *recallEndpoint) forRecall(op api.Operation) api.Operation {
	operation := op.Call
	op.Call = func(ctx context.Context, caller memory.Caller, decode func(any) error) (any, error) {
		id := exchangeOf(ctx).id
		if err := d.memory.Recalls.Await(ctx, caller, id); err != nil {
			return nil, err
		}
		return operation(ctx, caller, func(into any) error {
			if err := decode(into); err != nil {
				return err
			}
			return api.SetFromPath(into, "id", id)
		})
	}
	return op
}

func (d *recallEndpoint) offering(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, req)
		list, isList := result.(*sdk.ListToolsResult)
		if err != nil || !isList {
			return result, err
		}
		list.Tools, err = d.offered(ctx)
		if err != nil {
			// The refusal's cause is for the log alone.
			return nil, errors.New(request.Refusal(ctx, d.log, method, err).Message)
		}
		list.CacheScope = "private"
		return list, nil
	}
}

func (d *recallEndpoint) offered(ctx context.Context) (tools []*sdk.Tool, err error) {
	defer memory.RecoverInto(&err)
	x := exchangeOf(ctx)
	if err := d.memory.Recalls.Await(ctx, x.caller, x.id); err != nil {
		return nil, err
	}
	allowed, err := d.memory.Recalls.AllowedTools(ctx, x.caller, x.id)
	if err != nil {
		return nil, err
	}
	for _, tool := range d.tools {
		if tool.Offered(allowed) {
			described, err := describeFor(tool, allowed)
			if err != nil {
				return nil, err
			}
			tools = append(tools, described)
		}
	}
	return tools, nil
}

// describeFor spells out a tool's choices while they are few enough to be given whole.
func describeFor(tool api.RecallTool, allowed *recall.AllowedTools) (*sdk.Tool, error) {
	schema, err := tool.InputSchema()
	if err != nil {
		return nil, err
	}
	api.DropField(schema, "id")
	if tool.Choices != nil {
		if choices := tool.Choices(allowed); choices.Total == len(choices.IDs) {
			for _, id := range slices.Sorted(slices.Values(choices.IDs)) {
				schema.Properties[tool.Choice].Enum = append(schema.Properties[tool.Choice].Enum, id)
			}
		}
	}
	return describe(tool.Operation, schema), nil
}
