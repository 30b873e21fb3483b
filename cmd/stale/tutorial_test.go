package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
)

func TestTheTutorialPrintsWhatItShows(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	page, err := os.ReadFile("../../docs/tutorial.md")
	require.NoError(t, err)
	script, shown := consoleSession(string(page))
	require.NotEmpty(t, shown)

	shell := exec.CommandContext(t.Context(), "sh", "-e")
	shell.Env = append(os.Environ(), "STALE_URL="+s.URL, "STALE_API_KEY="+s.Key)
	shell.Stdin = strings.NewReader(script)
	shell.Stderr = t.Output()
	printed, err := shell.Output()
	require.NoError(t, err)

	// The test's workspace has an address of its own.
	workspaceURL := regexp.MustCompile(regexp.QuoteMeta(s.URL) + `/w/[^/]+`)
	require.Equal(t, shown, workspaceURL.ReplaceAllString(string(printed), "http://127.0.0.1:8080/w/acme"))
}

// consoleSession splits a page's console blocks into the lines that follow a prompt, and the output between them.
func consoleSession(page string) (script, output string) {
	var typed, shown strings.Builder
	for _, block := range regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(page, -1) {
		for line := range strings.Lines(block[1]) {
			if strings.HasPrefix(line, "$ ") || strings.HasPrefix(line, "> ") {
				typed.WriteString(line[2:])
			} else {
				shown.WriteString(line)
			}
		}
	}
	return typed.String(), shown.String()
}
