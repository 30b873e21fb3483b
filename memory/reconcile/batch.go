package reconcile

import (
	"context"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ingest/claims"
	"stale/memory/internal/engine"
	"stale/memory/internal/filing"
	"stale/memory/lists"
	"stale/memory/nodes"
	"stale/memory/trust"
)

// maxArrivals is the most new versions that a batch will read. With more, its claims are looked up again.
const maxArrivals = 2000

// maxConflicts is how many candidates a reviewer is offered.
const maxConflicts = 6

// batch is the transaction that settles some claims in one ledger entry.
type batch struct {
	*engine.Tx

	service *Service
	reader  claims.Reader
	// arrivals holds the facts that the search index did not have when the claims were looked up.
	arrivals []arrival
	// confirmed holds when each fact was last firmly confirmed.
	confirmed map[graph.Seq]int64
	// outdated holds the wordings that came too late for each fact.
	outdated map[graph.Seq][]string

	settled       map[*Reconciliation][]ClaimRecord
	extraOutcomes []ClaimRecord
	stopped       map[*Reconciliation]error
}

// run settles the claims. through is the last version that the search for their candidates could have found.
func (b *batch) run(parts []messageClaims, through graph.Seq) error {
	b.confirmed = map[graph.Seq]int64{}
	b.outdated = map[graph.Seq][]string{}
	b.settled = map[*Reconciliation][]ClaimRecord{}
	b.stopped = map[*Reconciliation]error{}
	if b.Totals().Versions-through > maxArrivals {
		return nil
	}
	if err := b.catchUp(parts, through); err != nil {
		return err
	}
	var progress []Progress
	var records []ClaimRecord
	for _, part := range parts {
		if part.Err != nil || b.stopped[part.Reconciliation] != nil {
			continue
		}
		if err := b.settleAll(part); err != nil {
			return err
		}
		if settled := b.settled[part.Reconciliation]; len(settled) > 0 {
			progress = append(progress, part.progressAfter(len(settled)))
			records = append(records, settled...)
			// A reader may not find the same claims twice, so those still open are stored with the first to be settled.
			if part.Message.ClaimsDone == 0 {
				records = append(records, lists.Map(part.left[len(settled):], (*claimCase).open)...)
			}
		}
	}
	if len(progress) > 0 {
		b.Self()
		b.Record(VerbIngested, progress[0].Message, len(progress), "")
		b.OnCommit(func(ctx context.Context) error {
			return b.service.store.SaveProgress(ctx, b.Caller.WorkspaceID, progress, append(records, b.extraOutcomes...))
		})
	}
	return nil
}

func (c *claimCase) open() ClaimRecord {
	return ClaimRecord{Claim: c.Claim, Message: c.Message, Position: c.Position, SaidAt: c.SaidAt}
}

// progressAfter leaves an edited message waiting until what it no longer says has been withdrawn.
func (rec *Reconciliation) progressAfter(settled int) Progress {
	progress := Progress{
		Message: rec.Message.ID,
		Found:   rec.Message.ClaimsDone + len(rec.left),
		Done:    rec.Message.ClaimsDone + settled,
		State:   MessageWaiting,
	}
	if progress.Done == progress.Found && (rec.picked || rec.Message.Revision == 1) {
		progress.State = MessageDone
	}
	return progress
}

// catchUp learns what has happened since the claims were looked up: to their messages, and to the facts.
func (b *batch) catchUp(parts []messageClaims, through graph.Seq) error {
	ids := lists.Map(parts, func(part messageClaims) string { return part.Message.ID })
	stored, err := b.service.store.Progress(b.Ctx, b.Caller.WorkspaceID, ids)
	if err != nil {
		return err
	}
	var threatened []graph.Seq
	for _, part := range parts {
		at := slices.IndexFunc(stored, func(p Progress) bool { return p.Message == part.Message.ID })
		if at < 0 || stored[at].movedOnFrom(part.Message) {
			b.stopped[part.Reconciliation] = ErrOvertaken
		} else {
			// Two jobs may hold the same message, and this stops the second of them.
			stored[at].Replaced = true
		}
		for _, c := range part.cases {
			if c.relation == claims.Supersede {
				threatened = append(threatened, seqsOf(c.facts)...)
			}
		}
	}
	if len(threatened) > 0 {
		confirmations, err := b.service.store.LastSaid(b.Ctx, b.Caller.WorkspaceID, threatened)
		if err != nil {
			return err
		}
		for _, confirmation := range confirmations {
			if b.Trusted(confirmation.Source) && !b.Quarantined(b.FindSource(confirmation.Sender)) {
				b.confirm(confirmation.Fact, confirmation.At.UnixMicro())
			}
		}
	}
	for s := through + 1; s <= b.Totals().Versions; s++ {
		if b.Kind(s) == graph.Fact && b.Current(s) {
			b.WithNodeText(s, func(text memory.NodeText) { b.arrivals = append(b.arrivals, arrivalOf(b.ID(s), text)) })
		}
	}
	return b.FetchTexts(b.Ctx)
}

