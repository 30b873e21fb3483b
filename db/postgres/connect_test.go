package postgres

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/db/embedded"
)

func TestTLSBelievesOnlyTheRightCertificate(t *testing.T) {
	t.Parallel()
	files, others, port := dbtest.NewCertificates(t), dbtest.NewCertificates(t), dbtest.FreePorts(t, 1)[0]
	rules := filepath.Join(t.TempDir(), "hba.conf")
	require.NoError(t, os.WriteFile(rules, []byte("local all all trust\nhostssl all all 127.0.0.1/32 cert\n"), 0o600))
	dbtest.StartOwn(t, embedded.Options{Postgres: true, PostgresPort: port, PostgresArgs: []string{
		"--listen_addresses=127.0.0.1", "--fsync=off", "--hba_file=" + rules,
		"--ssl=on", "--ssl_ca_file=" + files.CA, "--ssl_cert_file=" + files.Certificate, "--ssl_key_file=" + files.Key,
	}})
	server := "postgres://stale:hunter2@127.0.0.1:" + port + "/postgres?"
	store, err := Open(t.Context(), server+files.Query())
	require.NoError(t, err)
	defer store.Close()
	var encrypted bool
	require.NoError(
		t,
		store.pool.QueryRow(t.Context(), `SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()`).Scan(&encrypted),
	)
	require.True(t, encrypted)

	for url, says := range map[string]string{
		server + "sslmode=verify-full": "name a private CA with sslrootcert",
		server + others.Query():        "unknown authority",
		strings.Replace(server, "127.0.0.1", "localhost", 1) + files.Query(): "use a host name that is in its certificate",
		server + "sslrootcert=" + files.CA:                                   "client certificate",
		server + "sslrootcert=" + files.CA + ".missing":                      "no such file",
	} {
		_, err := Open(t.Context(), url)
		require.ErrorContains(t, err, says, url)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestAnotherMachineIsVerifiedUnlessTheURLSaysOtherwise(t *testing.T) {
	t.Setenv("PGSSLMODE", "")
	for url, verified := range map[string]bool{
		"postgres://db.example/stale":                  true,
		"postgres://db.example/stale?pool_max_conns=3": true,
		"postgres://localhost,db.example/stale":        true,
		"host=db.example dbname=stale":                 true,
		"postgres://db.example/stale?sslmode=disable":  false,
		"postgres://127.0.0.1/stale":                   false,
		"postgres:///stale?host=/run/postgresql":       false,
	} {
		config, err := poolConfig(url)
		require.NoError(t, err)
		tls := config.ConnConfig.TLSConfig
		require.Equal(t, verified, tls != nil && !tls.InsecureSkipVerify, url)
	}
}

func TestCommitsWaitForTheStandbyWhateverTheDefault(t *testing.T) {
	t.Parallel()
	url := dbtest.DatabaseURL(t)
	for given, want := range map[string]string{"off": "on", "local": "on", "remote_apply": "remote_apply"} {
		store, err := Open(t.Context(), url+"&synchronous_commit="+given)
		require.NoError(t, err)
		var setting string
		require.NoError(t, store.pool.QueryRow(t.Context(), `SHOW synchronous_commit`).Scan(&setting))
		store.Close()
		require.Equal(t, want, setting)
	}
}
