// Package controls keeps what can only tighten the firewall for a tool: a condition for review, the arguments that
// identify a deed, several approvers, and the agents that may run it.
//
// The graph has no text, so what the controls make of a payload is marked on the action when the later of the two is
// written. The firewall then reads those marks in the step that claims the action.
package controls

import (
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/internal/conditions"
	"stale/memory/internal/payloads"
	"stale/memory/lists"
	"stale/memory/records"
	"stale/memory/tools"
)

// MaxApprovals is the most people that a tool can ask for.
const MaxApprovals = 10

// check refuses controls that could not work as they are written.
func check(c memory.Controls) error {
	var badCondition, badCount error
	if !memory.IsBlank(c.ReviewWhen) && len(c.ReviewWhen) <= memory.MaxShortText {
		_, badCondition = conditions.Compile("review_when", c.ReviewWhen)
	}
	if c.Approvals < 0 || c.Approvals > MaxApprovals {
		badCount = memory.FieldErrorf(memory.Invalid, "approvals", "approvals must be a number from 1 to %d.", MaxApprovals)
	}
	return memory.Join(badCondition, checkUniqueBy(c.UniqueBy), badCount, checkAgents(c.Agents))
}

func checkUniqueBy(paths []string) error {
	if slices.ContainsFunc(paths, func(path string) bool { return slices.Contains(strings.Split(path, "."), "*") }) {
		return memory.FieldErrorf(memory.Invalid, "unique_by",
			"unique_by cannot hold a *. Name each argument; a path steps through lists by itself.")
	}
	return tools.CheckPaths("unique_by", paths, records.InputRoot)
}

func checkAgents(agents []string) error {
	for _, agent := range agents {
		name := strings.TrimPrefix(agent, memory.AgentPrefix)
		if !memory.IDPattern.MatchString(name) || memory.IsReservedID(name) {
			return memory.FieldErrorf(memory.Invalid, "agents",
				"agents cannot hold %.80q. Give an agent's source id, such as agent:payables.", agent)
		}
	}
	return nil
}

// normalized returns controls as they are stored, so that equal ones are spelled alike.
func normalized(c memory.Controls) memory.Controls {
	sourceID := func(agent string) string { return memory.AgentPrefix + strings.TrimPrefix(agent, memory.AgentPrefix) }
	c.ReviewWhen = memory.Trim(c.ReviewWhen)
	c.UniqueBy = lists.Distinct(slices.Clone(c.UniqueBy))
	c.Approvals = max(1, c.Approvals)
	c.Agents = lists.SortedSet(lists.Map(c.Agents, sourceID))
	return c
}

// rule is a tool's controls, ready to test payloads.
type rule struct {
	memory.Controls

	workspace, tool string
	// condition is nil if there is none.
	condition *conditions.Condition
}

func compile(workspace, tool string, c memory.Controls) (r *rule, err error) {
	r = &rule{Controls: c, workspace: workspace, tool: tool}
	if c.ReviewWhen != "" {
		r.condition, err = conditions.Compile("review_when", c.ReviewWhen)
	}
	return r, err
}

// findings is what controls make of one payload.
type findings struct {
	// review is Unmet unless the action needs a person.
	review conditions.Result
	// deeds holds a digest for each thing that it does. unidentified says that they cannot be told, or one comes twice.
	deeds        []int64
	unidentified bool
}

func (r *rule) test(payload string) findings {
	found := findings{review: conditions.Unmet}
	if r.condition != nil {
		found.review = r.condition.Test(payload)
	}
	if len(r.UniqueBy) > 0 {
		all := payloads.Identities(payload, r.UniqueBy, r.workspace, r.tool)
		found.deeds = lists.SortedSet(slices.Clone(all))
		found.unidentified = len(all) == 0 || len(found.deeds) < len(all)
	}
	return found
}

func (r *rule) permits(sourceID string) bool {
	return len(r.Agents) == 0 || slices.Contains(r.Agents, sourceID)
}
