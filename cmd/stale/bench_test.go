package main

import (
	"cmp"
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"stale/db/embedded"
	"stale/db/falkor"
	"stale/db/postgres"
	"stale/handlers/api"
	"stale/handlers/handlertest"
	"stale/handlers/mcp"
	"stale/memory"
	"stale/memory/access"
	"stale/memory/nodes"
	"stale/memory/services"
	"stale/memory/trust"
)

var (
	benchSeed  = flag.Uint64("seed", 1, "seed of the benchmark's workspaces")
	benchSizes = flag.String(
		"sizes", "10000 100000 1000000", "nodes in each of the benchmark's workspaces, smallest first",
	)
	benchSteps = flag.String("steps", "", "run only the benchmark's steps that match this pattern")
	benchGraph = flag.String("graph", "", "folder with a real graph for the benchmark")
	benchKeep  = flag.String("keep", "", "data folder in which the benchmark keeps its workspaces for another run")
)

// BenchmarkTargets measures every target and prints the tables. docs/performance.md has the method.
// Stale runs as a process of its own, on real stores with durable commits.
func BenchmarkTargets(b *testing.B) {
	r := newRig(b)
	var worlds []*world
	for field := range strings.FieldsSeq(*benchSizes) {
		size, err := strconv.Atoi(field)
		require.NoError(b, err)
		require.GreaterOrEqual(b, size, smallestWorld)
		worlds = append(worlds, r.newWorld(size))
	}
	largest := worlds[len(worlds)-1]

	// The workspaces are loaded once, so the steps that change them most come last.
	r.step("restart", func() { r.timeRestart(largest) })
	r.step("check", func() { r.timeChecks(worlds) })
	r.step("peer", func() { r.timePeer(largest) })
	r.step("doors", func() { r.timeDoors(worlds) })
	r.step("replace", func() { r.timeReplacement(largest) })
	r.step("churn", func() { r.timeChurn(largest) })
	r.step("remember", func() { r.timeRemember(largest) })
	r.step("memory", r.reportMemory)
	r.step("bulk", func() { r.timeBulk(largest) })
	r.step("growth", r.timeGrowth)
	r.step("proxy", r.timeProxy)
	if *benchGraph != "" {
		r.step("graph", func() { r.timeGraph(*benchGraph) })
	}
	if *benchQuestions != "" {
		r.step("search", func() { r.timeSearch(*benchQuestions) })
	}
	r.step("crowd", func() { r.timeCrowd(largest) })
	b.ReportMetric(0, "ns/op")
	fmt.Printf("\nSeed %d. The targets are measured at %s nodes.\n%s", *benchSeed, count(len(largest.nodes)), &r.report)
}

// rig is the stores, a server on them, and what has been measured so far.
type rig struct {
	*testing.B
	report

	data   string
	stores *embedded.Servers
	ledger *postgres.Store
	graphs *falkor.Store
	people *access.Service
	server *process
}

func newRig(b *testing.B) *rig {
	b.Helper()
	r := &rig{B: b, data: cmp.Or(*benchKeep, dataFolder(b))}
	var err error
	r.stores, err = embedded.Start(
		b.Context(), embedded.Options{Dir: r.data, Postgres: true, FalkorDB: true, Progress: os.Stderr},
	)
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, r.stores.Close()) })
	r.ledger, err = postgres.Open(b.Context(), r.stores.DatabaseURL)
	require.NoError(b, err)
	b.Cleanup(r.ledger.Close)
	r.graphs, err = falkor.Open(b.Context(), r.stores.FalkorURL)
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, r.graphs.Close()) })
	secret, err := access.LoadSecret("", r.data)
	require.NoError(b, err)
	service := services.New(r.ledger, r.graphs, services.Options{})
	b.Cleanup(service.Close)
	r.people = access.New(r.ledger, service, access.Options{Secret: secret, Log: slog.Default(), CheapPasswords: true})

	b.Setenv(baselinePostgres, r.stores.DatabaseURL)
	b.Setenv(baselineFalkor, r.stores.FalkorURL)
	r.server = startServer(b, r.data)
	return r
}

// restart keeps the address, so that clients and their sessions carry on. It returns when the new process began.
func (r *rig) restart(args ...string) time.Time {
	r.server.stop(r)
	began := time.Now()
	r.server = startServer(r, r.data, append(args, "--listen", strings.TrimPrefix(r.server.URL, "http://"))...)
	return began
}

