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

// maxArrivals is how many new versions a round reads before it would rather look its claims up again.
const maxArrivals = 2000

// maxConflicts is how many candidates a reviewer is offered.
const maxConflicts = 6

// batch is the draft of one ledger entry that settles claims.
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

// run takes the last version that the claims' candidates were drawn from.
func (r *batch) run(sitting []messageClaims, through graph.Seq) error {
	r.confirmed = map[graph.Seq]int64{}
	r.outdated = map[graph.Seq][]string{}
	r.settled = map[*Reconciliation][]ClaimRecord{}
	r.stopped = map[*Reconciliation]error{}
	if r.Totals().Versions-through > maxArrivals {
		return nil
	}
	if err := r.catchUp(sitting, through); err != nil {
		return err
	}
	var progress []Progress
	var records []ClaimRecord
	for _, part := range sitting {
		if part.Err != nil || r.stopped[part.Reconciliation] != nil {
			continue
		}
		if err := r.settleAll(part); err != nil {
			return err
		}
		if settled := r.settled[part.Reconciliation]; len(settled) > 0 {
			progress = append(progress, part.progressAfter(len(settled)))
			records = append(records, settled...)
			// A reader may not find the same claims twice, so those still open are stored with the first to be settled.
			if part.Message.ClaimsDone == 0 {
				records = append(records, lists.Map(part.left[len(settled):], (*claimCase).open)...)
			}
		}
	}
	if len(progress) > 0 {
		r.Self()
		r.Record(VerbIngested, progress[0].Message, len(progress), "")
		r.OnCommit(func(ctx context.Context) error {
			return r.service.store.SaveProgress(ctx, r.Caller.WorkspaceID, progress, append(records, r.extraOutcomes...))
		})
	}
	return nil
}

func (c *claimCase) open() ClaimRecord {
	return ClaimRecord{Claim: c.Claim, Message: c.Message, Position: c.Position, SaidAt: c.SaidAt}
}

// progressAfter leaves an edited message waiting until what it no longer says has been withdrawn.
func (h *Reconciliation) progressAfter(settled int) Progress {
	progress := Progress{
		Message: h.Message.ID,
		Found:   h.Message.ClaimsDone + len(h.left),
		Done:    h.Message.ClaimsDone + settled,
		State:   MessageWaiting,
	}
	if progress.Done == progress.Found && (h.picked || h.Message.Revision == 1) {
		progress.State = MessageDone
	}
	return progress
}

// catchUp learns what has happened since the claims were looked up: to their messages, and to the facts.
func (r *batch) catchUp(sitting []messageClaims, through graph.Seq) error {
	stored, err := r.service.store.Progress(
		r.Ctx, r.Caller.WorkspaceID, lists.Map(sitting, func(part messageClaims) string { return part.Message.ID }),
	)
	if err != nil {
		return err
	}
	var threatened []graph.Seq
	for _, part := range sitting {
		at := slices.IndexFunc(stored, func(p Progress) bool { return p.Message == part.Message.ID })
		if at < 0 || stored[at].Replaced || stored[at].Erased || stored[at].Done != part.Message.ClaimsDone ||
			stored[at].State != part.Message.State {
			r.stopped[part.Reconciliation] = ErrOvertaken
		} else {
			// Two jobs may hold the same message.
			stored[at].Replaced = true
		}
		for _, c := range part.cases {
			if c.relation == claims.Supersede {
				threatened = append(threatened, seqsOf(c.facts)...)
			}
		}
	}
	if len(threatened) > 0 {
		sayings, err := r.service.store.LastSaid(r.Ctx, r.Caller.WorkspaceID, threatened)
		if err != nil {
			return err
		}
		for _, saying := range sayings {
			if r.Trusted(saying.Source) && !r.Quarantined(r.FindSource(saying.Sender)) {
				r.confirm(saying.Fact, saying.At.UnixMicro())
			}
		}
	}
	for s := through + 1; s <= r.Totals().Versions; s++ {
		if r.Kind(s) == graph.Fact && r.Current(s) {
			r.WithNodeText(s, func(text memory.NodeText) { r.arrivals = append(r.arrivals, arrivalOf(r.ID(s), text)) })
		}
	}
	return r.FetchTexts(r.Ctx)
}

func (r *batch) confirm(fact graph.Seq, at int64) {
	if last, known := r.confirmed[fact]; !known || at > last {
		r.confirmed[fact] = at
	}
}

// settleAll stops at the first claim that must be judged again, so that a message's claims keep their order.
func (r *batch) settleAll(part messageClaims) error {
	source, refusal := r.sourceOf(part.Reconciliation)
	if refusal != nil {
		r.stopped[part.Reconciliation] = refusal
		return nil //nolint:nilerr // It stops this message alone.
	}
	for _, c := range part.cases {
		record := c.ClaimRecord
		if record.Outcome == "" {
			if r.outOfDate(c) {
				break
			}
			record.Source = source
			record.Firm = c.trusted && !r.Settings.Doubts(c.Text())
			if err := r.settle(c, &record); err != nil {
				return err
			}
		}
		r.settled[part.Reconciliation] = append(r.settled[part.Reconciliation], record)
		r.extraOutcomes = append(r.extraOutcomes, c.extraOutcomes...)
	}
	return nil
}

// sourceOf checks the citation again, since the sender may have lost the right while the message waited.
func (r *batch) sourceOf(h *Reconciliation) (graph.SourceSeq, error) {
	switch sender, known := h.Message.Sender, r.FindSource(h.Message.SourceID); {
	case h.picked && known != 0:
		return known, nil
	case h.picked && sender.Source != r.Caller.Source:
		// The sender cited their own source, and has not written before.
		return r.EnsureSource(sender.in("").Actor), nil
	default:
		return trust.Cite(r.Tx, h.Message.SourceID)
	}
}

