// Package handlers puts the doors together: pages, REST and MCP, behind one set of protections.
package handlers

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"stale/handlers/api"
	"stale/handlers/auth"
	"stale/handlers/hooks"
	"stale/handlers/mcp"
	"stale/handlers/page"
	"stale/handlers/request"
	"stale/handlers/telemetry"
	"stale/handlers/web"
	"stale/memory"
	"stale/memory/access"
	"stale/memory/connect"
	"stale/memory/ingest"
	"stale/memory/notify"
	"stale/memory/services"
	"stale/static"
)

type Config struct {
	Memory *services.Services
	Access *access.Service
	Inbox  *ingest.Service
	Notify *notify.Service
	Auth   auth.Options

	Integrations *connect.Service
	// Extra holds operations to serve beside the catalogue's.
	Extra []api.Operation
	// Ready fails unless both stores answer and have room.
	Ready func(context.Context) error
	Log   *slog.Logger
	// Metrics may be nil.
	Metrics *telemetry.Metrics
	// RateLimit is the requests a second that one key or session may send. Zero lifts every limit on rates.
	RateLimit int
}

const healthPath, readyPath = "/healthz", "/readyz"

func New(config Config) (*echo.Echo, error) {
	pages := page.New(config.Memory, config.Access.DerivedKey("flash"), strings.HasPrefix(config.Auth.BaseURL, "https:"))
	guard, err := auth.New(config.Access, config.Memory, pages, config.Auth)
	if err != nil {
		return nil, err
	}
	sameOrigin, err := refuseCrossOrigin(config.Auth.BaseURL)
	if err != nil {
		return nil, err
	}
	metrics := cmp.Or(config.Metrics, telemetry.New(nil))
	e := echo.New()
	e.IPExtractor = guard.ClientAddress
	e.HTTPErrorHandler = showError(pages, config.Log)
	e.Use(observe(metrics, config.Log), failClosed, protectiveHeaders, limitRate(config.RateLimit, guard.Credential))
	e.Use(guard.KnownHost, sameOrigin, request.LimitBodies(request.BodyBudget))

	e.GET(healthPath, func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	e.GET(readyPath, ready(config.Ready, config.Log))
	e.GET(static.Prefix+"*", echo.WrapHandler(static.Handler()))

	workspace := e.Group("/w/:slug", guard.Workspace, middleware.Gzip())
	guard.Routes(e, workspace)
	guard.NotificationRoutes(workspace, config.Notify)
	web.New(config.Memory, config.Access, config.Inbox, config.Integrations, config.Notify, pages).Routes(workspace)
	hooks.Routes(e, config.Integrations)

	operations := slices.Concat(
		api.Operations(config.Memory), api.IngestOperations(config.Inbox),
		api.IntegrationOperations(config.Integrations),
	)
	metrics.CountVerdicts(operations)
	operations = append(operations, config.Extra...)
	return e, errors.Join(api.Routes(e, operations, guard.API), mcp.Routes(e, operations, guard.KeyOnly, config.Log),
		mcp.RecallRoutes(e, config.Memory, guard.KeyOnly, config.Log))
}

func showError(pages *page.Pages, log *slog.Logger) echo.HTTPErrorHandler {
	return func(err error, c echo.Context) {
		refusal := request.Refusal(c.Request().Context(), log, telemetry.RouteOf(c).String(), err)
		if refusal.Code == memory.TooMany {
			c.Response().Header().Set(echo.HeaderRetryAfter, "1")
		}
		switch {
		case c.Response().Committed:
			return
		case strings.HasPrefix(c.Request().URL.Path, "/api/"):
			err = api.Respond(c, int(refusal.Code), refusal)
		default:
			err = pages.Fail(c, refusal)
		}
		if err != nil && c.Request().Context().Err() == nil {
			log.ErrorContext(c.Request().Context(), "an error could not be shown", "route", c.Path(), "cause", err)
		}
	}
}

func ready(check func(context.Context) error, log *slog.Logger) echo.HandlerFunc {
	const patience = 3 * time.Second
	return func(c echo.Context) error {
		ctx, cancel := context.WithTimeout(c.Request().Context(), patience)
		defer cancel()
		if err := check(ctx); err != nil {
			log.WarnContext(ctx, "not ready", "cause", err)
			if errors.Is(err, memory.ErrFull) {
				return c.String(http.StatusServiceUnavailable, "a store is full\n")
			}
			return c.String(http.StatusServiceUnavailable, "a store does not answer\n")
		}
		return c.String(http.StatusOK, "ok\n")
	}
}
