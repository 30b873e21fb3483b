package request

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"log/slog"
	"math/rand/v2"

	"github.com/labstack/echo/v4"
)

type traceKey struct{}

// Trace gives the request an id, which its answer and its log lines carry. One that the caller
// sent is ignored, so that nobody can write in the log or pass for another request there.
func Trace(c echo.Context) {
	var random [8]byte
	binary.BigEndian.PutUint64(random[:], rand.Uint64()) //nolint:gosec // It names a request, and guards nothing.
	id := hex.EncodeToString(random[:])
	c.Response().Header().Set(echo.HeaderXRequestID, id)
	c.SetRequest(c.Request().WithContext(context.WithValue(c.Request().Context(), traceKey{}, id)))
}

// TraceID is empty outside a request.
func TraceID(ctx context.Context) string {
	id, _ := ctx.Value(traceKey{}).(string)
	return id
}

// Traced adds the id to each line that is logged with a request's context.
func Traced(handler slog.Handler) slog.Handler { return traced{handler} }

type traced struct{ slog.Handler }

func (t traced) Handle(ctx context.Context, record slog.Record) error {
	if id := TraceID(ctx); id != "" {
		record = record.Clone()
		record.AddAttrs(slog.String("request_id", id))
	}
	return t.Handler.Handle(ctx, record)
}

func (t traced) WithAttrs(attrs []slog.Attr) slog.Handler { return traced{t.Handler.WithAttrs(attrs)} }

func (t traced) WithGroup(name string) slog.Handler { return traced{t.Handler.WithGroup(name)} }
