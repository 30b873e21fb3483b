package auth

import (
	"github.com/labstack/echo/v4"

	"stale/memory"
	"stale/memory/access"
	"stale/views/parts"
	"stale/views/settings"
)

func (h *Handlers) showPeople(c echo.Context, refusal *memory.Error) error {
	return h.renderPeople(c, refusal, access.Invitation{})
}

func (h *Handlers) renderPeople(c echo.Context, refusal *memory.Error, invited access.Invitation) (err error) {
	ctx, caller := asker(c)
	view := settings.PeoplePage{Self: accountOf(c).User.ID, Invited: invited, Mails: h.access.Mailer() != nil}
	view.Frame, err = h.frame(c, "People", refusal)
	if err != nil {
		return err
	}
	if c.Param("id") != "" {
		// The refusal is about a row of the list, so it must not be shown on the invitation form.
		view.Form = parts.Form{}
		view.RowRefusal = refusal
	}
	view.Members, err = h.access.Members(ctx, caller)
	if err != nil {
		return err
	}
	if view.Admin {
		view.Invitations, err = h.access.Invitations(ctx, caller)
		if err != nil {
			return err
		}
	}
	return render(c, refusal, settings.People(view))
}

// invite shows the link in the response itself, since a redirect would have to store it somewhere.
func (h *Handlers) invite(c echo.Context) error {
	ctx, caller := asker(c)
	invited, err := h.access.SendInvitation(ctx, caller, c.FormValue("email"), memory.Role(c.FormValue("role")))
	if err != nil {
		return showAgain(c, h.showPeople, err)
	}
	return h.renderPeople(c, nil, invited)
}

func (h *Handlers) revokeInvitation(c echo.Context) error {
	ctx, caller := asker(c)
	err := h.access.RevokeInvitation(ctx, caller, c.Param("id"))
	return h.finishForm(c, h.showPeople, err, settingsPath(c, settings.PeopleTab), "The invitation is withdrawn.")
}

func (h *Handlers) changeRole(c echo.Context) error {
	ctx, caller := asker(c)
	err := h.access.ChangeRole(ctx, caller, c.Param("id"), memory.Role(c.FormValue("role")))
	return h.finishForm(
		c, h.showPeople, err, settingsPath(c, settings.PeopleTab), "Role changed to "+c.FormValue("role")+".",
	)
}

func (h *Handlers) removeMember(c echo.Context) error {
	if c.Param("id") == accountOf(c).User.ID {
		return h.leaveWorkspace(c)
	}
	ctx, caller := asker(c)
	err := h.access.RemoveMember(ctx, caller, c.Param("id"))
	return h.finishForm(c, h.showPeople, err, settingsPath(c, settings.PeopleTab), "They are removed, and signed out.")
}
