package falkor_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/db/embedded"
	"stale/db/falkor"
	"stale/db/liveness"
	"stale/memory"
	"stale/memory/ledger"
	"stale/memory/memorytest"
	"stale/memory/nodes"
	"stale/memory/services"
)

const password = "hunter2"

type shard struct {
	*dbtest.Own

	port, busPort string
}

// startShard starts a server that wants TLS, a client certificate and, on its port, a password.
func startShard(t *testing.T, files dbtest.Certificates, clustered bool) *shard {
	t.Helper()
	ports := dbtest.FreePorts(t, 2)
	args := []string{
		"--bind", "127.0.0.1", "--tls-port", ports[0], "--user", "stale", "on", ">" + password, "~*", "+@all",
		"--tls-ca-cert-file", files.CA, "--tls-cert-file", files.Certificate, "--tls-key-file", files.Key,
	}
	if clustered {
		args = append(args, "--cluster-enabled", "yes", "--tls-cluster", "yes", "--cluster-port", ports[1],
			"--cluster-announce-ip", "127.0.0.1", "--cluster-require-full-coverage", "no")
	}
	return &shard{dbtest.StartOwn(t, embedded.Options{FalkorDB: true, FalkorArgs: args}), ports[0], ports[1]}
}

func (s *shard) url(query string) string {
	return "rediss://stale:" + password + "@127.0.0.1:" + s.port + "?" + query
}

func (s *shard) must(t *testing.T, command ...any) string {
	t.Helper()
	reply, err := s.Falkor.Do(t.Context(), command...).Result()
	require.NoError(t, err)
	return fmt.Sprint(reply)
}

func (s *shard) holds(t *testing.T, w *memorytest.World) bool {
	return strings.Contains(s.must(t, "GRAPH.LIST"), falkor.GraphName(w.Agent.WorkspaceID))
}

func startCluster(t *testing.T, files dbtest.Certificates) []*shard {
	t.Helper()
	const count, slots = 3, 16384
	shards := make([]*shard, count)
	for i := range shards {
		shards[i] = startShard(t, files, true)
		shards[i].must(t, "CLUSTER", "SET-CONFIG-EPOCH", i+1)
		shards[i].must(t, "CLUSTER", "ADDSLOTSRANGE", i*slots/count, (i+1)*slots/count-1)
		for _, earlier := range shards[:i] {
			shards[i].must(t, "CLUSTER", "MEET", "127.0.0.1", earlier.port, earlier.busPort)
		}
	}
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		for _, s := range shards {
			info := s.Falkor.ClusterInfo(t.Context()).Val()
			assert.Contains(c, info, "cluster_state:ok")
			assert.Contains(c, info, "cluster_slots_ok:16384")
		}
	}, time.Minute, 20*time.Millisecond)
	return shards
}

