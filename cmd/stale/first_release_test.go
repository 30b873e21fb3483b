package main

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/db/embedded"
	"stale/handlers/handlertest"
)

// firstReleaseFiles holds what the binary of 4ad5e87 wrote and answered. Its README says how they were made.
const firstReleaseFiles = "testdata/first-release"

// firstReleaseMarks is every kind of mark that 4ad5e87 stores. It is spelt out, so that it does not follow the code.
var firstReleaseMarks = []string{
	"retracted", "rejected", "endorsed", "erased",
	"approved", "revoked", "executed", "guarded", "succeeded", "failed", "handled",
	"filed", "closed", "disputed", "settled",
	"trusted", "distrusted", "quarantined", "restored",
	"signed", "matched", "cancelled",
	"flowed", "suspected", "cleared", "held", "lifted", "noted",
}

// firstRelease is the recorded installation's credentials, and what stale verify printed for it.
type firstRelease struct {
	Verified   string `json:"verified"`
	Email      string `json:"email"`
	Password   string `json:"password"`
	APIKey     string `json:"api_key"`
	SecretKey  string `json:"secret_key"`
	HookPath   string `json:"hook_path"`
	HookSecret string `json:"hook_secret"`
}

func TestTheFirstReleasesBackupGivesTheSameVerdicts(t *testing.T) {
	t.Parallel()
	old := readRecorded[firstRelease](t, "installation.json")
	database := dbtest.DatabaseURL(t)
	stores := append(ownStores(t, database), "--secret-key", old.SecretKey)

	file := filepath.Join(firstReleaseFiles, "stale.backup")
	restored := mustRun(t, "", append([]string{"restore", "--no-pause", file}, stores...)...)
	require.Contains(t, restored.out, "acme: restored")
	require.NotContains(t, restored.notes, "The secret key is not the one")
	require.ElementsMatch(t, firstReleaseMarks, storedMarks(t, database))

	old.requireWhole(t, stores)
}

func TestTheFirstReleasesDataFolderUpgradesInPlace(t *testing.T) {
	t.Parallel()
	old := readRecorded[firstRelease](t, "installation.json")
	old.requireWhole(t, []string{"--data", old.dataFolder(t)})
}

