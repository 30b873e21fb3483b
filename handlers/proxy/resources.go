package proxy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"stale/handlers/client"
	"stale/memory"
)

// resourceInput and promptInput are the inputs that Stale records for these requests.
type resourceInput struct {
	URI string `json:"uri"`
}

type promptInput struct {
	Name      string            `json:"name"`
	Arguments map[string]string `json:"arguments,omitempty"`
}

func (p *Proxy) readResource(ctx context.Context, request *sdk.ReadResourceRequest) (sdk.Result, error) {
	<-p.started
	u := p.serverOfResource(request.Params.URI)
	if u == nil {
		return nil, sdk.ResourceNotFoundError(request.Params.URI)
	}
	result, err := p.passOn(ctx, request, u, readResource, resourceInput{request.Params.URI}, u.readResource)
	if err != nil {
		return nil, err
	}
	return result.uncached(request.ProtocolVersion())
}

func (p *Proxy) getPrompt(ctx context.Context, request *sdk.GetPromptRequest) (sdk.Result, error) {
	name := request.Params.Name
	u := p.serverOf(name)
	if u == nil || u.catalogue.Load().prompts[name] == nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("unknown prompt %q", name)}
	}
	input := promptInput{strings.TrimPrefix(name, u.qualified("")), request.Params.Arguments}
	result, err := p.passOn(ctx, request, u, getPrompt, input, u.getPrompt)
	if err != nil {
		return nil, err
	}
	return result.forClient(request.ProtocolVersion()), nil
}

// passOn makes a request that has no effect, and reports its result as that of one of the server's tools.
func (p *Proxy) passOn(
	ctx context.Context, request sdk.Request, u *upstream, tool string, input any,
	send func(context.Context, jsontext.Value) (*result, error),
) (*result, error) {
	encoded, err := json.Marshal(input, lenient, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	r, err := p.openRunWith(ctx, request, u)
	if err != nil {
		return nil, asProtocolError(err)
	}
	sent, err := send(ctx, encoded)
	shown, err := p.report(ctx, r, u, client.Observation{Tool: u.qualified(tool), Input: encoded}, sent, err)
	if err != nil {
		return nil, asProtocolError(err)
	}
	// Only a tool's result has a form in which it can be given in part.
	if shown != sent {
		refusal := memory.Errorf(memory.Forbidden, "This is withheld, because it holds what a quarantined source wrote.")
		return nil, asProtocolError(refusal)
	}
	return shown, nil
}

func asProtocolError(err error) error {
	if _, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return err
	}
	return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
}

func (u *upstream) readResource(ctx context.Context, input jsontext.Value) (*result, error) {
	var params sdk.ReadResourceParams
	if err := json.Unmarshal(input, &params); err != nil {
		return nil, err
	}
	return u.request(ctx, func(ctx context.Context, session *sdk.ClientSession) error {
		_, err := session.ReadResource(ctx, &params)
		return err
	})
}

func (u *upstream) getPrompt(ctx context.Context, input jsontext.Value) (*result, error) {
	var params sdk.GetPromptParams
	if err := json.Unmarshal(input, &params); err != nil {
		return nil, err
	}
	return u.request(ctx, func(ctx context.Context, session *sdk.ClientSession) error {
		_, err := session.GetPrompt(ctx, &params)
		return err
	})
}

// serverOfResource finds the server that lists an address. A tool may link to one that is not listed, so otherwise it
// takes the server with the most similar address or template, and last of all the only server that has resources.
func (p *Proxy) serverOfResource(uri string) *upstream {
	var candidates []*upstream
	var nearest *upstream
	// A match must go at least past the scheme.
	longest := max(0, strings.Index(uri, ":"))
	for _, name := range slices.Sorted(maps.Keys(p.upstreams)) {
		u := p.upstreams[name]
		offered := u.catalogue.Load()
		if offered.resources[uri] != nil {
			return u
		}
		if offered.hasResources {
			candidates = append(candidates, u)
		}
		for _, known := range slices.AppendSeq(slices.Collect(maps.Keys(offered.resources)), maps.Keys(offered.templates)) {
			if shared := sharedPrefix(uri, known); shared > longest {
				nearest, longest = u, shared
			}
		}
	}
	if len(candidates) == 1 {
		return candidates[0]
	}
	return nearest
}

func sharedPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// observeResourceList reports the lists of resources, whose names may be a stranger's words, such as a mail's subject.
// It comes after the client's list was made, so it covers that list or a newer one.
func (p *Proxy) observeResourceList(ctx context.Context, request sdk.Request) error {
	for _, u := range p.upstreams {
		if len(u.catalogue.Load().resources) == 0 {
			continue
		}
		list := func(context.Context, jsontext.Value) (*result, error) { return u.listedResources(), nil }
		if _, err := p.passOn(ctx, request, u, listResources, struct{}{}, list); err != nil {
			return err
		}
	}
	return nil
}

func (u *upstream) listedResources() *result {
	resources := u.catalogue.Load().resources
	listed := &result{}
	for _, uri := range slices.Sorted(maps.Keys(resources)) {
		r := resources[uri]
		listed.Contents = append(listed.Contents, block{URI: r.URI, Name: r.Name, Title: r.Title, Description: r.Description})
	}
	return listed
}
