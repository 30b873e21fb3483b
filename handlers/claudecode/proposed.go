package claudecode

import (
	"context"
	"errors"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/handlers/client"
	"stale/memory"
)

// Hooks answers the events of one agent.
type Hooks struct {
	// Stale connects when it is first needed, so that a mistake in the settings does not block Stale's own tools.
	Stale func() (*client.Client, error)
	// MCPName is what the host calls Stale's MCP server, whose tools are never guarded.
	MCPName string
}

// RequireProposal returns nil if the agent has proposed an action for the event's call, and that action may run.
func (h Hooks) RequireProposal(ctx context.Context, event Event) error {
	if event.Name != PreToolUse {
		return errors.New("standard input is not a PreToolUse event, and the others need --runs")
	}
	if isOwn, _ := ownTool(h.MCPName, event.Tool); isOwn {
		return nil
	}
	stale, err := h.Stale()
	if err != nil {
		return err
	}
	_, denial := stale.Guard(ctx, client.Question{ToolCall: event.call()})
	if !asksForProposal(denial) || rewrites[event.Tool] == nil {
		return denial
	}
	return guardAsProposed(ctx, stale, event, denial)
}

func asksForProposal(err error) bool {
	refusal := client.Refused(err, memory.Forbidden)
	return refusal != nil && refusal.Details.Payload != nil
}

// guardAsProposed asks about each recent proposal that Claude Code would have rewritten into the event's call.
func guardAsProposed(ctx context.Context, stale *client.Client, event Event, denial error) error {
	proposals, err := stale.RecentCalls(ctx, event.Tool)
	if err != nil {
		return err
	}
	actual := rewritten(event.call(), event.Folder)
	asked := map[string]bool{}
	for _, proposal := range proposals {
		if asked[string(proposal.Input)] || actual == nil || !reflect.DeepEqual(rewritten(proposal, event.Folder), actual) {
			continue
		}
		asked[string(proposal.Input)] = true
		if _, denial = stale.Guard(ctx, client.Question{ToolCall: proposal}); !asksForProposal(denial) {
			break
		}
	}
	return denial
}

// arguments holds the arguments of a call by name.
type arguments map[string]jsontext.Value

// rewrites holds what Claude Code does to a tool's input before a hook sees it, and before the tool runs.
var rewrites = map[string]func(input arguments, folder string){
	"Bash": func(input arguments, folder string) {
		delete(input, "description")
		input.edit("command", func(command string) string { return strings.TrimPrefix(command, "cd "+folder+" && ") })
	},
	"Read": func(input arguments, folder string) { input.makePathAbsolute(folder) },
	"Write": func(input arguments, folder string) {
		input.makePathAbsolute(folder)
		input.trimLines("content")
	},
	"Edit": func(input arguments, folder string) {
		input.makePathAbsolute(folder)
		input.trimLines("new_string")
		if input["replace_all"] == nil {
			input["replace_all"] = jsontext.Value("false")
		}
	},
}

// rewritten returns nil for an input that is not an object.
func rewritten(call memory.ToolCall, folder string) arguments {
	var input arguments
	if json.Unmarshal(call.Input, &input) != nil || input == nil {
		return nil
	}
	for name := range input {
		// Encoding each text again gives it one spelling.
		input.edit(name, func(text string) string { return text })
	}
	rewrites[call.Tool](input, folder)
	return input
}

// edit changes an argument that is a text, and leaves any other alone.
func (a arguments) edit(name string, change func(string) string) {
	if text, err := jsontext.AppendUnquote(nil, a[name]); err == nil {
		a[name], _ = jsontext.AppendQuote(nil, change(string(text)))
	}
}

func (a arguments) makePathAbsolute(folder string) {
	a.edit("file_path", func(path string) string {
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(folder, path)
	})
}

var (
	spaceAtLineEnd = regexp.MustCompile(`[ \t]+(\r?\n|$)`)
	// In Markdown, spaces at the end of a line are a line break, and Claude Code keeps them.
	markdownPath = regexp.MustCompile(`(?i)\.mdx?"$`)
)

func (a arguments) trimLines(name string) {
	if !markdownPath.Match(a["file_path"]) {
		a.edit(name, func(text string) string { return spaceAtLineEnd.ReplaceAllString(text, "$1") })
	}
}
