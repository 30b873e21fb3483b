package auth_test

import (
	"bytes"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"stale/handlers"
	"stale/handlers/auth/sso"
	"stale/handlers/handlertest"
	"stale/handlers/web/webtest"
	"stale/memory"
	"stale/memory/access"
)

const jo = "jo@example.com"

// issuer is an OpenID Connect server that can be made to misbehave.
type issuer struct {
	*mockoidc.MockOIDC

	// meddle sees each request first, and may change it.
	meddle atomic.Pointer[func(*http.Request)]
}

func newIssuer(t *testing.T) *issuer {
	t.Helper()
	server, err := mockoidc.NewServer(nil)
	require.NoError(t, err)
	i := &issuer{MockOIDC: server}
	var oneAtATime sync.Mutex
	require.NoError(t, i.AddMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			if meddle := i.meddle.Load(); meddle != nil {
				(*meddle)(r)
			}
			next.ServeHTTP(w, r)
		})
	}))
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, i.Start(listener, nil))
	t.Cleanup(func() { _ = i.Server.Close() })
	return i
}

func (i *issuer) as(kind sso.Kind) func(*handlers.Config) {
	return func(config *handlers.Config) {
		config.Auth.Providers = append(
			config.Auth.Providers,
			sso.Config{Kind: kind, Label: "Okta", Issuer: i.Issuer(), ClientID: i.ClientID, ClientSecret: i.ClientSecret},
		)
	}
}

func (i *issuer) expect(email string) {
	i.QueueUser(&mockoidc.MockUser{Subject: email, Email: email, EmailVerified: true})
}

func allowDomain(config *handlers.Config) {
	config.Auth.Domains = []access.Domain{{Name: "example.com", Slug: handlertest.Slug, Role: memory.Member}}
}

// swapping changes one parameter of the request for authorization.
func swapping(name, value string) func(*http.Request) {
	return func(r *http.Request) {
		if query := r.URL.Query(); query.Has(name) {
			query.Set(name, value)
			r.URL.RawQuery = query.Encode()
		}
	}
}

// signingWith makes the server sign its tokens with a key that it does not publish, under the id of one that it does.
func (i *issuer) signingWith(t *testing.T) func(*http.Request) {
	t.Helper()
	published := i.Keypair
	forged, err := mockoidc.RandomKeypair(2048)
	require.NoError(t, err)
	forged.Kid, err = published.KeyID()
	require.NoError(t, err)
	return func(r *http.Request) {
		i.Keypair = published
		if r.URL.Path == mockoidc.TokenEndpoint {
			i.Keypair = forged
		}
	}
}

func TestSingleSignOnInABrowser(t *testing.T) {
	provider := newIssuer(t)
	s := handlertest.New(t, provider.as(sso.OIDC), allowDomain)
	b := webtest.New(t, s.URL)
	b.AllowErrors("403")
	asked := handlertest.Path("/memory?query=renewal")
	try := func(user *mockoidc.MockUser, meddle func(*http.Request)) {
		provider.QueueUser(user)
		provider.meddle.Store(&meddle)
		b.Go(asked)
		b.Click("Continue with Okta")
	}
	verified, honest := &mockoidc.MockUser{Subject: "1", Email: jo, EmailVerified: true}, func(*http.Request) {}

	for _, refusal := range []struct {
		user   *mockoidc.MockUser
		meddle func(*http.Request)
		says   string
	}{
		{verified, swapping("state", "planted"), "was not started in this browser"},
		{verified, swapping("nonce", "replayed"), "belongs to a different sign-in"},
		{verified, swapping("code_challenge", oauth2.S256ChallengeFromVerifier("stolen")), "could not confirm this sign-in"},
		{verified, provider.signingWith(t), "its signature, audience or dates are wrong"},
		{&mockoidc.MockUser{Subject: "1", Email: jo}, honest, "has not verified your email address"},
		{&mockoidc.MockUser{Subject: "2", Email: "eve@elsewhere.example", EmailVerified: true}, honest, "has no access to Stale"},
	} {
		try(refusal.user, refusal.meddle)
		b.WaitText(refusal.says)
		require.Equal(t, "That sign-in did not work", b.Text("h1"))
	}
	inspect(t, b, "sso-refused")
	b.Click("Back to sign in")
	b.WaitText("Forgot your password?")
	inspect(t, b, "sign-in")

	try(verified, honest)
	b.WaitURL(asked)
	b.Go("/account")
	b.WaitText("Signed in with Okta")
	require.Zero(t, b.Count("input[type=password]"))
}