func TestWorkspacesSpreadOverAClusterAndOutliveItsFaults(t *testing.T) {
	t.Parallel()
	files := dbtest.NewCertificates(t)
	shards := startCluster(t, files)
	stores := memorytest.NewStores(t)
	require.NoError(t, stores.Graphs.Close())
	var err error
	stores.Graphs, err = falkor.Open(t.Context(), shards[0].url(files.Query()))
	require.NoError(t, err)
	service := stores.Service(t, services.Options{})

	homes := map[*shard]*memorytest.World{}
	for len(homes) < len(shards) {
		w, copies := stores.World(t, service), 0
		for _, s := range shards {
			if s.holds(t, w) {
				homes[s], copies = w, copies+1
			}
		}
		require.Equal(t, 1, copies)
	}
	requireWhole := func(w *memorytest.World) {
		t.Helper()
		require.False(t, w.Verdict("pay").Allowed)
		require.Equal(t, 1, memorytest.Must(w, w.Nodes.Search, w.Agent, nodes.Search{Query: "twelve"}).Total)
		_, err := w.Verify(t.Context(), w.Agent.WorkspaceID)
		require.NoError(t, err)
	}
	for _, w := range homes {
		w.Fact("price", "nine", memorytest.Team)
		w.Action("pay", "pay it", "price")
		require.True(t, w.Verdict("pay").Allowed)
		w.Replace("price", "new-price", "twelve", memorytest.Team)
		requireWhole(w)
	}

	t.Log("a shard loses its data")
	shards[1].must(t, "FLUSHALL")
	requireWhole(homes[shards[1]])
	require.True(t, shards[1].holds(t, homes[shards[1]]))

	t.Log("a slot is given to another shard, without its graph")
	moved := homes[shards[1]]
	name := falkor.GraphName(moved.Agent.WorkspaceID)
	shards[1].must(t, "FLUSHALL")
	for _, s := range []*shard{shards[2], shards[1], shards[0]} {
		s.must(t, "CLUSTER", "SETSLOT", s.must(t, "CLUSTER", "KEYSLOT", name), "NODE", shards[2].must(t, "CLUSTER", "MYID"))
	}
	requireWhole(moved)
	require.True(t, shards[2].holds(t, moved))

	t.Log("the shard that the URL names hangs")
	stranded := homes[shards[0]]
	readBack := func() error {
		_, err := stranded.Nodes.Get(t.Context(), stranded.Agent, memory.NodeQuery{ID: "price"})
		return err
	}
	dbtest.WhileStopped(t, shards[0].PID("falkordb"), func() {
		requireWhole(homes[shards[2]])
		require.ErrorIs(t, readBack(), liveness.ErrHung)
		require.NoError(t, stores.Graphs.Ping(t.Context()), "a balancer would turn away the other shards' workspaces too")
	})
	require.Eventually(t, func() bool { return readBack() == nil }, time.Minute, 20*time.Millisecond)
	requireWhole(stranded)

	t.Log("a server starts while the URL's host is down")
	gone := dbtest.NewLink(t, shards[0].FalkorSocket())
	gone.Set(dbtest.LinkState{Cut: true})
	late, err := falkor.Open(
		t.Context(), "rediss://stale:"+password+"@"+gone.Address+"?"+files.Query()+"&addr=127.0.0.1:"+shards[1].port,
	)
	require.NoError(t, err)
	at, err := late.Position(t.Context(), stranded.Agent.WorkspaceID)
	require.NoError(t, err)
	require.Equal(t, stranded.Counts().Revision, at.Revision)
	require.NoError(t, late.Close())
}

func TestTLSBelievesOnlyTheRightCertificate(t *testing.T) {
	t.Parallel()
	files, others := dbtest.NewCertificates(t), dbtest.NewCertificates(t)
	server := startShard(t, files, false)
	sound := server.url(files.Query())
	store, err := falkor.Open(t.Context(), sound)
	require.NoError(t, err)
	require.NoError(t, store.Reset(t.Context(), "w", ledger.Position{}))
	server.must(t, "CLIENT", "KILL", "USER", "stale")
	at, err := store.Position(t.Context(), "w")
	require.NoError(t, err, "a connection that died in the pool failed a read")
	require.NotEmpty(t, at.Generation)
	require.NoError(t, store.Close())

	for url, says := range map[string]string{
		server.url(""):             "name a private CA with sslrootcert",
		server.url(others.Query()): "unknown authority",
		strings.Replace(sound, "127.0.0.1", "localhost", 1): "use a host name that is in its certificate",
		strings.Replace(sound, "rediss", "redis", 1):        "begin it with rediss://",
		server.url("sslrootcert=" + files.CA):               "reach FalkorDB",
		server.url("sslrootcert=" + files.Key):              "holds no PEM certificate",
		server.url("sslrootcert=" + files.CA + ".missing"):  "no such file",
		server.url("sslcert=" + files.Certificate):          "read sslcert and sslkey",
		server.url("skip_verify=true"):                      "always verified",
	} {
		_, err := falkor.Open(t.Context(), url)
		require.ErrorContains(t, err, says, url)
		require.NotContains(t, err.Error(), password)
	}
}
