package web

import (
	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/access"
	"stale/memory/lists"
	"stale/memory/reports"
	"stale/memory/runs/history"
	"stale/memory/tools"
	"stale/views/controls"
	"stale/views/parts"
	"stale/views/ui"
)

func (h *Handlers) controlRoutes(g *echo.Group) {
	g.GET("/controls", func(c echo.Context) error {
		return h.showControls(c, memory.Trim(c.QueryParam("tool")), controls.Editor{})
	})
	g.POST("/controls", h.replayOrSaveControls)
}

// showControls shows the form on a page of its own, which a tool that no host has reported has too.
func (h *Handlers) showControls(c echo.Context, name string, editor controls.Editor) error {
	shell, err := h.Shell(c, "Controls of "+ui.Truncate(name, titleLength), ui.SectionTools)
	if err != nil {
		return err
	}
	tool, err := call(c, h.memory.Tools.Get, tools.Query{Name: name})
	if memory.NotFound.Is(err) {
		tool, err = &tools.Tool{Seen: tools.Seen{Name: name}}, nil
	}
	if err != nil {
		return err
	}
	fields, err := call(c, h.memory.History.Fields, tools.Query{Name: name})
	if err != nil {
		return err
	}
	if err := h.fillControls(c, &editor, tool, fields); err != nil {
		return err
	}
	shell.RefreshURL = controls.Path(shell.Workspace, name)
	return page.Render(c, page.Status(editor.Sent.Refusal), controls.Page(shell, editor))
}

// fillControls gives an editor its tool and its choices, and the tool's controls unless it holds a form that was sent.
func (h *Handlers) fillControls(
	c echo.Context, editor *controls.Editor, tool *tools.Tool, fields *history.ToolFields,
) error {
	caller := request.Caller(c)
	agents, err := h.access.Agents(c.Request().Context(), caller)
	if err != nil {
		return err
	}
	settings, err := call(c, h.memory.Settings.Get, struct{}{})
	if err != nil {
		return err
	}
	approvers, err := h.membersWho(c, settings.MayApprove)
	editor.Tool = tool
	editor.Arguments = lists.Map(fields.Input.Fields, func(field history.ToolField) string { return field.Path })
	editor.Agents = lists.Map(agents, access.Agent.Source)
	editor.Approvers = len(approvers)
	editor.MayChange = tools.MayDescribe(caller.Actor)
	if editor.Form.Tool == "" {
		editor.Form = controls.FormOf(tool)
	}
	return err
}

// replayOrSaveControls shows a replay whenever the form allows one, so a refused save comes back with a new replay.
func (h *Handlers) replayOrSaveControls(c echo.Context) error {
	var editor controls.Editor
	malformed := request.TrimmedForm(c, &editor.Form)
	in, incomplete := editor.Form.Controls()
	replay, unplayable := call(c, h.memory.Controls.Replay, in.Proposal)
	if memory.Forbidden.Is(unplayable) {
		return unplayable
	}
	err := memory.Join(malformed, incomplete, unplayable)
	if err == nil {
		editor.Replay = replay
	}
	if err == nil && in.Replayed != "" {
		var saved *tools.Tool
		if saved, err = call(c, h.memory.Controls.Set, in); err == nil {
			return h.afterSavingControls(c, saved)
		}
	}
	refusal := page.Refusal(err)
	if err != nil && refusal == nil {
		return err
	}
	editor.Sent = page.Form(c, refusal)
	return h.showControls(c, in.Name, editor)
}

func (h *Handlers) afterSavingControls(c echo.Context, tool *tools.Tool) error {
	to := parts.ToolPath(workspace(c), tool.Name)
	// An unknown tool that is given no controls stays unknown.
	if tool.SeenAt.IsZero() && !tool.Described {
		to = workspace(c).Path("/tools")
	}
	return h.Redirect(c, to, ui.Flash{Message: "The controls are saved. They hold now, for waiting actions too."})
}

// mayStillApprove names the people who could give one of the several approvals that an action needs.
func (h *Handlers) mayStillApprove(c echo.Context, action *reports.ActionCase) ([]string, error) {
	if action.Controls == nil || action.Verdict.ApprovalsNeeded == 0 || !action.State.Approvable() {
		return nil, nil
	}
	return h.membersWho(c, action.Controls.WouldCount)
}

func (h *Handlers) membersWho(c echo.Context, wanted func(memory.Actor) bool) (names []string, err error) {
	members, err := h.access.Members(c.Request().Context(), request.Caller(c))
	for _, member := range members {
		if wanted(memory.Person(member.UserID, member.Email, member.Role)) {
			names = append(names, member.Email)
		}
	}
	return names, err
}
