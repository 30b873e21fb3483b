package auth

import (
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/memory"
	"stale/memory/access"
	views "stale/views/auth"
	"stale/views/ui"
)

// pendingSignIn is what the proof cookie holds: a sign-in through a provider that waits until its person proves that
// an existing account is theirs.
type pendingSignIn struct {
	Claim  access.Claim
	Needed access.ProofNeeded
	Next   string
}

func (h *Handlers) askForProof(c echo.Context, waiting pendingSignIn) error {
	encoded, err := json.Marshal(waiting)
	if err != nil {
		return err
	}
	if err := h.cookies.proof.write(c, string(encoded)); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, views.ProofPath)
}

func (h *Handlers) pendingSignIn(c echo.Context) (pendingSignIn, error) {
	var waiting pendingSignIn
	if json.Unmarshal([]byte(h.cookies.proof.read(c)), &waiting) != nil {
		return waiting, memory.Errorf(memory.Forbidden,
			"This sign-in was not started in this browser, or took more than ten minutes. Start it again here.")
	}
	return waiting, nil
}

func (h *Handlers) showProof(c echo.Context, refusal *memory.Error) error {
	waiting, err := h.pendingSignIn(c)
	if err != nil {
		return h.showFailure(c, err, "")
	}
	view := views.Proof{Email: waiting.Needed.Email, Label: waiting.Claim.Label, Form: page.Form(c, refusal)}
	view.Ways = views.Ways{Next: waiting.Next, Passwords: waiting.Needed.Password}
	for _, provider := range h.providers {
		if slices.Contains(waiting.Needed.Issuers, provider.Issuer) {
			view.Ways.Providers = append(view.Ways.Providers, views.Provider{Name: string(provider.Kind), Label: provider.Label})
		}
	}
	return render(c, refusal, views.Prove(view))
}

// proveByPassword works with passwords turned off too, since the session that it starts is the provider's.
func (h *Handlers) proveByPassword(c echo.Context) error {
	waiting, err := h.pendingSignIn(c)
	if err != nil {
		return h.showFailure(c, err, "")
	}
	arrival := h.arrival(c, waiting.Claim, waiting.Next)
	signedIn, err := h.access.SignInWithBoth(c.Request().Context(), arrival, c.FormValue("password"))
	if err != nil {
		return showAgain(c, h.showProof, err)
	}
	h.cookies.proof.clear(c)
	return h.startSession(c, signedIn, waiting.Next, connected(waiting.Claim))
}

// enterByProvider also finishes a sign-in that was waiting for this one as its proof.
func (h *Handlers) enterByProvider(c echo.Context, signedIn access.SignedIn, next string) error {
	if h.cookies.proof.read(c) == "" {
		return h.startSession(c, signedIn, next, ui.Flash{})
	}
	waiting, err := h.pendingSignIn(c)
	if err != nil {
		return h.showFailure(c, err, next)
	}
	h.cookies.proof.clear(c)
	added, err := h.access.AddProvenWay(c.Request().Context(), signedIn, waiting.Claim)
	if err != nil {
		return h.showFailure(c, err, next)
	}
	if !added {
		return h.startSession(c, signedIn, next, ui.Flash{})
	}
	return h.startSession(c, signedIn, next, connected(waiting.Claim))
}

func connected(claim access.Claim) ui.Flash {
	return ui.Flash{Message: "You can now sign in with " + claim.Label + "."}
}
