package graph

import (
	"errors"
	"fmt"
)

// MarkKind says what a mark records. Its values are stored, so they never change.
type MarkKind string

// Marks on a version.
const (
	Retracted MarkKind = "retracted"
	// Rejected is a person's retraction of an action.
	Rejected MarkKind = "rejected"
	Endorsed MarkKind = "endorsed"
	// Erased says that a version's text is gone. A version that was current is retracted with it.
	Erased MarkKind = "erased"
	// Outlived says that a version was retracted and erased for its age alone, so what ran on it needs no follow-up.
	Outlived MarkKind = "outlived"
	// Recopied says that a fact is the same reading as the one that it replaces, which was copied down wrongly.
	Recopied MarkKind = "recopied"
	// Unimported says that the import which added the node was undone. The version is retracted with it.
	Unimported MarkKind = "unimported"
)

// Marks of the times at which a fact holds.
const (
	// Heard starts a fact's time again. Its Until is the fact's own expiry, if it has one.
	Heard MarkKind = "heard"
	// Expired says that a fact's time ran out at Until.
	Expired MarkKind = "expired"
	// Announced says that a fact tells of a change which starts at Until. Its Item is the id of the fact to replace then,
	// if one was named.
	Announced MarkKind = "announced"
	// TookEffect says that the time has come. With an Item, it links an announcement and its copy by their ids.
	TookEffect MarkKind = "took_effect"
	// LifetimeSet is on a source. Its Amount is how long the source's facts hold, in the unit of Stamp.At.
	LifetimeSet MarkKind = "lifetime_set"
)

// Marks on a version of an action.
const (
	Approved MarkKind = "approved"
	Revoked  MarkKind = "revoked"
	Executed MarkKind = "executed"
	// Guarded says that the action's call has passed the guard.
	Guarded   MarkKind = "guarded"
	Succeeded MarkKind = "succeeded"
	Failed    MarkKind = "failed"
	// Handled closes the action's follow-up.
	Handled MarkKind = "handled"
)

// Marks of a review item. The Item of each is the item's id.
const (
	// Filed opens a review item that only warns. Its version is zero if it is about no fact.
	Filed MarkKind = "filed"
	// Disputed opens a review item that blocks what rests on the version.
	Disputed MarkKind = "disputed"
	// Closed ends an item that Filed opened, and Settled ends one that Disputed opened.
	Closed  MarkKind = "closed"
	Settled MarkKind = "settled"
)

// Marks on a source.
const (
	Trusted     MarkKind = "trusted"
	Distrusted  MarkKind = "distrusted"
	Quarantined MarkKind = "quarantined"
	Restored    MarkKind = "restored"
)

// Marks of a standing approval.
const (
	// Signed begins a standing approval. Its Item is the approval's id, and Until is its expiry.
	Signed MarkKind = "signed"
	// CappedEach follows it with the Count and Amount that each value of a field may use.
	CappedEach MarkKind = "capped_each"
	// Countersigned is one more person's signature.
	Countersigned MarkKind = "countersigned"
	// Cancelled revokes a standing approval.
	Cancelled MarkKind = "cancelled"
	// Matched says that a version of an action meets a standing approval's terms. This package cannot read
	// payloads, so the match is worked out once, when the later of the two is written.
	Matched MarkKind = "matched"
)

// Marks of a tool's controls. Like a match, what they make of a payload is worked out when the later of the two is
// written. The Under of all but the first is that first.
const (
	// Controlled sets the controls of the tool whose digest is its Key. Count is the approvals that they ask for.
	Controlled MarkKind = "controlled"
	// Permitted names, as its Item, one of the only agents that may run the tool.
	Permitted MarkKind = "permitted"
	// Governed puts a version of an action under the controls, in place of any before. Their findings follow it.
	Governed MarkKind = "governed"
	// Flagged says that the action needs a person, however clean it is.
	Flagged MarkKind = "flagged"
	// Identified gives, as its Key, the digest of a deed that the action does. It outlasts the action's erasure.
	Identified MarkKind = "identified"
	// Unidentified says that the action's deeds cannot be told, or that it does one twice.
	Unidentified MarkKind = "unidentified"
)

