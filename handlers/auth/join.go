package auth

import (
	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/memory"
	"stale/memory/access"
	views "stale/views/auth"
	"stale/views/ui"
)

// showLink shows a one-time link's page without using the link up, so a chat's preview of it does no harm.
func (h *Handlers) showLink(kind access.LinkKind) formPage {
	return func(c echo.Context, refusal *memory.Error) error {
		link, err := h.access.Link(c.Request().Context(), kind, c.Param("token"))
		if err != nil {
			return err
		}
		account, err := h.accountIfAny(c)
		if err != nil {
			return err
		}
		join := views.Join{Link: link, Ways: h.ways(kind.Path(c.Param("token"))), Form: page.Form(c, refusal)}
		if account != nil {
			join.SignedInAs = account.User.Email
		}
		if kind == access.SetupLink {
			return render(c, refusal, views.Setup(join))
		}
		return render(c, refusal, views.Invitation(join))
	}
}

func (h *Handlers) useLink(kind access.LinkKind) echo.HandlerFunc {
	return func(c echo.Context) error {
		account, err := h.accountIfAny(c)
		if err == nil && account == nil {
			err = h.requirePasswords()
		}
		if err != nil {
			return err
		}
		ctx := c.Request().Context()
		token := c.Param("token")
		who := access.Joiner{
			Account:  account,
			Email:    c.FormValue("email"),
			Password: c.FormValue("password"),
			Client:   h.client(c),
		}
		var joined access.Joined
		if kind == access.SetupLink {
			joined, err = h.access.SetUp(ctx, token, who, newWorkspace(c))
		} else {
			joined, err = h.access.AcceptInvitation(ctx, token, who)
		}
		if err != nil {
			return showAgain(c, h.showLink(kind), err)
		}
		return h.startSession(
			c, joined.SignedIn, overviewPath(joined.Workspace.Slug),
			ui.Flash{Message: "Welcome to " + joined.Workspace.Name + "."},
		)
	}
}
