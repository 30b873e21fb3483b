package main

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/handlers/claudecode"
)

type hookGroup struct {
	Matcher string        `json:"matcher"`
	Hooks   []hookHandler `json:"hooks"`
}

type hookHandler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	// Timeout, in seconds, is well past the hook's own, since a host may let the call go ahead when it is reached.
	Timeout   float64 `json:"timeout"`
	OnFailure string  `json:"onFailure"`
}

// withGuardHooks returns the settings with the tools guarded, or nil if they already are. With no patterns, it adds
// all the hooks of a run.
func withGuardHooks(file []byte, patterns []string, command string) ([]byte, error) {
	var settings, hooks jsonObject
	if len(bytes.TrimSpace(file)) > 0 {
		if err := json.Unmarshal(file, &settings); err != nil {
			return nil, err
		}
	}
	if err := settings.get("hooks", &hooks); err != nil {
		return nil, err
	}
	command, err := commandToKeep(hooks, command)
	if err != nil {
		return nil, err
	}
	events := []string{claudecode.PreToolUse}
	if len(patterns) == 0 || strings.Contains(command, runsFlag) {
		events = append(events, claudecode.RunEvents...)
		patterns = nil
		command = withRunsFlag(command)
	}
	changed := false
	for _, event := range events {
		added, err := addGuardGroup(&hooks, event, patterns, command)
		if err != nil {
			return nil, err
		}
		changed = changed || added
	}
	if !changed {
		return nil, nil
	}
	if err := settings.set("hooks", hooks); err != nil {
		return nil, err
	}
	file, err = json.Marshal(settings, jsontext.WithIndent("  "))
	return append(file, '\n'), err
}

// findGuardGroup returns -1 if no group is the guard's.
func findGuardGroup(groups []jsontext.Value, command string) (int, hookGroup) {
	for i, raw := range groups {
		var group hookGroup
		if json.Unmarshal(raw, &group) != nil || len(group.Hooks) != 1 {
			continue
		}
		found := group.Hooks[0].Command
		if runsGuard.MatchString(found) || withRunsFlag(found) == withRunsFlag(command) {
			return i, group
		}
	}
	return -1, hookGroup{}
}

// commandToKeep prefers the command that is there, which may have been edited, unless the server has a new name.
func commandToKeep(hooks jsonObject, command string) (string, error) {
	var groups []jsontext.Value
	err := hooks.get(claudecode.PreToolUse, &groups)
	at, group := findGuardGroup(groups, command)
	switch {
	case at < 0:
		return command, err
	case !strings.Contains(command, mcpNameFlag):
		return group.Hooks[0].Command, nil
	case strings.Contains(group.Hooks[0].Command, runsFlag):
		return withRunsFlag(command), nil
	default:
		return command, nil
	}
}

const runsFlag = " --runs"

// guardWord matches the subcommand, and not a word of the program's quoted path.
var guardWord = regexp.MustCompile(`^(?:[^']|'[^']*')*? guard\b`)

func withRunsFlag(command string) string {
	if strings.Contains(command, runsFlag) {
		return command
	}
	return guardWord.ReplaceAllString(command, "$0"+runsFlag)
}

// addGuardGroup widens the guard's group rather than add a second, which could ask twice about one call.
func addGuardGroup(hooks *jsonObject, event string, patterns []string, command string) (changed bool, err error) {
	var groups []jsontext.Value
	if err := hooks.get(event, &groups); err != nil {
		return false, err
	}
	at, group := findGuardGroup(groups, command)
	matcher := "*"
	if at < 0 {
		if patterns != nil {
			matcher = matcherOf(nil, patterns)
		}
		handler := hookHandler{Type: "command", Command: command, Timeout: 60, OnFailure: "block"}
		added, err := json.Marshal(hookGroup{Matcher: matcher, Hooks: []hookHandler{handler}})
		return true, errors.Join(err, hooks.set(event, append(groups, added)))
	}
	if patterns != nil {
		matcher = widened(group.Matcher, patterns)
	}
	if matcher == group.Matcher && command == group.Hooks[0].Command {
		return false, nil
	}
	if groups[at], err = withMatcherAndCommand(groups[at], matcher, command); err != nil {
		return false, err
	}
	return true, hooks.set(event, groups)
}

func withMatcherAndCommand(group jsontext.Value, matcher, command string) (jsontext.Value, error) {
	var fields jsonObject
	var handlers [1]jsonObject
	if err := json.Unmarshal(group, &fields); err != nil {
		return nil, err
	}
	if err := fields.get("hooks", &handlers); err != nil {
		return nil, err
	}
	if err := handlers[0].set("command", command); err != nil {
		return nil, err
	}
	if err := errors.Join(fields.set("matcher", matcher), fields.set("hooks", handlers)); err != nil {
		return nil, err
	}
	return json.Marshal(fields)
}

func widened(matcher string, patterns []string) string {
	if matcher == "" || matcher == "*" {
		return matcher
	}
	inner, anchored := strings.CutPrefix(matcher, "^(")
	if anchored && strings.HasSuffix(inner, ")$") {
		return matcherOf(strings.Split(strings.TrimSuffix(inner, ")$"), "|"), patterns)
	}
	if plainNames.MatchString(matcher) {
		return matcherOf(strings.Split(matcher, "|"), patterns)
	}
	// Someone's own expression matches anywhere in a name, and must go on doing so.
	return matcherOf([]string{".*(" + matcher + ").*"}, patterns)
}

// matcherOf anchors anything but plain names, which is all that the host matches whole.
func matcherOf(known, patterns []string) string {
	for _, pattern := range patterns {
		if !slices.Contains(known, pattern) {
			known = append(known, pattern)
		}
	}
	matcher := strings.Join(known, "|")
	if plainNames.MatchString(matcher) {
		return matcher
	}
	return "^(" + matcher + ")$"
}
