package reconcile

import (
	"slices"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ingest/claims"
	"stale/memory/internal/engine"
	"stale/memory/internal/filing"
	"stale/memory/lists"
	"stale/memory/nodes"
)

// WriteDue writes the earliest of what has fallen due: some expiries, or one announced change. The entry is dated
// when that was, so that a view of the past shows it from then on, however late it is written.
func WriteDue(tx *engine.Tx) error {
	due := tx.DueBy(tx.Now.UnixMicro())
	if len(due) == 0 {
		return nil
	}
	tx.Entry.At = memory.TimeOf(max(due[0].At, min(tx.LastWrittenAt(), tx.Now.UnixMicro())))
	if due[0].Announces {
		return takeEffect(tx, due[0])
	}
	// Expiries within a second share an entry. So does a part of a long backlog, which would otherwise take minutes.
	const share, longBacklog = 4, 32
	least := 0
	if len(due) > longBacklog {
		least = len(due) / share
	}
	for i, deadline := range due {
		if deadline.Announces || i >= least && deadline.At > due[0].At+time.Second.Microseconds() {
			break
		}
		tx.AddMark(graph.Mark{Kind: graph.Expired, Version: deadline.Fact, Until: deadline.At})
	}
	tx.Record(nodes.VerbExpired, tx.Ref(due[0].Fact), len(tx.Entry.Records.Marks), "")
	return nil
}

// VerbTookEffect has as its subject the ref of an announcement that replaced no fact when its time came.
const VerbTookEffect memory.Verb = "fact.took-effect"

// takeEffect applies an announced change by the usual rules, as if its source had said it just now.
func takeEffect(tx *engine.Tx, due graph.Deadline) error {
	announcement := due.Fact
	text, err := tx.Text(announcement)
	if err != nil {
		return err
	}
	found, err := outdatedBy(tx, due, text)
	if err != nil {
		return err
	}
	item := memory.ItemRecord{Kind: memory.ItemReplace, Source: tx.From(announcement)}
	item.Text = text
	item.Text.ObservedAt = memory.TimeOf(due.At).Format(time.RFC3339Nano)
	item.ValidUntil = nodes.OwnExpiry(tx.View, announcement)
	tx.AddMark(graph.Mark{Kind: graph.TookEffect, Version: announcement})
	tx.Record(VerbTookEffect, tx.Ref(announcement), 1, "")
	facts := seqsOf(found.facts)
	if found.relation == claims.Conflict {
		item.Candidates = lists.First(facts, maxConflicts)
		facts = facts[:1]
	}
	for _, item.Fact = range facts {
		item.Reasons = reasonsToWaitWhenDue(tx, due, item)
		if len(item.Reasons) == 0 {
			replaceWhenDue(tx, announcement, item)
		} else if _, _, err := filing.FileOnce(tx, item); err != nil {
			return err
		}
	}
	if len(tx.Entry.Records.Versions) > 0 {
		const note = "The change that was announced has taken effect."
		nodes.RecordVersions(tx, memory.VerbReplaced, note)
		// Otherwise the two would say the same, and a later update of one would leave the other standing.
		if effect := tx.EffectOfChanging(announcement); len(effect.Affected)+len(effect.Ran) == 0 {
			tx.AddMark(graph.Mark{Kind: graph.Retracted, Version: announcement})
		}
	}
	return nil
}

// outdatedBy returns the facts that an announced change replaces or may contradict.
func outdatedBy(tx *engine.Tx, due graph.Deadline, text memory.NodeText) (judgement, error) {
	if named := tx.Ending(due); named != 0 {
		if !tx.Current(named) {
			return judgement{relation: claims.Add}, nil
		}
		return judgement{relation: claims.Supersede, facts: []*candidate{{seq: named}}}, nil
	}
	message := &MessageRecord{SourceID: tx.SourceID(tx.From(due.Fact)), ReceivedAt: tx.Now}
	c := Begin(message, []claims.Claim{{Content: text.Content, Quote: text.Quote}}).left[0]
	if err := c.lookUp(tx); err != nil {
		return judgement{}, err
	}
	c.candidates = slices.DeleteFunc(
		c.candidates,
		func(fact *candidate) bool { return tx.Announcement(fact.seq).Seq != 0 },
	)
	c.trusted = !tx.Tainted(due.Fact)
	if err := c.judgeByWords(tx); err != nil || c.relation == claims.Confirm {
		return judgement{relation: claims.Add}, err
	}
	return c.judgement, nil
}

// reasonsToWaitWhenDue goes by the announcement's taint, which covers its source, its writers and an endorsement.
func reasonsToWaitWhenDue(tx *engine.Tx, due graph.Deadline, item memory.ItemRecord) []memory.Reason {
	if tx.Tainted(due.Fact) {
		return []memory.Reason{memory.UntrustedSource}
	}
	if tx.Ending(due) != 0 {
		// It went through the rules when it was made. Only an alarm that has been raised since can stop it.
		return slices.DeleteFunc(
			filing.ReasonsToWait(tx, item),
			func(r memory.Reason) bool { return r != memory.ClearsTaint },
		)
	}
	return filing.ReasonsToWait(tx, item)
}

func replaceWhenDue(tx *engine.Tx, announcement graph.Seq, item memory.ItemRecord) {
	version := nodes.ReplaceFact(tx, item.Fact, item, slices.Clone(tx.By(announcement))...)
	tx.AddMark(graph.Mark{Kind: graph.TookEffect, Version: announcement, Item: version.ID})
	tx.AddMark(graph.Mark{Kind: graph.TookEffect, Version: version.Seq, Item: tx.ID(announcement)})
	nodes.KeepEndorsement(tx, announcement, version.Seq, tx.Entry.Revision)
}
