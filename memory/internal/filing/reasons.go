package filing

import (
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
)

// ReasonsToWait is the review table, for a change to a fact or an ingested claim.
func ReasonsToWait(tx *engine.Tx, item memory.ItemRecord) []memory.Reason {
	// What a person pastes in is ingested like anything else. A passage that they pick is their own deed.
	byHand := tx.Caller.IsPerson() && (item.Message == "" || item.Picked)
	var reasons []memory.Reason
	if !SpeaksTrusted(tx.View, item.Source) {
		if item.Kind != memory.ItemAdd || !byHand && !storesOutsider(tx, item.Source) {
			reasons = append(reasons, memory.UntrustedSource)
		}
	} else if !mayClearAlarm(tx, item) && item.Kind == memory.ItemReplace && anyUnderAlarm(tx.View, item.About()) {
		reasons = append(reasons, memory.ClearsTaint)
	}
	if !byHand && tx.Settings.Doubts(item.Text) {
		reasons = append(reasons, memory.LowConfidence)
	}
	if len(item.Candidates) > 0 {
		reasons = append(reasons, memory.PossibleConflict)
	}
	if !byHand && tx.Settings.AutoApply == memory.ApplyNever {
		reasons = append(reasons, memory.Policy)
	}
	return reasons
}

// SpeaksTrusted reports whether a source's word counts when the caller passes it on. A source that is
// not stored yet is the caller's own.
func SpeaksTrusted(v *engine.View, source graph.SourceSeq) bool {
	trusted := v.Caller.IsPerson() || v.Caller.Vouches()
	if source != 0 && source <= v.Totals().Sources {
		trusted = v.Trusted(source)
	}
	return trusted && (v.Caller.IsPerson() || !v.Quarantined(v.FindSource(v.Caller.Source)))
}

// anyUnderAlarm reports whether one of the facts is tainted, held or suspect. A clean replacement would be none of those.
func anyUnderAlarm(v *engine.View, facts []graph.Seq) bool {
	return slices.ContainsFunc(facts, func(fact graph.Seq) bool {
		return v.Tainted(fact) || v.Held(fact) || len(v.SuspectedBy(fact)) > 0
	})
}

// storesOutsider is never true under a quarantine, which is an alarm and not only a lack of trust.
func storesOutsider(tx *engine.Tx, source graph.SourceSeq) bool {
	return tx.Settings.OutsiderClaims == memory.OutsidersStored && !tx.Quarantined(tx.FindSource(tx.Caller.Source)) &&
		(source > tx.Totals().Sources || !tx.Quarantined(source))
}

// mayClearAlarm reports whether a change may replace a fact under an alarm without review. What comes from a
// message is applied later, when its sender could not be told of a refusal, so it waits instead.
func mayClearAlarm(tx *engine.Tx, item memory.ItemRecord) bool {
	return tx.MayRelease() || tx.Caller.IsPerson() && item.Message == ""
}
