package main

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"stale/db/backup"
	"stale/db/dbtest"
	"stale/db/embedded"
	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/access"
	"stale/memory/memorytest"
	"stale/memory/services"
)

// ownStores returns the flags of an installation that has a database of its own.
func ownStores(t *testing.T, databaseURL string) []string {
	return []string{"--data", t.TempDir(), "--database-url", databaseURL, "--falkordb-url", dbtest.FalkorURL(t)}
}

func TestARestoredInstallationGivesTheSameAnswers(t *testing.T) {
	t.Parallel()
	data, file := dataFolder(t), filepath.Join(t.TempDir(), "stale.backup")
	first := startServer(t, data, "--demo")
	answers := func(p *process) (bodies []string) {
		agent := p.agent(t, first.key(t))
		for _, path := range []string{"/overview", "/nodes?include_tainted=true&limit=1000", "/nodes?query=price", "/repair-plan", "/review", "/sources", "/events?limit=1000", "/follow-ups"} {
			bodies = append(bodies, strings.ReplaceAll(agent.API("GET", path, "").Expect(http.StatusOK).Body, p.URL, ""))
		}
		return bodies
	}
	want := answers(first)
	backedUp := mustRun(t, "", "backup", file, "--data", data)
	require.Contains(t, backedUp.out, "backed up as of")
	require.Contains(t, backedUp.notes, "Keep a copy of "+filepath.Join(data, access.SecretFile))
	require.ErrorContains(t, runCommand(t, "", "restore", file, "--data", data).err, "already has people or workspaces")
	first.stop(t)

	// From the embedded stores to servers of one's own, without the key.
	moved := ownStores(t, dbtest.DatabaseURL(t))
	restored := mustRun(t, "", append([]string{"restore", "--no-pause", file}, moved...)...)
	require.Contains(t, restored.out, "demo: restored")
	require.Contains(t, restored.notes, "The secret key is not the one")
	require.Equal(t, want, answers(startServer(t, t.TempDir(), moved...)))
}

func TestARestoredInstallationStartsPaused(t *testing.T) {
	t.Parallel()
	s, file := handlertest.New(t), filepath.Join(t.TempDir(), "stale.backup")
	s.Action("pay", "Pay the invoice.", s.Fact("price", "It costs $9,000.", memorytest.Team).ID)
	mustRun(t, "", append([]string{"backup", file}, ownStores(t, s.Stores.DatabaseURL)...)...)
	restores := map[string]func(opened *memorytest.Stores, flags []string){
		"whole": func(_ *memorytest.Stores, flags []string) {
			require.Contains(t, mustRun(t, "", append([]string{"restore", file}, flags...)...).notes, "is paused")
		},
		"cut short": func(opened *memorytest.Stores, _ []string) {
			from, err := backup.Open(file)
			require.NoError(t, err)
			_, err = opened.Ledger.LoadToPause(t.Context(), from)
			require.NoError(t, err)
			require.NoError(t, from.Close())
		},
	}
	for name, restore := range restores {
		t.Log(name)
		opened, graphs := memorytest.NewStores(t), dbtest.StartOwn(t, embedded.Options{FalkorDB: true})
		flags := []string{"--data", t.TempDir(), "--database-url", opened.DatabaseURL, "--falkordb-url", graphs.FalkorURL}
		restore(opened, flags)
		server := startServer(t, t.TempDir(), flags...)
		require.Contains(t, server.agent(t, s.Key).API("POST", "/actions/pay/execute", "{}").Expect(403).Body, "paused")

		admin := handlertest.NewClient(t, server.URL)
		page := admin.Post("/login", url.Values{"email": {handlertest.Email}, "password": {handlertest.Password}}).Body
		require.Regexp(t, "Restored from a backup of .* reject each action that has run since.* and erasure\\.", page)
		admin.Post(handlertest.Path("/resume"), nil).Expect(http.StatusOK)
		server.stop(t)
		server = startServer(t, t.TempDir(), flags...)
		server.agent(t, s.Key).API("POST", "/actions/pay/execute", "{}").Expect(http.StatusOK)
		server.stop(t)
	}
}

