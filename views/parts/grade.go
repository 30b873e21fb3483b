package parts

import (
	"net/url"

	"stale/memory/trust"
	"stale/views/ui"
)

// RegradePage shows the effect of a change to sources, and then takes it. No source's id has a slash.
const RegradePage = "/sources/-/change"

var gradeButtons = map[trust.Step]ui.Btn{
	trust.StepTrust:      {Label: "Trust", Icon: "shield-check", Key: "t"},
	trust.StepDistrust:   {Label: "Stop trusting", Icon: "shield-question-mark", Key: "u"},
	trust.StepQuarantine: {Label: "Quarantine", Icon: "shield-alert", Key: "q", Variant: ui.Danger},
	trust.StepRestore:    {Label: "Restore", Icon: "undo-2", Key: "o"},
}

// GradeButton has the label, icon and key of a change to sources.
func GradeButton(grade trust.Step) ui.Btn { return gradeButtons[grade] }

// GradeLink leads to the effect of changing one source. Given a review item's id, the change returns to that item.
func GradeLink(w ui.Workspace, grade trust.Step, source, item string) ui.Btn {
	query := url.Values{"grade": {string(grade)}, "ids": {source}}
	if item != "" {
		query.Set("item", item)
	}
	button := GradeButton(grade)
	button.Href = w.Path(RegradePage) + "?" + query.Encode()
	return button
}
