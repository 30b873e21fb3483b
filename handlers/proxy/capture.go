package proxy

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// capture receives a server's response as it was sent. The SDK's decoded form of it has long numbers rounded, and
// the members of objects in another order.
type capture struct {
	// only says that the caller does not need the SDK's decoded form, which spares the decoding.
	only     bool
	response atomic.Pointer[jsonrpc.Response]
}

type captureKey struct{}

// into returns a context whose request has its response captured.
func (c *capture) into(ctx context.Context) context.Context {
	return context.WithValue(ctx, captureKey{}, c)
}

func captureOf(ctx context.Context) *capture {
	c, _ := ctx.Value(captureKey{}).(*capture)
	return c
}

// capturingTransport captures the responses of a transport that has one stream for all of them.
type capturingTransport struct{ sdk.Transport }

func (t capturingTransport) Connect(ctx context.Context) (sdk.Connection, error) {
	connection, err := t.Transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &capturingConnection{Connection: connection}, nil
}

type capturingConnection struct {
	sdk.Connection

	// waiting holds the *capture of each jsonrpc.ID that has not been answered.
	waiting sync.Map
}

func (c *capturingConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	request, isRequest := message.(*jsonrpc.Request)
	if wanted := captureOf(ctx); wanted != nil && isRequest && request.IsCall() {
		c.waiting.Store(request.ID, wanted)
		// A cancelled request may never be answered.
		context.AfterFunc(ctx, func() { c.waiting.Delete(request.ID) })
	}
	// The older HTTP transport posts each message, and its response does not come back on that request.
	return c.Connection.Write(context.WithValue(ctx, captureKey{}, nil), message)
}

func (c *capturingConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	response, isResponse := message.(*jsonrpc.Response)
	if !isResponse {
		return message, err
	}
	value, _ := c.waiting.LoadAndDelete(response.ID)
	wanted, ok := value.(*capture)
	if !ok {
		return response, nil
	}
	wanted.response.Store(response)
	if wanted.only {
		return &jsonrpc.Response{ID: response.ID, Result: []byte("{}")}, nil
	}
	return response, nil
}

// serverTransport sends a server's own headers, and captures its responses. Streamable HTTP cannot be wrapped in a
// capturingTransport, because the SDK then no longer tells it the version that was agreed.
type serverTransport struct {
	origin  *url.URL
	headers map[string]string
}

func (t serverTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	// A redirect to another host gets no credentials.
	if request.URL.Scheme == t.origin.Scheme && request.URL.Host == t.origin.Host {
		request = request.Clone(request.Context())
		for name, value := range t.headers {
			request.Header.Set(name, value)
		}
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if wanted := captureOf(request.Context()); err == nil && wanted != nil {
		isStream := strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")
		response.Body = &capturingBody{ReadCloser: response.Body, capture: wanted, isStream: isStream}
	}
	return response, err
}

// capturingBody looks for the response in a body while the SDK reads it, so it has it before the SDK's caller does.
type capturingBody struct {
	io.ReadCloser

	capture  *capture
	isStream bool
	// unread is the whole body so far or, of a stream, the line that has not ended yet.
	unread []byte
	// event is the data of the stream's current event.
	event []byte
}

func (b *capturingBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	b.unread = append(b.unread, buffer[:n]...)
	if len(b.unread)+len(b.event) > maxMessage {
		return 0, &http.MaxBytesError{Limit: maxMessage}
	}
	switch {
	case b.isStream && err != nil:
		b.unread = append(b.unread, "\n\n"...)
		b.readEvents()
	case b.isStream && bytes.IndexByte(buffer[:n], '\n') >= 0:
		b.readEvents()
	case err != nil:
		b.keep(b.unread)
	}
	return n, err
}

func (b *capturingBody) readEvents() {
	for {
		line, rest, ended := bytes.Cut(b.unread, []byte("\n"))
		if !ended {
			return
		}
		b.unread = rest
		if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			b.event = append(b.event, data...)
		} else if len(bytes.TrimSpace(line)) == 0 {
			b.keep(b.event)
			b.event = nil
		}
	}
}

func (b *capturingBody) keep(data []byte) {
	// Anything else in the body is the SDK's to judge.
	message, _ := decodeMessage(data)
	if response, ok := message.(*jsonrpc.Response); ok {
		b.capture.response.Store(response)
	}
}
