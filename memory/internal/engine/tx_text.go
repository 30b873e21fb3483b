package engine

import (
	"fmt"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/payloads"
	"stale/memory/ledger"
)

// Text fetches one version's text at once. A read cannot do this, because it holds the snapshot's lock.
func (tx *Tx) Text(s graph.Seq) (text memory.NodeText, err error) {
	tx.WithNodeText(s, func(t memory.NodeText) { text = t })
	if err := tx.FetchTexts(tx.Ctx); err != nil {
		return text, err
	}
	return text, tx.CheckCall(s, text)
}

// CheckCall compares an action's text with its digests in the snapshot. The ledger's checksum covers neither, since
// both can be erased. Without this check, an action whose payload the graph had lost would be executed or rechecked
// as if it made no call.
func (tx *Tx) CheckCall(s graph.Seq, text memory.NodeText) error {
	if tx.Kind(s) != graph.Action || tx.Erased(s) {
		return nil
	}
	digests, err := payloads.CallDigests(text)
	if err != nil || digests != tx.Version(s).CallDigests {
		return fmt.Errorf("%w: the call of %s does not match its digests", ledger.ErrGraphDamaged, tx.Ref(s))
	}
	return nil
}

// requireTexts refuses an entry that copies a text which has been erased.
func (tx *Tx) requireTexts() error {
	if slices.ContainsFunc(tx.Entry.Versions, func(text memory.NodeText) bool { return text.Content == "" }) {
		return memory.ErasedTextRefusal()
	}
	return nil
}