// The file is the demo with one fact erased, in format 1. It must never be made again: add another beside it.
func TestABackupFromTheFirstReleaseStillRestores(t *testing.T) {
	t.Parallel()
	opened := memorytest.NewStores(t)
	stores := ownStores(t, opened.DatabaseURL)
	require.Contains(
		t, mustRun(t, "", append([]string{"restore", "--no-pause", "testdata/first.backup"}, stores...)...).out,
		"demo: restored at revision",
	)
	require.Regexp(
		t, `demo: sound at revision 115 .*hash: b8b28cc0291b5858`,
		mustRun(t, "", append([]string{"verify"}, stores...)...).out,
	)

	// Its entries have one digest for a fact and the reason given for it, and can still lose the reason alone.
	const reason = "A pallet of Sumatra was scanned as decaf."
	require.Contains(t, strings.Join(dbtest.Rows(t, opened.DatabaseURL)["ledger"], "\n"), reason)
	w := &memorytest.World{Services: opened.Service(t, services.Options{}), T: t, Stores: opened}
	w.Reviewer = memory.Caller{
		Actor:       memory.Person("ana", "ana@example.com", memory.Admin),
		WorkspaceID: "ws_6eimiuopjyv3tmcf",
	}
	w.Agent = w.Reviewer
	w.EraseNode("hp-decaf-stock")
	require.NotContains(t, strings.Join(dbtest.Rows(t, opened.DatabaseURL)["ledger"], "\n"), reason)
	require.False(t, w.Get("hp-decaf-stock-2").Erased)
	require.Contains(t, mustRun(t, "", append([]string{"verify"}, stores...)...).out, "demo: sound at revision 116")
}

func TestABadBackupLeavesNoTrace(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	piped := mustRun(t, "", append([]string{"backup", "-"}, ownStores(t, s.Stores.DatabaseURL)...)...).out
	file, data := filepath.Join(t.TempDir(), "stale.backup"), filepath.Join(t.TempDir(), "data")
	require.NoError(t, os.WriteFile(file, []byte(piped), 0o600))
	require.Contains(t, mustRun(t, "", "restore", file, "--check", "--data", data).out, "a whole backup")

	require.NoError(t, os.Truncate(file, int64(len(piped)-1)))
	require.ErrorContains(t, runCommand(t, "", "restore", file, "--data", data).err, "damaged or cut short")
	require.NoDirExists(t, data)
}

func TestAMistypedFolderOrDatabaseIsNotSetUp(t *testing.T) {
	t.Parallel()
	empty, database := t.TempDir(), dbtest.DatabaseURL(t)
	for _, command := range [][]string{{"verify"}, {"rebuild"}, {"backup", filepath.Join(empty, "stale.backup")}} {
		for _, data := range []string{empty, filepath.Join(empty, "typo")} {
			require.ErrorContains(
				t, runCommand(t, "", append(command, "--data", data)...).err, "there is no installation in "+data,
			)
		}
		require.ErrorContains(
			t, runCommand(t, "", append(command, ownStores(t, database)...)...).err,
			"there is no installation in that database",
		)
	}
	require.NotContains(t, dbtest.Rows(t, database), "workspaces")
	left, err := os.ReadDir(empty)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestEveryCommandLeavesANewerDatabaseUntouched(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	stores, file := ownStores(t, s.Stores.DatabaseURL), filepath.Join(t.TempDir(), "stale.backup")
	mustRun(t, "", append([]string{"backup", file}, stores...)...)
	conn, err := pgx.Connect(t.Context(), s.Stores.DatabaseURL)
	require.NoError(t, err)
	defer func() { require.NoError(t, conn.Close(t.Context())) }()
	// The newest migration is made to look pending, so that a command which migrated first would fail another way.
	_, err = conn.Exec(
		t.Context(),
		`UPDATE goose_db_version SET version_id = 99999 WHERE id = (SELECT max(id) FROM goose_db_version)`,
	)
	require.NoError(t, err)
	before := dbtest.Rows(t, s.Stores.DatabaseURL)

	for _, command := range [][]string{
		{"serve", "--listen", "127.0.0.1:0"}, {"verify"}, {"doctor"}, {"rebuild"}, {"backup", file}, {"restore", file},
		{"user", "add", "--workspace", "acme", "--email", "bo@example.com", "--role", "admin"}, {"key", "create", "--workspace", "acme", "--name", "bot"},
	} {
		result := runCommand(t, "a long enough password\n", slices.Concat(command, stores)...)
		require.Error(t, result.err, command[0])
		require.Contains(t, result.out+result.err.Error(), "the database has schema version 99999", command[0])
	}
	require.Equal(t, before, dbtest.Rows(t, s.Stores.DatabaseURL))
}
