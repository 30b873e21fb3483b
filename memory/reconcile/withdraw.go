package reconcile

import (
	"context"
	"math"
	"slices"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/engine"
	"stale/memory/internal/filing"
	"stale/memory/lists"
	"stale/memory/nodes"
	"stale/memory/trust"
)

// Withdraw finishes an edit or a deletion, once the revision's own claims are settled. A fact
// that only the earlier revisions supported is retracted, unless another trusted message
// confirmed it, whose version then takes over.
func (s *Service) Withdraw(ctx context.Context, workspace string, message *MessageRecord) error {
	return engine.Commit(ctx, s.engine, message.Sender.in(workspace), func(tx *engine.Tx) error {
		stored, err := s.store.Progress(tx.Ctx, workspace, []string{message.ID})
		if err != nil {
			return err
		}
		if len(stored) == 0 || stored[0].Replaced {
			return ErrOvertaken
		}
		if stored[0].State != MessageWaiting || stored[0].Done != stored[0].Found {
			return ErrOvertaken
		}
		w := withdrawal{
			Tx:      tx,
			service: s,
			message: message,
			note:    "The message that said this was edited, and no longer says it.",
		}
		if message.Erased {
			w.note = "The message that said this was erased, and has changed where it was said."
		} else if message.Deleted {
			w.note = "The message that said this was deleted."
		}
		if err := w.run(); err != nil {
			return err
		}
		stored[0].State = MessageDone
		tx.Record(VerbWithdrawn, message.ID, 1, w.note)
		tx.OnCommit(func(ctx context.Context) error { return s.store.WithdrawEarlierClaims(ctx, workspace, message) })
		tx.OnCommit(func(ctx context.Context) error { return s.store.SaveProgress(ctx, workspace, stored, nil) })
		return nil
	})
}

type withdrawal struct {
	*engine.Tx

	service *Service
	message *MessageRecord
	source  graph.SourceSeq
	note    string
	// ended holds the claims of the earlier revisions, by message and position.
	ended map[claimPlace]bool
}

type claimPlace struct {
	message  string
	position int
}

func itemOf(c ClaimRecord) string { return c.Item }

// isStillSaid reports whether a claim outlasts this withdrawal.
func (w *withdrawal) isStillSaid(c ClaimRecord) bool {
	return !c.Withdrawn && !w.ended[claimPlace{c.Message, c.Position}]
}

func (w *withdrawal) run() error {
	earlier, err := w.service.store.EarlierClaims(w.Ctx, w.Caller.WorkspaceID, w.message)
	if err != nil || len(earlier) == 0 {
		return err
	}
	w.source, err = trust.Cite(w.Tx, w.message.SourceID)
	if err != nil {
		return err
	}
	w.ended = map[claimPlace]bool{}
	var items []string
	for _, c := range earlier {
		w.ended[claimPlace{c.Message, c.Position}] = true
		if c.ItemStatus == memory.ItemPending {
			items = append(items, c.Item)
		}
	}
	if err := w.closeItems(lists.Distinct(items)); err != nil {
		return err
	}
	spared, err := w.spared(earlier)
	if err != nil {
		return err
	}
	facts, err := w.supportedFacts(append(earlier, spared...))
	if err != nil {
		return err
	}
	for _, same := range facts {
		if err := w.release(same); err != nil {
			return err
		}
	}
	return nil
}

