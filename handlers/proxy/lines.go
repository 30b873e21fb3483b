package proxy

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxMessage limits one message from a server or a client.
const maxMessage = 64 << 20

// lineConnection carries one JSON-RPC message a line. The SDK's own ends at the first line that is not one, and many
// servers print a log line there. It also scans each message five times, where this scans it once.
type lineConnection struct {
	log      *slog.Logger
	messages chan jsonrpc.Message
	// ended is closed when the input ends or Close is called, and cause then says which.
	ended chan struct{}
	cause error
	end   sync.Once

	writing sync.Mutex
	out     io.Writer
}

func newLineConnection(in io.Reader, out io.Writer, log *slog.Logger) *lineConnection {
	c := &lineConnection{log: log, messages: make(chan jsonrpc.Message), ended: make(chan struct{}), out: out}
	// A read of standard input cannot be interrupted, so it has a goroutine of its own.
	go c.readAll(in)
	return c
}

func (c *lineConnection) Connect(context.Context) (sdk.Connection, error) { return c, nil }

func (c *lineConnection) SessionID() string { return "" }

func (c *lineConnection) Close() error {
	c.endWith(io.EOF)
	return nil
}

func (c *lineConnection) endWith(cause error) {
	c.end.Do(func() {
		c.cause = cause
		close(c.ended)
	})
}

func (c *lineConnection) readAll(in io.Reader) {
	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, 64<<10), maxMessage)
	for lines.Scan() {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		message, err := decodeMessage(lines.Bytes())
		if err != nil {
			c.log.Warn("a line was skipped, since it is not one JSON-RPC message", "bytes", len(lines.Bytes()))
			continue
		}
		select {
		case c.messages <- message:
		case <-c.ended:
			return
		}
	}
	if err := lines.Err(); err != nil {
		c.endWith(fmt.Errorf("reading a message of at most %d MB: %w", maxMessage>>20, err))
	}
	c.endWith(io.EOF)
}

func (c *lineConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-c.messages:
		return message, nil
	case <-c.ended:
		return nil, c.cause
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *lineConnection) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := encodeMessage(message)
	if err != nil {
		return err
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err = c.out.Write(append(line, '\n'))
	return err
}

// lenient reads JSON as the official clients do. A string that JavaScript cut short may end in half of a character.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

type wireMessage struct {
	Version string         `json:"jsonrpc"`
	ID      any            `json:"id,omitzero"`
	Method  string         `json:"method,omitzero"`
	Params  jsontext.Value `json:"params,omitzero"`
	Result  jsontext.Value `json:"result,omitzero"`
	Error   *wireError     `json:"error,omitzero"`
}

type wireError struct {
	Code    int64          `json:"code"`
	Message string         `json:"message"`
	Data    jsontext.Value `json:"data,omitzero"`
}

func decodeMessage(data []byte) (jsonrpc.Message, error) {
	var wire wireMessage
	if err := json.Unmarshal(data, &wire, lenient); err != nil {
		return nil, err
	}
	id, err := jsonrpc.MakeID(wire.ID)
	switch {
	case err != nil || wire.Version != "2.0" || wire.Method == "" && !id.IsValid():
		return nil, errors.New("not a JSON-RPC 2.0 message")
	case wire.Method != "":
		return &jsonrpc.Request{ID: id, Method: wire.Method, Params: []byte(wire.Params)}, nil
	case wire.Error != nil:
		failure := &jsonrpc.Error{Code: wire.Error.Code, Message: wire.Error.Message, Data: []byte(wire.Error.Data)}
		return &jsonrpc.Response{ID: id, Error: failure}, nil
	default:
		return &jsonrpc.Response{ID: id, Result: []byte(wire.Result)}, nil
	}
}

func encodeMessage(message jsonrpc.Message) ([]byte, error) {
	response, ok := message.(*jsonrpc.Response)
	if !ok || response.Error != nil {
		return jsonrpc.EncodeMessage(message)
	}
	// The SDK has already checked the result and put it on one line.
	id, err := json.Marshal(response.ID.Raw(), lenient)
	return slices.Concat([]byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"result":`), response.Result, []byte(`}`)), err
}
