package handlers

import (
	"log/slog"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"stale/handlers/request"
	"stale/handlers/telemetry"
	"stale/memory"
)

// statusClientGone is what proxies record for a request whose sender stopped waiting.
const statusClientGone = 499

// observe names, counts and logs each request. It logs the route's pattern, since an address may hold a secret.
func observe(metrics *telemetry.Metrics, log *slog.Logger) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			began := time.Now()
			request.Trace(c)
			if err := next(c); err != nil {
				c.Error(err)
			}
			ctx := c.Request().Context()
			status := c.Response().Status
			took := time.Since(began)
			if status >= http.StatusInternalServerError && ctx.Err() != nil {
				status = statusClientGone
			}
			route := telemetry.RouteOf(c)
			metrics.Request(route, status, took)
			if level := levelOf(c, status); log.Enabled(ctx, level) {
				attrs := []slog.Attr{
					slog.String("route", route.String()),
					slog.Int("status", status),
					slog.Float64("ms", float64(took.Microseconds())/1000),
				}
				if caller := request.Caller(c); caller.WorkspaceID != "" {
					attrs = append(attrs, slog.String("workspace", caller.Slug), slog.String("caller", caller.Source))
				}
				log.LogAttrs(ctx, level, "request", append(attrs, slog.String("client", c.RealIP()))...)
			}
			return nil
		}
	}
}

// levelOf picks a request's log level, and keeps very frequent requests out of the usual log. A 503 has been logged
// already, with its cause.
func levelOf(c echo.Context, status int) slog.Level {
	refused := status >= http.StatusBadRequest && status < statusClientGone
	throttled := status == int(memory.TooMany)
	if !refused || throttled || isProbe(c) {
		return slog.LevelDebug
	}
	return slog.LevelInfo
}

func isProbe(c echo.Context) bool { return c.Path() == healthPath || c.Path() == readyPath }
