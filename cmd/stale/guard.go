package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/handlers/api"
	"stale/memory"
	"stale/memory/services"
)

// keyVariable has no flag, so that the key is never in a settings file or a list of processes.
const keyVariable = "STALE_API_KEY"

type guardCommand struct {
	MCPName string `name:"mcp-name" default:"stale-memory" placeholder:"NAME" help:"What the host calls Stale's MCP server, whose tools are never guarded; ${default} by default."`

	Hook guardHookCommand `cmd:"" default:"withargs" help:"Judge the PreToolUse event on standard input, with the key in STALE_API_KEY. Exit 2 blocks the call. This is the default."`
	Init guardInitCommand `cmd:"" help:"Add the hook to Claude Code's settings, for the tools named."`
}

type guardHookCommand struct {
	URL     string        `placeholder:"URL" help:"Where Stale is served."`
	Timeout time.Duration `default:"10s" help:"Block the call if there is no answer by then. Keep it under the host's own limit."`
}

type hookEvent struct {
	Name  string         `json:"hook_event_name"`
	Tool  string         `json:"tool_name"`
	Input jsontext.Value `json:"tool_input"`
}

const hookEventName = "PreToolUse"

// Run prints nothing when it has no objection. Answering "allow" would skip the host's own prompt.
func (c *guardHookCommand) Run(ctx context.Context, guard *guardCommand, terminal console) error {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	// Reading standard input cannot be interrupted, and must not outlast the deadline either.
	judged := make(chan error, 1)
	go func() { judged <- c.judge(ctx, guard.MCPName, terminal.In) }()
	var err error
	select {
	case err = <-judged:
	case <-ctx.Done():
		err = fmt.Errorf("there was no answer within %s", c.Timeout)
	}
	if err == nil {
		return nil
	}
	if !memory.Forbidden.Is(err) {
		err = fmt.Errorf(
			"the call is blocked because it could not be checked; tell the user, and do not make it another way: %w",
			err,
		)
	}
	return blockingError{err}
}

func (c *guardHookCommand) judge(ctx context.Context, mcpName string, input io.Reader) error {
	var event hookEvent
	err := json.UnmarshalRead(io.LimitReader(input, memory.MaxBody), &event)
	switch {
	case err != nil || event.Name != hookEventName || event.Tool == "":
		return errors.New("standard input is not a PreToolUse event with hook_event_name, tool_name and tool_input")
	case isOwnTool(mcpName, event.Tool):
		return nil
	default:
		return c.ask(ctx, memory.ToolCall{Tool: event.Tool, Input: event.Input})
	}
}

// isOwnTool compares whole names. A prefix would also match a server called stale-memory__pay.
func isOwnTool(mcpName, tool string) bool {
	return slices.ContainsFunc(
		api.Operations(&services.Services{}),
		func(op api.Operation) bool { return op.Tool && tool == "mcp__"+mcpName+"__"+op.Name },
	)
}

func (c *guardHookCommand) request(ctx context.Context, call memory.ToolCall) (*http.Request, error) {
	base, err := url.Parse(c.URL)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" {
		return nil, errors.New("set STALE_URL to where Stale is served, such as https://stale.example.com")
	}
	key := strings.TrimSpace(os.Getenv(keyVariable))
	if key == "" {
		return nil, errors.New("set " + keyVariable + " to the key with which the agent proposes its actions")
	}
	body, err := json.Marshal(call)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(
		ctx, http.MethodPost, base.JoinPath(api.Prefix, "guard").String(), bytes.NewReader(body),
	)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+key)
	request.Header.Set("Content-Type", "application/json")
	return request, nil
}

// guardAnswer is what the hook reads of a pass or of a refusal.
type guardAnswer struct {
	GuardedAt string `json:"guarded_at"`
	Error     string `json:"error"`
	// Details tells Stale's refusal from a proxy's, whose words are not passed on to the model.
	Details *struct{} `json:"details"`
}

func (c *guardHookCommand) ask(ctx context.Context, call memory.ToolCall) error {
	request, err := c.request(ctx, call)
	if err != nil {
		return err
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	var answer guardAnswer
	readable := json.UnmarshalRead(io.LimitReader(response.Body, memory.MaxBody), &answer) == nil
	switch {
	case readable && response.StatusCode == http.StatusOK && answer.GuardedAt != "":
		return nil
	case readable && response.StatusCode >= http.StatusBadRequest && answer.Error != "" && answer.Details != nil:
		return &memory.Error{Code: memory.Code(response.StatusCode), Message: answer.Error}
	default:
		return fmt.Errorf(
			"the answer, with status %d, is not Stale's; set STALE_URL to Stale's own address, since no redirect is followed",
			response.StatusCode,
		)
	}
}
