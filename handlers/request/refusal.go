package request

import (
	"context"
	"errors"
	"log/slog"
	"net/http"

	"github.com/labstack/echo/v4"

	"stale/memory"
)

// Refuse returns what a caller may be told about err, which may be the router's.
func Refuse(err error) *memory.Error {
	if routing, ok := errors.AsType[*echo.HTTPError](err); ok && routing.Code < http.StatusInternalServerError {
		if routing.Code == http.StatusNotFound || routing.Code == http.StatusMethodNotAllowed {
			return memory.Errorf(
				memory.NotFound,
				"There is nothing at this address for this method. The API's routes are listed at /api/v1/openapi.json.",
			)
		}
		return memory.Errorf(memory.Code(routing.Code), "%v", routing.Message)
	}
	return memory.AsError(err)
}

// Refusal is Refuse, but logs the cause of a fault of Stale's own and gives the caller the id to find it by.
// The route is a pattern or a tool's name, and never an address, which may hold a secret.
func Refusal(ctx context.Context, log *slog.Logger, route string, err error) *memory.Error {
	refusal := Refuse(err)
	if refusal.Code != memory.Unavailable || ctx.Err() != nil {
		return refusal
	}
	log.ErrorContext(ctx, "a request failed", "route", route, "cause", err)
	// The error may be shared with other requests.
	traceable := *refusal
	traceable.Details.RequestID = TraceID(ctx)
	return &traceable
}
