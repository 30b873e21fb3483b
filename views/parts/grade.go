package parts

import (
	"net/url"

	"stale/memory"
	"stale/views/ui"
)

// RegradePage shows the effect of a change to sources, and then takes it. No source's id has a slash.
const RegradePage = "/sources/-/change"

var gradeButtons = map[memory.Grade]ui.Btn{
	memory.GradeTrust:      {Label: "Trust", Icon: "shield-check", Key: "t"},
	memory.GradeDistrust:   {Label: "Stop trusting", Icon: "shield-question-mark", Key: "u"},
	memory.GradeQuarantine: {Label: "Quarantine", Icon: "shield-alert", Key: "q", Variant: ui.Danger},
	memory.GradeRestore:    {Label: "Restore", Icon: "undo-2", Key: "o"},
}

// GradeButton has the label, icon and key of a change to sources.
func GradeButton(grade memory.Grade) ui.Btn { return gradeButtons[grade] }

// GradeLink leads to the effect of changing one source. Given a review item's id, the change returns to that item.
func GradeLink(w ui.Workspace, grade memory.Grade, source, item string) ui.Btn {
	query := url.Values{"grade": {string(grade)}, "ids": {source}}
	if item != "" {
		query.Set("item", item)
	}
	button := GradeButton(grade)
	button.Href = w.Path(RegradePage) + "?" + query.Encode()
	return button
}
