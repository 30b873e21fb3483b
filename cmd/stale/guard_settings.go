package main

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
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

// withGuardHook returns the settings with the tools guarded, or nil if they already are.
func withGuardHook(file []byte, patterns []string, command string) ([]byte, error) {
	var settings, hooks jsonObject
	var groups []jsontext.Value
	if len(bytes.TrimSpace(file)) > 0 {
		if err := json.Unmarshal(file, &settings); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(settings.get("hooks", &hooks), hooks.get(hookEventName, &groups)); err != nil {
		return nil, err
	}
	groups, err := withGuardGroup(groups, patterns, command)
	if err != nil || groups == nil {
		return nil, err
	}
	err = hooks.set(hookEventName, groups)
	err = errors.Join(err, settings.set("hooks", hooks))
	if err != nil {
		return nil, err
	}
	file, err = json.Marshal(settings, jsontext.WithIndent("  "))
	return append(file, '\n'), err
}

// withGuardGroup widens the guard's group rather than add a second, which could ask twice about one call.
func withGuardGroup(groups []jsontext.Value, patterns []string, command string) ([]jsontext.Value, error) {
	for i, raw := range groups {
		var group hookGroup
		if json.Unmarshal(raw, &group) != nil || len(group.Hooks) != 1 ||
			group.Hooks[0].Command != command && !runsGuard.MatchString(group.Hooks[0].Command) {
			continue
		}
		matcher := widened(group.Matcher, patterns)
		// The command may have been edited, so it stays unless the server has a new name.
		if !strings.Contains(command, mcpNameFlag) {
			command = group.Hooks[0].Command
		}
		if matcher == group.Matcher && command == group.Hooks[0].Command {
			return nil, nil
		}
		var err error
		groups[i], err = withMatcherAndCommand(raw, matcher, command)
		return groups, err
	}
	handler := hookHandler{Type: "command", Command: command, Timeout: 60, OnFailure: "block"}
	group, err := json.Marshal(hookGroup{Matcher: matcherOf(nil, patterns), Hooks: []hookHandler{handler}})
	return append(groups, group), err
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
