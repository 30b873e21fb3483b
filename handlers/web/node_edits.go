package web

import (
	"net/url"

	"github.com/labstack/echo/v4"

	"stale/handlers/page"
	"stale/handlers/request"
	"stale/memory"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/nodes"
	"stale/memory/reports"
	"stale/views/parts"
	"stale/views/ui"
	"stale/views/why"
)

// nodeEdit applies one of the forms of a node's page.
type nodeEdit func(c echo.Context, ref string, form why.Form) (*memory.Change, error)

func (h *Handlers) nodeEdits() map[nodes.Edit]nodeEdit {
	return map[nodes.Edit]nodeEdit{
		nodes.EditConfirm: func(c echo.Context, ref string, form why.Form) (*memory.Change, error) {
			return h.recheckNode(c, nodes.Resolution{ID: ref, Note: form.Reason, Basis: form.Basis})
		},
		nodes.EditRewire: func(c echo.Context, ref string, form why.Form) (*memory.Change, error) {
			// With nothing ticked the list must be empty, which is refused. A nil list would keep the old grounds.
			return h.rewordNode(c, ref, form, append([]string{}, form.DependsOn...))
		},
		nodes.EditReplace: h.replaceNode,
		nodes.EditRenew: func(c echo.Context, ref string, form why.Form) (*memory.Change, error) {
			until, err := optionalMoment(c, "valid_until", form.ValidUntil)
			if err != nil {
				return nil, err
			}
			return call(c, h.memory.Nodes.Renew, nodes.Renewal{ID: ref, ValidUntil: until, Note: form.Reason, Basis: form.Basis})
		},
		nodes.EditRetract: func(c echo.Context, ref string, form why.Form) (*memory.Change, error) {
			return call(c, h.memory.Nodes.Update, nodes.Update{ID: ref, Retract: true, Reason: form.Reason, Basis: form.Basis})
		},
		nodes.EditReject: func(c echo.Context, ref string, form why.Form) (*memory.Change, error) {
			_, err := call(c, h.memory.Firewall.Reject, firewall.StopRequest{ID: ref, Note: form.Reason, Basis: form.Basis})
			if err != nil {
				return nil, err
			}
			node, err := call(c, h.memory.Nodes.Get, memory.NodeQuery{ID: ref})
			return &memory.Change{Outcome: memory.Applied, Node: node}, err
		},
		nodes.EditEndorse: func(c echo.Context, ref string, form why.Form) (*memory.Change, error) {
			return call(c, h.memory.Nodes.Endorse, nodes.Endorsement{ID: ref, Note: form.Reason, Basis: form.Basis})
		},
		nodes.EditReinstate: func(c echo.Context, ref string, form why.Form) (*memory.Change, error) {
			return call(c, h.memory.Nodes.Reinstate, nodes.Reinstatement{ID: ref, Note: form.Reason, Basis: form.Basis})
		},
	}
}

func (h *Handlers) replaceNode(c echo.Context, ref string, form why.Form) (*memory.Change, error) {
	// Only an action's form has a field for its call.
	if c.Request().PostForm.Has("payload") {
		return h.rewordNode(c, ref, form, nil)
	}
	attribution, badTime := attributionOf(c, form.NodeFields)
	from, badFrom := optionalMoment(c, "valid_from", form.ValidFrom)
	until, badUntil := optionalMoment(c, "valid_until", form.ValidUntil)
	badTime = memory.Join(badTime, badFrom, badUntil)
	update := nodes.Update{
		ID: ref, NewContent: form.Content, SourceID: form.SourceID, Correction: form.Correction,
		Reason: form.Reason, Basis: form.Basis, Attribution: attribution, ValidFrom: from, ValidUntil: until,
	}
	if badTime != nil {
		return nil, memory.Join(badTime, memory.CheckFields(update))
	}
	return call(c, h.memory.Nodes.Update, update)
}

func (h *Handlers) rewordNode(c echo.Context, ref string, form why.Form, grounds []string) (*memory.Change, error) {
	payload := payloadOf(form.NodeFields)
	// Resolve keeps the old payload when it is given none, which is not what emptying the field asks for.
	if form.HadPayload && len(payload) == 0 {
		return nil, memory.FieldErrorf(
			memory.Invalid, "payload", "An action's call cannot be removed. Give another, or reject the action.",
		)
	}
	return h.recheckNode(
		c,
		nodes.Resolution{
			ID:         ref,
			NewContent: form.Content,
			Payload:    payload,
			DependsOn:  grounds,
			Note:       form.Reason,
			Basis:      form.Basis,
		},
	)
}

