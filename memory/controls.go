package memory

import "fmt"

// Controls tighten the firewall for every action whose payload names one tool.
type Controls struct {
	ReviewWhen string   `json:"review_when,omitzero" jsonschema:"A CEL condition on payload. While it holds, or fails to evaluate, an action is blocked as policy."`
	UniqueBy   []string `json:"unique_by,omitempty"  jsonschema:"The arguments that identify the deed, such as input.invoice. Once one has been claimed, another is blocked as duplicate." max:"10"`
	Approvals  int      `json:"approvals,omitzero"   jsonschema:"How many different people must approve a blocked action. 1 by default."`
	Agents     []string `json:"agents,omitempty"     jsonschema:"If given, the only agents that may run it, such as agent:payables." max:"200"`
}

// IsNone reports whether the controls ask for nothing.
func (c Controls) IsNone() bool {
	return c.ReviewWhen == "" && len(c.UniqueBy) == 0 && c.Approvals <= 1 && len(c.Agents) == 0
}

// Digest changes whenever the controls do.
func (c Controls) Digest() string {
	return Digest(fmt.Sprintf("%q %q %d %q", c.ReviewWhen, c.UniqueBy, max(1, c.Approvals), c.Agents))[:16]
}
