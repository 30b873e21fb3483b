package auth_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"stale/handlers"
	"stale/handlers/auth"
	"stale/handlers/auth/sso"
	"stale/handlers/handlertest"
	"stale/memory"
	"stale/memory/access"
)

func TestMain(m *testing.M) { handlertest.Main(m) }

func credentials(email string) url.Values {
	return url.Values{"email": {email}, "password": {handlertest.Password}}
}

func unfollowing(client *handlertest.Client) *handlertest.Client {
	client.HTTP.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return client
}

// anotherServer serves the same stores under another configuration.
func anotherServer(t *testing.T, s *handlertest.Server, configure func(*handlers.Config)) *httptest.Server {
	t.Helper()
	config := handlers.Config{
		Memory: s.Services, Access: s.Access, Integrations: s.Integrations, Notify: s.Notify,
		Auth: auth.Options{BaseURL: s.URL},
	}
	new(syncLog).capture(&config)
	configure(&config)
	router, err := handlers.New(config)
	require.NoError(t, err)
	server := httptest.NewServer(router)
	t.Cleanup(server.Close)
	return server
}

func TestSigningInLandsOnlyOnThisSite(t *testing.T) {
	s := handlertest.New(t)
	client := unfollowing(handlertest.NewClient(t, s.URL))
	const asked = "/w/acme/memory?query=a%26b"
	require.Equal(t, "/login?next="+url.QueryEscape(asked), client.Get(asked).Header.Get("Location"))
	for next, want := range map[string]string{
		asked: asked, "": "/", "https://evil.example": "/", "//evil.example": "/", `/\evil.example`: "/", "/\t/evil.example": "/", "javascript:alert(1)": "/",
	} {
		form := credentials(handlertest.Email)
		form.Set("next", next)
		require.Equal(t, want, client.Post("/login", form).Expect(http.StatusSeeOther).Header.Get("Location"), next)
		require.Equal(t, want, client.Get("/login?next="+url.QueryEscape(next)).Header.Get("Location"), next)
	}
}

func TestSigningOutEndsTheSessionItself(t *testing.T) {
	s := handlertest.New(t)
	client := unfollowing(handlertest.NewClient(t, s.URL))
	cookie, err := http.ParseSetCookie(client.Post("/login", credentials(handlertest.Email)).Header.Get("Set-Cookie"))
	require.NoError(t, err)
	require.Equal(
		t, []any{"stale_session", true, false, http.SameSiteLaxMode},
		[]any{cookie.Name, cookie.HttpOnly, cookie.Secure, cookie.SameSite},
	)

	copied := handlertest.NewClient(t, anotherServer(t, s, func(*handlers.Config) {}).URL)
	copied.Header.Set("Cookie", cookie.Name+"="+cookie.Value)
	copied.API(http.MethodGet, "/overview", "").Expect(http.StatusOK)
	client.Post("/logout", nil).Expect(http.StatusSeeOther)
	copied.API(http.MethodGet, "/overview", "").Expect(http.StatusUnauthorized)
	copied.Header.Set("HX-Request", "true")
	copied.Get(handlertest.Path("")).Expect(http.StatusUnauthorized)
}

func TestAHeaderNeverFallsBackToTheCookie(t *testing.T) {
	s := handlertest.New(t)
	client := s.SignIn(handlertest.Email)
	const change = `{"auto_apply": "never"}`
	for header, status := range map[string]int{"Bearer " + s.Key: 403, "Bearer sk_wrong": 401, "Basic YTpi": 401, "": 401} {
		client.Header.Set("Authorization", header)
		client.API(http.MethodPatch, "/settings", change).Expect(status)
	}
	client.Header.Del("Authorization")
	client.API(http.MethodPatch, "/settings", change).Expect(http.StatusOK)

	_, err := s.Access.AddUser(t.Context(), "beta", handlertest.Email, "", memory.Viewer)
	require.NoError(t, err)
	for slug, status := range map[string]int{"": 400, "beta": 403, "gamma": 404, "acme": 200} {
		client.Header.Set("X-Stale-Workspace", slug)
		client.API(http.MethodPatch, "/settings", change).Expect(status)
	}
}

func TestForwardedAddressesCountOnlyFromListedProxies(t *testing.T) {
	s := handlertest.New(t)
	guess := func(server, email, from string) int {
		client := handlertest.NewClient(t, server)
		client.Header.Set("X-Forwarded-For", from)
		client.Header.Set("X-Real-IP", from)
		return client.Post("/login", url.Values{"email": {email}, "password": {"a guess"}}).Status
	}
	proxied := anotherServer(
		t, s, func(config *handlers.Config) { config.Auth.TrustedProxies = []string{"127.0.0.1", "10.0.0.0/8"} },
	).URL
	for i := range access.AttemptsPerClient {
		require.Equal(t, http.StatusUnauthorized, guess(s.URL, jo, fmt.Sprintf("192.0.2.%d", i)))
		require.Equal(t, http.StatusUnauthorized, guess(proxied, jo, fmt.Sprintf("192.0.2.%d, 198.51.100.1, 10.0.0.1", i)))
	}
	require.Equal(t, http.StatusTooManyRequests, guess(s.URL, jo, "192.0.2.99"))
	require.Equal(t, http.StatusTooManyRequests, guess(proxied, jo, "198.51.100.1"))
	require.Equal(t, http.StatusUnauthorized, guess(proxied, jo, "198.51.100.2"))
}

