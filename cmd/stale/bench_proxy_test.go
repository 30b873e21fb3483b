package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/handlers/proxy"
	"stale/handlers/proxy/proxytest"
)

const (
	proxyRounds = 300
	longRun     = 10_000
)

// fileDesk is the official filesystem server with files of vendors. No two reads have the same result.
type fileDesk struct {
	*tenant

	random *rand.Rand
	folder string
	server proxy.Server
	// files counts the files so far, and account is one of those in the last.
	files   int
	account string
}

// deskRoute is one way to reach the desk, and the times taken that way.
type deskRoute struct {
	name   string
	agent  *proxytest.Agent
	prefix string
	// A reread finds that the record behind the last action has changed.
	reads, actions, rereads samples
}

// timeProxy has the routes take turns, so that all meet the same load.
func (r *rig) timeProxy() {
	d := r.newFileDesk()
	p := newProxied(r, r.server.URL, d.key(), map[string]proxy.Server{"files": d.server})
	url := p.listen()
	overHTTP := func(run string) *deskRoute {
		agent := proxytest.Connect(r, proxytest.OverHTTP(url, p.key, run), "")
		return &deskRoute{name: "Stale on HTTP", agent: agent, prefix: "files__"}
	}
	command := exec.CommandContext(r.Context(), d.server.Command, d.server.Args...)
	direct := &deskRoute{name: "Direct", agent: proxytest.Connect(r, &sdk.CommandTransport{Command: command}, "")}
	stale := &deskRoute{name: "Stale", agent: p.connect("--run", "stdio"), prefix: "files__"}
	gateway, requireRecorded := d.startGateway()
	routes := []*deskRoute{direct, stale, overHTTP("http"), gateway}
	for range proxyRounds {
		for _, way := range routes {
			d.readAndAct(way)
			d.readLastFile(way, &way.rereads)
		}
	}
	requireRecorded()
	table := r.table("The proxy, in ms (median / p95)", "Route", "Read of 10 KB", "Action", "Read of a changed record")
	for _, way := range routes {
		table.add(way.name, way.reads.spread(95), way.actions.spread(95), way.rereads.spread(95))
	}
	read, action := stale.addedTo(direct)
	theirRead, theirAction := gateway.addedTo(direct)
	r.judge(
		"The proxy, a read of 10 KB",
		atMost("adds %s ms", read, 4),
		atMost("%s of the gateway's", read/theirRead, 0.5),
	)
	r.judge(
		"The proxy, an action",
		atMost("adds %s ms", action, 8),
		atMost("%s of the gateway's", action/theirAction, 0.5),
	)
	d.timeLongRun(overHTTP)
}

func (way *deskRoute) addedTo(direct *deskRoute) (read, action float64) {
	return way.reads.p(50) - direct.reads.p(50), way.actions.p(50) - direct.actions.p(50)
}

// timeLongRun sets calls past a run's 10,000th observation beside calls around the 10th of new runs.
func (d *fileDesk) timeLongRun(newRun func(name string) *deskRoute) {
	long := newRun("long")
	for range longRun {
		d.read(long)
	}
	late, early := &deskRoute{agent: long.agent, prefix: long.prefix}, &deskRoute{prefix: long.prefix}
	for i := range proxyRounds / 5 {
		short := newRun(fmt.Sprint("short-", i))
		for range 5 {
			d.read(short)
		}
		early.agent = short.agent
		for range 5 {
			d.readAndAct(early)
			d.readAndAct(late)
		}
		require.NoError(d, short.agent.Close())
	}
	d.judge(
		"The proxy, 10,000th observation against 10th",
		atMost("%s times for a read", late.reads.p(50)/early.reads.p(50), 2),
		atMost("%s times for an action", late.actions.p(50)/early.actions.p(50), 2),
	)
}

