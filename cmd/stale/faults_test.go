package main

import (
	"context"
	"flag"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/handlers/handlertest"
)

var (
	faultCount = flag.Int(
		"faults", 0, "how many faults to inject, of every kind and some overlapping; 0 is one of each quick kind",
	)
	faultSeed = flag.Uint64("faults.seed", 1, "chooses the faults and the clients' calls")
)

// saboteur breaks one thing at a time, and mends only what is not Stale's to mend.
type saboteur struct {
	*fleet

	random    *rand.Rand
	olderSave []byte
}

type fault struct {
	name   string
	inject func(*saboteur)
}

var (
	quickFaults = []fault{
		{"kill Stale", (*saboteur).killStale},
		{"kill Postgres", func(s *saboteur) { s.killStore("postgres") }},
		{"kill FalkorDB and roll it back", (*saboteur).rollBack},
		{"wipe FalkorDB", func(s *saboteur) { s.awaitStores(); s.stores.Falkor.FlushAll(s.t.Context()) }},
		{"cut a link", func(s *saboteur) { s.disturb(dbtest.LinkState{Cut: true}) }},
		{"delay a link", func(s *saboteur) { s.disturb(dbtest.LinkState{Delay: s.moment() / 5}) }},
		{"lose replies", func(s *saboteur) { s.disturb(dbtest.LinkState{HoldReplies: true}, dbtest.LinkState{Cut: true}) }},
		{"silence both stores", (*saboteur).silence},
	}
	slowFaults = []fault{
		{"kill FalkorDB", func(s *saboteur) { s.killStore("falkordb") }},
		{"kill FalkorDB and delete its save", func(s *saboteur) { _ = os.Remove(s.saveFile()); s.killStore("falkordb") }},
		{"kill a Postgres backend", (*saboteur).killBackend},
		{"freeze FalkorDB", (*saboteur).freezeFalkor},
		{"freeze Stale", (*saboteur).freezeStale},
		{"lose the synchronous standby", (*saboteur).loseStandby},
	}
)

func TestTwoServersKeepTheGuaranteesThroughFaults(t *testing.T) {
	t.Parallel()
	s := &saboteur{fleet: startFleet(t), random: rand.New(rand.NewPCG(*faultSeed, 0))}
	s.agent.API("POST", "/sources", `{"id": "prices", "name": "Prices", "trust": "trusted"}`).Expect(http.StatusOK)

	work := &workload{t: t, began: time.Now()}
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	clients := make([]*client, len(s.members)*clientsPerServer)
	for i := range clients {
		clients[i] = &client{work, i + 1, s.members[i%len(s.members)], rand.New(rand.NewPCG(*faultSeed, uint64(i+1)))}
		running.Go(func() { clients[i].run(ctx) })
	}
	for i, m := range s.members {
		c := &client{workload: work, number: len(clients) + 1 + i, server: m}
		running.Go(func() { c.witness(ctx, s.members[1-i]) })
	}
	host := newRunHost(work, s.fleet)
	running.Go(func() { host.run(ctx) })
	s.awaitWork(s.members[:]...)
	s.save()
	s.awaitWork(s.members[:]...)
	plan := s.plan()
	for i, next := range plan {
		t.Logf("%v: fault %d: %s", time.Since(work.began).Round(time.Millisecond), i+1, next.name)
		next.inject(s)
		if overlaps := *faultCount > 0 && i < len(plan)-1 && s.random.IntN(4) == 0; !overlaps {
			s.awaitWork(s.members[:]...)
		}
	}
	stop()
	running.Wait()

	host.audit()
	audit(t, clients)
	requireLinearizable(t, work.payments)
	s.requireServersActAsOne()
	require.Contains(t, s.command("", "verify").out, "acme: sound")
}

// plan deals the kinds in shuffled rounds, so that each comes about as often.
func (s *saboteur) plan() (plan []fault) {
	kinds, count := slices.Clone(quickFaults), len(quickFaults)
	if *faultCount > 0 {
		kinds, count = append(kinds, slowFaults...), *faultCount
	}
	for len(plan) < count {
		s.random.Shuffle(len(kinds), func(i, j int) { kinds[i], kinds[j] = kinds[j], kinds[i] })
		plan = append(plan, kinds...)
	}
	return plan[:count]
}

// audit ends each history with a look from both servers, which shows any change that was lost after its payment was retired.
func audit(t *testing.T, clients []*client) {
	var auditing sync.WaitGroup
	payments, deadline := clients[0].payments, time.Now().Add(5*untilStuck)
	for i, c := range clients {
		auditing.Go(func() {
			for at := i / 2; at < len(payments); at += clientsPerServer {
				for _, v := range []verb{checks, findsPayee, readsPrice} {
					for c.perform(payments[at], v, reply{}).failed() && time.Now().Before(deadline) {
						t.Log("an audit's read failed, and is sent again")
					}
				}
			}
		})
	}
	auditing.Wait()
	require.True(t, time.Now().Before(deadline), "the audit did not finish")
	results, calls := map[result]int{}, 0
	for _, p := range payments {
		for _, op := range p.history {
			results[op.Output.(result)]++
			calls++
		}
	}
	t.Logf("%d calls on %d payments: %v", calls, len(payments), results)
	for _, needed := range []result{allowed, blocked, applied, unknown} {
		require.Positive(t, results[needed], "no call was answered %q, so the run shows little", needed)
	}
}