func (h *Handlers) recheckNode(c echo.Context, in nodes.Resolution) (*memory.Change, error) {
	node, err := call(c, h.memory.Nodes.Resolve, in)
	if err == nil && node.Ref == in.ID {
		return &memory.Change{Outcome: memory.Unchanged, Node: node, Message: "It is valid and already says this."}, nil
	}
	return &memory.Change{Outcome: memory.Applied, Node: node}, err
}

func (h *Handlers) editNode(edit nodes.Edit, apply nodeEdit) echo.HandlerFunc {
	return func(c echo.Context) error {
		p := why.Page{Query: reports.TraceQuery{NodeQuery: memory.NodeQuery{ID: request.ID(c)}, Do: edit}}
		err := request.Form(c, &p.Form)
		if err != nil {
			return err
		}
		var change *memory.Change
		if p.Form.Step != "" {
			err = h.takeStep(c, &p.Form.NodeFields)
		} else if change, err = h.saveEdit(c, p, apply); err == nil {
			return h.afterEdit(c, edit, repairPlace{Cause: p.Form.Cause, From: p.Query.ID}, change)
		}
		p.Refusal = page.Refusal(err)
		if err != nil && (p.Refusal == nil || p.Refusal.Code == memory.Forbidden) {
			return err
		}
		if p.Refusal != nil && p.Refusal.Details.Current != nil {
			p.Query.ID = p.Refusal.Details.Current.Ref
		}
		return h.showNode(c, p)
	}
}

func (h *Handlers) saveEdit(c echo.Context, p why.Page, apply nodeEdit) (*memory.Change, error) {
	if err := h.requireForecastSeen(c, p.Query.ID, p.Query.Do, p.Form); err != nil {
		return nil, err
	}
	return apply(c, p.Query.ID, p.Form)
}

var editsDone = map[nodes.Edit]string{
	nodes.EditConfirm:   "Rechecked.",
	nodes.EditReplace:   "Saved as a new version.",
	nodes.EditRewire:    "Saved as a new version.",
	nodes.EditRetract:   "Retracted.",
	nodes.EditReject:    "Rejected.",
	nodes.EditEndorse:   "Endorsed.",
	nodes.EditReinstate: "Brought back as a new version.",
}

func (h *Handlers) afterEdit(c echo.Context, edit nodes.Edit, place repairPlace, change *memory.Change) error {
	w := workspace(c)
	if change.Outcome == memory.Queued {
		return h.Redirect(
			c, parts.ReviewPath(w, change.ReviewID),
			ui.Flash{Tone: ui.Info, Message: "Its source is not trusted, so the change waits for review."},
		)
	}
	flash := ui.Flash{Message: editsDone[edit]}
	switch {
	case change.Outcome == memory.Unchanged:
		flash = ui.Flash{Tone: ui.Info, Message: "Nothing changed. " + change.Message, Unapplied: true}
	case change.Outcome == memory.Renewed:
		flash.Message = "Renewed."
	case change.Outcome == memory.Scheduled:
		flash.Message = "Saved. The old fact holds until this takes effect."
	case change.Node.Verdict != nil:
		flash.Message += " The action is " + string(change.Node.Verdict.State) + "."
	case change.Affected > 0 && edit != nodes.EditEndorse:
		flash.Message += " That leaves " + ui.Plural(change.Affected, "node") + " above it to recheck."
	}
	if change.Outcome == memory.Applied && change.Node.Status == graph.StatusRetracted {
		flash.UndoAction = parts.NodePath(w, change.Node.Ref) + "/" + string(nodes.EditReinstate)
		flash.UndoFields = url.Values{"basis": {change.Node.Basis}, "cause": {place.Cause}}
	}
	if change.Outcome == memory.Applied && edit == nodes.EditConfirm {
		flash = place.withUndo(w, flash, change.Node.Revision)
	}
	if place.Cause != "" {
		return h.Redirect(c, place.address(w), flash)
	}
	return h.Redirect(c, parts.NodePath(w, change.Node.ID), flash)
}
