package controls

import (
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/controls"
	"stale/memory/lists"
	"stale/memory/tools"
	"stale/views/parts"
	"stale/views/ui"
)

// Path returns the address of the page that holds only a tool's controls.
func Path(w ui.Workspace, tool string) string {
	return parts.Address(w.Path("/controls"), "tool", tool)
}

// The ways in which the form says when an action needs a person.
const (
	reviewNever     = "never"
	reviewAbove     = "above"
	reviewAlways    = "always"
	reviewCondition = "condition"
)

// Form is what an admin fills in. Replayed holds the basis of the replay that was shown, and is empty when they ask
// for a replay.
type Form struct {
	controls.Threshold

	Tool       string   `json:"tool"`
	Review     string   `json:"review"`
	ReviewWhen string   `json:"review_when"`
	UniqueBy   []string `json:"unique_by"`
	// Unlisted holds more paths for UniqueBy, with commas between them.
	Unlisted  string   `json:"unlisted"`
	Approvals int      `json:"approvals"`
	Agents    []string `json:"agents"`
	Basis     string   `json:"basis"`
	Replayed  string   `json:"replayed"`
}

// FormOf returns the form that would leave a tool's controls as they are.
func FormOf(tool *tools.Tool) Form {
	f := Form{Tool: tool.Name, UniqueBy: tool.UniqueBy, Approvals: tool.Approvals, Agents: tool.Agents, Basis: tool.Basis}
	threshold, isThreshold := controls.ThresholdIn(tool.ReviewWhen)
	switch {
	case tool.ReviewWhen == "":
		f.Review = reviewNever
	case tool.ReviewWhen == controls.Always:
		f.Review = reviewAlways
	case isThreshold:
		f.Review = reviewAbove
		f.Threshold = threshold
	default:
		f.Review = reviewCondition
		f.ReviewWhen = tool.ReviewWhen
	}
	return f
}

// Controls returns what saving the form would ask for, and the faults of the fields that only the form has.
func (f Form) Controls() (controls.NewControls, error) {
	condition, err := f.reviewWhen()
	set := memory.Controls{
		ReviewWhen: condition,
		UniqueBy:   slices.Clone(f.UniqueBy),
		Approvals:  f.Approvals,
		Agents:     f.Agents,
	}
	for path := range strings.SplitSeq(f.Unlisted, ",") {
		if !memory.IsBlank(path) {
			set.UniqueBy = append(set.UniqueBy, memory.Trim(path))
		}
	}
	proposal := controls.Proposal{Name: f.Tool, Controls: set}
	return controls.NewControls{Proposal: proposal, Basis: f.Basis, Replayed: f.Replayed}, err
}

func (f Form) reviewWhen() (string, error) {
	switch {
	case f.Review == reviewAbove:
		return f.Condition()
	case f.Review == reviewAlways:
		return controls.Always, nil
	case f.Review != reviewCondition:
		return "", nil
	case memory.IsBlank(f.ReviewWhen):
		return "", memory.FieldErrorf(memory.Invalid, "review_when", "review_when is required for that choice.")
	default:
		return f.ReviewWhen, nil
	}
}

// Editor is the form with its choices.
type Editor struct {
	Tool *tools.Tool
	// Arguments holds the paths of the tool's known arguments, and Agents the source ids of the workspace's agents.
	Arguments, Agents []string
	// Approvers counts the people who may approve actions.
	Approvers int
	MayChange bool

	Form   Form
	Replay *controls.Replay
	// Sent is the form as it was typed, with its faults.
	Sent parts.Form
}

// basis is that of the tool as the person last saw it. After a conflict they have been shown what is stored now.
func (e Editor) basis() string {
	if e.Sent.ErrorOf("basis") != "" {
		return e.Tool.Basis
	}
	return e.Form.Basis
}

func (e Editor) field(f ui.Field) ui.Field {
	f.ID = "control-" + f.Name
	f.Autocomplete = "off"
	return e.Sent.Fill(f)
}

// offered returns some choices, with any that are chosen and not among them.
func offered(choices, chosen []string) []string {
	return lists.Distinct(slices.Concat(choices, chosen))
}