func (s *saboteur) pick() (one, other *member) {
	i := s.random.IntN(len(s.members))
	return s.members[i], s.members[1-i]
}

func (s *saboteur) moment() time.Duration {
	return time.Duration(50+s.random.IntN(200)) * time.Millisecond
}

func (s *saboteur) killStale() {
	m, _ := s.pick()
	require.NoError(s.t, m.process.Process.Kill())
	m.address.Store(nil)
	require.ErrorContains(s.t, m.process.Wait(), "killed", "it had ended by itself")
	s.start(m)
}

func (s *saboteur) killStore(name string) {
	s.awaitStores()
	s.kill(s.stores.PID(name))
}

func (s *saboteur) kill(pid int) {
	require.NoError(s.t, syscall.Kill(pid, syscall.SIGKILL))
	require.Eventually(s.t, func() bool { return syscall.Kill(pid, 0) != nil }, untilStuck, time.Millisecond)
}

// killBackend makes Postgres end every session at once and recover from its log.
func (s *saboteur) killBackend() {
	s.awaitStores()
	require.NoError(s.t, s.withPostgres(func(_ context.Context, conn *pgx.Conn) error {
		s.kill(int(conn.PgConn().PID()))
		return nil
	}))
}

func (s *saboteur) saveFile() string { return filepath.Join(s.stores.Dir, "falkordb", "dump.rdb") }

func (s *saboteur) save() {
	require.Eventually(
		s.t, func() bool { return s.stores.Falkor.Save(s.t.Context()).Err() == nil }, untilStuck, 20*time.Millisecond,
	)
	var err error
	s.olderSave, err = os.ReadFile(s.saveFile())
	require.NoError(s.t, err)
}

// rollBack keeps the present for the next time, by when it may be of a generation that is gone.
func (s *saboteur) rollBack() {
	older := s.olderSave
	s.save()
	require.NoError(s.t, os.WriteFile(s.saveFile(), older, 0o600))
	s.killStore("falkordb")
}

// disturb puts one link through the states, a moment in each.
func (s *saboteur) disturb(states ...dbtest.LinkState) {
	m, _ := s.pick()
	link := []*dbtest.Link{m.toPostgres, m.toFalkor}[s.random.IntN(2)]
	for _, state := range states {
		link.Set(state)
		time.Sleep(s.moment())
	}
	link.Set(dbtest.LinkState{})
}

// silence hangs Postgres for one server and FalkorDB for the other. What they sent arrives after they have given up on it.
func (s *saboteur) silence() {
	one, other := s.pick()
	for _, link := range []*dbtest.Link{one.toPostgres, other.toFalkor} {
		holdsRequests := s.random.IntN(2) == 0
		link.Set(dbtest.LinkState{HoldRequests: holdsRequests, HoldReplies: !holdsRequests})
		defer link.Set(dbtest.LinkState{})
	}
	s.requireUnavailable(one)
	// It may be waiting for a lock that the first still holds.
	one.toPostgres.Set(dbtest.LinkState{})
	s.requireUnavailable(other)
}

// requireUnavailable is called while a fault lasts, so an answer shows that nothing waited for its end.
func (s *saboteur) requireUnavailable(m *member) {
	s.t.Helper()
	for _, ask := range []struct{ key, path, says string }{
		{m.key, "/api/v1/nodes?query=payee", "treat every action as blocked"},
		{"", handlertest.Path("/memory?query=payee"), "Stale cannot answer just now"},
		{"", "/readyz", "a store does not answer"},
	} {
		status, text := m.fetch(ask.key, http.MethodGet, ask.path, "")
		require.Equal(s.t, http.StatusServiceUnavailable, status, "%s: %.300s", ask.path, text)
		require.Contains(s.t, text, ask.says)
	}
}

func (s *saboteur) freezeFalkor() {
	s.awaitStores()
	m, _ := s.pick()
	dbtest.WhileStopped(s.t, s.stores.PID("falkordb"), func() { s.requireUnavailable(m) })
}

// freezeStale lasts until the other server has worked, which it can only once any lock is taken back.
func (s *saboteur) freezeStale() {
	one, other := s.pick()
	dbtest.WhileStopped(s.t, one.process.Process.Pid, func() { s.awaitWork(other) })
}

func (s *saboteur) loseStandby() {
	s.awaitWork(s.members[:]...)
	name := func(standby string) {
		require.NoError(s.t, s.withPostgres(func(ctx context.Context, conn *pgx.Conn) error {
			_, err := conn.Exec(ctx, "ALTER SYSTEM SET synchronous_standby_names = '"+standby+"'")
			if err == nil {
				_, err = conn.Exec(ctx, "SELECT pg_reload_conf()")
			}
			return err
		}))
	}
	name("absent")
	defer name("")
	m, _ := s.pick()
	require.Eventually(s.t, func() bool {
		status, _ := m.fetch("", http.MethodGet, "/readyz", "")
		return status == http.StatusServiceUnavailable
	}, untilStuck, 50*time.Millisecond)
	s.requireUnavailable(m)
}
