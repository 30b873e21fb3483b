package auth

import (
	"errors"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"stale/handlers/auth/sso"
	"stale/handlers/page"
	"stale/memory"
	"stale/memory/access"
	views "stale/views/auth"
)

// providerVisit is what the attempt cookie holds while the browser is at a provider.
type providerVisit struct {
	sso.Attempt

	Next string
	// Connecting is the id of the session that asked to add this provider to its account.
	Connecting string
}

func (h *Handlers) provider(c echo.Context) (*sso.Provider, error) {
	for _, provider := range h.providers {
		if string(provider.Kind) == c.Param("provider") {
			return provider, nil
		}
	}
	return nil, memory.Errorf(
		memory.NotFound, "Signing in with %.40q is not set up here. Go to the sign-in page for the ways that are.",
		c.Param("provider"),
	)
}

// beginProviderVisit sets the attempt cookie, and returns the provider's address to send the browser to.
func (h *Handlers) beginProviderVisit(
	c echo.Context, provider *sso.Provider, visit providerVisit,
) (address string, err error) {
	address, visit.Attempt, err = provider.Begin(c.Request().Context())
	if err != nil {
		return "", err
	}
	encoded, err := json.Marshal(visit)
	if err != nil {
		return "", err
	}
	return address, h.cookies.attempt.write(c, string(encoded))
}

func (h *Handlers) beginSSO(c echo.Context) error {
	provider, err := h.provider(c)
	if err != nil {
		return err
	}
	next := localPath(c.QueryParam("next"))
	address, err := h.beginProviderVisit(c, provider, providerVisit{Next: next})
	if err != nil {
		return h.showFailure(c, err, next)
	}
	return c.Redirect(http.StatusSeeOther, address)
}

func (h *Handlers) finishSSO(c echo.Context) error {
	provider, err := h.provider(c)
	if err != nil {
		return err
	}
	var visit providerVisit
	if json.Unmarshal([]byte(h.cookies.attempt.read(c)), &visit) != nil {
		visit = providerVisit{}
	}
	h.cookies.attempt.clear(c)
	claim, err := provider.Finish(c.Request().Context(), visit.Attempt, c.QueryParams())
	if err != nil {
		return h.showFailure(c, err, visit.Next)
	}
	if visit.Connecting != "" {
		return h.showFailure(c, h.finishConnecting(c, claim, visit), visit.Next)
	}
	signedIn, err := h.access.SignInWith(c.Request().Context(), h.arrival(c, claim, visit.Next))
	if needed, ok := errors.AsType[*access.ProofNeeded](err); ok {
		return h.askForProof(c, pendingSignIn{Claim: claim, Needed: *needed, Next: visit.Next})
	}
	if err != nil {
		return h.showFailure(c, err, visit.Next)
	}
	return h.enterByProvider(c, signedIn, visit.Next)
}

func (h *Handlers) arrival(c echo.Context, claim access.Claim, next string) access.Arrival {
	arrival := access.Arrival{Claim: claim, Client: h.client(c), Domains: h.options.Domains, Next: next}
	for _, provider := range h.providers {
		arrival.Issuers = append(arrival.Issuers, provider.Issuer)
	}
	return arrival
}

func (h *Handlers) finishConnecting(c echo.Context, claim access.Claim, visit providerVisit) error {
	account, err := h.account(c)
	if err != nil {
		return err
	}
	if account.Session.ID != visit.Connecting {
		return access.ErrSignedOut()
	}
	if err := h.access.Connect(c.Request().Context(), account, claim); err != nil {
		return err
	}
	return h.pages.Redirect(c, visit.Next, connected(claim))
}

// showFailure shows why a sign-in was refused. It returns any other error.
func (h *Handlers) showFailure(c echo.Context, err error, next string) error {
	refusal := page.Refusal(err)
	if failure, ok := errors.AsType[*sso.Failure](err); ok {
		refusal = failure.Refusal
		h.options.Log.WarnContext(
			c.Request().Context(), "single sign-on failed", "provider", c.Param("provider"), "cause", failure.Cause,
		)
	}
	if refusal == nil {
		return err
	}
	return page.Render(c, int(refusal.Code), views.NotSignedIn(refusal.Message, localPath(next)))
}
