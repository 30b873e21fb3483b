package main

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"stale/handlers"
	"stale/handlers/api"
	"stale/memory/access"
	"stale/memory/connect"
	"stale/memory/connect/catalog"
	"stale/memory/ingest"
	"stale/memory/mailer"
	"stale/memory/notify"
	"stale/memory/recall/policy"
	"stale/memory/services"
)

type serveCommand struct {
	Listen         string `default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Where to listen; ${default} by default."`
	BaseURL        string `placeholder:"URL" help:"The address at which people reach Stale, if it is not the one it listens on."`
	Demo           bool   `help:"Add two workspaces with invented companies in them, and print a sign-in link and an API key."`
	Packs          string `placeholder:"DIR" help:"A folder of recall packs, as YAML files, to offer beside food and software."`
	SnapshotBudget int64  `default:"512" placeholder:"MB" help:"Memory for the workspaces' snapshots, past which idle ones are dropped; ${default} by default."`

	MetricsListen string        `placeholder:"HOST:PORT" help:"Serve Prometheus metrics at /metrics on this address, which has no sign-in. Off by default."`
	RateLimit     uint32        `default:"100000" placeholder:"N" help:"Requests a second for each key or session, or 0 for no limit; ${default} by default."`
	ShutdownGrace time.Duration `default:"20s" placeholder:"TIME" help:"How long requests in flight may take to finish when Stale is stopped; ${default} by default."`

	AllowNetwork []netip.Prefix `placeholder:"CIDR" help:"Private ranges that integrations and notifications may reach, such as 10.1.0.0/16. By default they reach only public addresses."`

	SignIn signInFlags `embed:"" group:"Signing in"`
	Mail   mailFlags   `embed:"" group:"Mail"`
	Models ModelFlags  `embed:""`
}

// baselines is empty except in the benchmark, which serves its alternatives to check_action through the same stack.
var baselines []api.Operation

func (c *serveCommand) Run(ctx context.Context, g *Globals, terminal console) error {
	paceCollector()
	// Listening comes first, so that a port in use is reported before a slow first install.
	listener, err := listen(ctx, c.Listen, "--listen")
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	settings, err := c.settings(listener.Addr())
	if err != nil {
		return err
	}
	return g.withInstallation(ctx, terminal, func(in *installation) error {
		settings.memory.Meaning, err = c.Models.openLocal(ctx, terminal)
		if err != nil {
			return err
		}
		app, err := c.assemble(ctx, in, settings)
		if err != nil {
			return err
		}
		if err := in.pauseRestored(ctx, app.Memory); err != nil {
			return err
		}
		handler, err := handlers.New(app)
		if err != nil {
			return err
		}
		if err := c.printFirstSteps(ctx, in, app.Access, settings.memory.BaseURL, terminal); err != nil {
			return err
		}
		defer context.AfterFunc(ctx, func() {
			in.log.Info("stopping", "grace", c.ShutdownGrace.String())
			app.Memory.EndWaits()
		})()
		if err := in.compareSecretKey(ctx); err != nil {
			return err
		}
		if err := startJobs(ctx, in, app); err != nil {
			return err
		}
		in.log.InfoContext(
			ctx, "serving", "url", settings.memory.BaseURL, "listen", listener.Addr().String(), "data", g.Data,
			"version", thisBuild().version,
		)
		return serve(ctx, listener, handler, c.ShutdownGrace, in.log)
	})
}

// serveSettings is the flags that can be refused before a store is opened.
type serveSettings struct {
	memory services.Options
	ingest ingest.Options
	mailer *mailer.Server
}

func (c *serveCommand) settings(listening net.Addr) (s serveSettings, err error) {
	s.memory.BaseURL, err = c.baseURL(listening)
	if err != nil {
		return s, err
	}
	s.ingest.Reader, s.ingest.Files, err = c.Models.Readers()
	if err != nil {
		return s, err
	}
	s.mailer, err = c.Mail.open()
	if err != nil {
		return s, err
	}
	s.memory.SnapshotBudget = c.SnapshotBudget << 20
	s.memory.Packs, err = policy.LoadPacks(c.Packs)
	return s, err
}

// assemble wires the services together. They close with the installation.
func (c *serveCommand) assemble(
	ctx context.Context, in *installation, settings serveSettings,
) (handlers.Config, error) {
	in.mailer = settings.mailer
	service, people := in.services(settings.memory)
	settings.ingest.Log = in.log
	inbox := ingest.New(service, in.ledger, settings.ingest)
	in.onClose(inbox.Close)
	metrics, err := c.serveMetrics(ctx, in)
	if err != nil {
		return handlers.Config{}, err
	}
	network := connect.NewNetwork(c.AllowNetwork...)
	integrations := connect.New(service, people, inbox, in.ledger, connect.Options{
		Connectors: catalog.All(), Network: network, Log: in.log, Failed: metrics.ConnectorFailures(catalog.All()),
	})
	return handlers.Config{
		Memory:       service,
		Access:       people,
		Inbox:        inbox,
		Integrations: integrations,
		Extra:        baselines,
		Notify:       notify.New(service, people, in.ledger, notify.Options{Network: network, Log: in.log}),
		Auth:         c.SignIn.options(settings.memory.BaseURL, in.log),
		Ready:        in.ready,
		Log:          in.log,
		Metrics:      metrics,
		RateLimit:    int(c.RateLimit),
	}, nil
}

// startJobs starts all the work that runs without a request. It stops when the installation closes.
func startJobs(ctx context.Context, in *installation, app handlers.Config) error {
	jobs := slices.Concat(
		app.Memory.Jobs(),
		app.Memory.Recalls.Jobs(),
		app.Memory.Erase.Jobs(),
		app.Memory.Review.Jobs(),
		app.Memory.Search.Jobs(),
		app.Access.Jobs(),
		app.Memory.Omissions.Jobs(),
		app.Memory.History.Jobs(),
		app.Inbox.Jobs(),
		app.Integrations.Jobs(),
		app.Notify.Jobs(),
	)
	stop, err := in.ledger.StartJobs(ctx, in.log, jobs)
	if err != nil {
		return err
	}
	in.onClose(stop)
	return nil
}

func (c *serveCommand) baseURL(listening net.Addr) (string, error) {
	if c.BaseURL == "" {
		host, port, err := net.SplitHostPort(listening.String())
		if host == "" || net.ParseIP(host).IsUnspecified() {
			host = "localhost"
		}
		return "http://" + net.JoinHostPort(host, port), err
	}
	return cleanBaseURL(c.BaseURL)
}

func cleanBaseURL(given string) (string, error) {
	given = strings.TrimSuffix(given, "/")
	base, err := url.Parse(given)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" ||
		!strings.EqualFold(given, base.Scheme+"://"+base.Host) {
		return "", errors.New("--base-url must be a scheme and a host with no path, such as https://stale.example.com")
	}
	return strings.ToLower(given), nil
}

func (c *serveCommand) printFirstSteps(
	ctx context.Context, in *installation, people *access.Service, baseURL string, terminal console,
) error {
	if c.Demo {
		return startDemo(ctx, in, people, baseURL, terminal)
	}
	link, err := people.SetupURL(ctx)
	if link != "" {
		terminal.printf("Create the first admin here. The link works once.\n\n  %s\n\n", link)
	}
	return err
}
