package sso

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/markbates/goth"
	"github.com/markbates/goth/providers/openidConnect"
	"golang.org/x/oauth2"

	"stale/memory"
	"stale/memory/access"
)

// openID also serves Google, whose own goth provider cannot send a PKCE verifier.
type openID struct {
	endpoint

	known atomic.Pointer[discovered]
}

type discovered struct {
	flow   *openidConnect.Provider
	issuer *oidc.Provider
}

// discover goes through go-oidc, which takes a deadline and checks that the issuer is the one configured.
func (o *openID) discover(ctx context.Context) (*discovered, error) {
	if known := o.known.Load(); known != nil {
		return known, nil
	}
	issuer, err := oidc.NewProvider(oidc.ClientContext(ctx, o.client), o.Issuer)
	if err != nil {
		return nil, o.unreachable(err)
	}
	at := issuer.Endpoint()
	flow, err := openidConnect.NewCustomisedURL(
		o.ClientID, o.ClientSecret, o.callback, at.AuthURL, at.TokenURL, o.Issuer, "", "", oidc.ScopeOpenID, "email",
	)
	if err != nil {
		return nil, err
	}
	flow.HTTPClient = o.client
	known := &discovered{flow, issuer}
	o.known.Store(known)
	return known, nil
}

func (o *openID) provider(ctx context.Context) (goth.Provider, error) {
	known, err := o.discover(ctx)
	if err != nil {
		return nil, err
	}
	return known.flow, nil
}

type addressClaims struct {
	Email    string     `json:"email"`
	Verified *looseBool `json:"email_verified"`
	// DomainVerified is what Microsoft Entra sends instead, when the owner of the address's domain stands behind it.
	DomainVerified *looseBool `json:"xms_edov"`
	// HostedDomain is set by Google for an account that an organization manages.
	HostedDomain string `json:"hd"`
}

// looseBool is a boolean that some providers send as a string or a digit.
type looseBool bool

func (t *looseBool) UnmarshalJSON(data []byte) error {
	text := strings.Trim(string(data), `"`)
	*t = text == "true" || text == "1"
	return nil
}

func (o *openID) redeem(ctx context.Context, code string, attempt Attempt) (none access.Claim, err error) {
	known, err := o.discover(ctx)
	if err != nil {
		return none, err
	}
	session := &openidConnect.Session{}
	_, err = session.Authorize(known.flow, url.Values{"code": {code}, "code_verifier": {attempt.Verifier}})
	if err != nil {
		return none, o.notRedeemed(err)
	}
	ctx = oidc.ClientContext(ctx, o.client)
	token, err := known.issuer.Verifier(&oidc.Config{ClientID: o.ClientID}).Verify(ctx, session.IDToken)
	var claims addressClaims
	if err == nil {
		err = token.Claims(&claims)
	}
	if err != nil {
		return none, failed(
			memory.Forbidden, err,
			"The answer from %s could not be verified: its signature, audience or dates are wrong. Tell whoever runs Stale.",
			o.Label,
		)
	}
	if !same(attempt.Nonce, token.Nonce) {
		return none, failed(
			memory.Forbidden, errors.New("the nonce is wrong"),
			"The answer from %s belongs to a different sign-in. Start again here.", o.Label,
		)
	}
	claims.Verified = cmp.Or(claims.Verified, claims.DomainVerified)
	if (claims.Email == "" || claims.Verified == nil) && known.issuer.UserInfoEndpoint() != "" {
		info, err := known.issuer.UserInfo(ctx, oauth2.StaticTokenSource(&oauth2.Token{AccessToken: session.AccessToken}))
		if err != nil || info.Subject != token.Subject {
			return none, o.unreachable(errors.New("the userinfo endpoint failed, or described another subject"))
		}
		claims.Email = info.Email
		claims.Verified = new(looseBool(info.EmailVerified))
	}
	return access.Claim{
		Subject: token.Subject, Email: claims.Email, Verified: claims.Verified != nil && bool(*claims.Verified),
		// Anyone can keep a personal Google account on the address of a job they have left.
		Personal: o.Kind == Google && strings.TrimSpace(claims.HostedDomain) == "",
	}, nil
}
