package nodes

import (
	"context"
	"fmt"
	"strings"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/ingest/stated"
	"stale/memory/internal/engine"
	"stale/memory/internal/filing"
	"stale/memory/lists"
)

// The subject of these is a fact's ref.
const (
	VerbRenewed   memory.Verb = "fact.renewed"
	VerbExpired   memory.Verb = "fact.expired"
	VerbAnnounced memory.Verb = "fact.announced"
)

// checkMoment refuses a time that the ledger cannot keep.
func checkMoment(field string, moment time.Time) error {
	if !moment.IsZero() && moment.UnixMicro() <= 0 {
		return memory.FieldErrorf(memory.Invalid, field, "%s is before 1970. Give a later time.", field)
	}
	return nil
}

// setExpiry gives a fact an expiry of its own, unless until is zero.
func setExpiry(tx *engine.Tx, fact graph.Seq, until time.Time) {
	if !until.IsZero() {
		tx.AddMark(graph.Mark{Kind: graph.Heard, Version: fact, Until: until.UnixMicro()})
	}
}

// OwnExpiry returns the valid_until that a fact was given, or zero.
func OwnExpiry(v *engine.View, fact graph.Seq) time.Time { return memory.TimeOrZero(v.OwnExpiry(fact)) }

// RenewedExpiry returns the valid_until that a fact has once it is heard again. Given none, it holds for as long
// again as it last did. It is zero for a fact that has only its source's lifetime, or none.
func RenewedExpiry(v *engine.View, fact graph.Seq, given time.Time) time.Time {
	if !given.IsZero() || v.OwnExpiry(fact) == 0 {
		return given
	}
	return memory.TimeOf(v.Now.UnixMicro() + v.OwnExpiry(fact) - v.LastHeard(fact))
}

func renew(tx *engine.Tx, fact graph.Seq, given time.Time) {
	mark := graph.Mark{Kind: graph.Heard, Version: fact}
	if until := RenewedExpiry(tx.View, fact, given); !until.IsZero() {
		mark.Until = until.UnixMicro()
	}
	tx.AddMark(mark)
}

// HearAgain renews the fact that an item repeats, if that has an expiry or is given one. It takes whatever would let
// the item replace the fact, and otherwise returns the reasons against.
func HearAgain(tx *engine.Tx, item memory.ItemRecord) (renewed bool, against []memory.Reason, err error) {
	nothingToRenew := item.ValidUntil.IsZero() && tx.Expiry(item.Fact) == 0
	if nothingToRenew || item.ValidUntil.Equal(memory.TimeOf(tx.Expiry(item.Fact))) {
		return false, nil, nil
	}
	// An old message that is read late says nothing of today.
	if item.Text.SaidAt(tx.Now.UnixMicro()) < tx.LastHeard(item.Fact) && item.ValidUntil.IsZero() {
		return false, nil, nil
	}
	item.Kind = memory.ItemReplace
	if item.Source, err = creditedSource(tx, item); err != nil {
		return false, nil, err
	}
	if against = filing.ReasonsToWait(tx, item); len(against) > 0 {
		return false, against, nil
	}
	renew(tx, item.Fact, item.ValidUntil)
	return true, nil, nil
}

// NotRenewed explains the reasons that HearAgain returned.
func NotRenewed(tx *engine.Tx, fact graph.Seq, against []memory.Reason) string {
	return fmt.Sprintf("Its expiry is unchanged (%s); a person can renew it at %s",
		strings.Join(lists.Strings(against...), ", "), tx.PageURL("/nodes/"+tx.ID(fact)))
}

// repeatFact answers an update that says what the fact already does.
func repeatFact(tx *engine.Tx, item memory.ItemRecord) (engine.Decided, error) {
	const same = "The fact already says this."
	renewed, against, err := HearAgain(tx, item)
	switch {
	case renewed:
		tx.Record(VerbRenewed, tx.Ref(item.Fact), 1, item.Text.Note)
		return engine.Decided{Change: memory.Change{Outcome: memory.Renewed}, Node: item.Fact}, nil
	case len(against) > 0:
		return engine.LeftAsItWas(item.Fact, same+" "+NotRenewed(tx, item.Fact, against)), nil
	default:
		return engine.LeftAsItWas(item.Fact, same), err
	}
}

