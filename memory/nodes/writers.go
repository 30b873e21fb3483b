package nodes

import (
	"slices"

	"stale/memory/graph"
	"stale/memory/internal/engine"
)

// Owns reports whether the caller wrote the first version of a node.
func Owns(tx *engine.Tx, s graph.Seq) bool { return tx.SourceID(tx.Owner(s)) == tx.Caller.Source }

// WritersWith returns a message's sender and the caller as a fact's writers, so that a quarantine of the
// sender reaches the fact.
func WritersWith(tx *engine.Tx, sender string) []graph.SourceSeq {
	return append(KnownSender(tx.View, sender), tx.Self())
}

// KnownSender returns the sender's source as a list, which is empty if they have no source yet.
func KnownSender(v *engine.View, sender string) []graph.SourceSeq {
	if known := v.FindSource(sender); known != 0 {
		return []graph.SourceSeq{known}
	}
	return nil
}

// WritersKeeping returns the writers of old, with the caller as the latest.
func WritersKeeping(tx *engine.Tx, old graph.Seq) []graph.SourceSeq {
	self := tx.Self()
	others := slices.DeleteFunc(slices.Clone(tx.By(old)), func(by graph.SourceSeq) bool { return by == self })
	return append(others, self)
}

// writersAfterRecheck keeps the earlier writers through an agent's recheck, so that one
// agent cannot wash out another's quarantine.
func writersAfterRecheck(tx *engine.Tx, old graph.Seq) []graph.SourceSeq {
	if tx.Caller.IsPerson() {
		return []graph.SourceSeq{tx.Self()}
	}
	return WritersKeeping(tx, old)
}
