// Package sso signs people in through Google, GitHub or an OpenID Connect provider. It uses goth's
// providers, and adds what they leave out: state, PKCE, the ID token's signature and its nonce.
package sso

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/markbates/goth"
	"golang.org/x/oauth2"

	"stale/memory"
	"stale/memory/access"
)

// Kind is also a provider's name in its addresses: /auth/KIND and /auth/KIND/callback.
type Kind string

const (
	Google Kind = "google"
	GitHub Kind = "github"
	OIDC   Kind = "oidc"
)

type Config struct {
	Kind                   Kind
	ClientID, ClientSecret string
	// Issuer is required for OIDC. For GitHub it is the address of an Enterprise Server.
	Issuer string
	Label  string
}

var defaults = map[Kind]Config{
	Google: {Label: "Google", Issuer: "https://accounts.google.com"},
	GitHub: {Label: "GitHub", Issuer: publicGitHub},
	OIDC:   {Label: "single sign-on"},
}

const patience = 10 * time.Second

// protocol is the part of a sign-in that differs between providers.
type protocol interface {
	provider(ctx context.Context) (goth.Provider, error)
	redeem(ctx context.Context, code string, attempt Attempt) (access.Claim, error)
}

type Provider struct {
	Config

	protocol protocol
}

// New contacts nobody, so a provider that is down does not stop Stale from starting.
func New(config Config, baseURL string) (*Provider, error) {
	config.Label = cmp.Or(config.Label, defaults[config.Kind].Label)
	config.Issuer = cmp.Or(config.Issuer, defaults[config.Kind].Issuer)
	if config.ClientID == "" || config.ClientSecret == "" {
		return nil, fmt.Errorf(
			"signing in with %s needs both --%s-client-id and --%[2]s-client-secret", config.Label, config.Kind,
		)
	}
	if !protected(config.Issuer) {
		return nil, fmt.Errorf(
			"signing in with %s needs the provider's address, starting with https://, and was given %q", config.Label,
			config.Issuer,
		)
	}
	to := endpoint{config, baseURL + "/auth/" + string(config.Kind) + "/callback", &http.Client{Timeout: patience}}
	if config.Kind == GitHub {
		return &Provider{config, newGitHub(to)}, nil
	}
	return &Provider{config, &openID{endpoint: to}}, nil
}

type endpoint struct {
	Config

	callback string
	client   *http.Client
}

// protected reports whether an address is safe from someone on the network who answers in its place.
func protected(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return false
	}
	return u.Scheme == "https" ||
		u.Scheme == "http" && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

// Attempt is what the browser must keep, unread and unchanged, until it comes back.
type Attempt struct {
	Kind                   Kind
	State, Nonce, Verifier string
}

// Failure is a sign-in that did not work. Its cause is for the log, and holds no token.
type Failure struct {
	Refusal *memory.Error
	Cause   error
}

func (f *Failure) Error() string { return f.Refusal.Message }

func (f *Failure) Unwrap() error { return f.Refusal }

func failed(code memory.Code, cause error, format string, args ...any) error {
	// The body of a token endpoint's refusal may repeat the code or the client's secret.
	if answer, ok := errors.AsType[*oauth2.RetrieveError](cause); ok {
		cause = fmt.Errorf("the token endpoint answered %s: %.40q", answer.Response.Status, answer.ErrorCode)
	}
	return &Failure{memory.Errorf(code, format, args...), cause}
}

func (e endpoint) unreachable(cause error) error {
	return failed(
		memory.Unavailable, cause,
		"Stale could not get an answer from %s. Try again shortly, and tell whoever runs Stale if it goes on.",
		e.Label,
	)
}

func (e endpoint) notRedeemed(cause error) error {
	if _, answered := errors.AsType[*oauth2.RetrieveError](cause); !answered {
		return e.unreachable(cause)
	}
	return failed(
		memory.Forbidden, cause,
		"Stale could not confirm this sign-in with %s. Try again, and tell whoever runs Stale if it goes on.", e.Label,
	)
}

// Begin returns where to send the browser.
func (p *Provider) Begin(ctx context.Context) (string, Attempt, error) {
	attempt := Attempt{Kind: p.Kind, State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	provider, err := p.protocol.provider(ctx)
	if err != nil {
		return "", attempt, err
	}
	session, err := provider.BeginAuth(attempt.State)
	if err != nil {
		return "", attempt, err
	}
	address, err := session.GetAuthURL()
	// The address always has a query, since it carries the state.
	return address + "&" + url.Values{
		"nonce": {
			attempt.Nonce,
		},
		"code_challenge":        {oauth2.S256ChallengeFromVerifier(attempt.Verifier)},
		"code_challenge_method": {"S256"},
	}.Encode(), attempt, err
}

// Finish reads the provider's answer. Of that query, only the code is passed on.
func (p *Provider) Finish(ctx context.Context, attempt Attempt, answer url.Values) (access.Claim, error) {
	if attempt.Kind != p.Kind || !same(attempt.State, answer.Get("state")) {
		return access.Claim{}, failed(
			memory.Forbidden, errors.New("the state is wrong or missing"),
			"This sign-in was not started in this browser, or took more than ten minutes. Start it again here.",
		)
	}
	if answer.Has("error") || answer.Get("code") == "" {
		return access.Claim{}, failed(
			memory.Forbidden, fmt.Errorf("the provider answered %.40q", answer.Get("error")),
			"The sign-in was cancelled, or refused by %s. Try again, or ask whoever manages your account there.",
			p.Label,
		)
	}
	claim, err := p.protocol.redeem(ctx, answer.Get("code"), attempt)
	claim.Issuer = p.Issuer
	claim.Label = p.Label
	return claim, err
}

func same(kept, given string) bool {
	return kept != "" && subtle.ConstantTimeCompare([]byte(kept), []byte(given)) == 1
}
