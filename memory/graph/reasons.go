package graph

// Reason says why an action is blocked.
type Reason string

// The reasons that blockRules can find against an action.
const (
	ReasonPaused   Reason = "paused"
	ReasonHeld     Reason = "held"
	ReasonStale    Reason = "stale"
	ReasonTainted  Reason = "tainted"
	ReasonDisputed Reason = "disputed"
	ReasonRepeat   Reason = "repeat"

	// These come from the controls of its tool.
	ReasonRestricted Reason = "restricted"
	ReasonDuplicate  Reason = "duplicate"
	ReasonPolicy     Reason = "policy"
)

// The reasons of a version that is no longer open. Nothing overrides them.
const (
	ReasonSuperseded Reason = "superseded"
	ReasonRetracted  Reason = "retracted"
	ReasonExecuted   Reason = "executed"
)

// override says what can let an action run in spite of a reason.
type override int

const (
	byNothing override = iota
	byApproval
	// byAnyApproval is a person's approval, or a standing one.
	byAnyApproval
)

// blockRule is one reason to block an action. It has either flags or applies.
type blockRule struct {
	reason   Reason
	override override
	// state is that of an action which the reason blocks, if nothing overrides it.
	state State
	// flags is for a reason that passes from a version to all that rests on it. ownFlags sets them.
	flags flag
	// applies is for a reason that is about the action alone.
	applies func(f *Firewall, action Seq) bool
	// explain adds the blockers that the reason has at one version. Without it, the action is its own cause.
	explain func(e *explainer)
}

// blockRules has a row for every reason to block an action, the most serious first.
// To add a reason, add a row: verdicts, lists, forecasts and the guard all read this table.
var blockRules = [...]blockRule{
	{reason: ReasonPaused, override: byNothing, state: StatePaused, applies: (*Firewall).paused},
	{reason: ReasonHeld, override: byNothing, state: StateHeld, flags: held, explain: (*explainer).addHolds},
	{reason: ReasonRestricted, override: byNothing, state: StateRestricted, applies: (*Firewall).restricted},
	{reason: ReasonStale, override: byApproval, flags: lapsed, explain: (*explainer).addGone},
	{reason: ReasonTainted, override: byAnyApproval, flags: tainted, explain: (*explainer).addTaint},
	{reason: ReasonDisputed, override: byApproval, flags: disputed, explain: (*explainer).addDispute},
	{reason: ReasonRepeat, override: byApproval, applies: (*Firewall).repeats, explain: (*explainer).addRepeats},
	{reason: ReasonDuplicate, override: byApproval, applies: (*Firewall).duplicates, explain: (*explainer).addDuplicate},
	{reason: ReasonPolicy, override: byApproval, applies: (*Firewall).flagged},
}

// blocking is every flag that blocks an action.
var blocking = func() (all flag) {
	for _, rule := range blockRules {
		all |= rule.flags
	}
	return all
}()

// reasonSet has a bit for each row of blockRules.
type reasonSet uint32

// reasonsIn returns the reasons that some flags stand for.
func reasonsIn(flags flag) (set reasonSet) {
	for i := range blockRules {
		if flags&blockRules[i].flags != 0 {
			set |= 1 << i
		}
	}
	return set
}

// reasonsAgainst returns every reason that would block an action if it had these flags.
func (f *Firewall) reasonsAgainst(action Seq, flags flag) reasonSet {
	set := reasonsIn(flags)
	for i := range blockRules {
		if applies := blockRules[i].applies; applies != nil && applies(f, action) {
			set |= 1 << i
		}
	}
	return set
}

// overriddenBy reports whether every reason in the set gives way to an override.
func (set reasonSet) overriddenBy(needed override) bool {
	for i := range blockRules {
		if set&(1<<i) != 0 && blockRules[i].override < needed {
			return false
		}
	}
	return true
}

// barring returns the state for the most serious reason in the set that nothing overrides, or "".
func (set reasonSet) barring() State {
	for i := range blockRules {
		if set&(1<<i) != 0 && blockRules[i].override == byNothing {
			return blockRules[i].state
		}
	}
	return ""
}

func (set reasonSet) list() []Reason {
	var reasons []Reason
	for i := range blockRules {
		if set&(1<<i) != 0 {
			reasons = append(reasons, blockRules[i].reason)
		}
	}
	return reasons
}

// Reasons returns what blocks an action, or would without its approval. Unlike Verdict, it walks nothing.
func (f *Firewall) Reasons(action Seq) []Reason {
	flags := f.view.flags.at(action).all()
	if !f.view.Current(action) {
		// Only a current version can be stale.
		flags &^= lapsed
	}
	return f.reasonsAgainst(action, flags).list()
}