func (r *rig) step(name string, do func()) {
	if regexp.MustCompile(*benchSteps).MatchString(name) {
		fmt.Printf("%s took %.0f s\n", name, timed(do).Seconds())
	}
}

// tenant is a workspace, reached over loopback by plain HTTP clients.
type tenant struct {
	*rig

	slug, id        string
	agent, reviewer *handlertest.Client
}

func (r *rig) newTenant(slug string) *tenant {
	_, err := r.people.AddUser(r.Context(), slug, handlertest.Email, handlertest.Password, memory.Admin)
	require.NoError(r, err)
	t := r.withAgent(slug)
	t.reviewer = handlertest.NewClient(r, r.server.URL)
	response := t.reviewer.Post("/login", url.Values{"email": {handlertest.Email}, "password": {handlertest.Password}})
	response.Expect(http.StatusOK)
	t.reviewer.Header.Set("X-Stale-Workspace", slug)
	return t
}

func (r *rig) withAgent(slug string) *tenant {
	key, err := r.people.CreateKey(r.Context(), slug, "billing", memory.Member, true)
	require.NoError(r, err)
	return &tenant{rig: r, slug: slug, id: key.Caller.WorkspaceID, agent: tune(r.server.agent(r, key.Secret))}
}

var keptAlive = &http.Transport{MaxIdleConnsPerHost: 64}

func tune(agent *handlertest.Client) *handlertest.Client {
	agent.Header.Set("Accept", "application/json, text/event-stream")
	agent.HTTP.Transport, agent.HTTP.Jar = keptAlive, nil
	return agent
}

func (t *tenant) get(route string) handlertest.Response {
	return t.agent.Get(api.Prefix + route).Expect(http.StatusOK)
}

func (t *tenant) check(action string) handlertest.Response {
	return t.get("/actions/" + action + "/check")
}

func (t *tenant) allowed(action string) bool {
	return handlertest.Decoded[memory.Verdict](t.check(action)).Allowed
}

func (t *tenant) post(route string, body any) handlertest.Response {
	return t.agent.API(http.MethodPost, route, t.encode(body)).Expect(http.StatusOK)
}

func (t *tenant) page(path string) handlertest.Response {
	return t.reviewer.Get("/w/" + t.slug + path).Expect(http.StatusOK)
}

func (t *tenant) register(source string, level memory.Trust) {
	t.post("/sources", trust.NewSource{ID: source, Name: "The desk of " + source, Trust: level})
}

func (t *tenant) replace(fact, source string) memory.Change {
	update := nodes.Update{ID: fact, NewContent: "The terms have changed", SourceID: source}
	return handlertest.Decoded[memory.Change](t.post("/nodes/"+fact+"/supersede", update))
}

const batchSize = 10000

// load sends nodes through the batch route, and returns how long the requests took.
func (t *tenant) load(total int, node func(i int) nodes.NewNode) (took time.Duration) {
	for first := 0; first < total; first += batchSize {
		var batch nodes.Batch
		for i := first; i < min(first+batchSize, total); i++ {
			batch.Nodes = append(batch.Nodes, node(i))
		}
		body := t.encode(batch)
		took += timed(func() { t.agent.API(http.MethodPost, "/nodes/batch", body).Expect(http.StatusOK) })
	}
	return took
}

func (r *rig) encode(value any) string {
	encoded, err := json.Marshal(value)
	require.NoError(r, err)
	return string(encoded)
}

func idArgument(id string) string { return `{"id":"` + id + `"}` }

func tool(t testing.TB, agent *handlertest.Client, name, arguments string) handlertest.Response {
	call := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + name + `","arguments":` + arguments + `}}`
	response := agent.Do(http.MethodPost, mcp.Path, "application/json", strings.NewReader(call)).Expect(http.StatusOK)
	if !strings.Contains(response.Body, `"structuredContent"`) {
		require.FailNow(t, name+" failed", response.Body)
	}
	return response
}

func timed(do func()) time.Duration {
	start := time.Now()
	do()
	return time.Since(start)
}

type samples []time.Duration

func (s *samples) time(do func()) { *s = append(*s, timed(do)) }

// p returns a percentile, in milliseconds.
func (s samples) p(percent int) float64 {
	return slices.Sorted(slices.Values(s))[max(0, (len(s)*percent+99)/100-1)].Seconds() * 1e3
}
