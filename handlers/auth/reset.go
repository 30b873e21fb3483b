package auth

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/memory"
	"stale/memory/access"
	views "stale/views/auth"
	"stale/views/ui"
)

func (h *Handlers) showForgot(c echo.Context, refusal *memory.Error) error {
	if err := h.requirePasswords(); err != nil {
		return err
	}
	return render(c, refusal, views.Forgot(h.ways(""), page.Form(c, refusal)))
}

func (h *Handlers) requestReset(c echo.Context) error {
	if err := h.requirePasswords(); err != nil {
		return err
	}
	if err := h.access.RequestReset(c.Request().Context(), c.FormValue("email"), h.client(c)); err != nil {
		return showAgain(c, h.showForgot, err)
	}
	return page.Render(c, http.StatusOK, views.ResetRequested(c.FormValue("email")))
}

// showReset leaves the link unused, so a mail scanner that opens it does no harm.
func (h *Handlers) showReset(c echo.Context, refusal *memory.Error) error {
	link, err := h.access.Link(c.Request().Context(), access.ResetLink, c.Param("token"))
	if err != nil {
		return err
	}
	return render(c, refusal, views.Reset(link.Email, access.ResetLink.Path(c.Param("token")), page.Form(c, refusal)))
}

func (h *Handlers) finishReset(c echo.Context) error {
	if err := h.requirePasswords(); err != nil {
		return err
	}
	signedIn, err := h.access.FinishReset(c.Request().Context(), c.Param("token"), c.FormValue("password"), h.client(c))
	if err != nil {
		return showAgain(c, h.showReset, err)
	}
	return h.startSession(
		c, signedIn, accountPath, ui.Flash{Message: "Your password is changed, and you are signed out everywhere else."},
	)
}
