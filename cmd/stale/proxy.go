package main

import (
	"context"
	"errors"
	"time"

	apiclient "stale/handlers/client"
	"stale/handlers/proxy"
)

type proxyCommand struct {
	URL string `placeholder:"URL" help:"Where Stale is served."`

	Serve proxyServeCommand `cmd:"" default:"withargs" help:"Serve MCP on standard input and output, with the key in STALE_API_KEY. This is the default."`
	Init  proxyInitCommand  `cmd:"" help:"Put the proxy in front of the servers in a host's configuration, and keep a copy of that."`
}

type proxyServeCommand struct {
	Config string `required:"" placeholder:"FILE" type:"path" help:"The servers, as {\"mcpServers\": {...}}."`
	RunID  string `name:"run" placeholder:"RUN" help:"The conversation's name. Without one, the run inherits from all the agent's runs of the last 24 hours."`
	// STALE_LISTEN is the address of stale serve, so these two have variables of their own.
	Listen string        `env:"STALE_PROXY_LISTEN" placeholder:"HOST:PORT" help:"Serve HTTP instead. Each client sends its own key, and its run as Stale-Run."`
	Wait   time.Duration `env:"STALE_PROXY_WAIT" help:"How long a blocked call waits for a person. By default it is refused at once, with a link."`
}

// proxyGrace is short because a client's stream of notices never ends by itself.
const proxyGrace = 2 * time.Second

func (c *proxyServeCommand) Run(ctx context.Context, g *Globals, parent *proxyCommand, terminal console) error {
	options, err := c.options(parent.URL)
	if err != nil {
		return err
	}
	options.Log = g.logger(terminal.Err)
	options.Stderr = terminal.Err
	paceCollector()
	p, err := proxy.Start(ctx, options)
	if err != nil {
		return err
	}
	defer p.Close()
	if c.Listen == "" {
		return p.Serve(ctx, terminal.In, terminal.Out)
	}
	listener, err := listen(ctx, c.Listen, "--listen")
	if err != nil {
		return err
	}
	options.Log.Info("serving", "url", "http://"+listener.Addr().String()+"/mcp")
	return serve(ctx, listener, p.Handler(), proxyGrace, options.Log)
}

func (c *proxyServeCommand) options(address string) (proxy.Options, error) {
	stale, err := apiclient.New(address)
	if err != nil {
		return proxy.Options{}, err
	}
	config, err := proxy.ReadConfig(c.Config)
	if err != nil {
		return proxy.Options{}, err
	}
	options := proxy.Options{Config: config, Stale: stale, Run: c.RunID, Wait: c.Wait}
	if c.Listen == "" {
		options.Key, err = agentKey()
		return options, err
	}
	if c.RunID != "" {
		return options, errors.New("--run is for standard input; on HTTP, each client names its run in the header Stale-Run")
	}
	return options, nil
}
