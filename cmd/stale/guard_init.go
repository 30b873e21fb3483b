package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/handlers/mcp"
)

type guardInitCommand struct {
	Tools    []string `arg:"" name:"tool" help:"A tool to guard, such as Bash, or mcp__stripe__* for all of a server's."`
	Settings string   `default:".claude/settings.json" placeholder:"FILE" type:"path" help:"The settings to add to; ${default} by default."`
}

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

var (
	toolPattern = regexp.MustCompile(`^[\w*-]+$`)
	plainNames  = regexp.MustCompile(`^[\w|]+$`)
	plainWord   = regexp.MustCompile(`^[\w./-]+$`)
	runsGuard   = regexp.MustCompile(`stale\S* guard\b`)
)

func (c *guardInitCommand) Run(guard *guardCommand, terminal console) error {
	patterns := make([]string, len(c.Tools))
	for i, tool := range c.Tools {
		if tool = strings.ReplaceAll(tool, ".*", "*"); !toolPattern.MatchString(tool) {
			return fmt.Errorf("%q is not a tool's name; give each as an argument of its own, such as Bash or 'mcp__stripe__*'", c.Tools[i])
		}
		patterns[i] = strings.ReplaceAll(tool, "*", ".*")
	}
	before, err := os.ReadFile(c.Settings)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	after, err := withGuardHook(before, patterns, hookCommand(guard.MCPName))
	if err != nil {
		return fmt.Errorf("%s was left as it is, since it does not hold settings that can be read: %w", c.Settings, err)
	}
	if after == nil {
		terminal.printf("%s already guards %s.\n", c.Settings, strings.Join(c.Tools, ", "))
		return nil
	}
	if err := replaceFile(c.Settings, after); err != nil {
		return err
	}
	terminal.printf("%s now guards %s.\n", c.Settings, strings.Join(c.Tools, ", "))
	terminal.notef("Start Claude Code with STALE_URL and %s in its environment. Without them, those tools are blocked.\n", keyVariable)
	return nil
}

// noCollector spares a process that lives for milliseconds the one collection that its start would cause.
const noCollector = "GOGC=off"

const mcpNameFlag = " --mcp-name="

// hookCommand ends in "|| exit 2" because a host lets the call go ahead if the program is missing or killed.
func hookCommand(mcpName string) string {
	program := "stale"
	if _, err := exec.LookPath(program); err != nil {
		if self, err := os.Executable(); err == nil {
			program = self
		}
	}
	command := noCollector + " " + shellWord(program) + " guard"
	if mcpName != mcp.ServerName {
		command += mcpNameFlag + shellWord(mcpName)
	}
	return command + " || exit 2"
}

func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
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
	if err = errors.Join(err, settings.set("hooks", hooks)); err != nil {
		return nil, err
	}
	file, err = json.Marshal(settings, jsontext.WithIndent("  "))
	return append(file, '\n'), err
}

// withGuardGroup widens the guard's group rather than add a second, which could ask twice about one call.
func withGuardGroup(groups []jsontext.Value, patterns []string, command string) ([]jsontext.Value, error) {
	for i, raw := range groups {
		var group hookGroup
		if json.Unmarshal(raw, &group) != nil || len(group.Hooks) != 1 || group.Hooks[0].Command != command && !runsGuard.MatchString(group.Hooks[0].Command) {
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
		groups[i], err = revised(raw, matcher, command)
		return groups, err
	}
	group, err := json.Marshal(hookGroup{matcherOf(nil, patterns), []hookHandler{{Type: "command", Command: command, Timeout: 60, OnFailure: "block"}}})
	return append(groups, group), err
}

func revised(group jsontext.Value, matcher, command string) (jsontext.Value, error) {
	var fields jsonObject
	var handlers [1]jsonObject
	err := errors.Join(json.Unmarshal(group, &fields), fields.set("matcher", matcher),
		fields.get("hooks", &handlers), handlers[0].set("command", command))
	if err = errors.Join(err, fields.set("hooks", handlers)); err != nil {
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

// replaceFile leaves the old content or the new, whatever happens, and keeps a link and a mode.
func replaceFile(path string, content []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".settings-*")
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Chmod(mode), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), path)
}
