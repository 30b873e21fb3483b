package graph

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// history writes random records of every sort, one entry at a time, and extends a view with each.
type history struct {
	*rand.Rand

	view *View
	all  Records
}

func (h *history) anyVersion(wanted func(Seq) bool) Seq {
	for range 20 {
		if last := int(h.view.totals.Versions); last > 0 {
			if s := Seq(1 + h.IntN(last)); wanted(s) {
				return s
			}
		}
	}
	return 0
}

func (h *history) version(counts Counts) []Version {
	v := h.view
	next := Version{
		Seq:    counts.Versions + 1,
		ID:     fmt.Sprint("n", counts.Versions),
		Number: 1,
		Kind:   Kinds[h.IntN(4)],
		By:     []SourceSeq{1},
	}
	old := h.anyVersion(func(s Seq) bool { return v.Newest(s) == s })
	if old != 0 && h.IntN(4) == 0 {
		next.Supersedes, next.Kind, next.Correction = old, v.Kind(old), h.IntN(3) == 0
	}
	for range 1 + h.IntN(2) {
		sound := func(s Seq) bool {
			return v.Status(s) == StatusValid &&
				!slices.ContainsFunc(v.History(next.Supersedes), func(own Seq) bool { return v.RestsOn([]Seq{s}, own) })
		}
		next.Parents = append(next.Parents, h.anyVersion(sound))
	}
	if slices.Contains(next.Parents, 0) && next.Supersedes == 0 {
		next.Kind = Fact
	}
	switch {
	case next.Kind == Fact:
		next.Parents, next.From = nil, SourceSeq(1+h.IntN(int(counts.Sources)))
	case slices.Contains(next.Parents, 0):
		return nil
	case next.Kind == Action:
		next.CallDigests = CallDigests{TextKey: 1 + h.Int64N(40), PayloadKey: h.Int64N(40) * h.Int64N(2)}
	}
	if h.IntN(5) == 0 {
		next.Relevance = &Relevance{About: []ThingSeq{ThingSeq(1 + h.IntN(int(counts.Things)))}}
	}
	return []Version{next}
}

func (h *history) mark(counts Counts, now int64) []Mark {
	v := h.view
	one := func(kinds ...MarkKind) MarkKind { return kinds[h.IntN(len(kinds))] }
	m := Mark{Seq: counts.Marks + 1, By: 1}
	switch h.IntN(7) {
	case 6:
		m.Kind, m.Agent = one(Paused, Resumed, Resumed, Resumed), SourceSeq(h.IntN(2))
		return []Mark{m}
	case 0:
		m.Kind, m.Source = one(Trusted, Trusted, Distrusted, Quarantined, Restored, Restored), SourceSeq(
			2+h.IntN(int(counts.Sources)-1),
		)
	case 1:
		m.Kind, m.Thing, m.Item = one(Held, Lifted, Lifted), ThingSeq(
			1+h.IntN(int(counts.Things)),
		), fmt.Sprint("recall", h.IntN(2))
	case 2:
		m.Kind, m.Version, m.Item = one(Suspected, Cleared, Endorsed, Retracted, Filed, Disputed), h.anyVersion(
			v.Current,
		), fmt.Sprint("item", h.IntN(2))
	default:
		m.Version = h.anyVersion(func(s Seq) bool { return v.Kind(s) == Action && v.Current(s) })
		m.Kind, m.Until = one(Approved, Approved, Revoked, Rejected, Executed), now+h.Int64N(40)
		if v.HasRun(m.Version) {
			m.Kind = one(Succeeded, Failed, Handled)
		}
	}
	if m.Version == 0 && m.Source == 0 && m.Thing == 0 {
		return nil
	}
	return []Mark{m}
}

// controls puts a few actions under new controls.
func (h *history) controls(counts Counts, stamp Stamp) (marks []Mark) {
	under := counts.Marks + 1
	add := func(m Mark) {
		m.Stamp, m.Seq, m.By = stamp, under+MarkSeq(len(marks)), 1
		marks = append(marks, m)
	}
	add(Mark{Kind: Controlled, StandingFields: StandingFields{Key: 1, Count: 1 + h.Int64N(2)}})
	if h.IntN(6) == 0 {
		add(Mark{Kind: Permitted, Item: fmt.Sprint(h.IntN(2)), StandingFields: StandingFields{Under: under}})
	}
	for range 3 {
		if action := h.anyVersion(func(s Seq) bool { return h.view.Kind(s) == Action }); action != 0 {
			fields := StandingFields{Under: under, Key: 1 + h.Int64N(3)}
			finding := []MarkKind{Flagged, Unidentified, Identified, Identified, Identified}[h.IntN(5)]
			add(Mark{Kind: Governed, Version: action, StandingFields: fields})
			add(Mark{Kind: finding, Version: action, StandingFields: fields})
		}
	}
	return marks
}