// dataFolder puts the recorded folder together again, with none of today's migrations run.
// Postgres's own files are too large to keep, so a new cluster is filled from pg_dump's copy of them.
func (old firstRelease) dataFolder(t *testing.T) string {
	t.Helper()
	data := dataFolder(t)
	require.NoError(t, os.WriteFile(filepath.Join(data, "secret.key"), []byte(old.SecretKey), 0o600))
	require.NoError(t, os.Mkdir(filepath.Join(data, "falkordb"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(data, "falkordb", "dump.rdb"), unzip(t, "falkordb.rdb.gz"), 0o600))

	stores := dbtest.StartOwn(t, embedded.Options{Dir: data, Postgres: true, FalkorDB: true})
	conn, err := pgx.Connect(t.Context(), stores.DatabaseURL)
	require.NoError(t, err)
	_, err = conn.Exec(t.Context(), string(unzip(t, "postgres.sql.gz")))
	require.NoError(t, err)
	var migration int
	err = conn.QueryRow(t.Context(), `SELECT max(version_id) FROM public.goose_db_version`).Scan(&migration)
	require.NoError(t, err)
	require.NoError(t, conn.Close(t.Context()))
	require.Equal(t, 18, migration)
	require.ElementsMatch(t, firstReleaseMarks, storedMarks(t, stores.DatabaseURL))

	// A saved graph that is missing or behind would be made from the ledger, and the old one would go untested.
	graphs, err := stores.Falkor.Do(t.Context(), "GRAPH.LIST").StringSlice()
	require.NoError(t, err)
	require.Len(t, graphs, 1)
	const readHead = `MATCH (:Meta)-[head:HEAD]->() RETURN head.hash`
	head, err := stores.Falkor.Do(t.Context(), "GRAPH.RO_QUERY", graphs[0], readHead).Result()
	require.NoError(t, err)
	_, ledgerHash, found := strings.Cut(strings.TrimSuffix(old.Verified, ")"), "ledger hash: ")
	require.True(t, found)
	require.Contains(t, fmt.Sprint(head), ledgerHash)

	require.NoError(t, stores.Close())
	return data
}

// requireWhole serves the installation, and requires that it answers as it did and that work can go on in it.
func (old firstRelease) requireWhole(t *testing.T, stores []string) {
	t.Helper()
	server := startServer(t, t.TempDir(), stores...)
	require.NotContains(t, server.Printed, "the secret key is not the one")
	verify := append([]string{"verify"}, stores...)
	require.Equal(t, old.Verified+"\n", mustRun(t, "", verify...).out)

	agent := server.agent(t, old.APIKey)
	require.Eventually(t, func() bool {
		return strings.Contains(agent.API("GET", "/review?status=quiet", "").Body, strangersClaim)
	}, time.Minute, 20*time.Millisecond)
	requireRecordedAnswers(t, agent, server.URL)

	// The old approval lets its action run, an old claim is not given out again, and an old block holds.
	agent.API("POST", "/actions/approved/execute", "").Expect(http.StatusOK)
	replayed := agent.API("POST", "/actions/unreported/execute", `{"idempotency_key": "unreported"}`)
	require.Contains(t, replayed.Expect(http.StatusOK).Body, `"replayed":true`)
	agent.API("POST", "/actions/ship-held/execute", "").Expect(http.StatusForbidden)

	// The old password signs in, and a new change reaches what was built on an old fact.
	person := handlertest.NewClient(t, server.URL)
	require.Contains(t, person.Post("/login", url.Values{"email": {old.Email}, "password": {old.Password}}).Path, "/w/")
	person.API("POST", "/nodes/terms/supersede", `{"new_content": "Café Lune pays in advance"}`).Expect(http.StatusOK)
	agent.API("POST", "/actions/allowed/execute", "").Expect(http.StatusForbidden)

	require.Contains(t, mustRun(t, "", verify...).out, "acme: sound")
	old.requireHookAccepts(t, server)
}

// requireHookAccepts shows that a credential which the first release sealed can still be opened.
func (old firstRelease) requireHookAccepts(t *testing.T, server *process) {
	t.Helper()
	const id, body = "second", `{"text": "The handling fee is $2."}`
	hook, err := standardwebhooks.NewWebhook(old.HookSecret)
	require.NoError(t, err)
	now := time.Now()
	signature, err := hook.Sign(id, now, []byte(body))
	require.NoError(t, err)

	sender := handlertest.NewClient(t, server.URL)
	sender.Header.Set("Webhook-Id", id)
	sender.Header.Set("Webhook-Timestamp", strconv.FormatInt(now.Unix(), 10))
	sender.Header.Set("Webhook-Signature", signature)
	sender.Do("POST", old.HookPath, "application/json", strings.NewReader(body)).Expect(http.StatusOK)
}

// requireRecordedAnswers asks each recorded route again. An answer may gain fields, but not change one.
func requireRecordedAnswers(t *testing.T, agent *handlertest.Client, baseURL string) {
	t.Helper()
	recorded := readRecorded[map[string]any](t, "answers.json")
	require.NotEmpty(t, recorded)
	leaveOutStrangersClaim(recorded)
	known := fieldSet{}
	for _, answer := range recorded {
		known.add("", answer)
	}
	for route, want := range recorded {
		// That release needed every word, as match=all does.
		route = strings.Replace(route, "/nodes?query=", "/nodes?match=all&query=", 1)
		response := agent.API("GET", route, "").Expect(http.StatusOK)
		response.Body = strings.ReplaceAll(response.Body, baseURL, "")
		got := handlertest.Decoded[any](response)
		known.dropOthers("", want)
		known.dropOthers("", got)
		assert.Equal(t, want, got, route)
	}
}

// strangersClaim is the one waiting item that no work depends on, and so becomes quiet.
const strangersClaim = "review_vhapaidd7npdgihn"

func leaveOutStrangersClaim(recorded map[string]any) {
	for route, answer := range recorded {
		answer, _ := answer.(map[string]any)
		if route == "/overview" {
			answer["pending_reviews"] = 2.0
		}
		items, _ := answer["items"].([]any)
		at := slices.IndexFunc(items, func(item any) bool { return item.(map[string]any)["id"] == strangersClaim })
		if at >= 0 {
			answer["items"] = slices.Delete(items, at, at+1)
			answer["total"] = float64(len(items) - 1)
		}
	}
}

// changeTokens are not compared. A caller sends one back to say what it saw, and reads it again after a 409.
// They now cover holds and people's decisions too, so their values differ from the first release's.
var changeTokens = []string{"ancestry_hash", "basis"}

// fieldSet holds paths in JSON, such as ".nodes.held". It is filled from all the answers together, so that
// a field which the first release left out when it was false is not taken for a new one.
type fieldSet map[string]bool

func (s fieldSet) add(path string, value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			s.add(path, item)
		}
	case map[string]any:
		for name, field := range value {
			s[path+"."+name] = !slices.Contains(changeTokens, name)
			s.add(path+"."+name, field)
		}
	}
}

func (s fieldSet) dropOthers(path string, value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			s.dropOthers(path, item)
		}
	case map[string]any:
		for name, field := range value {
			if !s[path+"."+name] {
				delete(value, name)
			}
			s.dropOthers(path+"."+name, field)
		}
	}
}

// storedMarks returns the kinds of mark in a database's ledgers.
func storedMarks(t *testing.T, databaseURL string) []string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), databaseURL)
	require.NoError(t, err)
	defer func() { require.NoError(t, conn.Close(t.Context())) }()
	rows, _ := conn.Query(t.Context(), `
		SELECT DISTINCT mark->>'kind'
		FROM ledger, jsonb_array_elements(convert_from(body, 'UTF8')::jsonb->'marks') AS mark`)
	kinds, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	return kinds
}

func readRecorded[T any](t *testing.T, name string) T {
	t.Helper()
	encoded, err := os.ReadFile(filepath.Join(firstReleaseFiles, name))
	require.NoError(t, err)
	var value T
	require.NoError(t, json.Unmarshal(encoded, &value))
	return value
}

func unzip(t *testing.T, name string) []byte {
	t.Helper()
	file, err := os.Open(filepath.Join(firstReleaseFiles, name))
	require.NoError(t, err)
	defer func() { require.NoError(t, file.Close()) }()
	reader, err := gzip.NewReader(file)
	require.NoError(t, err)
	content, err := io.ReadAll(reader)
	require.NoError(t, err)
	return content
}
