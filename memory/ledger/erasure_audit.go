package ledger

import "stale/memory/graph"

// ErasureAudit follows a ledger from its start, to check that the texts which are gone are just those that were erased.
type ErasureAudit struct {
	// blank and reasons hold the revision of each loss that no erasure has accounted for yet.
	blank   map[Slot]int64
	reasons map[Remainder]int64
	// shortened holds the versions that lack their note.
	shortened map[graph.Seq]bool
	fault     *BrokenChainError
}

func NewErasureAudit() *ErasureAudit {
	return &ErasureAudit{blank: map[Slot]int64{}, reasons: map[Remainder]int64{}, shortened: map[graph.Seq]bool{}}
}

func (a *ErasureAudit) Add(entry *OpenEntry) {
	for _, text := range entry.missing.blank {
		a.blank[text] = entry.Revision
	}
	for _, left := range entry.missing.reasons {
		a.reasons[left] = entry.Revision
		a.shortened[left.Version] = true
	}
	for _, left := range entry.Erases.Reasons {
		// A later erasure may have taken the rest of the version's text.
		if !a.shortened[left.Version] && a.blank[Slot{version: left.Version}] == 0 {
			a.blame(entry.Revision, "erased a text that has been put back")
		}
		delete(a.reasons, left)
	}
	for _, text := range entry.Erases.Slots() {
		if a.blank[text] == 0 {
			a.blame(entry.Revision, "erased a text that has been put back")
		}
		delete(a.blank, text)
	}
}

func (a *ErasureAudit) blame(revision int64, fault string) {
	if a.fault == nil || revision < a.fault.Revision {
		a.fault = &BrokenChainError{revision, fault}
	}
}

// FirstFault returns the earliest fault, or nil. Call it after every entry has been added.
func (a *ErasureAudit) FirstFault() error {
	for _, revision := range a.blank {
		a.blame(revision, "has lost a text that nobody erased")
	}
	for _, revision := range a.reasons {
		a.blame(revision, "has altered text")
	}
	if a.fault == nil {
		return nil
	}
	return a.fault
}
