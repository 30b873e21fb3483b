package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	stdjson "encoding/json"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/handlers/proxy"
	"stale/handlers/proxy/proxytest"
	"stale/memory"
)

// proxied starts stale proxy as a process, as a host does.
type proxied struct {
	t                         testing.TB
	program, config, url, key string
}

func newProxied(t testing.TB, url, key string, servers map[string]proxy.Server) proxied {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	config := filepath.Join(t.TempDir(), "servers.json")
	require.NoError(t, os.WriteFile(config, mustJSON(t, proxy.Config{Servers: servers}), 0o600))
	return proxied{t, self, config, url, key}
}

func mustJSON(t testing.TB, value any) []byte {
	t.Helper()
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	return encoded
}

func (p proxied) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(p.t.Context(), p.program, append([]string{"proxy", "--config", p.config}, args...)...)
	command.Env = append(
		os.Environ(), asCommand+"=1", "GORACE=halt_on_error=1 atexit_sleep_ms=0", "STALE_URL="+p.url,
		"STALE_API_KEY="+p.key,
	)
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	return command
}

func (p proxied) connect(args ...string) *proxytest.Agent {
	p.t.Helper()
	command := p.command(args...)
	command.Stderr = p.t.Output()
	return proxytest.Connect(p.t, &sdk.CommandTransport{Command: command}, "")
}

// listen returns the address of a proxy that serves HTTP, and has no key of its own.
func (p proxied) listen() string {
	p.t.Helper()
	p.key = ""
	command := p.command("--listen", "127.0.0.1:0")
	log, err := command.StderrPipe()
	require.NoError(p.t, err)
	require.NoError(p.t, command.Start())
	p.t.Cleanup(func() { _ = command.Wait() })
	serving := regexp.MustCompile(`msg=serving url=(\S+)`)
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if match := serving.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return match[1]
		}
	}
	require.FailNow(p.t, "stale proxy ended")
	return ""
}

// tourPlan is what each official client is asked to do. It has either a command or a URL.
type tourPlan struct {
	Command  []string          `json:"command,omitzero"`
	URL      string            `json:"url,omitzero"`
	Run      string            `json:"run"`
	Calls    []memory.ToolCall `json:"calls"`
	Resource string            `json:"resource"`
	Prompt   string            `json:"prompt"`
}

type tourReport struct {
	Tools     []string              `json:"tools"`
	Results   []*sdk.CallToolResult `json:"results"`
	Progress  []float64             `json:"progress"`
	Resources int                   `json:"resources"`
	Resource  string                `json:"resource"`
	Prompt    string                `json:"prompt"`
}

func tourInGo(t *testing.T, p proxied, plan tourPlan) (report tourReport) {
	var agent *proxytest.Agent
	if plan.URL == "" {
		agent = p.connect("--run", plan.Run)
	} else {
		agent = proxytest.Connect(t, proxytest.OverHTTP(plan.URL, p.key, plan.Run), "")
	}
	report.Tools = agent.ToolNames()
	for _, call := range plan.Calls {
		report.Results = append(report.Results, agent.Call(call.Tool, string(call.Input)))
	}
	report.Progress = []float64{proxytest.Await(t, agent.Progress).Progress}
	resources, err := agent.ListResources(t.Context(), nil)
	require.NoError(t, err)
	report.Resources = len(resources.Resources)
	resource, err := agent.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: plan.Resource})
	require.NoError(t, err)
	report.Resource = resource.Contents[0].Text
	prompt, err := agent.GetPrompt(t.Context(), &sdk.GetPromptParams{Name: plan.Prompt})
	require.NoError(t, err)
	report.Prompt = proxytest.TextOf(&sdk.CallToolResult{Content: []sdk.Content{prompt.Messages[0].Content}})
	return report
}

// tourIn runs a script of testdata/clients.
func tourIn(project, interpreter, script string, args ...string) func(*testing.T, proxied, tourPlan) tourReport {
	return func(t *testing.T, p proxied, plan tourPlan) (report tourReport) {
		server := p.command("--run", plan.Run)
		plan.Command = server.Args
		client := exec.CommandContext(
			t.Context(),
			interpreter,
			append([]string{script, string(mustJSON(t, plan))}, args...)...)
		client.Dir = project
		client.Env = server.Env
		client.Stderr = t.Output()
		printed, err := client.Output()
		require.NoError(t, err)
		require.NoError(t, stdjson.Unmarshal(printed, &report))
		return report
	}
}

