package auth

import (
	"context"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"stale/handlers/request"
	"stale/memory"
	"stale/memory/access"
	"stale/memory/reports"
	"stale/memory/runs"
	"stale/memory/trust"
	"stale/views/settings"
	"stale/views/ui"
)

func (h *Handlers) showAgents(c echo.Context, refusal *memory.Error) (err error) {
	ctx, caller := asker(c)
	view := settings.AgentsPage{Now: h.access.Now()}
	view.Frame, err = h.frame(c, "Agents and keys", refusal)
	if err != nil {
		return err
	}
	view.Agents, err = h.access.Agents(ctx, caller)
	if err != nil {
		return err
	}
	view.Quarantined, err = h.memory.Trust.QuarantinedAgents(ctx, caller, struct{}{})
	if err != nil {
		return err
	}
	if view.Admin {
		view.Keys, err = h.access.Keys(ctx, caller)
		if err != nil {
			return err
		}
	}
	return render(c, refusal, settings.Agents(view))
}

func (h *Handlers) showAgent(c echo.Context, refusal *memory.Error) (err error) {
	ctx, caller := asker(c)
	view := settings.AgentPage{Now: h.access.Now(), Reviewer: caller.Role.AtLeast(memory.Member)}
	view.Here = &url.URL{Path: agentPath(c), RawQuery: c.QueryString()}
	view.Agent, err = h.access.Agent(ctx, caller, c.Param("name"))
	if err != nil {
		return err
	}
	view.Frame, err = h.frame(c, view.Agent.Name, refusal)
	if err != nil {
		return err
	}
	query := reports.ProfileQuery{
		ID:   view.Agent.Source(),
		Show: reports.RelationOwn,
		Page: memory.Page{Limit: 20, Cursor: c.QueryParam("cursor")},
	}
	view.Profile, err = h.memory.Reports.SourceProfile(ctx, caller, query)
	if err != nil {
		return err
	}
	view.TrustsUser, err = h.memory.Runs.TrustsUser(ctx, caller, view.Agent.Source())
	if err != nil {
		return err
	}
	if view.Admin {
		view.Keys, err = h.access.Keys(ctx, caller)
		if err != nil {
			return err
		}
		view.Keys = slices.DeleteFunc(view.Keys, func(key access.Key) bool { return key.Agent != view.Agent.Name })
	}
	return render(c, refusal, settings.Agent(view))
}

func (h *Handlers) createKey(c echo.Context) error {
	var in access.NewKey
	if err := request.TrimmedForm(c, &in); err != nil {
		return showAgain(c, h.showAgents, err)
	}
	ctx, caller := asker(c)
	created, err := h.access.IssueKey(ctx, caller, in)
	if err != nil {
		return showAgain(c, h.showAgents, err)
	}
	return h.showKey(c, created)
}

func (h *Handlers) rotateKey(c echo.Context) error {
	var in access.Rotation
	if err := request.TrimmedForm(c, &in); err != nil {
		return showAgain(c, h.showAgent, err)
	}
	ctx, caller := asker(c)
	created, err := h.access.RotateKey(ctx, caller, in)
	if err != nil {
		return showAgain(c, h.showAgent, err)
	}
	return h.showKey(c, created)
}

// showKey shows the new key in the response itself, since a redirect would have to store the key somewhere.
func (h *Handlers) showKey(c echo.Context, created access.CreatedKey) error {
	// The frame is drawn even if its counts cannot be read, since there is no second chance to see the key.
	frame, _ := h.frame(c, "New key", nil)
	return render(c, nil, settings.NewKey(frame, created, h.options.BaseURL, h.access.Now()))
}

func agentPath(c echo.Context) string {
	return settings.AgentPath(ui.Workspace{Slug: request.Caller(c).Slug}, c.Param("name"))
}

func (h *Handlers) revokeKey(c echo.Context) error {
	ctx, caller := asker(c)
	err := h.access.RevokeKey(ctx, caller, c.FormValue("key"))
	return h.finishForm(c, h.showAgent, err, agentPath(c), "The key is revoked.")
}

func (h *Handlers) setUserTrust(c echo.Context) error {
	ctx, caller := asker(c)
	in := runs.UserTrust{Agent: memory.AgentPrefix + c.Param("name"), Trust: memory.Trust(c.FormValue("trust"))}
	_, err := h.memory.Runs.SetUserTrust(ctx, caller, in)
	return h.finishForm(c, h.showAgent, err, agentPath(c), "The agent's user is now "+string(in.Trust)+".")
}

func (h *Handlers) quarantineAgent(c echo.Context) error {
	return h.changeQuarantine(c, h.memory.Trust.Quarantine, "The agent is quarantined, and all that it wrote is tainted.")
}

func (h *Handlers) restoreAgent(c echo.Context) error {
	return h.changeQuarantine(c, h.memory.Trust.Restore, "The agent's quarantine is lifted.")
}

func (h *Handlers) changeQuarantine(
	c echo.Context, change func(context.Context, memory.Caller, trust.SourceChange) (*memory.Change, error),
	message string,
) error {
	ctx, caller := asker(c)
	_, err := change(
		ctx, caller,
		trust.SourceChange{
			ID:     memory.AgentPrefix + c.Param("name"),
			Reason: c.FormValue("reason"),
			Basis:  c.FormValue("basis"),
		},
	)
	return h.finishForm(c, h.showAgent, err, agentPath(c), message)
}
