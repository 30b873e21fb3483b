package graph

import (
	"math"
	"slices"
	"sort"
	"time"
)

// StandingFields is the part of a mark that is about a standing approval, a tool's controls or a pause.
type StandingFields struct {
	// Under is the Signed mark that a Matched, Cancelled or Executed mark refers to.
	Under MarkSeq `json:"under,omitzero"`
	// Amount is an action's, in whole units of a fixed fraction. On Signed it caps their sum.
	Amount int64 `json:"amount,omitzero"`
	// Count caps the runs of the agent's actions that rest on untrusted sources with this TypeKey.
	Count   int64     `json:"count,omitzero"`
	Agent   SourceSeq `json:"agent,omitzero"`
	TypeKey int64     `json:"type_key,omitzero"`
	// Key is a digest. On Matched and Executed, it is that of the value whose own caps the action counts against.
	Key int64 `json:"key,omitzero"`
}

// CapWindow is how long a run counts against the caps. It slides, so there is no midnight
// around which they could be spent twice.
const CapWindow = int64(24 * time.Hour / time.Microsecond)

// Spending is the runs under a standing approval, oldest first.
type Spending []spend

type spend struct {
	at int64
	// before and after are running totals. They may wrap around; their difference over a window cannot.
	before, after int64
}

// Plus adds a run. It never dates the run before the last one, whatever the clock of the server that made it.
func (s Spending) Plus(at, amount int64) Spending {
	var last spend
	if len(s) > 0 {
		last = s[len(s)-1]
	}
	return append(s, spend{max(at, last.at), last.after, last.after + amount})
}

func (s Spending) window(now int64) Spending {
	return s[sort.Search(len(s), func(i int) bool { return s[i].at > now-CapWindow }):]
}

// Used returns the count and the sum of the runs that count against the caps.
func (s Spending) Used(now int64) (count, sum int64) {
	s = s.window(now)
	if len(s) == 0 {
		return 0, 0
	}
	sum = s[len(s)-1].after - s[0].before
	if sum < 0 {
		sum = math.MaxInt64
	}
	return int64(len(s)), sum
}

// Fits reports whether one more run stays within a Signed mark's caps.
func (s Spending) Fits(caps StandingFields, now, amount int64) bool {
	count, sum := s.Used(now)
	return count < caps.Count && amount <= caps.Amount-sum
}

type standingApproval struct {
	account

	cancelled     MarkSeq
	countersigned []MarkSeq
	// cappedEach is zero unless each value of a field has caps of its own. byValue then holds their accounts.
	cappedEach MarkSeq
	byValue    map[int64]account
}

// account holds some Executed marks, and what each has spent.
type account struct {
	runs     []MarkSeq
	spending Spending
}

func (a account) plus(ran Mark) account {
	return account{append(a.runs, ran.Seq), a.spending.Plus(ran.At, ran.Amount)}
}

// through returns what had been spent by a mark.
func (a account) through(last MarkSeq) Spending {
	runs := len(upTo(a.runs, last))
	return a.spending[:runs:runs]
}

func (t *topology) addToStandingApproval(m Mark) {
	switch approval := t.standingApprovals[m.Under]; {
	case m.Kind == Signed:
		t.signed = append(t.signed, m.Seq)
		t.standingApprovals[m.Seq] = &standingApproval{}
	case approval == nil:
	case m.Kind == Cancelled:
		approval.cancelled = m.Seq
	case m.Kind == Countersigned:
		approval.countersigned = append(approval.countersigned, m.Seq)
	case m.Kind == CappedEach:
		approval.cappedEach = m.Seq
		approval.byValue = map[int64]account{}
	case m.Kind == Executed:
		approval.account = approval.plus(m)
		if approval.cappedEach != 0 {
			approval.byValue[m.Key] = approval.byValue[m.Key].plus(m)
		}
	}
}

// StandingApprovals returns the Signed marks, oldest first. The caller must not change the slice.
func (v *View) StandingApprovals() []MarkSeq { return upTo(v.signed, v.totals.Marks) }

// FindStandingApproval returns zero when there is none with that id.
func (v *View) FindStandingApproval(id string) MarkSeq {
	if at := slices.IndexFunc(v.StandingApprovals(), func(m MarkSeq) bool { return v.Mark(m).Item == id }); at >= 0 {
		return v.signed[at]
	}
	return 0
}

// Cancellation returns the mark that revoked a standing approval, with a zero Seq if none did. A quarantine of its
// signer also revokes it.
func (v *View) Cancellation(signed MarkSeq) Mark {
	if m := v.standingApprovals[signed].cancelled; m != 0 && m <= v.totals.Marks {
		return v.Mark(m)
	}
	if quarantine := v.quarantineOfSigner(v.Mark(signed)); quarantine.At < v.Mark(signed).Until {
		return quarantine
	}
	return Mark{}
}

// RunsUnder returns the Executed marks of a standing approval, oldest first. The caller must not change the slice.
func (v *View) RunsUnder(signed MarkSeq) []MarkSeq {
	return upTo(v.standingApprovals[signed].runs, v.totals.Marks)
}

func (v *View) Spending(signed MarkSeq) Spending {
	return v.standingApprovals[signed].through(v.totals.Marks)
}

// hasRoom reports whether the caps of a standing approval allow the action of a Matched mark to run.
func (v *View) hasRoom(match *Mark, now int64) bool {
	approval := v.standingApprovals[match.Under]
	if !v.Spending(match.Under).Fits(v.Mark(match.Under).StandingFields, now, match.Amount) {
		return false
	}
	ofValue := approval.byValue[match.Key].through(v.totals.Marks)
	return approval.cappedEach == 0 || ofValue.Fits(v.Mark(approval.cappedEach).StandingFields, now, match.Amount)
}

// signaturesGiven returns the marks that had signed a standing approval by a mark, oldest first.
func (v *View) signaturesGiven(signed, last MarkSeq) []Mark {
	if signed == 0 {
		return nil
	}
	given := []Mark{v.Mark(signed)}
	for _, at := range upTo(v.standingApprovals[signed].countersigned, last) {
		given = append(given, v.Mark(at))
	}
	return given
}

// Signatures returns the first signature of a standing approval, and the later ones that no quarantine has voided.
func (v *View) Signatures(signed MarkSeq) []Mark {
	return slices.DeleteFunc(v.signaturesGiven(signed, v.totals.Marks), func(m Mark) bool {
		return m.Kind == Countersigned && v.quarantineOfSigner(m).Seq != 0
	})
}

// lacksSignatures reports whether the action of a mark needs more people than have signed its standing approval.
func (v *View) lacksSignatures(mark Mark) bool {
	needed := v.ApprovalsNeeded(mark.Version)
	return needed > 1 && len(v.Signatures(mark.Under)) < needed
}

// Lapse returns ObstacleRevoked or ObstacleExpired for a standing approval that is no longer in force.
func (v *View) Lapse(signed MarkSeq, now int64) StandingObstacle {
	switch {
	case v.Cancellation(signed).Seq != 0:
		return ObstacleRevoked
	case now >= v.Mark(signed).Until:
		return ObstacleExpired
	default:
		return ""
	}
}

// nextStandingChange returns when a standing approval next expires or gains room, which takes no new revision.
func (v *View) nextStandingChange(now int64) int64 {
	next := int64(math.MaxInt64)
	for _, signed := range v.StandingApprovals() {
		if v.Lapse(signed, now) != "" {
			continue
		}
		next = min(next, v.Mark(signed).Until)
		if counted := v.Spending(signed).window(now); len(counted) > 0 {
			next = min(next, counted[0].at+CapWindow)
		}
	}
	return next
}
