package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"stale/handlers/claudecode"
)

func readSettings(t *testing.T, file string) (text string, groups []hookGroup) {
	t.Helper()
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	var settings struct {
		Hooks map[string][]hookGroup `json:"hooks"`
	}
	require.NoError(t, json.Unmarshal(content, &settings))
	return string(content), settings.Hooks[claudecode.PreToolUse]
}

func TestInitKeepsWhatIsThereAndAddsEachToolOnce(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "settings.json")
	const theirs = `{"zeta":9007199254740993,"hooks":{"Stop":[],"PreToolUse":[{"matcher":"Bash","hooks":[{"type":"command","command":"a && b"}]}]},"alpha":1.10}`
	require.NoError(t, os.WriteFile(file, []byte(theirs), 0o600))

	mustRun(t, "", "guard", "init", "--settings", file, "Bash", "Edit")
	first, groups := readSettings(t, file)
	require.Regexp(t, `(?s)"zeta": 9007199254740993,.*"Stop": \[\],.*"a && b".*"alpha": 1.10`, first)
	require.Len(t, groups, 2)
	require.Equal(t, "Bash|Edit", groups[1].Matcher)
	info, err := os.Stat(file)
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode())

	require.Contains(t, mustRun(t, "", "guard", "init", "--settings", file, "Edit").out, "already guards")
	again, _ := readSettings(t, file)
	require.Equal(t, first, again)

	mustRun(t, "", "guard", "init", "--settings", file, "--mcp-name", "our memory", "Edit")
	mustRun(t, "", "guard", "init", "--settings", file, "mcp__bank__*")
	require.Contains(t, mustRun(t, "", "guard", "init", "--settings", file, "Bash", "mcp__bank__.*").out, "already guards")
	_, groups = readSettings(t, file)
	require.Len(t, groups, 2)
	require.Contains(t, groups[1].Hooks[0].Command, " guard --mcp-name='our memory' || exit 2")
	require.Equal(t, "block", groups[1].Hooks[0].OnFailure)
	for tool, guarded := range map[string]bool{"Bash": true, "Edit": true, "mcp__bank__pay": true, "NotebookEdit": false, "mcp__banks__pay": false} {
		require.Equal(t, guarded, regexp.MustCompile(groups[1].Matcher).MatchString(tool), tool)
	}
}

func TestInitWritesNoKeyAndAHookThatBlocksWithoutItsProgram(t *testing.T) {
	t.Parallel()
	dir, h := t.TempDir(), newHook(t, "", "")
	program := filepath.Join(dir, "bin", "stale")
	require.NoError(t, os.Mkdir(filepath.Dir(program), 0o700))
	require.NoError(t, os.Symlink(h.program, program))
	shell := func(script string) (int, string) {
		command := exec.CommandContext(t.Context(), "/bin/sh", "-c", script)
		command.Dir, command.Stdin = dir, event("mcp__stale-memory__why", `{}`)
		command.Env = []string{
			asCommand + "=1",
			"GORACE=atexit_sleep_ms=0",
			"STALE_API_KEY=sk_secret",
			"PATH=" + filepath.Dir(program),
		}
		output, _ := command.CombinedOutput()
		return command.ProcessState.ExitCode(), string(output)
	}
	status, output := shell("stale guard init '*'")
	require.Zero(t, status, output)
	text, groups := readSettings(t, filepath.Join(dir, ".claude", "settings.json"))
	require.NotContains(t, text+output, "sk_secret")
	status, output = shell(groups[0].Hooks[0].Command)
	require.Zero(t, status, output)
	require.NoError(t, os.Remove(program))
	status, _ = shell(groups[0].Hooks[0].Command)
	require.Equal(t, 2, status)
}

func TestInitLeavesAloneWhatItCannotRead(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "settings.json")
	for _, content := range strings.Fields(`{"a":1,} {"a" [] {"hooks":[]} {"hooks":{"PreToolUse":{}}} {"a":1,"a":2}`) {
		require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
		require.ErrorContains(
			t, runCommand(t, "", "guard", "init", "--settings", file, "Bash").err, "was left as it is", content,
		)
		after, err := os.ReadFile(file)
		require.NoError(t, err)
		require.Equal(t, content, string(after))
	}
	require.ErrorContains(t, runCommand(t, "", "guard", "init", "--settings", file, "Bash,Edit").err, "not a tool's name")
}
