package request

import (
	"context"
	"errors"
	"log/slog"
	"net/http"

	"github.com/labstack/echo/v4"

	"stale/memory"
)

// Refusal returns what a caller is told about err, and logs the cause if it is Stale's own fault.
// The route is a pattern or a tool's name, and never an address, which may hold a secret.
func Refusal(ctx context.Context, log *slog.Logger, route string, err error) *memory.Error {
	if routing, ok := errors.AsType[*echo.HTTPError](err); ok && routing.Code < http.StatusInternalServerError {
		if routing.Code == http.StatusNotFound || routing.Code == http.StatusMethodNotAllowed {
			return memory.Errorf(memory.NotFound, "There is nothing at this address for this method. The API's routes are listed at /api/v1/openapi.json.")
		}
		return memory.Errorf(memory.Code(routing.Code), "%v", routing.Message)
	}
	refusal := memory.AsError(err)
	if refusal.Code == memory.Unavailable && ctx.Err() == nil {
		log.ErrorContext(ctx, "a request failed", "route", route, "cause", err)
	}
	return refusal
}