// movedOnFrom reports whether the stored message has changed since it was read.
func (p Progress) movedOnFrom(read *MessageRecord) bool {
	return p.Replaced || p.Erased || p.Done != read.ClaimsDone || p.State != read.State
}

func (b *batch) confirm(fact graph.Seq, at int64) {
	if last, known := b.confirmed[fact]; !known || at > last {
		b.confirmed[fact] = at
	}
}

// settleAll stops at the first claim that must be judged again, so that a message's claims keep their order.
func (b *batch) settleAll(part messageClaims) error {
	source, refusal := b.sourceOf(part.Reconciliation)
	if refusal != nil {
		b.stopped[part.Reconciliation] = refusal
		return nil //nolint:nilerr // It stops this message alone.
	}
	for _, c := range part.cases {
		record := c.ClaimRecord
		if record.Outcome == "" {
			if b.outOfDate(c) {
				break
			}
			record.Source = source
			record.Firm = c.trusted && !b.Settings.Doubts(c.Text())
			if err := b.settle(c, &record); err != nil {
				return err
			}
		}
		b.settled[part.Reconciliation] = append(b.settled[part.Reconciliation], record)
		b.extraOutcomes = append(b.extraOutcomes, c.extraOutcomes...)
	}
	return nil
}

// sourceOf checks the citation again, since the sender may have lost the right while the message waited.
func (b *batch) sourceOf(rec *Reconciliation) (graph.SourceSeq, error) {
	sender := rec.Message.Sender
	known := b.FindSource(rec.Message.SourceID)
	switch {
	case rec.picked && known != 0:
		return known, nil
	case rec.picked && sender.Source != b.Caller.Source:
		// The sender cited their own source, and has not written before.
		return b.EnsureSource(sender.in("").Actor), nil
	default:
		return trust.Cite(b.Tx, rec.Message.SourceID)
	}
}

// outOfDate reports whether anything that a claim was judged on has changed since, so that it must be judged
// again.
func (b *batch) outOfDate(c *claimCase) bool {
	moved := func(fact *candidate) bool { return !b.Draft.Current(fact.seq) }
	taintChanged := func(fact *candidate) bool { return b.Tainted(fact.seq) != fact.tainted }
	return c.trusted != isTrusted(b.View, c.reconciliation.Message) || slices.ContainsFunc(c.facts, moved) ||
		slices.ContainsFunc(c.candidates, taintChanged) || c.missed(b.arrivals, b.reader)
}

func (b *batch) settle(c *claimCase, record *ClaimRecord) error {
	item := memory.ItemRecord{Kind: memory.ItemReplace, Source: record.Source, Picked: c.reconciliation.picked}
	item.Proposal = memory.Proposal{Text: c.Text(), Message: c.Message, Sender: c.reconciliation.Message.Sender.Source}
	switch c.relation {
	case claims.Add:
		item.Kind = memory.ItemAdd
		return b.apply(c, item, record)
	case claims.Confirm:
		record.Outcome = ClaimConfirmed
		record.Fact = c.facts[0].seq
		if record.Firm {
			b.confirm(record.Fact, c.SaidAt.UnixMicro())
		}
		for _, fact := range c.facts {
			item.Fact = fact.seq
			if _, _, err := nodes.HearAgain(b.Tx, item); err != nil {
				return err
			}
		}
		return nil
	case claims.Supersede:
		if newer := slices.IndexFunc(c.facts, func(fact *candidate) bool { return b.outranks(fact, c) }); newer >= 0 {
			b.outdate(record, c.facts[newer])
			return nil
		}
		// Facts that say the same are all out of date. The claim's outcome is that of the likeliest.
		for i, fact := range slices.Backward(c.facts) {
			item.Fact = fact.seq
			item.Text.Content = c.wordingFor(fact)
			if err := b.apply(c, item, record); err != nil {
				return err
			}
			if i > 0 {
				b.extraOutcomes = append(b.extraOutcomes, record.extraOutcome(i, *record))
			}
		}
		return nil
	default:
		if len(c.facts) == 1 {
			late, err := b.overtakenBy(c.facts[0], c)
			if err != nil {
				return err
			}
			if late {
				b.outdate(record, c.facts[0])
				return nil
			}
		}
		item.Fact = c.facts[0].seq
		item.Candidates = seqsOf(lists.First(c.facts, maxConflicts))
		return b.apply(c, item, record)
	}
}