func (r *batch) outOfDate(c *claimCase) bool {
	moved := func(fact *candidate) bool { return !r.Draft.Current(fact.seq) }
	regraded := func(fact *candidate) bool { return r.Tainted(fact.seq) != fact.tainted }
	return c.trusted != believes(r.View, c.reconciliation.Message) || slices.ContainsFunc(c.facts, moved) ||
		slices.ContainsFunc(c.candidates, regraded) || c.missed(r.arrivals, r.reader)
}

func (r *batch) settle(c *claimCase, record *ClaimRecord) error {
	item := memory.ItemRecord{Kind: memory.ItemReplace, Source: record.Source, Picked: c.reconciliation.picked}
	item.Proposal = memory.Proposal{Text: c.Text(), Message: c.Message, Sender: c.reconciliation.Message.Sender.Source}
	switch c.relation {
	case claims.Add:
		item.Kind = memory.ItemAdd
		return r.apply(c, item, record)
	case claims.Confirm:
		record.Outcome = ClaimConfirmed
		record.Fact = c.facts[0].seq
		if record.Firm {
			r.confirm(record.Fact, c.SaidAt.UnixMicro())
		}
		return nil
	case claims.Supersede:
		if newer := slices.IndexFunc(c.facts, func(fact *candidate) bool { return r.outranks(fact, c) }); newer >= 0 {
			r.outdate(record, c.facts[newer])
			return nil
		}
		// Facts that say the same are all out of date. The claim's outcome is that of the likeliest.
		for i, fact := range slices.Backward(c.facts) {
			item.Fact = fact.seq
			item.Text.Content = c.wordingFor(fact)
			if err := r.apply(c, item, record); err != nil {
				return err
			}
			if i > 0 {
				r.extraOutcomes = append(r.extraOutcomes, record.extraOutcome(i, *record))
			}
		}
		return nil
	default:
		if len(c.facts) == 1 {
			if late, err := r.overtakenBy(c.facts[0], c); err != nil {
				return err
			} else if late {
				r.outdate(record, c.facts[0])
				return nil
			}
		}
		item.Fact = c.facts[0].seq
		item.Candidates = seqsOf(lists.First(c.facts, maxConflicts))
		return r.apply(c, item, record)
	}
}

// wordingFor gives a terse claim the topic of the fact that it replaces. A trusted claim takes no words from a tainted fact.
func (c *claimCase) wordingFor(fact *candidate) string {
	if c.trusted && fact.tainted {
		return c.Content
	}
	return claims.InFull(c.Content, fact.Content)
}

// outranks reports whether a fact was said, or confirmed, after the claim. A tainted fact never outranks a trusted claim.
func (r *batch) outranks(fact *candidate, c *claimCase) bool {
	said := c.SaidAt.UnixMicro()
	last, confirmed := r.confirmed[fact.seq]
	return (!c.trusted || !fact.tainted) && (fact.saidAt > said || confirmed && last > said)
}

// apply writes a change or queues it, by the review table.
func (r *batch) apply(c *claimCase, item memory.ItemRecord, record *ClaimRecord) error {
	record.Fact = 0
	record.Item = ""
	record.ItemStatus = ""
	item.Reasons = filing.ReasonsToWait(r.Tx, item)
	// The table knows only the caller, who for a passage is not the sender.
	if item.Picked && !c.trusted && item.Kind == memory.ItemReplace && item.Disputes() {
		item.Reasons = slices.Insert(item.Reasons, 0, memory.UntrustedSource)
	}
	if len(item.Reasons) > 0 {
		return r.wait(c, item, record)
	}
	version := nodes.ReplaceFact(r.Tx, item.Fact, item, nodes.WritersWith(r.Tx, c.reconciliation.Message.Sender.Source)...)
	r.arrivals = append(r.arrivals, arrivalOf(version.ID, item.Text))
	record.Outcome = ClaimUpdated
	record.Fact = version.Seq
	if item.Kind == memory.ItemAdd {
		record.Outcome = ClaimAdded
	}
	return nil
}

// wait files no item for a claim that a person has rejected, unless it is known to have been said again since.
func (r *batch) wait(c *claimCase, item memory.ItemRecord, record *ClaimRecord) error {
	record.Outcome = ClaimQueued
	record.ItemStatus = memory.ItemPending
	rejected, err := r.service.store.RejectedItem(r.Ctx, r.Caller.WorkspaceID, filing.Fingerprint(r.View, item))
	if err != nil {
		return err
	}
	if rejected != nil && !item.Picked {
		at := r.Mark(rejected.Closed).At
		if (item.Fact == 0 || r.WrittenAt(item.Fact) <= at) &&
			(!c.reconciliation.Message.Dated() || c.SaidAt.UnixMicro() <= at) {
			record.Item = rejected.ID
			record.ItemStatus = memory.ItemRejected
			return nil
		}
	}
	record.Item, _, err = filing.FileOnce(r.Tx, item)
	return err
}

// advance moves the hearings on, once the round is committed, and counts the claims that it settled.
func (r *batch) advance() (count int) {
	for h, settled := range r.settled {
		progress := h.progressAfter(len(settled))
		for i, record := range settled {
			h.left[i].ClaimRecord = record
		}
		h.Message.ClaimsFound = progress.Found
		h.Message.ClaimsDone = progress.Done
		h.Message.State = progress.State
		h.left = h.left[len(settled):]
		count += len(settled)
	}
	for h, cause := range r.stopped {
		h.Err = cause
	}
	return count
}
