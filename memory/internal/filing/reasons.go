package filing

import (
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
)

// ReasonsToWait returns the reasons why a change to a fact, or an ingested claim, must wait for review.
func ReasonsToWait(tx *engine.Tx, item memory.ItemRecord) []memory.Reason {
	// A message that a person pastes in is treated like any other. A passage that they pick counts as their own
	// change.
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

// SpeaksTrusted reports whether a source counts as trusted when the caller passes on what it said. A source that is
// not stored yet is the caller's own.
func SpeaksTrusted(v *engine.View, source graph.SourceSeq) bool {
	trusted := v.Caller.IsPerson() || v.Caller.Vouches()
	if source != 0 && source <= v.Totals().Sources {
		trusted = v.Trusted(source)
	}
	return trusted && (v.Caller.IsPerson() || !v.Quarantined(v.FindSource(v.Caller.Source)))
}

// anyUnderAlarm reports whether one of the facts is tainted, held or suspect. A clean replacement would be none of
// those.
func anyUnderAlarm(v *engine.View, facts []graph.Seq) bool {
	return slices.ContainsFunc(facts, func(fact graph.Seq) bool {
		return v.Tainted(fact) || v.Held(fact) || len(v.SuspectedBy(fact)) > 0
	})
}

// storesOutsider reports whether the settings let an untrusted source's new fact be stored without review. They never
// do if the source or the caller is quarantined.
func storesOutsider(tx *engine.Tx, source graph.SourceSeq) bool {
	return tx.Settings.OutsiderClaims == memory.OutsidersStored && !tx.Quarantined(tx.FindSource(tx.Caller.Source)) &&
		(source > tx.Totals().Sources || !tx.Quarantined(source))
}

// mayClearAlarm reports whether a change may replace a fact under an alarm without review. What comes from a
// message is applied later, when its sender could not be told of a refusal, so it waits instead.
func mayClearAlarm(tx *engine.Tx, item memory.ItemRecord) bool {
	return tx.MayRelease() || tx.Caller.IsPerson() && item.Message == ""
}
