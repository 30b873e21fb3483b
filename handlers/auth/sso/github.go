package sso

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/markbates/goth"
	"github.com/markbates/goth/providers/github"
	"golang.org/x/oauth2"

	"stale/memory/access"
)

const publicGitHub = "https://github.com"

type gitHub struct {
	endpoint

	flow *github.Provider
	// exchange redeems the code, since goth's GitHub provider cannot send a PKCE verifier.
	exchange  oauth2.Config
	emailsURL string
}

func newGitHub(to endpoint) *gitHub {
	site := strings.TrimSuffix(to.Issuer, "/")
	api := site + "/api/v3"
	if site == publicGitHub {
		api = "https://api.github.com"
	}
	at := oauth2.Endpoint{
		AuthURL:   site + "/login/oauth/authorize",
		TokenURL:  site + "/login/oauth/access_token",
		AuthStyle: oauth2.AuthStyleInParams,
	}
	g := &gitHub{endpoint: to, emailsURL: api + "/user/emails?per_page=100"}
	g.exchange = oauth2.Config{
		ClientID:     to.ClientID,
		ClientSecret: to.ClientSecret,
		RedirectURL:  to.callback,
		Endpoint:     at,
	}
	g.flow = github.NewCustomisedURL(
		to.ClientID, to.ClientSecret, to.callback, at.AuthURL, at.TokenURL, api+"/user", g.emailsURL, "user:email",
	)
	g.flow.HTTPClient = to.client
	return g
}

func (g *gitHub) provider(context.Context) (goth.Provider, error) { return g.flow, nil }

func (g *gitHub) redeem(ctx context.Context, code string, attempt Attempt) (none access.Claim, err error) {
	token, err := g.exchange.Exchange(
		context.WithValue(ctx, oauth2.HTTPClient, g.client), code, oauth2.VerifierOption(attempt.Verifier),
	)
	if err != nil {
		return none, g.notRedeemed(err)
	}
	// goth would give the profile's address, which comes with no word on whether it is verified.
	primary, err := g.primaryAddress(ctx, token)
	if err != nil {
		return none, g.unreachable(err)
	}
	user, err := g.flow.FetchUser(&github.Session{AccessToken: token.AccessToken})
	if err != nil && !errors.Is(err, github.ErrNoVerifiedGitHubPrimaryEmail) {
		return none, g.unreachable(err)
	}
	return access.Claim{Subject: user.UserID, Email: primary.Email, Verified: primary.Verified}, nil
}

type gitHubAddress struct {
	Email    string `json:"email"`
	Primary  bool   `json:"primary"`
	Verified bool   `json:"verified"`
}

func (g *gitHub) primaryAddress(ctx context.Context, token *oauth2.Token) (none gitHubAddress, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, g.emailsURL, nil)
	if err != nil {
		return none, err
	}
	token.SetAuthHeader(request)
	response, err := g.client.Do(request)
	if err != nil {
		return none, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return none, fmt.Errorf("the list of addresses answered %s", response.Status)
	}
	var addresses []gitHubAddress
	if err := json.UnmarshalRead(io.LimitReader(response.Body, 1<<20), &addresses); err != nil {
		return none, err
	}
	for _, address := range addresses {
		if address.Primary {
			return address, nil
		}
	}
	return none, nil
}
