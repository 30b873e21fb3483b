package connect_test

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/connect"
	"stale/memory/connect/connecttest"
)

func TestOnlyPublicAddressesAreAllowed(t *testing.T) {
	closed, opened := connect.NewNetwork(), connect.NewNetwork(netip.MustParsePrefix("10.1.0.0/16"))
	for address := range strings.FieldsSeq(`127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 169.254.1.1 100.64.0.1
		192.0.0.8 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fd00::1 fec0::1 ff02::1
		::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1:: 2001::1`) {
		assert.False(t, closed.Allows(netip.MustParseAddr(address)), address)
		assert.False(t, opened.Allows(netip.MustParseAddr(address)), address)
	}
	for address := range strings.FieldsSeq("1.2.3.4 172.32.0.1 100.128.0.1 2a00:1::1 ::ffff:1.2.3.4 64:ff9b::1.2.3.4") {
		assert.True(t, closed.Allows(netip.MustParseAddr(address)), address)
	}
	assert.True(t, opened.Allows(netip.MustParseAddr("::ffff:10.1.2.3")))
	assert.False(t, closed.Allows(netip.Addr{}))
}

func serving(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func apiAt(network *connect.Network, base string) *connect.API {
	return (&connect.Session{Network: network, Now: time.Now}).API(base, http.Header{"Authorization": {"Bearer token"}})
}

func TestTheAddressThatIsDialledIsTheOneChecked(t *testing.T) {
	var reached atomic.Int32
	base := serving(t, func(http.ResponseWriter, *http.Request) { reached.Add(1) })
	for _, base := range []string{base, strings.Replace(base, "127.0.0.1", "localhost", 1)} {
		_, err := apiAt(connect.NewNetwork(), base).Do(t.Context(), http.MethodGet, "/private?key=hush", "", nil)
		require.ErrorContains(t, err, "--allow-network")
		assert.NotContains(t, err.Error(), "hush")
	}
	assert.Zero(t, reached.Load())
	_, err := apiAt(connecttest.Loopback(), base).Do(t.Context(), http.MethodGet, "/", "", nil)
	require.NoError(t, err)
}

func TestCredentialsGoOnlyToTheirOwnService(t *testing.T) {
	show := func(w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusTemporaryRedirect) //nolint:gosec // The test says where.
		} else if r.Header.Get("Authorization") != "" {
			_, _ = w.Write([]byte("signed in"))
		}
	}
	home, away := serving(t, show), serving(t, show)
	api := apiAt(connecttest.Loopback(), home)
	for target, want := range map[string]string{"/": "signed in", home + "/next": "signed in", "/?to=/moved": "signed in", "/?to=" + away: "", "/?to=" + away + "/?to=" + home: ""} {
		answer, err := api.Do(t.Context(), http.MethodGet, target, "", nil)
		require.NoError(t, err, target)
		assert.Equal(t, want, string(answer.Body), target)
	}
	for _, target := range []string{away + "/next", home + "@" + strings.TrimPrefix(away, "http://"), strings.Replace(home, "http", "https", 1)} {
		_, err := api.Do(t.Context(), http.MethodGet, target, "", nil)
		require.ErrorContains(t, err, "outside the service", target)
	}
	_, err := api.Do(t.Context(), http.MethodPost, "/?to="+away, "text/plain", []byte("client_secret=hush"))
	require.ErrorContains(t, err, "307")
}

func TestRetryAfterIsSecondsOrADate(t *testing.T) {
	now := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"7": 7 * time.Second, "": time.Minute, "-1": time.Minute, "99999999999999999999": time.Minute, now.Add(time.Hour).Format(http.TimeFormat): time.Hour,
	} {
		assert.Equal(t, want, connect.RetryAfter(http.Header{"Retry-After": {value}}, now), value)
	}
}