// wordingFor gives a terse claim the topic of the fact that it replaces. A trusted claim takes no
// words from a tainted fact.
func (c *claimCase) wordingFor(fact *candidate) string {
	if c.trusted && fact.tainted {
		return c.Content
	}
	return claims.InFull(c.Content, fact.Content)
}

// outranks reports whether a fact was said, or confirmed, after the claim. A tainted fact never
// outranks a trusted claim.
func (b *batch) outranks(fact *candidate, c *claimCase) bool {
	said := c.SaidAt.UnixMicro()
	last, confirmed := b.confirmed[fact.seq]
	return (!c.trusted || !fact.tainted) && (fact.saidAt > said || confirmed && last > said)
}

// apply writes a change, or queues it if filing gives a reason to wait.
func (b *batch) apply(c *claimCase, item memory.ItemRecord, record *ClaimRecord) error {
	record.Fact = 0
	record.Item = ""
	record.ItemStatus = ""
	record.ItemQuiet = false
	item.Reasons = filing.ReasonsToWait(b.Tx, item)
	// ReasonsToWait looks only at the caller, who for a passage is the reviewer and not the sender.
	if item.Picked && !c.trusted && item.Kind == memory.ItemReplace && item.Disputes() {
		item.Reasons = slices.Insert(item.Reasons, 0, memory.UntrustedSource)
	}
	if len(item.Reasons) > 0 {
		return b.wait(c, item, record)
	}
	version := nodes.ReplaceFact(b.Tx, item.Fact, item, nodes.WritersWith(b.Tx, c.reconciliation.Message.Sender.Source)...)
	written := arrivalOf(version.ID, item.Text)
	written.from = c.reconciliation
	b.arrivals = append(b.arrivals, written)
	record.Outcome = ClaimUpdated
	record.Fact = version.Seq
	if item.Kind == memory.ItemAdd {
		record.Outcome = ClaimAdded
	}
	return nil
}

// wait queues a change for review. It files no item for a claim that a person has rejected, unless the claim
// is known to have been said again since.
func (b *batch) wait(c *claimCase, item memory.ItemRecord, record *ClaimRecord) error {
	record.Outcome = ClaimQueued
	record.ItemStatus = memory.ItemPending
	rejected, err := b.service.store.RejectedItem(b.Ctx, b.Caller.WorkspaceID, filing.Fingerprint(b.View, item))
	if err != nil {
		return err
	}
	if rejected != nil && !item.Picked {
		at := b.Mark(rejected.Closed).At
		factChanged := item.Fact != 0 && b.WrittenAt(item.Fact) > at
		saidAgain := c.reconciliation.Message.Dated() && c.SaidAt.UnixMicro() > at
		if !factChanged && !saidAgain {
			record.Item = rejected.ID
			record.ItemStatus = memory.ItemRejected
			return nil
		}
	}
	record.ItemQuiet = filing.IsQuiet(b.View, item)
	record.Item, _, err = filing.FileOnce(b.Tx, item)
	return err
}

// advance updates the reconciliations once the batch is committed, and counts the claims that it settled.
func (b *batch) advance() (count int) {
	for rec, settled := range b.settled {
		progress := rec.progressAfter(len(settled))
		for i, record := range settled {
			rec.left[i].ClaimRecord = record
			rec.origins[record.supports()] = claims.SameMessage
		}
		rec.Message.ClaimsFound = progress.Found
		rec.Message.ClaimsDone = progress.Done
		rec.Message.State = progress.State
		rec.left = rec.left[len(settled):]
		count += len(settled)
	}
	for rec, cause := range b.stopped {
		rec.Err = cause
	}
	return count
}
