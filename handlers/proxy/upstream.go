package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// connectLimit leaves time for npx or uvx to install a server.
	connectLimit = 2 * time.Minute
	// A server that fails is tried again after a pause that doubles from shortestPause.
	shortestPause, longestPause = 250 * time.Millisecond, time.Minute
	// exitLimit is how long a command gets to end once its input is closed, and again after SIGTERM.
	exitLimit = time.Second
)

// upstream is one of the servers behind the proxy.
type upstream struct {
	proxy  *Proxy
	name   string
	config Server
	log    *slog.Logger

	// session is nil while the server is down. Its catalogue stays on offer meanwhile.
	session   atomic.Pointer[sdk.ClientSession]
	catalogue atomic.Pointer[catalogue]
	progress  progressRoutes
	// changed has a value when the server has announced a change to one of its lists.
	changed chan struct{}
	// tried is closed after the first attempt to connect.
	tried     chan struct{}
	markTried func()
}

func newUpstream(p *Proxy, name string, config Server) *upstream {
	u := &upstream{
		proxy: p, name: name, config: config, log: p.options.Log.With("server", name),
		changed: make(chan struct{}, 1), tried: make(chan struct{}),
	}
	u.markTried = sync.OnceFunc(func() { close(u.tried) })
	u.catalogue.Store(&catalogue{})
	return u
}

func (u *upstream) keepConnected(ctx context.Context) {
	pause := shortestPause
	for {
		began := time.Now()
		err := u.connectAndServe(ctx)
		u.markTried()
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > longestPause {
			pause = shortestPause
		}
		u.log.Warn("the server is down", "cause", u.withoutURL(err), "retry_in", pause.String())
		select {
		case <-time.After(pause):
			pause = min(2*pause, longestPause)
		case <-ctx.Done():
			return
		}
	}
}

// withoutURL is for the log, since a server's address may hold its credential.
func (u *upstream) withoutURL(err error) string {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return string(u.proxy.secrets.removeFrom(fmt.Append(nil, err)))
}

// connectAndServe returns when the connection has ended, or ctx has.
func (u *upstream) connectAndServe(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	transport, release, err := u.openTransport()
	if err != nil {
		return err
	}
	// Releasing the transport ends the calls in flight, for which closing the session would wait.
	release = sync.OnceFunc(release)
	defer release()

	// The older HTTP transport lives only as long as the context that it connects with, so a deadline would end it.
	tooSlow := time.AfterFunc(connectLimit, cancel)
	session, err := u.newClient().Connect(ctx, transport, nil)
	tooSlow.Stop()
	if err != nil {
		return err
	}
	err = u.serve(ctx, session)
	release()
	return errors.Join(err, session.Close())
}

func (u *upstream) serve(ctx context.Context, session *sdk.ClientSession) error {
	ended := make(chan error, 1)
	go func() { ended <- cmp.Or(session.Wait(), errors.New("it closed the connection")) }()
	defer u.session.Store(nil)
	for {
		if err := u.refreshCatalogue(ctx, session); err != nil {
			return err
		}
		u.session.Store(session)
		u.markTried()
		select {
		case <-u.changed:
		case err := <-ended:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (u *upstream) newClient() *sdk.Client {
	noteChange := func() {
		select {
		case u.changed <- struct{}{}:
		default:
		}
	}
	client := sdk.NewClient(implementation, &sdk.ClientOptions{
		// Sampling, elicitation and roots would let a server talk to the model or the user unobserved.
		Capabilities:                &sdk.ClientCapabilities{},
		MultiRoundTrip:              &sdk.MultiRoundTripOptions{Disabled: true},
		ToolListChangedHandler:      func(context.Context, *sdk.ToolListChangedRequest) { noteChange() },
		PromptListChangedHandler:    func(context.Context, *sdk.PromptListChangedRequest) { noteChange() },
		ResourceListChangedHandler:  func(context.Context, *sdk.ResourceListChangedRequest) { noteChange() },
		ProgressNotificationHandler: u.progress.forward,
	})
	client.AddSendingMiddleware(withoutCache)
	return client
}

// withoutCache makes the SDK ask the server each time. A repeated read must show what the server says now.
func withoutCache(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, request)
		switch result := result.(type) {
		case *sdk.ReadResourceResult:
			result.TTLMs = 0
		case *sdk.ListToolsResult:
			result.TTLMs = 0
		}
		return result, err
	}
}

// openTransport starts the server's command, if it has one. Calling release ends it.
func (u *upstream) openTransport() (transport sdk.Transport, release func(), err error) {
	if u.config.Command != "" {
		return u.startCommand()
	}
	origin, err := url.Parse(u.config.URL)
	if err != nil {
		return nil, nil, err
	}
	httpClient := &http.Client{Transport: serverTransport{origin, u.config.Headers}}
	if u.config.Type == "sse" {
		return capturingTransport{&sdk.SSEClientTransport{Endpoint: u.config.URL, HTTPClient: httpClient}}, func() {}, nil
	}
	streamable := &sdk.StreamableClientTransport{Endpoint: u.config.URL, HTTPClient: httpClient, MaxEventSize: maxMessage}
	return streamable, func() {}, nil
}

func (u *upstream) startCommand() (sdk.Transport, func(), error) {
	ctx, terminate := context.WithCancel(context.Background())
	command := exec.CommandContext(ctx, u.config.Command, u.config.Args...) //nolint:gosec // The operator names it.
	command.Dir = u.config.Cwd
	command.Env = u.config.environment()
	command.Stderr = u.proxy.options.Stderr
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = exitLimit
	input, inputErr := command.StdinPipe()
	output, outputErr := command.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, command.Start()); err != nil {
		terminate()
		return nil, nil, err
	}
	release := func() {
		defer terminate()
		_ = input.Close()
		defer time.AfterFunc(exitLimit, terminate).Stop()
		// How the command ended makes no difference to what the proxy does next.
		_ = command.Wait()
	}
	return capturingTransport{newLineConnection(output, input, u.log)}, release, nil
}

// errNotSent and errNoAnswer tell a call that certainly did not run from one that may have.
var (
	errNotSent  = errors.New("the request was not sent")
	errNoAnswer = errors.New("the request was not answered")
)

// send makes one request, and returns the result as the server wrote it, less any credential. The error is the
// server's own *jsonrpc.Error, errNotSent or errNoAnswer.
func (u *upstream) send(
	ctx context.Context, request func(context.Context, *sdk.ClientSession) error,
) (jsontext.Value, error) {
	session := u.session.Load()
	if session == nil || ctx.Err() != nil {
		return nil, errNotSent
	}
	captured := &capture{only: true}
	err := request(captured.into(ctx), session)
	response := captured.response.Load()
	if response == nil {
		if ctx.Err() == nil {
			u.log.Warn("a request was not answered", "cause", u.withoutURL(err))
		}
		return nil, errNoAnswer
	}
	secrets := u.proxy.secrets
	if failure, ok := errors.AsType[*jsonrpc.Error](response.Error); ok {
		message := string(secrets.removeFrom([]byte(failure.Message)))
		return nil, &jsonrpc.Error{Code: failure.Code, Message: message, Data: secrets.removeFrom(failure.Data)}
	}
	return secrets.removeFrom(response.Result), nil
}
