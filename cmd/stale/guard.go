package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"stale/handlers/claudecode"
	apiclient "stale/handlers/client"
	"stale/memory"
)

type guardCommand struct {
	MCPName string `name:"mcp-name" default:"stale-memory" placeholder:"NAME" help:"What the host calls Stale's MCP server, whose tools are never guarded; ${default} by default."`

	Hook guardHookCommand `cmd:"" default:"withargs" help:"Answer the Claude Code event on standard input, with the key in STALE_API_KEY. Exit 2 blocks the call. This is the default."`
	Init guardInitCommand `cmd:"" help:"Add the hooks to Claude Code's settings."`
}

type guardHookCommand struct {
	URL     string        `placeholder:"URL" help:"Where Stale is served."`
	Timeout time.Duration `default:"10s" help:"Block the call if there is no answer by then. Keep it under the host's own limit."`
	// Runs has no variable. Without the other hooks nothing would be reported, and every call would look clean.
	Runs bool `env:"-" help:"Treat the session as a run, in which the agent proposes nothing. It needs all the hooks that init adds."`
}

// Run prints nothing when it has no objection. Answering "allow" would skip the host's own prompt.
func (c *guardHookCommand) Run(ctx context.Context, guard *guardCommand, terminal console) error {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	event, err := c.readEvent(ctx, terminal.In)
	if err == nil {
		err = c.answer(ctx, claudecode.Hooks{Stale: c.connect, MCPName: guard.MCPName}, event)
	}
	switch {
	case err == nil:
		return nil
	case apiclient.Refused(err, memory.Forbidden) != nil:
		return blockingError{err}
	case event.Name != "" && event.Name != claudecode.PreToolUse:
		return blockingError{fmt.Errorf("this could not be recorded; stop, and tell the user: %w", err)}
	default:
		return blockingError{fmt.Errorf(
			"the call is blocked because it could not be checked; tell the user, and do not make it another way: %w", err,
		)}
	}
}

func (c *guardHookCommand) answer(ctx context.Context, hooks claudecode.Hooks, event claudecode.Event) error {
	if c.Runs {
		return hooks.InRun(ctx, event)
	}
	return hooks.RequireProposal(ctx, event)
}

// readEvent reads in the background, since reading standard input cannot be interrupted at the deadline.
func (c *guardHookCommand) readEvent(ctx context.Context, input io.Reader) (claudecode.Event, error) {
	var event claudecode.Event
	read := make(chan error, 1)
	go func() {
		var err error
		event, err = claudecode.ReadEvent(input)
		read <- err
	}()
	select {
	case err := <-read:
		return event, err
	case <-ctx.Done():
		return claudecode.Event{}, fmt.Errorf("there was no answer within %s", c.Timeout)
	}
}

func (c *guardHookCommand) connect() (*apiclient.Client, error) {
	stale, err := apiclient.New(c.URL)
	if err != nil {
		return nil, err
	}
	key, err := agentKey()
	if err != nil {
		return nil, err
	}
	return stale.WithKey(key), nil
}

const keyVariable = apiclient.KeyVariable

func agentKey() (string, error) {
	key := strings.TrimSpace(os.Getenv(keyVariable))
	if key == "" {
		return "", errors.New("set " + keyVariable + " to the agent's key")
	}
	return key, nil
}
