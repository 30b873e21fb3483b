package proxy

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// progress sends a client notices about one of its calls, if it asked for them.
type progress struct {
	ctx     context.Context // The SDK finds the call's HTTP response through it.
	session *sdk.ServerSession
	token   any
	// waits counts the notices sent while waiting for a person. Progress must rise, so the server's is added to it.
	waits float64
}

func (p *progress) reportWaiting(pageURL string) {
	p.waits++
	p.send(sdk.ProgressNotificationParams{Message: "Waiting for a person at " + pageURL})
}

func (p *progress) send(notice sdk.ProgressNotificationParams) {
	if p.token == nil {
		return
	}
	notice.Meta = nil
	notice.ProgressToken = p.token
	notice.Progress += p.waits
	if notice.Total > 0 {
		notice.Total += p.waits
	}
	// The call goes on whether or not the client hears of it.
	_ = p.session.NotifyProgress(p.ctx, &notice)
}

// progressRoutes gives each call a token of the proxy's own, since two clients may choose the same one.
type progressRoutes struct {
	last    atomic.Int64
	byToken sync.Map
}

// open returns the _meta to send with the call, and a function to call when the client has been answered.
func (r *progressRoutes) open(to *progress) (meta sdk.Meta, done func()) {
	if to.token == nil {
		return nil, func() {}
	}
	token := strconv.FormatInt(r.last.Add(1), 10)
	r.byToken.Store(token, to)
	return sdk.Meta{"progressToken": token}, func() { r.byToken.Delete(token) }
}

func (r *progressRoutes) forward(_ context.Context, request *sdk.ProgressNotificationClientRequest) {
	token, _ := request.Params.ProgressToken.(string)
	value, _ := r.byToken.Load(token)
	if to, ok := value.(*progress); ok {
		to.send(*request.Params)
	}
}