func TestALoopbackServerAnswersOnlyToKnownNames(t *testing.T) {
	s := handlertest.New(t)
	server := anotherServer(t, s, func(config *handlers.Config) { config.Auth.BaseURL = "https://stale.example.com" })
	for host, status := range map[string]int{"Stale.example.com": 200, "localhost:1": 200, "[::1]:1": 200, "rebound.example": 403, "localhost.rebound.example": 403} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+"/login", nil)
		require.NoError(t, err)
		request.Host = host
		response, err := server.Client().Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		require.Equal(t, status, response.StatusCode, host)
	}
}

type withKey struct {
	http.RoundTripper

	key string
}

func (w withKey) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+w.key)
	return w.RoundTripper.RoundTrip(r)
}

func TestBehindATLSProxy(t *testing.T) {
	const public = "https://stale.example.com"
	s := handlertest.New(t)
	upstream, err := url.Parse(anotherServer(t, s, func(config *handlers.Config) { config.Auth.BaseURL = public }).URL)
	require.NoError(t, err)
	for _, host := range []string{"stale.example.com", upstream.Host} {
		proxy := httptest.NewTLSServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(upstream)
			r.SetXForwarded()
			r.Out.Host = host
		}})
		t.Cleanup(proxy.Close)
		client := unfollowing(handlertest.NewClient(t, proxy.URL))
		client.HTTP.Transport = proxy.Client().Transport
		client.Header.Set("Origin", public)
		signedIn := client.Post("/login", credentials(handlertest.Email)).Expect(http.StatusSeeOther)
		cookies := signedIn.Header.Values("Set-Cookie")
		require.Len(t, cookies, 2)
		for _, cookie := range cookies {
			require.Regexp(t, `^__Host-.*; Path=/; .*HttpOnly; Secure; SameSite=Lax$`, cookie)
		}
		client.Header.Set("X-Forwarded-Host", "evil.example")
		created := client.Post(handlertest.Path("/settings/agents"), url.Values{"agent": {"billing"}, "role": {"member"}})
		created.Expect(http.StatusOK)
		require.Contains(t, created.Body, public+"/api/mcp")

		transport := &sdk.StreamableClientTransport{
			Endpoint:   proxy.URL + "/api/mcp",
			HTTPClient: &http.Client{Transport: withKey{proxy.Client().Transport, s.Key}},
		}
		agent := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil)
		session, err := agent.Connect(t.Context(), transport, nil)
		require.NoError(t, err)
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "memory_overview"})
		require.NoError(t, err)
		require.False(t, result.IsError)
		require.NoError(t, session.Close())
	}
}

func TestAFaultLogsNoSecret(t *testing.T) {
	log := &syncLog{}
	s := handlertest.New(t, log.capture)
	link, err := s.Access.Invite(t.Context(), s.Reviewer, jo, memory.Member)
	require.NoError(t, err)
	broken := anotherServer(t, s, func(config *handlers.Config) {
		log.capture(config)
		config.Access = access.New(struct{ access.Store }{}, s.Services, access.Options{})
	})
	client, link := handlertest.NewClient(t, broken.URL), link[len(s.URL):]
	client.Get(link).Expect(http.StatusServiceUnavailable)
	client.Post("/login", credentials(handlertest.Email)).Expect(http.StatusServiceUnavailable)
	client.Header.Set("Authorization", "Bearer "+s.Key)
	client.API(http.MethodGet, "/overview", "").Expect(http.StatusServiceUnavailable)
	require.Contains(t, log.String(), "/invitations/:token")
	for _, secret := range []string{link, handlertest.Password, s.Key} {
		require.NotContains(t, log.String(), secret)
	}
}

func TestAnUnusableConfigurationIsRefused(t *testing.T) {
	keys := access.New(nil, nil, access.Options{})
	for says, options := range map[string]auth.Options{
		"need single sign-on":    {NoPasswords: true},
		"--google-client-secret": {Providers: []sso.Config{{Kind: sso.Google, ClientID: "id"}}},
		"starting with https://": {Providers: []sso.Config{{Kind: sso.OIDC, ClientID: "id", ClientSecret: "s", Issuer: "http://id.example"}}},
		"neither an IP address":  {TrustedProxies: []string{"nginx"}},
	} {
		_, err := auth.New(keys, nil, nil, options)
		require.ErrorContains(t, err, says)
	}
}
