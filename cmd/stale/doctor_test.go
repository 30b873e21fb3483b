package main

import (
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/handlers/handlertest"
	"stale/memory/access"
)

func TestDoctorNamesEachFaultWithItsFixAndChangesNothing(t *testing.T) {
	t.Parallel()
	home, database := t.TempDir(), dbtest.DatabaseURL(t)
	before := dbtest.Rows(t, database)
	doctor := func(args ...string) outcome {
		return runCommand(t, "", append([]string{
			"doctor",
			"--data",
			filepath.Join(home, "new"),
			"--listen",
			"127.0.0.1:0",
			"--database-url",
			database,
			"--falkordb-url",
			dbtest.FalkorURL(t),
		}, args...)...)
	}
	taken, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { require.NoError(t, taken.Close()) }()
	sound := doctor("--listen", taken.Addr().String())
	require.EqualError(t, sound.err, "faults to fix: 1", sound.out)
	assert.Regexp(t, "FAULT Postgres +fsync is off", sound.out, "as it is in the tests' server")
	assert.Regexp(
		t, `(?s)note +Postgres .*is empty.*ok +FalkorDB +\d+\.\d+\.\d+ answers.*note +Listen .*is in use`, sound.out,
	)

	careless := t.TempDir()
	key := filepath.Join(careless, access.SecretFile)
	require.NoError(t, os.WriteFile(key, []byte("hunter2, and long enough to be a key"), 0o600))
	require.NoError(t, os.Chmod(key, 0o644)) //nolint:gosec // The fault to be found.
	for _, c := range []struct{ flag, value, says string }{
		{"--data", key, "Data folder .*not a folder"},
		{"--data", careless, "Secret key .*chmod 600"},
		{"--secret-key", "hunter2", "Secret key .*openssl rand"},
		{"--database-url", "postgres://me:hunter2@/stale?host=" + home, "Postgres .*reach Postgres"},
		{"--database-url", database + "&default_transaction_read_only=on", "Postgres .*read only"},
		{"--falkordb-url", "redis://me:hunter2@[bad", "FalkorDB .*malformed"},
		{"--listen", "nonsense", "Listen .*--listen"},
		{"--base-url", "stale.example.com", "Base URL .*such as https"},
		{"--google-client-secret", "hunter2", "Sign-in "},
		{"--model-key", "hunter2", "Models .*--model"},
	} {
		result := doctor(c.flag, c.value)
		assert.NotRegexp(t, "FAULT "+c.says, sound.out)
		assert.Regexp(t, "FAULT "+c.says, result.out)
		assert.NotContains(t, result.out+result.notes, "hunter2")
	}

	stopped := doctor("--database-url=", "--falkordb-url=")
	require.NoError(t, stopped.err, stopped.out)
	assert.Contains(t, stopped.out, "embedded server is not running")
	assert.NoDirExists(t, filepath.Join(home, "new"))
	assert.Equal(t, before, dbtest.Rows(t, database))
}

func TestDoctorSaysHowToGetWhatIsMissing(t *testing.T) {
	for _, name := range []string{"PATH", "HOME", "XDG_CACHE_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv("STALE_FALKORDB_MODULE", "")
	result := runCommand(
		t, "", "doctor", "--data", t.TempDir(), "--listen", "127.0.0.1:0", "--database-url=", "--falkordb-url=",
	)
	require.Error(t, result.err)
	assert.Regexp(
		t,
		`(?s)FAULT Redis .*install micromamba.*FAULT FalkorDB module .*STALE_FALKORDB_MODULE.*note +Pictures .*tesseract-ocr`,
		result.out,
	)
	assert.NoDirExists(t, filepath.Join(os.Getenv("XDG_CACHE_HOME"), "stale"))
}

func TestDoctorFindsTheWrongSecretKey(t *testing.T) {
	t.Parallel()
	s := handlertest.New(t)
	s.SignIn(handlertest.Email).API("POST", "/integrations", `{"type":"webhook","name":"CRM"}`).Expect(200)
	doctor := func(key string) outcome {
		return runCommand(
			t, "", "doctor", "--listen", "127.0.0.1:0", "--secret-key", key, "--database-url", s.Stores.DatabaseURL,
			"--falkordb-url", dbtest.FalkorURL(t),
		)
	}
	require.Regexp(t, "ok +Postgres .*schema is current", doctor(handlertest.Secret).out)
	require.NotContains(t, doctor(handlertest.Secret).out, "FAULT Secret key")
	require.Regexp(t, "FAULT Secret key .*1 of 1 integrations", doctor("another key, just as long as the first").out)

	conn, err := pgx.Connect(t.Context(), s.Stores.DatabaseURL)
	require.NoError(t, err)
	_, err = conn.Exec(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (99999, true)`)
	require.NoError(t, err)
	require.NoError(t, conn.Close(t.Context()))
	require.Regexp(t, "FAULT Postgres .*use a newer Stale", doctor(handlertest.Secret).out)
}

func TestVersionNeedsNoInstallation(t *testing.T) {
	t.Parallel()
	data := filepath.Join(t.TempDir(), "new")
	require.Regexp(t, `^stale \S+ \(.*go1\.\d+.*, \w+/\w+\)\n$`, mustRun(t, "", "version", "--data", data).out)
	require.NoDirExists(t, data)
}
