package memory

import (
	"fmt"
	"slices"
	"time"

	"stale/memory/graph"
	"stale/memory/lists"
)

// StandingTerms says which actions a standing approval covers, and how many.
type StandingTerms struct {
	Agent       string `json:"agent"                 jsonschema:"The source id of the one agent that it is for, such as agent:support."`
	SourceType  string `json:"source_type,omitzero"  jsonschema:"The type of untrusted source whose taint it waives, such as ticket, or * for any. With trusted_arguments it is * by default, and otherwise required."`
	Tool        string `json:"tool,omitzero"         jsonschema:"What the payload's tool must be. Give this, condition or both."`
	AmountField string `json:"amount_field,omitzero" jsonschema:"Where the payload holds its amount, such as input.amount_usd."`
	MinAmount   Amount `json:"min_amount,omitzero"   jsonschema:"The smallest amount of one action."`
	MaxAmount   Amount `json:"max_amount,omitzero"   jsonschema:"The largest amount of one action."`
	Condition   string `json:"condition,omitzero"    jsonschema:"A CEL expression about payload, which must be true."`
	DailyCount  int    `json:"daily_count"           jsonschema:"How many actions may run under it in any 24 hours."`
	DailySum    Amount `json:"daily_sum,omitzero"    jsonschema:"What their amounts may add up to. Required with amount_field."`

	TrustedArguments [][]string `json:"trusted_arguments,omitempty" jsonschema:"Groups of paths, such as input.account. Every value at them must be trusted, and a group's values must come from one record."`

	PerField      string `json:"per_field,omitzero"       jsonschema:"A field each of whose values has caps of its own, such as input.payee."`
	PerDailyCount int    `json:"per_daily_count,omitzero" jsonschema:"How many actions with one value of per_field may run in any 24 hours."`
	PerDailySum   Amount `json:"per_daily_sum,omitzero"   jsonschema:"What their amounts may add up to."`
}

// Basis changes whenever the terms do.
func (t StandingTerms) Basis() string { return Digest(fmt.Sprintf("%#v", t))[:16] }

type StandingState string

const (
	StandingActive StandingState = "active"
	// StandingPending has fewer signatures than its tool needs.
	StandingPending StandingState = "pending"
	StandingExpired               = StandingState(graph.ObstacleExpired)
	StandingRevoked               = StandingState(graph.ObstacleRevoked)
)

func (StandingState) Values() []string {
	return lists.Strings(StandingActive, StandingPending, StandingExpired, StandingRevoked)
}

// HasEnded reports whether nothing can ever run under the approval again.
func (s StandingState) HasEnded() bool { return s == StandingExpired || s == StandingRevoked }

// StandingApproval lets one agent's actions run although untrusted sources of one type taint them.
type StandingApproval struct {
	StandingTerms

	ID         string        `json:"id"`
	Name       string        `json:"name"`
	State      StandingState `json:"state"`
	Signed     *Act          `json:"signed"`
	ExpiresAt  time.Time     `json:"expires_at"`
	Revocation *Act          `json:"revocation,omitzero"`
	// Signatures starts with Signed. SignaturesNeeded is what its tool asks for.
	Signatures       []*Act `json:"signatures"`
	SignaturesNeeded int    `json:"signatures_needed"`
	// UsedCount and UsedSum are of the last 24 hours, and Runs counts all that ever ran under it.
	UsedCount int    `json:"used_count"`
	UsedSum   Amount `json:"used_sum"`
	Runs      int    `json:"runs"`
	PageURL   string `json:"page_url"`
}

// TakesSignatureOf reports whether one more person's signature could matter. With no tool in its terms, any tool's
// controls may ask for it.
func (a *StandingApproval) TakesSignatureOf(person Actor) bool {
	hasSigned := slices.ContainsFunc(a.Signatures, func(signature *Act) bool { return signature.ByID == person.Source })
	return !hasSigned && (a.State == StandingPending || a.State == StandingActive && a.Tool == "")
}

// StandingMatch is the standing approval under which an action may run or has run. It may also be one whose terms the
// action meets, but which does not apply.
type StandingMatch struct {
	*StandingApproval

	Applies bool `json:"applies"`
	// Cause says why it does not apply.
	Cause graph.StandingObstacle `json:"cause,omitzero"`
	// Amount is what the action counts for against the daily sum.
	Amount Amount `json:"amount,omitzero"`
}
