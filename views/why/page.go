// Package why draws a node's own page: what it rests on, what rests on it, its past, and the forms that change it.
package why

import (
	"cmp"
	"slices"
	"strconv"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/nodes"
	"stale/memory/reconcile"
	"stale/memory/reports"
	"stale/memory/trust"
	"stale/views/activity"
	"stale/views/parts"
	"stale/views/ui"
)

type Page struct {
	*reports.Trace

	Shell ui.Shell
	Query reports.TraceQuery
	// Form is what the open form holds, and Refusal why it came back.
	Form    Form
	Refusal *memory.Error
	// Grounds and Speakers are set when the open form offers them.
	Grounds  *nodes.Grounds
	Speakers *trust.Choices
	Mentions *reconcile.Mentions
	// Reviews is false for someone who may only look.
	Reviews bool
}

// Form holds the fields of all the forms that change a node.
type Form struct {
	parts.NodeFields

	Correction bool   `json:"correction"`
	Reason     string `json:"reason"`
	Basis      string `json:"basis"`
	// Verdicts identifies the forecast that an action's form showed.
	Verdicts string `json:"verdicts"`
	// HadPayload says that the field for the call was filled in when the form was shown.
	HadPayload bool `json:"had_payload"`
	// Cause is the repair that the person came from, and goes back to.
	Cause string `json:"cause"`
}

// workspace keeps links to other nodes at the moment that the page is about.
func (p Page) workspace() ui.Workspace { return p.Shell.Workspace.At(string(p.Query.AsOf)) }

func (p Page) depth() int { return cmp.Or(p.Query.Depth, reports.DefaultPictureDepth) }

func (p Page) link(to reports.TraceQuery) string {
	depth := ""
	if to.Depth != 0 && to.Depth != reports.DefaultPictureDepth {
		depth = strconv.Itoa(to.Depth)
	}
	return parts.Address(parts.NodePath(p.workspace(), to.ID), "direction", string(to.Direction), "depth", depth)
}

// linkTo leads to another node, with the picture's controls as they are.
func (p Page) linkTo(ref string) string {
	to := p.Query
	to.ID = ref
	return p.link(to)
}

func (p Page) sidePath(ref string, side reports.Direction) string {
	return parts.Address(parts.NodePath(p.Shell.Workspace, ref)+"/"+string(side), "as_of", string(p.Query.AsOf))
}

func (p Page) offers(edit nodes.Edit) bool { return slices.Contains(p.Edits, edit) }

// FormOpen reports whether a form is drawn. A refused one is shown again even if it can no longer apply, so that nothing typed is lost.
func (p Page) FormOpen() bool {
	return p.Forecast != nil && p.Query.Do != nodes.EditBuild &&
		(p.offers(p.Query.Do) || p.Refusal != nil || p.Form.Step != "")
}

func (p Page) cancelPath() string {
	if p.Form.Cause != "" {
		return parts.RepairPath(p.Shell.Workspace, p.Form.Cause)
	}
	return parts.NodePath(p.Shell.Workspace, p.Node.ID)
}

func (p Page) activityPath() string {
	return activity.Path(p.Shell.Workspace, reports.EventsQuery{Node: p.Node.ID})
}

func (p Page) causesTitle() string {
	switch {
	case p.State.Stopped():
		return "Why it is blocked"
	case p.State == graph.StateApproved:
		return "What its approval overrides"
	case p.State == graph.StateCovered:
		return "What a standing approval waives"
	case p.State == graph.StateExecuted:
		return "What is wrong beneath it now"
	case p.Node.Status == graph.StatusStale:
		return "Why it is stale"
	case p.Node.Tainted:
		return "Why it is tainted"
	default:
		return "What is wrong beneath it"
	}
}

// longestTitle is the most of a node's text that the heading holds.
const longestTitle = 160
