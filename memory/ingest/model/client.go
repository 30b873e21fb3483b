// Package model has a language model extract claims, propose matches, and read pictures and
// recordings. Whatever the model answers is checked before it is passed on.
package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"stale/memory/background"
)

type Provider string

const (
	// OpenAI is any server that speaks OpenAI's protocol, a local one included.
	OpenAI    Provider = "openai"
	Anthropic Provider = "anthropic"
)

type Config struct {
	Provider Provider
	// URL is the base of the API, such as http://localhost:11434/v1. The default is the provider's own.
	URL   string
	Key   string
	Model string
	// Timeout bounds each request. The default is two minutes.
	Timeout time.Duration
}

// Client calls one model. It is a claims.Reader, a files.Vision and a files.Transcriber, as far as the model is.
type Client struct {
	config   Config
	base     *url.URL
	protocol protocol
	http     *http.Client
	backoff  time.Duration
}

const (
	attempts = 3
	// longestWait is as long as a job waits in place. A longer wait is left to whoever scheduled it.
	longestWait = 10 * time.Second
	maxReply    = 4 << 20
	maxTokens   = 8192
	// minTokens is the room for an answer, before that which its question calls for.
	minTokens = 256
)

// protocol is one provider's way of asking.
type protocol interface {
	home() string
	path() string
	sign(http.Header, string)
	encode(model string, p prompt) any
	// maxPicture is the size of the largest file that the provider takes.
	maxPicture() int
	// decode returns the text of a reply.
	decode(body []byte) (string, error)
}

// prompt asks about text or a picture. The answer is JSON in the shape of the schema.
type prompt struct {
	instructions, text string
	mediaType          string
	picture            []byte
	schema             json.RawMessage
	// room is how many tokens the answer is expected to need at most.
	room int
}

var protocols = map[Provider]protocol{OpenAI: openAI{}, Anthropic: anthropic{}}

// New checks the configuration, and calls nothing. Its errors repeat no value, since a misplaced key could be among them.
func New(config Config) (*Client, error) {
	protocol, known := protocols[config.Provider]
	if !known {
		return nil, errors.New("the provider must be openai or anthropic")
	}
	config.Key = strings.TrimSpace(config.Key)
	config.Timeout = cmp.Or(config.Timeout, 2*time.Minute)
	base, err := url.Parse(cmp.Or(config.URL, protocol.home()))
	switch {
	case err != nil || !isPlainHTTP(base):
		return nil, errors.New("the address must look like http://localhost:11434/v1, with no password or query")
	case config.Model == "":
		return nil, errors.New("the model's name is missing")
	case config.Key == "" && config.URL == "":
		return nil, errors.New("give a key, or the address of a server that needs none")
	case !httpguts.ValidHeaderFieldValue(config.Key) || strings.Contains(config.Key, " "):
		return nil, errors.New("the key holds a space or a line break")
	case config.Key != "" && base.Scheme == "http" && !nearby(base.Hostname()):
		return nil, errors.New("the key would cross the internet unencrypted; use an https address")
	case config.Timeout < 0:
		return nil, errors.New("the time-out must be positive")
	}
	if config.Provider == OpenAI && !isOpenAIs(base.Hostname()) {
		protocol = openAI{compatible: true}
	}
	if strings.Trim(base.Path, "/") == "" {
		base.Path = "/v1"
	}
	return &Client{
		config: config, base: base, protocol: protocol, backoff: 500 * time.Millisecond,
		http: &http.Client{
			Timeout:       config.Timeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// isPlainHTTP reports whether an address is http or https, with a host and with no user or query.
func isPlainHTTP(address *url.URL) bool {
	web := address.Scheme == "http" || address.Scheme == "https"
	return web && address.Host != "" && address.User == nil && address.RawQuery == ""
}

// nearby reports whether a host is this machine or on its private network.
func nearby(host string) bool {
	if ip := net.ParseIP(host); ip != nil {
		return ip.IsLoopback() || ip.IsPrivate()
	}
	return !strings.Contains(host, ".") || strings.HasSuffix(host, ".internal") || strings.HasSuffix(host, ".local")
}

// ask sends a prompt, and a second one if accept does not take the answer. The second differs, since at a temperature
// of 0 the same prompt gets the same answer. A model that thinks aloud needs more room, and any other is told its fault.
func (c *Client) ask(ctx context.Context, p prompt, accept func(answer string) error) error {
	err := c.askWithin(ctx, p, accept)
	failure, ok := errors.AsType[*Error](err)
	switch {
	case ok && failure.cut && p.room < maxTokens/2:
		p.room = maxTokens / 2
	case ok && failure.fault != "":
		p.instructions += "\nYour last answer could not be used, because it " + failure.fault + ". Do not repeat that."
	default:
		return err
	}
	return c.askWithin(ctx, p, accept)
}

func (c *Client) askWithin(ctx context.Context, p prompt, accept func(answer string) error) error {
	request, err := json.Marshal(c.protocol.encode(c.config.Model, p))
	if err != nil {
		return err
	}
	return c.call(ctx, c.protocol.path(), "application/json", request, func(body []byte) error {
		answer, err := c.protocol.decode(body)
		if err != nil {
			return err
		}
		return accept(answer)
	})
}

// call retries at once after a temporary fault, so that one fault does not cost a long document all its earlier
// calls.
func (c *Client) call(
	ctx context.Context, path, contentType string, request []byte, accept func(body []byte) error,
) error {
	for attempt := 1; ; attempt++ {
		body, err := c.post(ctx, path, contentType, request)
		if err == nil {
			err = accept(body)
		}
		failure, ok := errors.AsType[*Error](err)
		if !ok || !failure.Retry || failure.slow || failure.BadReply || failure.After > longestWait || attempt == attempts {
			return err
		}
		if err := background.Sleep(ctx, max(failure.After, c.backoff*time.Duration(attempt*attempt))); err != nil {
			return err
		}
	}
}

func (c *Client) post(ctx context.Context, path, contentType string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.base.JoinPath(path).String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", contentType)
	c.protocol.sign(request.Header, c.config.Key)
	reply, err := c.http.Do(request)
	if err != nil {
		return nil, c.transportError(ctx, err)
	}
	defer reply.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(reply.Body, maxReply+1))
	switch {
	case err != nil:
		return nil, c.transportError(ctx, err)
	case reply.StatusCode != http.StatusOK:
		return nil, c.statusError(reply, answer)
	case len(answer) > maxReply:
		return nil, malformed("is larger than 4 MB")
	}
	return answer, nil
}

func (c *Client) transportError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return &Error{
			Message: fmt.Sprintf(
				"The model server at %s did not answer within %s. If that persists, raise --model-timeout.",
				c.base.Host, c.config.Timeout,
			),
			Retry: true,
			slow:  true,
		}
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return &Error{
		Message: fmt.Sprintf(
			"The model server at %s could not be reached (%s). Check that it is running.", c.base.Host,
			c.redact(err.Error()),
		),
		Retry: true,
	}
}

func bearer(header http.Header, key string) {
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
}

// parseAnswer reads the JSON of an answer, which local models often wrap in a fence or put after their thinking.
func parseAnswer(answer string, into any) error {
	_, after, thought := strings.Cut(answer, "</think>")
	if thought && strings.HasPrefix(strings.TrimSpace(answer), "<think>") {
		answer = after
	}
	answer = strings.TrimPrefix(strings.Trim(answer, "` \r\n\t"), "json")
	if json.Unmarshal([]byte(answer), into) != nil {
		return malformed("is not the JSON that was asked for")
	}
	return nil
}
