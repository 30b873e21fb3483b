// Package client calls Stale's API on behalf of an agent's host. The proxy and the guard's hooks share it.
package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/handlers/api"
	"stale/memory"
)

// KeyVariable holds the agent's key. It has no flag, so that the key is never in a list of processes.
const KeyVariable = "STALE_API_KEY"

// timeout limits a request, beyond any wait that it asks for.
const timeout = 30 * time.Second

// Client is safe for concurrent use.
type Client struct {
	http    *http.Client
	baseURL string
	key     string
	run     string
}

// New returns a client that has no key yet. It follows no redirect, since that could send the key elsewhere.
func New(address string) (*Client, error) {
	base, err := url.Parse(address)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" {
		return nil, errors.New("set STALE_URL to where Stale is served, such as https://stale.example.com")
	}
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 64, IdleConnTimeout: 50 * time.Second,
		// With the default buffer, a typical result would take several writes.
		WriteBufferSize: 64 << 10,
	}
	stayHere := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{
		http:    &http.Client{Transport: transport, CheckRedirect: stayHere},
		baseURL: strings.TrimSuffix(base.String(), "/"),
	}, nil
}

// WithKey returns a client that shares this one's connections, and sends the key.
func (c *Client) WithKey(key string) *Client {
	keyed := *c
	keyed.key = key
	return &keyed
}

// InRun returns a client whose calls belong to the run.
func (c *Client) InRun(run string) *Client {
	inRun := *c
	inRun.run = run
	return &inRun
}

// Refusal is Stale's own answer to a request that it did not carry out. A model may be shown its message.
type Refusal struct {
	Code    memory.Code `json:"-"`
	Message string      `json:"error"`
	// Details is never nil. It tells Stale's refusal from that of a gateway in front of it.
	Details *Details `json:"details"`
}

// Details is what a host acts on in a refusal.
type Details struct {
	// ActionID, Reasons and PageURL describe a blocked action.
	ActionID string   `json:"id"`
	Reasons  []string `json:"reasons"`
	PageURL  string   `json:"page_url"`
	// Payload is set outside a run, when the agent has yet to propose an action for the call.
	Payload jsontext.Value `json:"payload"`
	// Reread lists the reads to repeat before asking the guard again.
	Reread []memory.ToolCall `json:"reread"`
}

func (r *Refusal) Error() string { return r.Message }

// Refused returns Stale's refusal if err is one with any of these codes, and otherwise nil.
func Refused(err error, codes ...memory.Code) *Refusal {
	refusal, ok := errors.AsType[*Refusal](err)
	if !ok || !slices.Contains(codes, refusal.Code) {
		return nil
	}
	return refusal
}

// call posts to a route under /api/v1.
func (c *Client) call(ctx context.Context, route string, in, out any) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return c.post(ctx, api.Prefix+route, in, out)
}

func (c *Client) post(ctx context.Context, path string, in, out any) error {
	// A tool's result may hold half of a character, which is sent as U+FFFD.
	body, err := json.Marshal(in, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return c.do(ctx, http.MethodPost, path, body, out)
}

func (c *Client) do(ctx context.Context, method, path string, body []byte, out any) error {
	request, err := http.NewRequestWithContext(ctx, method, c.baseURL+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.key)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	if c.run != "" {
		request.Header.Set(memory.RunHeader, c.run)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	return readAnswer(response, out)
}

func readAnswer(response *http.Response, out any) error {
	body := io.LimitReader(response.Body, 4*memory.MaxBody)
	if response.StatusCode == http.StatusOK && json.UnmarshalRead(body, out) == nil {
		return nil
	}
	refusal := &Refusal{Code: memory.Code(response.StatusCode)}
	readable := response.StatusCode >= http.StatusBadRequest && json.UnmarshalRead(body, refusal) == nil
	if readable && refusal.Message != "" && refusal.Details != nil {
		return refusal
	}
	return notStale(response.StatusCode)
}

// notStale quotes nothing of the answer, since a model may be shown the error.
func notStale(status int) error {
	return fmt.Errorf(
		"the answer, with status %d, is not Stale's; set STALE_URL to Stale's own address, since no redirect is followed",
		status,
	)
}