func TestConnectingAProviderInABrowser(t *testing.T) {
	provider := newIssuer(t)
	s := handlertest.New(t, provider.as(sso.OIDC))
	s.SignIn(handlertest.Email)
	b := s.Browser(handlertest.Email)
	b.AllowErrors("400")
	b.Go("/account")
	b.Click("Connect Okta")
	b.Fill("Confirm your password", "not it")
	b.Press("Enter")
	b.WaitText("That is not your current password.")
	inspect(t, b, "account")
	b.Fill("Confirm your password", handlertest.Password)
	b.Press("Enter")
	b.WaitText("Continue to Okta")
	inspect(t, b, "connect")
	provider.expect("ana@home.example")
	b.Click("Continue to Okta")
	b.WaitText("Connected as ana@home.example")

	provider.expect("ana@home.example")
	other := handlertest.NewClient(t, s.URL)
	require.Equal(t, handlertest.Path(""), other.Get("/auth/oidc").Path)
	b.Click("End all other sessions")
	b.WaitText("You are signed out everywhere else.")
	require.Equal(t, "/login", other.Get("/").Path)
}

// tokenOf is a user whose ID token holds exactly these claims besides the required ones.
type tokenOf struct {
	mockoidc.MockUser

	claims jwt.MapClaims
}

func (u *tokenOf) Claims(_ []string, base *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	claims := jwt.MapClaims{
		"iss":            base.Issuer,
		"aud":            base.Audience,
		"sub":            u.Subject,
		"exp":            base.ExpiresAt,
		"nonce":          base.Nonce,
		"email":          u.Email,
		"email_verified": true,
		"hd":             "example.com",
	}
	for name, value := range u.claims {
		claims[name] = value
		if value == nil {
			delete(claims, name)
		}
	}
	return claims, nil
}

// syncLog is a log that a test can read while the server writes it.
type syncLog struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *syncLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *syncLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func (l *syncLog) capture(config *handlers.Config) {
	config.Log = slog.New(slog.NewTextHandler(l, &slog.HandlerOptions{Level: slog.LevelDebug}))
	config.Auth.Log = config.Log
}

func TestEachClaimOfAnIDTokenIsChecked(t *testing.T) {
	provider, log := newIssuer(t), &syncLog{}
	s := handlertest.New(t, provider.as(sso.Google), allowDomain, log.capture)
	status := func(claims jwt.MapClaims) int {
		provider.QueueUser(&tokenOf{mockoidc.MockUser{Subject: "1", Email: jo}, claims})
		return handlertest.NewClient(t, s.URL).Get("/auth/google").Status
	}
	for _, claims := range []jwt.MapClaims{
		{"exp": nil}, {"exp": time.Now().Add(-time.Hour).Unix()}, {"aud": "another client"}, {"iss": "https://other.example"},
		{"nonce": nil}, {"sub": nil}, {"email_verified": "false"}, {"email_verified": nil}, {"hd": nil},
	} {
		require.Equal(t, http.StatusForbidden, status(claims), claims)
	}
	provider.QueueCode("the-code")
	provider.meddle.Store(new(func(r *http.Request) {
		if r.URL.Path == mockoidc.TokenEndpoint {
			provider.QueueError(
				&mockoidc.ServerError{
					Code:        http.StatusBadRequest,
					Error:       "invalid_grant",
					Description: "the-code " + provider.ClientSecret,
				},
			)
		}
	}))
	require.Equal(t, http.StatusForbidden, status(nil))
	provider.meddle.Store(nil)
	require.Equal(t, http.StatusOK, status(jwt.MapClaims{"email_verified": "true"}))

	require.Contains(t, log.String(), "invalid_grant")
	for _, secret := range []string{"the-code", provider.ClientSecret, "eyJ"} {
		require.NotContains(t, log.String(), secret)
	}
}

func TestTheStateIsNeverTheCallers(t *testing.T) {
	provider := newIssuer(t)
	s := handlertest.New(t, provider.as(sso.OIDC), provider.as(sso.Google), allowDomain)
	client := unfollowing(handlertest.NewClient(t, s.URL))
	begin := func() url.Values {
		sent, err := url.Parse(
			client.Get("/auth/oidc?state=planted&provider=google").Expect(http.StatusSeeOther).Header.Get("Location"),
		)
		require.NoError(t, err)
		return sent.Query()
	}
	first, second := begin(), begin()
	for _, name := range []string{"state", "nonce", "code_challenge"} {
		require.NotEqual(t, first.Get(name), second.Get(name), name)
	}
	require.Equal(t, s.URL+"/auth/oidc/callback", second.Get("redirect_uri"))
	for _, callback := range []string{"/auth/google/callback?code=1&state=" + second.Get("state"), "/auth/oidc/callback?code=1&state="} {
		require.Contains(t, client.Get(callback).Expect(http.StatusForbidden).Body, "not started in this browser")
	}
	require.Contains(
		t, client.Get("/auth/oidc/callback?error=access_denied&state="+begin().Get("state")).Body, "cancelled",
	)
}