type Renewal struct {
	ID         string    `json:"id"`
	ValidUntil time.Time `json:"valid_until,omitzero"`
	Note       string    `json:"note,omitzero" max:"32768"`
	Basis      string    `json:"basis,omitzero"`
}

// Renew is a person's word that a fact still holds. What its expiry made stale is valid again.
func (s *Service) Renew(ctx context.Context, caller memory.Caller, in Renewal) (*memory.Change, error) {
	op := engine.Op{Who: memory.Editors, Input: in}
	return engine.Write(ctx, s.engine, caller, op, engine.WithChange(func(tx *engine.Tx) (engine.Decided, error) {
		fact, err := tx.NewestNamed(in.ID)
		if err != nil {
			return engine.Decided{}, err
		}
		if err := tx.RequireBasis(tx.SubjectOf(fact), in.Basis); err != nil {
			return engine.Decided{}, err
		}
		if !tx.Current(fact) || tx.Expiry(fact) == 0 {
			return engine.LeftAsItWas(fact, "Only a current fact that expires can be renewed."), nil
		}
		if until := RenewedExpiry(tx.View, fact, in.ValidUntil); !until.IsZero() && !until.After(tx.Now) {
			return engine.Decided{}, memory.FieldErrorf(memory.Invalid, "valid_until", "valid_until must be in the future.")
		}
		renew(tx, fact, in.ValidUntil)
		tx.Record(VerbRenewed, tx.Ref(fact), 1, in.Note)
		return engine.Decided{Change: memory.Change{Outcome: memory.Renewed}, Node: fact}, nil
	}))
}

// LaterStart returns the moment from which a text says that it holds, or zero unless that is still to come.
func LaterStart(tx *engine.Tx, content string) time.Time {
	if start := stated.StartsOn(content, tx.Now.In(tx.Settings.Zone())); start.After(tx.Now) {
		return start
	}
	return time.Time{}
}

// Announce notes that a fact tells of a change which starts later, unless start is zero. target is the id of the fact
// that it will then replace. With none, the reconciler looks for one when the time comes.
func Announce(tx *engine.Tx, fact graph.Seq, start time.Time, target string) {
	if !start.IsZero() {
		tx.AddMark(graph.Mark{Kind: graph.Announced, Version: fact, Until: start.UnixMicro(), Item: target})
	}
}

// startOfUpdate returns when an update takes effect, or zero for at once.
func startOfUpdate(tx *engine.Tx, in Update, old memory.NodeText) time.Time {
	if !in.ValidFrom.IsZero() || in.Retract || !LaterStart(tx, old.Content).IsZero() {
		return in.ValidFrom
	}
	return LaterStart(tx, in.NewContent)
}

// replacesLater reports whether an item's fact is to stand beside old until its time comes. A change to what is itself
// only announced is made at once.
func replacesLater(tx *engine.Tx, old graph.Seq, item memory.ItemRecord) bool {
	return old != 0 && !tx.Traced(old) && item.ValidFrom.After(tx.Now) && tx.Announcement(old).Seq == 0
}

// addDates adds the expiry and the start of a fact that takes the place of old, now or later.
func addDates(tx *engine.Tx, fact, old graph.Seq, item memory.ItemRecord) {
	setExpiry(tx, fact, item.ValidUntil)
	if replacesLater(tx, old, item) {
		Announce(tx, fact, item.ValidFrom, tx.ID(old))
		return
	}
	earlier := tx.Announcement(old)
	start := item.ValidFrom
	if start.IsZero() {
		start = LaterStart(tx, item.Text.Content)
	}
	if start.IsZero() && earlier.Item != "" {
		start = memory.TimeOf(earlier.Until)
	}
	if start.After(tx.Now) || earlier.Item != "" {
		Announce(tx, fact, start, earlier.Item)
	}
}

// movesStart reports whether an update gives an announced change another date.
func movesStart(tx *engine.Tx, in Update, old graph.Seq) bool {
	announced := tx.Announcement(old)
	return announced.Seq != 0 && !in.ValidFrom.IsZero() && in.ValidFrom.UnixMicro() != announced.Until
}
