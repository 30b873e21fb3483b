// Package telemetry counts what a server does, for Prometheus. Every label comes from a closed
// set, so no workspace, id or text appears in a metric and no caller can add a series.
package telemetry

import (
	"net/http"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"stale/memory/connect"
)

type Metrics struct {
	requests, verdicts, blocks, connectorErrors *prometheus.CounterVec
	durations                                   *prometheus.HistogramVec
}

// New registers the metrics. With a nil registry they are counted and never shown.
func New(registry prometheus.Registerer) *Metrics {
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	return &Metrics{
		requests: counter("stale_http_requests_total", "Requests answered.", "method", "route", "status"),
		verdicts: counter(
			"stale_verdicts_total", "Answers of the firewall, through REST or MCP.", "operation", "verdict",
		),
		blocks:          counter("stale_blocks_total", "Blocked verdicts, by their nearest cause.", "reason"),
		connectorErrors: counter("stale_connector_errors_total", "Runs of an integration that failed.", "type"),
		durations: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "stale_http_request_duration_seconds", Help: "Time to answer a request, with any wait that it asked for.",
			Buckets: []float64{.0005, .001, .0025, .005, .01, .025, .1, .25, 1, 2.5, 10},
		}, []string{"method", "route"}),
	}
}

// Route is a method and a pattern of the router's.
type Route struct{ Method, Pattern string }

func (r Route) String() string { return r.Method + " " + r.Pattern }

// RouteOf returns a request's route. It holds no text that the caller chose.
func RouteOf(c echo.Context) Route {
	route := Route{c.Request().Method, c.Path()}
	switch route.Method {
	case http.MethodGet, http.MethodPost, http.MethodPatch, http.MethodDelete:
	default:
		route.Method = "other"
	}
	if route.Pattern == "" {
		route.Pattern = "unknown"
	}
	return route
}

func (m *Metrics) Request(route Route, status int, took time.Duration) {
	m.requests.WithLabelValues(route.Method, route.Pattern, strconv.Itoa(status)).Inc()
	m.durations.WithLabelValues(route.Method, route.Pattern).Observe(took.Seconds())
}

// ConnectorFailures returns a function that counts one failure. Each type starts at zero, so that its first failure
// shows as an increase.
func (m *Metrics) ConnectorFailures(connectors []connect.Connector) func(kind string) {
	for _, connector := range connectors {
		m.connectorErrors.WithLabelValues(connector.Kind().Type)
	}
	return func(kind string) { m.connectorErrors.WithLabelValues(kind).Inc() }
}
