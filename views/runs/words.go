package runs

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/records"
	"stale/memory/runs"
	"stale/memory/runs/history"
	"stale/views/ui"
)

// excerptLength is how much of an input or a result stands in a list of steps.
const excerptLength = 220

// excerpt returns the first fields of some JSON, on one line.
func excerpt(value jsontext.Value) string {
	result, err := records.Read(value, records.Shape{}, nil)
	if err != nil {
		return ""
	}
	var fields []string
	size := 0
	for _, row := range result.Rows {
		for _, field := range row.Fields {
			if size <= 4*excerptLength && !row.IsLine() {
				fields = append(fields, ui.Truncate(field.Line(), excerptLength))
				size += len(field.Line())
			}
		}
	}
	return ui.Truncate(strings.Join(fields, " · "), excerptLength)
}

// titleOf names an observation.
func titleOf(step *history.Step) string {
	switch {
	case step.Kind == runs.StepUser:
		return "Message from the user"
	case step.Failed:
		return "Error from " + step.Tool
	case step.Reread:
		return "Read " + step.Tool + " again"
	case step.ActionID != "":
		return "Result of " + step.Tool
	default:
		return "Read " + step.Tool
	}
}

// absence says why an observation has no text to show. It is empty if it has some.
func absence(step *history.Step) string {
	switch {
	case step.Erased:
		return "Its text was erased."
	case step.Expired:
		return "Its text has expired."
	case step.Kind == runs.StepUser && string(step.Result) == `""`:
		return "The host did not see what the user said."
	default:
		return ""
	}
}

var stepIcons = map[runs.StepKind]string{
	runs.StepResult: "file-text",
	runs.StepUser:   "user",
	runs.StepMemory: "database",
	runs.StepLost:   "triangle-alert",
	runs.StepAction: "zap",
	runs.StepReread: "refresh-cw",
}

// fieldName returns a path without its root. It is empty for a result that is one text.
func fieldName(path string) string {
	_, name, _ := strings.Cut(path, ".")
	return name
}
