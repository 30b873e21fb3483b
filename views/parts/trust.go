package parts

import (
	"net/url"

	"stale/memory/trust"
	"stale/views/ui"
)

// TrustChangePage previews a change of trust in sources, and then applies it. It cannot clash with a source's own
// page, since no source's id has a slash.
const TrustChangePage = "/sources/-/change"

var trustButtons = map[trust.Step]ui.Btn{
	trust.StepTrust:      {Label: "Trust", Icon: "shield-check", Key: "t"},
	trust.StepDistrust:   {Label: "Stop trusting", Icon: "shield-question-mark", Key: "u"},
	trust.StepQuarantine: {Label: "Quarantine", Icon: "shield-alert", Key: "q", Variant: ui.Danger},
	trust.StepRestore:    {Label: "Restore", Icon: "undo-2", Key: "o"},
}

// TrustButton returns a button with the label, icon and key of a trust step.
func TrustButton(step trust.Step) ui.Btn { return trustButtons[step] }

// TrustLink leads to the preview of a trust step for one source. Given a review item's id, the change returns to that
// item.
func TrustLink(w ui.Workspace, step trust.Step, source, item string) ui.Btn {
	query := url.Values{"grade": {string(step)}, "ids": {source}}
	if item != "" {
		query.Set("item", item)
	}
	button := TrustButton(step)
	button.Href = w.Path(TrustChangePage) + "?" + query.Encode()
	return button
}
