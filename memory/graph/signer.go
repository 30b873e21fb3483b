package graph

import (
	"cmp"
	"slices"
)

// quarantineOfSigner returns the quarantine that a mark's maker was under when they made it, or else
// their first one since. Its Seq is zero if there is none.
func (v *View) quarantineOfSigner(signed Mark) Mark {
	var quarantine Mark
	for _, at := range v.MarksOnSource(signed.By) {
		if at > signed.Seq && quarantine.Seq != 0 {
			break
		}
		switch mark := v.Mark(at); mark.Kind {
		case Quarantined:
			quarantine = mark
		case Restored:
			quarantine = Mark{}
		default:
		}
	}
	if quarantine.Seq == 0 && v.Quarantined(signed.By) {
		// A forecast supposes a quarantine that no mark records yet.
		return Mark{Seq: v.totals.Marks + 1, Kind: Quarantined, Source: signed.By}
	}
	return quarantine
}

// EffectOfMarking is EffectOfSources for one kind of change. A quarantine also reaches the actions that may run, or
// have run, on an approval or a standing approval from one of the sources.
func (f *Firewall) EffectOfMarking(kind MarkKind, sources ...SourceSeq) Effect {
	v := f.view
	effect := v.EffectOfSources(sources...)
	signers := map[SourceSeq]bool{}
	for _, source := range sources {
		if kind == Quarantined && len(v.signatures[source]) > 0 {
			signers[source] = true
		}
	}
	if len(signers) == 0 {
		return effect
	}
	listed := map[Seq]bool{}
	for _, s := range slices.Concat(effect.Affected, effect.Ran) {
		listed[s] = true
	}
	for _, node := range v.Actions() {
		action := cmp.Or(v.Execution(node).Version, v.Newest(node))
		switch {
		case listed[action] || !f.approvedByAny(action, signers):
		case v.HasRun(action):
			effect.Ran = append(effect.Ran, action)
		default:
			effect.Affected = append(effect.Affected, action)
		}
	}
	return effect
}

// approvedByAny reports whether an action may run, or ran, on an approval or a standing approval from one of the
// signers.
func (f *Firewall) approvedByAny(action Seq, signers map[SourceSeq]bool) bool {
	v := f.view
	var vouched []Mark
	switch f.Unpaused().State(action) {
	case StateExecuted:
		ran := v.Execution(action)
		vouched = slices.Concat(v.approvalsOf(action), v.signaturesGiven(ran.Under, ran.Seq))
	case StateApproved:
		vouched = v.approvalsOf(action)
	case StateCovered:
		vouched = v.Signatures(f.StandingMatch(action).Under)
	default:
	}
	return slices.ContainsFunc(vouched, func(m Mark) bool { return signers[m.By] })
}

// Endorser returns whoever last endorsed this very version, or zero.
func (v *View) Endorser(s Seq) SourceSeq {
	if v.flags.at(s).marked&endorsed == 0 || s == v.supposedEndorsed {
		return 0
	}
	return v.LastMark(s, Endorsed).By
}

// Endorsed reports whether a fact has an endorsement that counts. None does while its maker is quarantined.
func (v *View) Endorsed(s Seq) bool {
	return v.flags.at(s).marked&endorsed != 0 && !v.Quarantined(v.Endorser(s))
}

// versionsRelyingOn returns the versions that are from, by or endorsed by a source, oldest first. The caller must not
// change the slice.
func (v *View) versionsRelyingOn(source SourceSeq) []Seq {
	endorsements := upTo(v.endorsements[source], v.totals.Marks)
	if len(endorsements) == 0 {
		return v.VersionsOf(source)
	}
	versions := slices.Clone(v.VersionsOf(source))
	for _, at := range endorsements {
		versions = append(versions, v.marks[at].Version)
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}
