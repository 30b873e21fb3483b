package proxy

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"stale/handlers/client"
	"stale/memory"
)

// Forgetting an agent or a run is safe. Its tools are reported again, or it is opened again.
const maxAgents, maxRuns = 1_000, 10_000

// agent is the holder of one key.
type agent struct {
	stale *client.Client
	// admittedAt is when Stale last accepted the key, in Unix seconds.
	admittedAt atomic.Int64
	// reported holds, for each *upstream, the *catalogue that Stale was last told of with this key.
	reported sync.Map
}

// runKey has the run's name if the client gave one, and otherwise its MCP session, if it has one.
type runKey struct{ key, name, session string }

type run struct {
	*agent

	// stale makes its calls in this run.
	stale  *client.Client
	parent string

	mu     sync.Mutex
	opened bool
}

func (p *Proxy) makeCaches() error {
	var agentsErr, runsErr error
	p.agents, agentsErr = lru.New[string, *agent](maxAgents)
	p.runs, runsErr = lru.New[runKey, *run](maxRuns)
	return errors.Join(agentsErr, runsErr)
}

func (p *Proxy) agentOf(key string) *agent {
	return cached(p.agents, key, func() *agent { return &agent{stale: p.options.Stale.WithKey(key)} })
}

// cached returns the same value to all who ask for a key, even at the same moment.
func cached[K comparable, V any](cache *lru.Cache[K, V], key K, create func() V) V {
	if value, ok := cache.Get(key); ok {
		return value
	}
	value := create()
	if earlier, ok, _ := cache.PeekOrAdd(key, value); ok {
		return earlier
	}
	return value
}

// runKeyOf reads only what the host controls. Nothing that the model writes can choose a run.
func (p *Proxy) runKeyOf(request sdk.Request) runKey {
	extra := request.GetExtra()
	if extra == nil {
		return runKey{key: p.options.Key, name: p.options.Run}
	}
	key := runKey{key: bearerKey(extra.Header), name: extra.Header.Get(memory.RunHeader)}
	if key.name == "" {
		key.session = request.GetSession().ID()
	}
	return key
}

// openRun returns the request's run, once Stale knows of the run and of its unseen user.
func (p *Proxy) openRun(ctx context.Context, request sdk.Request) (*run, error) {
	key := p.runKeyOf(request)
	r := cached(p.runs, key, func() *run { return newRun(p.agentOf(key.key), key.name) })
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.opened {
		return r, nil
	}
	if _, err := r.stale.Observe(ctx, client.Observation{User: new(""), Parent: r.parent}); err != nil {
		return nil, err
	}
	r.opened = true
	return r, nil
}

func newRun(owner *agent, name string) *run {
	if name != "" {
		return &run{agent: owner, stale: owner.stale.InRun(name)}
	}
	// The conversation may have begun before this connection, so it inherits from all the agent's recent runs.
	return &run{agent: owner, stale: owner.stale.InRun("proxy_" + strings.ToLower(rand.Text())), parent: "*"}
}

// reportTools makes sure that Stale has seen a server's tools as they now are, since it stops trusting a changed one.
func (a *agent) reportTools(ctx context.Context, u *upstream) error {
	current := u.catalogue.Load()
	if last, _ := a.reported.Load(u); last == current || len(current.forStale) == 0 {
		return nil
	}
	if err := a.stale.ReportTools(ctx, current.forStale); err != nil {
		return err
	}
	a.reported.Store(u, current)
	return nil
}

// reportAllTools lets an admin describe the tools before their first call. A failure blocks only that call.
func (p *Proxy) reportAllTools(ctx context.Context, request sdk.Request) {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	a := p.agentOf(p.runKeyOf(request).key)
	for _, u := range p.upstreams {
		if err := a.reportTools(ctx, u); err != nil {
			u.log.Warn("the server's tools could not be reported to Stale", "cause", err)
		}
	}
}
