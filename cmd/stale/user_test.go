package main

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"stale/db/dbtest"
	"stale/handlers/handlertest"
)

func TestTheOperatorManagesAccessBesideARunningServer(t *testing.T) {
	s := handlertest.NewEmpty(t)
	stores := []string{
		"--data",
		t.TempDir(),
		"--database-url",
		s.Stores.DatabaseURL,
		"--falkordb-url",
		dbtest.FalkorURL(t),
	}
	stale := func(input, command string) outcome {
		return runCommand(t, input, append(strings.Fields(command), stores...)...)
	}
	signIn := func(password string) handlertest.Response {
		return handlertest.NewClient(t, s.URL).Post("/login", url.Values{"email": {"jo@example.com"}, "password": {password}})
	}
	const add = "user add --workspace labs --email jo@example.com --role admin"
	require.ErrorContains(t, stale("short\n", add).err, "at least 8 characters")
	require.ErrorContains(t, stale("", "key create --workspace labs --name scout").err, "no workspace called labs")
	require.NoError(t, stale(" spaces count \r\n", add).err)
	require.Equal(t, "/w/labs", signIn(" spaces count ").Path)

	require.NoError(t, stale("no line break", "user reset-password --email jo@example.com").err)
	signIn(" spaces count ").Expect(http.StatusUnauthorized)
	signIn("no line break").Expect(http.StatusOK)

	key := stale("", "key create --workspace labs --name scout")
	require.Regexp(t, `^sk_\w{40}\n$`, key.out)
	require.Contains(t, key.notes, "stay tainted until a person trusts their source")
	s.WithKey(strings.TrimSpace(key.out)).API(http.MethodPost, "/sources", `{"name": "Web"}`).Expect(http.StatusOK)
	require.ErrorContains(t, stale("", "key create --workspace labs --name scout --vouch").err, "Use a new name")
	require.Empty(t, stale("", "key create --workspace labs --name billing --vouch").notes)

	require.ErrorContains(
		t,
		stale("", "user invite --workspace labs --email cy@example.com --role viewer --base-url stale.example.com").err,
		"such as https://",
	)
	link := stale("", "user invite --workspace labs --email cy@example.com --role viewer --base-url "+s.URL).out
	require.Contains(
		t, handlertest.NewClient(t, "").Get(strings.TrimSpace(link)).Expect(http.StatusOK).Body, "cy@example.com",
	)
}

func TestSignInFlagsReachTheServer(t *testing.T) {
	stores := []string{"--database-url", dbtest.DatabaseURL(t), "--falkordb-url", dbtest.FalkorURL(t)}
	serve := append([]string{"serve", "--listen", "127.0.0.1:0", "--data", t.TempDir()}, stores...)
	require.ErrorContains(
		t, runCommand(t, "", append(serve, "--oidc-issuer", "https://id.example")...).err, "--oidc-client-id",
	)
	require.ErrorContains(
		t, runCommand(t, "", append(serve, "--allow-domain", "example.com")...).err, "example.com=WORKSPACE",
	)

	for name, value := range map[string]string{
		"GITHUB_CLIENT_ID": "id", "GITHUB_CLIENT_SECRET": "hush", "NO_PASSWORDS": "true",
		"ALLOW_DOMAIN": "example.com=acme,example.org=acme:member", "TRUSTED_PROXY": "127.0.0.1,10.0.0.0/8",
	} {
		t.Setenv("STALE_"+name, value)
	}
	server := startServer(t, t.TempDir(), stores...)
	setup := handlertest.NewClient(t, "").Get(server.link(t)).Expect(http.StatusOK).Body
	require.Contains(t, setup, "Continue with GitHub")
	require.NotContains(t, setup, `type="password"`)
	require.NotContains(t, server.Printed, "hush")
	server.stop(t)
}
