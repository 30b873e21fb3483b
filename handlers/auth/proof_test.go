package auth_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"
	"github.com/stretchr/testify/require"

	"stale/handlers/auth/sso"
	"stale/handlers/handlertest"
	"stale/handlers/web/webtest"
	"stale/memory"
)

// entraUser has no email_verified, which Microsoft Entra never sends.
func entraUser(email string, domainVerified any) *tokenOf {
	claims := jwt.MapClaims{"email_verified": nil, "hd": nil, "xms_edov": domainVerified}
	return &tokenOf{mockoidc.MockUser{Subject: email, Email: email}, claims}
}

func TestEntraAdmitsANewcomerOnlyWithAVerifiedDomain(t *testing.T) {
	provider := newIssuer(t)
	s := handlertest.New(t, provider.as(sso.OIDC), allowDomain)
	link, err := s.Access.Invite(t.Context(), s.Reviewer, jo, memory.Admin)
	require.NoError(t, err)
	arrive := func(user *tokenOf) handlertest.Response {
		provider.QueueUser(user)
		return handlertest.NewClient(t, s.URL).Get("/auth/oidc?next=" + strings.TrimPrefix(link, s.URL))
	}
	denied := entraUser(jo, true)
	denied.claims["email_verified"] = false
	for _, user := range []*tokenOf{
		entraUser(jo, nil), entraUser(jo, false), entraUser(jo, "0"), denied, entraUser(handlertest.Email, false),
	} {
		require.Contains(t, arrive(user).Expect(http.StatusForbidden).Body, "has not verified", user.claims)
	}
	require.Contains(t, arrive(entraUser(jo, true)).Body, "Accept invitation")
	require.Contains(t, arrive(entraUser("di@example.com", "1")).Body, "Signed in as di@example.com")
}

func TestAConnectedProviderNeedsNoVerifiedAddress(t *testing.T) {
	provider := newIssuer(t)
	s := handlertest.New(t, provider.as(sso.OIDC))
	b := s.Browser(handlertest.Email)
	b.Go("/account")
	b.Click("Connect Okta")
	b.Fill("Confirm your password", handlertest.Password)
	b.Press("Enter")
	provider.QueueUser(entraUser(jo, nil))
	b.Click("Continue to Okta")
	b.WaitText("Disconnect Okta")

	provider.QueueUser(entraUser(jo, nil))
	require.Equal(t, handlertest.Path(""), handlertest.NewClient(t, s.URL).Get("/auth/oidc").Path)
}

func TestSingleSignOnAsksForThePasswordOfTheAddressInABrowser(t *testing.T) {
	provider := newIssuer(t)
	s := handlertest.New(t, provider.as(sso.OIDC))
	handlertest.NewClient(t, s.URL).Post("/login/confirm", credentials(handlertest.Email)).Expect(http.StatusForbidden)

	b := webtest.New(t, s.URL)
	b.AllowErrors("400")
	asked := handlertest.Path("/memory?query=renewal")
	b.Go(asked)
	provider.expect(handlertest.Email)
	b.Click("Continue with Okta")
	b.Fill("Your Stale password", "not it")
	b.Press("Enter")
	b.WaitText("That is not this account's password.")
	inspect(t, b, "proof")
	b.Fill("Your Stale password", handlertest.Password)
	b.Press("Enter")
	b.WaitURL(asked)
	b.WaitText("You can now sign in with Okta.")
}

func TestOneProviderProvesTheAccountForAnother(t *testing.T) {
	first, second := newIssuer(t), newIssuer(t)
	s := handlertest.New(t, first.as(sso.OIDC), second.as(sso.Google), allowDomain)
	first.expect(jo)
	handlertest.NewClient(t, s.URL).Get("/auth/oidc").Expect(http.StatusOK)

	for _, proof := range []struct{ signsInAs, thenLandsOn string }{{"di@example.com", "/login/confirm"}, {jo, handlertest.Path("")}} {
		client := handlertest.NewClient(t, s.URL)
		second.expect(jo)
		asking := client.Get("/auth/google").Body
		require.Contains(t, asking, "/auth/oidc")
		require.NotContains(t, asking, `type="password"`)
		first.expect(proof.signsInAs)
		client.Get("/auth/oidc").Expect(http.StatusOK)

		second.expect(jo)
		require.Equal(t, proof.thenLandsOn, handlertest.NewClient(t, s.URL).Get("/auth/google").Path)
	}
}
