// Package proxy is an MCP server in front of other MCP servers. It asks Stale before each tool call, and reports each
// result to Stale before the model sees it. It holds no rule of its own.
package proxy

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"stale/handlers/api"
	"stale/handlers/client"
	"stale/handlers/mcp"
	"stale/memory"
	"stale/memory/services"
)

type Options struct {
	Config Config
	Stale  *client.Client
	// Key and Run are for the client on standard input. On HTTP, each request brings its own.
	Key, Run string
	// Wait is how long a blocked call waits for a person.
	Wait time.Duration
	Log  *slog.Logger
	// Stderr takes what the servers' commands write to their standard error.
	Stderr io.Writer
}

type Proxy struct {
	options   Options
	server    *sdk.Server
	upstreams map[string]*upstream
	// ownTools holds the names of Stale's memory tools.
	ownTools map[string]bool
	secrets  secrets
	agents   *lru.Cache[string, *agent]
	runs     *lru.Cache[runKey, *run]

	// started is closed once every server has answered or failed, or startLimit has passed.
	started chan struct{}
	stop    context.CancelFunc
	running sync.WaitGroup
}

// startLimit is how long a slow server can hold up the first list of tools. Its own tools are announced later.
const startLimit = 10 * time.Second

const instructions = "Use these tools as usual. Stale checks each call, and records what you read. " +
	"If a call is blocked, give the user the link in the answer, and do not make the call another way. " +
	"Once a person has approved it, make the very same call again."

var implementation = &sdk.Implementation{Name: "stale-proxy", Title: "Stale", Version: "1"}

// Start connects to the servers in the background, and keeps connecting to any that fail, until Close.
func Start(ctx context.Context, options Options) (*Proxy, error) {
	p := &Proxy{
		options: options, upstreams: map[string]*upstream{}, ownTools: map[string]bool{},
		secrets: secretsOf(options.Config, options.Key), started: make(chan struct{}),
	}
	p.server = sdk.NewServer(implementation, &sdk.ServerOptions{
		Instructions: instructions,
		Capabilities: &sdk.ServerCapabilities{
			Tools:     &sdk.ToolCapabilities{ListChanged: true},
			Prompts:   &sdk.PromptCapabilities{ListChanged: true},
			Resources: &sdk.ResourceCapabilities{ListChanged: true},
		},
		// The lists are only for holders of a key.
		SetCacheable: func(_ context.Context, _ sdk.Request, c *sdk.Cacheable) { c.CacheScope = "private" },
	})
	p.server.AddReceivingMiddleware(p.dispatch)
	if err := errors.Join(p.offerOwnTools(), p.makeCaches()); err != nil {
		return nil, err
	}
	ctx, p.stop = context.WithCancel(context.WithoutCancel(ctx))
	for name, server := range options.Config.Servers {
		p.upstreams[name] = newUpstream(p, name, server)
	}
	for _, u := range p.upstreams {
		p.running.Go(func() { u.keepConnected(ctx) })
	}
	p.running.Go(func() { p.awaitStart(ctx) })
	return p, nil
}

// Close ends the servers' commands, and returns when they are gone.
func (p *Proxy) Close() {
	p.stop()
	p.running.Wait()
}

// Serve answers one client, until it closes its side or ctx ends.
func (p *Proxy) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	// The SDK waits for the calls in flight, and these end when their servers do.
	defer context.AfterFunc(ctx, p.stop)()
	return p.server.Run(ctx, newLineConnection(in, out, p.options.Log))
}

func (p *Proxy) offerOwnTools() error {
	for _, op := range api.Operations(&services.Services{}) {
		if !op.Tool {
			continue
		}
		tool, err := mcp.Describe(op)
		if err != nil {
			return err
		}
		p.ownTools[tool.Name] = true
		p.server.AddTool(tool, nil)
	}
	return nil
}

func (p *Proxy) awaitStart(ctx context.Context) {
	defer close(p.started)
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for _, u := range p.upstreams {
		select {
		case <-u.tried:
		case <-ctx.Done():
		}
	}
}

// dispatch answers the requests that go to a server itself, so nothing is registered with a handler. The SDK's own
// result types would round long numbers, and drop fields that they do not know.
func (p *Proxy) dispatch(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (result sdk.Result, err error) {
		defer memory.RecoverInto(&err)
		switch request := request.(type) {
		case *sdk.CallToolRequest:
			return p.callTool(ctx, request)
		case *sdk.ReadResourceRequest:
			return p.readResource(ctx, request)
		case *sdk.GetPromptRequest:
			return p.getPrompt(ctx, request)
		case *sdk.ListToolsRequest:
			<-p.started
			p.reportAllTools(ctx, request)
		case *sdk.ListResourcesRequest:
			<-p.started
			list, err := next(ctx, method, request)
			if err != nil {
				return nil, err
			}
			return list, p.observeResourceList(ctx, request)
		case *sdk.ListPromptsRequest, *sdk.ListResourceTemplatesRequest:
			<-p.started
		}
		return next(ctx, method, request)
	}
}