// step returns the time of the entry, which is its revision.
func (h *history) step(t *testing.T) int64 {
	t.Helper()
	var r Records
	counts, stamp := h.view.totals.Counts, Stamp{h.view.revision + 1, h.view.revision + 1}
	switch {
	case counts.Versions > 20 && h.IntN(12) == 0:
		r.Marks = h.controls(counts, stamp)
	case counts.Sources < 3 || h.IntN(40) == 0:
		r.Sources = []Source{{Stamp: stamp, Seq: counts.Sources + 1, ID: fmt.Sprint(counts.Sources), Trusted: h.IntN(4) > 0}}
		r.Things = []Thing{{Stamp: stamp, Seq: counts.Things + 1, ID: fmt.Sprint(counts.Things)}}
	case h.IntN(3) > 0:
		r.Versions = h.version(counts)
		if r.Versions != nil {
			r.Versions[0].Stamp = stamp
		}
	default:
		r.Marks = h.mark(counts, stamp.At)
		if r.Marks != nil {
			r.Marks[0].Stamp = stamp
		}
	}
	require.NoError(t, h.view.Extend(r, stamp.Revision, h.view.totals.Plus(r)))
	h.all = Records{
		Sources: append(h.all.Sources, r.Sources...), Things: append(h.all.Things, r.Things...),
		Versions: append(h.all.Versions, r.Versions...), Marks: append(h.all.Marks, r.Marks...),
	}
	return stamp.At
}

func (r Records) run(after, through Counts) (Records, error) {
	return Records{
		Sources: r.Sources[after.Sources:through.Sources], Things: r.Things[after.Things:through.Things],
		Versions: r.Versions[after.Versions:through.Versions], Marks: r.Marks[after.Marks:through.Marks],
	}, nil
}

// answers is all that a view has cached, or can be asked of its caches.
type answers struct {
	Flags        []versionFlags
	Lines        []nodeState
	Trust        []sourceState
	Suspicions   recallMarks[Seq]
	Holds        recallMarks[ThingSeq]
	Waiting      int
	Tally        tally
	States       map[State][]Seq
	Outcomes     map[MarkKind][]Seq
	FollowUps    [][]FollowUp
	Plan         []Step
	RepairGroups []RepairGroup
}

func answersOf(v *View, now int64) answers {
	a := answers{
		Suspicions:   v.suspicions,
		Holds:        v.holds,
		Waiting:      v.waiting,
		Tally:        v.tally,
		FollowUps:    v.FollowUpsByCause(),
		Plan:         v.Plan(),
		RepairGroups: v.RepairGroups(),
		States:       maps.Clone(v.ActionsByState(now)),
		Outcomes:     v.ActionsByOutcome(func(s Seq) MarkKind { return v.Outcome(s).Kind }),
	}
	maps.DeleteFunc(a.States, func(_ State, actions []Seq) bool { return len(actions) == 0 })
	for s := range v.totals.Versions + 1 {
		a.Flags = append(a.Flags, *v.flags.at(s))
		a.Lines = append(a.Lines, v.nodeState(s))
	}
	for s := range v.totals.Sources + 1 {
		a.Trust = append(a.Trust, v.sourceState(s))
	}
	return a
}

