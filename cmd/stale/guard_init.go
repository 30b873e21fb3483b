package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"stale/handlers/mcp"
)

type guardInitCommand struct {
	Tools    []string `arg:"" name:"tool" optional:"" help:"A tool for which the agent must propose each call, such as Bash or mcp__stripe__*. Name none to guard every tool, with each session as a run."`
	Settings string   `default:".claude/settings.json" placeholder:"FILE" type:"path" help:"The settings to add to; ${default} by default."`
}

var (
	toolPattern = regexp.MustCompile(`^[\w*-]+$`)
	plainNames  = regexp.MustCompile(`^[\w|]+$`)
	plainWord   = regexp.MustCompile(`^[\w./-]+$`)
	runsGuard   = regexp.MustCompile(`stale\S* guard\b`)
)

func (c *guardInitCommand) Run(guard *guardCommand, terminal console) error {
	patterns, err := c.patterns()
	if err != nil {
		return err
	}
	before, err := os.ReadFile(c.Settings)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	after, err := withGuardHooks(before, patterns, hookCommand(guard.MCPName))
	if err != nil {
		return fmt.Errorf("%s was left as it is, since it does not hold settings that can be read: %w", c.Settings, err)
	}
	guarded := cmp.Or(strings.Join(c.Tools, ", "), "every tool, with each session as a run")
	if after == nil {
		terminal.printf("%s already guards %s.\n", c.Settings, guarded)
		return nil
	}
	if err := replaceFile(c.Settings, after, 0o644); err != nil {
		return err
	}
	terminal.printf("%s now guards %s.\n", c.Settings, guarded)
	terminal.notef(
		"Start Claude Code with STALE_URL and %s in its environment. Without them, those tools are blocked.\n",
		keyVariable,
	)
	if len(c.Tools) == 0 {
		terminal.notef(
			"For ordinary coding to need no approvals, create that key with --trust-user, " +
				"and have an admin apply the Claude Code descriptions on Stale's Tools page.\n",
		)
	}
	return nil
}

func (c *guardInitCommand) patterns() ([]string, error) {
	var patterns []string
	for _, given := range c.Tools {
		tool := strings.ReplaceAll(given, ".*", "*")
		if !toolPattern.MatchString(tool) {
			return nil, fmt.Errorf(
				"%q is not a tool's name; give each as an argument of its own, such as Bash or 'mcp__stripe__*'", given,
			)
		}
		patterns = append(patterns, strings.ReplaceAll(tool, "*", ".*"))
	}
	return patterns, nil
}

// noCollector turns off garbage collection, which only slows a process that lives for milliseconds.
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

// replaceFile writes a file atomically. It follows a symbolic link, and keeps the file's mode. A new file gets mode.
func replaceFile(path string, content []byte, mode fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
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
	err = errors.Join(err, file.Chmod(mode), file.Sync(), file.Close())
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), path)
}
