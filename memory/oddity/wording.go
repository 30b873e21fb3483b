package oddity

import (
	"strings"

	"stale/memory"
	"stale/memory/lists"
)

// Wording returns a node's text for a notification. A traced action's own repeats whatever an outsider got into the
// call, so that is worded by its tool and its trusted values alone.
func Wording(text memory.NodeText) string {
	const mostValues, longestValue = 3, 40
	c, _, ok := readCall(text.Payload)
	if !ok || text.Trace == "" {
		return text.Content
	}
	var trusted []string
	for i, traced := range lists.First(text.ReadTrace().Arguments, len(c.arguments)) {
		if a := c.arguments[i]; traced.Origin == memory.OriginTrusted && a.form.identifies() && !a.form.isDestination() {
			trusted = append(trusted, shorten(a.value.String(), longestValue))
		}
	}
	if len(trusted) == 0 {
		return "Call " + c.tool
	}
	return "Call " + c.tool + ": " + strings.Join(lists.First(lists.Distinct(trusted), mostValues), ", ")
}