func TestShortcutsGiveWhatAFullPassDoes(t *testing.T) {
	t.Parallel()
	states := map[State]bool{}
	for seed := range uint64(8) {
		h := &history{Rand: rand.New(rand.NewPCG(seed, 9)), view: New()}
		for range 250 {
			now := h.step(t)
			if h.IntN(3) == 0 {
				continue
			}
			loaded, err := Load(now, h.view.totals, h.all.run)
			require.NoError(t, err)
			want := answersOf(loaded, now)
			then := h.Int64N(now)
			counts := h.view.countsAt(then)
			require.Equal(
				t, answersOf(h.view.replayed(then, counts), then), answersOf(h.view.rewound(then, counts), then),
				"seed %d, from %d back to %d", seed, now, then,
			)
			require.Equal(t, want, answersOf(h.view, now), "seed %d, revision %d", seed, now)
			requireLatestCauses(t, h.view)
			source := SourceSeq(1 + h.IntN(int(h.view.totals.Sources)))
			walked := h.view.EffectOfSources(source)
			for _, versions := range [][]Seq{walked.Affected, walked.Ran} {
				slices.SortFunc(versions, func(a, b Seq) int { return cmp.Compare(b, a) })
			}
			require.Equal(t, walked, h.view.RestingOn(source))
			for state := range want.States {
				states[state] = true
			}
		}
	}
	require.Subset(
		t, slices.Collect(maps.Keys(states)),
		[]State{StateAllowed, StateBlocked, StateApproved, StateWithdrawn, StateHeld, StateExecuted, StateRejected},
	)
}

// requireLatestCauses finds each step's cause by a plain search, down its parents as they were and as they are.
func requireLatestCauses(t *testing.T, v *View) {
	t.Helper()
	var causes func(s Seq) []Seq
	causes = func(s Seq) (found []Seq) {
		for _, r := range append(v.Ancestors(s), Reached{Seq: s}) {
			if !v.Current(r.Seq) && v.flags.at(r.Seq).below&gone == 0 {
				found = append(found, r.Seq)
			}
		}
		for _, parent := range v.Parents(s) {
			if v.Status(s) == StatusStale {
				found = append(found, causes(v.Newest(parent))...)
			}
		}
		return found
	}
	var steps []Step
	for _, group := range v.RepairGroups() {
		require.True(t, slices.IsSortedFunc(group.Steps, Step.Compare))
		for _, step := range group.Steps {
			latest := slices.MaxFunc(
				causes(step.Seq),
				func(a, b Seq) int { return cmp.Or(oldestFirst(v.ending(a), v.ending(b)), cmp.Compare(a, b)) },
			)
			steps = append(steps, step)
			require.Equal(t, latest, group.Cause)
		}
	}
	require.Equal(t, v.Plan(), slices.SortedFunc(slices.Values(steps), Step.Compare))
}

func TestALoadOfManyRunsFindsEveryIDAndRefusesDamage(t *testing.T) {
	t.Parallel()
	all := Records{
		Sources: []Source{{Seq: 1, Trusted: true}},
		Marks:   []Mark{{Seq: 1, Kind: Retracted, Version: recordsAtOnce + 1}},
	}
	for s := Seq(1); s <= recordsAtOnce+2; s++ {
		all.Versions = append(
			all.Versions,
			Version{
				Seq:     s,
				ID:      fmt.Sprint("n", s),
				Number:  1,
				Kind:    Belief,
				By:      []SourceSeq{1},
				Parents: []Seq{s - 1}[:min(s-1, 1)],
			},
		)
	}
	want := Totals{}.Plus(all)
	v, err := Load(1, want, all.run)
	require.NoError(t, err)
	require.False(
		t,
		slices.ContainsFunc(all.Versions, func(version Version) bool { return v.Find(version.ID, 0) != version.Seq }),
	)
	require.Equal(t, []Step{{Seq: recordsAtOnce + 2, NeedsPerson: true}}, v.Plan())

	// An id whose hash another has is told apart from it.
	*v.ids.cellOf("late", true) = 7
	late := Records{
		Versions: []Version{{Seq: want.Versions + 1, ID: "late", Number: 1, Kind: Fact, From: 1, By: []SourceSeq{1}}},
	}
	require.Zero(t, v.Find("late", 0))
	require.NoError(t, v.Extend(late, 2, want.Plus(late)))
	require.Equal(t, want.Versions+1, v.Find("late", 0))

	all.Versions[3].Kind = Action
	_, err = Load(1, Totals{}.Plus(all), all.run)
	require.ErrorIs(t, err, ErrTotals, "an action without its digests could be repeated unnoticed")
	all.Versions[3].Kind = Belief

	for _, parent := range []Seq{1, 1 << 30, -1} {
		all.Versions[5].Parents = []Seq{parent}
		_, err = Load(1, want, all.run)
		require.ErrorIs(t, err, ErrTotals)
	}
}
