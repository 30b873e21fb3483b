package firewall

import (
	"stale/memory/graph"
)

// barredAdvice tells an agent about each state that no approval overrides. The address of a page follows it.
var barredAdvice = map[graph.State]string{
	graph.StatePaused:     "A person has paused your actions. Stop, and tell your user that only an admin can resume them, at ",
	graph.StateRestricted: "Only other agents may use this tool, and no approval overrides that. A person can look at ",
	graph.StateHeld:       "A recall holds what it is about, and no approval overrides that. A person can see why at ",
}

// AdviceIfBarred says what to do about an action that no approval would let through. It is empty for any other.
func AdviceIfBarred(state graph.State, page string) string {
	if advice := barredAdvice[state]; advice != "" {
		return advice + page
	}
	return ""
}
