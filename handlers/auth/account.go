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

const accountPath = "/account"

func (h *Handlers) showAccount(c echo.Context, refusal *memory.Error) error {
	ctx := c.Request().Context()
	account := accountOf(c)
	shell, err := h.pages.Shell(c, "Account", "")
	if err != nil {
		return err
	}
	sessions, err := h.access.Sessions(ctx, account)
	if err != nil {
		return err
	}
	identities, err := h.access.Identities(ctx, account)
	if err != nil {
		return err
	}
	view := views.AccountPage{
		Shell: shell, Form: page.Form(c, refusal), PostedFor: c.Param("provider"),
		HasPassword: account.User.PasswordHash != "" && !h.options.NoPasswords,
	}
	for _, session := range sessions {
		if method := h.methodLabel(session.Method); method != "" {
			view.Sessions = append(
				view.Sessions,
				views.Session{Session: session, With: method, Current: session.ID == account.Session.ID},
			)
		}
	}
	for _, provider := range h.providers {
		connection := views.Connection{Provider: views.Provider{Name: string(provider.Kind), Label: provider.Label}}
		for _, identity := range identities {
			if identity.Issuer == provider.Issuer {
				connection.Connected = true
				connection.Email = identity.Email
			}
		}
		if view.HasPassword || connection.Connected {
			view.Connections = append(view.Connections, connection)
		}
	}
	return render(c, refusal, views.Account(view))
}

func (h *Handlers) changePassword(c echo.Context) error {
	if err := h.requirePasswords(); err != nil {
		return err
	}
	signedIn, err := h.access.ChangePassword(
		c.Request().Context(), accountOf(c), c.FormValue("current"), c.FormValue("password"), h.client(c),
	)
	if err != nil {
		return showAgain(c, h.showAccount, err)
	}
	return h.startSession(
		c, signedIn, accountPath,
		ui.Flash{Message: "Your password is changed, and you are signed out everywhere else."},
	)
}

func (h *Handlers) endOneSession(c echo.Context) error {
	err := h.access.EndSession(c.Request().Context(), accountOf(c), c.Param("id"))
	return h.finishForm(c, h.showAccount, err, accountPath, "That session has ended.")
}

func (h *Handlers) endOtherSessions(c echo.Context) error {
	err := h.access.EndOtherSessions(c.Request().Context(), accountOf(c))
	return h.finishForm(c, h.showAccount, err, accountPath, "You are signed out everywhere else.")
}

// connect answers with a link, since the content security policy stops a form from leading to another site.
func (h *Handlers) connect(c echo.Context) error {
	provider, err := h.provider(c)
	if err != nil {
		return err
	}
	if err := h.requirePasswords(); err != nil {
		return err
	}
	if err := h.access.ConfirmPassword(c.Request().Context(), accountOf(c), c.FormValue("current")); err != nil {
		return showAgain(c, h.showAccount, err)
	}
	address, err := h.beginProviderVisit(
		c, provider, providerVisit{Next: accountPath, Connecting: accountOf(c).Session.ID},
	)
	if err != nil {
		return h.showFailure(c, err, accountPath)
	}
	return page.Render(c, http.StatusOK, views.Connect(provider.Label, accountOf(c).User.Email, address))
}

func (h *Handlers) disconnect(c echo.Context) error {
	provider, err := h.provider(c)
	if err != nil {
		return err
	}
	if err := h.requirePasswords(); err != nil {
		return err
	}
	err = h.access.Disconnect(c.Request().Context(), accountOf(c), provider.Issuer, c.FormValue("current"))
	return h.finishForm(
		c, h.showAccount, err, accountPath, "Disconnected from "+provider.Label+", and signed out everywhere else.",
	)
}

func (h *Handlers) showWorkspaces(c echo.Context, refusal *memory.Error) error {
	shell, err := h.pages.Shell(c, "Workspaces", "")
	if err != nil {
		return err
	}
	return render(c, refusal, views.Workspaces(shell, accountOf(c), page.Form(c, refusal)))
}

func newWorkspace(c echo.Context) access.NewWorkspace {
	return access.NewWorkspace{Name: c.FormValue("name"), Slug: c.FormValue("slug")}
}

func (h *Handlers) createWorkspace(c echo.Context) error {
	workspace, err := h.access.CreateWorkspace(c.Request().Context(), accountOf(c), newWorkspace(c))
	return h.finishForm(
		c, h.showWorkspaces, err, overviewPath(workspace.Slug), workspace.Name+" is ready, and you are its admin.",
	)
}