func TestWithPasswordsOff(t *testing.T) {
	provider := newIssuer(t)
	s := handlertest.New(t, provider.as(sso.OIDC), func(config *handlers.Config) { config.Auth.NoPasswords = true })
	client := handlertest.NewClient(t, s.URL)
	require.NotContains(t, client.Get("/login").Body, `type="password"`)
	client.Post("/login", credentials(handlertest.Email)).Expect(http.StatusForbidden)

	link, err := s.Access.Invite(t.Context(), s.Reviewer, jo, memory.Viewer)
	require.NoError(t, err)
	link = strings.TrimPrefix(link, s.URL)
	client.Post(link, credentials(jo)).Expect(http.StatusForbidden)
	provider.expect(jo)
	require.Contains(t, client.Get("/auth/oidc?next="+link).Body, "Accept invitation")
	require.Equal(t, handlertest.Path(""), client.Post(link, nil).Expect(http.StatusOK).Path)

	held := handlertest.NewClient(t, s.URL)
	withPasswords := handlertest.NewClient(t, anotherServer(t, s, func(*handlers.Config) {}).URL)
	withPasswords.HTTP.Jar = held.HTTP.Jar
	withPasswords.Post("/login", credentials(handlertest.Email)).Expect(http.StatusOK)
	held.API(http.MethodGet, "/overview", "").Expect(http.StatusUnauthorized)
	withPasswords.API(http.MethodGet, "/overview", "").Expect(http.StatusOK)
}

func TestAProviderThatIsDownIsNamed(t *testing.T) {
	provider := newIssuer(t)
	s := handlertest.New(t, provider.as(sso.OIDC), allowDomain)
	provider.QueueError(&mockoidc.ServerError{Code: http.StatusBadGateway, Error: "down"})
	client := handlertest.NewClient(t, s.URL)
	require.Contains(
		t, client.Get("/auth/oidc").Expect(http.StatusServiceUnavailable).Body, "could not get an answer from Okta",
	)
	provider.expect(jo)
	require.Equal(t, handlertest.Path(""), client.Get("/auth/oidc").Path)
}

func TestGitHubNeedsAVerifiedPrimaryAddress(t *testing.T) {
	var challenge, addresses atomic.Value
	mux := http.NewServeMux()
	answer := func(w http.ResponseWriter, body any) {
		w.Header().Set("Content-Type", "application/json")
		text, _ := body.(string)
		_, _ = w.Write([]byte(text))
	}
	mux.HandleFunc("/login/oauth/authorize", func(w http.ResponseWriter, r *http.Request) {
		challenge.Store(r.FormValue("code_challenge"))
		//nolint:gosec // It stands in for GitHub.
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=1&state="+r.FormValue("state"), http.StatusFound)
	})
	mux.HandleFunc("/login/oauth/access_token", func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, challenge.Load(), oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")))
		answer(w, `{"access_token": "t", "token_type": "bearer"}`)
	})
	mux.HandleFunc(
		"/api/v3/user",
		func(w http.ResponseWriter, _ *http.Request) { answer(w, `{"id": 7, "email": "cfo@example.com"}`) },
	)
	mux.HandleFunc("/api/v3/user/emails", func(w http.ResponseWriter, _ *http.Request) { answer(w, addresses.Load()) })
	github := httptest.NewServer(mux)
	defer github.Close()
	s := handlertest.New(t, allowDomain, func(config *handlers.Config) {
		config.Auth.Providers = []sso.Config{{Kind: sso.GitHub, Issuer: github.URL, ClientID: "id", ClientSecret: "secret"}}
	})
	client := handlertest.NewClient(t, s.URL)

	addresses.Store(`[{"email": "jo@example.com", "primary": true, "verified": false}]`)
	require.Contains(t, client.Get("/auth/github").Expect(http.StatusForbidden).Body, "GitHub has not verified")
	addresses.Store(`[{"email": "cfo@example.com"}, {"email": "jo@example.com", "primary": true, "verified": true}]`)
	require.Contains(t, client.Get("/auth/github?next=/account").Expect(http.StatusOK).Body, "Connected as "+jo)
}