func (r *rig) newFileDesk() *fileDesk {
	d := &fileDesk{tenant: r.newTenant(fmt.Sprint("proxy-", time.Now().Unix())), folder: r.TempDir()}
	d.random = rand.New(rand.NewPCG(*benchSeed, 0))
	d.server = proxy.Server{
		Command: handlertest.InstallPeers(r).Program("mcp-server-filesystem"),
		Args:    []string{d.folder},
	}
	const trustedRead = `{"kind":"read","trust":"trusted"}`
	d.reviewer.API(http.MethodPut, "/tools/files__read_text_file", trustedRead).Expect(http.StatusOK)
	// The agent's user is untrusted, so each action is tainted, and passes because its value is traced to the file.
	terms := fmt.Sprintf(
		`{"name":"Writes","agent":"agent:billing","tool":"files__write_file","trusted_arguments":[["input.content"]],`+
			`"daily_count":1000000,"expires_at":%q}`, time.Now().Add(time.Hour).Format(time.RFC3339),
	)
	d.reviewer.API(http.MethodPost, "/standing-approvals", terms).Expect(http.StatusOK)
	return d
}

func (t *tenant) key() string {
	return strings.TrimPrefix(t.agent.Header.Get("Authorization"), "Bearer ")
}

// read makes a call that is new to the run, so that every earlier result still counts.
func (d *fileDesk) read(way *deskRoute) {
	d.files++
	d.readLastFile(way, &way.reads)
}

// readLastFile fills the last file with new vendors, and reads it.
func (d *fileDesk) readLastFile(way *deskRoute, times *samples) {
	var file strings.Builder
	for file.Len() < 10_000 {
		d.account = fmt.Sprintf("DE%020d", d.random.Uint64())
		fmt.Fprintf(&file, "V-%06d %s pays its %s to %s\n", d.random.IntN(1e6), supplier(d.random.IntN(1000)),
			vocabulary[d.random.IntN(len(vocabulary))], d.account)
	}
	path := filepath.Join(d.folder, fmt.Sprint("vendors-", d.files, ".txt"))
	require.NoError(d, os.WriteFile(path, []byte(file.String()), 0o600))
	// The gateway requires every optional argument. Zero is the same as none.
	var shown string
	times.time(func() {
		shown = way.agent.Must(way.prefix+"read_text_file", fmt.Sprintf(`{"path":%q,"head":0,"tail":0}`, path))
	})
	require.Contains(d, shown, d.account)
	require.NoError(d, os.Remove(path))
}

func (d *fileDesk) readAndAct(way *deskRoute) {
	d.read(way)
	// The folder's name has a long number, which Stale would look up as an account that the run had never seen.
	input := fmt.Sprintf(`{"path":"paid.txt","content":%q}`, d.account)
	way.actions.time(func() { way.agent.Must(way.prefix+"write_file", input) })
	written, err := os.ReadFile(filepath.Join(d.folder, "paid.txt"))
	require.NoError(d, err)
	require.Equal(d, d.account, string(written))
}

// startGateway runs Lasso's MCP Gateway with only its plugin that records each call, in SQLite.
func (d *fileDesk) startGateway() (way *deskRoute, requireRecorded func()) {
	install := exec.CommandContext(d.Context(), "../../.tools/peers/install-rival.sh", "gateway")
	install.Stderr = os.Stderr
	printed, err := install.Output()
	require.NoError(d, err)
	programs := filepath.Join(strings.TrimSpace(string(printed)), "bin")

	home := d.TempDir()
	config := fmt.Sprintf(
		`{"mcpServers":{"mcp-gateway":{"command":"mcp-gateway","args":[],"servers":{"files":%s}}}}`, d.encode(d.server),
	)
	require.NoError(d, os.WriteFile(filepath.Join(home, "mcp.json"), []byte(config), 0o600))
	command := exec.CommandContext(
		d.Context(),
		filepath.Join(programs, "mcp-gateway"),
		"--mcp-json-path",
		"mcp.json",
		"-p",
		"xetrack",
	)
	command.Dir = home
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "XETRACK_DB_PATH=calls.db", "LOGLEVEL=ERROR"}
	agent := proxytest.Connect(d, &sdk.CommandTransport{Command: command}, "2025-11-25")

	return &deskRoute{name: "MCP Gateway 1.2.1", agent: agent, prefix: "files_"}, func() {
		const countCalls = `import sqlite3; print(*sqlite3.connect("calls.db").execute("select count(*) from [default]").fetchone())`
		count := exec.CommandContext(d.Context(), filepath.Join(programs, "python"), "-c", countCalls)
		count.Dir = home
		recorded, err := count.CombinedOutput()
		require.NoError(d, err, string(recorded))
		require.Equal(d, fmt.Sprintln(3*proxyRounds), string(recorded))
	}
}
