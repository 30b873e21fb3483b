package api

import (
	"context"
	"net/http"

	"stale/handlers/request"
	"stale/memory"
	"stale/memory/runs"
	"stale/memory/services"
)

// hostRoutes lists what an agent's host calls. No model sees their answers, so they are not observed.
func hostRoutes(m *services.Services) []Operation {
	observe := route("observe", post, request.ObservationsRoute, bind(m.Runs.Observe),
		"Report, as an agent's host, a tool's result or a user's message, before the model sees it. "+
			"One that is refused leaves the run exposed.")
	observe.Call = func(ctx context.Context, caller memory.Caller, decode func(any) error) (any, error) {
		var in runs.Observation
		if err := decode(&in); err != nil {
			return nil, m.Runs.Lose(ctx, caller, in.Run, err)
		}
		return m.Runs.Observe(ctx, caller, in)
	}
	return []Operation{
		route("guard", post, "/guard", bind(m.Runs.Guard),
			"Ask, as an agent's host, whether a tool call may go ahead. In a run, Stale traces the call and claims its action. "+
				"With no run, it uses up the agent's own action with that payload. A call that is stopped is 403."),
		observe,
		route("list_runs", get, "/runs", bind(m.History.List), "List runs, newest first."),
		route("get_run", get, "/runs/:run", bind(m.History.Get),
			"Read a run's observations and actions, in order. Only a signed-in member or admin may."),
		route("get_observation", get, "/observations/:id", bind(m.History.Observation),
			"Read one observation, cut into records. Only a signed-in member or admin may."),
		route("erase_observation", post, "/observations/:id/erase", bind(m.Erase.Observation),
			"Erase an observation's text, and the records that were taken from it. Only a signed-in admin may."),
		route("see_tools", post, "/tools/seen", bind(m.Tools.See),
			"Report, as an agent's host, the tools that it offers its model."),
		route("list_tools", get, "/tools", bind(m.Tools.List), "List tools, those that are not described first."),
		route("get_tool", get, "/tools/:name", bind(m.Tools.Get), "Read one tool."),
		route("describe_tool", http.MethodPut, "/tools/:name", bind(m.Controls.Define),
			"Say what a tool is, how far its results are trusted, and its controls, in place of all that was said before. "+
				"Only a signed-in admin may."),
		route("set_controls", http.MethodPut, "/tools/:name/controls", bind(m.Controls.Set),
			"Replace a tool's controls, and keep its description. Only a signed-in admin may."),
		route("replay_controls", post, "/tools/:name/controls/replay", bind(m.Controls.Replay),
			"Show what controls would have stopped in the last 30 days. Only a signed-in admin may."),
		route("apply_preset", post, "/tools/presets/:name", bind(m.Presets.Apply),
			"Describe a well-known host's built-in tools, apart from those already described. Only a signed-in admin may."),
		route("set_user_trust", post, "/agents/:agent/user", bind(m.Runs.SetUserTrust),
			"Say whether an agent's user is trusted. Only a signed-in admin may."),
	}
}

// observed makes what each operation shows count as read, when it is called in a run.
func observed(m *services.Services, operations []Operation) []Operation {
	for i, op := range operations {
		operations[i].Call = func(ctx context.Context, caller memory.Caller, decode func(any) error) (answer any, err error) {
			err = m.Runs.InRun(ctx, caller, op.Name, func(caller memory.Caller) error {
				answer, err = op.Call(ctx, caller, decode)
				return err
			})
			return answer, err
		}
	}
	return operations
}
