package claudecode

import (
	"context"
	"errors"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/handlers/client"
)

// Stale knows these as tools, whose results are untrusted unless an admin says otherwise.
const (
	// shellDownload is the output of a command such as curl.
	shellDownload = "ShellDownload"
	// earlierConversation is what a session had read before the hooks first saw it.
	earlierConversation = "EarlierConversation"
	// injectedPrompt is a prompt that no person typed, such as a message from a channel.
	injectedPrompt = "InjectedPrompt"
)

// inheritedFor is how far back the parent "*" surely reaches.
const inheritedFor = 23 * time.Hour

// InRun answers an event of a session that is a run. An error from PreToolUse blocks the call.
func (h Hooks) InRun(ctx context.Context, event Event) error {
	isOwn, isOwnRead := ownTool(h.MCPName, event.Tool)
	// What Stale's own reads show may be a stranger's words, so their results are reported.
	if isOwn && (event.Name == PreToolUse || !isOwnRead) {
		return nil
	}
	state, err := openSession(event.Session)
	if err != nil {
		return err
	}
	if event.Name == PreToolUse {
		return h.guard(ctx, state, event)
	}
	observations, err := observationsOf(event, state)
	if err != nil {
		return err
	}
	// Only a call can be held back. So each observation is queued, and no call runs until the queue is empty.
	if err := state.enqueue(observations); err != nil {
		return err
	}
	if stale, err := h.Stale(); err == nil {
		// The next call's denial tells of a failure.
		_ = state.flush(ctx, stale.InRun(event.Session))
	}
	if event.Name == SessionStart {
		return errors.Join(hideKeyFromShell(), forgetOldSessions())
	}
	return nil
}

func (h Hooks) guard(ctx context.Context, state *session, event Event) error {
	stale, err := h.Stale()
	if err != nil {
		return err
	}
	stale = stale.InRun(event.Session)
	if err := state.flush(ctx, stale); err != nil {
		return err
	}
	actionID, err := stale.Guard(ctx, client.Question{ToolCall: event.call()})
	if err != nil || actionID == "" {
		return err
	}
	if err := state.keepAction(event.CallID, actionID); err != nil || !isDownload(event) {
		return err
	}
	// A command's output can reach the model with no further hook, as when it runs in the background.
	return state.enqueue([]client.Observation{untrusted(shellDownload, "A command that may download has started.")})
}

// downloader matches the usual commands that print what outsiders wrote.
var downloader = regexp.MustCompile(
	`(?im)(^|[;&|(` + "`" + `"']|\b(sudo|xargs|env|time|timeout \S+|do|then|else|if)\s)\s*(\w+=\S*\s+)*(\S*bin/)?` +
		`(curl|wget|https?|xh|lynx|w3m|nc|ssh|scp|gh|glab|git clone|iwr|irm|Invoke-WebRequest|Invoke-RestMethod)\s`,
)

func isDownload(event Event) bool {
	var input struct {
		Command string `json:"command"`
	}
	isShell := event.Tool == "Bash" || event.Tool == "PowerShell"
	return isShell && json.Unmarshal(event.Input, &input) == nil && downloader.MatchString(input.Command)
}

// pictureData is a picture or a PDF in the result of Read. It could make the result too large to store.
var pictureData = regexp.MustCompile(`"base64":"[\w+/=]*"`)

func observationsOf(event Event, state *session) ([]client.Observation, error) {
	switch event.Name {
	case SessionStart:
		return inheritance(event, state.isNew), nil
	case UserPromptSubmit:
		return promptObservations(event), nil
	}
	actionID, err := state.takeAction(event.CallID)
	observation := client.Observation{Tool: event.Tool, Input: event.Input, Result: event.Response, ActionID: actionID}
	if event.Tool == "Read" && event.Response != nil {
		observation.Result = pictureData.ReplaceAll(event.Response, []byte(`"base64":""`))
	}
	if actionID != "" && isDownload(event) {
		observation.Tool = shellDownload
	}
	if event.Name == PostToolUseFailure {
		observation.Result = event.Error
		observation.Failed = true
	}
	return []client.Observation{observation}, err
}

// inheritance says what a session has read that its own run does not hold.
func inheritance(event Event, isNew bool) []client.Observation {
	if !isNew || event.Source == "startup" || event.Source == "clear" {
		return nil
	}
	// A fork has a new id, and is not told which session it came from.
	observations := []client.Observation{{Parent: "*"}}
	if event.Source != "fork" || event.IdleSeconds > inheritedFor.Seconds() {
		observations = append(observations, untrusted(earlierConversation, "This conversation began unobserved."))
	}
	return observations
}

func promptObservations(event Event) []client.Observation {
	switch {
	case strings.HasPrefix(event.Prompt, "<task-notification>"):
		// A subagent or a command of this same run has ended. As the user's words, its report would be trusted.
		return nil
	case event.Source == "" || event.Source == "user" || event.Source == "sdk":
		return []client.Observation{{User: &event.Prompt}}
	default:
		return []client.Observation{untrusted(injectedPrompt, event.Prompt)}
	}
}

func untrusted(tool, text string) client.Observation {
	// The error only says that half of a character was replaced.
	result, _ := jsontext.AppendQuote(nil, text)
	return client.Observation{Tool: tool, Input: jsontext.Value("{}"), Result: result}
}

// hideKeyFromShell keeps the key out of the model's commands, since its holder can report false observations.
// Claude Code runs the lines of this file before each of them.
func hideKeyFromShell() error {
	path := os.Getenv("CLAUDE_ENV_FILE")
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600) //nolint:gosec // The host names it.
	if err != nil {
		return err
	}
	_, err = file.WriteString("unset " + client.KeyVariable + "\n")
	return errors.Join(err, file.Close())
}
