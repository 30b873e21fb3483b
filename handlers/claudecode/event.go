// Package claudecode answers Claude Code's hooks. It asks Stale before each tool call and, where a session is a run,
// reports what the session reads. It holds no rule of its own.
package claudecode

import (
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/handlers/api"
	"stale/memory"
	"stale/memory/services"
)

// These are the events that the hooks answer.
const (
	SessionStart       = "SessionStart"
	UserPromptSubmit   = "UserPromptSubmit"
	PreToolUse         = "PreToolUse"
	PostToolUse        = "PostToolUse"
	PostToolUseFailure = "PostToolUseFailure"
)

// RunEvents lists the events that a run needs beside PreToolUse.
var RunEvents = []string{SessionStart, UserPromptSubmit, PostToolUse, PostToolUseFailure}

// Event is what Claude Code writes to a hook's standard input.
type Event struct {
	Name string `json:"hook_event_name"`
	// Session stays the same through a resume and a compaction, and in a subagent.
	Session string `json:"session_id"`
	Folder  string `json:"cwd"`

	// Source says how a session began, or who wrote a prompt.
	Source      string  `json:"source"`
	IdleSeconds float64 `json:"seconds_since_last_response"`
	Prompt      string  `json:"prompt"`

	Tool     string         `json:"tool_name"`
	CallID   string         `json:"tool_use_id"`
	Input    jsontext.Value `json:"tool_input"`
	Response jsontext.Value `json:"tool_response"`
	Error    jsontext.Value `json:"error"`
}

// maxEvent is far above what Stale stores, since an event that cannot be read cannot be reported at all.
const maxEvent = 256 << 20

func ReadEvent(input io.Reader) (Event, error) {
	var event Event
	// A result that JavaScript cut short may end in half of a character.
	err := json.UnmarshalRead(io.LimitReader(input, maxEvent), &event, jsontext.AllowInvalidUTF8(true))
	isCall := event.Name == PreToolUse && event.Tool != ""
	if err != nil || !isCall && !slices.Contains(RunEvents, event.Name) {
		return Event{}, errors.New(
			"standard input is not a PreToolUse event with hook_event_name, tool_name and tool_input, " +
				"or another event that the guard answers",
		)
	}
	return event, nil
}

func (e Event) call() memory.ToolCall { return memory.ToolCall{Tool: e.Tool, Input: e.Input} }

// plainID matches the ids that Claude Code gives its sessions and calls, which are safe as names of files.
var plainID = regexp.MustCompile(`^[\w-]{1,128}$`)

// ownTool compares whole names. A prefix would also match a server called stale-memory__pay.
func ownTool(mcpName, tool string) (isOwn, isRead bool) {
	for _, op := range api.Operations(&services.Services{}) {
		if op.Tool && tool == "mcp__"+mcpName+"__"+op.Name {
			return true, op.Method == http.MethodGet
		}
	}
	return false, false
}
