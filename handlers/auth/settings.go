package auth

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/access"
	"stale/memory/trust"
	"stale/views/settings"
	"stale/views/ui"
)

func asker(c echo.Context) (context.Context, memory.Caller) {
	return c.Request().Context(), request.Caller(c)
}

func settingsPath(c echo.Context, tab settings.Tab) string {
	return tab.Path(ui.Workspace{Slug: request.Caller(c).Slug})
}

func (h *Handlers) frame(c echo.Context, title string, refusal *memory.Error) (settings.Frame, error) {
	shell, err := h.pages.Shell(c, title, ui.SectionSettings)
	return settings.Frame{
		Shell: shell,
		Admin: access.RequireAdmin(request.Caller(c)) == nil,
		Form:  page.Form(c, refusal),
	}, err
}

func (h *Handlers) showRules(c echo.Context, refusal *memory.Error) (err error) {
	ctx, caller := asker(c)
	var view settings.RulesPage
	view.Frame, err = h.frame(c, "Settings", refusal)
	if err != nil {
		return err
	}
	view.Settings, err = h.memory.Settings.Get(ctx, caller, struct{}{})
	if err != nil {
		return err
	}
	view.Sources, err = h.memory.Trust.OpenableSources(
		ctx, caller, trust.SourcesQuery{Page: memory.Page{Cursor: c.QueryParam("cursor")}, Query: c.QueryParam("query")},
	)
	if err != nil {
		return err
	}
	view.Members, err = h.access.Members(ctx, caller)
	if err != nil {
		return err
	}
	return render(c, refusal, settings.Rules(view))
}

func (h *Handlers) changeRules(c echo.Context) error {
	ctx, caller := asker(c)
	if err := access.RequireAdmin(caller); err != nil {
		return err
	}
	members, err := h.access.Members(ctx, caller)
	if err != nil {
		return err
	}
	change, err := settingsChange(c)
	if err == nil {
		change.Names = map[string]string{memory.NoApprover: "nobody"}
		for _, member := range members {
			change.Names[member.Source()] = member.Email
		}
		_, err = h.memory.Settings.Change(ctx, caller, change)
	}
	back := url.URL{Path: settingsPath(c, settings.RulesTab), RawQuery: c.QueryString()}
	return h.finishForm(c, h.showRules, err, back.String(), "Settings saved.")
}

func settingsChange(c echo.Context) (memory.SettingsChange, error) {
	var in struct {
		AutoApply   memory.AutoApply      `json:"auto_apply"`
		Outsiders   memory.OutsiderClaims `json:"outsider_claims"`
		Threshold   string                `json:"confidence_threshold"`
		OpenSources []string              `json:"open_sources"`
		Listed      []string              `json:"listed"`
		Approving   string                `json:"approving"`
		Approvers   []string              `json:"approvers"`
		TimeZone    string                `json:"time_zone"`
		Basis       string                `json:"basis"`
	}
	if err := request.TrimmedForm(c, &in); err != nil {
		return memory.SettingsChange{}, err
	}
	threshold, err := strconv.ParseFloat(in.Threshold, 64)
	if err != nil {
		err = memory.FieldErrorf(
			memory.Invalid, "confidence_threshold", "Give the threshold as a number from 0 to 1, such as 0.7.",
		)
	}
	// A form leaves out a list in which nothing is ticked, but to a SettingsChange a missing list means "unchanged".
	change := memory.SettingsChange{
		AutoApply: in.AutoApply, OutsiderClaims: in.Outsiders, ConfidenceThreshold: &threshold, Basis: in.Basis,
		TimeZone: in.TimeZone, Listed: append([]string{}, in.Listed...),
		OpenSources: append([]string{}, in.OpenSources...), Approvers: append([]string{}, in.Approvers...),
	}
	if in.Approving == settings.EveryMember {
		change.Approvers = []string{}
	} else if len(in.Approvers) == 0 {
		err = memory.Join(
			err,
			memory.FieldErrorf(memory.Invalid, "approving", "Tick at least one person, or let every member approve."),
		)
	}
	return change, memory.Join(err, memory.CheckFields(change))
}

func (h *Handlers) showWorkspace(c echo.Context, refusal *memory.Error) error {
	frame, err := h.frame(c, "Workspace", refusal)
	if err != nil {
		return err
	}
	ctx, caller := asker(c)
	stored, err := h.memory.Settings.Get(ctx, caller, struct{}{})
	if err != nil {
		return err
	}
	return render(c, refusal, settings.Workspace(frame, stored.KeepTextDays))
}

func (h *Handlers) changeRetention(c echo.Context) error {
	ctx, caller := asker(c)
	if err := access.RequireAdmin(caller); err != nil {
		return err
	}
	days, err := strconv.Atoi(cmp.Or(strings.TrimSpace(c.FormValue("keep_text_days")), "0"))
	if err != nil {
		err = memory.FieldErrorf(memory.Invalid, "keep_text_days", "Give a whole number of days, or leave it empty.")
	} else {
		_, err = h.memory.Settings.Change(ctx, caller, memory.SettingsChange{KeepTextDays: &days})
	}
	return h.finishForm(c, h.showWorkspace, err, settingsPath(c, settings.WorkspaceTab), "Saved.")
}

func (h *Handlers) renameWorkspace(c echo.Context) error {
	ctx, caller := asker(c)
	err := h.access.RenameWorkspace(ctx, caller, c.FormValue("name"))
	return h.finishForm(c, h.showWorkspace, err, settingsPath(c, settings.WorkspaceTab), "Workspace renamed.")
}

func (h *Handlers) deleteWorkspace(c echo.Context) error {
	ctx, caller := asker(c)
	err := h.access.DeleteWorkspace(ctx, caller, c.FormValue("confirm"))
	return h.finishForm(c, h.showWorkspace, err, "/workspaces", "The workspace is deleted.")
}

func (h *Handlers) leaveWorkspace(c echo.Context) error {
	ctx, caller := asker(c)
	err := h.access.RemoveMember(ctx, caller, accountOf(c).User.ID)
	return h.finishForm(c, h.showWorkspace, err, "/workspaces", "You have left the workspace.")
}
