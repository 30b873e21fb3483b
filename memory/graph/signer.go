package graph

import "slices"

// quarantineOfSigner returns the quarantine that a mark's maker was under when they made it, or else
// their first one since. Its Seq is zero if there is none.
func (v *View) quarantineOfSigner(signed Mark) Mark {
	var quarantine Mark
	for _, at := range v.MarksOnSource(signed.By) {
		if at > signed.Seq && quarantine.Seq != 0 {
			break
		}
		switch mark := v.marks[at]; mark.Kind {
		case Quarantined:
			quarantine = mark
		case Restored:
			quarantine = Mark{}
		default:
		}
	}
	return quarantine
}

// Endorser returns whoever last endorsed this very version, or zero.
func (v *View) Endorser(s Seq) SourceSeq {
	if v.flags[s].marked&endorsed == 0 || s == v.supposedEndorsed {
		return 0
	}
	return v.LastMark(s, Endorsed).By
}

// Endorsed reports whether a fact has an endorsement that counts. None does while its maker is quarantined.
func (v *View) Endorsed(s Seq) bool {
	return v.flags[s].marked&endorsed != 0 && !v.Quarantined(v.Endorser(s))
}

// onWordOf returns what is from, by or endorsed by a source, oldest first. The caller must not change the slice.
func (v *View) onWordOf(source SourceSeq) []Seq {
	endorsements := upTo(v.sources[source].endorsements, v.totals.Marks)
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