func TestTheOfficialClientsReachTheOfficialServers(t *testing.T) {
	t.Parallel()
	peers := handlertest.InstallPeers(t)
	s := handlertest.New(t)
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "note.txt"), []byte("Grüße\n"), 0o600))
	const credential = "erp_live_0123456789abcdef"
	p := newProxied(t, s.URL, s.Key, map[string]proxy.Server{
		"files": {Command: peers.Program("mcp-server-filesystem"), Args: []string{folder}, Cwd: folder},
		"all":   {Command: peers.Program("mcp-server-everything"), Env: map[string]string{"ERP_TOKEN": credential}},
	})
	calls := []memory.ToolCall{
		{Tool: "files__read_text_file", Input: jsontext.Value(`{"path":"note.txt"}`)},
		{Tool: "files__read_text_file", Input: jsontext.Value(`{"path":"missing.txt"}`)},
		{Tool: "all__get-tiny-image", Input: jsontext.Value(`{}`)},
		{Tool: "all__trigger-long-running-operation", Input: jsontext.Value(`{"duration":0.2,"steps":4}`)},
		{Tool: "all__get-env", Input: jsontext.Value(`{}`)},
		{Tool: "memory_overview", Input: jsontext.Value(`{}`)},
		{Tool: "files__write_file", Input: jsontext.Value(`{"path":"note.txt","content":"Gone"}`)},
	}
	admin := s.Admin()
	for _, call := range calls[:5] {
		admin.Describe(call.Tool, `{"kind":"read"}`)
	}
	project := peers.Project(t, "testdata/clients")
	url := p.listen()

	for client, tour := range map[string]func(*testing.T, proxied, tourPlan) tourReport{
		"go":          tourInGo,
		"typescript1": tourIn(project, "node", "tour.mjs", "1"),
		"typescript2": tourIn(project, "node", "tour.mjs", "2"),
		"python":      tourIn(project, peers.Python(), "tour.py"),
	} {
		for transport, address := range map[string]string{"stdio": "", "http": url} {
			run := client + "-" + transport
			t.Run(run, func(t *testing.T) {
				p := p
				p.t = t
				report := tour(t, p, tourPlan{
					URL: address, Run: run, Calls: calls, Resource: "demo://resource/dynamic/text/1", Prompt: "all__simple-prompt",
				})
				checkTour(t, report)
				require.Contains(t, proxytest.TextOf(report.Results[4]), `"ERP_TOKEN": "[credential removed]"`)
				require.Subset(t, s.ToolsIn(t, run), []string{"files__read_text_file", "all__resources.read", "all__prompts.get"})
			})
		}
	}
	note, err := os.ReadFile(filepath.Join(folder, "note.txt"))
	require.NoError(t, err)
	require.Equal(t, "Grüße\n", string(note))
}

func checkTour(t *testing.T, report tourReport) {
	require.Subset(t, report.Tools, []string{"files__write_file", "all__echo", "remember"})
	var failed []bool
	for _, result := range report.Results {
		failed = append(failed, result.IsError)
	}
	require.Equal(t, []bool{false, true, false, false, false, false, true}, failed)
	require.Equal(t, "Grüße\n", proxytest.TextOf(report.Results[0]))
	require.JSONEq(t, `{"content":"Grüße\n"}`, string(mustJSON(t, report.Results[0].StructuredContent)))
	require.Contains(t, proxytest.TextOf(report.Results[1]), "ENOENT")
	picture, ok := report.Results[2].Content[1].(*sdk.ImageContent)
	require.True(t, ok)
	require.Equal(t, "\x89PNG", string(picture.Data[:4]))
	require.Contains(t, report.Progress, 1.0)
	require.NotContains(t, proxytest.TextOf(report.Results[4]), "STALE_")
	require.Contains(t, proxytest.TextOf(report.Results[5]), `"tainted"`)
	require.Contains(t, proxytest.TextOf(report.Results[6]), "blocked (tainted)")
	require.Positive(t, report.Resources)
	require.Contains(t, report.Resource, "Resource 1")
	require.Contains(t, report.Prompt, "simple prompt")
}
