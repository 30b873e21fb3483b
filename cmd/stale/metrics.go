package main

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"stale/db/postgres"
	"stale/handlers/telemetry"
)

const (
	scrapeTimeout = 3 * time.Second
	// lagSample bounds a scrape, which asks FalkorDB once for each workspace.
	lagSample = 100
)

var (
	buildInfo = prometheus.NewDesc("stale_build_info", "Always 1.", []string{"version"}, nil)
	storeUp   = prometheus.NewDesc(
		"stale_store_up", "Whether the store answered this scrape.", []string{"store"}, nil,
	)
	queueLength = prometheus.NewDesc(
		"stale_queue_length", "Entries that wait, in all workspaces.", []string{"queue"}, nil,
	)
	queueAge = prometheus.NewDesc(
		"stale_queue_oldest_age_seconds", "How long the oldest entry has waited.", []string{"queue"}, nil,
	)
	graphLag = prometheus.NewDesc(
		"stale_graph_lag_revisions", "The most that a graph is behind its ledger, of the workspaces last written to.",
		nil, nil,
	)
	connectorsFailing = prometheus.NewDesc(
		"stale_connectors_failing", "Integrations that have failed since their last success.", []string{"type"}, nil,
	)
)

// serveMetrics listens on its own address, so that a proxy in front of Stale does not also expose the metrics.
func (c *serveCommand) serveMetrics(ctx context.Context, in *installation) (*telemetry.Metrics, error) {
	if c.MetricsListen == "" {
		return telemetry.New(nil), nil
	}
	listener, err := listen(ctx, c.MetricsListen, "--metrics-listen")
	if err != nil {
		return nil, err
	}
	registry := prometheus.NewRegistry()
	// It outlasts the requests in flight, so that a stop can be watched.
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	ended := make(chan error, 1)
	go func() { ended <- serve(life, listener, metricsHandler(registry, in), scrapeTimeout, in.log) }()
	in.closers = append(in.closers, func() error {
		stop()
		return <-ended
	})
	in.log.InfoContext(ctx, "metrics", "url", "http://"+listener.Addr().String()+"/metrics")
	return telemetry.New(registry), nil
}

// metricsHandler serves the registry, with what the process and the stores say at each scrape.
func metricsHandler(registry *prometheus.Registry, in *installation) http.Handler {
	registry.MustRegister(
		storeCollector{in}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	const scrapers = 4
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: scrapers}))
	return routes
}

// storeCollector leaves out what a store that is down cannot say, since a zero would read as good news.
type storeCollector struct{ *installation }

func (storeCollector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{buildInfo, storeUp, queueLength, queueAge, graphLag, connectorsFailing} {
		out <- desc
	}
}

func (v storeCollector) Collect(out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	answers := func(store string, ask func(context.Context) error) bool {
		ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
		defer cancel()
		if err := ask(ctx); err != nil {
			v.log.Warn("a store did not answer for the metrics", "store", store, "cause", err)
			gauge(storeUp, 0, store)
			return false
		}
		gauge(storeUp, 1, store)
		return true
	}
	gauge(buildInfo, 1, thisBuild().version)

	var state postgres.Vitals
	var lag int64
	ledgerUp := answers("postgres", func(ctx context.Context) (err error) {
		state, err = v.ledger.Vitals(ctx, lagSample)
		return err
	})
	graphsUp := answers("falkordb", func(ctx context.Context) (err error) {
		lag, err = v.lag(ctx, state)
		return err
	})
	if ledgerUp && graphsUp {
		gauge(graphLag, float64(lag))
	}
	for _, backlog := range state.Backlogs {
		gauge(queueLength, float64(backlog.Waiting), backlog.Queue)
		gauge(queueAge, max(0, backlog.OldestSeconds), backlog.Queue)
	}
	for _, kind := range state.Failing {
		gauge(connectorsFailing, float64(kind.Failing), kind.Type)
	}
}

func (v storeCollector) lag(ctx context.Context, state postgres.Vitals) (int64, error) {
	var most int64
	for _, head := range state.Heads {
		at, err := v.graphs.Position(ctx, head.ID)
		if err != nil {
			return 0, err
		}
		most = max(most, head.Revision-at.Revision)
	}
	return most, v.graphs.Ping(ctx)
}