// Marks on the Agent that they name or, with none, on the whole workspace.
const (
	// Paused stops every action, until it is Resumed. It withdraws no approval.
	Paused  MarkKind = "paused"
	Resumed MarkKind = "resumed"
)

// Marks on a thing.
const (
	// Flowed says that one thing went into another, and FlowRemoved that it did not after all.
	Flowed      MarkKind = "flowed"
	FlowRemoved MarkKind = "flow_removed"
	// Edited gives a thing the type and text of a later record with the same id, which is the mark's Into.
	Edited MarkKind = "edited"
	// Removed takes a thing out of all lists, until it is Edited again.
	Removed MarkKind = "removed"
)

// Marks that a recall makes. The Item of each is the recall's id.
const (
	// Suspected makes one version of a fact count as disputed, until it is Cleared.
	Suspected MarkKind = "suspected"
	Cleared   MarkKind = "cleared"
	// Held stops every action that is about a thing, or rests on a node that is, until it is Lifted.
	Held   MarkKind = "held"
	Lifted MarkKind = "lifted"
	// Noted records who decided something in the recall, when and why.
	Noted MarkKind = "noted"
)

// These kinds are never stored. They name a move, or the lack of an outcome, in an answer.
const (
	// Replaced says that a version was superseded because things changed.
	Replaced MarkKind = "replaced"
	// Corrected says that a version was superseded because it was wrong all along.
	Corrected MarkKind = "corrected"
	// Unreported says that an action has neither Succeeded nor Failed.
	Unreported MarkKind = "unreported"
)

// Each entry of a write that takes several has one of these. Its Item names the write.
const (
	Continued MarkKind = "continued"
	Completed MarkKind = "completed"
)

// markTraits says how the rules treat a kind of mark.
type markTraits struct {
	// sets is a flag that the mark gives its version, and clears one that it takes away.
	sets, clears flag
	// opensItem is 1 if the mark opens a review item, and -1 if it ends one.
	opensItem int32
	// disputes says that the review item blocks what rests on the version.
	disputes bool
	// withdrawsApprovals says that no approval above the version survives the mark.
	withdrawsApprovals bool
	// opensFollowUps says that whatever had run on the mark's subject needs another look.
	opensFollowUps bool
	// decidesCall says that the mark is a person's decision on every action that makes the same call.
	decidesCall bool
	// vouches says that the mark counts only as long as its maker is not quarantined.
	vouches bool
	// ofRecall says that the mark's Item names a recall, and not a review item.
	ofRecall bool
	// sparesRecalls says that the mark cannot change a recall's findings. Any other mark outdates those that it
	// touches.
	sparesRecalls bool
	// rejudgesAll says that the mark can change the state of actions that it is not on.
	rejudgesAll bool
	// isFinding says that the mark is what a tool's controls made of an action.
	isFinding bool
	// isRule says that the mark sets some terms of a standing approval or of a tool's controls.
	isRule bool
	// noText says that the mark does not carry its ledger entry's note.
	noText bool
	// notStored says that the kind appears only in answers.
	notStored bool
}

