package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/handlers/proxy"
)

func readText(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func TestProxyInitMovesTheServersAndKeepsACopy(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "host.json")
	serversFile := strings.TrimSuffix(file, ".json") + ".stale.json"
	original := "\ufeff" + `{"zeta":9007199254740993,"mcpServers":{
		"Our ERP":{"command":"erp","env":{"TOKEN":"t0ken"},"autoApprove":[]},
		"stale-memory":{"url":"http://127.0.0.1:8080/api/mcp","headers":{"Authorization":"Bearer ${STALE_API_KEY}"}},
		"mail":{"url":"https://mail.example.com/api/mcp"}},"alpha":true}`
	require.NoError(t, os.WriteFile(file, []byte(original), 0o600))

	require.Contains(t, mustRun(t, "", "proxy", "init", file, "--url", "http://127.0.0.1:8080").out, "Moved Our_ERP, mail")
	require.Equal(t, original, readText(t, file+".before-stale"))
	require.Regexp(t, `(?s)"zeta": 9007199254740993,.*"alpha": true`, readText(t, file))
	host, err := proxy.ReadConfig(file)
	require.NoError(t, err)
	require.Len(t, host.Servers, 1)
	require.Equal(t, []string{"proxy", "--config", serversFile}, host.Servers["stale"].Args)
	require.Equal(t, map[string]string{"STALE_URL": "http://127.0.0.1:8080"}, host.Servers["stale"].Env)
	for _, private := range []string{serversFile, file + ".before-stale"} {
		info, err := os.Stat(private)
		require.NoError(t, err)
		require.Equal(t, os.FileMode(0o600), info.Mode())
	}
	require.Contains(t, mustRun(t, "", "proxy", "init", file).out, "has no server that is not behind the proxy")

	add := func(entry string) {
		added := strings.Replace(readText(t, file), `"mcpServers": {`, `"mcpServers": {`+entry+`,`, 1)
		require.NoError(t, os.WriteFile(file, []byte(added), 0o600))
	}
	add(`"pay":{"command":"pay"}`)
	require.Contains(t, mustRun(t, "", "proxy", "init", file).out, file+".before-stale-2")
	require.Equal(t, original, readText(t, file+".before-stale"))
	behind, err := proxy.ReadConfig(serversFile)
	require.NoError(t, err)
	require.Equal(t, map[string]proxy.Server{
		"Our_ERP": {Command: "erp", Env: map[string]string{"TOKEN": "t0ken"}},
		"mail":    {URL: "https://mail.example.com/api/mcp"},
		"pay":     {Command: "pay"},
	}, behind.Servers)

	add(`"pay":{"command":"another"}`)
	require.ErrorContains(t, runCommand(t, "", "proxy", "init", file).err, "already behind the proxy")
}

func TestProxyInitLeavesAloneWhatItCannotWrap(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	file := filepath.Join(folder, "host.json")
	require.ErrorContains(t, runCommand(t, "", "proxy", "init", file).err, "name the file")
	for _, content := range strings.Fields(`{"a":1,} [] {} {"mcpServers":[]} {"mcpServers":{"a":{}}} {"mcpServers":{"a":1}}`) {
		require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
		require.ErrorContains(t, runCommand(t, "", "proxy", "init", file).err, "was left as it is", content)
		require.Equal(t, content, readText(t, file))
	}
	require.NoError(t, os.WriteFile(file, []byte("{\n// Ours\n\"mcpServers\": {}}"), 0o600))
	require.ErrorContains(t, runCommand(t, "", "proxy", "init", file).err, "line 2 is not plain JSON")
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Len(t, entries, 1)
}
