package proxy

import (
	"context"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"stale/handlers/client"
	"stale/memory"
)

// callTool answers a call that did not go ahead with a failed result, which hosts show to the model.
func (p *Proxy) callTool(ctx context.Context, request *sdk.CallToolRequest) (sdk.Result, error) {
	call := memory.ToolCall{Tool: request.Params.Name, Input: jsontext.Value(request.Params.Arguments)}
	if kind := call.Input.Kind(); kind == 0 || kind == 'n' {
		call.Input = jsontext.Value("{}")
	}
	var result *result
	var err error
	if p.ownTools[call.Tool] {
		result, err = p.callOwnTool(ctx, request, call)
	} else {
		result, err = p.callServerTool(ctx, request, call)
	}
	if _, isProtocolError := errors.AsType[*jsonrpc.Error](err); isProtocolError {
		return nil, err
	}
	if err != nil {
		result = textResult(err.Error())
		result.IsError = true
	}
	return result.forClient(request.ProtocolVersion()), nil
}

// callOwnTool needs no guard and no observation, since Stale sees the call itself.
func (p *Proxy) callOwnTool(ctx context.Context, request sdk.Request, call memory.ToolCall) (*result, error) {
	r, err := p.openRun(ctx, request)
	if err != nil {
		return nil, p.uncheckable(err)
	}
	sent, err := r.stale.CallTool(ctx, call.Tool, call.Input)
	if err != nil {
		return nil, p.uncheckable(err)
	}
	return parseResult(sent)
}

func (p *Proxy) callServerTool(
	ctx context.Context,
	request *sdk.CallToolRequest,
	call memory.ToolCall,
) (*result, error) {
	u := p.serverOf(call.Tool)
	if u == nil || u.catalogue.Load().tools[call.Tool] == nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("unknown tool %q", call.Tool)}
	}
	// Asking the guard would use up an approval for a call that cannot be made.
	if u.session.Load() == nil {
		return nil, u.explain(errNotSent)
	}
	r, err := p.openRunWith(ctx, request, u)
	if err != nil {
		return nil, err
	}
	notices := &progress{ctx: ctx, session: request.Session, token: request.Params.GetProgressToken()}
	actionID, err := p.guard(ctx, r, call, notices)
	if err != nil {
		return nil, err
	}
	meta, done := u.progress.open(notices)
	defer done()
	result, err := u.callTool(ctx, call, meta)
	return p.report(ctx, r, u, client.Observation{Tool: call.Tool, Input: call.Input, ActionID: actionID}, result, err)
}

// serverOf returns the server that a qualified name belongs to, once that server has had time to start.
func (p *Proxy) serverOf(name string) *upstream {
	prefix, _, _ := strings.Cut(name, separator)
	u := p.upstreams[prefix]
	if u != nil {
		select {
		case <-u.tried:
		case <-p.started:
		}
	}
	return u
}

// openRunWith returns the request's run, once Stale has also seen the server's tools.
func (p *Proxy) openRunWith(ctx context.Context, request sdk.Request, u *upstream) (*run, error) {
	r, err := p.openRun(ctx, request)
	if err == nil {
		err = r.reportTools(ctx, u)
	}
	if err != nil {
		return nil, p.uncheckable(err)
	}
	return r, nil
}

func (u *upstream) callTool(ctx context.Context, call memory.ToolCall, meta sdk.Meta) (*result, error) {
	params := &sdk.CallToolParams{
		Meta: meta, Name: strings.TrimPrefix(call.Tool, u.qualified("")), Arguments: stdjson.RawMessage(call.Input),
	}
	return u.request(ctx, func(ctx context.Context, session *sdk.ClientSession) error {
		_, err := session.CallTool(ctx, params)
		return err
	})
}

// request is send for a request whose result the model reads.
func (u *upstream) request(
	ctx context.Context,
	request func(context.Context, *sdk.ClientSession) error,
) (*result, error) {
	sent, err := u.send(ctx, request)
	if err != nil {
		return nil, err
	}
	return parseResult(sent)
}

// report tells Stale how a request to a server ended, and returns what the model may be shown of it.
func (p *Proxy) report(
	ctx context.Context, r *run, u *upstream, observation client.Observation, result *result, failure error,
) (*result, error) {
	// The outcome is recorded even if the client has gone.
	ctx = context.WithoutCancel(ctx)
	protocolError, isProtocolError := errors.AsType[*jsonrpc.Error](failure)
	switch {
	case failure == nil:
		observation.Result = result.observed()
		observation.Failed = result.IsError
		observation.CanFilter = true
	case isProtocolError:
		observation.Result = observedError(protocolError)
		observation.Failed = true
	case errors.Is(failure, errNotSent) && observation.ActionID != "":
		failure = u.explain(failure)
		observation.Result = quote(failure.Error())
		observation.Failed = true
	default:
		// An action that may have run stays unreported, which is how reviewers find it.
		return nil, u.explain(failure)
	}

	receipt, err := r.stale.Observe(ctx, observation)
	switch {
	case client.Refused(err, memory.TooLarge) != nil:
		u.log.Warn("a result was too large to record, so its run is exposed", "tool", observation.Tool)
	case err != nil:
		return nil, p.withheld(err)
	case receipt.Removed > 0:
		return result.filtered(receipt), nil
	}
	return result, failure
}

// explain says what became of a request that has no result. It leaves out the cause, which may hold an address.
func (u *upstream) explain(failure error) error {
	if errors.Is(failure, errNotSent) {
		return memory.Errorf(
			memory.Unavailable,
			"The call was not made, because the server %s is down. Try again later.",
			u.name,
		)
	}
	return memory.Errorf(memory.Unavailable,
		"The server %s gave no answer that could be read. The call may have run, so check before you repeat it.", u.name,
	)
}

// uncheckable words a failure to ask Stale for the model.
func (p *Proxy) uncheckable(err error) error {
	return memory.Errorf(memory.Unavailable,
		"The call is blocked because it could not be checked. Tell the user, and do not make it another way. %s",
		p.causeForModel(err),
	)
}

// withheld words a failure to report a result for the model.
func (p *Proxy) withheld(err error) error {
	return memory.Errorf(memory.Unavailable,
		"The call was made, but its result is withheld because it could not be recorded. "+
			"Tell the user, and do not repeat a call that has an effect. %s", p.causeForModel(err),
	)
}

func (p *Proxy) causeForModel(err error) string {
	if refusal, ok := errors.AsType[*client.Refusal](err); ok {
		return refusal.Message
	}
	if !errors.Is(err, context.Canceled) {
		p.options.Log.Error("Stale could not be asked", "cause", err)
	}
	return "Stale could not be asked, and the proxy's log says why."
}
