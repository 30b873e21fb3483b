package main

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"stale/handlers/handlertest"
	"stale/memory/lists"
)

var benchOpenFGA = flag.String("openfga", "openfga", "the OpenFGA program, which the benchmark's peer step runs")

// fgaModel says that a node is blocked if it is a cause, or if any of its parents is blocked.
const fgaModel = `{"schema_version": "1.1", "type_definitions": [{"type": "user"}, {
	"type": "node",
	"relations": {
		"parent": {"this": {}},
		"blocked": {"union": {"child": [
			{"this": {}},
			{"tupleToUserset": {"tupleset": {"relation": "parent"}, "computedUserset": {"relation": "blocked"}}}
		]}}
	},
	"metadata": {"relations": {
		"parent": {"directly_related_user_types": [{"type": "node"}]},
		"blocked": {"directly_related_user_types": [{"type": "user"}]}
	}}
}]}`

const fgaUser = "user:agent"

type fgaTuple struct {
	User     string `json:"user"`
	Relation string `json:"relation"`
	Object   string `json:"object"`
}

// openFGA is a server with one store, in a database of its own on Stale's Postgres.
type openFGA struct {
	*rig

	store, model string
}

// timePeer asks OpenFGA whether a cause can be reached from an action. The other shapes are past its limit on depth.
// It holds only the ancestries that it is asked about, and gives no paths and no count.
func (r *rig) timePeer(w *world) {
	const asked = 100
	peer := r.startOpenFGA()
	details := r.table("Stale and OpenFGA, p50 / p99 in milliseconds", "Action", "Verdict", "Stale", "OpenFGA")
	stored := map[int]bool{}
	for i, s := range []shape{shallow, layered} {
		var ahead []float64
		for _, verdict := range []string{"allowed", "blocked"} {
			actions := lists.First(w.actions(s, verdict == "blocked"), asked)
			if len(actions) == 0 {
				continue
			}
			peer.write(w.tuplesUnder(actions, stored))
			ours, theirs := w.contestPeer(peer, actions)
			details.add(s.name, verdict, ours.spread(99), theirs.spread(99))
			ahead = append(ahead, theirs.p(50)/ours.p(50))
		}
		r.judge("`check_action`, "+s.name, atLeast("%s times faster than OpenFGA", slices.Min(ahead), []float64{5, 20}[i]))
	}
}

// contestPeer does not time its first pass, in which OpenFGA tries out its ways to walk.
func (w *world) contestPeer(peer *openFGA, actions []int) (ours, theirs samples) {
	for range 2 {
		ours, theirs = nil, nil
		for turn := range slices.Chunk(actions, turnLength) {
			for _, action := range turn {
				var response handlertest.Response
				ours.time(func() { response = w.check(w.name(action)) })
				require.Equal(w, !w.blocked(action), handlertest.Decoded[finding](response).Allowed)
			}
			for _, action := range turn {
				var blocked bool
				theirs.time(func() { blocked = peer.blocked(action) })
				require.Equal(w, w.blocked(action), blocked)
			}
		}
	}
	return ours, theirs
}

func fgaNode(i int) string { return fmt.Sprint("node:", i) }

// tuplesUnder returns the edges and the causes in the actions' ancestries, but for those of nodes that are stored.
func (p *plan) tuplesUnder(actions []int, stored map[int]bool) (tuples []fgaTuple) {
	for left := slices.Clone(actions); len(left) > 0; left = left[1:] {
		i := left[0]
		if stored[i] {
			continue
		}
		stored[i] = true
		if p.nodes[i].replaced || p.nodes[i].untrusted {
			tuples = append(tuples, fgaTuple{fgaUser, "blocked", fgaNode(i)})
		}
		for _, parent := range p.nodes[i].parents {
			tuples = append(tuples, fgaTuple{fgaNode(parent), "parent", fgaNode(i)})
			left = append(left, parent)
		}
	}
	return tuples
}

func (r *rig) startOpenFGA() *openFGA {
	r.runSQL("DROP DATABASE IF EXISTS openfga", "CREATE DATABASE openfga")
	database := must(url.Parse(r.stores.DatabaseURL))
	database.Path = "/openfga"
	datastore := []string{"--datastore-engine", "postgres", "--datastore-uri", database.String()}
	output, err := exec.CommandContext(
		r.Context(),
		*benchOpenFGA,
		append([]string{"migrate"}, datastore...)...).CombinedOutput()
	require.NoError(r, err, string(output))

	address := r.freeAddress()
	server := exec.CommandContext(r.Context(), *benchOpenFGA, append([]string{
		"run", "--http-addr", address, "--grpc-addr", r.freeAddress(), "--log-level", "error",
		"--metrics-enabled=false", "--playground-enabled=false", "--request-timeout", "30s",
	}, datastore...)...)
	require.NoError(r, server.Start())
	// The context has killed it by then.
	r.Cleanup(func() { _ = server.Wait() })
	peer := &openFGA{rig: r, store: "http://" + address + "/stores"}
	var created struct {
		ID    string `json:"id"`
		Model string `json:"authorization_model_id"`
	}
	isUp := func() bool { return peer.post("", jsontext.Value(`{"name": "stale"}`), &created) == nil }
	require.Eventually(r, isUp, 30*time.Second, 100*time.Millisecond)
	peer.store += "/" + created.ID
	require.NoError(r, peer.post("/authorization-models", jsontext.Value(fgaModel), &created))
	peer.model = created.Model
	return peer
}

func (r *rig) runSQL(statements ...string) {
	conn := must(pgx.Connect(r.Context(), r.stores.DatabaseURL))
	defer func() { require.NoError(r, conn.Close(r.Context())) }()
	for _, statement := range statements {
		must(conn.Exec(r.Context(), statement))
	}
}

func (r *rig) freeAddress() string {
	listener := must(new(net.ListenConfig).Listen(r.Context(), "tcp", "127.0.0.1:0"))
	require.NoError(r, listener.Close())
	return listener.Addr().String()
}

func (f *openFGA) write(tuples []fgaTuple) {
	const mostInAWrite = 100
	for chunk := range slices.Chunk(tuples, mostInAWrite) {
		var request struct {
			Writes struct {
				Tuples []fgaTuple `json:"tuple_keys"`
			} `json:"writes"`
		}
		request.Writes.Tuples = chunk
		require.NoError(f, f.post("/write", request, &struct{}{}))
	}
	// Its planner gets the statistics that it would have in time.
	database := must(pgx.ParseConfig(f.stores.DatabaseURL))
	database.Database = "openfga"
	conn := must(pgx.ConnectConfig(f.Context(), database))
	must(conn.Exec(f.Context(), "VACUUM ANALYZE"))
	require.NoError(f, conn.Close(f.Context()))
}

func (f *openFGA) blocked(action int) bool {
	request := struct {
		Tuple       fgaTuple `json:"tuple_key"`
		Model       string   `json:"authorization_model_id"`
		Consistency string   `json:"consistency"`
	}{fgaTuple{fgaUser, "blocked", fgaNode(action)}, f.model, "HIGHER_CONSISTENCY"}
	var answer struct {
		Related bool `json:"allowed"`
	}
	require.NoError(f, f.post("/check", request, &answer))
	return answer.Related
}

func (f *openFGA) post(path string, request, answer any) error {
	body := bytes.NewReader(must(json.Marshal(request)))
	response, err := http.DefaultClient.Do(
		must(http.NewRequestWithContext(f.Context(), http.MethodPost, f.store+path, body)),
	)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("OpenFGA answered %s: %s (%w)", response.Status, reply, err)
	}
	return json.Unmarshal(reply, answer)
}