// spared returns the claims that an earlier edit withdrew while their facts stayed, because its own
// wording waited to replace them. Once that wording is gone too, nothing speaks for those facts.
func (w *withdrawal) spared(earlier []ClaimRecord) ([]ClaimRecord, error) {
	ids := slices.DeleteFunc(lists.Map(earlier, itemOf), func(id string) bool { return id == "" })
	if len(ids) == 0 {
		return nil, nil
	}
	said, err := w.service.store.ClaimsAbout(w.Ctx, w.Caller.WorkspaceID, nil, ids, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	said = slices.DeleteFunc(said, func(c ClaimRecord) bool { return c.Message != w.message.ID })
	kept := lists.Contains(lists.Map(said, itemOf))
	items, err := w.LoadItems(slices.DeleteFunc(ids, kept))
	if err != nil {
		return nil, err
	}
	var facts []graph.Seq
	for _, item := range items {
		for _, fact := range item.About() {
			if fact != 0 {
				facts = append(facts, w.History(fact)...)
			}
		}
	}
	return w.withdrawnBefore(facts)
}

// withdrawnBefore returns what this message once said of the facts.
func (w *withdrawal) withdrawnBefore(facts []graph.Seq) ([]ClaimRecord, error) {
	said, err := w.service.store.ClaimsAbout(w.Ctx, w.Caller.WorkspaceID, facts, nil, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	var own []ClaimRecord
	for _, c := range slices.DeleteFunc(said, func(c ClaimRecord) bool { return !c.Withdrawn }) {
		message, err := w.service.store.Message(w.Ctx, w.Caller.WorkspaceID, c.Message)
		if err != nil {
			return nil, err
		}
		if message != nil && message.Key == w.message.Key {
			own = append(own, c)
		}
	}
	return own, nil
}

// repeats is a current fact with the earlier versions that say the same, newest first. A takeover or an undo
// writes such a version, and what supported the earlier one supports it too.
type repeats []graph.Seq

// supportedFacts returns the facts that the claims still support, and that are from the claims' own source.
func (w *withdrawal) supportedFacts(earlier []ClaimRecord) ([]repeats, error) {
	texts := map[graph.Seq]memory.NodeText{}
	earlier = slices.DeleteFunc(slices.Clone(earlier), func(c ClaimRecord) bool {
		newest := w.Newest(c.supports())
		return newest == 0 || !w.Current(newest) || w.From(newest) != c.Source
	})
	for _, c := range earlier {
		for _, s := range w.History(c.supports()) {
			w.WithNodeText(s, func(text memory.NodeText) { texts[s] = text })
		}
	}
	err := w.FetchTexts(w.Ctx)
	var facts []repeats
	seen := map[graph.Seq]bool{}
	for _, c := range earlier {
		newest := w.Newest(c.supports())
		if same := w.repeatsOf(newest, texts); slices.Contains(same, c.supports()) && !seen[newest] {
			seen[newest] = true
			facts = append(facts, same)
		}
	}
	return facts, err
}

// repeatsOf collects the versions that say the same as the newest, stepping over a replacement that was
// undone. What an undo brings back has the source and the time of its original, which a value that has been
// said anew does not.
func (w *withdrawal) repeatsOf(newest graph.Seq, texts map[graph.Seq]memory.NodeText) repeats {
	same := repeats{newest}
	for s := w.Version(newest).Supersedes; s != 0; s = w.Version(s).Supersedes {
		last := same[len(same)-1]
		original := w.From(s) == w.From(last) && texts[s].ObservedAt == texts[last].ObservedAt
		if texts[s].Content == texts[newest].Content && (s == w.Version(last).Supersedes || original) {
			same = append(same, s)
		}
	}
	return same
}

// release ends a fact that a message wrote, unless its source still says it somewhere.
func (w *withdrawal) release(same repeats) error {
	fact := same[0]
	said, err := w.service.store.ClaimsAbout(
		w.Ctx, w.Caller.WorkspaceID, same, filing.WaitingOn(w.View, fact), math.MaxInt32,
	)
	if err != nil {
		return err
	}
	var ingested bool
	var heir *ClaimRecord
	for i, c := range said {
		supports := slices.Contains(same, c.supports())
		wrote := c.Outcome != ClaimConfirmed
		ingested = ingested || supports && wrote
		switch {
		case !w.isStillSaid(c):
		case !supports && c.Message == w.message.ID && c.ItemStatus == memory.ItemPending:
			// The edit's own wording waits to replace it.
			return nil
		case supports && c.Source == w.From(fact) && (wrote || !w.Settings.Doubts(c.Text())):
			return nil
		case supports && heir == nil && c.Firm && w.Trusted(c.Source) && !w.Quarantined(w.FindSource(c.Sender)):
			heir = &said[i]
		}
	}
	if !ingested {
		return nil
	}
	return w.end(fact, heir)
}

// end retracts a fact or, if another trusted claim (its heir) confirmed it, replaces it with a version from
// that claim's source. Either may have to wait for review.
func (w *withdrawal) end(fact graph.Seq, heir *ClaimRecord) error {
	item := memory.ItemRecord{
		Kind:     memory.ItemRetract,
		Fact:     fact,
		Source:   w.source,
		Proposal: memory.Proposal{Message: w.message.ID},
	}
	// A stranger's deletion only asks for a retraction: even a takeover would make what rests on the fact stale.
	item.Reasons = filing.ReasonsToWait(w.Tx, item)
	if heir != nil && item.Disputes() {
		text, err := w.Text(fact)
		if err != nil {
			return err
		}
		item.Kind = memory.ItemReplace
		item.Source = heir.Source
		item.Text = heir.Text()
		item.Message = heir.Message
		item.Sender = heir.Sender
		item.Text.Content = text.Content
		item.ValidUntil = nodes.OwnExpiry(w.View, fact)
		item.Reasons = filing.ReasonsToWait(w.Tx, item)
	}
	item.Text.Note = w.note
	switch {
	case len(item.Reasons) > 0:
		_, _, err := filing.FileOnce(w.Tx, item)
		return err
	case item.Kind == memory.ItemRetract:
		nodes.Retract(w.Tx, fact, w.note)
	default:
		nodes.ReplaceFact(w.Tx, fact, item, nodes.WritersWith(w.Tx, heir.Sender)...)
	}
	return w.closeRetractions(fact)
}