// markKinds has a row for every kind of mark. A stored mark of any other kind is an error.
var markKinds = map[MarkKind]*markTraits{
	Retracted: {sets: retracted, withdrawsApprovals: true, opensFollowUps: true},
	Rejected:  {sets: retracted, withdrawsApprovals: true, opensFollowUps: true, decidesCall: true},
	Endorsed:  {sets: endorsed, withdrawsApprovals: true, vouches: true},
	Erased:    {sparesRecalls: true},
	Outlived:  {noText: true, sparesRecalls: true},

	Heard:       {clears: expired, sparesRecalls: true},
	Expired:     {sets: expired, withdrawsApprovals: true, noText: true, sparesRecalls: true},
	Announced:   {noText: true, sparesRecalls: true},
	TookEffect:  {noText: true, sparesRecalls: true},
	LifetimeSet: {noText: true, sparesRecalls: true},

	Approved:  {decidesCall: true, vouches: true, sparesRecalls: true},
	Revoked:   {decidesCall: true, sparesRecalls: true},
	Executed:  {sparesRecalls: true},
	Guarded:   {sparesRecalls: true},
	Succeeded: {sparesRecalls: true},
	Failed:    {sparesRecalls: true},
	Handled:   {sparesRecalls: true},

	// A stranger's waiting change withdraws no approval, or strangers could stop all work.
	Filed:    {opensItem: 1, sparesRecalls: true},
	Closed:   {opensItem: -1, sparesRecalls: true},
	Disputed: {opensItem: 1, disputes: true, withdrawsApprovals: true, sparesRecalls: true},
	Settled:  {opensItem: -1, disputes: true, withdrawsApprovals: true, sparesRecalls: true},

	Trusted:     {},
	Distrusted:  {},
	Quarantined: {opensFollowUps: true},
	Restored:    {},

	Signed:    {isRule: true, vouches: true, sparesRecalls: true},
	Cancelled: {isRule: true, sparesRecalls: true},
	Matched:   {noText: true, sparesRecalls: true},

	CappedEach:    {isRule: true, noText: true, sparesRecalls: true},
	Countersigned: {isRule: true, vouches: true, sparesRecalls: true},

	Controlled:   {isRule: true, sparesRecalls: true},
	Permitted:    {isRule: true, noText: true, sparesRecalls: true},
	Governed:     {isFinding: true, noText: true, sparesRecalls: true},
	Flagged:      {isFinding: true, noText: true, sparesRecalls: true},
	Identified:   {isFinding: true, noText: true, sparesRecalls: true},
	Unidentified: {isFinding: true, noText: true, sparesRecalls: true},

	Paused:  {rejudgesAll: true, sparesRecalls: true},
	Resumed: {rejudgesAll: true, sparesRecalls: true},

	Flowed:      {noText: true},
	FlowRemoved: {},
	Edited:      {},
	Removed:     {noText: true},
	Recopied:    {noText: true},
	Unimported:  {noText: true},

	Suspected: {ofRecall: true, noText: true, withdrawsApprovals: true},
	Cleared:   {ofRecall: true, noText: true, withdrawsApprovals: true},
	Held:      {ofRecall: true, noText: true, sparesRecalls: true},
	Lifted:    {ofRecall: true, noText: true, sparesRecalls: true},
	Noted:     {ofRecall: true, sparesRecalls: true},

	Continued: {noText: true, sparesRecalls: true},
	Completed: {noText: true, sparesRecalls: true},

	Replaced:   {notStored: true},
	Corrected:  {notStored: true, opensFollowUps: true},
	Unreported: {notStored: true},
}

// unknownKind stands in for a missing row, until CheckKinds refuses the mark.
var unknownKind = &markTraits{notStored: true}

func (k MarkKind) traits() *markTraits {
	if traits := markKinds[k]; traits != nil {
		return traits
	}
	return unknownKind
}

// OpensItem reports whether the mark files a review item.
func (k MarkKind) OpensItem() bool { return k.traits().opensItem > 0 }

// EndsItem reports whether the mark decides or withdraws a review item.
func (k MarkKind) EndsItem() bool { return k.traits().opensItem < 0 }

// Vouches reports whether the mark puts its maker's word behind something, as an approval does.
func (k MarkKind) Vouches() bool { return k.traits().vouches }

// OfRecall reports whether the mark's Item names a recall, and not a review item.
func (k MarkKind) OfRecall() bool { return k.traits().ofRecall }

// OutdatesRecalls reports whether a recall must be judged again when the mark touches its case.
func (k MarkKind) OutdatesRecalls() bool { return !k.traits().sparesRecalls }

// HasText reports whether the mark carries its ledger entry's note.
func (k MarkKind) HasText() bool { return !k.traits().noText }

// ErrUnknownMark reports a mark that this version of Stale does not know. Ignoring it could let an action through.
var ErrUnknownMark = errors.New("a newer version of Stale wrote a kind of mark that this one does not know")

func (k MarkKind) isUnknown() bool { return k.traits().notStored }

// CheckKinds returns ErrUnknownMark if one of the marks has a kind that cannot be stored.
func CheckKinds(marks []Mark) error {
	for i := range marks {
		if marks[i].Kind.isUnknown() {
			return fmt.Errorf("%w: %.40q, at revision %d", ErrUnknownMark, marks[i].Kind, marks[i].Revision)
		}
	}
	return nil
}
